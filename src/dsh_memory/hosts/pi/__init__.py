"""Pi, which runs our hooks from an extension."""
