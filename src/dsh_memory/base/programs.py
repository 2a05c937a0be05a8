"""This module finds the programs that we start."""

import os
from pathlib import Path


def find(name: str, places: list[str] | None = None) -> str | None:
    """Return the path of a program in some folders, by default those of the PATH, or None if it is not there.

    On Windows `shutil.which` looks in the working directory first, and that may be somebody else's repository.
    """
    suffixes = (".exe", ".com", ".cmd", ".bat") if os.name == "nt" else ("",)
    folders = (Path(each.strip('"')) for each in places or os.get_exec_path())
    paths = (f"{folder / name}{suffix}" for folder in folders if folder.is_absolute() for suffix in suffixes)
    return next((path for path in paths if os.access(path, os.X_OK) and Path(path).is_file()), None)
