"""This module takes secrets out of text before it is archived, excerpted, shown or sent.

After changing what counts as a secret, raise `READING` in `sessions/revision.py`, so that the archive is masked again.
"""

from .secrets import Span, by_company, by_name, by_place, by_shape

MARK = "[redacted]"
_SHORTEST = 6  # No shorter text holds both a secret and a sign of one.


def redact(text: str) -> str:
    """Return a text with `[redacted]` in place of everything that looks like a secret."""
    return marked(text, secrets_in(text))


def secrets_in(text: str) -> list[Span]:
    """Return where the secrets of a text lie, in order and without overlaps."""
    if len(text) < _SHORTEST:
        return []
    lower = text.replace("İ", "I").lower()  # That is the only letter which would become two, and shift the rest.
    spans: list[Span] = []
    for start, end in sorted(
        span for way in (by_shape, by_place, by_name, by_company) for span in way.find(text, lower)
    ):
        if spans and start <= spans[-1][1]:
            spans[-1] = spans[-1][0], max(end, spans[-1][1])
        elif text[start:end] != MARK:
            spans.append((start, end))
    return spans


def marked(text: str, spans: list[Span]) -> str:
    """Return a text with `[redacted]` in place of each of these spans."""
    if not spans:
        return text
    starts, ends = [0, *(end for _, end in spans)], [*(start for start, _ in spans), len(text)]
    return MARK.join(text[start:end] for start, end in zip(starts, ends, strict=True))
