"""What a model is shown: a person's candidate messages, each after the end of the reply that it answers."""

import json
from collections.abc import Iterable, Iterator
from importlib.resources import files
from itertools import groupby

from msgspec import Struct

from ..base.redact import redact
from ..base.text import clip, tokens
from ..language import voices
from ..language.terms import terms
from ..sessions.session import Event
from ..vault.memory import Memory
from .cursor import Position
from .screening import UNLIKELY, promise_of

SYSTEM = files(__package__).joinpath("distil.md").read_text("utf-8")
RELATED_TOKENS = 500

# These are in characters. The person's own words go whole, and the rest is only there to make sense of them.
_REPLY, _PASTE = 300, 200
_OVERLAP = 200  # Between the pieces of a long message, so that no sentence is only ever seen cut.
_MAX_EVENTS = 5000  # That one window holds in memory.


class Window(Struct):
    """A stretch of a session, and the lines in which one call shows the model what matters of it."""

    events: list[Event] = []
    shown: list[Event] = []  # The person's messages among the lines.
    unlikely: set[int] = set()  # The seq of those that hardly promise anything.
    lines: list[str] = []
    tokens: int = 0
    end: Position = Position()


def windows(events: Iterable[tuple[int, Event]], budget: int, offset: int = 0) -> Iterator[Window]:
    """Pack numbered events into windows of at most `budget` tokens, starting `offset` characters into the first."""
    window, reply = Window(), ""
    for number, event in events:
        if (promise := promise_of(event)) is not None:
            for text, rest in _lines(event, reply, budget, offset):
                if window.lines and window.tokens + tokens(text) > budget:
                    yield window
                    window = Window()
                window.events.append(event)
                window.shown.append(event)
                if promise < UNLIKELY:
                    window.unlikely.add(event.seq)
                window.lines.append(text)
                window.tokens += tokens(text)
                window.end = Position(number, rest) if rest else Position(number + 1)
        else:
            window.events.append(event)
            window.end = Position(number + 1)
        if event.is_evidence and not event.tool and event.role in ("human", "assistant"):
            reply = event.text if event.role == "assistant" else ""
        offset = 0
        if len(window.events) >= _MAX_EVENTS:
            yield window
            window = Window()
    if window.events:
        yield window


def whole(messages: list[Event]) -> Window:
    """Make one window of some short messages, whatever they promise."""
    return Window(messages, messages, lines=[_json({"role": "human", "text": each.text}) for each in messages])


def prompt(window: Window, memories: list[Memory]) -> str:
    """Write what the model is shown: the memories most related to a window, and then its messages."""
    said = {term for event in window.shown for term in terms(event.text[:20_000])}
    related, spent = [], 0
    for memory in sorted(memories, key=lambda each: (-len(said.intersection(terms(each.summary))), -each.time)):
        fields = {"name": memory.name, "type": memory.type, "description": memory.summary}
        line = _json(fields if memory.statement == memory.summary else fields | {"body": clip(memory.statement, 600)})
        spent += tokens(line)
        if spent > RELATED_TOKENS:
            break
        related.append(redact(line))
    return "\n".join(["Existing memories:", *(related or ["(none)"]), "", "New events:", *window.lines])


def _lines(event: Event, reply: str, budget: int, offset: int) -> Iterator[tuple[str, int]]:
    """Write a message as lines of JSON, which its text cannot break out of. Give with each the offset of the rest."""
    text, end = _with_pastes_cut(event.text), reply[-min(_REPLY, budget // 4) :].strip()
    lead = _json({"role": "assistant", "text": end}) + "\n" if end and not offset else ""
    while offset < len(text):
        piece = text[offset : offset + 4 * budget]
        while tokens(line := lead + _json({"role": "human", "text": piece})) > budget:
            lead, piece = ("", piece) if lead else ("", piece[: len(piece) * 9 // 10])
        is_last = offset + len(piece) >= len(text)
        offset += len(piece) - (0 if is_last else min(_OVERLAP, len(piece) // 3))
        lead = ""
        yield line, 0 if is_last else offset


def _with_pastes_cut(message: str) -> str:
    """Return a message with only the start and the end of each log, document or piece of code in it."""
    parts, done = [], 0
    for is_pasted, group in groupby(voices.sentences_of(message), lambda each: each.voice == "pasted"):
        lines = [*group]
        if is_pasted and len(lines) > 1:  # One very long line may have been dictated.
            start, end = lines[0].start, lines[-1].end
            parts += [message[done:start], clip(message[start:end], _PASTE)]
            done = end
    return "".join([*parts, message[done:]])


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
