"""A question in Chinese, put into English where the history has its words only in English."""

import operator

from msgspec.structs import replace

from ..language import glossary
from ..language.terms import is_cjk, terms
from .engine import FRESH
from .query import Query, pairs_of
from .view import View

_USUAL = 10  # A word is usually in English if so many times as many turns and passages have it so.
_ROWS = 5

_Piece = tuple[str, list[str] | None]  # A word, with what the glossary says of it.


def translated(query: Query, view: View, project: str | None) -> Query:
    """Return the query with the glossary's English for its Chinese words, or as it is if Chinese serves better."""
    if query.is_pasted or not any(map(is_cjk, query.words)):
        return query
    pieces = [piece for word in query.words for piece in (glossary.cut(word) if is_cjk(word) else [(word, None)])]
    listed = {word: english for word, english in pieces if english}
    if 2 * sum(_is_usual(english, word, view) for word, english in listed.items()) <= len(listed):
        return query
    unlisted = _unlisted(pieces)
    return query if _is_said([*listed, *unlisted], view, project) else _in_english(query, pieces, unlisted, view)


def _in_english(query: Query, pieces: list[_Piece], unlisted: list[str], view: View) -> Query:
    words: list[str] = []
    weights: dict[str, float] = {}
    forms: dict[str, str] = {}
    for word, english in pieces:
        if english:
            head, *others = terms(" ".join(english), for_search=True)
            words.append(english[0])
            weights[head] = 1
            forms |= dict.fromkeys([*others, *_marks(word)], head)
        elif not is_cjk(word):
            words.append(word)
            weights |= {term: query.terms[term] for term in terms(word, for_search=True)}
    # What the glossary lacks is still looked for, but not by single characters, which any stray Chinese would have.
    weights |= {term: 1 for run in unlisted for term in _marks(run)}
    return replace(
        query,
        words=words + unlisted,
        terms=weights,
        pairs=pairs_of(words),
        forms={form: head for form, head in forms.items() if form not in weights},
        untranslated=sum(len(run) // 2 for run in unlisted if not view.frequency(run[:2], FRESH)),
    )


def _unlisted(pieces: list[_Piece]) -> list[str]:
    """Return the runs of Chinese that the glossary lacks. A lone character between its words is seldom a word."""
    rest = "".join(word if english is None and is_cjk(word) else " " for word, english in pieces)
    return [run for run in rest.split() if len(run) > 1]


def _is_usual(english: list[str], chinese: str, view: View) -> bool:
    in_english = sum(view.frequency(term, FRESH) for term in terms(" ".join(english), for_search=True))
    return in_english > _USUAL * min(view.frequency(term, FRESH) for term in _marks(chinese))


def _is_said(chinese: list[str], view: View, project: str | None) -> bool:
    """Tell whether a note or a message has at least half of some Chinese words. It must not drown in the English."""
    rows = view.search({term: 1 for word in chinese for term in _marks(word)}, _ROWS, view.within(project))
    counts = (sum(word in row.title or word in row.text for word in chinese) for row in rows)
    return max(counts, default=0) >= max(min(2, len(chinese)), len(chinese) / 2)


def _marks(chinese: str) -> list[str]:
    """Return the terms by which a Chinese word is known: its pairs of characters, or its one character."""
    return [*map(operator.add, chinese, chinese[1:])] or [chinese]
