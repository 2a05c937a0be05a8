"""This module reads one session from OpenCode's database. Rows change in place there, so it reads all of them."""

import errno
import json
import re
import sqlite3
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from msgspec import Struct, field
from msgspec.structs import replace

from ...base.errors import Unreadable
from ...sessions import outcomes, typed
from ...sessions.lines import parse
from ...sessions.session import Event, Position, Session, with_unique_id
from ..hooks.entries import SERVER
from .database import Pointer, has_newer_sessions, opened, pointers, tables
from .record import HOST

_SESSION = "SELECT directory, parent_id, time_created, permission FROM session WHERE id = ?"
_PARTS = """SELECT m.id, m.data, p.id, p.data FROM message m LEFT JOIN part p ON p.message_id = m.id
WHERE m.session_id = ? ORDER BY m.time_created, m.id, p.id"""
_REMOVALS = "SELECT data FROM event WHERE aggregate_id = ? AND type GLOB 'message.removed*'"
_FEEDBACK = re.compile(r"(?s)The user rejected permission to use [\w ]+ with the following feedback: (.*)")
_QUOTED = re.compile(r'"((?:[^"]|(?<=\\)")*)"')  # `opencode run` puts quotes around an argument with a space.
_ATTACHED = re.compile(r"\[Attached [\w.+-]+/[\w.+-]+: .*\]")  # It stands for a file in a prompt that is sent again.
_PROMPT_PARTS = frozenset(("text", "file", "agent", "compaction", "subtask"))
_BY_HAND = "The following tool was executed by the user"  # The reply to this is a line that was typed after `!`.
_DISMISSED = "The user dismissed this question"
_TEMPLATES = ("Create or update `AGENTS.md`", "Please analyze this codebase and create an AGENTS.md")


class _Time(Struct):
    created: int = 0
    start: int = 0
    end: int = 0


class _Message(Struct):
    role: str
    time: _Time
    summary: Any = None  # It is true for the reply that compaction has asked for.
    error: dict[str, Any] | None = None


class _State(Struct):
    status: str = ""
    input: Any = None
    output: str = ""
    error: str = ""
    metadata: dict[str, Any] | None = None
    time: _Time = field(default_factory=_Time)


class _Origin(Struct):
    """Our plugin adds this to each part of a prompt."""

    scripted: bool = False
    command: str = ""  # If there is one, the part is that command's template.
    typed: str = ""


class _Comment(Struct):
    """In the desktop and web interfaces a person can write this beside a line of a file."""

    comment: str


class _Marks(Struct):
    on_file: _Comment | None = field(default=None, name="opencodeComment")
    origin: _Origin | None = field(default=None, name=SERVER)


class _Part(Struct):
    type: str
    text: str = ""
    synthetic: bool = False
    ignored: bool = False
    overflow: bool = False  # Of a compaction: the last prompt was too long, and will be sent again.
    tool: str = ""
    state: _State | None = None
    metadata: _Marks | None = None


def open_log(log: Path, line: bytes, position: Position) -> "OpenCodeReader":
    """Open the session that a pointer names. For a database itself, it raises Unreadable with the reason."""
    pointer = parse(line, Pointer)
    try:
        if pointer:
            return OpenCodeReader(pointer, position)
        if has_newer_sessions(log):
            raise Unreadable("unrecognised: it has sessions of OpenCode 2; a newer dsh-memory may read them")
        pointers(log)
    except sqlite3.Error as error:
        if error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_IOERR):
            raise OSError(errno.EBUSY, str(error), str(log)) from None  # This may pass, so it is tried again.
        raise Unreadable(f"unrecognised: it cannot be read as OpenCode's database ({error})") from None
    raise Unreadable("it is a database of many sessions; name one by its id")


class OpenCodeReader:
    has_unlinked_forks = False  # A fork does not name its parent, but its copies are older than it is.

    def __init__(self, pointer: Pointer, position: Position) -> None:
        self.position, name = position, [pointer.session]
        with opened(Path(pointer.opencode_database)) as connection:
            if (row := connection.execute(_SESSION, name).fetchone()) is None:
                raise Unreadable(f"OpenCode no longer has session {pointer.session}")
            cwd, parent, self._created, rules = row
            self._rows = connection.execute(_PARTS, name).fetchall()
            names = tables(connection)
            self._removals = connection.execute(_REMOVALS, name).fetchall() if "event" in names else []
            newer = "SELECT 1 FROM session_message WHERE session_id = ? AND type = 'user' LIMIT 1"
            if not self._rows and "session_message" in names and connection.execute(newer, name).fetchone():
                raise Unreadable("unrecognised: its messages are in a new table; a newer dsh-memory may read it")
        # `opencode run` forbids its session to ask questions or to start planning, since nobody is there.
        self._is_by_script = all(f'"{each}"' in str(rules) for each in ("question", "plan_enter", "deny"))
        self.session = with_unique_id(HOST.name, pointer.session, cwd, parent)
        self._last_words, self._may_repeat, self._is_by_hand = "", False, False

    def events(self) -> Iterator[tuple[Session, Event]]:
        position = self.position
        for (name, data), rows in groupby(self._rows, key=lambda row: row[:2]):
            message = parse(str(data).encode(), _Message)
            parts = {part_id: parse(str(part).encode(), _Part) for *_, part_id, part in rows if part_id}
            known = {part_id: part for part_id, part in parts.items() if part}
            is_prompt = message and message.role == "user" and {each.type for each in known.values()} <= _PROMPT_PARTS
            if not (is_prompt or (message and message.role == "assistant")) or len(known) < len(parts):
                position.pass_over(f"message {name} has an unknown shape and was passed over")
            if message:
                position.copying = message.time.created < self._created
                read = self._prompt if message.role == "user" else self._reply
                for event in read(name, message, known):
                    yield self.session, position.numbered(event)
        # A rewind deletes its messages when the next prompt is sent. Until then it can be undone.
        removals = filter(None, (parse(str(data).encode(), dict[str, Any]) for (data,) in self._removals))
        position.withdrawn = [f"{each.get('messageID')}{end}" for each in removals for end in ("", typed.SAID)]

    def _prompt(self, name: str, message: _Message, parts: dict[str, _Part]) -> Iterator[Event]:
        texts = [part for part in parts.values() if part.type == "text"]
        scripted = self._is_by_script or any(_origin(part).scripted for part in texts)
        words = "\n".join(filter(None, (_words(part, scripted=scripted) for part in texts)))
        is_repeated = self._may_repeat and words == self._last_words
        self._last_words, self._may_repeat = words or self._last_words, any(part.overflow for part in parts.values())
        self._is_by_hand = any(part.synthetic and part.text == _BY_HAND for part in texts)
        if words and not (is_repeated or self.session.parent):  # A subagent's prompt is the lead's.
            yield Event(0, "human", words, name, message.time.created, scripted=scripted)
        elif texts:
            yield Event(0, "host", "\n".join(part.text for part in texts), "", message.time.created)

    def _reply(self, name: str, message: _Message, parts: dict[str, _Part]) -> Iterator[Event]:
        time = message.time.created
        for part_id, part in parts.items():
            if part.type == "text" and part.text.strip():
                is_hosts = message.summary is True or part.synthetic or message.role != "assistant"
                yield Event(0, "host" if is_hosts else "assistant", part.text, part_id, time)
            elif part.type == "tool" and (state := part.state) and state.status != "pending" and not self._is_by_hand:
                tool, given = part.tool.removeprefix(f"{SERVER}_"), json.dumps(state.input or {}, ensure_ascii=False)
                yield Event(0, "tool", given, part_id, time, tool, call=True)
                if state.status in ("completed", "error"):
                    result = Event(0, "tool", "", f"{part_id}#result", state.time.end or time, tool, answers=part_id)
                    for event in self._result(result, state):
                        # A rewind names only the message.
                        yield replace(event, id=f"{name}{typed.SAID}") if event.role == "human" else event
        self._is_by_hand = False
        self.position.interrupted |= (message.error or {}).get("name") == "MessageAbortedError"

    def _result(self, result: Event, state: _State) -> list[Event]:
        details, flagged = state.metadata or {}, state.status == "error"
        text = state.error if flagged else state.output
        if result.tool == "bash" and not flagged and "exit" in details and details["exit"] != 0:
            flagged = details["exit"] is None  # It was stopped, or ran out of time.
            text = text if flagged else f"{text.rstrip()}\n[exit code: {details['exit']}]"
        said = []
        if feedback := _FEEDBACK.match(state.error):
            said = [feedback[1].strip()]
        elif result.tool == "question":
            options = typed.offered(state.input)
            said = [typed.beyond(answer, options) for answer in typed.texts_in(details.get("answers"))]
        judged = outcomes.judged(replace(result, text=text), flagged=flagged, refused=state.error == _DISMISSED)
        return typed.taken_out(judged, said, scripted=bool(self.session.parent))


def _origin(part: _Part) -> _Origin:
    return (part.metadata and part.metadata.origin) or _Origin()


def _words(part: _Part, *, scripted: bool) -> str:
    """Return what the person wrote of one part of a prompt."""
    text, origin = part.text, _origin(part)
    if part.metadata and part.metadata.on_file:
        return part.metadata.on_file.comment.strip()
    if part.synthetic or part.ignored or _ATTACHED.fullmatch(text):
        return ""
    if origin.command:
        text = typed.command_words(origin.command, origin.typed)
    if scripted and (quoted := _QUOTED.match(text)):
        text = quoted[1].replace('\\"', '"') + text[quoted.end() :]
    return "" if text.startswith(_TEMPLATES) else text.strip()
