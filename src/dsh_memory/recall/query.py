"""What a query asks for: its terms, the days that it names, and what kind of answer it wants."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from datetime import date
from itertools import pairwise

from msgspec import Struct

from ..base.text import printable
from ..language import dates
from ..language.dates import Span
from ..language.fillers import BETWEEN_WORDS, IN_A_QUERY
from ..language.lexicon import Lexicon
from ..language.terms import chunks, is_cjk, is_number, normalise, terms

MAX_QUERY = 1_000_000
_MAX_DATED = 500  # Dates in anything longer are a pasted log's timestamps.
_MAX_TYPED = 4  # Lines.
_MAX_COUNTED = 20_000
_FRAME = 0.35  # The weight of a word that frames a question, which its answer has no need to repeat.
_NUMBER = 0.2  # The weight of a number in a paste, where most are times and line numbers.

LEXICON = Lexicon("queries.toml")


class Query(Struct):
    text: str  # Normalised.
    words: list[str]  # What is asked about: words and identifiers as typed, and runs of CJK characters.
    terms: dict[str, float]  # Each with its weight, which is 1 unless the query is a long, pasted one.
    pairs: list[tuple[str, str]]  # The terms that stand next to each other.
    spans: list[Span]
    asks_command: bool
    is_pasted: bool
    # If it asks only what was done, the first and the last day of that. An end is None if it is open.
    timeline: tuple[date | None, date | None] | None
    file: str  # The path that it names, if it asks only about that file's changes.
    forms: dict[str, str] = {}  # Other terms that count as one of its own.
    untranslated: int = 0  # About how many of its words were left over when it was put into English.


def parse(text: str, today: date) -> Query:
    """Read a query. Dates such as "last week" are counted from `today`."""
    heading, lines = text.strip()[:200].partition("\n")[0], text.strip().count("\n") + 1
    text = " ".join(unicodedata.normalize("NFKC", printable(text)).split())
    plain = normalise(text)
    spans, rest = dates.named_in(plain, today) if len(plain) <= _MAX_DATED else ([], plain)
    # Case is what splits an identifier, so the words that are left get theirs back.
    typed = {normalise(word): word for word in chunks(text)}
    words = dict.fromkeys(typed.get(word, word) for word in chunks(IN_A_QUERY.cut(rest)))
    terms_of = {word: terms(word, for_search=True) for word in words if word not in BETWEEN_WORDS.words}
    frame = {*terms(" ".join(LEXICON.words["frame"]), for_search=True)}
    weights = {term: _FRAME if term in frame else 1.0 for found in terms_of.values() for term in found}
    is_pasted = len(plain) > _MAX_DATED or lines > _MAX_TYPED
    if is_pasted:  # What it is about comes up again and again, and is named in its first line.
        counts = Counter(terms(text[:_MAX_COUNTED], for_search=True) + 3 * terms(heading, for_search=True))
        weights = {term: _NUMBER if is_number(term) else 1 + math.log(counts[term] or 1) for term in weights}
    asks_command = not is_pasted and bool(LEXICON["asks for a command"].search(plain))
    if asks_command and "command" in weights:
        weights["command"] = _FRAME
    return Query(
        plain,
        words=[word for word, found in terms_of.items() if found],
        terms=weights,
        pairs=[] if is_pasted else pairs_of(terms_of),
        spans=spans,
        asks_command=asks_command,
        is_pasted=is_pasted,
        timeline=None if is_pasted else _timeline(spans, rest),
        file="" if is_pasted else _file_in(text),
    )


def pairs_of(words: Iterable[str]) -> list[tuple[str, str]]:
    """Return the terms that stand next to each other in some words."""
    in_order = (term for term in terms(" ".join(words), for_search=True) if len(term) > 1 or not is_cjk(term))
    return [*dict.fromkeys(pairwise(in_order))]


def _timeline(spans: list[Span], rest: str) -> tuple[date | None, date | None] | None:
    """Return the days of a query that asks only what was done. `rest` is the query without its dates."""
    if not ((spans or any(word in rest for word in LEXICON.words["lately"])) and _has_only(rest, "timeline")):
        return None
    likeliest = max((span.weight for span in spans), default=0)
    named = [span for span in spans if span.weight == likeliest]
    if not named:
        return None, None
    first, last = min(span.first for span in named), max(span.last for span in named)
    if len(named) == 1:
        if LEXICON["since"].search(rest):
            return date.fromordinal(first), None
        if LEXICON["after"].search(rest):
            return date.fromordinal(min(last + 1, date.max.toordinal())), None
        if LEXICON["before"].search(rest):
            return None, date.fromordinal(max(first - 1, 1))
        if LEXICON["until"].search(rest):
            return None, date.fromordinal(last)
    return date.fromordinal(first), date.fromordinal(last)


def _file_in(text: str) -> str:
    """Return the path in a query that otherwise has only words such as "when did it change"."""
    if not LEXICON["maybe a path"].search(text):
        return ""
    # Chinese may be a part of a path, or stand next to one without a space.
    pieces = [*LEXICON["quoted"].findall(text), *chunks(text), text.rpartition("的")[0], *text.split()]
    for found in filter(None, map(LEXICON["path"].fullmatch, pieces)):
        if _has_only(normalise(text.replace(found[0], " ")), "file history"):
            return re.sub(r"^(?:\.\.?/)+", "", (found["path"] or found["spaced"]).replace("\\", "/"))
    return ""


def _has_only(text: str, kind: str) -> bool:
    """Tell whether a text has nothing but grammar and the words of a kind of question."""
    words = [*LEXICON.words[kind], *LEXICON.words["lately"]]
    text = IN_A_QUERY.cut(re.sub(r"'s\b", " ", text))
    for word in sorted(filter(is_cjk, words), key=len, reverse=True):
        text = text.replace(word, " ")
    text = BETWEEN_WORDS.cut_chinese(text)
    left = {*terms(text)}
    return left <= {*terms(" ".join(words))}
