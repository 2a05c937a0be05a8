"""Memory for coding agents in which every fact can show its evidence."""
