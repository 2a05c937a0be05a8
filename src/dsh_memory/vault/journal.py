"""The record of transactions, from which a crash is recovered and a change is undone.

`local/pending` holds the transaction under way. Committing is renaming that folder to `local/journal/<run>/<n>`, so
neither a write nor recovery ever looks at the history.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from .. import files
from ..errors import Unreadable
from ..text import digest
from .decisions import Decision
from .layout import Vault, children


class Change(Struct, omit_defaults=True):
    address: str
    before: str | None = None  # Hashes; None where the file is absent.
    after: str | None = None
    image: str = ""  # The name of the copy of the old content, or of the bytes to append.
    offset: int | None = None  # For an append, the old size.
    note: str = ""  # What history shows. A change without one is bookkeeping.


class Manifest(Struct, omit_defaults=True):
    run: str  # Transactions of one run are shown, and undone, together.
    at: int
    purpose: str
    changes: list[Change]
    decisions: list[Decision] = []
    permanent: bool = False
    undoes: str = ""


def hash_of(data: bytes | None) -> str | None:
    return None if data is None else digest(data)


def pending(vault: Vault) -> Path:
    return vault.local / "pending"


def write_manifest(folder: Path, manifest: Manifest) -> None:
    files.write(folder / "manifest.json", files.pretty_json(manifest))


def runs(vault: Vault) -> Iterator[list[tuple[Path, Manifest]]]:
    """Each run's transactions in order; the newest run first."""
    for run in reversed(children(vault.local / "journal")):
        found = [(folder, files.read_cache(folder / "manifest.json", Manifest)) for folder in children(run)]
        if transactions := [(folder, manifest) for folder, manifest in found if manifest]:
            yield transactions


def recover(vault: Vault) -> None:
    """Settle what a crashed writer left: keep it if all of it arrived, else take it back. The lock must be held."""
    folder = pending(vault)
    if not folder.exists():
        return
    try:
        manifest = files.read_json(folder / "manifest.json", Manifest)
    except (FileNotFoundError, Unreadable):
        shutil.rmtree(folder)  # The manifest is synced before any target is touched.
        return
    for parent in {vault.locate(change.address).parent for change in manifest.changes}:
        for leftover in parent.glob(f".*{files.TEMP_SUFFIX}"):
            leftover.unlink()
    if all(_arrived(vault, change) for change in manifest.changes):
        commit(vault, manifest)
    else:
        roll_back(vault, manifest)


def commit(vault: Vault, manifest: Manifest) -> None:
    folder = pending(vault)
    if not (manifest.permanent or any(change.note for change in manifest.changes)):
        _discard(folder)
        return
    run = vault.local / "journal" / manifest.run
    files.make_folder(run)
    if manifest.permanent:
        # Even the names of the files could give away what was deleted.
        write_manifest(folder, Manifest(manifest.run, manifest.at, manifest.purpose, [], permanent=True))
    keep = {change.image for change in manifest.changes if change.offset is None and not manifest.permanent}
    for image in folder.glob("*.bin"):
        if image.name not in keep:
            image.unlink()
    folder.rename(run / f"{len(children(run)):06}")
    files.sync_folder(run)


def roll_back(vault: Vault, manifest: Manifest) -> None:
    """Only files that still hold what this transaction wrote are restored: a later hand edit stays."""
    folder = pending(vault)
    for change in reversed(manifest.changes):
        path = vault.locate(change.address)
        if change.offset is not None:
            tail = _tail(path, change.offset)
            if tail and (folder / change.image).read_bytes().startswith(tail):
                os.truncate(path, change.offset)
        elif hash_of(files.read_bytes(path)) == change.after:
            put(path, (folder / change.image).read_bytes() if change.image else None)
    _discard(folder)


def put(path: Path, data: bytes | None) -> None:
    if data is None:
        path.unlink(missing_ok=True)
        files.sync_folder(path.parent)
    else:
        files.write(path, data)


def _arrived(vault: Vault, change: Change) -> bool:
    path = vault.locate(change.address)
    if change.offset is None:
        return hash_of(files.read_bytes(path)) != change.before
    added = files.read_bytes(pending(vault) / change.image)
    return added is None or _tail(path, change.offset).startswith(added)  # Only committing removes the image.


def _tail(path: Path, offset: int) -> bytes:
    with suppress(FileNotFoundError, NotADirectoryError), path.open("rb") as file:
        file.seek(offset)
        return file.read()
    return b""


def _discard(folder: Path) -> None:
    (folder / "manifest.json").unlink(missing_ok=True)
    shutil.rmtree(folder)
