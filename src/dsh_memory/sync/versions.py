"""This module remembers which versions of files this machine has replaced or removed.

A new remote has no history to show that a memory was moved or a change undone. So a machine that lagged brings the old
version along when it joins, and only the machine that gave that version up can tell. A version is kept as a hash.
"""

from collections.abc import Mapping

from msgspec import Struct

from ..base.text import digest
from . import git

MOST = 10_000  # Of the versions that were given up, only the latest are kept.


class Versions(Struct):
    held: set[str] = set()  # What the store had at the last sync.
    given_up: list[str] = []

    def update(self, blobs: Mapping[str, git.Blob]) -> None:
        """Take note of the store's files as they are now."""
        now = {_mark(name, blob) for name, blob in blobs.items() if _is_content(name)}
        self.given_up = [each for each in (*self.given_up, *sorted(self.held - now)) if each not in now][-MOST:]
        self.held = now

    def pulled(self, name: str, old: bytes | None, new: bytes | None) -> None:
        """Take note of a change that another machine made, and may take back."""
        if old is not None:
            self.held.discard(_mark(name, git.Blob.of(old)))
        if new is not None and _is_content(name):
            self.held.add(_mark(name, git.Blob.of(new)))

    def outdated(self, contents: Mapping[str, bytes]) -> set[str]:
        """Return the names of those files whose content is a version that this machine gave up."""
        given_up = {*self.given_up}
        return {name for name, data in contents.items() if _mark(name, git.Blob.of(data)) in given_up}


def _mark(name: str, blob: git.Blob) -> str:
    return digest(name, blob.sha1)[:16]


def _is_content(name: str) -> bool:
    """Tell a memory or a note from a record that only grows, and is merged by its own rules."""
    return not name.startswith(".dsh-memory/") and not name.endswith(".log")
