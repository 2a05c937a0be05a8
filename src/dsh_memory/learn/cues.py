"""Learning without a model: the person's own sentence, word for word, where its form says that it is meant to last."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..base.redact import MARK
from ..base.text import one_line
from ..evidence.cite import Found
from ..evidence.mask import BLOCK
from ..language import corrections, sentences, voices
from ..language.cues import LEXICON, cues_in, is_about_the_person, is_brief, outlasts_a_brief, reply_language
from ..language.names import name_for
from ..language.statement_bounds import end_of, start_of
from ..language.statements import subject
from ..language.terms import normalise
from ..language.voices import Sentence
from ..sessions.session import Event
from ..vault.memory import MAX_DESCRIPTION, Type
from .cursor import CUES, Cursor, Position
from .fact import REPLY_LANGUAGE, UNSURE, Fact
from .scoring import ALMOST_SAVE, PROPOSE, SAVE, WeighedSentence, weigh
from .source import Batch, Unread

_MAX_FACTS = 5  # Of one message. More than that is a specification, not a remark.
_MAX_FOLLOWING = 50  # Sentences that one statement may go on for.
_BATCH = 200  # Facts, after which they are written.


class CueSource:
    """Cues as a source of facts. It costs nothing and cannot fail."""

    name = CUES

    def start(self, cursor: Cursor) -> Position:
        return cursor.of(self.name).position

    def estimate(self, unread: Unread) -> int:
        return 0

    def batches(self, unread: Unread) -> Iterator[Batch]:
        found: list[Fact] = []
        has_spoken = unread.start.events > 0  # A session is only read once the person has said something.
        for number, event in unread.events():
            found += facts(event, opens_session=not has_spoken)
            has_spoken |= event.role == "human"
            if len(found) >= _BATCH:
                yield Batch(Position(number + 1), found)
                found = []
        yield Batch(Position(unread.record.count), found)


class _Quote(NamedTuple):
    start: int
    end: int
    score: float


def facts(event: Event, *, opens_session: bool = False) -> list[Fact]:
    """Find the lasting statements in a person's message, in the order in which they were said."""
    if event.role != "human" or not event.is_evidence:
        return []
    weighed = weigh(event.text)
    # A script's later prompts may be a person's, since some editors send theirs through a host's SDK.
    in_brief = (event.scripted and opens_session) or is_brief(event.text, opens_session=opens_session)
    kept: list[_Quote] = []
    covered = 0  # Where the last statement ended.
    for number, each in enumerate(weighed):
        if not each.plain or each.sentence.start < covered:
            continue
        previous = weighed[number - 1].sentence if number and weighed[number - 1].plain else None
        if voices.retracts(each.sentence.text):
            kept = [other for other in kept if previous and other.end <= previous.start]
        if in_brief and not (outlasts_a_brief(each.plain) or LEXICON["keep that"].search(each.plain)):
            continue
        if quote := _quote(event.text, each, previous, weighed[number + 1 : number + _MAX_FOLLOWING]):
            covered = quote.end
            quote = _without_task(event.text, quote)
            if _stands_alone(event.text[quote.start : quote.end]):
                kept = [*(other for other in kept if other.end <= quote.start), quote]
    best = sorted(kept, key=lambda quote: -round(quote.score, 2))[:_MAX_FACTS]
    return [_fact(event, quote) for quote in sorted(best)]


def _quote(
    message: str, weighed: WeighedSentence, previous: Sentence | None, later: Sequence[WeighedSentence]
) -> _Quote | None:
    """Return the words that are worth keeping on account of one sentence, if any are."""
    sentence, plain = weighed.sentence, weighed.plain
    if previous and previous.voice == "statement" and LEXICON["keep that"].search(plain):
        # "Keep that in mind" is said of a passing observation as often as of a rule.
        return _Quote(previous.start, previous.end, 1.0 if LEXICON["says remember"].search(plain) else PROPOSE)
    score = weighed.score
    if score < PROPOSE:
        return None
    start = previous.start if previous and _says_what_was_wrong(previous) else start_of(sentence, previous)
    end = end_of(message, sentence, [each.sentence for each in later])
    opens_list = plain.endswith(":")
    if opens_list and any(each.score >= SAVE for each in later if each.sentence.end <= end):
        return None  # Its items stand by themselves.
    if opens_list or (later and LEXICON["disowns"].search(later[0].plain)):
        score = min(score, ALMOST_SAVE)
    return _Quote(start, end, score)


def _objects(text: str) -> bool:
    return corrections.objects(corrections.detect(text).signs)


def _says_what_was_wrong(sentence: Sentence) -> bool:
    return _objects(sentence.text) and len(corrections.subject_of(sentences.own_words(sentence.text))) > 1


def _without_task(message: str, quote: _Quote) -> _Quote:
    """Narrow a request for a reply language to its own words. It is usually tacked on to a task."""
    text = message[quote.start : quote.end]
    if [cue.name for cue in cues_in(normalise(text), "cue") if cue.weight >= SAVE] != ["reply language"]:
        return quote
    clauses = (text[start:end].strip().rstrip("。") for start, end in sentences.clauses(text))
    words = next(filter(reply_language, clauses), text)
    # Chinese often sets no comma between the task and the request.
    exact = LEXICON["reply language"].search(words)
    if exact and not words.isascii() and not LEXICON["refuses a language"].search(words):
        words = exact[0]
    start = quote.start + text.index(words)
    return _Quote(start, start + len(words), quote.score)


def _stands_alone(text: str) -> bool:
    """Tell whether a quote would mean anything in another session. "Never do that" would not."""
    is_whole = MARK not in text and BLOCK not in text and not text.endswith((":", "："))
    return is_whole and bool(subject(text))


def _fact(event: Event, quote: _Quote) -> Fact:
    text = event.text[quote.start : quote.end]
    kind: Type = "project"
    if is_about_the_person(text):
        kind = "user"
    elif _objects(event.text[: quote.end]):
        kind = "feedback"
    return Fact(
        REPLY_LANGUAGE if reply_language(text) else name_for(text),
        one_line(text, MAX_DESCRIPTION),
        kind,
        body=text,
        quote=text,
        found=Found(event, (quote.start, quote.end)),
        is_verbatim=True,
        is_named_on_purpose=False,
        score=round(quote.score, 2),
        doubt="" if quote.score >= SAVE else UNSURE,
    )
