"""A session's events as turns: a request, what was done about it, and the closing reply."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby, islice, takewhile
from typing import NamedTuple

from ..base.text import one_line
from ..language import sentences
from ..language.errors import LEXICON as TOOLS
from ..language.lexicon import Lexicon
from ..language.signals import says_go_on
from ..language.terms import has_cjk, normalise
from ..sessions import calls
from ..sessions.session import PLAIN, Event, Session

REF = re.compile(r"[0-9a-f]{8}-\d+(?:-\d+)?")
LEXICON = Lexicon("replies.toml")
_BOOKKEEPING = ("todowrite", "todo_write", "update_plan", "taskupdate")
OPENING = 3  # A session's title is from so many of its first messages.
_TITLE, _REMARK = 80, 600  # Characters. A message that is longer than a remark has more to say than what comes next.


class Step(NamedTuple):
    """An event, with its turn's ref. A tool's result also has its call, and the files that the call changed."""

    event: Event
    turn: str
    call: Event | None = None
    files: tuple[str, ...] = ()

    @property
    def command(self) -> str:
        """The command line whose result this is, or an empty text."""
        return calls.command(self.call) if self.call else ""

    @property
    def text(self) -> str:
        """The event as a person would read it."""
        if self.event.call:
            return calls.readable(self.event)
        if self.files:
            return f"Changed {', '.join(self.files)}"
        return TOOLS["wrapper"].sub("", self.event.text).strip() if self.event.role == "tool" else self.event.text


class Turn(NamedTuple):
    ref: str
    steps: list[Step]

    @property
    def request(self) -> Event | None:
        """What the person asked. A session may begin without that, as when it carries out a plan."""
        first = self.steps[0].event
        return first if first.role == "human" else None

    @property
    def reply(self) -> Event | None:
        """The last thing that the agent said."""
        said = (step.event for step in reversed(self.steps) if step.event.role == "assistant")
        return next(said, None)

    @property
    def closing(self) -> Event | None:
        """The reply that ended the turn. If the agent was stopped, its last words were only said in passing."""
        reply = self.reply
        if reply is None:
            return None
        after = takewhile(lambda step: step.event is not reply, reversed(self.steps))
        # An agent may tick off its tasks, or save a memory, after it has replied.
        made = (step.event for step in after if step.event.call and not step.event.from_memory)
        if any((call.tool or "").lower() not in _BOOKKEEPING for call in made):
            return None
        last = sentences.split(reply.text[-_REMARK:])[-1:]
        goes_on = len(reply.text) <= _REMARK and any(map(_is_narration, last))
        return None if goes_on or reply.text.rstrip().endswith((":", "：")) else reply

    @property
    def tries_again(self) -> bool:
        """Whether its request says that the turn before it has not helped."""
        return bool(self.request and LEXICON["did not help"].search(self.request.text[:_REMARK]))

    @property
    def wraps_up(self) -> bool:
        """Whether it only gives thanks, or commits what earlier turns have done."""
        return bool(self.request and LEXICON["wraps up"].search(self.request.text[:_TITLE]) and not self.files)

    @property
    def files(self) -> list[str]:
        return [*dict.fromkeys(name for step in self.steps for name in step.files)]


def steps_of(session: Session, events: Iterable[Event]) -> Iterator[Step]:
    """Place each event in its turn. Those without text, such as the results of our own tools, are left out."""
    turn = ""
    begun: Counter[int] = Counter()
    waiting: dict[str, Event] = {}
    for event in events:
        call = waiting.pop(event.answers, None) if event.answers else None
        files = tuple(relative(name, session.cwd) for name in calls.changed(call, event)) if call else ()
        if not (event.text.strip() or call):
            continue
        if event.role == "human" or not turn:
            begun[event.seq] += 1  # The archive keeps what a rewritten log has lost, so a number can come twice.
            turn = f"{session.key[:8]}-{event.seq}" + (f"-{begun[event.seq]}" if begun[event.seq] > 1 else "")
        if event.call:
            waiting[event.id] = event
        yield Step(event, turn, call, files)


def turns_of(session: Session, events: Iterable[Event]) -> list[Turn]:
    return [Turn(ref, [*steps]) for ref, steps in groupby(steps_of(session, events), lambda step: step.turn)]


def session_title(session: Session, turns: list[Turn]) -> str:
    """Name a session: a plain one as its file does, and any other by how it began."""
    said = (step.event.text for turn in turns for step in turn.steps if step.event.role != "tool")
    return ("" if session.host == PLAIN else title_of(islice(said, OPENING))) or one_line(session.id, 200)


def title_of(openings: Iterable[str]) -> str:
    """Name a session by the first of its opening messages that is more than a greeting or a "continue"."""
    first = ""
    for title in map(_headline, openings):
        if _says_something(title) and not (says_go_on(normalise(title)) or LEXICON["greeting"].search(title)):
            return title
        first = first or title
    return first


def gist(text: str, limit: int) -> str:
    """Return the start of a text in one line, without the marks of Markdown."""
    return one_line(re.sub(r"(?m)^\s*(?:#+ |```\w*|[-|: ]{3,}$)|\*\*", "", text[: 6 * limit]), limit)


def outcome_of(reply: str, limit: int) -> str:
    """Return the start of a reply in one line, without the words that only announce it."""
    return gist(LEXICON["announcement"].sub("", reply[: 6 * limit]), limit) or gist(reply, limit)


def without_narration(text: str) -> str:
    """Leave out the sentences in which the agent only agrees, or says what it will do next."""
    said = filter(_says_something, sentences.split(text[: 3 * _REMARK]))
    return "\n".join(each for each in said if LEXICON["gives a reason"].search(each) or not _is_narration(each))


def without_lead_in(line: str) -> str:
    """Leave out the words with which a person leads up to a pasted exception."""
    found = LEXICON["exception"].search(line)
    return found[0] if found else line


def _is_narration(sentence: str) -> bool:
    return bool(LEXICON["narration"].search(sentence))


def _says_something(text: str) -> bool:
    return len(text.split()) > 2 or (has_cjk(text) and len(text) > 4)


def _headline(text: str) -> str:
    # In "Carry out this plan:" the heading that follows says what it is about.
    heading = re.match(r"\s*[^\n]{0,80}[:：]\s*\n#+ ([^\n]+)", text)
    return gist(heading[1] if heading else text, _TITLE)


def short_path(path: str, parts: int = 2) -> str:
    """Return the end of a path, marked so that nobody takes it for the whole."""
    folder, *end = path.rsplit("/", parts)
    return path if len(end) < parts or not folder else "/".join(["…", *end])


def relative(path: str, cwd: str | None) -> str:
    path, top = path.replace("\\", "/"), (cwd or "").replace("\\", "/").rstrip("/") + "/"
    return path[len(top) :] if cwd and path.lower().startswith(top.lower()) else path.removeprefix("./")
