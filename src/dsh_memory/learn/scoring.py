"""Score each sentence of a message for how surely it is meant to last, by its cues and by the fitted weights."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from ..language import sentences, voices
from ..language.cues import LEXICON, cues_in
from ..language.lexicon import Pattern
from ..language.terms import normalise
from ..language.voices import Sentence
from . import likelihood

PROPOSE = 0.5  # The least score at which a sentence is proposed,
SAVE = 0.9  # and at which it is saved.
ALMOST_SAVE = SAVE - 0.05

# The likelihood that it takes to save a sentence, and to propose one. They were set by cross-validation.
_SURE = 0.8
_WITHOUT_A_CUE, _WITH_A_CUE = 0.6, 0.35
_STRONG_CUE = 0.75
_RAMBLING = 25  # Words, or Chinese characters.
MAX_SENTENCE = 500


class WeighedSentence(NamedTuple):
    """A sentence, with what speaks for and against keeping it."""

    sentence: Sentence
    plain: str  # Normalised and without quotes; empty if the words are not the person's own.
    features: likelihood.Features  # Empty for a question or a what-if.
    weight: float = 0  # Of its cues, less its doubts.
    is_doubted: bool = False
    length: int = 0

    @property
    def by_weights(self) -> float:
        """This is the likelihood that the weights alone give it, from 0 to 1."""
        return likelihood.of(self.features) if self.features else 0

    @property
    def score(self) -> float:
        """Cues and weights check each other: a cue fires in many a mere task, and the weights know no grammar."""
        if not self.features:
            return 0
        likely = self.by_weights
        if self.weight >= SAVE:
            if LEXICON["opens as a rule"].search(self.plain) or (likely >= _SURE and self.length < _RAMBLING):
                return self.weight
        elif likely < self._least_likelihood() or self._is_one_piece_of_work():
            return 0
        return PROPOSE + (ALMOST_SAVE - PROPOSE) * likely

    def _is_one_piece_of_work(self) -> bool:
        """Tell whether it only orders one thing made. A rule may be that thing, and "each time" makes it a habit."""
        lasting = ("a rule is asked for", "every time", "later on", "always or ever, after the verb")
        if any(f"cue {name}" in self.features for name in lasting):
            return False
        return bool(LEXICON["one piece of work"].search(self.plain))

    def _least_likelihood(self) -> float:
        if self.weight < PROPOSE:
            return _SURE if self.is_doubted else _WITHOUT_A_CUE
        return _WITH_A_CUE


@lru_cache(maxsize=256)  # With a model, a message is looked at before the call, for each fact, and by the cues.
def weigh(message: str) -> tuple[WeighedSentence, ...]:
    """Find the cues, doubts and features of each sentence of a message."""
    return tuple(_weigh(message))


def _weigh(message: str) -> Iterator[WeighedSentence]:
    found = [*voices.sentences_of(message)]
    own = {
        each: normalise(sentences.own_words(each.text))
        for each in found
        if each.voice != "pasted" and len(each.text) <= MAX_SENTENCE
    }
    parsed = {each: likelihood.parse(plain) for each, plain in own.items()}
    sentences_with = Counter(kind for each in parsed.values() for kind in {*each.kinds})
    for sentence in found:
        plain, asks = own.get(sentence, ""), sentence.voice == "question"
        if not plain or sentence.voice == "what-if" or (asks and not LEXICON["request"].search(plain)):
            yield WeighedSentence(sentence, plain, {})
            continue
        cues = cues_in(plain, "counts in a request" if asks else "cue")
        doubts = [doubt for doubt in LEXICON.tagged("doubt") if doubt.regex.search(plain)]
        weight = _weight(cues, doubts, asks)
        names = [*(each.name for each in (*cues, *doubts)), sentence.voice]
        around = {kind for kind, times in sentences_with.items() if times > 1 or kind not in parsed[sentence].kinds}
        features = likelihood.features(parsed[sentence], names, weight, around, len(found))
        yield WeighedSentence(sentence, plain, features, weight, bool(doubts), len(parsed[sentence].words))


def _weight(cues: list[Pattern], doubts: list[Pattern], asks: bool) -> float:
    if not cues:
        return 0
    weight = min(1.1, sum(cue.weight for cue in cues))
    if all(cue.name != "reply language" for cue in cues):  # That one is often tacked on to a task, and still holds.
        weight = max(0, weight - sum(doubt.weight for doubt in doubts))
    # However many weak cues there are, they do not make a statement unmistakable.
    if asks or max(cue.weight for cue in cues) < _STRONG_CUE:
        return min(weight, ALMOST_SAVE)
    return weight
