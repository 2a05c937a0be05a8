"""This module reads Codex's logs, which it calls rollouts, in both the old and the paginated form."""

import re
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from ...base.errors import Unreadable
from ...base.project import normalise_origin
from ...base.text import digest
from ...sessions import outcomes, typed
from ...sessions.lines import UNKNOWN_SHAPE, has_words, lines, parse
from ...sessions.session import Event, Position, Session, Turn, epoch, with_unique_id
from ...when.calls import SHELLS
from .record import HOST

_KINDS = ("response_item", "event_msg", "turn_context", "compacted", "world_state")
_WITHOUT_EVENTS = ("session_meta", "turn_context", "compacted", "world_state")
_NOT_TYPED = re.compile(
    r"(?s)# AGENTS\.md instructions|<(?:hook_prompt|turn_aborted|environment_context|skill|subagent_notification|recommended_plugins)\b|<([a-z_]+)[ >].*</\1>\s*\Z"
)
# Codex sends these as if they were prompts.
_CANNED = re.compile(
    r"Implement the plan\.\Z|Generate a file named AGENTS\.md that serves as a contributor guide"
    r"|Review the (?:current )?code changes (?:\(staged, |against the base branch '|introduced by commit )(?s:.*)"
    r"[Pp]rovide prioritized(?:, actionable)? findings\.\Z"
    r"|Continue working toward the active thread goal|Automation: .*\nAutomation ID: "
    r"|Another language model started to solve this problem|You are performing a CONTEXT CHECKPOINT COMPACTION"
    r"|<(?:user_action|user_shell_command|user_instructions|heartbeat|goal_context|codex_\w+)\b"
)
_PLAN = ("PLEASE IMPLEMENT THIS PLAN:", "A previous agent produced the plan below", "Implement the following plan:")
_QUESTION_TOOL = "request_user_input"
_NOTE = "user_note: "
_REQUEST = "\n## My request for Codex:\n"  # An editor puts its open files before it.
_EXIT = re.compile(r'(?m)^(?:Process exited with code|Exit code:) (-?\d+)|"exit_code": ?(-?\d+)')
_FOLDER = re.compile(r"(?s)\s*<environment_context>.*?<cwd>([^<\n]+)</cwd>")
_OUR_TOOL = re.compile(r"\bmcp__\w+__(memory_\w+)")


class _Row(Struct):
    type: str
    timestamp: Any = None
    payload: msgspec.Raw = msgspec.Raw(b"{}")  # A compaction's, which repeats the whole history, is never decoded.


class _Meta(Struct):
    id: str
    cwd: str | None = None
    timestamp: Any = None
    source: Any = None
    originator: Any = None
    forked_from_id: str | None = None
    parent_thread_id: str | None = None
    git: Any = None


class _Labels(Struct):
    content_item_kinds: list[str] | None = None


class _Payload(Struct):
    """These are the fields that we use, from payloads of every kind."""

    type: str = ""
    id: str | None = None
    role: str | None = None
    content: Any = None
    message: Any = None
    name: str | None = None
    namespace: str | None = None
    call_id: str | None = None
    arguments: Any = None
    input: Any = None
    action: Any = None
    output: Any = None
    item: dict[str, Any] | None = None
    num_turns: int | None = None
    turn_id: str | None = None
    cwd: Any = None
    turn_attribution: dict[str, Any] | None = None
    labels: _Labels | None = field(default=None, name="internal_chat_message_metadata_passthrough")


def recognises(line: bytes) -> bool:
    row = parse(line, _Row)
    return bool(row and row.type in ("session_meta", *_KINDS) and len(row.payload) > 2)


def by_author(prompt: Event) -> Event:
    """Return a prompt with only the person's words, or else with the role of whoever wrote it."""
    own = prompt.text.rpartition(_REQUEST)[2].strip()
    if _NOT_TYPED.match(own[:24]):
        return replace(prompt, role="host", id="")
    if own.startswith(_PLAN):
        return replace(prompt, role="assistant", text=own)
    return replace(prompt, role="host" if _CANNED.match(own) else "human", text=own)


class CodexReader:
    has_unlinked_forks = True

    def __init__(self, path: Path, position: Position) -> None:
        self.position, self._path = position, path
        with closing(lines(path, Position())) as rows:
            first = parse(next(rows, b""), _Row)
        meta = parse(first.payload, _Meta) if first and first.type == "session_meta" else None
        self._meta = meta = meta or _Meta(path.name.partition(".")[0][-36:])
        self._is_subagent = isinstance(meta.source, dict) and "subagent" in meta.source
        spawned = re.search(r"parent_thread_id': '([\w-]+)", str(meta.source))
        self.session = with_unique_id(
            HOST.name,
            meta.id,
            meta.cwd,
            meta.forked_from_id or meta.parent_thread_id or (spawned[1] if spawned else None),
        )
        if isinstance(meta.git, dict) and isinstance(url := meta.git.get("repository_url"), str):
            commit = str(meta.git.get("commit_hash") or "")
            self.session = replace(self.session, origin=normalise_origin(url), commit=commit)
        # A reverted thread goes on in a file of its own.
        if rollout := re.search(r"_([\w-]+)\.jsonl", path.name.partition(meta.id)[2]):
            self.session = replace(self.session, key=digest(HOST.name, meta.id, rollout[1]))
        if not position.rows:
            position.scripted = meta.source in ("exec", "mcp") or "sdk" in str(meta.originator).lower()

    def events(self) -> Iterator[tuple[Session, Event]]:
        position, is_strange = self.position, False
        for line in lines(self._path, position):
            position.rows += 1
            if (row := parse(line, _Row)) is None:
                position.pass_over(f"line {position.rows} is not a record and was passed over")
                continue
            position.understood |= row.type in _KINDS
            if not position.seq and not is_strange:
                is_strange = row.type not in _WITHOUT_EVENTS and has_words(line)
            if row.type == "session_meta":
                position.copying |= position.rows > 1 and bool(self.session.parent)
            elif row.type in _KINDS[:3] and (payload := parse(row.payload, _Payload)):
                for event in self._events(row, payload):
                    yield self.session, position.numbered(event)
        if position.rows > 1 and not position.understood:
            raise Unreadable("unrecognised: no record is of a known kind; a newer dsh-memory may read it")
        if position.held:  # The log ends in an unanswered prompt.
            for event in self._release():
                position.released = event.text_hash  # Should its event still come, it is not counted again.
                yield self.session, position.numbered(event)
        if is_strange and not position.seq:
            raise Unreadable(UNKNOWN_SHAPE)

    def _events(self, row: _Row, payload: _Payload) -> Iterator[Event]:
        position, time, item = self.position, epoch(row.timestamp), payload.item or {}
        match row.type, payload.type:
            case ("event_msg", "task_started") | ("turn_context", _):
                self._begin_turn(payload)
            case "event_msg", "turn_aborted":
                position.interrupted = True
            case "event_msg", "thread_rolled_back":
                yield from self._release()
                position.rewind(max(0, len(position.turns) - (payload.num_turns or 0)))
            case "event_msg", "user_message":
                yield from self._spoken(_text(payload.message), "", time)
            case "event_msg", "item_completed" if item.get("type") == "UserMessage":
                yield from self._spoken(_text(item.get("content")), str(item.get("id") or ""), time)
            # A command that the model's own script ran has no call of its own in the log.
            case "event_msg", "item_completed" if (
                item.get("type") == "CommandExecution" and "exec" in position.calls.values()
            ):
                yield from _scripted_command(item, time)
            case "response_item", "message" if payload.role == "assistant":
                yield from self._release()
                if text := _text(payload.content):
                    yield Event(0, "assistant", text, payload.id or "", time)
            case "response_item", "message":
                yield from self._model_input(payload, time)
            case "response_item", "function_call" | "custom_tool_call" | "local_shell_call":
                yield from self._release()
                yield self._call(payload, time)
            case "response_item", "function_call_output" | "custom_tool_call_output":
                yield from self._result(payload, time)

    def _begin_turn(self, payload: _Payload) -> None:
        position = self.position
        if isinstance(payload.cwd, str):
            position.folders[self.session.id] = payload.cwd
        if trigger := (payload.turn_attribution or {}).get("turn_trigger"):
            position.scripted = trigger == "exec"
        # The copy of a parent's history has new timestamps, but its turns' ids still tell when they began.
        began, forked = _made_at(payload.turn_id), _made_at(self._meta.id) or epoch(self._meta.timestamp)
        if self.session.parent and began and forked:
            position.copying = began < forked
        elif payload.type == "task_started":
            position.copying = False

    def _spoken(self, text: str, name: str, time: int) -> Iterator[Event]:
        """Yield a person's message as an event gives it.

        The model's input that was held before it is dropped: it only repeated the message, or was the host's.
        """
        position, event = self.position, self._prompt(text, name, time)
        position.held, position.has_events = [], True
        if event.text_hash != position.released:
            if not _NOT_TYPED.match(text.lstrip()[:24]):  # A rollback counts every prompt, even a bare image.
                position.turns.append(Turn())
            if event.text:
                yield event
        position.released, position.spoken = "", event.text_hash

    def _model_input(self, payload: _Payload, time: int) -> Iterator[Event]:
        parts = payload.content if isinstance(payload.content, list) else [payload.content]
        # Older logs have a turn's context only after its prompt, but tell the model of a new folder before it.
        for moved in filter(None, (_FOLDER.match(_text(part)) for part in parts)):
            self.position.folders[self.session.id] = moved[1]
        kinds = payload.labels.content_item_kinds if payload.labels else None
        if kinds and len(kinds) == len(parts):
            parts = [part for part, kind in zip(parts, kinds, strict=True) if kind.startswith("user.")]
        elif self.position.has_events:
            parts = []
        own = "\n".join(text for text in map(_text, parts) if text.strip() and not _NOT_TYPED.match(text.lstrip()))
        if payload.role == "user" and own:
            event = replace(self._prompt(own, payload.id or "", time), seq=self.position.rows)
            if event.text_hash != self.position.spoken:
                self.position.held.append(event)
        elif text := _text(payload.content):
            self.position.interrupted |= text.startswith("<turn_aborted>")
            yield Event(0, "host", text, "", time)

    def _release(self) -> Iterator[Event]:
        """Yield the held input as a person's messages, and hold it no longer.

        Some logs have such a message only as the model's input, which is certain once the model has answered.
        """
        held, self.position.held, self.position.spoken, self.position.released = self.position.held, [], "", ""
        for event in held:
            self.position.turns.append(Turn())
            yield event

    def _prompt(self, text: str, name: str, time: int) -> Event:
        if self._is_subagent:
            return Event(0, "host", text, "", time)
        event = by_author(Event(0, "human", text, name, time))
        return replace(event, scripted=self.position.scripted) if event.role == "human" else event

    def _call(self, payload: _Payload, time: int) -> Event:
        given = next((each for each in (payload.arguments, payload.input, payload.action) if each is not None), "")
        text = given if isinstance(given, str) else msgspec.json.encode(given).decode()
        name = payload.name or "local_shell"
        if (payload.namespace or "").startswith("mcp__"):
            name = f"{(payload.namespace or '').removesuffix('__')}__{name}"
        elif name == "exec" and (ours := _OUR_TOOL.search(text)):  # Otherwise what we recall would become evidence.
            name = ours[1]
        self.position.calls[payload.call_id or ""] = name
        if name == _QUESTION_TOOL:
            self.position.options[payload.call_id or ""] = typed.offered(text)
        return Event(0, "tool", text, payload.call_id or "", time, name, call=True)

    def _result(self, payload: _Payload, time: int) -> Iterator[Event]:
        text, call = _text(payload.output), payload.call_id or ""
        tool = self.position.calls.pop(call, None)
        code = None
        if tool in (*SHELLS, "apply_patch", outcomes.POLLING_TOOL):
            # The header may repeat a long command. What follows it is the command's own, whatever it says.
            header, has_header, _ = text.partition("\nOutput:")
            code = _EXIT.search(header) if has_header else _EXIT.search(text[:300]) or _EXIT.search(text[-120:])
        is_refused = bool(re.match(r"(?i)(?:\w+ ){0,3}rejected by (?:the )?user|apply_patch verification failed", text))
        event = Event(0, "tool", text, payload.id or "", time, tool, answers=call)
        result = outcomes.judged(event, flagged=is_refused, exited=bool(code and int(code[1] or code[2])))
        options = self.position.options.pop(call, [])
        given = parse(text.encode(), _Answers) if tool == _QUESTION_TOOL else None
        answers = [line for each in given.answers.values() for line in each.answers] if given else []
        own = [_typed(answer, options) for answer in answers]
        yield typed.taken_out(result, own)[0]  # The answers keep the key that they have always had.
        if said := "\n".join(answers):
            yield _only_typed(self._prompt(said, "", time), answers, own)


def _typed(answer: str, options: list[str]) -> str:
    """Return what a person typed in one answer, which is nothing if they only picked an option."""
    is_picked = digest(answer.strip()) in options or answer.strip() == "None of the above"
    return "" if is_picked else answer.removeprefix(_NOTE).strip()


def _only_typed(event: Event, answers: list[str], own: list[str]) -> Event:
    """Return the event of some answers with only the words that were typed, or as the host's if none were."""
    spans, position = [], 0
    for answer, words in zip(map(str.strip, answers), own, strict=True):
        if (start := event.text.find(answer, position)) >= 0:
            position = start + len(answer)
            if answer != words:
                spans.append((start, position - len(words)))
    return event.without(spans) if any(own) else replace(event, role="host")


class _Answer(Struct):
    answers: list[str]


class _Answers(Struct):
    answers: dict[str, _Answer]


def _scripted_command(item: dict[str, Any], time: int) -> Iterator[Event]:
    name, command = str(item.get("id") or ""), item.get("command")
    arguments = {"cmd": command[-1] if isinstance(command, list) and command else command}
    yield Event(0, "tool", msgspec.json.encode(arguments).decode(), name, time, "exec_command", call=True)
    result = Event(0, "tool", _text(item.get("aggregated_output")), "", time, "exec_command", answers=name)
    yield outcomes.judged(result, flagged=False, exited=bool(item.get("exit_code")))


def _made_at(uuid: str | None) -> int:
    """Return the time in a version 7 UUID, or 0 for any other id."""
    return int(uuid[:13].replace("-", ""), 16) if uuid and re.match(r"[0-9a-f]{8}-[0-9a-f]{4}-7", uuid) else 0


def _text(content: object) -> str:
    if isinstance(content, list):
        return "\n".join(filter(None, map(_text, content)))
    if isinstance(content, dict):
        return _text(content.get("text") or content.get("content"))
    return content if isinstance(content, str) else ""
