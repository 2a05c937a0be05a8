"""This module tells a terminal from a pipe, a file and the null device."""

import os
import sys


def is_terminal(descriptor: int) -> bool:
    """Tell whether a file descriptor is a terminal. On Windows `isatty` says so of NUL too."""
    if sys.platform == "win32" and os.isatty(descriptor):
        import ctypes
        import msvcrt

        handle = ctypes.c_void_p(msvcrt.get_osfhandle(descriptor))
        return bool(ctypes.windll.kernel32.GetConsoleMode(handle, ctypes.byref(ctypes.c_ulong())))
    return os.isatty(descriptor)
