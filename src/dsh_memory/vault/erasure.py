"""This module holds the record of the erasure that is under way, and keeps other writers from undoing it.

A delete or a purge writes the record first and removes it last. In between, one transaction changes the store and its
history, and then `erase.finish` cleans the archive and the caches. Any command that finds the record does that part.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from contextvars import ContextVar
from typing import Any

from msgspec import Struct

from ..base import files
from ..base.errors import Busy, Conflict
from ..state import forget, kinds
from .layout import Vault


class ErasedMeanwhile(Conflict):
    """A write was planned from text that a delete or a purge may have erased since."""


class Erasure(Struct):
    """An erasure lists what is left to do once its transaction is made. It holds none of the erased statements."""

    run: str  # The id of its transaction.
    request: str  # A hash of what was asked for, by which the same command is known when it is run again.
    result: dict[str, Any] = {}  # What that command reports.
    is_purge: bool = False
    project: str = ""  # The folded name of the project that goes, if one does.
    masked: list[str] = []  # The keys of the archived sessions that hold the words.
    purged: list[str] = []  # The keys of those that go.
    session_ids: list[str] = []  # The ids of those that go.
    files: list[str] = []  # Files of the store's state folder that go, by their paths in it.


class Guard:
    """A guard tells whether anything that was read from the store or the archive since it began may be erased."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._watch = forget.Watch(vault.settings.state_path)

    @property
    def is_outdated(self) -> bool:
        # In this order, since an erasure announces itself before it removes its record.
        erasure = read(self._vault)
        return bool(erasure and erasure.run != self._watch.seen) or self._watch.is_outdated


_guard: ContextVar[Guard | None] = ContextVar("guard", default=None)


@contextmanager
def guarded(vault: Vault) -> Iterator[None]:
    """Make each transaction in the block raise ErasedMeanwhile if there has been an erasure since the block began.

    It is for a writer that reads first and takes the lock later, such as one that waits for a model or a person.
    """
    if Guard(vault).is_outdated:
        with suppress(Busy, OSError), lock(vault, wait=15):
            pass  # One is under way, and waiting for it is better than working in vain.
    token = _guard.set(_guard.get() or Guard(vault))
    try:
        yield
    finally:
        _guard.reset(token)


def check() -> None:
    """Raise ErasedMeanwhile if the caller is in a `guarded` block that an erasure has overtaken."""
    if (guard := _guard.get()) and guard.is_outdated:
        raise ErasedMeanwhile("a delete or a purge ran meanwhile, so nothing was written; try again")


def is_unfinished(vault: Vault) -> bool:
    return files.modified(kinds.ERASURE.within(vault.local)) > 0


def read(vault: Vault) -> Erasure | None:
    return files.read_cache(kinds.ERASURE.within(vault.local), Erasure)


def record(vault: Vault, erasure: Erasure) -> None:
    """Write the record. It is written in place: if it is torn, the transaction that follows it has not begun."""
    files.create(kinds.ERASURE.within(vault.local), files.pretty_json(erasure))
    files.sync_folder(vault.local)


def close(vault: Vault) -> None:
    files.unlink(kinds.ERASURE.within(vault.local))


def lock(vault: Vault, wait: float) -> AbstractContextManager[None]:
    """Return the lock that an erasure holds from its start to its end. It is taken before any other."""
    return files.locked(kinds.ERASE_LOCK.within(vault.local), "erasing", wait)
