"""Claude Code and Codex: their hooks, and setting them up."""
