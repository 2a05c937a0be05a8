"""This module reads a SpecStory history as a session."""

import codecs
import re
from collections.abc import Iterator
from itertools import count, takewhile
from pathlib import Path

from msgspec.structs import replace

from ...base.errors import Unreadable
from ...base.text import digest
from ...sessions.session import SPECSTORY, Event, Position, Session
from .. import every
from ..claude_code import reader as claude_code
from ..codex import reader as codex
from . import files, markdown
from .markdown import USER

MAX_SIZE = 64 << 20
_MAX_BROKEN = 4

_TITLE_OR_COMMENT = re.compile(r"(?m)^(?:#+ .*|<!--.*-->|---)[ \t]*$")
# Cursor and Copilot send these as if they were prompts. Copilot's buttons are in the editor's language.
_CANNED = re.compile(
    r"@\w+ (?:(?:Try Again|重试|重試)\Z|(?:Continue|Enable|继续|繼續): \")|For the code present, we get this error:"
    r"|(?:[^\n]*\n\n)?Implement the plan as specified, it is attached|<system_notification>"
)
_AROUND_PROMPT = re.compile(r"(?s)\A<timestamp>[^<]*</timestamp>|</?user_query>")
_BLOCK = re.compile(r"(?m)^(?:<(think|tool-use|details|run_terminal_cmd)\b|```thinking$|Read file: .*$)")
_TOOL_NAME = re.compile(r'<tool-use\b[^>]{0,200}?data-tool-name="([^"]{1,200})"')
_TOOL_END = re.compile(r"(?m)</tool-use>$|^<tool-use\b")
_OUR_TOOL = re.compile(r"mcp.*?[-_](memory_\w+)")
_MARKUP = re.compile(r"</?(?:tool-use|details|summary|run_terminal_cmd)\b[^<>]{0,400}>")


class SpecStoryReader:
    """SpecStory writes the whole file again as a chat grows, so this always reads from the start."""

    has_unlinked_forks = False

    def __init__(self, path: Path, position: Position) -> None:
        self.position = position
        header, self._turns = markdown.split(self._text_of(path))
        has_other_text = bool(_TITLE_OR_COMMENT.sub("", header).strip())
        first = next((turn for turn in self._turns if turn.speaker == USER), None)
        if first is None and (self._turns or has_other_text):
            raise Unreadable("unrecognised: it has no turn that opens with _**User**_; a newer dsh-memory may read it")
        if has_other_text:
            position.pass_over("the text before its first turn is of an unknown kind and was passed over")
        program, name = markdown.session_of(header)
        self._began = markdown.time_in(header) or markdown.time_in(path.name)
        # SpecStory renames a file once the chat has a title, and a clone has it in another place.
        name = name or digest(str(self._began or path.name), _trimmed(first.text) if first else "")
        title = program.casefold().removesuffix(" cli")
        copy_of = next((host.name for host in every() if host.title.casefold() == title), "")
        self.session = Session(SPECSTORY, name, digest(SPECSTORY, name), files.project_of(path), copy_of=copy_of)

    def events(self) -> Iterator[tuple[Session, Event]]:
        """Yield the events. The third prompt has the id "3", and what follows it "3.1", "3.2" and so on."""
        self.position.seq = 0
        time, prompts, replies, is_template = self._began, 0, count(1), False
        for turn in self._turns:
            time = markdown.time_in(turn.details) or time
            events = []
            if turn.speaker != USER:
                events = [replace(each, id=f"{prompts}.{next(replies)}", time=time) for each in _reply(turn.text)]
            elif "sidechain" not in turn.details:  # That would be the agent's prompt to a subagent.
                prompts, replies = prompts + 1, count(1)
                prompt = Event(0, "human", _trimmed(turn.text), str(prompts), time)
                events = [replace(prompt, role="host") if is_template else self._prompt(prompt)]
            is_template = _calls_template(turn)
            yield from ((self.session, self.position.numbered(each)) for each in events if each.text)

    def _prompt(self, event: Event) -> Event:
        """Return a prompt with only the person's words, or else with the role of whoever wrote it."""
        words = _AROUND_PROMPT.sub("", event.text).strip()
        if not words or _CANNED.match(words):
            return replace(event, role="host")
        # Claude Code's marks count under any header, since SpecStory can move a chat from one program to another.
        self.position.interrupted |= words.startswith(claude_code.INTERRUPTED)
        event = claude_code.by_author(replace(event, text=words))
        return codex.by_author(event) if self.session.copy_of == "codex" and event.role == "human" else event

    def _text_of(self, path: Path) -> str:
        if path.stat().st_size > MAX_SIZE:
            raise Unreadable(f"it is over {MAX_SIZE >> 20} MiB, which is the most for a SpecStory history")
        data = path.read_bytes()
        if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise Unreadable("it is UTF-16 text; save it as UTF-8")
        if not data.strip():
            raise Unreadable("the file is empty")
        # SpecStory cuts long output in the middle of a character, so a few broken ones say nothing of the encoding.
        text = codecs.getincrementaldecoder("utf-8-sig")("replace").decode(data)
        broken, not_ascii = text.count("\ufffd"), len(text) - len(text.encode("ascii", "ignore"))
        if broken > _MAX_BROKEN and 2 * broken > not_ascii and b"\xef\xbf\xbd" not in data:
            raise Unreadable("it is not UTF-8 text; save it as UTF-8")
        return text.replace("\r\n", "\n")


def _calls_template(turn: markdown.Turn) -> bool:
    """Tell whether a turn calls a command or a skill of Claude Code, whose text then follows as if it were a prompt."""
    if turn.speaker == USER:
        return turn.text.lstrip().startswith("<command-message>")
    tool = _TOOL_NAME.match(turn.text.lstrip())
    return bool(tool and tool[1] == "Skill") and "<tool_use_error>" not in turn.text


def _reply(text: str) -> Iterator[Event]:
    """Yield what the agent said in a turn and what its tools did, without its thinking."""
    place = 0
    while True:
        block = _BLOCK.search(text, place)
        if said := _trimmed(text[place : block.start() if block else None]):
            yield Event(0, "assistant", said)
        if block is None:
            return
        place = _end_of(block)
        if block[1] != "think" and not block[0].startswith("```"):
            yield _tool_event(text[block.start() : place])


def _end_of(block: re.Match[str]) -> int:
    if block[0].startswith("Read file"):
        return block.end()
    if block[1] == "tool-use":  # A tool's output may mention the tag, so the last one before the next call counts.
        tags = [*takewhile(lambda tag: tag[0] == "</tool-use>", _TOOL_END.finditer(block.string, block.end()))]
        if tags:
            return tags[-1].end()
    closer = f"</{block[1]}>" if block[1] else "\n```\n"
    end = block.string.find(closer, block.end())
    return len(block.string) if end < 0 else end + len(closer)


def _tool_event(block: str) -> Event:
    """Return a call and its result as one event, since a history does not keep them apart."""
    named = _TOOL_NAME.match(block)
    ours = _OUR_TOOL.fullmatch(named[1]) if named else None
    found = ours or named
    return Event(0, "tool", _MARKUP.sub("", block).strip(), tool=found[1] if found else "tool")


def _trimmed(text: str) -> str:
    """Return a text without the rules that SpecStory puts around it."""
    lines = text.split("\n")
    kept = [number for number, line in enumerate(lines) if line.strip() not in ("", "---")]
    return "\n".join(lines[kept[0] : kept[-1] + 1]).strip() if kept else ""
