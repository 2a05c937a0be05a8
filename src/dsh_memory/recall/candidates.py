"""The candidates for one query: the index's best rows and the talk around them, with the query's terms counted."""

import heapq
import math
import re
from collections.abc import Iterable, Sequence

from msgspec import Struct

from ..language.terms import normalise, terms
from . import engine
from .engine import FRESH, TOOL_TERMS
from .query import Query
from .rows import MEMORY, SESSION, WHOLE, Row
from .view import View

NEAR = ((-1, 0.5), (1, 0.5), (-2, 0.25), (2, 0.25))  # The neighbours of a row, and how much each counts.
_MAX_TERMS = 48
_FORM = 0.6  # How much another word for a term counts.
K1, B = 0.9, 0.4

_CURATED = [MEMORY, "rules", "profile", "project", "toolmap", "event"]
_SEEDS = 40  # Rows taken from tantivy,
_EXPANDED = 16  # how many of the best of them bring their neighbours,
_COMPLETED = 7  # and of how many turns all the talk is fetched.
_ROWS_A_TURN = 14


class Candidate(Struct, gc=False):
    row: Row
    found: dict[str, float]  # The query's terms in the row, and how often.
    length: float  # In terms.
    words: float = 0  # Its BM25.
    day: int = 0
    in_span: float = 0  # How near it is to a date that the query names.
    meaning: float = 0
    means: bool = False  # Whether it is close enough in meaning to be an answer.
    signals: list[float] = []  # In the order of `rank.WEIGHTS`.
    score: float = 0

    @property
    def is_from_host(self) -> bool:
        """Whether it is from a coding agent's own log."""
        return self.row.kind == SESSION and not self.row.is_plain


class Candidates:
    def __init__(self, view: View, query: Query, project: str | None) -> None:
        """Weigh a query's terms. Without a project, all are searched."""
        self._view, self.query, self._project = view, query, project
        self._filters = view.within(project)
        self.size = size = max(1, view.frequency(WHOLE, FRESH))  # Turns and passages.
        # Only where nobody has said a term do the tools count, whose output repeats itself without end.
        counts = {
            term: view.frequency(term, FRESH) or min(size, view.frequency(term, TOOL_TERMS)) for term in query.terms
        }
        for form, term in query.forms.items():
            counts[term] = min(size, counts[term] + view.frequency(form, FRESH))
        self.unknown = {term for term, count in counts.items() if not count}
        self.named = {name for name in view.speakers if _names(query.text, name)}
        # Someone who speaks all the time is named to say whose words are wanted, not as a word to look for.
        names = {term for name in self.named for term in terms(name, for_search=True)}
        sought = [term for term in counts if not (term in names and counts[term] > 0.15 * size)] or [*counts]
        idf = {term: query.terms[term] * self.rarity(counts[term]) for term in sought if counts[term]}
        self.idf = dict(sorted(idf.items(), key=lambda each: (-each[1], each[0]))[:_MAX_TERMS])
        # Terms that are everywhere cost most of the search and decide least; they still count in the ranking.
        self._seed_terms = {
            term: query.terms[term]
            for place, term in enumerate(self.idf)
            if place < 4 or counts[term] < max(2000, size / 20)
        }
        self.forms = {form: term for form, term in query.forms.items() if term in self.idf}
        self._seed_terms |= {form: _FORM for form, term in self.forms.items() if term in self._seed_terms}
        self._wanted = frozenset(self.idf)
        self.average = 1.0  # The length of a row.
        self.by_id: dict[int, Candidate] = {}
        self.turns: dict[str, list[Candidate]] = {}
        self.completed: set[str] = set()  # The turns whose talk has been fetched.

    def rarity(self, count: int) -> float:
        """Return the inverse frequency of a term that so many turns and passages have."""
        return math.log(1 + max(0.5, self.size - count + 0.5) / (count + 0.5))

    def gather(self, top: int, close: Sequence[Row]) -> None:
        """Collect the best rows by words and by date, those that are `close` in meaning, and the talk around them."""
        view, seeds, filters, limit = self._view, self._seed_terms, self._filters, max(_SEEDS, 2 * top)
        rows = view.search(seeds, limit, filters) if seeds else []
        if len(rows) >= limit and view.files:  # A few curated lines must not drown in a sea of events.
            rows += view.search(seeds, limit // 4, [*filters, engine.having("kind", _CURATED)])
        if self.query.spans:
            days = engine.on_days((max(1, span.first - 1), span.last + 3) for span in self.query.spans)
            rows += view.search(seeds, limit, [*filters, days, engine.lacking("kind", ["tool"])], must_match=False)
        if seeds and view.tool_rows:
            rows += view.search(seeds, limit // (2 if self.query.asks_command else 4), filters, TOOL_TERMS)
        self.average = max(1.0, sum(row.terms.count(" ") + 1 for row in rows) / max(1, len(rows)))
        self._add(rows)
        best = sorted((each for each in self.by_id.values() if each.row.is_talk), key=lambda each: -each.words)
        near = {each.row.id + step for each in best[: limit * _EXPANDED // _SEEDS] for step, _ in NEAR}
        close = [row for row in close if not filters or row.project in ("", self._project)]
        self._add(close)
        near = (near | {row.id + step for row in close if row.is_talk for step in (-1, 1)}) - self.by_id.keys()
        self._add(view.lookup("id", [*near], len(near)))
        scores = {turn: self.together(parts) for turn, parts in self.turns.items()}
        self.complete(heapq.nlargest(limit * _COMPLETED // _SEEDS, scores, key=scores.__getitem__))

    def complete(self, turns: Iterable[str]) -> None:
        """Add what was said in some turns. Of very long turns, what matches comes first."""
        if missing := [turn for turn in turns if turn not in self.completed]:
            self.completed.update(missing)
            filters = [engine.having("ref", missing)]
            self._add(self._view.search(self._seed_terms, _ROWS_A_TURN * len(missing), filters, must_match=False))

    def of_row(self, row: Row) -> Candidate:
        """Count the query's terms in a row."""
        held = row.terms.split()
        found = {term: float(held.count(term)) for term in self._wanted.intersection(held)}
        for form in self.forms.keys() & held if self.forms else ():
            found[self.forms[form]] = found.get(self.forms[form], 0) + _FORM * held.count(form)
        # A chat's lecture is one long text, though it is kept in passages. An agent's long reply has the reasons.
        length = len(held) * row.size / len(row.text) if row.is_plain and row.text else len(held)
        return Candidate(row, found, length, self.bm25(found, length / self.average) if found else 0)

    def before(self, each: Candidate) -> Candidate | None:
        """Return what was said just before a row, if that is among the candidates."""
        return self.by_id.get(each.row.id - 1) if each.row.is_talk else None

    def best_event(self, each: Candidate) -> Candidate:
        """Return the row that stands for a row's turn. In a chat that is the message that matches most densely."""
        if not (each.row.is_plain and each.row.is_talk) or each.means:
            return each
        said = (other for other in self.turns[each.row.turn] if other.row.is_talk and other.found)
        return max(said, key=lambda other: other.words / math.sqrt(other.length), default=each)

    def bm25(self, found: dict[str, float], relative_length: float, b: float = B, k1: float = K1) -> float:
        damping, idf = k1 * (1 - b + b * relative_length), self.idf
        return sum([idf[term] * count / (count + damping) for term, count in found.items()])

    def together(self, parts: Sequence[Candidate]) -> float:
        """Score some rows as one text."""
        return self.bm25(counted(parts), sum([each.length for each in parts]) / (2 * self.average), k1=1.2)

    def _add(self, rows: Iterable[Row]) -> None:
        for row in rows:
            if row.id not in self.by_id:
                self.by_id[row.id] = each = self.of_row(row)
                if row.turn:
                    self.turns.setdefault(row.turn, []).append(each)


def counted(parts: Iterable[Candidate]) -> dict[str, float]:
    """Add up how often some rows have each of the query's terms."""
    found: dict[str, float] = {}
    for each in parts:
        for term, count in each.found.items():
            found[term] = found.get(term, 0) + count
    return found


def _names(text: str, name: str) -> bool:
    """Tell whether a text has a speaker's name as a whole word."""
    name = normalise(name)
    return name in text and bool(re.search(rf"(?<![a-z0-9]){re.escape(name)}(?![a-z0-9])", text))
