"""The rows of the index: one passage each, from a memory, a note, an entry or an archived event."""

import re
from collections.abc import Iterable, Iterator
from datetime import date, datetime, time
from functools import partial
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from ..base.redact import redact
from ..base.text import digest, one_line, printable
from ..language.terms import terms
from ..sessions import calls
from ..sessions.archive import Record
from ..sessions.session import PLAIN, Event, message_key
from ..vault import entries, markdown, notes, rules
from ..vault.memory import NO_LIMITS, Limits, Memory, fold
from .turns import steps_of

SESSION = "session"
MEMORY = "memory"
WORDING = "wording"  # What a memory said before it was reworded.
WHOLE = "*"  # A term that each turn and each passage has once, by which they are counted.

_NOTE_PASSAGE = 2400  # Characters.
_EVENT_PASSAGE = 1000
_POSITION_BITS = 23
_INDEX_LINE = re.compile(r"(\d\d)-(\d\d) ")


class Row(Struct, array_like=True, gc=False):
    id: int  # Neighbouring events of a conversation have neighbouring ids.
    kind: str
    source: str  # A file's name in the store, or a session's key.
    title: str
    text: str
    terms: str  # Joined by spaces.
    project: str = ""  # Folded; empty for what is global.
    time: int = 0
    line: int = 0
    role: str = ""
    speaker: str = ""
    key: str = ""  # An entry's id, a memory's folded name, or an event's message key.
    event: str = ""
    supersedes: str = ""
    limits: Limits = NO_LIMITS
    cites: tuple[str, ...] = ()  # The message keys of a memory's citations.
    anonymous: bool = False
    turn: str = ""  # The ref of an event's turn.
    files: tuple[str, ...] = ()  # Those that a tool call changed.
    command: str = ""  # The shell line of a call, or of the call whose result it is.
    failed: bool = False
    size: int = 0  # The characters in the whole event.
    fresh: str | None = None  # Its terms that no earlier talk of its turn has. They are indexed, and not stored.

    @property
    def is_talk(self) -> bool:
        """Whether a person or the agent said it in a session."""
        return self.kind == SESSION and self.role != "tool"

    @property
    def is_plain(self) -> bool:
        """Whether it is from a plain session file. Of all sessions, only those give their rows a title."""
        return self.kind == SESSION and bool(self.title)

    @property
    def is_command(self) -> bool:
        """Whether it is a shell call, and not the output of one."""
        return bool(self.command) and self.text[:2] == "$ "

    @property
    def ref(self) -> str:
        """A name that is the same in any recall: that of an event's turn, or else a hash of the passage."""
        return self.turn or digest(self.source, self.title, self.text)[:8]

    @property
    def day(self) -> int:
        """The ordinal of its local date, or 0 if it has no date."""
        return day_of(self.time)


def day_of(when: int) -> int:
    """Return the ordinal of a time's local date, or 0 if it is no time."""
    try:
        return date.fromtimestamp(when / 1000).toordinal() if when else 0
    except (OverflowError, OSError, ValueError):
        return 0


def iso_day(when: int) -> str | None:
    """Return a time's local date as text, or None if it is no time."""
    return date.fromordinal(day).isoformat() if (day := day_of(when)) else None


def of_memory(name: str, memory: Memory, project: str) -> Iterator[Row]:
    """Make a row of a memory, and one of each of its earlier wordings."""
    row = partial(Row, source=name, project=fold(project), line=1, key=fold(memory.name), limits=memory.limits)
    title, first = one_line(memory.name, 200), first_id(name)
    cites = tuple(each.message for each in memory.citations if each.message)
    # A hand edit of the body outdates the description, which `summary` knows.
    versions = [(MEMORY, memory.summary, memory.body, memory.time)]
    versions += [(WORDING, each.description, each.body, each.said_at) for each in memory.earlier]
    for number, (kind, summary, body, said_at) in enumerate(versions):
        text = redact(body if one_line(summary).rstrip("…") in one_line(body, len(body) + 1) else f"{summary}\n{body}")
        yield row(
            first + number,
            kind,
            title=title,
            text=text,
            terms=_terms(title, text),
            time=said_at,
            cites=cites if kind == MEMORY else (),
        )


def of_note(name: str, text: str) -> Iterator[Row]:
    """Make rows of a note's sections, or of a raw file's entries."""
    kind, project, day = notes.kind_of(name) or "", notes.project_of(name), notes.day_of(name)
    base = Row(first_id(name), kind, name, "", "", "", fold(project), _noon(day) if day else 0)
    # The words of its path help to find a project's note. Other paths hold only dates and our own words.
    path = name.removeprefix("projects/")[:-3] if kind in ("project", "toolmap") else ""
    number = 0
    for title, body, fields in _entries(text) if kind == "raw" else _sections(name, kind, text):
        title = one_line(redact(title), 300)
        for offset, passage in _passages(redact(body), _NOTE_PASSAGE):
            searched = _terms(title, passage, *(word for word in re.split("[/ ]", path) if word not in title))
            where = fields | {"line": fields["line"] + offset}
            yield replace(base, id=base.id + number, title=title, text=passage, terms=searched, **where)
            number += 1


def of_events(record: Record, events: Iterable[Event], counts: list[int], done: int = 0) -> Iterator[Row]:
    """Make rows of a session's events, except the first `done`.

    `counts` has its rows so far, of talk and of tool events, and is updated.
    """
    session = record.session
    title = one_line(session.id, 200) if session.host == PLAIN else ""
    # Numbered apart, so that a request and its reply are neighbours however many tools ran between them.
    firsts = first_id(session.key), first_id(f"{session.key} tools")
    read = 0

    def counted() -> Iterator[Event]:
        nonlocal read
        for event in events:
            read += 1
            yield event

    turn, said, unread = "", set[str](), list[str]()
    for step in steps_of(session, counted()):
        if step.turn != turn:
            turn, said, unread = step.turn, set(), []
        if read <= done:
            unread += [step.event.text] if step.event.role != "tool" else []
            continue
        if unread:
            said, unread = {WHOLE, *_terms(title, *unread).split()}, []
        if not (whole := step.text).strip():
            continue
        event = step.event
        series = 1 if event.role == "tool" else 0
        command = calls.command(event) if event.call else step.command
        for _, text in _passages(whole, _NOTE_PASSAGE if series else _EVENT_PASSAGE):
            searched = _terms(title, event.speaker, text)
            fresh = set() if series else {WHOLE, *searched.split()} - said
            said |= fresh
            yield Row(
                firsts[series] + counts[series],
                SESSION,
                session.key,
                title,
                text,
                searched,
                fold(record.project),
                event.time,
                event.seq,
                event.role,
                event.speaker,
                message_key(session.id, event),
                event.name,
                anonymous=event.anonymous,
                turn=step.turn,
                files=step.files,
                command=one_line(command, 200),
                failed=event.failed,
                size=len(whole),
                fresh=" ".join(fresh),
            )
            counts[series] += 1


def file_name(path: str) -> str:
    """Return the name under which the index keeps the changes to a file."""
    return path.replace("\\", "/").rpartition("/")[2].casefold()


def _entries(text: str) -> Iterator[tuple[str, str, dict[str, Any]]]:
    for entry in entries.parse(text):
        if header := entry.header:
            fields = {"line": entry.line, "key": header.id, "supersedes": header.supersedes or "", "role": header.type}
            yield entry.title, entry.body, fields
        else:
            for section in markdown.sections(entry.body):
                if section.blocks or section.level > 1:
                    yield _title(section, skip_first=True), section.text, {"line": entry.line + section.line - 1}


def _sections(name: str, kind: str, text: str) -> Iterator[tuple[str, str, dict[str, Any]]]:
    if tags := markdown.front_matter(text).strip():
        yield "", tags, {"line": 1}
    found = markdown.sections(text)
    for section, following in zip(found, [*found[1:], None], strict=False):
        title, body, fields = (
            _title(section, skip_first=kind in ("event", "index")),
            section.text,
            {"line": section.line},
        )
        if kind == "rules":
            body, listed = rules.split(section)
            for rule in listed:
                yield f"{rule.section} > rule {rule.id}".removeprefix(" > "), rule.text, {"line": rule.line}
        elif kind == "index" and (day := _INDEX_LINE.match(title)):
            dated = notes.day_of(f"{name.rpartition('/')[2][:4]}-{day[1]}-{day[2]}")
            fields["time"] = _noon(dated) if dated else 0
        # A heading with nothing under it can be the whole statement, but not if it only leads to others.
        stands_alone = section.level > 1 and kind != "rules" and not (following and following.level > section.level)
        if body.strip() or stands_alone:
            yield title, body, fields


def _title(section: markdown.Section, *, skip_first: bool) -> str:
    """Join a section's headings, without the top one of a day's file, which is only its date."""
    is_date = skip_first and section.path and re.fullmatch(r"[\d-]+(?: raw)?", section.path[0])
    return " > ".join(section.path[1:] if is_date else section.path)


def _passages(text: str, limit: int) -> Iterator[tuple[int, str]]:
    """Cut a text into one or more pieces, at line ends or else at spaces. Give the number of lines before each."""
    start = lines = 0
    while len(text) - start > limit:
        cuts = (text.rfind(mark, start + limit // 2, start + limit) + 1 for mark in ("\n", "。", " "))
        end = next(filter(None, cuts), start + limit)
        yield lines, text[start:end].strip()
        start, lines = end, lines + text.count("\n", start, end)
    yield lines, text[start:].strip()


def _terms(*texts: str) -> str:
    return " ".join(terms(printable("\n".join(texts)), for_search=True))


def first_id(source: str) -> int:
    return int(digest(source)[:10], 16) << _POSITION_BITS


def _noon(day: date) -> int:
    try:
        return int(datetime.combine(day, time(12)).timestamp() * 1000)
    except (OverflowError, OSError, ValueError):
        return 0
