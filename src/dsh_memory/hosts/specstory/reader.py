"""This module reads a SpecStory history as a session."""

import codecs
import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from msgspec.structs import replace

from ...base.errors import Unreadable
from ...base.text import digest
from ...sessions.session import SPECSTORY, Event, Position, Session
from ..claude_code import reader as claude_code
from ..codex import reader as codex
from . import files, markdown
from .markdown import USER

MAX_SIZE = 64 << 20
_MAX_BROKEN = 4

# The programs whose own logs we read, by the names that SpecStory gives them.
_HOSTS = {"claude code": "claude-code", "codex cli": "codex", "codex": "codex"}
_TITLE_OR_COMMENT = re.compile(r"(?m)^(?:#+ .*|<!--.*-->|---)$")
# Cursor and Copilot send these as if they were prompts.
_CANNED = re.compile(
    r"@\w+ (?:Try Again\Z|(?:Continue|Enable): \")|For the code present, we get this error:"
    r"|(?:[^\n]*\n\n)?Implement the plan as specified, it is attached|<system_notification>"
)
_AROUND_PROMPT = re.compile(r"(?s)\A<timestamp>[^<]*</timestamp>|</?user_query>")
_BLOCK = re.compile(r"(?m)^(?:<(think|tool-use|details|run_terminal_cmd)\b|```thinking$|Read file: .*$)")
_TOOL_NAME = re.compile(r'<tool-use\b[^>]{0,200}?data-tool-name="([^"]{1,200})"')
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
        copy_of = _HOSTS.get(program.casefold(), "")
        self.session = Session(SPECSTORY, name, digest(SPECSTORY, name), files.project_of(path), copy_of=copy_of)

    def events(self) -> Iterator[tuple[Session, Event]]:
        """Yield the events. The third prompt has the id "3", and what follows it "3.1", "3.2" and so on."""
        self.position.seq = 0
        time, prompts, replies = self._began, 0, count(1)
        for turn in self._turns:
            time = markdown.time_in(turn.details) or time
            events = []
            if turn.speaker != USER:
                events = [replace(each, id=f"{prompts}.{next(replies)}", time=time) for each in _reply(turn.text)]
            elif "sidechain" not in turn.details:  # That would be the agent's prompt to a subagent.
                prompts, replies = prompts + 1, count(1)
                events = [self._prompt(Event(0, "human", _trimmed(turn.text), str(prompts), time))]
            yield from ((self.session, self.position.numbered(each)) for each in events if each.text)

    def _prompt(self, event: Event) -> Event:
        """Return a prompt with only the person's words, or else with the role of whoever wrote it."""
        if self.session.copy_of == "codex":
            return codex.by_author(event)
        if self.session.copy_of == "claude-code":
            self.position.interrupted |= event.text.startswith(claude_code.INTERRUPTED)
            return claude_code.by_author(event)
        words = _AROUND_PROMPT.sub("", event.text).strip()
        return replace(event, text=words) if words and not _CANNED.match(words) else replace(event, role="host")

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
