"""Telling whether a person's terminal is at the other end of a stream."""

from ..base.terminal import is_terminal

__all__ = ["is_terminal"]
