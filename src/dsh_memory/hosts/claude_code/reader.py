"""This module reads the transcripts of Claude Code."""

import re
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from ...base.errors import Unreadable
from ...sessions import outcomes, typed
from ...sessions.lines import UNKNOWN_SHAPE, has_words, lines, parse
from ...sessions.session import Event, Position, Role, Session, Turn, epoch, with_unique_id
from .queue import Queue
from .record import HOST, is_program
from .typed import QUESTION_TOOL, in_answers, in_command, in_refusal

_KINDS = frozenset("user assistant system attachment summary queue-operation file-history-snapshot".split())
_BOOKKEEPING = frozenset("ai-title custom-title last-prompt mode permission-mode api-request-route".split())
_WITHOUT_EVENTS = (_KINDS | _BOOKKEEPING) - {"user", "assistant"}
_LOOKED_AT = 500  # How many records are searched for the session's folder.
# These can stand beside a person's words in one record.
_INSERTED = re.compile(r"(?s)<(system-reminder|ide_opened_file|ide_selection)>.*?(?:</\1>|\Z)")
INTERRUPTED = "[Request interrupted"
_NOT_TYPED = (
    *("<local-command-", "<command-", "<task-notification>", "<session-start-hook>", "<user-prompt-submit-hook>"),
    *("<bash-", "<teammate-message", "Stop hook feedback:", INTERRUPTED, "This session is being continued"),
    "Caveat: The messages below were generated",
)
# The host sends these as if they were prompts.
_CANNED = re.compile(
    r"Operation stopped by hook|Unknown (?:slash command|skill): |\w+(?::\w+)? hook (?:feedback|blocking error)"
    r"|Please analyze this codebase and create a CLAUDE\.md|Your task is to create a detailed summary of the conv"
    r"|Base directory for this skill:"
    r"|<(?:(?:agent|bash)-notification|channel|tick|scheduled-task|cross-session-message)\b"
    r"|(?:Continue from where you left off\.|Warmup|Tool loaded\.|No response requested\.|(?:\[Image: [^\n]*\]\s*)+)\Z"
)
_WRAPPERS = re.compile(r"(?s)<(system[_-]instruction|ide_diagnostics)>.*?</\1>")  # Editors put these into a prompt.
_PLAN = "Implement the following plan:"
_PLAN_FEEDBACK = "\nUser feedback on this plan: "


class _Block(Struct):
    type: str = ""
    text: str = ""
    id: str = ""
    name: str = ""
    input: msgspec.Raw = msgspec.Raw(b"{}")
    tool_use_id: str = ""
    content: Any = None
    is_error: bool | None = None


class _Message(Struct):
    content: str | list[_Block] = ""
    model: str | None = None


class _Origin(Struct):
    kind: str | None = None


class _Queued(Struct, rename="camel"):
    type: str = ""
    prompt: str | list[_Block] = ""
    command_mode: str | None = None
    origin: _Origin | None = None
    is_meta: bool | None = None


class _Kind(Struct):
    type: str


class _Record(Struct, rename="camel"):
    type: str
    uuid: str | None = None
    parent_uuid: str | msgspec.UnsetType | None = msgspec.UNSET
    session_id: str | None = None
    cwd: str | None = None
    timestamp: Any = None
    message: msgspec.Raw = msgspec.Raw(b"{}")
    attachment: msgspec.Raw = msgspec.Raw(b"{}")
    is_meta: bool | None = None
    is_sidechain: bool | None = None
    is_compact_summary: bool | None = None
    is_api_error_message: bool | None = None
    origin: _Origin | None = None
    prompt_source: str | None = None
    entrypoint: str | None = None
    version: Any = None
    operation: Any = None
    subtype: Any = None
    content: msgspec.Raw = msgspec.Raw(b"null")
    tool_use_result: msgspec.Raw = msgspec.Raw(b"null")
    plan_content: Any = None


def recognises(line: bytes) -> bool:
    record = parse(line, _Record)
    return bool(record and (record.type in _KINDS or (record.session_id and record.type in _BOOKKEEPING)))


class ClaudeReader:
    has_unlinked_forks = True

    def __init__(self, path: Path, position: Position) -> None:
        self.position, self._path = position, path
        self._queue = Queue(path, position)
        stem, name, cwd = path.name.partition(".")[0], None, None
        with closing(lines(path, Position())) as rows:
            for record in filter(None, (parse(line, _Record) for line in islice(rows, _LOOKED_AT))):
                name, cwd = name or record.session_id, record.cwd
                if cwd:
                    break
        # A subagent's records carry its parent's id, and a resumed session's may begin with an earlier one.
        self._is_subagent = stem.startswith("agent-")
        is_named = self._is_subagent or re.fullmatch(r"[0-9a-f-]{36}", stem)
        folder = next((each.parent.name for each in path.parents if each.name == "subagents"), None)
        self.session = with_unique_id(
            HOST.name, stem if is_named else name or stem, cwd, (folder or name) if self._is_subagent else None
        )

    def events(self) -> Iterator[tuple[Session, Event]]:
        position, is_strange = self.position, False
        for line in lines(self._path, position):
            position.rows += 1
            record, kind = parse(line, _Record), None
            if record is None and ((kind := parse(line, _Kind)) is None or kind.type in ("user", "assistant")):
                position.pass_over(f"line {position.rows} has an unknown shape and was passed over")
            position.understood |= bool(record and (record.type in _KINDS or record.type in _BOOKKEEPING))
            if not position.seq and not is_strange:
                is_strange = (record is None or record.type not in _WITHOUT_EVENTS) and has_words(line)
            if record:
                if record.cwd:
                    position.folders[self.session.id] = record.cwd
                if record.type == "queue-operation":
                    self._queue.follow(record.operation, _text(parse(record.content, object)), line)
                for event in self._events(record):
                    yield self.session, self._numbered(event)
                position.is_linked |= bool(record.parent_uuid)
        if position.rows and not position.understood:
            raise Unreadable("unrecognised: no record is of a known kind; a newer dsh-memory may read it")
        if is_strange and not position.seq:
            raise Unreadable(UNKNOWN_SHAPE)

    def _numbered(self, event: Event) -> Event:
        """Number an event. One without an id is known by its number, which must be the one that it has always had."""
        position = self.position
        if not event.id.endswith(typed.SAID):
            position.row_seq = max(position.rows, (position.row_seq or position.seq) + 1)
            if event.role == "human" and not event.id and position.row_seq <= position.seq:
                event = replace(event, id=str(position.row_seq))
        return position.numbered(event)

    def _events(self, record: _Record) -> Iterator[Event]:
        time, name = epoch(record.timestamp), record.uuid or ""
        relayed = _is_scripted(record) or bool(record.is_sidechain) or self._is_subagent
        if record.type == "attachment":
            queued = parse(record.attachment, _Queued) if b"queued_command" in bytes(record.attachment) else None
            if queued and queued.type == "queued_command":
                self.position.handed_over.clear()
                is_typed = queued.command_mode in (None, "prompt") and not queued.is_meta and _is_human(queued.origin)
                yield from self._prompt(record, _text(queued.prompt), is_typed=is_typed)
            return
        is_command = record.type == "system" and record.subtype == "local_command"
        if is_command and (words := in_command(parse(record.content, str) or "")):
            yield Event(0, "human", words, f"{name or self.position.rows}{typed.SAID}", time, scripted=relayed)
        if record.type not in ("user", "assistant"):
            return
        if record.type == "assistant":
            yield from self._queued_prompts(record)
        message = parse(record.message, _Message)
        if message is None:
            self.position.pass_over(f"line {self.position.rows} has an unknown shape and was passed over")
            return
        blocks = [] if isinstance(message.content, str) else message.content
        results = [block for block in blocks if block.type == "tool_result"]
        for number, block in enumerate(results):
            text, tool = _text(block.content), self.position.calls.pop(block.tool_use_id, None)
            event_id = f"{name}#{number}" if name and number else name
            event = Event(0, "tool", text, event_id, time, tool, answers=block.tool_use_id)
            exited = bool(block.is_error and re.match(r"Exit code -?[1-9]", text))
            result = outcomes.judged(event, flagged=bool(block.is_error), exited=exited)
            yield from typed.taken_out(result, self._typed_in(result, record), scripted=relayed)
        text = _text(message.content)
        if record.type == "user" and results:
            # A person may add a remark on allowing a call.
            remarks = self._prompt(record, text, is_typed=True)
            yield from (replace(each, id=f"{name}#remark") if each.id else each for each in remarks)
        elif record.type == "user":
            self._begin_turn(record)
            yield from self._prompt(record, text, is_typed=True)
        elif text:
            role: Role = "host" if message.model == "<synthetic>" or record.is_api_error_message else "assistant"
            yield Event(0, role, text, name, time)
        for block in (block for block in blocks if block.type == "tool_use"):
            self.position.calls[block.id] = block.name
            arguments = bytes(block.input).decode("utf-8", "replace")
            if block.name == QUESTION_TOOL:
                self.position.options[block.id] = typed.offered(arguments)
            yield Event(0, "tool", arguments, block.id, time, block.name, call=True)

    def _queued_prompts(self, reply: _Record) -> Iterator[Event]:
        for row, line in self._queue.unrecorded(reply.version):
            if queued := parse(line, _Record):
                named = replace(queued, uuid=f"{row}{typed.SAID}", entrypoint=reply.entrypoint)
                text = _text(parse(queued.content, object))
                yield from (each for each in self._prompt(named, text, is_typed=True) if each.role == "human")

    def _begin_turn(self, record: _Record) -> None:
        """Note a turn. If an earlier one follows the same record, the person has rewound to that point."""
        if record.is_sidechain or record.is_compact_summary or not _is_human(record.origin):
            return
        position = self.position
        parent = record.parent_uuid or ""
        if record.parent_uuid is None:
            parent = f"start of {record.session_id}"
        turn = Turn(record.uuid or "", parent, epoch(record.timestamp))
        earlier = next((number for number, each in enumerate(position.turns) if parent and each.parent == parent), None)
        # In a log that links nothing, every record seems to be the first.
        if earlier is not None and (record.parent_uuid or position.is_linked):
            sibling = position.turns[earlier]
            if sibling.id == turn.id or turn.time < sibling.time:  # The host has written old records again.
                turn.parent = ""
            else:
                position.rewind(earlier)
        position.turns.append(turn)

    def _typed_in(self, result: Event, record: _Record) -> list[str]:
        options = self.position.options.pop(result.answers, None)
        if result.failed:
            return in_refusal(result.text, options) if "flagged" in result.errors else []
        if result.tool == QUESTION_TOOL:
            return in_answers(result.text, parse(record.tool_use_result, dict[str, Any]) or {}, options)
        return []

    def _prompt(self, record: _Record, text: str, *, is_typed: bool) -> Iterator[Event]:
        own, time = _INSERTED.sub("", text).strip(), epoch(record.timestamp)
        is_hosts = record.is_meta or record.is_sidechain or record.is_compact_summary or self._is_subagent
        is_typed &= _is_human(record.origin) and record.prompt_source != "system" and not is_hosts
        if is_typed and (words := _typed_words(own)):
            event = Event(0, "human", words, record.uuid or "", time, scripted=_is_scripted(record))
            yield _without_inserts(event, is_plan=bool(record.plan_content))
        elif text:
            self.position.interrupted |= own.startswith(INTERRUPTED)
            yield Event(0, "host", text, "", time)


def by_author(prompt: Event) -> Event:
    """Tell whose words a prompt has by its text alone, for a copy of a session that has nothing else."""
    words = _typed_words(_INSERTED.sub("", prompt.text).strip())
    return _without_inserts(replace(prompt, text=words), is_plan=False) if words else replace(prompt, role="host")


def _typed_words(text: str) -> str:
    return in_command(text) if text.startswith(_NOT_TYPED) else text


def _without_inserts(prompt: Event, *, is_plan: bool) -> Event:
    """Return a prompt with only the person's words, or else with the role of whoever wrote it."""
    if is_plan or prompt.text.startswith(_PLAN):
        feedback = prompt.text.rfind(_PLAN_FEEDBACK)
        if feedback < 0:
            return replace(prompt, role="assistant", scripted=False)
        return prompt.without([(0, feedback + len(_PLAN_FEEDBACK))])
    own = prompt.without([found.span() for found in _WRAPPERS.finditer(prompt.text)])
    return own if own.text and not _CANNED.match(own.text) else replace(prompt, role="host")


def _is_scripted(record: _Record) -> bool:
    """Tell whether a program may have sent a record. An editor built on the SDK says so when a person has typed."""
    return record.origin is None and (record.prompt_source == "sdk" or is_program(record.entrypoint or ""))


def _is_human(origin: _Origin | None) -> bool:
    return origin is None or origin.kind == "human"


def _text(content: object) -> str:
    if isinstance(content, str):
        return content
    if not isinstance(content, list):
        return ""
    blocks = (msgspec.structs.asdict(each) if isinstance(each, _Block) else each for each in content)
    texts = (each.get("text") for each in blocks if isinstance(each, dict) and each.get("type") == "text")
    return "\n".join(text for text in texts if isinstance(text, str) and text)
