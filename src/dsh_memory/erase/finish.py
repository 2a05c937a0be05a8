"""This module carries an erasure through: it records it, and then cleans the archive and the caches.

Every step after the record can be repeated, so whichever command comes next can finish what a killed one began.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

import msgspec

from ..base import files
from ..base.errors import Busy, Error
from ..evidence.mask import Erased
from ..sessions import intake
from ..sessions.archive import Archive
from ..state import forget, kinds, usage
from ..state.stamps import stamp_of
from ..sync import clone_folder
from ..vault import erasure, journal
from ..vault.erasure import Erasure
from ..vault.layout import Vault, children
from ..vault.memory import fold
from ..vault.transaction import Transaction, transaction

T = TypeVar("T")

WAIT = 60  # Seconds for which a delete or a purge waits for another process to let go of something.


def carry_out(vault: Vault, purpose: str, plan: Callable[[Transaction], Erasure], kind: type[T], wait: float) -> T:
    """Erase what `plan` stages and lists, and return its result as a `kind`. Raises Busy."""
    vault.require_writable()
    with erasure.lock(vault, wait):
        _finish(vault, wait)
        try:
            with transaction(vault, purpose) as staged:
                staged.manifest.permanent = True
                erasure.record(vault, plan(staged))
        except (Error, OSError):
            with suppress(Error, OSError):  # The first error is the one to report.
                _finish(vault, 0)
            raise
        try:
            done = _finish(vault, wait)
        except (Busy, OSError) as error:
            raise Busy(
                f"the {purpose} is recorded, and the next command finishes it. For now, {files.explained(error)}"
            ) from None
    if done is None:
        raise Error(f"the {purpose} was taken back, because a file was edited during it; try again")
    return msgspec.convert(done.result, kind)


def leftovers(vault: Vault, wait: float) -> Erasure | None:
    """Clean up after a killed erasure or sync, and return the erasure if there was one. Raises Busy."""
    vault.require_writable()
    clone_folder.drop_abandoned(vault)
    if not erasure.is_unfinished(vault):
        return None
    with erasure.lock(vault, wait):
        return _finish(vault, wait)


def _finish(vault: Vault, wait: float) -> Erasure | None:
    """Finish the recorded erasure and return it, or return None if its transaction was not made. Needs the lock."""
    if not erasure.is_unfinished(vault):
        return None
    if journal.pending(vault).exists():
        with transaction(vault, "recovery"):
            pass  # Beginning one finishes the erasure's own transaction, or takes it back.
    recorded, state = erasure.read(vault), vault.settings.state_path
    if recorded is None or not journal.has_run(vault, recorded.run):
        erasure.close(vault)
        return None
    if forget.last_announced(state) != recorded.run:
        _clean_archive(vault, recorded)
        forget.announce(state, recorded.run)
    forget.sessions(state, [*recorded.masked, *recorded.purged])
    usage.forget(state, recorded.session_ids)
    for name in recorded.files:
        if (state / name).resolve().is_relative_to(state.resolve()):
            files.unlink(state / name)
    for folder in (each for each in children(vault.home) if fold(each.name) == recorded.project):
        with suppress(OSError):
            folder.rmdir()  # Only an empty one goes.
    if left := forget.words(state, is_purge=recorded.is_purge, wait=wait) + clone_folder.drop(vault, wait):
        # The record stays, so nothing searches the old index, `status` says so, and every command tries again.
        raise Busy(f"{left[0]} may still hold the text, and cannot be removed; close the program that has it open")
    erasure.close(vault)
    return recorded


def _clean_archive(vault: Vault, recorded: Erasure) -> None:
    archive, erased = Archive(vault.settings.state_path), Erased(vault)
    for record in filter(None, map(archive.record, recorded.masked)):
        if files.size_of(archive.events_path(record.session.key)) != record.size:
            intake.drop_cursor(archive, record.source)  # A killed writer left the session half written.
        archive.rewrite(record.session.key, partial(erased.mask, record.session.id))
    for record in filter(None, map(archive.record, recorded.purged)):
        archive.empty(record, remove=True)
    if recorded.is_purge:
        purged = {*recorded.purged}
        for cursor in archive.cursors():
            if not purged.isdisjoint(cursor.keys) or any(
                each.id and erased.is_purged(each) for each in cursor.left_out
            ):
                intake.drop_cursor(archive, cursor.path)
    _sweep(archive.state)


def _sweep(state: Path) -> None:
    """Remove what killed writers have left: temporary files, and events that no record leads to."""
    archive = kinds.ARCHIVE.within(state)

    def strays() -> dict[Path, object]:
        folders = (state, archive, kinds.LOG_CURSORS.within(state), kinds.ACTIVITY.within(state) / "failures")
        found = [path for folder in folders for path in folder.glob(f"*{files.TEMP_SUFFIX}")]
        keys = {path.stem for path in archive.glob("*.json")}
        found += [path for path in archive.glob("*.jsonl.zst") if path.name.partition(".")[0] not in keys]
        return {path: stamp_of(path) for path in found}

    if before := strays():
        # A living writer holds one of these locks, and has moved its file on by the time that it lets go.
        for lock in kinds.LOCKS.within(state).glob("archive-*.lock"):
            with files.locked(lock, "erasing", WAIT):
                pass
        for path, _ in before.items() & strays().items():
            files.unlink(path)
