"""What a recall gives back."""

from msgspec import Struct


class Hit(Struct):
    path: str  # In the store; for a session, its log.
    source_type: str
    title: str
    line: int  # For a session, the event's seq.
    score: float
    reasons: list[str]  # The signals that added most; what matched comes first.
    snippet: str
    signals: dict[str, float]  # What each added to the score.
    ref: str  # The same for the same turn or passage in any recall. `expand` opens it.
    outdated: bool = False
    successor: str | None = None  # The `ref` of the hit that holds instead.
    stale: str | None = None  # Why a memory may no longer hold, though nothing has replaced it.
    date: str | None = None
    role: str | None = None  # Of an event; for an entry, whether it is a fact, a correction or a tombstone.
    project: str | None = None
    limits: list[str] = []  # Of a memory, in words.
    entry: str | None = None  # Its id, which a correction names.
    session: str | None = None
    event: str | None = None  # The turn's event that matches best.
    request: str | None = None  # The start of the turn's request, unless the snippet has that.
    files: list[str] = []  # Those that the turn changed.


class Trace(Struct):
    mode: str = "lexical"
    vector: bool = False
    files: int = 0
    chunks: int = 0
    candidates: int = 0
    selected: int = 0
    elapsed_ms: float = 0
    problems: list[str] = []  # Whatever could not be searched.


class Summary(Struct):
    """A session of a timeline, or a turn of a file's history, in a few lines."""

    ref: str  # Of the turn; for a session, of the one that `outcome` is from.
    session: str
    host: str
    project: str
    log: str
    title: str  # The session's.
    time: int
    seq: int  # Of the event that `outcome` is from, or else of the turn's first.
    event: str
    request: str
    outcome: str  # From the agent's reply, so it is the agent's claim.
    files: list[str]  # Those that were changed.
    turns: int = 1
    unfinished: bool = False  # Whether the turn, or the session's last one, has no closing reply.


class Timeline(Struct):
    """The sessions of some days, the earliest first."""

    first: str | None  # ISO dates. Without them, these are the latest sessions.
    last: str | None
    sessions: list[Summary]
    has_earlier: bool = False  # Whether earlier ones were left out.


class FileHistory(Struct):
    """The turns that changed a file, the latest first."""

    path: str
    changes: list[Summary]
    has_earlier: bool = False


class Result(Struct):
    hits: list[Hit]
    trace: Trace
    timeline: Timeline | None = None  # For a query that asks only what was done on some days.
    history: FileHistory | None = None  # For one that asks only about a file's changes.
    hand_off: str | None = None  # For one that only says to go on.
