"""The local page: one more thin caller of the store."""
