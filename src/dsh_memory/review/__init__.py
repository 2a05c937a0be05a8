"""What went wrong in past sessions, what to do about it, and whether that worked."""
