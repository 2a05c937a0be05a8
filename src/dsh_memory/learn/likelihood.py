"""How likely a sentence is to be worth keeping: a logistic model over its words, their kinds and its cues.

`benchmarks/fit_weights.py` makes `weights.json`, and must be run again when what a feature means changes.
"""

import math
import re
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from itertools import pairwise
from typing import NamedTuple

import msgspec

from ..language.lexicon import Lexicon
from ..language.terms import CJK, stem

Features = dict[str, float]
Words = tuple[str, ...]

_LONGEST = 4  # Words, or Chinese characters, in a phrase that has a kind.
# The weights were fitted on words cut in this way, with punctuation, so the tokenizer cannot stand in for it.
_WORD = rf"[{CJK}]|[a-z]+|\d+|[,:?!]"
_ADDRESS = r"(?a)https?://\S+|@[\w./-]+|(?<![\w-])[\w-]*[/\\][\w./\\-]+|(?<![\w-])[\w-]+\.[a-z]{2,4}\b"


class Parsed(NamedTuple):
    words: Words
    kinds: list[str]


def of(found: Features) -> float:
    """Return the likelihood, from 0 to 1, that a sentence with these features is worth keeping."""
    weights = _weights()
    return 1 / (1 + math.exp(-sum(weights.get(name, 0) * value for name, value in found.items())))


def features(parsed: Parsed, cues: Iterable[str], weight: float, around: set[str], sentences: int) -> Features:
    """Describe a sentence to the model. `around` has the kinds of word in the rest of its message.

    The larger a feature's value, the fewer examples it takes to give it weight. So the cues, which are known to mean
    something, lead, and single words follow.
    """
    words, kinds = parsed
    stems = ["0" if word.isdecimal() else stem(word) for word in words]
    pairs = (f"{kind} > {later}" for place, kind in enumerate(kinds) for later in kinds[place + 1 : place + 3])
    opening = (f"^ > {kind}" for kind in _phrases().get(_phrase_at(words, 0), ()))
    size = min(6, len(words).bit_length())
    return {
        "bias": 3,  # Large, so that fitting does not hold it near nought as it does the rest.
        f"size {size}": 0.5,
        f"sentences {min(5, sentences.bit_length())}": 0.5,
        "cues weigh": 2.5 * weight,
        f"cues weigh, size {size}": 2 * weight,
        **{f"cue {name}": 1.5 for name in cues},
        **_spread("word", [*stems, *map(" ".join, pairwise(["^", *stems]))], 4.9),
        **_spread("kind", [*kinds, *pairs, *opening], 2.8),
        **_spread("around", around, 1.7),
    }


def parse(plain: str) -> Parsed:
    """Cut a normalised sentence into words, and look up their kinds."""
    words = _words(plain)
    return Parsed(words, _kinds_of(words))


def _spread(group: str, names: Iterable[str], strength: float) -> Features:
    """Share one strength among some features, so that a long sentence does not win by its length."""
    distinct = {f"{group} {name}" for name in names}
    return dict.fromkeys(distinct, strength / math.sqrt(len(distinct) + 8))


def _words(plain: str) -> Words:
    return tuple(re.findall(_WORD, re.sub(_ADDRESS, " address ", plain).replace("'", "")))


def _kinds_of(words: Words) -> list[str]:
    found: list[str] = []
    place = 0
    while place < len(words):
        phrase = _phrase_at(words, place)
        found += _phrases().get(phrase, ())
        place += len(phrase) or 1
    return found


def _phrase_at(words: Words, place: int) -> Words:
    known = _phrases()
    return next((phrase for size in range(_LONGEST, 0, -1) if (phrase := words[place : place + size]) in known), ())


@cache
def _phrases() -> dict[Words, list[str]]:
    found: dict[Words, list[str]] = {}
    for kind, phrases in Lexicon("kinds.toml").words.items():
        for words in dict.fromkeys(map(_words, phrases)):
            found.setdefault(words, []).append(kind)
    return found


@cache
def _weights() -> Features:
    return msgspec.json.decode(files(__package__).joinpath("weights.json").read_bytes(), type=Features)
