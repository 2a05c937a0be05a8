"""Candidates from the index, the signals of each, and their weighted sum."""

import math
import re
from collections.abc import Mapping

from msgspec import Struct

from . import engine
from .dates import Span
from .query import Query
from .rows import MEMORY, SESSION, WORDING, Row
from .terms import normalise, search_terms
from .view import View

# Each signal runs from 0 to 1. docs/recall.md describes them, and docs/benchmarks.md what each is worth.
WEIGHTS = {
    "words": 1.0,
    "context": 1.0,
    "answer": 0.5,
    "session": 0.5,
    "phrase": 0.5,
    "title": 0.3,
    "speaker": 0.7,
    "date": 1.4,
    "when": 0.3,
    "substance": 0.3,
    "source": 1.0,
    "project": 0.1,
    "recency": 0.05,
}
_SOURCES = {MEMORY: 0.6, "rules": 0.5, "profile": 0.5, "project": 0.5, "toolmap": 0.5, "event": 0.4, "raw": 0.15}
_SOURCES |= {WORDING: 0.15, SESSION: 0.15, "index": 0}

_K1, _B, _CONTEXT_B = 0.9, 0.4, 0.6
_NEAR = ((-1, 0.5), (1, 0.5), (-2, 0.25), (2, 0.25))
_MAX_TERMS = 48
_SEEDS = 60  # Rows taken from tantivy,
_EXPANDED = 24  # and how many of the best of them bring their neighbours.
_TIME_WORDS = frozenset(
    search_terms("yesterday today ago last next recently tomorrow tonight week weekend month year since friday monday")
) | {"昨天", "今天", "明天", "上周", "下周", "去年", "今年", "年", "月"}


class Candidate(Struct, gc=False):
    row: Row
    found: dict[str, float]  # The query's terms in the row, and how often.
    length: int
    words: float = 0
    signals: dict[str, float] = {}
    score: float = 0


class Ranker:
    def __init__(self, view: View, query: Query, project: str, *, everywhere: bool) -> None:
        self._view, self._query, self._project = view, query, project
        self._filters = view.within(None if everywhere else project)
        size = view.size
        self.frequencies = {term: view.frequency(term) for term in query.terms}
        rarest = sorted((count, term) for term, count in self.frequencies.items() if count)[:_MAX_TERMS]
        self.idf = {term: math.log(1 + max(0.5, size - count + 0.5) / (count + 0.5)) for count, term in rarest}
        # Terms that are everywhere cost most of the search and decide least; they still count in the ranking.
        self._seed_terms = [
            term for place, (count, term) in enumerate(rarest) if place < 4 or count < max(2000, size / 20)
        ]
        self._wanted = frozenset(self.idf)
        self._average = 1.0

    def rank(self, top: int, weights: Mapping[str, float] = WEIGHTS) -> list[Candidate]:
        candidates = self._gather(max(_SEEDS, 2 * top))
        self._signal(candidates)
        for each in candidates.values():
            each.score = sum(weights[name] * value for name, value in each.signals.items())
        ranked = (each for each in candidates.values() if each.signals)
        return sorted(ranked, key=lambda each: (-each.score, -each.row.time, each.row.source, each.row.id))

    def candidate(self, row: Row) -> Candidate:
        terms = row.terms.split()
        found = {term: float(terms.count(term)) for term in self._wanted.intersection(terms)}
        return Candidate(row, found, len(terms))

    def _gather(self, limit: int) -> dict[int, Candidate]:
        view, terms = self._view, self._seed_terms
        rows = view.search(terms, limit, self._filters) if terms else []
        if len(rows) >= limit and view.files:  # A few curated lines must not drown in a sea of events.
            rows += view.search(terms, limit // 4, [*self._filters, engine.having("kind", _CURATED)])
        if self._query.spans:
            days = engine.on_days((max(1, span.first - 1), span.last + 3) for span in self._query.spans)
            rows += view.search(terms, limit, [*self._filters, days], must_match=False)
        found = {row.id: self.candidate(row) for row in {row.id: row for row in rows}.values()}
        self._average = max(1.0, sum(each.length for each in found.values()) / max(1, len(found)))
        for each in found.values():
            each.words = self._bm25(each.found, each.length / self._average, _B)
        best = sorted((each for each in found.values() if each.row.is_turn), key=lambda each: -each.words)
        near = {each.row.id + step for each in best[: limit * _EXPANDED // _SEEDS] for step, _ in _NEAR} - found.keys()
        for row in view.lookup("id", [*near], len(near)):
            found[row.id] = each = self.candidate(row)
            each.words = self._bm25(each.found, each.length / self._average, _B)
        return found

    def _bm25(self, found: dict[str, float], relative_length: float, b: float) -> float:
        damping, idf = _K1 * (1 - b + b * relative_length), self.idf
        return sum([idf[term] * count / (count + damping) for term, count in found.items()])

    def _signal(self, candidates: dict[int, Candidate]) -> None:
        query = self._query
        contexts = {number: self._context(each, candidates) for number, each in candidates.items()}
        sessions = self._sessions(candidates)
        top_words = max((each.words for each in candidates.values()), default=0) or 1
        top_context, top_session = max(contexts.values(), default=0) or 1, max(sessions.values(), default=0) or 1
        named = {
            name for name in {each.row.speaker for each in candidates.values()} if name and _names(query.text, name)
        }
        titles = {title: self._title(title) for title in {each.row.title for each in candidates.values()}}
        phrase = query.text.strip("?!.。\"' ") if len(query.terms) > 1 else ""
        for number, each in candidates.items():
            row = each.row
            day = row.day
            in_span = _in_spans(day, query.spans) if day and query.spans else 0
            if not (contexts[number] or in_span >= 0.9):
                continue
            asked = candidates.get(number - 1) if row.is_turn else None
            each.signals = {
                "words": each.words / top_words,
                "context": contexts[number] / top_context,
                "answer": asked.words / top_words if asked and asked.row.asks else 0,
                "session": sessions[row.source] / top_session if row.kind == SESSION else each.words / top_words,
                "phrase": bool(phrase) and len(each.found) == len(query.terms) and phrase in _plain(row),
                "title": titles[row.title],
                "speaker": _speaker(row, query, named),
                "date": in_span,
                "when": query.asks_when and not _TIME_WORDS.isdisjoint(row.terms.split()),
                "substance": math.log1p(min(each.length, 40)) / 3.72 if row.kind == SESSION else bool(row.text),
                "source": 0 if row.role == "tool" else _SOURCES[row.kind],
                "project": row.project == self._project,
                "recency": 1 / (1 + max(0, query.today - day) / 30) if day else 0.5,
            }

    def _context(self, each: Candidate, candidates: dict[int, Candidate]) -> float:
        """BM25 of a turn together with those around it: a reply seldom repeats the words of the request."""
        if not each.row.is_turn:  # It stands alone, and is scored as if its neighbours said the same.
            return self._bm25(
                {term: 1.5 * count for term, count in each.found.items()}, each.length / self._average, _B
            )
        found, length = {**each.found}, float(each.length)
        for step, share in _NEAR:
            near = candidates.get(each.row.id + step)
            length += share * (near.length if near else self._average)
            for term, count in near.found.items() if near else ():
                found[term] = found.get(term, 0) + share * count
        return self._bm25(found, length / (2.5 * self._average), _CONTEXT_B)

    def _sessions(self, candidates: dict[int, Candidate]) -> dict[str, float]:
        totals: dict[str, dict[str, float]] = {}
        for each in candidates.values():
            if each.row.kind == SESSION:
                total = totals.setdefault(each.row.source, {})
                for term in each.found:
                    total[term] = total.get(term, 0) + 1
        return {source: self._bm25(found, 1, 0) for source, found in totals.items()}

    def _title(self, title: str) -> float:
        found = self._wanted.intersection(search_terms(title))
        return sum(self.idf[term] for term in found) / sum(self.idf.values()) if found else 0


_CURATED = [kind for kind, worth in _SOURCES.items() if worth > _SOURCES[SESSION]]


def _speaker(row: Row, query: Query, named: set[str]) -> float:
    """Whoever the query names; else the person, whose word is the fact, unless it asks what the agent said."""
    if row.kind != SESSION:
        return 1
    if named:
        return row.speaker in named
    return row.role != "human" if query.asks_agent else row.role == "human"


def _names(text: str, name: str) -> bool:
    return bool(re.search(rf"(?<![a-z0-9]){re.escape(normalise(name))}(?![a-z0-9])", text))


def _in_spans(day: int, spans: list[Span]) -> float:
    """Things are written down after they happen more often than before."""
    return max(each.weight * math.exp(-max(0, each.first - day, (day - each.last) / 4)) for each in spans)


def _plain(row: Row) -> str:
    return " ".join(normalise(f"{row.title} {row.text}").split())
