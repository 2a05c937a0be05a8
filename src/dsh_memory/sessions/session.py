"""This module defines sessions and events, which the reader of every host produces."""

import re
from collections.abc import Container, Iterator, Sequence
from datetime import datetime
from typing import Literal, Protocol

from msgspec import Struct, field
from msgspec.structs import replace

from ..base.model import Route
from ..base.text import digest

PLAIN = "plain"  # The host of a plain session file.
SPECSTORY = "specstory"  # The host of a SpecStory history, whichever program the chat took place in.
Role = Literal["human", "assistant", "tool", "host"]

_OWN_TOOL = re.compile(r"(?:mcp__.+__)?memory_\w+")


class Session(Struct, frozen=True, omit_defaults=True):
    host: str
    id: str
    key: str  # Unique on this machine, which an id is not: an SDK user may call every session "s1".
    cwd: str | None = None
    format: int | None = None
    parent: str | None = None
    origin: str = ""  # The repository's normalised URL and a commit of it, where the log names them.
    commit: str = ""
    # What a session did after moving to another project is a part, with a key and a `cwd` of its own.
    part_of: str = ""  # The key of the whole session.
    began_in: str = ""
    copy_of: str = ""  # The host whose session of the same id this one copies.


class Carrier(Struct, frozen=True, array_like=True):
    """A carrier is the tool result out of which a person's words were taken."""

    name: str
    hash: str
    places: tuple[tuple[int, int, int, int], ...]  # Each piece's start and end there, and then in the person's text.


class Event(Struct, frozen=True, omit_defaults=True):
    seq: int
    role: Role
    text: str
    id: str = ""  # The host's message id, which survives renumbering.
    time: int = 0
    tool: str | None = None
    call: bool = False  # A tool call, as opposed to its result.
    failed: bool = False
    copied: bool = False  # A fork's copy of its parent's event.
    anonymous: bool = False  # Nobody is known to have said it.
    speaker: str = ""  # A person's name, where the log gives one.
    hash: str = ""  # The hash of the original text, once `text` has been redacted or cut.
    answers: str = ""  # The id of the call whose result it is.
    errors: tuple[str, ...] = ()  # The classes of a result's failure.
    tokens: int = 0  # The size of a tool event's original text.
    interrupts: bool = False  # The person stopped the agent before saying it.
    scripted: bool = False  # A prompt that a script may have sent.
    claimed_time: int = 0  # The time in the log, where that lay in the future and `time` is when it was read.
    offset: int = 0  # Where `text` begins in the whole message, in which the spans of quotes are counted.
    carrier: Carrier | None = None
    # Pairs of an index in `text` and its place, from which places run on evenly. `cleaning.py` says why.
    shifts: tuple[tuple[int, int], ...] = ()

    @property
    def from_memory(self) -> bool:
        return bool(self.tool and _OWN_TOOL.fullmatch(self.tool))

    @property
    def is_evidence(self) -> bool:
        return not (self.role == "host" or self.copied or self.anonymous or self.from_memory)

    @property
    def text_hash(self) -> str:
        return self.hash or digest(self.text)

    @property
    def logged_time(self) -> int:
        return self.claimed_time or self.time

    @property
    def name(self) -> str:
        """Return what the event is known by within its session."""
        return self.id or str(self.seq)

    def place_of(self, index: int) -> int:
        """Return the place in the whole message, as citations and decisions count it, of an index in `text`."""
        return self.offset + _converted(index, self.shifts)

    def index_of(self, place: int) -> int:
        """Return the index in `text` of a place in the whole message."""
        return _converted(max(0, place - self.offset), [(there, here) for here, there in self.shifts])

    def no_later_than(self, time: int) -> "Event":
        return self if self.time <= time else replace(self, time=time, claimed_time=self.logged_time)

    def without(self, spans: Sequence[tuple[int, int]]) -> "Event":
        """Return the event without parts of its text that are somebody else's.

        The message's key and the spans of the other words stay as they are, since decisions and masks rest on them.
        """
        if not spans:
            return self
        text = self.text
        for start, end in spans:
            text = text[:start] + " " * (end - start) + text[end:]
        return replace(self.with_text(text.strip()), offset=self.offset + len(text) - len(text.lstrip()))

    def with_text(self, text: str) -> "Event":
        """Return the event with a redacted, cut or masked text. It keeps the hash of what was really said."""
        return self if text == self.text else replace(self, text=text, hash=self.text_hash)


def _converted(number: int, pairs: Sequence[tuple[int, int]]) -> int:
    """Convert a number by the last pair that it has reached, without passing what the next pair converts to."""
    difference = 0
    for source, target in pairs:
        if number < source:
            return min(number + difference, target)
        difference = target - source
    return number + difference


def with_unique_id(host: str, name: str, cwd: str | None, parent: str | None = None) -> Session:
    """Make the session of a host whose ids are unique."""
    return Session(host, name, digest(host, name), cwd, parent=parent)


def epoch(stamp: object) -> int:
    """Return an ISO time in epoch milliseconds, or 0 for anything else."""
    try:
        return int(datetime.fromisoformat(stamp).timestamp() * 1000) if isinstance(stamp, str) else 0
    except (ValueError, OverflowError, OSError):
        return 0


def message_key(session_id: str, event: Event) -> str:
    """Return a key that is the same for a message wherever it is met again: renumbered, or in a file that was moved."""
    return digest(session_id, event.name, str(event.logged_time), event.text_hash)


def carrier_key(session_id: str, carrier: Carrier, event: Event) -> str:
    """Return the message key of the result that carried an event's words."""
    return message_key(session_id, replace(event, id=carrier.name, hash=carrier.hash))


def unless_withdrawn(event: Event, withdrawn: Container[str]) -> Event:
    """Return an event as the host's if it is a person's and a rewind has taken it back."""
    return replace(event, role="host") if event.role == "human" and event.name in withdrawn else event


class Turn(Struct, array_like=True):
    """A turn begins with a prompt, and a rewind may take it back."""

    id: str = ""
    parent: str = ""  # The record that it follows.
    time: int = 0
    said: list[str] = []  # The names of the person's events in it.


class Position(Struct, omit_defaults=True):
    """A position says where a reader stopped, and what it must know to go on from there."""

    offset: int = 0
    calls: dict[str, str] = field(default_factory=dict)  # Tool names of calls that have no result yet.
    counts: dict[str, int] = field(default_factory=dict)  # Rows so far of each session in a plain file.
    copies: int = 0  # The seq at which a fork's copies end.
    route: Route | None = None
    interrupted: bool = False  # Whether the agent has been stopped since a person last spoke.
    understood: bool = False  # Whether any row was of a known kind.
    problem: str = ""  # The first thing that had to be passed over.
    folders: dict[str, str] = {}  # The working directory of each session by its id, where rows or events give one.
    # For logs that number nothing themselves.
    rows: int = 0
    seq: int = 0
    copying: bool = False  # Whether the reader is within a fork's copy of its parent.
    borrowing: bool = False  # Whether it is within a turn that belongs to another session.
    turns: list[Turn] = []
    # The names of the person's events that were rewound. A reader learns of that only after it has yielded them.
    withdrawn: list[str] = []
    options: dict[str, list[str]] = {}  # Hashes of what the model wrote in each unanswered question.
    # For Claude Code.
    is_linked: bool = False  # Whether any record has named the one before it.
    queued: list[tuple[int, bool]] = []  # The row of each prompt in the queue, and whether it lets others go first.
    handed_over: list[int] = []  # The rows of those that have left it for the model.
    row_seq: int = 0  # What `seq` would be if words inside results and commands had no events of their own.
    # For Codex, which may write a prompt as an event, as the model's input, or as both.
    scripted: bool = False
    has_events: bool = False
    held: list[Event] = field(default_factory=list)  # Input that waits, since its event may yet come.
    released: str = ""  # The hash of the input that was last taken for a prompt.
    spoken: str = ""  # The hash of the prompt that this turn's event gave.

    def pass_over(self, problem: str) -> None:
        self.problem = self.problem or problem

    def numbered(self, event: Event) -> Event:
        """Return an event with its line as its number, or the next free number where a line holds several."""
        self.seq = max(event.seq or self.rows, self.seq + 1)
        interrupts = event.role == "human" and self.interrupted
        self.interrupted &= not interrupts
        event = replace(event, seq=self.seq, copied=self.copying, interrupts=interrupts)
        if event.role == "human" and self.turns:
            self.turns[-1].said.append(event.name)
        return event

    def rewind(self, kept: int) -> None:
        """Take back every turn after the first `kept`."""
        self.withdrawn += [name for turn in self.turns[kept:] for name in turn.said]
        del self.turns[kept:]


class Reader(Protocol):
    position: Position
    has_unlinked_forks: bool  # Whether a fork may repeat its parent's turns without naming its parent.

    @property
    def session(self) -> Session | None:
        """Return the log's session, or None if the log may hold several."""

    def events(self) -> Iterator[tuple[Session, Event]]:
        """Yield the events after `position`, which is up to date once they have ended. Raises Unreadable."""
