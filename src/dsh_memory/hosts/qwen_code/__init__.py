"""Qwen Code, which runs our hooks from an extension."""
