"""Whether two short texts say the same, say the opposite, or are about the same thing, as far as words can show."""

import re
from functools import lru_cache
from typing import NamedTuple

from ..recall.terms import normalise, terms

# Words that frame a statement and are not what it is about.
_FRAME = frozenset(
    terms(
        """always never not no don doesn didn isn aren won shouldn use used prefer preference want like need must avoid
        remember note user person project repo repository codebase team decided instead rather only every now anymore
        longer ever going forward future make sure keep let said told wrong ok okay yes thing way one stop without"""
    )
)
_CJK_FRAME = re.compile(
    "以后|以後|今后|一律|永远|永遠|始终|记住|記住|我们|我們|用户|决定|決定|使用|改用|必须|必須|应该|项目|專案|仓库|"
    "这个|這個|这样|這樣|那样|不对|我说的是|不要|不是|不能|禁止|偏好|希望|要求|[请請的了吧都要再我你用是不别別]"
)
_CLAUSE = re.compile(r"[,;:!?。、()\n—]|\.(?:\s|$)| - |\b(?:but|because|so|since)\b|但是|因为|因為")
_NEGATION = re.compile(
    r"\b(?:not(?! only)|no(?=\s\w)|never|without|avoid\w*|stop|cannot|dont|instead of|rather than|dislikes?|hates?|nor)\b"
    r"|n't\b|(?<![特区區分识識级級类類])[别別]|不(?![同断斷仅僅过過错錯对對])|[没沒]有|禁止|严禁|嚴禁|避免|勿|而非"
)
_NEGATED_SUBJECT = re.compile(
    r"\b(?:forbidden|banned|prohibited|disallowed|gone|deprecated|off.limits|(?:not|never) (?:be )?(?:allowed|used))\b"
)
_OVER = re.compile(r"(\bprefer\w* .{1,60}?) (?:over|to(?! \w+ \w))\b")
_NUMBER = re.compile(r"(?<![a-z\d.])\d+(?:\.\d+)*")
_IDENTIFIER = re.compile(
    r"`([^`\n]+)`|(--?[a-z][\w-]+(?<=\w)|[\w.~:-]*[/\\][\w./\\-]*\w|\w[\w-]+(?:[._]\w{2,})+|[a-z]+[A-Z]\w*|[A-Za-z]+\d\w*)",
    re.ASCII,
)
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][A-Za-z]+|(?<=[^\x00-\x7f]) ?[A-Za-z]{2,}")
_USED = re.compile(r"\b(?:uses?|using|prefers?|runs?) (?:only |the |an? )?([a-z][\w+#-]+)", re.IGNORECASE)
_DETAIL = re.compile(
    r"(?<![\w~/.])\.?/?(?:[\w.-]+/)+[\w-]+\.[a-z]\w{0,4}\b|\b(?:src|app|lib|packages|services)/\w|\bport \d+|localhost:\d+"
    r"|端口 ?\d+|\d+ ?端口|\b(?:this|our) (?:repo|repository|project|codebase)\b|(?:这个|這個|本)(?:项目|專案|仓库)",
    re.IGNORECASE,
)


class _Reading(NamedTuple):
    words: frozenset[str]  # All terms but numbers.
    subject: frozenset[str]  # Those that are not framing.
    negated: frozenset[str]
    affirmed: frozenset[str]
    numbers: frozenset[str]


def subject(text: str) -> frozenset[str]:
    return _read(text).subject


def same(one: str, other: str) -> bool:
    """Cautious: one word more may be framing, but one word in place of another is a different fact."""
    a, b = _read(one), _read(other)
    nested = a.subject <= b.subject or b.subject <= a.subject
    close = nested and len(a.subject & b.subject) >= 0.75 * len(a.subject | b.subject) > 0
    return close and a.numbers == b.numbers and not _opposed(a, b)


def contradicts(new: str, old: str) -> bool:
    a, b = _read(new), _read(old)
    overlap = _overlap(a.subject, b.subject)
    renumbered = bool(a.numbers and b.numbers) and a.numbers != b.numbers
    return (_opposed(a, b) and overlap >= 0.5) or (renumbered and overlap > 0.6)


def same_subject(new: str, old: str) -> bool:
    a, b = _read(new), _read(old)
    return _overlap(a.subject, b.subject) >= 0.5 or _overlap(a.words, b.words) > 0.5 or _opposed(a, b)


def restates(text: str, memory: str) -> bool:
    """Whether a text repeats a memory, in whatever other words it is wrapped."""
    a, b = _read(text), _read(memory)
    return _overlap(a.subject, b.subject) >= 0.5 and a.numbers <= b.numbers and not _opposed(a, b)


def disagreement(claim: str, quote: str, context: str) -> str:
    """Why a claim goes beyond the quote and the text it came from; empty if it does not."""
    said, known = _read(quote), normalise(context)
    known_terms = _read(context).words | _read(context).subject
    if _overlap(_read(claim).subject, said.subject) < 0.3:
        return "it has too few words in common with the quote"
    for sentence in re.split(r"(?<=[.!?])\s+|[。！？;；\n]", claim):
        reading = _read(sentence)
        if len(reading.subject) > 1 and len(reading.subject & known_terms) < 0.3 * len(reading.subject):
            return "part of it is not in what was said"
    if _opposed(_read(claim), said):
        return "it negates what the quote affirms, or the reverse"
    missing = sorted(_read(claim).numbers - _read(context).numbers)
    for found in _IDENTIFIER.finditer(claim):
        word = found[1] or found[2]
        is_prose = re.fullmatch(r"[a-z]+/[a-z]+", word) or claim[: found.start()][-1:].isalpha()
        if not is_prose and normalise(word) not in known:
            missing.append(word)
    names = [*_NAME.findall(claim), *_USED.findall(claim)]
    missing += [name.strip() for name in names if not subject(name) <= known_terms]
    return f"the person did not say {missing[0][:60]!r}" if missing else ""


def project_details(text: str) -> bool:
    return bool(_DETAIL.search(text))


def _overlap(one: frozenset[str], other: frozenset[str]) -> float:
    return len(one & other) / max(1, min(len(one), len(other)))


def _opposed(a: _Reading, b: _Reading) -> bool:
    """Whether what one text rules out is, for the other, only affirmed.

    It is enough that they rule out something in common, since word order moves the rest in and out of a "not".
    """
    ruled_out_by_one = (a.negated - a.affirmed) & (b.affirmed - b.negated) or (b.negated - b.affirmed) & (
        a.affirmed - a.negated
    )
    return bool(ruled_out_by_one) and not a.negated & b.negated


@lru_cache(maxsize=1 << 14)
def _read(text: str) -> _Reading:
    plain = _OVER.sub(r"\1 not", normalise(text))
    negated: set[str] = set()
    affirmed: set[str] = set()
    for clause in _CLAUSE.split(plain):
        negation = _NEGATION.search(clause)
        cut = 0 if _NEGATED_SUBJECT.search(clause) else negation.start() if negation else len(clause)
        affirmed |= _content(clause[:cut])
        negated |= _content(clause[cut:])
    words = frozenset(term for term in terms(plain) if not term.isdigit())
    numbers = frozenset(_NUMBER.findall(plain))
    return _Reading(words, frozenset(negated | affirmed) - numbers, frozenset(negated), frozenset(affirmed), numbers)


def _content(text: str) -> set[str]:
    return set(terms(_CJK_FRAME.sub(" ", text))) - _FRAME
