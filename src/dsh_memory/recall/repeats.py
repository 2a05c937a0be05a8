"""Turns that come back to the same thing: a near-copy is left out, and a later decision goes before an earlier one."""

from typing import NamedTuple

from ..language import sentences
from ..language.compare import Comparison
from ..language.terms import is_number, normalise, terms
from .candidates import Candidate, Candidates
from .query import LEXICON
from .rows import SESSION, Row
from .snippets import start_of

_ALIKE = 0.85  # The share of their terms that two near-copies have in common.
_LONG = 32  # Terms. Of anything shorter, only the very same text is a copy.
_CONTENDERS = 5
_STATEMENT = 240  # Characters. A longer sentence is not a plain decision.


class Choice(NamedTuple):
    """A row that is to be a hit."""

    best: Candidate
    score: float
    reason: str = ""  # Why it stands higher than its own signals put it.
    successor: Row | None = None


class Copies:
    """Remembers the events that have been chosen, to know their copies in forks, retries and repeated pastes."""

    def __init__(self) -> None:
        self._seen: list[tuple[Row, set[str]]] = []

    def has(self, row: Row) -> bool:
        """Tell whether a row is a near-copy of an earlier one. If it is not, it is remembered."""
        if row.kind != SESSION:
            return False
        own = {*row.terms.split()}
        for other, theirs in self._seen:
            # One word, such as "not", can turn a short statement round, and one number a long one.
            is_near = len(own) >= _LONG and len(own & theirs) >= _ALIKE * len(own | theirs)
            is_alike = row.text == other.text or (is_near and not any(map(is_number, own ^ theirs)))
            if (is_alike and row.speaker == other.speaker) or (row.source, row.line) == (other.source, other.line):
                return True
        self._seen.append((row, own))
        return False


def later_first(chosen: list[Choice], candidates: Candidates) -> list[Choice]:
    """Move a turn before an earlier one whose decision it changes. Words cannot prove that, so none is labelled."""
    ordered, idf = [*chosen], candidates.idf
    candidates.complete([choice.best.row.turn for choice in chosen if choice.best.row.kind == SESSION])

    def changes(new: Candidate, old: Candidate) -> bool:
        asked = (each.row for each in candidates.turns.get(new.row.turn, []) if each.row.role == "human")
        said = [each.row for each in candidates.turns.get(old.row.turn, []) if each.found]
        is_replaced = new.is_from_host and any(_replaces(request, row, idf) for request in asked for row in said)
        return is_replaced or _changes(new, old, idf)

    for place in range(1, min(_CONTENDERS, len(ordered))):
        later = ordered[place]
        above = (at for at in range(place) if not later.successor and changes(later.best, ordered[at].best))
        if (at := next(above, None)) is not None:
            ordered.insert(at, ordered.pop(place)._replace(score=ordered[at].score, reason="a later decision"))
    return ordered


def _changes(new: Candidate, old: Candidate, idf: dict[str, float]) -> bool:
    """Tell whether a row takes back what an earlier one says of the query's subject."""
    if not (new.row.is_talk and old.row.is_talk and new.row.time > old.row.time):
        return False
    if _share(new.found.keys() & old.found.keys(), idf) < 0.5:
        return False
    said = _statement(new.row, idf)
    is_change = bool(LEXICON["changes a decision"].search(normalise(said)))
    earlier = _statement(old.row, idf) if said and (is_change or new.row.role == "human") else ""
    if not earlier:
        return False
    if is_change:
        return new.row.role == "human" or Comparison(said, earlier).overlaps
    return Comparison(said, earlier).cannot_both_hold


def _replaces(request: Row, old: Row, idf: dict[str, float]) -> bool:
    """Tell whether a short request asks for a change, and names both the subject and what an earlier row chose."""
    if not (old.is_talk and request.time > old.time and request.size <= _STATEMENT):
        return False
    if _share({*request.terms.split()}, idf) < 1 / 3 or request.text.endswith(("?", "？")):
        return False
    if not LEXICON["changes a decision"].search(normalise(request.text)):
        return False
    names = {*map(str.casefold, LEXICON["name"].findall(request.text))}
    chosen = {*map(str.casefold, LEXICON["name"].findall(old.text))}
    return any(not idf.keys() >= {*terms(name)} for name in names & chosen)


def _statement(row: Row, idf: dict[str, float]) -> str:
    """Return a row's short statement that has at least half of the query, or an empty text."""
    # Cutting into sentences is slow, so only the lines that have enough of the query are cut.
    starts = {term: start_of(term) for term in idf}
    lowered = ((line, line.lower()) for line in row.text.split("\n"))
    lines = (line for line, low in lowered if _share({term for term in idf if starts[term] in low}, idf) >= 0.5)
    split = (each for line in lines for each in sentences.split(line))
    stated = (each for each in split if len(each) <= _STATEMENT and each[-1] not in "?？")
    share, best = max(((_share({*terms(each, for_search=True)}, idf), each) for each in stated), default=(0, ""))
    return best if share >= 0.5 else ""


def _share(held: set[str], idf: dict[str, float]) -> float:
    return sum(idf.get(term, 0) for term in held) / (sum(idf.values()) or 1)
