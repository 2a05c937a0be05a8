"""This module reads the session files of Pi, whose entries form a tree."""

import json
import re
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath
from typing import Any, Literal

from msgspec import Raw, Struct

from ...base.errors import Unreadable
from ...base.text import digest
from ...sessions import outcomes, typed
from ...sessions.lines import UNKNOWN_SHAPE, has_words, lines, parse
from ...sessions.session import Event, Position, Session, epoch
from ..hooks.entries import SERVER
from .record import HOST

_NEWEST_FORMAT = 3
_HOSTS_ROLES = ("system", "custom", "bashExecution")
_UUID = re.compile(r"[0-9a-f-]{36}")
# Pi puts a skill's text or the files of the command line before the person's words, and notes on images after them.
_INSERTED = re.compile(
    r'(?s)(?:\A<skill name="|<file name="(?:[A-Za-z]:)?[/\\]).*</(?:file|skill)>(?:\n|\Z)'
    r"|\n(?:\n\[Image(?:: original| converted from| omitted:) [^\n]*\])+\Z"
)
_EXITED = re.compile(r"Command exited with code -?[1-9]\d*\s*\Z")


class Header(Struct, rename="camel"):
    type: Literal["session"]
    id: str
    timestamp: str
    cwd: str
    version: int = 1
    parent_session: str | None = None  # The path of its log.


class _Block(Struct):
    type: str
    text: str = ""
    id: str = ""
    name: str = ""
    arguments: Any = None


class _Message(Struct, rename="camel"):
    role: str
    content: str | list[_Block] | None = None
    tool_call_id: str = ""
    tool_name: str | None = None
    is_error: bool = False
    stop_reason: str | None = None


class _Origin(Struct):
    """Our extension writes this before each prompt."""

    source: str | None = None
    mode: str | None = None
    command: str | None = None  # What was typed, if the prompt is a template's or a skill's text.


class _Entry(Struct, rename="camel"):
    type: str
    id: str = ""
    parent_id: str | None = None
    timestamp: Any = None
    custom_type: str = ""
    message: Raw = Raw(b"null")
    data: Raw = Raw(b"null")


class PiReader:
    has_unlinked_forks = False

    def __init__(self, path: Path, header: Header, position: Position) -> None:
        if header.version > _NEWEST_FORMAT:
            raise Unreadable(f"unrecognised: it has Pi's format {header.version}; a newer dsh-memory may read it")
        self.position, self._path = position, path
        parent = PureWindowsPath(header.parent_session or "").stem.partition("_")[2] or None
        # A user may choose a session's id, and use it again in another project.
        apart = () if _UUID.fullmatch(header.id) else (header.cwd, header.timestamp)
        self.session = Session(HOST.name, header.id, digest(HOST.name, header.id, *apart), header.cwd, parent=parent)
        self._forked_at = epoch(header.timestamp) if header.parent_session else 0
        self._parents: dict[str, str | None] = {}
        self._origins: dict[str, _Origin] = {}
        self._prompts: list[str] = []

    def events(self) -> Iterator[tuple[Session, Event]]:
        position, is_strange = self.position, False
        if position.offset:  # A new entry may follow any earlier one.
            for entry in filter(None, (parse(line, _Entry) for line in lines(self._path, Position()))):
                self._note(entry)
        for line in lines(self._path, position):
            position.rows += 1
            row = parse(line, _Entry)
            message = parse(row.message, _Message) if row else None
            if row is None or (row.type == "message" and message is None):
                position.pass_over(f"line {position.rows} has an unknown shape and was passed over")
            if row:
                self._note(row)
                is_hosts = row.type.startswith("custom") or (message and message.role in _HOSTS_ROLES)
                is_strange |= not (position.seq or is_hosts) and has_words(line)
            if row and message:
                position.copying = epoch(row.timestamp) < self._forked_at
                for event in self._events(row, message):
                    yield self.session, position.numbered(event)
        if is_strange and not position.seq:
            raise Unreadable(UNKNOWN_SHAPE)
        position.withdrawn = self._abandoned()

    def _note(self, entry: _Entry) -> None:
        if not entry.id or entry.type == "session" or entry.id in self._parents:
            return
        self._parents[entry.id] = entry.parent_id
        if entry.type == "custom" and entry.custom_type == SERVER:
            self._origins[entry.id] = parse(entry.data, _Origin) or _Origin()
        elif entry.type != "message" and (origin := self._origins.get(entry.parent_id or "")):
            self._origins[entry.id] = origin  # Another extension may write between our entry and the prompt.
        elif b'"user"' in bytes(entry.message):
            self._prompts.append(entry.id)

    def _abandoned(self) -> list[str]:
        """Return the prompts that are not on the way to the last entry."""
        standing, name = set(), next(reversed(self._parents), None)
        while name and name not in standing:
            if name not in self._parents:  # A line is damaged, so nothing is known of what came before it.
                return []
            standing.add(name)
            name = self._parents[name]
        return [each for each in self._prompts if each not in standing]

    def _events(self, entry: _Entry, message: _Message) -> Iterator[Event]:
        time, content = epoch(entry.timestamp), message.content or ""
        blocks = [_Block("text", content)] if isinstance(content, str) else content
        text = "\n".join(block.text for block in blocks if block.type == "text")
        if message.role == "user" and text:
            yield self._prompt(entry, text)
        elif message.role == "toolResult":
            result = Event(0, "tool", text, entry.id, time, message.tool_name, answers=message.tool_call_id)
            exited = message.is_error and bool(_EXITED.search(text[-60:]))
            yield outcomes.judged(result, flagged=message.is_error, exited=exited)
        elif message.role == "assistant":
            self.position.interrupted |= message.stop_reason == "aborted"
            if text.strip():
                yield Event(0, "assistant", text, entry.id, time)
            for call in (block for block in blocks if block.type == "toolCall"):
                arguments = json.dumps(call.arguments or {}, ensure_ascii=False)
                yield Event(0, "tool", arguments, call.id, time, call.name, call=True)

    def _prompt(self, entry: _Entry, text: str) -> Event:
        origin = self._origins.get(entry.parent_id or "", _Origin("interactive", "tui"))
        words = _INSERTED.sub("", text).strip()
        if origin.command:
            words = typed.after_command(origin.command)
        if origin.source == "extension" or not words:
            return Event(0, "host", text, "", epoch(entry.timestamp))
        scripted = (origin.source, origin.mode) != ("interactive", "tui")
        return Event(0, "human", words, entry.id, epoch(entry.timestamp), scripted=scripted)
