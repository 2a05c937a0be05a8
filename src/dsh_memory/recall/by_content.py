"""The earlier events that had the same error as a prompt has."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ..language import marks
from ..language.errors import LEXICON
from ..language.fillers import WEAK_IN_AN_ANSWER
from ..language.terms import is_number, terms
from .engine import TERMS, TOOL_TERMS
from .rows import SESSION, Row
from .turns import without_lead_in
from .view import View
from .visibility import Visibility

_ERRORS = 6  # The lines of a prompt that are looked up.
_ROWS = 24
_SAME = 0.9  # The share of an earlier error line's terms that the prompt's line must have,
_MOST = 0.6  # and the share of the prompt's line that this must come to, since a person adds words around it.


class Met(NamedTuple):
    """An earlier event that had the same error."""

    row: Row
    line: str


def same_errors(view: View, visibility: Visibility, prompt: str, allows: Callable[[Row], bool]) -> Iterator[Met]:
    """Find where a prompt's errors came up before: the most telling error first, and of each the latest time first."""
    size = view.size
    lines = {*map(_signature, _causes(prompt))}

    def weight(signature: frozenset[str]) -> float:
        counts = (view.frequency(term) + view.frequency(term, TOOL_TERMS) for term in signature)
        return sum(math.log(1 + size / count) for count in counts if count)

    filters = view.within(visibility.only_project)
    for signature in sorted(filter(_is_telling, lines), key=lambda each: (-weight(each), sorted(each)))[:_ERRORS]:
        sought = dict.fromkeys(signature, 1.0)
        rows = [row for field in (TERMS, TOOL_TERMS) for row in view.search(sought, _ROWS, filters, field)]
        for row in sorted(filter(_may_report_error, rows), key=lambda row: (-row.time, row.id)):
            earlier = map(without_lead_in, _causes(row.text)) if row.role == "human" else _causes(row.text)
            same = (line for line in earlier if _is_same(_signature(line), signature, line in prompt))
            if (line := next(same, None)) and visibility.includes(row) and allows(row):
                yield Met(row, line)


def _causes(text: str) -> list[str]:
    """Return the error lines that say what went wrong. Of a traceback that is the last."""
    lines = [line for line in marks.error_lines(text) if not LEXICON["no cause"].search(line)]
    return lines[-1:] if "Traceback" in text else lines


def _may_report_error(row: Row) -> bool:
    """Tell whether a row is a person's message, or the output of a command that failed or whose pipe may hide that."""
    is_failure = bool(row.command) and not row.is_command and (row.failed or "|" in row.command)
    return row.kind == SESSION and (row.role == "human" or is_failure)


def _signature(line: str) -> frozenset[str]:
    return frozenset(
        term for term in terms(LEXICON["whereabouts"].sub(" ", line), for_search=True) if not is_number(term)
    )


def _is_telling(signature: frozenset[str]) -> bool:
    """Tell whether an error says more than that something failed."""
    return len(signature) >= 2 and bool(signature - WEAK_IN_AN_ANSWER.terms - {*LEXICON.words["failing"]})


def _is_same(earlier: frozenset[str], now: frozenset[str], is_quoted: bool) -> bool:
    """Tell whether two lines are one error. A line that the prompt has word for word is, whatever stands around it."""
    shared = earlier & now
    is_most = len(shared) >= min(8, _MOST * len(now)) or (is_quoted and len(shared) >= 3)
    return _is_telling(shared) and len(shared) >= _SAME * len(earlier) and is_most
