"""Cheap signs before and after a model: which messages it is asked about, and how far each of its facts is believed."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from ..evidence.cite import Found
from ..language import agreement, corrections, voices
from ..language.cues import LEXICON
from ..language.foreign import is_foreign
from ..language.sentences import overlap
from ..sessions.session import Event
from . import cues, likelihood
from .fact import UNSURE, Fact
from .reliability import Conduct
from .scoring import MAX_SENTENCE, WeighedSentence, weigh

# Likelihoods that a sentence is worth keeping. One of which the weights know nothing has about 0.03.
_TASK = 0.025
UNLIKELY, _LIKELY = 0.05, 0.3


def promise_of(event: Event) -> float | None:
    """Return the likelihood of a message's best sentence, or None if a model need not be asked about the message.

    It is asked about whatever may hold something lasting, or a correction. Most plain orders hold neither.
    """
    if event.role != "human" or not event.is_evidence:
        return None
    weighed = weigh(event.text)
    if any(_likelihood(each) and not _is_task(each) for each in weighed) or corrections.detect(event.text).signs:
        return _best(weighed)
    return None


class Answer:
    """A model's facts of one window, beside what the cues find in the same words."""

    def __init__(self, facts: Sequence[Fact], opening: int | None) -> None:
        """`opening` is the seq of the session's first message, of which the cues take less."""
        self.facts = facts
        quoted = {fact.found.event.seq: fact.found.event for fact in facts if fact.found}
        self._cued = {seq: cues.facts(event, opens_session=seq == opening) for seq, event in quoted.items()}

    @property
    def rests_on_the_model(self) -> bool:
        """Whether any fact has a real quote that the cues alone would not save."""
        return any(fact.found and not self._is_saved_by_cues(fact.found) for fact in self.facts)

    def check(self, conduct: Conduct) -> tuple[list[Fact], list[str]]:
        """Return the facts that go on to the judge, and why the others do not."""
        if conduct.has_failed:
            return [], [conduct.failure]
        kept, problems = [], []
        for fact in self.facts:
            if fact.found is None:
                kept.append(fact)  # The judge refuses it.
                continue
            stated = [*_stated(fact.found)]
            if problem := _problem(stated, conduct) or self._loss(fact.found):
                problems.append(problem)
                continue
            if fact.found.event.role != "human":
                kept.append(fact)
                continue
            is_doubted = any(each.is_doubted for each in stated) and _best(stated) < _LIKELY
            is_unproven = conduct.keeps_too_much or not (conduct.is_tried or self._is_saved_by_cues(fact.found))
            doubt = UNSURE if is_doubted or is_unproven else ""
            kept.append(replace(fact, doubt=doubt, gives_way=bool(self._of_cues(fact.found))))
        return kept, problems

    def _loss(self, found: Found) -> str:
        """Say so if the cues find a rule in these words that no fact keeps. The cues would pass over all of them."""
        beside = [each for each in self.facts if each.found and each.found.event.seq == found.event.seq]
        kept = "\n".join(f"{each.description} {each.body}" for each in beside)
        if any(agreement.drops_a_rule(kept, each.body) for each in self._of_cues(found)):
            return "the person's own words are kept in its place: it leaves out a part of them"
        return ""

    def _is_saved_by_cues(self, found: Found) -> bool:
        return any(not each.doubt for each in self._of_cues(found))

    def _of_cues(self, found: Found) -> list[Fact]:
        return [each for each in self._cued[found.event.seq] if each.found and overlap(each.found.span, found.span)]


def _problem(stated: list[WeighedSentence], conduct: Conduct) -> str:
    if stated and all(map(_is_task, stated)):
        return "the quote reads as the task at hand"
    if conduct.keeps_too_much and _best(stated) < _LIKELY:
        return "the model keeps too much of what it is shown, and nothing else speaks for this"
    return ""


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
