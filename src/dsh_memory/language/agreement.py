"""Whether a model's wording stays within what the person said."""

import re

from ..base.text import common_ends
from . import foreign, numbers, sentences
from .compare import Comparison
from .cues import cues_in
from .lexicon import Lexicon
from .statements import LEXICON, Terms, read, subject
from .terms import is_cjk, normalise
from .wording import wording

_LEXICON = Lexicon("agreement.toml")

_LEAST_SHARE = 0.3  # Of a claim's words, that the person must have said.


def disagreement(claim: str, quote: str, context: str) -> str:
    """Say how a claim goes beyond its quote and the text around that. Return an empty text if it does not."""
    claimed, said = _units(claim), _units(quote)
    known = _units(context) | read(context).all_terms
    if _count_among(claimed, said) < _LEAST_SHARE * max(1, min(len(claimed), len(said))):
        return "it has too few words in common with the quote"
    for part in (part for each in sentences.split(claim) for part in _LEXICON["start of a claim"].split(each)):
        units = _units(part)
        if len(units) > 1 and _count_among(units, known) < _LEAST_SHARE * len(units):
            return "part of it is not in what was said"
    comparison = Comparison(_with_plain_denials(claim), _with_plain_denials(quote))
    if comparison.is_opposed:
        return "it negates what the quote affirms, or the reverse"
    if comparison.is_reversed:
        return "it has the opposite of a word in the quote, or another symbol"
    missing = _specifics_missing(claim, normalise(context)) + _values_changed(normalise(claim), normalise(quote))
    names = [*LEXICON["name"].findall(claim), *LEXICON["thing used"].findall(claim), _last_word_changed(claim, quote)]
    missing += [name.strip() for name in names if _count_among(_units(name), known) < len(_units(name))]
    if missing:
        return f"the person did not say {missing[0][:60]!r}"
    if _has_swapped_numbers(comparison):
        return "it has the quote's numbers in other places"
    if wording(claim) != wording(quote) and not _can_compare(claim, quote):
        return "we cannot check a rewording in that language"
    return ""


def leaves_out(claim: str, sentence: str, after: str) -> bool:
    """Tell whether a claim lacks what narrows or undoes its quote. `after` is the rest of the quote's clause."""
    plain, said = normalise(claim), normalise(sentence)
    limits = (part[found.start() :] for part in _parts(said) if (found := _LEXICON["limit"].search(part)))
    if not LEXICON["hint of an exception"].search(plain) and any(_drops(claim, each) for each in limits):
        return True
    if _LEXICON["past"].search(said) and not _LEXICON["hint of the past"].search(plain):
        return True
    return bool(_LEXICON["verdict"].match(normalise(after).strip())) and not read(claim).is_negative


def drops_a_rule(claim: str, said: str) -> bool:
    """Tell whether any part of what was said is a rule, a denial or a limit that a claim does not keep."""
    return any(
        (cues_in(part, "cue") or read(part).is_negative or _LEXICON["limit"].search(part)) and _drops(claim, part)
        for part in _parts(normalise(said))
    )


def _parts(text: str) -> list[str]:
    return [part.strip() for each in sentences.split(text) for part in _LEXICON["between rules"].split(each)]


def _drops(claim: str, said: str) -> bool:
    """Tell whether a claim has less than half of some words. One word alone, as in "heads up", tells too little."""
    units = _units(said)
    return len(units) > 1 and 2 * _count_among(_units(claim), units) < len(units)


def _with_plain_denials(text: str) -> str:
    return _LEXICON["other denial"].sub(" never ", _LEXICON["with no"].sub("without", text))


def _numbers(plain: str) -> set[str]:
    """Return the numbers of normalised text in digits, however they were written."""
    spelled = _LEXICON["number in words"].findall(_LEXICON["day"].sub(" ", plain))
    return {*LEXICON["number"].findall(plain), *(str(numbers.value_of(word)) for word in spelled)}


def _values_changed(claim: str, quote: str) -> list[str]:
    """List the numbers, days and units that a claim has in place of its quote's."""
    changed = sorted(_numbers(claim) - _numbers(quote)) if _numbers(quote) - _numbers(claim) else []
    for kind in _LEXICON.tagged("value"):
        new, old = (
            {"".join(found.groups("")): found[0] for found in kind.regex.finditer(text)} for text in (claim, quote)
        )
        if old.keys() - new.keys():
            changed += [word.strip() for value, word in new.items() if value not in old]
    return changed


def _last_word_changed(claim: str, quote: str) -> str:
    """Return a claim's end if nothing else differs from its quote. A statement's value mostly stands there."""
    new, old = wording(claim), wording(quote)
    start, end = common_ends(new, old)
    changed, dropped = new[start : len(new) - end], old[start : len(old) - end]
    if not (changed and dropped) or {*changed} & {*dropped}:
        return ""
    # A word of Chinese has a few characters, and one such as 里 may follow it.
    longest, after = (3, 1) if is_cjk(changed[0]) else (1, 0)
    return "".join(changed) if start > 1 and end <= after and max(len(changed), len(dropped)) <= longest else ""


def _has_swapped_numbers(comparison: Comparison) -> bool:
    """Tell whether the words that two statements share stand in the same order, and their numbers do not."""
    new, old = comparison.new, comparison.old

    def is_in_order(terms: Terms) -> bool:
        return [term for term in new.order if term in terms] == [term for term in old.order if term in terms]

    return is_in_order(comparison.shared) and not is_in_order(new.numbers.intersection(new.order, old.order))


def _can_compare(claim: str, quote: str) -> bool:
    """Tell whether a negation that the claim has added or dropped would be noticed."""
    if foreign.is_foreign(claim) or foreign.is_foreign(quote):
        return False
    # Of a few bare words the language is not known, so any word that is dropped could be a negation.
    return foreign.is_readable(quote) or read(quote).all_terms <= read(claim).all_terms


def _specifics_missing(claim: str, context: str) -> list[str]:
    """List the numbers, weekdays, exceptions and identifiers that a claim has and its context lacks."""
    said = _numbers(context) | ({"1"} if re.search(r"\bone\b|一", context) else set())
    missing = sorted(read(claim).numbers - said)
    days = _LEXICON["day"].findall(context)
    missing += [day[0] for day in _LEXICON["day"].finditer(normalise(claim)) if day.groups("") not in days]
    if not LEXICON["hint of an exception"].search(context):
        missing += LEXICON["exception"].findall(normalise(claim))
    for found in LEXICON["identifier"].finditer(claim):
        word = found[1] or found[2]
        is_prose = re.fullmatch(r"[a-z]+/[a-z]+", word) or (word[0] == "-" and claim[: found.start()][-1:].isalnum())
        if not is_prose and normalise(word) not in context:
            missing.append(word)
    return missing


def _units(text: str) -> Terms:
    """Return a text's subject with Chinese in single characters, since it is reworded by recombining those."""
    return frozenset(unit for term in subject(text) for unit in (term if is_cjk(term) else [term]))


def _count_among(units: Terms, known: Terms) -> int:
    """Count the units that are known, or known in short: people write "prod" and "TS", and a model writes them out."""
    return sum(unit in known or any(_abbreviates(short, unit) for short in known) for unit in units)


def _abbreviates(short: str, word: str) -> bool:
    if len(word) <= 4 or not word.isascii():
        return False
    if len(short) == 2:
        return not {*short} & {*"aeiou"} and short[0] == word[0] and short[1] in word[1:]
    return len(short) > 2 and word.startswith(short)
