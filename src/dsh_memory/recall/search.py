"""One recall: rank the rows, keep those that may be seen here and answer the query, and put successors first."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date
from itertools import chain, islice, takewhile
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from ..base.errors import BadInput, Unreadable
from ..base.redact import redact
from ..base.text import well_formed
from ..vault import lookup, notes
from ..vault.memory import fold
from ..vault.scope import Scope
from . import outdated, query
from .candidates import Candidate, Candidates
from .hits import hits_of
from .index import HOME, Index
from .query import Query
from .rank import rank
from .relevance import Relevance
from .repeats import Choice, Copies, later_first
from .results import Hit, Result, Trace
from .rows import MEMORY, Row
from .translation import translated
from .view import View
from .visibility import Visibility

__all__ = ["MAX_TOP", "Hit", "Options", "Result", "Unasked", "search"]

if TYPE_CHECKING:
    from .semantic.meaning import Near

MAX_TOP = 200
_A_SESSION = 3  # Further turns of one session come after those of all others.
_JUDGED = 12  # Of the best candidates, one must answer the query for any to be shown.


class Unasked(Struct, frozen=True):
    """A recall that nobody asked for does not wait for the index, and shows only close matches."""

    is_wanted: Callable[[Row], bool]
    is_in_context: Callable[[Row], bool]
    is_cued: bool  # Whether the prompt has a word that turns to the past. Without one, only an identifier can match.
    identifiers: tuple[str, ...]


class Options(Struct, frozen=True):
    top: int = 8
    today: date | None = None
    all_projects: bool = False
    patient: bool = False  # A person's own recall, which may wait for a model to be downloaded.
    unasked: Unasked | None = None


def search(scope: Scope, index: Index, text: str, options: Options) -> Result:
    """Find the passages that answer a query. Raises BadInput."""
    if len(text) > query.MAX_QUERY:
        raise BadInput(f"a query may have {query.MAX_QUERY:,} characters")
    if not 1 <= options.top <= MAX_TOP:
        raise BadInput(f"top must be from 1 to {MAX_TOP}")
    if not isinstance(options.today, date | None):
        raise BadInput("today must be a datetime.date")
    start = time.perf_counter()
    asked = query.parse(well_formed(text), options.today or date.today())

    def run(view: View) -> Result:
        problems: list[str] = []
        near, how = None, {"everywhere": options.all_projects, "patient": options.patient}
        if index.by_meaning.is_on and view.size and asked.terms and not options.unasked:
            near = index.by_meaning.near(
                view, index.sources, redact(well_formed(text[:2000])), fold(scope.place.project), problems, **how
            )
        result = _Search(scope, view, asked, options).run(near)
        result.trace.mode, result.trace.vector = "hybrid" if near else "lexical", bool(near)
        result.trace.problems += problems
        if not options.unasked and (asked.timeline or asked.file):
            from . import history  # It reads the archive, which most queries need not wait for.

            history.add(result, asked, view, Visibility(scope, view, everywhere=options.all_projects), options.top)
        return result

    result = index.read(run, hurry=options.unasked is not None)
    _flag_stale(scope, [hit for hit in result.hits if hit.source_type == MEMORY and not hit.outdated])
    result.trace.elapsed_ms = round(1000 * (time.perf_counter() - start), 1)
    return result


def _flag_stale(scope: Scope, hits: list[Hit]) -> None:
    if hits:
        from ..evidence.stale import Staleness  # Slow to import, and a hook often has no use for it.

        staleness = Staleness(scope, hurry=True)
        for hit in hits:
            with suppress(Unreadable):
                memory = lookup.read_file(scope.vault.home / hit.path.removeprefix(f"{HOME}/"))
                hit.stale = (memory and staleness.why(memory)) or None
        staleness.save()


class _Search:
    def __init__(self, scope: Scope, view: View, asked: Query, options: Options) -> None:
        self._visibility = Visibility(scope, view, everywhere=options.all_projects)
        if not options.unasked:
            asked = translated(asked, view, self._visibility.only_project)
        self._view, self._options, self._query = view, options, asked
        self._project = self._visibility.project
        self._candidates = Candidates(view, asked, self._visibility.only_project)
        self._relevance = Relevance(asked, self._candidates)
        self._allowed: dict[int, bool] = {}

    def run(self, near: "Near | None") -> Result:
        view = self._view
        ranked = rank(self._candidates, self._options.top, self._project, near)
        chosen = later_first(self._choose(ranked), self._candidates)
        hits = hits_of(
            chosen, view, self._candidates, self._visibility, self._allows, is_brief=bool(self._options.unasked)
        )
        problems = [problem for name, problem in sorted(view.problems.items()) if self._concerns(name)]
        trace = Trace(files=view.files, chunks=view.size, candidates=len(ranked), selected=len(hits), problems=problems)
        return Result(hits, trace)

    def _choose(self, ranked: list[Candidate]) -> list[Choice]:
        """Take the best row of each turn and each passage, without near-copies, and with their successors."""
        chosen: dict[str | int, Choice] = {}
        spare: dict[str | int, Choice] = {}
        copies, by_session = Copies(), Counter[str]()
        for each in self._answers(ranked):
            if _identity(each.row) in chosen or _identity(each.row) in spare:
                continue
            newer = outdated.successor(self._view, self._visibility, each.row)
            if newer and not (self._relevance.matches(each) or each.in_span >= 0.9 or each.means):
                continue  # It is here only for its neighbours, which is no reason to bring up its successor.
            if copies.has(each.row):
                continue
            if each.is_from_host and not newer:
                by_session[each.row.source] += 1
                if by_session[each.row.source] > _A_SESSION:  # Its other turns can be reached by reading on.
                    spare.setdefault(_identity(each.row), Choice(each, each.score))
                    continue
            if newer and self._allows(newer) and _identity(newer) not in chosen:
                own = next((other for other in ranked if other.row.id == newer.id), None)
                chosen[_identity(newer)] = Choice(
                    own or self._candidates.of_row(newer), each.score, "supersedes a match"
                )
            chosen[_identity(each.row)] = Choice(each, 0.8 * each.score if newer else each.score, successor=newer)
            if sum(not choice.successor for choice in chosen.values()) >= self._options.top:
                break
        return [*sorted(chosen.values(), key=lambda choice: -choice.score), *spare.values()][: self._options.top]

    def _answers(self, ranked: list[Candidate]) -> Iterator[Candidate]:
        """Give the rows in order of rank, or none if even the best have only a stray word in common with the query."""
        allowed = (each for each in ranked if self._allows(each.row))
        if unasked := self._options.unasked:
            best = [*islice(allowed, 4 * _JUDGED if unasked.is_cued else _JUDGED)]
            for each in best:
                if each.is_from_host and self._query.is_pasted and not self._relevance.is_far_ahead(each, best):
                    continue
                is_close = unasked.is_cued and self._relevance.is_close(each)
                if is_close or self._relevance.is_about(each, unasked.identifiers, unasked.is_in_context):
                    yield each
            return
        first = [*islice(allowed, _JUDGED)]
        if self._relevance.is_answered(first):
            near = takewhile(lambda each: each.score >= 0.25 * first[0].score, chain(first, allowed))
            yield from map(self._best_event, filter(self._relevance.has_bearing, near))

    def _best_event(self, each: Candidate) -> Candidate:
        best = self._candidates.best_event(each)
        if best is each or not self._allows(best.row):
            return each
        return replace(best, signals=each.signals, score=each.score, in_span=each.in_span)

    def _allows(self, row: Row) -> bool:
        if row.id not in self._allowed:
            unasked = self._options.unasked
            self._allowed[row.id] = self._visibility.includes(row) and (unasked is None or unasked.is_wanted(row))
        return self._allowed[row.id]

    def _concerns(self, name: str) -> bool:
        project = name.split("/")[1] if name.startswith(f"{HOME}/") else notes.project_of(name)
        return self._visibility.includes_project(project)


def _identity(row: Row) -> str | int:
    """Say which hit a row belongs to: a turn is many rows, and one hit."""
    return row.turn or row.id
