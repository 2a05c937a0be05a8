"""The two caches from which a tool hook answers: the settings that it needs, and the reminders of a folder.

Each is a line of JSON that names the files it came from, and then its content. Reading imports nothing slow.
"""

import os
import time

import jiter

from ..base import folders
from . import kinds, quick

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_AGE = 3600  # Seconds. Not all that a cache depends on is a file: the machine's name is not.
# The variables that decide where the store is, and whether memory is on.
_VARIABLES = ("DSH_MEMORY", "DSH_MEMORY_AUTO_INJECT", "MEMORY_VAULT", "CI", "HOME", "USERPROFILE")


class HookSettings:
    """What a tool hook needs of the settings, as they are in one working directory."""

    def __init__(self, state: str, mode: str, reminds: bool) -> None:
        self.state, self.mode = state, mode
        self.reminds = reminds  # False leaves only the guards.


class Reminder:
    """A reminder as the model is given it."""

    def __init__(self, key: str, line: str, when: "dict[str, Any]", stops: str = "") -> None:
        self.key = key  # Its uses are recorded under this.
        self.line = line  # Redacted, and cut to fit a packet.
        self.when = when  # Every field of its `When`.
        self.stops = stops  # Of a guard, what the model is told when a call is stopped.


class Table:
    """The reminders that hold in one working directory, the most important first."""

    def __init__(self, content: bytes) -> None:
        head, words, self._rows = content.split(b"\n", 2)
        self.project, self.top = jiter.from_json(head)
        self._words = words.decode().split(" ") if self._rows else []  # One of each reminder's `needed_words`.

    def candidates(self, text: str) -> list[Reminder]:
        """Return the reminders whose word is in a call's text. Only their rows are parsed."""
        numbers = [number for number, word in enumerate(self._words) if word in text]
        rows = self._rows.split(b"\n") if numbers else []
        return [Reminder(*jiter.from_json(rows[number])) for number in numbers]


def settings_name(cwd: str, options: dict[str, str]) -> str:
    """Return a file name that stands for all that decides a hook's settings, but for the settings' own file."""
    variables = [os.environ.get(name, "") for name in _VARIABLES]
    # A relative path in the settings counts from where the hook runs.
    return quick.name_for(cwd, os.path.realpath("."), folders.config(), repr(options), *variables)


def settings_path(cwd: str, options: dict[str, str]) -> str:
    return os.path.join(folders.state(), kinds.HOOK_SETTINGS.name, settings_name(cwd, options))


def table_path(state: str, cwd: str) -> str:
    return os.path.join(state, kinds.REMINDERS.name, quick.name_for(cwd))


def read_settings(cwd: str, options: dict[str, str]) -> HookSettings | None:
    content = _current(settings_path(cwd, options))
    return HookSettings(*jiter.from_json(content)) if content else None


def read_table(state: str, cwd: str) -> Table | None:
    content = _current(table_path(state, cwd))
    return Table(content) if content else None


def _current(path: str) -> bytes | None:
    """Return a cache's content, or None if it is missing, damaged or out of date."""
    try:
        with open(path, "rb") as file:
            head, content = file.readline(), file.read()
        made, size, stamp, files, watched = jiter.from_json(head)
        is_current = 0 <= time.time() - made < MAX_AGE and size == len(content)
        return content if is_current and stamp == quick.stamp(files, watched)[0] else None
    except (OSError, ValueError, TypeError):
        return None
