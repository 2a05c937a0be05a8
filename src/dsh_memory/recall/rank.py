"""The signals of each candidate, and their weighted sum."""

import heapq
import math
import operator
from collections.abc import Iterable
from typing import TYPE_CHECKING, TypeVar

from ..language.dates import Span
from ..language.terms import terms
from .candidates import NEAR, Candidate, Candidates, counted
from .rows import MEMORY, SESSION, WORDING, Row

if TYPE_CHECKING:
    from .semantic.meaning import Near

# Each signal runs from 0 to 1. docs/recall.md describes them, and docs/benchmarks.md what each is worth.
WEIGHTS = {
    "words": 0.35,
    "context": 0.65,
    "turn": 0.3,
    "lead": 0.8,
    "phrase": 0.35,
    "paste": 2.0,
    "session": 0.3,
    "title": 0.3,
    "speaker": 0.6,
    "date": 1.4,
    "bulk": -0.7,
    "source": 1.0,
    "project": 0.05,
    "meaning": 1.4,
    "same day": 0.25,
}
# What was chosen to be kept counts for more than what merely happened.
_SOURCES = {MEMORY: 0.9, "rules": 0.8, "profile": 0.8, "project": 0.8, "toolmap": 0.8, "event": 0.8, "raw": 0.3}
_SOURCES |= {WORDING: 0.3, SESSION: 0.3, "index": 0}
_AMPLE = 500  # Characters. A chat's message that is much longer is mostly a lecture or a paste.
_LEAD = 35  # Terms. A message says in so many what it is about.
_Key = TypeVar("_Key")


def rank(found: Candidates, top: int, project: str, near: "Near | None" = None) -> list[Candidate]:
    """Gather the candidates and return them, the best first. `near` adds those that are close in meaning."""
    found.gather(top, near.rows if near else [])
    if near:
        by_words = sorted(found.by_id.values(), key=lambda each: -each.words)
        for number, score in near.score([each.row for each in by_words]).items():
            found.by_id[number].meaning, found.by_id[number].means = score
    _signal(found, project)
    ranked = [each for each in found.by_id.values() if each.signals]
    for each in ranked:
        each.score = sum(map(operator.mul, WEIGHTS.values(), each.signals))
    # One piece of work leaves traces in several places, at about the same time.
    days = {each.day for each in heapq.nlargest(3, ranked, key=lambda each: each.score) if each.day}
    closeness = {
        day: max((math.exp(-abs(day - best) / 2) for best in days), default=0) for day in {each.day for each in ranked}
    }
    for each in ranked:
        each.signals.append(closeness[each.day] if each.day else 0.5)
        each.score += WEIGHTS["same day"] * each.signals[-1]
    return sorted(ranked, key=lambda each: (-each.score, -each.row.time, each.row.source, each.row.id))


def _signal(found: Candidates, project: str) -> None:
    """Work out the signals of each candidate that has anything to do with the query."""
    query, idf = found.query, found.idf
    # Most of a coding agent's talk has no word of the query, and is there only to be shown with the rest of its turn.
    candidates = {
        number: each
        for number, each in found.by_id.items()
        if each.found or each.meaning or query.spans or not each.is_from_host
    }
    contexts = _scaled({number: _context(each, found) for number, each in candidates.items()})
    refs = {each.row.turn for each in candidates.values() if each.row.turn}
    turns = _scaled({turn: found.together(found.turns[turn]) for turn in refs})
    # A paste has far more terms than any opening, so there the whole turn stands in.
    leads = turns if query.is_pasted else {turn: _lead(found.turns[turn], idf) for turn in turns}
    pairs = _pairs(found)
    pastes = _scaled(_as_wholes(found)) if query.is_pasted else {}
    sessions = _scaled(_sessions(candidates.values()))
    top_words, total = max((each.words for each in candidates.values()), default=0) or 1, sum(idf.values()) or 1
    titles = {title: _share(terms(title, for_search=True), idf) for title in {c.row.title for c in candidates.values()}}
    for number, each in candidates.items():
        row = each.row
        each.day = day = row.day
        each.in_span = _in_spans(day, query.spans) if day and query.spans else 0
        if not (contexts[number] or each.in_span >= 0.9 or each.meaning):
            continue
        words, is_event = each.words / top_words, row.kind == SESSION
        each.signals = [
            (words + sum([idf[term] for term in each.found]) / total) / 2,
            contexts[number],
            turns[row.turn] if is_event else words,
            leads[row.turn] if is_event else words if query.is_pasted else _share(_start(row, 2 * _LEAD), idf),
            _phrase(each, pairs) if len(each.found) > 1 else 0,
            (pastes[row.turn] if is_event else words) if query.is_pasted else 0,
            sessions[row.source] if is_event else words,
            titles[row.title],
            row.speaker in found.named,
            each.in_span,
            # In a coding agent's session, the long replies are where the reasons are.
            min(1, math.log(row.size / _AMPLE) / 2) if row.size > _AMPLE and row.is_plain else 0,
            0 if row.role == "tool" else _SOURCES[row.kind],
            row.project == project,
            each.meaning,
        ]


def _scaled(scores: dict[_Key, float]) -> dict[_Key, float]:
    top = max(scores.values(), default=0) or 1
    return {key: score / top for key, score in scores.items()}


def _context(each: Candidate, found: Candidates) -> float:
    """Score a message together with those around it, since a reply seldom repeats the words of the request."""
    if not each.row.is_talk:  # It stands alone, and is scored as if its neighbours said the same.
        return found.bm25({term: 1.5 * count for term, count in each.found.items()}, each.length / found.average)
    counts, length = {**each.found}, float(each.length)
    for step, share in NEAR:
        near = found.by_id.get(each.row.id + step)
        if near is None:
            length += share * found.average
            continue
        length += share * near.length
        for term, count in near.found.items():
            counts[term] = counts.get(term, 0) + share * count
    return found.bm25(counts, length / (2.5 * found.average), b=0.6)


def _lead(parts: list[Candidate], idf: dict[str, float]) -> float:
    """Return the share of the query in the first words of a turn's request and of its last reply."""
    talk = sorted((each.row for each in parts if each.row.is_talk), key=lambda row: row.id)
    closing = max((row.line for row in talk if row.role == "assistant"), default=-1)
    starts = [row for row in talk if row.role == "human"][:1] + [row for row in talk if row.line == closing][:1]
    return _share([term for row in starts for term in _start(row, _LEAD)], idf)


def _start(row: Row, count: int) -> list[str]:
    return row.terms.split(" ", count)[:count]


def _pairs(found: Candidates) -> dict[tuple[str, str], float]:
    """Give each two neighbouring terms of the query their share of the weight of all such pairs."""
    idf = found.idf
    weights = {(one, other): idf[one] + idf[other] for one, other in found.query.pairs if one in idf and other in idf}
    total = sum(weights.values())
    return {pair: weight / total for pair, weight in weights.items()}


def _phrase(each: Candidate, pairs: dict[tuple[str, str], float]) -> float:
    """Return the share of the query's neighbouring terms that are neighbours in a row too."""
    found, held = each.found, f" {each.row.terms} "
    return sum([share for (one, other), share in pairs.items() if one in found and f" {one} {other} " in held])


def _as_wholes(found: Candidates) -> dict[str, float]:
    """Score each turn against a pasted text. Between two long texts, how often a term comes up says the most."""
    talk = {turn: [each for each in parts if each.row.is_talk] or parts for turn, parts in found.turns.items()}
    lengths = {turn: sum(each.length for each in talk[turn]) for turn in found.completed & talk.keys()}
    usual = sum(lengths.values()) / max(1, len(lengths)) or 1
    return {
        turn: found.bm25(counted(parts), lengths.get(turn, usual) / usual, b=0.75, k1=3) for turn, parts in talk.items()
    }


def _share(held: list[str], idf: dict[str, float]) -> float:
    return sum(idf[term] for term in idf.keys() & held) / (sum(idf.values()) or 1)


def _in_spans(day: int, spans: list[Span]) -> float:
    """Measure how near a day is to the spans. Later counts as nearer, since things are written down afterwards."""
    return max(each.weight * math.exp(-max(0, each.first - day, (day - each.last) / 4)) for each in spans)


def _sessions(candidates: Iterable[Candidate]) -> dict[str, float]:
    """Add up the scores of each session's three best rows."""
    scores: dict[str, list[float]] = {}
    for each in candidates:
        if each.row.kind == SESSION:
            scores.setdefault(each.row.source, []).append(each.words)
    return {source: sum(sorted(found)[-3:]) for source, found in scores.items()}
