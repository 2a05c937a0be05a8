"""This module reads the chat logs of Qwen Code."""

import json
import re
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

from msgspec import Raw, Struct

from ...base.errors import Unreadable
from ...sessions import outcomes, typed
from ...sessions.lines import UNKNOWN_SHAPE, has_words, lines, parse
from ...sessions.session import Event, Position, Session, Turn, epoch, with_unique_id
from .record import HOST
from .terminal import was_at_terminal

_KINDS = ("user", "assistant", "tool_result", "system")
_LOOKED_AT = 50  # How many records are searched for the session's id and folder.
_TYPED = (None, "mid_turn_user_message", "realtime_message")  # Other subtypes of a prompt come from the host.
_QUESTION_TOOL = "ask_user_question"
_ANY_TOOL = "tool_call"  # The model calls a tool that it had to search for through this one.
_EXPANSION = "slash command"  # The key in `Position.calls` while the text of a command is awaited.

_MID_TURN = "[User message received during tool execution]:"
_INSERTED = re.compile(r"(?s)<(system-reminder|qwen:[\w-]+)\b(?:(?!<\1).)*?</\1>")
_REMINDER = re.compile(r"(?s)\n\n\[memory-reminder\] Remembered for .*")  # It adds a hook's text to the result.
_SHELL = re.compile(r"(?s)(?:Command: .*?\n)?Directory: [^\n]*\nOutput: (.*)\nError: (.*?)\nExit Code: (\S+)\nSignal: ")
_DECLINED = re.compile(r"Qwen Code requires permission to use|\[Operation Cancelled\] Reason: User did not allow")


class _Call(Struct):
    id: str | None = None
    name: str = ""
    args: Any = None
    response: Any = None


class _Part(Struct, rename="camel"):
    text: str = ""
    thought: bool | None = None
    function_call: _Call | None = None
    function_response: _Call | None = None


class _Message(Struct):
    parts: list[_Part]


class _Result(Struct, rename="camel"):
    status: str | None = None
    result_display: Any = None


class _Command(Struct, rename="camel"):
    raw_command: str = ""
    sent_to_model: bool | None = None


class _Record(Struct, rename="camel"):
    uuid: str
    session_id: str
    type: str
    parent_uuid: str | None = None
    subtype: str | None = None
    provenance: str | None = None
    timestamp: Any = None
    cwd: str | None = None
    is_sidechain: bool | None = None
    forked_from: dict[str, Any] | None = None
    message: Raw = Raw(b"null")
    system_payload: Raw = Raw(b"null")
    tool_call_result: Raw = Raw(b"null")


def recognises(line: bytes) -> bool:
    """Tell one of its records from one of Claude Code's, which has the same ids and types."""
    record = parse(line, _Record)
    return bool(record and (bytes(record.system_payload) != b"null" or parse(record.message, _Message)))


class QwenReader:
    has_unlinked_forks = False

    def __init__(self, path: Path, position: Position) -> None:
        self.position, self._path = position, path
        with closing(lines(path, Position())) as rows:
            records = [*filter(None, (parse(line, _Record) for line in islice(rows, _LOOKED_AT)))]
        if not records:
            raise Unreadable("unrecognised: no record is of a known kind; a newer dsh-memory may read it")
        name, cwd = records[0].session_id, records[0].cwd
        self._is_subagent = path.name.startswith("agent-")  # Its records carry its parent's id.
        self._scripted = self._is_subagent or not was_at_terminal(path, cwd or "")
        if self._is_subagent:  # It is named after a call, and some models use the same ids in every session.
            self.session = with_unique_id(HOST.name, f"{path.stem}-{name}", cwd, name)
        else:
            parent = next((str(each.forked_from.get("sessionId")) for each in records if each.forked_from), None)
            self.session = with_unique_id(HOST.name, name, cwd, parent)

    def events(self) -> Iterator[tuple[Session, Event]]:
        position, is_strange = self.position, False
        for line in lines(self._path, position):
            position.rows += 1
            record = parse(line, _Record)
            message = parse(record.message, _Message) if record else None
            if record is None or record.type not in _KINDS or (message is None and b'"parts"' in bytes(record.message)):
                position.pass_over(f"line {position.rows} has an unknown shape and was passed over")
                continue
            if record.cwd:
                position.folders[self.session.id] = record.cwd
            is_strange |= not position.seq and record.type != "system" and has_words(line)
            position.copying = record.forked_from is not None
            for event in self._events(record, message.parts if message else []):
                yield self.session, position.numbered(event)
        if is_strange and not position.seq:
            raise Unreadable(UNKNOWN_SHAPE)

    def _events(self, record: _Record, parts: list[_Part]) -> Iterator[Event]:
        if record.type == "system":
            yield from self._system(record)
        elif record.type == "user":
            yield from self._prompt(record, [part.text for part in parts if part.text])
        elif record.type == "assistant":
            yield from self._reply(record, parts)
        else:
            for number, answer in enumerate(part.function_response for part in parts if part.function_response):
                yield from self._result(record, answer, f"{record.uuid}#{number}" if number else record.uuid)

    def _system(self, record: _Record) -> Iterator[Event]:
        position = self.position
        if record.subtype == "rewind":  # It follows the same record as the first prompt that it takes back.
            parents = [turn.parent for turn in position.turns]
            position.calls.pop(_EXPANSION, None)
            if (parent := record.parent_uuid or "") in parents:
                position.rewind(parents.index(parent))
        command = parse(record.system_payload, _Command) if record.subtype == "slash_command" else None
        if command and command.sent_to_model:
            position.calls[_EXPANSION] = record.uuid
            position.turns.append(Turn(record.uuid, record.uuid))
            if words := typed.after_command(command.raw_command):
                yield Event(0, "human", words, record.uuid, epoch(record.timestamp), scripted=self._scripted)

    def _prompt(self, record: _Record, texts: list[str]) -> Iterator[Event]:
        position, time = self.position, epoch(record.timestamp)
        is_typed = record.subtype in _TYPED and record.provenance in (None, "real_user")
        if is_typed and record.subtype is None:
            if position.calls.pop(_EXPANSION, None):
                is_typed, position.turns[-1].parent = False, record.parent_uuid or ""
            else:
                position.turns.append(Turn(record.uuid, record.parent_uuid or "", time))
        # The typed words are one part. Those after it hold what an `@` names, or a model's account of an image.
        own = (_INSERTED.sub("", text).strip() for text in texts)
        words = next(filter(None, own), "").removeprefix(_MID_TURN).strip()
        if is_typed and words and not (self._is_subagent or record.is_sidechain):
            yield Event(0, "human", words, record.uuid, time, scripted=self._scripted)
        elif texts:
            yield Event(0, "host", "\n".join(texts), "", time)

    def _reply(self, record: _Record, parts: list[_Part]) -> Iterator[Event]:
        time = epoch(record.timestamp)
        if text := "".join(part.text for part in parts if not part.thought).strip():
            yield Event(0, "assistant", text, record.uuid, time)
        for call in (part.function_call for part in parts if part.function_call):
            tool, given, name = call.name, call.args or {}, call.id or ""
            if tool == _ANY_TOOL and isinstance(given, dict) and isinstance(given.get("name"), str):
                tool, given = given["name"], given.get("arguments", {})
            self.position.calls[name] = tool
            if tool == _QUESTION_TOOL:
                self.position.options[name] = typed.offered(given)
            yield Event(0, "tool", json.dumps(given, ensure_ascii=False), name, time, tool, call=True)

    def _result(self, record: _Record, answer: _Call, name: str) -> list[Event]:
        call, outcome = answer.id or "", parse(record.tool_call_result, _Result) or _Result()
        tool = self.position.calls.pop(call, answer.name)
        response = answer.response if isinstance(answer.response, dict) else {}
        text = _REMINDER.sub("", "\n".join(typed.texts_in(response.get("error") or response.get("output") or response)))
        if tool == "run_shell_command" and (shell := _SHELL.match(text)):
            # Its own labels, such as "Error: (none)", would be taken for the command's words.
            output, error, code = ("" if each in ("(empty)", "(none)", "0") else each for each in shell.groups())
            text = "\n".join(filter(None, (output, error, code and f"[exit code: {code}]")))
        result = Event(0, "tool", text, name, epoch(record.timestamp), tool, answers=call)
        flagged = "error" in response or outcome.status in ("error", "cancelled")
        result = outcomes.judged(result, flagged=flagged, refused=flagged and bool(_DECLINED.match(text)))
        self.position.interrupted |= outcome.status == "cancelled"
        options, shown = self.position.options.pop(call, None), outcome.result_display
        answers = shown.get("answers") if options and isinstance(shown, dict) else None
        given = [each.get("answer") for each in answers if isinstance(each, dict)] if isinstance(answers, list) else []
        said = [typed.beyond(each, options or []) for each in typed.texts_in(given)]
        return typed.taken_out(result, said, scripted=self._scripted)
