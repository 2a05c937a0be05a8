"""Keeping the index in step with the store and the archive. It is a cache, made again whenever it cannot be trusted.

`index/manifest.json` names the folder that tantivy writes, and says what is in it. It is marked before each commit
and written after it, so the sources that a crash may have left half done are known.
"""

import os
import secrets
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from functools import partial
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from ..base import files
from ..base.errors import Busy, Unreadable
from ..language.terms import stemmer_mark
from ..sessions import modes
from ..sessions.archive import Archive, Record
from ..state import kinds
from ..state.stamps import Stamp
from ..vault import erasure, lookup, notes
from ..vault.layout import USER, Vault
from . import rows
from .by_meaning import ByMeaning
from .engine import Damaged, Engine, guarded
from .rows import Row
from .sources import RowSource
from .view import View

VERSION = 8  # Raise it whenever terms, rows or the schema change.
HOME = "cited"  # Stands for the memories' folder in a source's name, wherever that folder is.

_HURRY_SOURCES = 50

T = TypeVar("T")
Track = Callable[[Sequence[Record]], Iterable[Record]]


class _Manifest(Struct):
    version: int
    folder: str
    stamps: dict[str, Stamp] = {}
    problems: dict[str, str] = {}
    supersedes: dict[str, list[str]] = {}  # By file, the entries and wordings that it replaces.
    projects: set[str] = set()
    speakers: set[str] = set()
    unsettled: list[str] = []
    stemmer: str = ""

    def note(self, row: Row) -> Row:
        self.projects.add(row.project)
        if row.speaker:
            self.speakers.add(row.speaker)
        return row


class _Progress(Struct, array_like=True):
    generation: str
    events: int
    counts: list[int]


class Index:
    def __init__(self, vault: Vault, stamps: Callable[[], dict[str, Stamp]] | None = None) -> None:
        """Open the index. A caller that watches the files can give their `stamps`, so that no recall has to look."""
        self._stamps = stamps or self._look
        self._vault = vault
        self.by_meaning = ByMeaning(vault)
        self._state = vault.settings.state_path
        self._root = kinds.INDEX.within(self._state)
        self._archive = Archive(self._state)
        self._opened: tuple[Stamp, _Manifest, Engine] | None = None

    def read(self, work: Callable[[View], T], *, hurry: bool = False) -> T:
        """Do some work on the current view. If that reveals damage, discard the index and do the work again."""
        try:
            with guarded():
                return work(self.view(hurry=hurry))
        except Damaged:
            with suppress(Busy):
                self.discard(wait=0 if hurry else 60)
            return work(self.view(hurry=hurry))

    def view(self, *, hurry: bool = False, track: Track = iter) -> View:
        """Bring the index up to date for a search. In a hurry, write nothing and read only the newest changes."""
        stamps = self._stamps()
        if erasure.is_unfinished(self._vault):
            self._opened = None
            return self._overlay(None, None, stamps, "past sessions, until a delete or a purge has finished", hurry)
        manifest, engine = self._open()
        markers = self._archive.unindexed()
        if manifest and engine and manifest.stamps == stamps and not (markers or manifest.unsettled):
            return self._view(manifest, engine)
        problem = ""
        if not hurry and (manifest or stamps or kinds.ARCHIVE.within(self._state).exists()):
            try:
                with self._lock(wait=0 if manifest else 60):
                    return self._view(*self._update(track))
            except Busy:
                problem = "" if manifest else "the index is being made; until then, sessions are not searched"
            except (OSError, Damaged) as error:
                problem = f"the index in {self._root} cannot be written ({error}), so new sessions are not searched"
        return self._overlay(manifest, engine, stamps, problem, hurry)

    def sources(self) -> list[RowSource]:
        """List all that the index is made from: the files, and then the sessions from the newest.

        A session that has been switched off or excluded since it was archived gives no rows.
        """

        def of_file(name: str) -> Iterator[Row]:
            with suppress(Unreadable):
                yield from self._read(name)

        def of_session(record: Record) -> Iterator[Row]:
            if modes.mode_of(record.session, replace(self._vault.settings, mode="on")) != "off":
                yield from rows.of_events(record, self._archive.events(record), [0, 0])

        found = [
            RowSource(
                name,
                name.split("/")[1] if name.startswith(f"{HOME}/") else notes.project_of(name),
                str(stamp),
                0,
                partial(of_file, name),
            )
            for name, stamp in self._stamps().items()
        ]
        records = sorted(self._archive.records(), key=lambda record: -record.ended)
        return found + [
            RowSource(each.session.key, each.project, each.generation, each.count, partial(of_session, each))
            for each in records
        ]

    def discard(self, wait: float = 60) -> None:
        """Remove the index. Tantivy keeps deleted text in its files, so only this gets rid of such text."""
        with self._lock(wait):
            self._clear()

    def _lock(self, wait: float) -> AbstractContextManager[None]:
        return files.locked(kinds.LOCKS.within(self._state) / f"{kinds.INDEX.lock}.lock", "indexing", wait)

    def _look(self) -> dict[str, Stamp]:
        found = {}
        memories = ((name, entry) for name, entry in notes.walk(self._vault.home, HOME) if name.count("/") == 2)
        for source in (notes.scan(self._vault), memories):
            for name, entry in source:
                try:
                    stat = entry.stat()
                except OSError:
                    continue  # Removed a moment ago, or a link to nothing.
                found[name] = stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns
        return found

    def _open(self) -> tuple[_Manifest, Engine] | tuple[None, None]:
        path = self._root / "manifest.json"
        try:
            stat = path.stat()
            stamp = stat.st_size, stat.st_mtime_ns, stat.st_ino
            opened = self._opened
            if not opened or opened[0] != stamp:
                manifest = files.read_json(path, _Manifest)
                if (manifest.version, manifest.stemmer) != (VERSION, stemmer_mark()) or not manifest.folder.isalnum():
                    return None, None
                with guarded():
                    opened = stamp, manifest, Engine(self._root / manifest.folder)
                if os.name != "nt":  # There a delete could not remove an index that a server kept open.
                    self._opened = opened
            return opened[1:]
        except (OSError, Unreadable, Damaged):
            return None, None

    def _update(self, track: Track) -> tuple[_Manifest, Engine]:
        """Write what has changed to the index, or else make a new one. The lock must be held."""
        self._opened = None
        manifest, engine = self._open()
        self._opened = None  # What follows changes the manifest, and may fail.
        if manifest and engine:
            with suppress(Damaged):
                return self._write(manifest, engine, track, is_new=False)
        self._clear()
        manifest = _Manifest(VERSION, secrets.token_hex(4), stemmer=stemmer_mark())
        files.make_folder(self._root / manifest.folder)
        with guarded():
            return self._write(manifest, Engine(self._root / manifest.folder, new=True), track, is_new=True)

    def _write(self, manifest: _Manifest, engine: Engine, track: Track, *, is_new: bool) -> tuple[_Manifest, Engine]:
        stamps, markers = self._stamps(), self._archive.unindexed()
        changed = _changed(manifest, stamps)
        keys = {marker.name.partition(".")[0] for marker in markers} | {
            key for key in manifest.unsettled if "/" not in key
        }
        records = self._archive.records() if is_new else [*filter(None, map(self._archive.record, sorted(keys)))]
        # In many files, by the start of the key, so that one turn costs the same however many sessions there are.
        starts = {record.session.key[:2] for record in records}
        paths = {start: self._root / manifest.folder / f"{start}.progress" for start in starts}
        parts = {start: files.read_cache(path, dict[str, _Progress]) or {} for start, path in paths.items()}
        gone = [*changed]
        for record in records:
            key, progress = record.session.key, parts[record.session.key[:2]]
            if key not in progress or progress[key].generation != record.generation or key in manifest.unsettled:
                progress[key] = _Progress(record.generation, 0, [0, 0])
                gone.append(key)

        def new_rows() -> Iterator[Row]:
            yield from self._file_rows(manifest, changed, stamps)
            for record in track(records):
                done = parts[record.session.key[:2]][record.session.key]
                yield from rows.of_events(record, self._archive.events(record), done.counts, done.events)
                done.events = record.count

        if not is_new:
            manifest.unsettled = [*changed, *keys]
            files.write_cache(self._root / "manifest.json", manifest)
        with guarded():
            engine.write([] if is_new else gone, map(manifest.note, new_rows()))
        for start, path in paths.items():
            files.write_cache(path, parts[start])
        manifest.stamps, manifest.unsettled = stamps, []
        files.write_cache(self._root / "manifest.json", manifest)
        for marker in markers:
            marker.unlink(missing_ok=True)
        return manifest, engine

    def _file_rows(self, manifest: _Manifest, names: Iterable[str], stamps: dict[str, Stamp]) -> Iterator[Row]:
        """Give the rows of some files, and note in the manifest what each supersedes or why it cannot be read."""
        for name in names:
            manifest.problems.pop(name, None)
            manifest.supersedes.pop(name, None)
            if name not in stamps:
                continue  # It has been removed.
            try:
                for row in self._read(name):
                    if row.supersedes or row.kind == rows.WORDING:
                        manifest.supersedes.setdefault(name, []).append(row.supersedes)
                    yield row
            except Unreadable as error:
                manifest.problems[name] = str(error)

    def _read(self, name: str) -> Iterable[Row]:
        area, _, rest = name.partition("/")
        if area != HOME:
            return rows.of_note(name, notes.read(self._vault, name))
        memory = lookup.read_file(self._vault.home / rest)
        return rows.of_memory(name, memory, "" if memory.folder == USER else memory.folder) if memory else ()

    def _overlay(
        self, manifest: _Manifest | None, engine: Engine | None, stamps: dict[str, Stamp], problem: str, hurry: bool
    ) -> View:
        """Return a view of the index as it stands, with the files that it lacks indexed in memory."""
        old = manifest or _Manifest(VERSION, "")
        mine = _Manifest(VERSION, "", stamps, {**old.problems}, {**old.supersedes}, {*old.projects}, old.speakers)
        changed = _changed(old, stamps)
        newest = sorted(changed, key=lambda name: stamps.get(name, (0, 0, 0))[1], reverse=True)
        fresh = [*map(mine.note, self._file_rows(mine, newest[: _HURRY_SOURCES if hurry else None], stamps))]
        overlay = Engine()
        if fresh:
            overlay.write([], fresh)
        if problem:
            mine.problems[""] = problem
        return self._view(mine, engine, overlay, changed)

    def _view(
        self, manifest: _Manifest, engine: Engine | None, overlay: Engine | None = None, hidden: Sequence[str] = ()
    ) -> View:
        superseded = set[str]().union(*manifest.supersedes.values())
        return View(
            engine,
            overlay,
            hidden,
            manifest.projects,
            manifest.speakers,
            superseded,
            manifest.problems,
            len(manifest.stamps),
            engine.frequency("tool", "kind") if engine else 0,
        )

    def _clear(self) -> None:
        self._opened = None
        files.remove(self._root)


def _changed(manifest: _Manifest, stamps: dict[str, Stamp]) -> list[str]:
    names = {name for name, _ in manifest.stamps.items() ^ stamps.items()}
    return sorted(names | {name for name in manifest.unsettled if "/" in name})
