"""The journal is the record of transactions, from which a crash is recovered and a change is undone.

`local/pending` holds the transaction under way, and the name of its manifest says how far it has come:

    planned.json    new contents are being written beside their targets; no target has been touched
    manifest.json   all are on the disk, and only appends and renames remain; after a crash these are finished
    aborted.json    it failed, and is being taken back

Committing is renaming that folder to `local/journal/<run>/<n>`, so neither a write nor recovery looks at the history.
"""

import os
from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from ..base import files
from ..base.errors import BadInput, Conflict
from ..base.text import digest
from ..state import kinds
from .decisions import Decision
from .layout import Vault, children

_PLANNED, _MANIFEST, _ABORTED = "planned.json", "manifest.json", "aborted.json"


class Change(Struct, omit_defaults=True):
    address: str
    before: str | None = None  # Hashes; None where the file is absent.
    after: str | None = None
    image: str = ""  # The name of the copy of the old content, or of the bytes to append.
    offset: int | None = None  # For an append, the old size.
    note: str = ""  # What history shows. A change without one is bookkeeping.

    @property
    def is_of_memory(self) -> bool:
        return self.address.startswith("home/") and self.address.lower().endswith(".md")


class Manifest(Struct, omit_defaults=True):
    run: str  # Transactions of one run are shown, and undone, together.
    at: int
    purpose: str
    changes: list[Change]  # In the order in which they are made.
    decisions: list[Decision] = []
    entries: list[str] = []  # The ids of those that it appends.
    permanent: bool = False
    undoes: str = ""
    run_by: str = ""

    @property
    def is_move(self) -> bool:
        """Tell whether it moves a memory, or takes a move back."""
        ends = sorted((each.before is None, each.after is None) for each in self.changes if each.is_of_memory)
        return self.purpose == "move" or (self.purpose == "undo" and ends == [(False, True), (True, False)])


def hash_of(data: bytes | None) -> str | None:
    return None if data is None else digest(data)


def pending(vault: Vault) -> Path:
    return kinds.PENDING.within(vault.local)


def unfinished(vault: Vault) -> tuple[Manifest | None, str]:
    """Return the manifest of the transaction that is under way or was cut short, and that manifest's file name."""
    found = ((files.read_cache(pending(vault) / name, Manifest), name) for name in (_ABORTED, _MANIFEST, _PLANNED))
    return next((each for each in found if each[0]), (None, ""))


def manifest_path(folder: Path) -> Path:
    return folder / _MANIFEST


def has_run(vault: Vault, run: str) -> bool:
    """Tell whether a transaction of this run is in the history."""
    return bool(children(kinds.JOURNAL.within(vault.local) / run))


def runs(vault: Vault) -> Iterator[list[tuple[Path, Manifest]]]:
    """Yield each run's transactions in their order, the newest run first."""
    for run in reversed(children(kinds.JOURNAL.within(vault.local))):
        found = [(folder, files.read_cache(folder / _MANIFEST, Manifest)) for folder in children(run)]
        if readable := [(folder, manifest) for folder, manifest in found if manifest]:
            yield readable


def transactions(vault: Vault) -> Iterator[tuple[Path, Manifest]]:
    """Yield the folder and the manifest of every transaction in the history, the newest run first."""
    for run in runs(vault):
        yield from run


def prepare(vault: Vault, manifest: Manifest, images: dict[str, bytes], contents: list[bytes | None]) -> None:
    """Write the before-images, the manifest and the new contents, without touching a target yet.

    This takes the room that the changes need, so that a full disk or a read-only folder stops them before the first.
    """
    folder = pending(vault)
    for name, data in (*images.items(), (_PLANNED, files.pretty_json(manifest))):
        files.create(folder / name, data)
    files.sync_folder(folder)
    files.sync_folder(folder.parent)
    written = set()
    for (_, path, waiting), content in zip(_targets(vault, manifest), contents, strict=True):
        if content is not None:
            files.create(waiting, content, like=path)
            written.add(path.parent)
    for parent in written:
        files.sync_folder(parent)
    files.rename(folder / _PLANNED, folder / _MANIFEST)
    files.sync_folder(folder)


def carry_out(vault: Vault, manifest: Manifest, check_lease: Callable[[], None]) -> None:
    """Make the changes that have not been made. Raises Conflict if a target is no longer as it was read."""
    targets = _targets(vault, manifest)
    # All are checked before the first is made, and each again at the last moment.
    for change, path, waiting in [each for each in targets if _is_due(vault, *each)]:
        check_lease()
        if not _is_due(vault, change, path, waiting):
            continue
        if change.offset is not None:
            files.append(path, _yet_to_append(vault, change, path))
        elif change.after is None:
            files.unlink(path)
        else:
            files.rename(waiting, path)
    for parent in {path.parent for change, path, _ in targets if not change.offset}:
        files.sync_folder(parent)


def recover(vault: Vault, check_lease: Callable[[], None]) -> dict[str, str]:
    """Finish what a crashed writer left, or else take it back, and return which by its run. The lock must be held."""
    if not pending(vault).exists():
        return {}
    manifest, name = unfinished(vault)
    if manifest is None:
        _remove_folder(pending(vault))
        return {}
    if name == _MANIFEST:
        try:
            carry_out(vault, manifest, check_lease)
        except (BadInput, Conflict, OSError):
            pass
        else:
            commit(vault, manifest)
            return {manifest.run: "committed_recovered"}
    roll_back(vault, manifest)
    return {manifest.run: "rolled_back"}


def commit(vault: Vault, manifest: Manifest) -> None:
    """Move the finished transaction into the history, or discard it if it was only bookkeeping."""
    folder = pending(vault)
    if not (manifest.permanent or any(change.note for change in manifest.changes)):
        _discard(folder)
        return
    run = kinds.JOURNAL.within(vault.local) / manifest.run
    files.make_folder(run)
    if manifest.permanent:
        # Even the names of the files could give away what was deleted.
        bare = Manifest(manifest.run, manifest.at, manifest.purpose, [], permanent=True)
        files.write(folder / _MANIFEST, files.pretty_json(bare))
    keep = {change.image for change in manifest.changes if change.offset is None and not manifest.permanent}
    for path in [*folder.iterdir()]:
        if path.name not in keep and path.name != _MANIFEST:
            files.unlink(path)
    files.rename(folder, _next_free(run))
    files.sync_folder(run)


def roll_back(vault: Vault, manifest: Manifest) -> None:
    """Take a transaction back. Only files that still hold what it wrote are restored, so a later hand edit stays."""
    folder = pending(vault)
    with suppress(FileNotFoundError):
        files.rename(folder / _MANIFEST, folder / _ABORTED)
    has_begun = (folder / _ABORTED).exists()
    for number, change in reversed([*enumerate(manifest.changes)]):
        with suppress(BadInput):  # It has become a link out of the store.
            path = vault.locate(change.address)
            waiting = _waiting(manifest, number, path)
            if has_begun and not waiting.exists():
                _restore(folder, change, path, waiting)
            with suppress(OSError):
                files.unlink(waiting)
    _discard(folder)


def _restore(folder: Path, change: Change, path: Path, waiting: Path) -> None:
    image = files.read_bytes(folder / change.image) if change.image else None
    if change.offset is not None:
        tail = _tail(path, change.offset)
        if image and image.startswith(tail):
            if not change.offset:
                files.unlink(path)
            elif tail:
                os.truncate(path, change.offset)
    elif hash_of(files.read_bytes(path)) == change.after:
        if change.before is None:
            files.unlink(path)
        elif image is not None:
            # Under a name that a second attempt takes over, so that a crash here leaves nothing lying about.
            restored = waiting.with_name(f".old{waiting.name}")
            files.create(restored, image, like=path)
            files.rename(restored, path)
        files.sync_folder(path.parent)


def _targets(vault: Vault, manifest: Manifest) -> list[tuple[Change, Path, Path]]:
    paths = (vault.locate(change.address) for change in manifest.changes)
    return [(manifest.changes[number], path, _waiting(manifest, number, path)) for number, path in enumerate(paths)]


def _waiting(manifest: Manifest, number: int, path: Path) -> Path:
    """Return the path at which a target's new content waits.

    Once that file is gone the change has been made, whatever was edited since.
    """
    return path.with_name(f".{manifest.run}-{number}{files.TEMP_SUFFIX}")


def _is_due(vault: Vault, change: Change, path: Path, waiting: Path) -> bool:
    """Tell whether a change is still to be made. Raises Conflict if its target was edited meanwhile."""
    if change.offset is not None:
        return bool(_yet_to_append(vault, change, path))
    is_made = not path.exists() if change.after is None else not waiting.exists()
    if is_made == (hash_of(files.read_bytes(path)) == change.before):
        raise _edited(path)
    return not is_made


def _yet_to_append(vault: Vault, change: Change, path: Path) -> bytes:
    added = files.read_bytes(pending(vault) / change.image) or b""  # Only committing removes the image.
    offset = change.offset or 0
    if files.size_of(path) >= offset and added.startswith(tail := _tail(path, offset)):
        return added[len(tail) :]
    if added in (files.read_bytes(path) or b""):
        return b""
    raise _edited(path)


def _edited(path: Path) -> Conflict:
    return Conflict(f"{path} was edited during the write, so nothing was written; try again")


def _tail(path: Path, offset: int) -> bytes:
    with suppress(FileNotFoundError, NotADirectoryError), path.open("rb") as file:
        file.seek(offset)
        return file.read()
    return b""


def _discard(folder: Path) -> None:
    for name in (_MANIFEST, _ABORTED):  # These go first, or a crash would leave a manifest without its images.
        files.unlink(folder / name)
    _remove_folder(folder)


def _remove_folder(folder: Path) -> None:
    for path in [*folder.iterdir()]:
        files.unlink(path)
    folder.rmdir()


def _next_free(run: Path) -> Path:
    """Return the folder for a run's next transaction.

    Learning makes a transaction for each session, so listing the earlier ones every time would take quadratic time.
    """
    number = bisect_left(range(1_000_000), True, key=lambda number: not (run / f"{number:06}").exists())
    return run / f"{number:06}"
