"""Writing the chosen rows as hits. A session's row stands for its whole turn."""

from collections.abc import Callable

from ..base.text import one_line
from ..sessions.archive import Record
from ..vault.memory import limits_in_words
from . import outdated, snippets
from .candidates import Candidate, Candidates
from .rank import WEIGHTS
from .repeats import Choice
from .results import Hit
from .rows import MEMORY, SESSION, WORDING, Row, first_id, iso_day
from .turns import OPENING, gist, title_of
from .view import View
from .visibility import Visibility

_PRIORS = ("source", "session", "same day")  # True of a row whatever is asked, or nearly.
# Signals of the first release that no longer count. Its JSON had these keys, and a script may read them.
_RETIRED = dict.fromkeys(("answer", "role", "opening", "when", "substance", "own", "question", "recency"), 0.0)
_REQUEST = 100  # Characters.
_MAX_CHANGES = 60  # The edits of a turn that are looked at for its files.


def hits_of(
    chosen: list[Choice],
    view: View,
    candidates: Candidates,
    visibility: Visibility,
    allows: Callable[[Row], bool],
    *,
    is_brief: bool,
) -> list[Hit]:
    """Write the hits. No part of one comes from a row that `allows` refuses, or passes as current if it is not."""

    def may_show(row: Row) -> bool:
        return allows(row) and not outdated.successor(view, visibility, row)

    events = [choice.best.row for choice in chosen if choice.best.row.kind == SESSION]
    turns = [row.turn for row in events]
    candidates.complete(turns)
    ids = {first_id(row.source) + place for row in events for place in range(OPENING)}
    openings = sorted(view.lookup("id", [*ids], len(ids)), key=lambda row: row.id)
    changes = view.lookup("changed_in", turns, _MAX_CHANGES * len(turns)) if view.tool_rows else []
    hits = [_hit(choice) for choice in chosen]
    for place, (hit, choice) in enumerate(zip(hits, chosen, strict=True)):
        best, row = choice.best, choice.best.row
        record = visibility.record(row) if row.kind == SESSION else None
        if record is None:
            hit.snippet = snippets.of_text(row.text, candidates.idf)
            continue
        others = [] if choice.successor else candidates.turns.get(row.turn, [])
        parts = [best, *(each for each in others if each.row.id != row.id and may_show(each.row))]
        hit.snippet = snippets.of_turn(
            parts, best, candidates.idf, place + is_brief, commands=candidates.query.asks_command
        )
        hit.request = _request(parts, hit.snippet)
        hit.path, hit.session, hit.event = record.source, record.session.id, row.event
        hit.title = _title(record, row, [each for each in openings if each.source == row.source], may_show)
        edits = sorted((each for each in changes if each.turn == row.turn), key=lambda each: each.id)
        hit.files = [*dict.fromkeys(name for each in edits for name in each.files)]
    return hits


def _hit(choice: Choice) -> Hit:
    row = choice.best.row
    signals = {name: round(WEIGHTS[name] * value, 3) for name, value in zip(WEIGHTS, choice.best.signals, strict=False)}
    reasons = [name for name in sorted(signals, key=lambda name: -signals[name]) if signals[name] >= 0.1]
    reasons.sort(key=lambda name: name in _PRIORS)
    reasons = [choice.reason, *reasons] if choice.reason else reasons
    kind = MEMORY if row.kind == WORDING else row.kind
    hit = Hit(row.source, kind, row.title, row.line, round(choice.score, 3), reasons, "", signals | _RETIRED, row.ref)
    hit.date = iso_day(row.time)
    hit.role, hit.project = row.role or None, row.project or None
    hit.limits = limits_in_words(row.limits)
    if row.kind == "raw":
        hit.entry = row.key or None
    if choice.successor:
        hit.outdated, hit.successor = True, choice.successor.ref
    return hit


def _title(record: Record, row: Row, opening: list[Row], may_show: Callable[[Row], bool]) -> str:
    """Name a session from the index alone, as `session_title` does from the archive, and add the row's speaker."""
    name = row.title or title_of(each.text for each in opening if may_show(each))
    return " > ".join(filter(None, (name or one_line(record.session.id, 200), row.speaker)))


def _request(parts: list[Candidate], snippet: str) -> str | None:
    asked = min((each.row for each in parts if each.row.role == "human"), key=lambda row: row.id, default=None)
    # A single word, such as "yes", tells nothing.
    return gist(asked.text, _REQUEST) if asked and " " in asked.terms and asked.text[:40] not in snippet else None
