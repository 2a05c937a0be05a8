"""The archive is our redacted, compressed copy of what people and the assistant said, and of tool calls' gist."""

from collections.abc import Callable, Container, Iterator
from contextlib import AbstractContextManager, suppress
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import msgspec
from msgspec import Struct, field

from ..base import files
from ..base.model import Route
from ..base.text import digest, now, random_hex
from ..state import kinds
from .lines import lines, parse
from .revision import nothing_new_in
from .session import Event, Position, Reader, Session

if TYPE_CHECKING:
    from .intake import LogCursor

_MAX_END = 400
_MAX_CARRIED = 20
_CLOCKS_DIFFER = 1000  # Milliseconds by which a file's time may lag behind the clock.
_RESET = 1_000_000_000_000  # A file's time before this, in 2001, was set by some archiver.

Mask = Callable[[str, Event], Event]  # Given a session's id, takes deleted words out of one of its events.


class Intake(NamedTuple):
    """An intake is what a caller gives the archive in order to take in a log."""

    open_log: Callable[[Path, Position], Reader]
    admit: Callable[[Session], bool]  # Tells whether a session may be archived.
    project: Callable[[Session], str]  # Names a session's project.
    mask: Mask
    part: Callable[[Session, str], Session]  # Gives the part of a session that holds what it did in a folder.
    rereads: bool = False  # Whether there is time to read a log again because our reading has changed.
    is_purged: Callable[[Session], bool] = lambda _: False


class Record(Struct, omit_defaults=True):
    """A record describes what the archive holds of one session."""

    session: Session
    source: str
    # Changes when the events are no longer the old ones plus more, which voids every cursor into them.
    generation: str = field(default_factory=lambda: random_hex(4))
    project: str = ""
    route: Route | None = None
    size: int = 0  # The events file's size. Any other means a crash or damage, and the log is read again.
    count: int = 0
    chain: str = ""  # A running hash of the events.
    said: int = 0  # The number of events up to the last thing that a person said.
    said_at: int = 0
    ended: int = 0  # The time of its last event.
    # The starts of the first request, the last request and the last reply: where the session left off.
    ends: list[Event | None] = field(default_factory=lambda: [None] * 3)
    reading: int = 0  # The version of the readers and the redaction that its oldest events have been through.
    withdrawn: list[str] = []  # The names of the events that were rewound.
    # For some earlier generations, how many events at the start need not be learned again.
    carried: dict[str, int] = {}


def written_at(path: Path) -> int:
    """Return the latest time at which anything in a file can have been said."""
    modified = files.modified(path)
    return min(modified, now()) if modified > _RESET else now()


class Archive:
    def __init__(self, state: Path) -> None:
        self.state = state

    def record(self, key: str) -> Record | None:
        record = files.read_cache(self.events_path(key).with_name(f"{key}.json"), Record)
        if record and not record.reading:  # The first release kept dates in the future as they were.
            latest = written_at(self.events_path(key))
            if record.ended > latest + _CLOCKS_DIFFER:
                record.said_at, record.ended = min(record.said_at, latest), latest
        return record

    def records(self, but: Container[str] = (), start: str = "") -> list[Record]:
        """Return the record of every session whose key has a certain start, except those whose keys are in `but`."""
        paths = (path for path in kinds.ARCHIVE.within(self.state).glob(f"{start}*.json") if path.stem not in but)
        return list(filter(None, (self.record(path.stem) for path in paths)))

    def save(self, record: Record) -> None:
        files.write_cache(self.events_path(record.session.key).with_name(f"{record.session.key}.json"), record)
        files.write(kinds.UNINDEXED.within(self.state) / f"{record.session.key}.{random_hex(4)}", b"", sync=False)

    def unindexed(self) -> list[Path]:
        """Return a marker file for each change since the index last looked.

        A marker's name begins with the session's key. The index removes it when it has caught up.
        """
        with suppress(FileNotFoundError, NotADirectoryError):
            return [path for path in kinds.UNINDEXED.within(self.state).iterdir() if path.name[0] != "."]
        return []

    def events(self, record: Record) -> Iterator[Event]:
        path = self.events_path(record.session.key)
        for event in self.stored(record):
            is_ahead = not record.reading and event.time > record.ended
            yield event.no_later_than(written_at(path)) if is_ahead else event

    def stored(self, record: Record) -> Iterator[Event]:
        """Yield a session's events just as its file has them."""
        path = self.events_path(record.session.key)
        if path.exists():
            yield from filter(None, (parse(line, Event) for line in islice(lines(path, Position()), record.count)))

    def revise(self, record: Record, events: list[Event]) -> Record:
        """Put other events in the place of a session's, and return its unsaved record. The lock must be held."""
        old, generation = [*self.stored(record)], record.generation
        is_whole = len(old) == record.count
        writer = Writer(self.events_path(record.session.key), record, fresh=True)
        record.ended = 0 if events else record.ended
        for event in events:
            writer.add(event)
        writer.finish()
        if is_whole and events[: len(old)] == old:
            record.generation = generation
        else:
            same = nothing_new_in(old, events)
            carried = [*record.carried.items(), (generation, same)][-_MAX_CARRIED:]
            record.generation, record.carried = random_hex(4), {name: min(count, same) for name, count in carried}
        return record

    def cursors(self) -> list["LogCursor"]:
        """Return the cursor of every log that has been read."""
        from .intake import cursors  # That module builds on this one.

        return cursors(self)

    def update(self, log: Path, intake: Intake) -> tuple["LogCursor", list[Record], bool]:
        """Archive what is new in a log. Return its cursor, its sessions' records, and whether it had to be read."""
        from .intake import take_in

        return take_in(self, log, intake)

    def renew(self, intake: Intake) -> None:
        """Bring up to date whatever was archived by an earlier version of our reading."""
        from .intake import renew

        renew(self, intake)

    def move(self, record: Record, project: str, *, is_learned: bool = False) -> Record:
        """Give a session to another project, and return its record. Unless `is_learned`, it is learned again there."""
        if record.project != project:
            with self.lock(record.source):
                if (current := self.record(record.session.key)) is None:
                    return record  # It has been purged, and saving the record would bring a part of it back.
                record = current
                carried = record.carried | {record.generation: record.count} if is_learned else {}
                record.project, record.generation, record.carried = project, random_hex(4), carried
                self.save(record)
        return record

    def rewrite(self, key: str, change: Callable[[Event], Event]) -> None:
        """Pass every event of a session through `change`, and renew its record from them."""
        if (known := self.record(key)) is None:
            return
        with self.lock(known.source):
            if record := self.record(key):
                writer = Writer(self.events_path(key), msgspec.structs.replace(record), fresh=True)
                for event in self.events(record):
                    writer.add(change(event))
                self.save(writer.finish())

    def empty(self, record: Record, *, remove: bool) -> None:
        """Drop a session's events, and with `remove` its record too."""
        path = self.events_path(record.session.key)
        with self.lock(record.source):
            if remove:
                files.unlink(path)
                files.unlink(path.with_name(f"{record.session.key}.json"))
            elif current := self.record(record.session.key):
                current.carried = {}
                self.save(Writer(path, current, fresh=True).finish())

    def lock(self, source: str) -> AbstractContextManager[None]:
        """Return the lock that must be held to change the sessions that came from this log."""
        path = kinds.LOCKS.within(self.state) / f"archive-{digest(source)[:2]}.lock"
        return files.locked(path, "archiving", wait=60)

    def events_path(self, key: str) -> Path:
        return kinds.ARCHIVE.within(self.state) / f"{key}.jsonl.zst"


class Writer:
    """A writer adds events to one session's file or, if `fresh`, writes a new file that replaces it at the end."""

    def __init__(self, path: Path, record: Record, *, fresh: bool) -> None:
        self.record = record
        self._path = path
        self._target = path.with_name(path.name + files.TEMP_SUFFIX) if fresh else path
        self._old = (record.count, record.chain)
        self._continues = not (fresh and record.count)
        self._batch: list[bytes] = []
        if fresh:
            record.count, record.chain, record.said, record.said_at = 0, "", 0, 0
            record.ends = [None] * 3
            files.unlink(self._target)

    def add(self, event: Event) -> int:
        record = self.record
        record.count, record.ended = record.count + 1, max(record.ended, event.time)
        record.chain = digest(record.chain, event.id, event.text_hash)
        self._continues |= (record.count, record.chain) == self._old
        if event.role == "human" and event.is_evidence:
            record.said, record.said_at = record.count, max(record.said_at, event.time)
            start = event.with_text(event.text[:_MAX_END])
            record.ends = [record.ends[0] or start, start, None]
        elif event.role == "assistant":
            record.ends[2] = event.with_text(event.text[:_MAX_END])
        self._batch.append(msgspec.json.encode(event) + b"\n")
        return len(self._batch[-1])

    def flush(self) -> None:
        import zstandard  # A packet reads only records, and should not wait for this.

        if self._batch:
            files.append(self._target, zstandard.compress(b"".join(self._batch)), sync=False)
            self._batch.clear()

    def finish(self) -> Record:
        self.flush()
        files.append(self._target, b"", sync=False)
        files.rename(self._target, self._path)
        self.record.size = files.size_of(self._path)
        if not self._continues:
            self.record.generation = random_hex(4)
        return self.record
