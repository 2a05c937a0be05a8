"""Learning without a model: the person's own sentence, word for word, where its form says that it is meant to last."""

import re

from ..evidence.cite import Found
from ..evidence.mask import BLOCK
from ..recall.reading import subject
from ..recall.terms import normalise
from ..redact import MARK
from ..sessions.session import Event
from ..text import one_line
from ..vault.memory import MAX_DESCRIPTION, Type
from . import cue_table as table
from .agreement import project_details
from .fact import Fact, name_for
from .sentences import QUOTED, RETRACTION, Sentence, sentences

PROPOSE = 0.5
SAVE = 0.9
UNSURE = "it may be meant only for the task at hand"
REPLY_LANGUAGE = "reply-language"  # One name, so that asking for another language is seen as a change.

_MAX_SENTENCE = 500
_MAX_FACTS = 5  # Of one message. More than that is a specification, not a remark.
_REQUEST = re.compile(r"\b(?:can|could|would|will) you\b|\bplease\b|\bi thought\b|请|請|可以|能不能")


def facts(event: Event) -> list[Fact]:
    if event.role != "human" or not event.is_evidence:
        return []
    found: list[Fact] = []
    previous: Sentence | None = None
    corrects = False
    for sentence in sentences(event.text):
        if sentence.voice == "pasted" or len(sentence.text) > _MAX_SENTENCE:
            previous = None
            continue
        plain = _plain(sentence)
        corrects = corrects or bool(table.CORRECTION.search(plain))
        start, end, score = sentence.start, sentence.end, _score(sentence, plain)
        if RETRACTION.search(sentence.text):
            found = [fact for fact in found if previous and fact.found and fact.found.span[1] <= previous.start]
        if previous and previous.voice == "statement" and table.REMEMBER_THAT.search(plain):
            start, end, score = previous.start, previous.end, 1.0
        elif previous and score >= PROPOSE and _says_what_was_wrong(previous):
            start = previous.start
        if score >= PROPOSE and (fact := _fact(event, start, end, score, corrects)):
            found = [*(other for other in found if other.found and other.found.span[1] <= start), fact]
        previous = sentence
    return sorted(found, key=lambda fact: -fact.score)[:_MAX_FACTS]


def reply_language(text: str) -> str:
    request = table.REPLY_LANGUAGE.search(normalise(text))
    language = table.LANGUAGE.search(request[0]) if request else None
    return language[0] if language else ""


def _plain(sentence: Sentence) -> str:
    return normalise(QUOTED.sub("it", sentence.text)).replace("**", "")


def _score(sentence: Sentence, plain: str) -> float:
    asks = sentence.voice == "question"
    if sentence.voice == "what-if" or (asks and not _REQUEST.search(plain)):
        return 0
    cues = [cue for cue in table.CUES if (cue.in_questions or not asks) and cue.pattern.search(plain)]
    if not cues:
        return 0
    score = min(1.1, sum(cue.weight for cue in cues))
    if cues[0].pattern is not table.REPLY_LANGUAGE:
        score -= sum(doubt.weight for doubt in table.DOUBTS if doubt.pattern.search(plain))
    # However many weak cues there are, they do not make a statement unmistakable.
    return min(score, SAVE - 0.05) if asks or max(cue.weight for cue in cues) < 0.75 else score


def _says_what_was_wrong(sentence: Sentence) -> bool:
    plain = _plain(sentence)
    return bool(table.CORRECTION.search(plain)) and len(subject(table.CORRECTION.sub(" ", plain))) > 1


def _fact(event: Event, start: int, end: int, score: float, corrects: bool) -> Fact | None:
    quote = event.text[start:end]
    plain = normalise(quote)
    language = table.REPLY_LANGUAGE.search(plain)
    if language and not any(cue.pattern.search(plain) for cue in table.CUES[1:] if cue.weight >= SAVE):
        # It is usually tacked on to a task, which is not to be remembered with it.
        clauses = re.finditer(r"[^,，;；。]+", quote)
        clause = next((each for each in clauses if table.REPLY_LANGUAGE.search(normalise(each[0]))), None)
        words = clause[0].strip() if clause else quote
        exact = table.REPLY_LANGUAGE.search(words)
        quote = exact[0] if exact and not words.isascii() and not re.search("不|别|別", words) else words
        start += event.text[start:end].index(quote)
    # "Never do that" means nothing in another session.
    if MARK in quote or BLOCK in quote or not subject(quote) or quote.endswith((":", "：")):
        return None
    personal = (language or table.ABOUT_THE_PERSON.search(plain)) and not table.ABOUT_THE_PROJECT.search(plain)
    kind: Type = "user" if personal and not project_details(quote) else "feedback" if corrects else "project"
    return Fact(
        REPLY_LANGUAGE if language else name_for(quote),
        one_line(quote, MAX_DESCRIPTION),
        kind,
        quote,
        quote,
        found=Found(event, (start, start + len(quote))),
        score=round(score, 2),
        doubt="" if score >= SAVE else UNSURE,
    )
