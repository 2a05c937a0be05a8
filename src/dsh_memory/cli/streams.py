"""The standard streams, set up so that a command reads and prints the same on every system."""

import io
import sys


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
    """Tell whether a stream is a terminal. On Windows `isatty` says so of NUL too."""
    if sys.platform == "win32" and stream.isatty():
        import ctypes
        import msvcrt

        handle = ctypes.c_void_p(msvcrt.get_osfhandle(stream.fileno()))
        return bool(ctypes.windll.kernel32.GetConsoleMode(handle, ctypes.byref(ctypes.c_ulong())))
    return stream.isatty()
