"""Cheap signs before and after a model: which messages it is asked about, and how far each of its facts is believed."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from ..evidence import cite
from ..evidence.cite import Found
from ..language import corrections, voices
from ..language.cues import LEXICON
from ..language.foreign import is_foreign
from ..language.sentences import overlap
from ..sessions.session import Event
from . import cues, likelihood
from .fact import UNSURE, Fact
from .scoring import MAX_SENTENCE, WeighedSentence, weigh

# Likelihoods that a sentence is worth keeping. One of which the weights know nothing has about 0.03.
_TASK = 0.025
_LIKELY = 0.3
# Of so many messages that are not likely, a model that tells things apart keeps far less than half.
_ENOUGH_TO_JUDGE = 6


def is_candidate(event: Event) -> bool:
    """Tell whether a person's message may hold something lasting, or a correction. Most plain orders hold neither."""
    if any(_likelihood(each) and not _is_task(each) for each in weigh(event.text)):
        return True
    return bool(corrections.detect(event.text).signs)


class Screen:
    """It follows one model through one run, to notice if the model keeps nearly everything."""

    def __init__(self) -> None:
        self._unlikely_shown = self._unlikely_kept = 0

    def check(self, facts: Sequence[Fact], shown: Sequence[Event], events: list[Event]) -> tuple[list[Fact], list[str]]:
        """Return the facts that go on to the judge, and why each of the others does not."""
        placed = [replace(fact, found=cite.find(fact.quote, events)) for fact in facts]
        quoted = {fact.found.event.seq for fact in placed if fact.found}
        unlikely = {event.seq for event in shown if _best(weigh(event.text)) < _LIKELY}
        self._unlikely_shown += len(unlikely)
        self._unlikely_kept += len(unlikely & quoted)
        kept, problems = [], []
        for fact in placed:
            if fact.found is None:
                kept.append(fact)  # The judge refuses it.
                continue
            stated = [*_stated(fact.found)]
            if problem := self._problem(stated):
                problems.append(problem)
            else:
                kept.append(self._with_doubts(fact, fact.found, stated))
        return kept, problems

    @property
    def _keeps_everything(self) -> bool:
        return self._unlikely_shown >= _ENOUGH_TO_JUDGE and 2 * self._unlikely_kept > self._unlikely_shown

    def _problem(self, stated: list[WeighedSentence]) -> str:
        if stated and all(map(_is_task, stated)):
            return "the quote reads as the task at hand"
        if self._keeps_everything and _best(stated) < _LIKELY:
            return "the model keeps most of what it is shown, and nothing else speaks for this"
        return ""

    def _with_doubts(self, fact: Fact, found: Found, stated: list[WeighedSentence]) -> Fact:
        if found.event.role != "human":
            return fact
        is_doubted = any(each.is_doubted for each in stated) and _best(stated) < _LIKELY
        of_cues = (each.found.span for each in cues.facts(found.event) if each.found)
        return replace(
            fact,
            doubt=UNSURE if is_doubted or self._keeps_everything else "",
            gives_way=any(overlap(span, found.span) for span in of_cues),
        )


def _stated(found: Found) -> Iterator[WeighedSentence]:
    """Give the statements that a person's quote touches. The judge deals with any other kind of quote."""
    if found.event.role == "human" and voices.voice_of(found.event.text, found.span) == "statement":
        for each in weigh(found.event.text):
            if overlap((each.sentence.start, each.sentence.end), found.span):
                yield each


def _is_task(weighed: WeighedSentence) -> bool:
    """Tell whether both the form of a sentence and the weights say that it is about the work at hand."""
    has_the_form = weighed.is_doubted or LEXICON["opens as a task"].search(weighed.plain)
    return bool(has_the_form) and _likelihood(weighed) < _TASK


def _best(weighed: Iterable[WeighedSentence]) -> float:
    return max(map(_likelihood, weighed), default=0)


def _likelihood(weighed: WeighedSentence) -> float:
    """Return a sentence's likelihood. One that the weights cannot read is neither a task nor likely."""
    sentence = weighed.sentence
    if len(sentence.text) > MAX_SENTENCE or (sentence.voice != "pasted" and is_foreign(sentence.text)):
        return _TASK
    return likelihood.of(weighed.features) if weighed.features else 0
