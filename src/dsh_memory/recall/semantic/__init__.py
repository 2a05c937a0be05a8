"""Recall by meaning: the optional extra. Nothing here is imported unless it is switched on."""
