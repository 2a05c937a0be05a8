"""A transaction is the one way to write: it locks, plans, journals, replaces and commits."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from ..base import files
from ..base.errors import Conflict
from ..base.text import now, random_hex
from ..state import kinds, store_folder
from . import decisions, erasure, journal, lease
from .decisions import Decision
from .journal import Change, Manifest, hash_of
from .layout import FORMAT, SKELETON, Vault, children


def new_run() -> str:
    """Return a new id for a run. Ids sort by time."""
    return f"{time.time_ns() // 1000:x}{random_hex(1)}"


class Staged(Struct):
    """This is what a transaction does to one file."""

    path: Path
    before: bytes | None
    after: bytes | None
    note: str


class Transaction:
    """A transaction stages changes in memory. One that is made directly and never applied is a dry run."""

    def __init__(self, vault: Vault, purpose: str = "", run: str = "") -> None:
        self.vault = vault
        self.manifest = Manifest(run or new_run(), now(), purpose, [], [], [], run_by=vault.run_by)
        self.recovered: dict[str, str] = {}  # What became of a transaction that was found cut short.
        self._before: dict[Path, bytes | None] = {}
        self._after: dict[Path, bytes | None] = {}
        self._notes: dict[Path, list[str]] = {}
        self._appends: dict[Path, bytearray] = {}  # These grow in place, since a purge appends thousands of lines.

    @property
    def is_dry(self) -> bool:
        return not self.manifest.purpose

    def read(self, path: Path) -> bytes | None:
        """Return a file as this transaction would leave it.

        The file must still be as it was first read when the transaction is applied.
        """
        if path not in self._before:
            self._before[path] = files.read_bytes(path)
        if path in self._appends:
            return (self._before[path] or b"") + bytes(self._appends[path])
        return self._after.get(path, self._before[path])

    def write(self, path: Path, data: bytes | None, note: str = "") -> None:
        """Stage new content, or None to remove the file."""
        self.vault.address(path)
        self.read(path)
        self._after[path] = data
        self._note(path, note)

    def expect(self, path: Path, data: bytes | None) -> None:
        if self.read(path) != data:
            raise Conflict(f"{path} changed meanwhile, so nothing was written; try again")

    def append(self, path: Path, data: bytes, note: str = "") -> None:
        if path not in self._appends:
            self.vault.address(path)
            self._appends[path] = bytearray(_line_break(path))
        self._appends[path] += data
        self._note(path, note)

    def append_line(self, path: Path, value: object) -> None:
        self.append(path, msgspec.json.encode(value) + b"\n")

    def decide(self, decision: Decision) -> None:
        if decision.message:
            self.manifest.decisions.append(decision)
            self.append_line(decisions.own_file(self.vault), decision)

    def changes(self) -> list[Staged]:
        """Return the changes that a person is shown, which are those with a note."""
        found = (
            Staged(path, self._before[path], self.read(path), "; ".join(each)) for path, each in self._notes.items()
        )
        return [each for each in found if each.before != each.after]

    def apply(self, check_lease: Callable[[], None]) -> None:
        changes: list[Change] = []
        images: dict[str, bytes] = {}
        contents: list[bytes | None] = []
        # A reader between two steps must not see a memory whose excerpt is not there yet.
        writes = sorted(self._after, key=lambda path: path.suffix.lower() == ".md")
        for path in (*self._appends, *(path for path in writes if self._after[path] != self._before[path])):
            change = Change(self.vault.address(path), note="; ".join(self._notes.get(path, ())))
            if path in self._appends:
                change.offset = files.size_of(path)
            else:
                change.before, change.after = hash_of(self._before[path]), hash_of(self._after[path])
            if (image := self._appends.get(path) or self._before[path]) is not None:
                change.image = f"{len(changes)}.bin"
                images[change.image] = bytes(image)
            changes.append(change)
            contents.append(self._after.get(path))
        if not changes:
            return
        self.manifest.changes = changes
        try:
            journal.prepare(self.vault, self.manifest, images, contents)
            journal.carry_out(self.vault, self.manifest, check_lease)
        except BaseException:
            with suppress(OSError):  # The first error is the one to report; the next writer finishes the job.
                journal.roll_back(self.vault, self.manifest)
            raise
        with suppress(OSError):  # The change is made; the next writer moves it into the history.
            journal.commit(self.vault, self.manifest)

    def _note(self, path: Path, note: str) -> None:
        if note and note not in self._notes.setdefault(path, []):
            self._notes[path].append(note)


@contextmanager
def transaction(vault: Vault, purpose: str, run: str = "") -> Iterator[Transaction]:
    """Hold the write lock, and yield a transaction to plan in. All of it is written at the end, or none of it.

    Call no model inside the block, since other writers wait for it. A caller that plans from what it read before
    the block must do both within `erasure.guarded`.
    """
    vault.require_writable()
    try:
        with lease.held(vault, purpose) as check_lease:
            store_folder.claim(vault.settings)
            recovered = journal.recover(vault, check_lease)
            erasure.check()
            if not (vault.format_file.exists() and kinds.GIT_IGNORE.within(vault.local).exists()):
                _lay_out(Transaction(vault, "lay out")).apply(check_lease)
            staged = Transaction(vault, purpose, run)
            staged.recovered = recovered
            yield staged
            staged.apply(check_lease)
    except OSError as error:
        if not error.strerror:
            raise
        path = Path(error.filename2 or error.filename or vault.root)
        where = path.parent if path.name.endswith(files.TEMP_SUFFIX) else path
        raise OSError(error.errno, f"{error.strerror}, so nothing was written", str(where)) from None


def _lay_out(staged: Transaction) -> Transaction:
    """Stage the files that every store has. Only an empty folder gets the skeleton, never a person's own vault."""
    vault = staged.vault
    folders = [vault.root / name for name in ("memory", "memory/events", "memory/index", "projects")]
    is_new = not vault.format_file.exists()
    if is_new and all(path in folders for folder in (vault.root, *folders) for path in children(folder)):
        for path in children(SKELETON):
            staged.write(vault.root / "memory" / path.name, path.read_bytes())
        for folder in folders:
            files.make_folder(folder)
    staged.write(kinds.GIT_IGNORE.within(vault.local), b"*\n")
    staged.write(vault.format_file, staged.read(vault.format_file) or b"%d\n" % FORMAT)
    return staged


def _line_break(path: Path) -> bytes:
    """Return the newline to put before an append if an editor left the file without a final one."""
    if not files.size_of(path):
        return b""
    with path.open("rb") as file:
        file.seek(-1, 2)
        return b"" if file.read() == b"\n" else b"\n"
