"""This module reads the session logs of DeepSeek Harness, in formats 0 to 4."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from ...base.errors import Unreadable
from ...base.model import Route
from ...base.text import digest
from ...sessions import outcomes, typed
from ...sessions.lines import UNKNOWN_SHAPE, has_words, lines, parse
from ...sessions.session import Event, Position, Role, Session
from .record import HOST

# Rows of these families say that the log is one we understand, even before anyone has spoken.
_BOOKKEEPING = ("permission/", "sandbox/", "approval/", "session/", "turn/", "step/", "agent/", "command/")
_QUESTION_TOOL, _PLAN_TOOL = "ask_user_question", "exit_plan_mode"
_LATE_ANSWER = "user-question-reply"  # The source of an answer that came after its call had stopped waiting.
_PLAN_FEEDBACK = "The user chose to keep planning; their feedback: "
_NOT_WORDS = ("plan", "memory")  # The first sends its arguments on as a message, and the second is our own.


class Header(Struct, rename="camel"):
    id: str
    version: int
    created_at: int = 0
    cwd: str | None = None
    parent_session: str | None = None
    origin: str | None = None
    seed_length: int = 0
    is_seeded: bool = False


class _Row(Struct, rename="camel"):
    type: str
    seq: int = -1
    time: float = 0
    data: msgspec.Raw = msgspec.Raw(b"{}")  # Most rows are never decoded further.
    surface_op: Any = None


class _Source(Struct, rename="camel"):
    kind: str = ""
    call_id: str = ""


class _Block(Struct, rename="camel"):
    type: str = ""
    text: str = ""
    content: list["_Block"] = []
    is_error: bool = False


class _Message(Struct, rename="camel"):
    content: list[_Block]
    id: str = ""
    source: _Source = msgspec.field(default_factory=_Source)
    is_error: bool = False


class _Envelope(Struct):
    message: _Message


class _Call(Struct, rename="camel"):
    call_id: str
    name: str
    arguments: str = ""


class _Command(Struct):
    name: str
    source: _Source
    args: str = ""


class _Answer(Struct):
    custom: str | None = None  # What was typed, as opposed to picked.


class _Answers(Struct):
    answers: list[_Answer]


class _RequestHeader(Struct):
    config: Route


class _Request(Struct):
    header: _RequestHeader


class _Reason(Struct):
    kind: str = ""


class _TurnEnd(Struct):
    reason: _Reason


class _Moved(Struct):
    cwd: str


class _EndSeed(Struct):
    inherited: bool = False


class DshReader:
    has_unlinked_forks = False

    def __init__(self, path: Path, header: Header, position: Position) -> None:
        self.position = position
        self._path, self._header = path, header
        key = digest(HOST.name, header.id, str(header.created_at))
        self.session = Session(HOST.name, header.id, key, header.cwd, header.version, header.parent_session)

    def events(self) -> Iterator[tuple[Session, Event]]:
        copies = self._copies()
        unknown = is_strange = False
        has_events = self.position.offset > 0  # Only a read from the start can tell that there are none.
        rows = lines(self._path, self.position)
        if self.position.offset == 0:
            next(rows, None)  # The header.
        for line in rows:
            row = parse(line, _Row)
            if row is None:
                self.position.pass_over("a row that is not an event was passed over")
            elif event := self._event(row):
                self.position.understood = has_events = True
                for each in self._with_typed_words(event, row):
                    yield self.session, msgspec.structs.replace(each, copied=True) if row.seq < copies else each
            elif row.type.startswith(_BOOKKEEPING):
                self.position.understood = True
            elif not has_events and not row.type.startswith("request/"):
                is_strange |= has_words(line)
            unknown = not self.position.understood
        if unknown:
            raise Unreadable(
                f"unrecognised: no record of this DSH log (format {self._header.version}) is of a known kind; "
                "a newer dsh-memory may read it"
            )
        if is_strange and not has_events:
            raise Unreadable(UNKNOWN_SHAPE)

    def _copies(self) -> int:
        """Return the first seq that is the session's own, and not a fork's copy.

        Only the last marker counts, so this takes a pass of its own through the log.
        """
        if not self._header.is_seeded:
            return self._header.seed_length
        if not self.position.copies:
            for line in lines(self._path, Position(self.position.offset)):
                row = parse(line, _Row) if b"session/end-seed" in line else None
                if row and row.type == "session/end-seed" and parse(row.data, _EndSeed) == _EndSeed(True):
                    self.position.copies = row.seq + 1
        # With no marker the fork is still being written, and everything so far is a copy.
        return self.position.copies or sys.maxsize

    def _with_typed_words(self, event: Event, row: _Row) -> list[Event]:
        """Return an event, and then what a person typed if it is an answer to a question or to a plan."""
        said: list[str] = []
        text = event.text.removeprefix("Error: ")
        message = parse(row.data, _Message) if event.role == "host" and not isinstance(row.surface_op, dict) else None
        if (event.tool == _QUESTION_TOOL and not event.call) or (message and message.source.kind == _LATE_ANSWER):
            given = parse(text.encode(), _Answers) or _Answers([])
            said = [each.custom.strip() for each in given.answers if each.custom and each.custom.strip()]
        elif event.tool == _PLAN_TOOL and event.failed and text.startswith(_PLAN_FEEDBACK):
            said = [text.removeprefix(_PLAN_FEEDBACK).strip()]
        return typed.taken_out(event, said, scripted=self._header.origin == "subagent")

    def _event(self, row: _Row) -> Event | None:
        match row.type:
            case "user/message":
                message = parse(row.data, _Message)
            case "assistant/message" | "system/message" | "tool/result":
                envelope = parse(row.data, _Envelope)
                message = envelope.message if envelope else None
            case "tool/call" if call := parse(row.data, _Call):
                self.position.calls[call.call_id] = call.name
                return Event(row.seq, "tool", call.arguments, call.call_id, int(row.time), call.name, call=True)
            case "command/run" if command := parse(row.data, _Command):
                words = typed.command_words(command.name, command.args)
                is_typed = command.source.kind == "user" and self._header.origin != "subagent"
                if words and is_typed and command.name not in _NOT_WORDS:
                    return Event(row.seq, "human", words, time=int(row.time))
                return None
            case "request/header" if request := parse(row.data, _Request):
                self.position.route = request.header.config
                return None
            case "working-directory/change" if moved := parse(row.data, _Moved):
                self.position.folders[self.session.id] = moved.cwd
                return None
            case "turn/end" if end := parse(row.data, _TurnEnd):
                # DSH says "interrupted" of a turn that a crash cut short.
                self.position.interrupted = end.reason.kind == "aborted"
                return None
            case _:
                return None
        if message is None:
            self.position.pass_over(f"event {row.seq} has an unknown shape and was passed over")
            return None
        role = self._role(row, message)
        if role == "tool":
            return self._result(row, message)
        text = _text(message.content)
        interrupts = role == "human" and self.position.interrupted
        self.position.interrupted &= not interrupts
        return Event(row.seq, role, text, message.id, int(row.time), interrupts=interrupts) if text else None

    def _role(self, row: _Row, message: _Message) -> Role:
        if isinstance(row.surface_op, dict):
            return "host"  # Compaction's summary, or a pruned second copy of a result.
        if row.type == "user/message":
            # A parent agent's instruction to its subagent is also of kind "user".
            return "human" if message.source.kind == "user" and self._header.origin != "subagent" else "host"
        if row.type == "assistant/message":
            return "assistant"
        return "tool" if row.type == "tool/result" else "host"

    def _result(self, row: _Row, message: _Message) -> Event:
        call = message.source.call_id
        tool = self.position.calls.pop(call, None)
        event = Event(row.seq, "tool", _text(message.content), message.id, int(row.time), tool, answers=call)
        return outcomes.judged(event, flagged=message.is_error or any(block.is_error for block in message.content))


def _text(blocks: list[_Block]) -> str:
    """Return the text of some blocks and of the blocks within them, where a result's text lies before format 4."""
    parts = (block.text if block.type == "text" else _text(block.content) for block in blocks)
    return "\n".join(part for part in parts if part)
