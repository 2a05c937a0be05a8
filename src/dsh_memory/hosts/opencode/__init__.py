"""OpenCode, which runs our hooks from a plugin and keeps its sessions in a database."""
