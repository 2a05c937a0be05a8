"""This module takes a host's log into the archive, and keeps a cursor so that only what is new is read next time."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from msgspec import Struct, field
from msgspec.structs import replace

from ..base import files
from ..base.errors import Unreadable
from ..base.text import digest, now, tokens
from ..state import kinds
from ..state.activity import SECRET_FOUND, Activity
from ..state.stamps import stamp_from
from ..when.calls import SHELLS
from .archive import Archive, Intake, Record, Writer, written_at
from .cleaning import MAX_MESSAGE, cleaned
from .outcomes import POLLING_TOOL
from .revision import READING, Read, identity, joined, set_aside
from .session import Event, Position, Session

MAX_GIST = 600
MAX_COMMAND = 2400  # A lesson needs the whole of a command, and the line of its output that says why it failed.
_BATCH_BYTES = 2 << 20


class LogCursor(Struct, omit_defaults=True):
    """A cursor records how far one log has been read, and what the log was like at that time."""

    path: str
    size: int = -1
    modified: int = 0
    # A hash of the bytes at the log's start and just before `position`, to notice a log that was rewritten.
    fingerprint: str = field(default="", name="mark")
    position: Position = field(default_factory=Position)
    keys: list[str] = []  # The keys of the sessions that were archived from the log.
    left_out: list[Session] = []  # The sessions that were not admitted.
    reading: int = 0  # The version of our reading when the log was last read from its start.


def cursors(archive: Archive) -> list[LogCursor]:
    """Return the cursor of every log that has been read."""
    paths = kinds.LOG_CURSORS.within(archive.state).glob("*.json")
    return list(filter(None, (files.read_cache(path, LogCursor) for path in paths)))


def position_in(archive: Archive, log: Path) -> Position:
    """Return the place up to which a log has been read, or its start if it has been rewritten since."""
    cursor = files.read_cache(_cursor_path(archive, log), LogCursor)
    return cursor.position if cursor and (_is_unchanged(cursor, log) or _has_only_grown(cursor, log)) else Position()


def drop_cursor(archive: Archive, log: str) -> None:
    """Forget how far a log has been read."""
    with archive.lock(log):
        files.unlink(_cursor_path(archive, Path(log)))


def take_in(archive: Archive, log: Path, intake: Intake) -> tuple[LogCursor, list[Record], bool]:
    """Archive what is new in a log. Return its cursor, its sessions' records, and whether it had to be read."""
    cursor, records = _valid_cursor(archive, log, intake)
    if _is_unchanged(cursor, log):
        return cursor, records, False
    with archive.lock(str(log)):
        cursor, records = _valid_cursor(archive, log, intake)
        if not _is_unchanged(cursor, log):
            if not _has_only_grown(cursor, log) or any(record.source != str(log) for record in records):
                cursor = LogCursor(str(log), reading=READING)
            records = _read(archive, log, cursor, intake)
    return cursor, records, True


def renew(archive: Archive, intake: Intake) -> None:
    """Read again the logs that an earlier version read, and clean again the sessions that no log can renew."""
    for cursor in cursors(archive):
        # A log that has changed is left to a run that asks for it, which knows the project of its new sessions.
        with suppress(OSError):
            if cursor.reading < READING and _is_unchanged(cursor, Path(cursor.path)):
                take_in(archive, Path(cursor.path), intake)
    for outdated in (each for each in archive.records() if each.reading < READING):
        with archive.lock(outdated.source):
            if record := archive.record(outdated.session.key):
                record = archive.revise(record, _kept(archive, record, intake))
                record.reading = READING
                archive.save(record)


class _Arrivals:
    """These are the events that one read of a log brings to one session."""

    def __init__(self, archive: Archive, session: Session, cursor: LogCursor, intake: Intake) -> None:
        self._archive, self._intake = archive, intake
        record = archive.record(session.key) or Record(session, cursor.path, project=intake.project(session))
        fresh = session.key not in cursor.keys
        if fresh:
            # A log that has lost its start may no longer say where the session ran.
            known = record.session
            record.session = replace(session, cwd=known.cwd or session.cwd, parent=session.parent or known.parent)
            record.source = cursor.path
        # Until the new cursor is written the old one is wrong, and after a crash it would add these events twice.
        files.unlink(_cursor_path(archive, Path(cursor.path)))
        self._record, self._fresh, self.session = record, fresh, record.session
        self._reread: list[Read] = []
        is_reread = fresh and record.count > 0
        self._writer = None if is_reread else Writer(archive.events_path(session.key), record, fresh=fresh)

    def add(self, event: Event, *, is_wanted: bool) -> int:
        """Take an event, and return how many bytes now wait to be written for it."""
        if self._writer is None:
            self._reread.append(Read(set_aside(event) if event.role == "host" else self._gist(event), is_wanted))
        elif is_wanted:
            return self._writer.add(self._gist(event))
        return 0

    def had(self, event: Event) -> bool:
        """Tell whether an earlier reading has archived an event in this session."""
        return self._writer is None and identity(event) in self._earlier

    @cached_property
    def _earlier(self) -> set[Hashable]:
        return {*map(identity, self._archive.events(self._record))}

    def flush(self) -> None:
        if self._writer:
            self._writer.flush()

    def finish(self, position: Position) -> None:
        archive, record = self._archive, self._record
        withdrawn = {*record.withdrawn, *position.withdrawn}
        events = None
        if self._writer is None:
            events = joined(_kept(archive, record, self._intake), self._reread)
        else:
            self._writer.finish()
            if len(withdrawn) > len(record.withdrawn) or (withdrawn and self._fresh):
                events = [*archive.events(record)]
        if events is not None:
            standing = [set_aside(each) if each.role == "human" and each.name in withdrawn else each for each in events]
            archive.revise(record, standing)
        record.route, record.withdrawn = position.route, sorted(withdrawn)
        if self._fresh:
            record.reading = READING
        archive.save(record)

    def _gist(self, event: Event) -> Event:
        return self._intake.mask(self._record.session.id, _gist(event))


def _read(archive: Archive, log: Path, cursor: LogCursor, intake: Intake) -> list[Record]:
    """Archive a log from its cursor on, save the moved cursor, and return the records of the log's sessions."""
    size, modified, _ = stamp_from(log.stat())
    arrivals: dict[str, _Arrivals] = {}
    unwritten, latest = 0, written_at(log)

    def arrivals_of(session: Session) -> _Arrivals:
        if session.key not in arrivals:
            arrivals[session.key] = _Arrivals(archive, session, cursor, intake)
        return arrivals[session.key]

    try:
        reader = intake.open_log(log, cursor.position)
        admits = _admission(cursor, intake)
        for session, event in reader.events():
            if not admits(session):
                continue
            whole = arrivals_of(session)
            if event.role == "human" and not event.copied and reader.has_unlinked_forks:
                cursor.position.borrowing = not _claim(archive, session, event)
            is_wanted = not (event.role == "host" or event.copied or cursor.position.borrowing)
            dated = event.no_later_than(latest) if event.time > latest and event.time > now() else event
            part = intake.part(whole.session, cursor.position.folders.get(session.id, ""))
            if not part.part_of or whole.had(event):
                unwritten += whole.add(dated, is_wanted=is_wanted)
            elif admits(part):
                unwritten += arrivals_of(part).add(dated, is_wanted=is_wanted)
            if unwritten > _BATCH_BYTES:
                unwritten = 0
                for each in arrivals.values():
                    each.flush()
        # What was appended may be only a rewind, which is no event.
        for record in filter(None, map(archive.record, cursor.keys if cursor.position.withdrawn else ())):
            arrivals_of(record.session)
    except Unreadable as error:
        cursor.position = Position(problem=str(error))
    for each in arrivals.values():
        each.finish(cursor.position)
    cursor.keys = list(dict.fromkeys([*cursor.keys, *arrivals]))
    cursor.size, cursor.modified, cursor.fingerprint = size, modified, _fingerprint(log, cursor.position.offset)
    records = list(filter(None, map(archive.record, cursor.keys)))
    files.write_cache(_cursor_path(archive, log), _without_purged(cursor, records, intake))
    return records


def _without_purged(cursor: LogCursor, records: list[Record], intake: Intake) -> LogCursor:
    """Return a cursor that knows purged sessions only by their keys, and has no path if the log holds no others."""
    purged = {each.key for each in cursor.left_out if intake.is_purged(each)}
    if not purged:
        return cursor
    left_out = [Session(each.host, "", each.key) if each.key in purged else each for each in cursor.left_out]
    if not cursor.keys and len(purged) == len(left_out):
        return replace(cursor, path="", position=Position(), left_out=left_out)
    ids = {record.session.id for record in records}
    counts = {name: rows for name, rows in cursor.position.counts.items() if name in ids}
    folders = {name: folder for name, folder in cursor.position.folders.items() if name in ids}
    return replace(cursor, position=replace(cursor.position, counts=counts, folders=folders), left_out=left_out)


def _kept(archive: Archive, record: Record, intake: Intake) -> list[Event]:
    """Return a session's archived events, redacted by today's rules."""
    events = [intake.mask(record.session.id, event) for event in archive.events(record)]
    clean = [*map(cleaned, events)] if record.reading < READING else events
    if any(new.text != old.text for new, old in zip(clean, events, strict=True)):
        Activity(archive.state).mark(SECRET_FOUND)
    return clean


def _admission(cursor: LogCursor, intake: Intake) -> Callable[[Session], bool]:
    """Return a function that tells whether a session may be archived, and notes in the cursor those that may not."""
    is_admitted = {session.key: False for session in cursor.left_out}

    def admits(session: Session) -> bool:
        if session.key not in is_admitted:
            is_admitted[session.key] = intake.admit(session)
            if not is_admitted[session.key]:
                cursor.left_out.append(session)
        return is_admitted[session.key]

    return admits


def _claim(archive: Archive, session: Session, event: Event) -> bool:
    """Claim a turn for a session, and tell whether the session owns it.

    A fork may repeat its parent's turns with no link to it. Each turn belongs to the session first met with it.
    """
    name = digest(event.id, str(event.time), event.text_hash)
    path = kinds.CLAIMS.within(archive.state) / name[:2] / name
    try:
        if event.id and event.time:
            files.create(path, session.key.encode(), sync=False, exclusive=True)
    except FileExistsError:
        return path.read_bytes() in (session.key.encode(), b"")
    return True


def _valid_cursor(archive: Archive, log: Path, intake: Intake) -> tuple[LogCursor, list[Record]]:
    """Return a log's cursor and its sessions' records.

    The cursor starts over if the archive has lost some of what was read, or a session left out is now admitted.
    Where there is time, it also does if our reading has changed, unless retention has emptied the sessions.
    """
    cursor = files.read_cache(_cursor_path(archive, log), LogCursor)
    if cursor and not any(map(intake.admit, cursor.left_out)):
        records = list(filter(None, map(archive.record, cursor.keys)))
        whole = all(files.size_of(archive.events_path(record.session.key)) == record.size for record in records)
        is_emptied = bool(records) and all(record.ended and not record.count for record in records)
        is_outdated = intake.rereads and cursor.reading < READING and not is_emptied
        if whole and len(records) == len(cursor.keys) and not is_outdated:
            return cursor, records
    return LogCursor(str(log), reading=READING), []


def _cursor_path(archive: Archive, log: Path) -> Path:
    return kinds.LOG_CURSORS.within(archive.state) / f"{digest(str(log))}.json"


def _gist(event: Event) -> Event:
    """Return an event as the archive keeps it: redacted, and cut short if it is a tool's."""
    if event.role == "tool":
        event = replace(event, tokens=tokens(event.text))
    if event.from_memory:  # These only repeat the store; kept, they would keep what is deleted from it.
        return event.with_text("")
    if event.role != "tool":
        return cleaned(event, MAX_MESSAGE)
    is_command = (event.tool or "").lower() in (*SHELLS, POLLING_TOOL) and (event.call or bool(event.errors))
    return cleaned(event, MAX_COMMAND if is_command else MAX_GIST)


def _is_unchanged(cursor: LogCursor, log: Path) -> bool:
    size, modified, _ = stamp_from(log.stat())
    return (cursor.size, cursor.modified) == (size, modified)


def _has_only_grown(cursor: LogCursor, log: Path) -> bool:
    offset = cursor.position.offset
    return offset > 0 and log.stat().st_size > cursor.size and _fingerprint(log, offset) == cursor.fingerprint


def _fingerprint(log: Path, offset: int) -> str:
    with log.open("rb") as file:
        start = file.read(min(offset, 4096))
        file.seek(max(0, offset - 4096))
        return digest(start, file.read(min(offset, 4096)))
