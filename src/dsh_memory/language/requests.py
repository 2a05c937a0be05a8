"""What a message asks for, clause by clause, in a form in which two ways of asking for one thing can be compared."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Literal

from msgspec import Struct

from . import corrections, sentences, statements, voices
from .compare import size
from .fillers import IN_A_TOPIC
from .lexicon import Lexicon
from .sentences import Span
from .terms import is_number, letters, normalise, terms

LEXICON = Lexicon("requests.toml")

# "Don't add comments" is a rule, "remove the comments" an order, and "you added comments again" a complaint.
# Any other short clause is a remark, which may bear out a request, but makes none by itself.
Form = Literal["rule", "order", "complaint", "remark"]
Claims = frozenset[str]

WHEN = "<when>"  # It stands among the claims of "lint before you push", which is no longer a routine order.

_MAX_MESSAGE = 1500  # Characters. A longer message is a specification, a template or a paste.
_MAX_CORRECTION = 100  # In a longer message, not every clause is a part of the correction.
_MAX_CLAUSE = 240
_MAX_CLAIMS = 8  # In words. A clause with more describes one piece of work.
_MAX_REMARK = 4


class Request(Struct, frozen=True, array_like=True):
    span: Span
    form: Form
    claims: Claims  # Its terms, with a `!` before those that it rules out.


def requests_in(message: str) -> Iterator[Request]:
    """Find the clauses of a person's message that ask for something other than a routine step."""
    if len(message) > _MAX_MESSAGE:
        return
    is_correction = len(message) <= _MAX_CORRECTION and corrections.objects(corrections.detect(message).signs)
    for sentence in voices.sentences_of(message):
        if sentence.voice in ("pasted", "what-if") or voices.LEXICON["one-off"].search(sentence.text):
            continue
        if voices.retracts(message[sentence.start : sentence.end + 80]):
            continue
        for start, end in _clauses(sentence.text):
            text = sentence.text[start:end]
            form = _form(text, is_question=sentence.voice == "question", is_correction=is_correction)
            if form is None or (form == "remark" and len(message) > _MAX_CLAUSE):
                continue
            claims = claims_of(text)
            limit = _MAX_REMARK if form == "remark" else _MAX_CLAIMS
            if weight(claims) <= limit and not is_routine(claims):
                yield Request((sentence.start + start, sentence.start + end), form, claims)


@lru_cache(maxsize=1 << 12)
def claims_of(text: str) -> Claims:
    """Return what a text asks for and what it rules out, with one term for all the ways of naming a topic."""
    plain = normalise(text).replace("`", "")
    says_when = bool(LEXICON["says when"].search(plain))
    for topic in LEXICON.tagged("topic"):
        plain = topic.regex.sub(f" {_term(topic.name)} ", plain)
    plain = LEXICON["left undone"].sub(" ", plain)
    plain = LEXICON["done wrongly"].sub(" not ", plain, 1)
    plain = LEXICON["take away"].sub(" not ", plain, 1)
    plain = LEXICON["word for taking away"].sub(" ", plain)
    plain = LEXICON["replaces"].sub(r" not \1, ", plain)
    plain = _light_chinese().sub(lambda word: f" {word[1] or ''} ", plain)
    found = statements.read(" ".join(plain.split())).claims
    kept = {claim for claim in found if _is_telling(claim.lstrip("!"))}
    return frozenset(kept | {WHEN} if says_when and kept else kept)


def stands_by_itself(request: Request, words: str) -> bool:
    """Tell whether a request's words say that they always hold. "Use a subagent" does not, however often it is said."""
    says_when_or_what_not = WHEN in request.claims or any(claim[0] == "!" for claim in request.claims)
    return request.form == "rule" and (says_when_or_what_not or not LEXICON["bare order"].search(normalise(words)))


def weight(claims: Claims) -> float:
    """Count about how many words some claims are."""
    return size(claim.lstrip("!") for claim in claims)


def is_routine(claims: Claims) -> bool:
    """Tell whether some claims name only everyday steps, as "commit and push" does. "Don't push" is not routine."""
    words = {claim for claim in claims if claim != WHEN and not is_number(claim.lstrip("!"))}
    return words <= _routine() and not (WHEN in claims and len(words) > 1)


def names_a_practice(claims: Claims) -> bool:
    """Tell whether some claims name something that is wanted with every piece of work, such as tests."""
    return not _bare(claims).isdisjoint(_tagged("practice"))


def refines_a_routine(claims: Claims) -> bool:
    """Tell whether some claims say how an everyday step is to be taken, as "open a draft PR" does."""
    return not claims.isdisjoint(_tagged("delivery")) and not is_routine(claims)


def is_same_request(a: Claims, b: Claims) -> bool:
    """Tell whether two requests ask for the same: most of the shorter, and a good part of the longer."""
    shared = a & b
    if 3 * len(shared) < min(len(a), len(b)):  # Most pairs end here, which saves time.
        return False
    if is_routine(shared) or _clashes(a, b) or _clashes(b, a):
        return False
    if is_routine(_bare(shared)):  # "Don't commit" is not "don't amend commits".
        return a ^ b <= {WHEN}
    if shared <= _tagged("language") and a - b and b - a:  # Comments in Chinese are not replies in Chinese.
        return False
    smaller, larger = sorted(weight(each) - weight(_setting(each - shared, shared)) / 2 for each in (a, b))
    # One word in common is often chance, unless it is a word such as "changelog".
    has_topic = not _bare(shared).isdisjoint(_tagged("topic") - _routine())
    return weight(shared) >= max(0.55 * smaller, (0.33 if has_topic else 0.45) * larger)


def _setting(others: Claims, shared: Claims) -> Claims:
    """Return the claims that say little about what is asked: routine words, and the "not npm" beside "use pnpm"."""
    signs = {claim[0] == "!" for claim in shared}
    return frozenset(claim for claim in others if claim.lstrip("!") in _routine() or (claim[0] == "!") not in signs)


def _bare(claims: Claims) -> Claims:
    return frozenset(claim.lstrip("!") for claim in claims)


def _clashes(a: Claims, b: Claims) -> bool:
    """Tell whether one rules out what the other asks for, or each gives a number of its own."""
    has_other_number = any(map(is_number, a - b)) and any(map(is_number, b - a))
    return has_other_number or any(claim[1:] in b for claim in a if claim[0] == "!")


def _clauses(sentence: str) -> Iterator[Span]:
    """Cut a sentence where another request begins. "Use tabs, not spaces" stays whole."""
    joints = [found.span() for found in LEXICON["joint"].finditer(sentences.hide_quotes(sentence))]
    starts, ends = [0, *(end for _, end in joints)], [*(start for start, _ in joints), len(sentence)]
    parts = [(start, end) for start, end in zip(starts, ends, strict=True) if letters(sentence[start:end])]
    first = 0
    for number, (start, end) in enumerate(parts):
        following = normalise(sentence[slice(*parts[number + 1])]) if number + 1 < len(parts) else ""
        leads_on = number == first and LEXICON["leads into the next"].search(normalise(sentence[start:end]))
        is_list = following.startswith("and ") and _form(following) == "remark"
        is_set_right = LEXICON["sets it right"].search(following) and _rules_out(sentence[start:end])
        goes_on = is_list or is_set_right or LEXICON["goes on from the last"].search(following)
        if not (following and (leads_on or goes_on)):
            opening = LEXICON["opening"].match(sentence, parts[first][0], end)
            yield opening.end() if opening else parts[first][0], len(sentence[:end].rstrip())
            first = number + 1


def _rules_out(clause: str) -> bool:
    return any(claim[0] == "!" for claim in claims_of(clause))


def _form(clause: str, *, is_question: bool = False, is_correction: bool = False) -> Form | None:
    plain = normalise(sentences.own_words(clause))
    if len(clause) > _MAX_CLAUSE or LEXICON["about this task"].search(plain):
        return None
    if LEXICON["left undone"].search(plain) or LEXICON["done wrongly"].search(plain):
        return "complaint"
    if is_question and not LEXICON["asks politely"].search(plain):
        return None  # To ask about something is not to ask for it.
    if LEXICON["rule of order"].search(plain):
        return "rule"
    if LEXICON["looks or mends"].search(plain):
        return None
    if LEXICON["rule"].search(plain):
        return "rule"
    if LEXICON["order"].search(plain):
        return "rule" if is_correction else "order"
    return "complaint" if is_correction and not is_question else "remark"


def _is_telling(term: str) -> bool:
    return is_number(term) or (len(term) > 1 and term not in _light())


def _term(topic: str) -> str:
    """Make the term that stands for a topic. It ends in a digit, so that it has no stem and is no other word."""
    return f"{letters(topic)}0"


@cache
def _tagged(tag: str) -> Claims:
    return frozenset(_term(each.name) for each in LEXICON.tagged(tag))


@cache
def _routine() -> Claims:
    return _tagged("routine").union(IN_A_TOPIC.terms, terms(" ".join(LEXICON.words["routine"])))


@cache
def _light() -> Claims:
    return frozenset(terms(" ".join(LEXICON.words["light"])))


@cache
def _light_chinese() -> re.Pattern[str]:
    """Match a light word, or in its one group a routine word, which is set apart as a term of its own."""
    light = "|".join(sorted(LEXICON.words["light_zh"], key=len, reverse=True))
    return re.compile(f"({'|'.join(word for word in LEXICON.words['routine'] if not word.isascii())})|{light}")
