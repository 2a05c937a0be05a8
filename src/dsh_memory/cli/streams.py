"""The standard streams, set up so that a command reads and prints the same on every system."""

import io
import sys

from ..api.terminal import is_terminal


def prepare() -> None:
    """Make pipes and files UTF-8 with LF line ends. Windows would give them its code page, which may lack Chinese."""
    if isinstance(sys.stdin, io.TextIOWrapper) and not _is_terminal(sys.stdin):
        if sys.stdin.isatty():
            sys.stdin = io.TextIOWrapper(io.BytesIO(), "utf-8")  # It is NUL, and no command may ask it a question.
        else:
            sys.stdin.reconfigure(encoding="utf-8-sig", errors="replace")  # PowerShell may begin with a BOM.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            if not _is_terminal(stream):
                stream.reconfigure(encoding="utf-8", newline="\n")
            # A terminal that cannot show a character gets its escape, not a crash.
            stream.reconfigure(errors="backslashreplace")


def _is_terminal(stream: io.TextIOWrapper) -> bool:
    return stream.isatty() and is_terminal(stream.fileno())
