"""Matching text in English and Chinese."""
