"""Whether a row answers a query at all. Ranking always has a best row, even for a question nobody has touched on."""

import re
from collections.abc import Callable, Sequence

from ..language.fillers import BETWEEN_WORDS, OPTIONAL_IN_AN_ANSWER, WEAK_IN_AN_ANSWER
from ..language.terms import has_cjk, is_cjk, terms, words
from .candidates import Candidate, Candidates, counted
from .query import Query
from .rows import SESSION, Row

_RARE = 3.9  # The inverse frequency of a term in one row of fifty.
_ANSWERS = 0.45  # The share of a query's weight that a turn must have.
_UNTRANSLATED = 0.5  # The weight of a word that the glossary lacks, against one that has never come up.
_LONG_HISTORY = 150  # Turns.
_AHEAD = 1.7  # How many times the score of any other session a turn must have, to be shown unasked for a paste.
_FEW = 8  # Turns in which a rare word may come up.


class Relevance:
    """Judges candidates by how many of the things that one query names they have."""

    def __init__(self, query: Query, candidates: Candidates) -> None:
        idf, self._candidates = candidates.idf, candidates
        self._idf, self._named, self._all_words = idf, candidates.named, query.words
        pieces = (piece for word in query.words for piece in OPTIONAL_IN_AN_ANSWER.cut_chinese(word).split())
        needed = [word for word in pieces if not _searched(word) <= OPTIONAL_IN_AN_ANSWER.terms]
        # What is left of a longer run, a single character is seldom a word.
        self._words = [word for word in needed if len(word) > 1 or word in query.words] or query.words
        self._total = sum(map(things_named, self._words))
        self._unknown = [word for word in self._words if things_named(word, {*idf}) < things_named(word)]
        self._names_a_stranger = any(
            re.match(r"\w*[A-Z_]", word, re.ASCII) and not things_named(word, {*idf}) for word in self._unknown
        )

    def is_close(self, each: Candidate) -> bool:
        """Tell whether a row may be shown for a cue word: it must have half of what the query names, or four things."""
        found = self._found({*each.found})
        if each.is_from_host and self._total and not self._stands_out(each, found):
            return False
        if each.in_span >= 0.9 and (found or not self._total):
            return True
        return found >= max(1, min(4, self._total / 2)) and (found > 1 or self._total == 1 or self._is_named(each))

    def is_about(self, each: Candidate, identifiers: Sequence[str], is_in_context: Callable[[Row], bool]) -> bool:
        """Tell whether a row may be shown with no cue word: it has a rare identifier, and much of the rest."""

        def is_rare_and_new(name: str) -> bool:
            having = [other.row for other in self._candidates.by_id.values() if name in other.row.text]
            return len({row.turn or row.id for row in having}) <= _FEW and not any(map(is_in_context, having))

        if not any(name in each.row.text and is_rare_and_new(name) for name in identifiers):
            return False
        is_passing_remark = each.row.role == "assistant" and each.row.text.endswith(":") and each.row.size < 300
        of_turn, of_row = (self.coverage(each, of_turn=whole, is_strict=True) for whole in (True, False))
        return not is_passing_remark and of_turn >= _ANSWERS and of_row >= 0.3

    def is_far_ahead(self, each: Candidate, best: list[Candidate]) -> bool:
        """Tell whether a row is far ahead of all other sessions. A long paste has much in common with many."""
        rivals = (other for other in best if other.is_from_host and other.row.source != each.row.source)
        return all(each.score >= _AHEAD * other.score for other in rivals if other.row.text != each.row.text)

    def _stands_out(self, each: Candidate, found: int) -> bool:
        """Tell whether a turn has most of a prompt with a rare word of it, or nearly all of a longer prompt.

        Most cue words point at the session's own past, and then some other turn always shares their common words.
        """
        rare = self._candidates.rarity(max(_FEW, self._candidates.size // 100))
        telling = (term for term in each.found.keys() - WEAK_IN_AN_ANSWER.terms if len(term) > 1)
        if any(self._idf[term] >= rare for term in telling) or self._candidates.size <= _FEW:
            return self.coverage(each) >= 0.6
        return found >= 5 and self.coverage(each, of_turn=False) >= 0.85

    def is_answered(self, best: list[Candidate]) -> bool:
        """Tell whether any of the best rows may be an answer."""
        return any(map(self._may_answer, best))

    def _may_answer(self, each: Candidate) -> bool:
        query, unknown = self._candidates.query, self._candidates.unknown
        if not each.is_from_host or query.is_pasted or each.in_span >= 0.9:
            return self._is_plausible(each, self._candidates.before(each))
        # A question in Chinese on sessions in English can share nothing with them but its names.
        chinese = {term for term in query.terms if is_cjk(term) and len(term) > 1}
        if chinese and chinese <= unknown and not query.forms and self.coverage(each) > 0.9:
            return not all(map(is_cjk, each.found))
        # A coding session is so long that some words of any question meet in it.
        is_enough = each.means or self.coverage(each) >= _ANSWERS
        return is_enough and self._is_plausible(each, self._candidates.before(each))

    def coverage(self, each: Candidate, *, of_turn: bool = True, is_strict: bool = False) -> float:
        """Return the share of the query's weight that a row or its turn has."""
        candidates = self._candidates
        parts = candidates.turns.get(each.row.turn, [each]) if of_turn else [each]
        # In a short history most words have not come up yet, and in Chinese many pairs of characters are no words.
        weight = candidates.rarity(0) * (1 if is_strict else min(1, candidates.size / _LONG_HISTORY))
        unknown = sum(candidates.query.terms[term] * weight for term in candidates.unknown if not is_cjk(term))
        unknown += _UNTRANSLATED * weight * candidates.query.untranslated
        return sum(self._idf[term] for term in counted(parts)) / (sum(self._idf.values()) + unknown or 1)

    def _is_plausible(self, each: Candidate, before: Candidate | None) -> bool:
        """Tell whether a row, with the turn that it replies to, shares more than one stray word with the query."""
        found = self._found({*each.found, *(before.found if before else ())})
        if found + (each.row.speaker in self._named) >= 2 or found >= max(1, self._total):
            return True
        if self._names_a_stranger:  # It is about something that has never come up, unless in another script.
            return each.means and has_cjk(each.row.text) != has_cjk("".join(self._all_words))
        if each.means:
            return True
        if each.in_span >= 0.9 or not found:
            return each.in_span >= 0.9
        telling = [term for term in each.found.keys() - WEAK_IN_AN_ANSWER.terms if len(term) > 1]
        if self._total == 2 and (telling or not self._unknown):
            return True
        # In talk a thing is seldom put as the question puts it, so there one rare word will do.
        return each.row.kind == SESSION and any(self._idf[term] >= _RARE for term in telling)

    def matches(self, each: Candidate) -> bool:
        """Tell whether a row has a word of the query, and not only characters of other words."""
        return any(things_named(word, {*each.found}) for word in self._all_words)

    def has_bearing(self, each: Candidate) -> bool:
        """Tell whether a row is worth showing beside better ones. A turn may owe its place to its neighbours."""
        if each.row.is_talk or each.in_span > 0.4 or each.means:
            return True
        # A note or a memory that shares only a word such as "not" with the query is noise.
        has_only_weak = each.found.keys() <= WEAK_IN_AN_ANSWER.terms and not self._idf.keys() <= WEAK_IN_AN_ANSWER.terms
        return self.matches(each) and not (has_only_weak and each.row.kind != SESSION)

    def _found(self, present: set[str]) -> int:
        return sum(things_named(word, present) for word in self._words)

    def _is_named(self, each: Candidate) -> bool:
        """Tell whether a row matches an uncommon word that is written as a name."""
        matched = (
            word.strip("?!.,\"'") for word in self._words if word.isascii() and things_named(word, {*each.found})
        )
        return any(_is_name(word, each.row.text) for word in matched if not _searched(word) <= WEAK_IN_AN_ANSWER.terms)


def _searched(word: str) -> set[str]:
    return {*terms(word, for_search=True)}


def _is_name(word: str, text: str) -> bool:
    """Tell whether a word has a digit, or stands in a text with a capital that starts no sentence."""
    capital = r"(?:(?<=[^\s.!?#>*-] |.[^\x00-\x7f])(?=[A-Z])|(?=[A-Za-z]+[A-Z]))"
    return bool(re.search(r"\d", word) or re.search(rf"{capital}(?i:{re.escape(word)})", text))


def things_named(word: str, present: set[str] | None = None) -> int:
    """Count the things that a word names, or only those of them that are among the terms `present`.

    An identifier names as many as it has parts, up to two. CJK text is taken to name one with each two or three
    characters that are found together.
    """
    if not is_cjk(word):
        return min(2, sum(_things_in_part(part, present) for part in words(word)))
    if len(word) == 1:
        return present is None or word in present
    total = 0
    for piece in BETWEEN_WORDS.cut_chinese(word).split():
        pairs = (piece[at : at + 2] for at in range(len(piece) - 1))
        runs = "".join("x" if present is None or pair in present else " " for pair in pairs).split()
        total += sum((len(run) + 1) // 2 for run in runs)
    # A word such as 在线 is nothing but a particle and one more character.
    return total or int(len(word) == 2 and (present is None or word in present))


def _things_in_part(word: str, present: set[str] | None) -> int:
    """Count TypeScript as one thing, and findByCustomerId as two."""
    found = terms(word, for_search=True)
    if not found:
        return 0
    whole, *parts = found
    worth = 2 if len(parts) > 2 else 1
    if present is None or whole in present:
        return worth
    matched = sum(part in present for part in parts)
    return min(worth, matched if worth > 1 else matched // 2)
