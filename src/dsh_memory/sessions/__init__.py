"""Hosts' conversation logs: reading them, finding them, and the archive that outlives them."""
