"""From a memory back to the words it came from."""
