"""From sessions to memories: finding facts, with a model or without, and deciding how far to trust each."""
