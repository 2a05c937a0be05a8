"""This module reads the last good packet, which a session gets when a new one cannot be made in time.

The packet lies in its store's state folder, where an erasure removes it. A second file leads there, since the hook may
not have come as far as loading the settings. Each holds only while the files that it names are unchanged.
"""

import os
import time

import jiter

from ..base import folders
from . import kinds, mode_files, quick, reminders

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_AGE = 30 * 86_400  # Seconds.


def signpost_path(cwd: str, options: dict[str, str]) -> str:
    return os.path.join(folders.state(), kinds.HOOK_STORES.name, reminders.settings_name(cwd, options))


def packet_path(state: str, host: str, cwd: str) -> str:
    return os.path.join(state, kinds.LAST_GOOD.name, quick.name_for(host, cwd))


def for_session(host: str, session_id: str, cwd: str, options: dict[str, str]) -> str:
    """Return the last good packet, or an empty text if there is none that this session may have."""
    if not (signpost := _current(signpost_path(cwd, options))):
        return ""
    state, modes_in_store = signpost
    places = [*mode_files.on_this_machine(), modes_in_store]
    is_off = mode_files.read(mode_files.name_of(host, session_id, cwd), places) == "off"
    return "" if is_off else read(state, host, cwd)


def read(state: str, host: str, cwd: str) -> str:
    return _current(packet_path(state, host, cwd)) or ""


def _current(path: str) -> "Any":
    """Return what a file holds, or None if it is missing, damaged or out of date."""
    try:
        with open(path, "rb") as file:
            made, stamp, files, watched, content = jiter.from_json(file.read())
        return content if time.time() - made < MAX_AGE and stamp == quick.stamp(files, watched)[0] else None
    except (OSError, ValueError, TypeError):
        return None
