"""This module takes erased words out of derived state, each kind in the way that the register gives."""

from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from ..base import files
from . import kinds
from .kinds import Kind


class Watch:
    """A watch tells a process that what it has read since the watch began may have been erased meanwhile.

    An erasure first cleans the store and the archive, then announces itself, and then removes the caches. So a cache
    needs no lock: either it was written before the announcement and the erasure removes it, or its writer does.
    """

    def __init__(self, state: Path) -> None:
        self._state = state
        self.seen = last_announced(state)

    @property
    def is_outdated(self) -> bool:
        return last_announced(self._state) != self.seen

    def drop_if_outdated(self, cache: Path) -> None:
        """Remove a cache that has just been written, if it may hold what has been erased."""
        if self.is_outdated:
            files.remove(cache)


def announce(state: Path, run: str) -> None:
    """Tell every watch that an erasure has cleaned the store and the archive."""
    files.write(kinds.LAST_ERASURE.within(state), run.encode(), sync=False)


def last_announced(state: Path) -> str:
    try:
        return kinds.LAST_ERASURE.within(state).read_bytes().decode("ascii", "replace")
    except OSError:
        return ""


def sessions(state: Path, keys: Iterable[str]) -> None:
    """Remove what was worked out from each of these sessions alone."""
    for key in keys:
        for kind in (each for each in kinds.REGISTER if each.forgets == kinds.BY_SESSION):
            files.unlink(kind.within(state) / f"{key}.jsonl")


def words(state: Path, *, is_purge: bool = False, wait: float = 60) -> list[Path]:
    """Remove every cache that may hold erased words, and return the files that could not be removed. Raises Busy."""
    ways = (kinds.WHOLE, kinds.AT_PURGE) if is_purge else (kinds.WHOLE,)
    left = []
    # Those with a lock go last, so that a busy one does not keep the others.
    for kind in sorted((each for each in kinds.REGISTER if each.forgets in ways), key=lambda each: each.lock):
        with _lock(kind, state, wait):
            left += files.remove(kind.within(state))
    return left


def _lock(kind: Kind, state: Path, wait: float) -> AbstractContextManager[None]:
    if not kind.lock:
        return nullcontext()
    return files.locked(kinds.LOCKS.within(state) / f"{kind.lock}.lock", "forgetting", wait)
