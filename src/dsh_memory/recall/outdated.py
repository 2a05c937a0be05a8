"""Nothing outdated passes as current: which rows have been superseded, or restate what has, and by what."""

import re

from . import engine
from .rows import MEMORY, SESSION, WORDING, Row
from .terms import terms
from .view import View

_MAX_CHAIN = 50
_RESTATING = ("event", "index", SESSION)  # Standing notes are kept current by hand; these are records of a moment.


def successor(view: View, row: Row) -> Row | None:
    """The row that now holds, if this one does not."""
    if row.kind == WORDING:
        return next((each for each in view.lookup("source", [row.source]) if each.kind == MEMORY), None)
    if row.kind == "raw":
        return _head(view, row)
    if row.kind not in _RESTATING or not view.superseded:
        return None
    rarest = sorted({*row.terms.split()}, key=view.frequency)
    # Its very rarest terms are often its own alone.
    shared = [term for term in rarest if view.frequency(term) > 1][:24]
    for old in view.search(shared, 6, [engine.having("kind", ["raw", WORDING])]) if shared else ():
        in_reach = old.project in ("", row.project) or not row.project
        new = successor(view, old) if in_reach else None
        if new and _restates(row, old, new):
            return new
    return None


def lines_in(view: View, source: str) -> set[int]:
    """Where a note's outdated sections start."""
    return {row.line for row in view.lookup("source", [source]) if successor(view, row)} if view.superseded else set()


def _head(view: View, entry: Row) -> Row | None:
    """The end of a chain of corrections. Of two corrections to one entry, the later stands."""
    seen = [entry]
    while seen[-1].key and seen[-1].key in view.superseded and len(seen) < _MAX_CHAIN:
        later = view.lookup("supersedes", [seen[-1].key])
        newest = max(later, key=lambda row: (row.time, row.source, row.line), default=None)
        if newest is None:
            break
        if any(row.key == newest.key for row in seen):
            return None  # In a circle, no entry is the later one.
        seen.append(newest)
    return seen[-1] if len(seen) > 1 else None


def _restates(row: Row, old: Row, new: Row) -> bool:
    """Whether a row, or a sentence of it, is on the old subject and sides with the old row against the new."""
    before, after = _words(old), _words(new)
    only_before, only_after = before - after, after - before
    old_numbers, new_numbers = ({term for term in words if term.isdigit()} for words in (only_before, only_after))
    least = 0.4 if row.day == old.day else 0.5
    whole = _words(row)
    if len(whole & only_after) > len(whole & only_before) or whole & new_numbers:
        return False
    pieces = [whole] if len(whole) <= 3 * len(before) else []
    for words in pieces + [{*terms(sentence)} for sentence in re.split(r"(?<=[.!?])\s|[。！？\n]", row.text)]:
        shared = words & before
        is_same_subject = len(shared) >= max(2, least * min(len(words), len(before)), len(before) / 4)
        # Where a number changed, only the number tells: "the API logs JSON" does not restate "the API is on 7001".
        telling = old_numbers if old_numbers and new_numbers and row.text else only_before
        if is_same_subject and words & telling:
            return True
    return False


def _words(row: Row) -> set[str]:
    """A memory's name and a session's are labels, not part of what is said."""
    title = "" if row.kind in (MEMORY, WORDING, SESSION) else re.sub(r"^\d\d-\d\d ", "", row.title)
    return {*terms(f"{title}\n{row.text}")}
