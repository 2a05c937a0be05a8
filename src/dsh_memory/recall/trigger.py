"""Whether a prompt calls for recall unasked: by a signal and a subject, or by an error or an identifier in it."""

from datetime import date

from msgspec import Struct

from ..language import corrections, marks, signals
from ..language.fillers import IN_A_PROMPT
from ..language.terms import letters, normalise, terms
from . import query

_MAX_PROMPT = 4000  # Of a longer one, only the ends are the person's own words.
_LEAST_SUBJECT = 3  # Bytes: three letters, or one Chinese character.


class Decision(Struct):
    trigger: bool
    reasons: list[str]
    has_subject: bool
    subject: str  # The prompt without its signals.
    is_cued: bool = False  # Whether a signal calls for recall, and not only its content.
    identifiers: tuple[str, ...] = ()


def decide(prompt: str, today: date) -> Decision:
    """Say whether a prompt calls for recall, why, and what to look for."""
    if len(prompt) > _MAX_PROMPT:
        prompt = f"{prompt[: _MAX_PROMPT // 2]}\n{prompt[-_MAX_PROMPT // 2 :]}"
    subject = normalise(prompt)
    reasons = [signal.name for signal in signals.LEXICON.tagged("signal") if signal.regex.search(subject)]
    if "correction" in reasons and not corrections.detect(prompt).signs:
        reasons.remove("correction")
    for signal in signals.LEXICON.tagged("not the subject"):
        subject = signal.regex.sub(" ", subject)
    asked = query.parse(subject, today)
    is_dated = bool(asked.spans) and _names_past_day(subject, today)
    if is_dated:
        reasons.append("dated-reference")
    has_subject = is_dated or _names_something(asked.words)
    is_cued, identifiers = bool(reasons) and has_subject, tuple(marks.identifiers(prompt))
    content = {"error": marks.error_lines(prompt), "identifier": identifiers}
    reasons += [name for name, found in content.items() if found]
    # Normalising has taken from the identifiers the case by which they are split.
    subject = " ".join([subject, *identifiers])
    return Decision(is_cued or any(content.values()), reasons, has_subject, subject, is_cued, identifiers)


def _names_past_day(text: str, today: date) -> bool:
    text = query.LEXICON["line with a timestamp"].sub(" ", text)
    spans = query.parse(query.LEXICON["weekday on either side"].sub(" ", text), today).spans
    return any(span.last < today.toordinal() for span in spans)


def _names_something(words: list[str]) -> bool:
    left = [word for word in IN_A_PROMPT.cut(" ".join(words)).split() if terms(word)]
    return len(letters("".join(left)).encode()) >= _LEAST_SUBJECT
