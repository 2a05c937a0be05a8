"""The one way to write: lock, plan, journal, replace, commit."""

import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from .. import files
from ..errors import Conflict
from ..text import now
from . import decisions, journal
from .decisions import Decision
from .journal import Change, Manifest, hash_of
from .layout import FORMAT, Vault, children


def new_run() -> str:
    """An id that sorts by time."""
    return f"{time.time_ns() // 1000:x}{secrets.token_hex(1)}"


class Transaction:
    """Changes staged in memory. Made directly and never applied, it is a dry run."""

    def __init__(self, vault: Vault, purpose: str = "", run: str = "") -> None:
        self.vault = vault
        self.manifest = Manifest(run or new_run(), now(), purpose, [], [])
        self._before: dict[Path, bytes | None] = {}
        self._after: dict[Path, bytes | None] = {}
        self._notes: dict[Path, str] = {}
        self._appends: dict[Path, bytes] = {}

    def read(self, path: Path) -> bytes | None:
        """The file as this transaction would leave it. What is read first is what must still be there at the end."""
        if path not in self._before:
            self._before[path] = files.read_bytes(path)
        return self._after.get(path, self._before[path])

    def write(self, path: Path, data: bytes | None, note: str = "") -> None:
        """Stage new content, or None to remove the file."""
        self.vault.address(path)
        self.read(path)
        self._after[path] = data
        if note:
            self._notes.setdefault(path, note)

    def expect(self, path: Path, data: bytes | None) -> None:
        if self.read(path) != data:
            raise Conflict(f"{path} changed meanwhile, so nothing was written; try again")

    def append_line(self, path: Path, value: object) -> None:
        self.vault.address(path)
        self._appends[path] = self._appends.get(path, b"") + msgspec.json.encode(value) + b"\n"

    def decide(self, decision: Decision) -> None:
        if decision.message:
            self.manifest.decisions.append(decision)
            self.append_line(decisions.own_file(self.vault), decision)

    def apply(self) -> None:
        writes = {path: data for path, data in self._after.items() if data != self._before[path]}
        if not writes and not self._appends:
            return
        try:
            self._prepare(writes)
            # Bookkeeping first: a reader between two steps must not see a memory whose excerpt is not there yet.
            for path, data in self._appends.items():
                files.append(path, data)
            for path in sorted(writes, key=lambda path: path.suffix.lower() == ".md"):
                if files.read_bytes(path) != self._before[path]:
                    raise Conflict(f"{path} was edited during the write, so nothing was written; try again")
                journal.put(path, writes[path])
        except BaseException:
            with suppress(OSError):  # The first error is the one to report; the next writer finishes the job.
                journal.roll_back(self.vault, self.manifest)
            raise
        journal.commit(self.vault, self.manifest)

    def _prepare(self, writes: dict[Path, bytes | None]) -> None:
        folder = journal.pending(self.vault)
        changes: list[Change] = []

        def keep(data: bytes | None) -> str:
            name = "" if data is None else f"{len(changes)}.bin"
            if data is not None:
                files.write(folder / name, data)
            return name

        for path, data in self._appends.items():
            self._appends[path] = data = _line_break(path) + data
            changes.append(Change(self.vault.address(path), image=keep(data), offset=files.size_of(path)))
        for path, after in writes.items():
            before, note = self._before[path], self._notes.get(path, "")
            changes.append(Change(self.vault.address(path), hash_of(before), hash_of(after), keep(before), note=note))
        self.manifest.changes = changes
        journal.write_manifest(folder, self.manifest)
        files.sync_folder(folder.parent)


@contextmanager
def transaction(vault: Vault, purpose: str, run: str = "") -> Iterator[Transaction]:
    """Plan inside the block; all of it is written at the end, or none. Call no model here: the lock is held."""
    vault.require_writable()
    with files.locked(vault.local / "write.lock", purpose):
        journal.recover(vault)
        if not vault.format_file.exists():
            _lay_out(vault)
        staged = Transaction(vault, purpose, run)
        yield staged
        staged.apply()


def _lay_out(vault: Vault) -> None:
    """Only an empty folder gets the skeleton: in a person's own vault nothing of the kind is added."""
    if not children(vault.root):
        for path in children(Path(__file__).with_name("skeleton")):
            files.write(vault.root / "memory" / path.name, path.read_bytes())
        for folder in ("memory/events", "memory/index", "projects"):
            files.make_folder(vault.root / folder)
    files.write(vault.local / ".gitignore", b"*\n")
    files.write(vault.format_file, b"%d\n" % FORMAT)


def _line_break(path: Path) -> bytes:
    """For a file that an editor left without its final newline."""
    if not files.size_of(path):
        return b""
    with path.open("rb") as file:
        file.seek(-1, 2)
        return b"" if file.read() == b"\n" else b"\n"
