"""What every reader produces."""

import re
from collections.abc import Iterator
from typing import Literal, Protocol

from msgspec import Struct, field
from msgspec.structs import replace

from ..model import Route
from ..text import digest

Role = Literal["human", "assistant", "tool", "host"]

_OWN_TOOL = re.compile(r"(?:mcp__.+__)?memory_\w+")


class Session(Struct, frozen=True, omit_defaults=True):
    host: str
    id: str
    key: str  # Unique on this machine, which an id is not: an SDK user may call every session "s1".
    cwd: str | None = None
    format: int | None = None
    parent: str | None = None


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
    hash: str = ""  # Of the original text, once `text` has been redacted or cut.
    answers: str = ""  # The id of the call whose result it is.
    errors: tuple[str, ...] = ()  # The classes of a result's failure.
    tokens: int = 0  # Of a tool event's original text.
    interrupts: bool = False  # The person stopped the agent before saying it.

    @property
    def from_memory(self) -> bool:
        return bool(self.tool and _OWN_TOOL.fullmatch(self.tool))

    @property
    def is_evidence(self) -> bool:
        return not (self.role == "host" or self.copied or self.anonymous or self.from_memory)

    @property
    def text_hash(self) -> str:
        return self.hash or digest(self.text)

    def with_text(self, text: str) -> "Event":
        """Redacted, cut or masked, but still known by the hash of what was really said."""
        return self if text == self.text else replace(self, text=text, hash=self.text_hash)


def message_key(session_id: str, event: Event) -> str:
    """The same for a message wherever it is met again: renumbered, or in a file that was moved."""
    return digest(session_id, event.id or str(event.seq), str(event.time), event.text_hash)


class Position(Struct, omit_defaults=True):
    """Where a reader stopped, and what it must know to go on from there."""

    offset: int = 0
    calls: dict[str, str] = field(default_factory=dict)  # Tool names of calls that have no result yet.
    counts: dict[str, int] = field(default_factory=dict)  # Rows so far of each session in a plain file.
    copies: int = 0  # The seq at which a fork's copies end.
    route: Route | None = None
    interrupted: bool = False  # Since a person last spoke.
    understood: bool = False  # Whether any row was of a known kind.
    problem: str = ""  # The first thing that had to be passed over.


class Reader(Protocol):
    position: Position

    def events(self) -> Iterator[tuple[Session, Event]]:
        """Stream from `position`, which is up to date once the stream has ended. Raises Unreadable."""
