"""This module finds what a person typed outside a prompt: in answer to a question, or after a slash command."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from ..base.text import digest
from .lines import parse
from .session import Carrier, Event

SAID = "#said"  # It ends the id of a person's words that lie inside a result or in the host's own record.

_MAX_COMMAS = 30  # In one option.
_SETTINGS = frozenset(
    "add-dir cd color config copy effort export fast login mcp model permission permissions resume theme".split()
)


def offered(question: object) -> list[str]:
    """Return a hash of every text in a question, or in its JSON. The model wrote these, whoever then picks one."""
    value = parse(question.encode(), dict[str, Any]) if isinstance(question, str) else question
    return [digest(text) for text in texts_in(value)]


def texts_in(value: object) -> Iterator[str]:
    """Yield the texts at any depth of a JSON value."""
    if isinstance(value, str) and value.strip():
        yield value.strip()
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from texts_in(each)


def beyond(answer: str, options: Sequence[str]) -> str:
    """Return what an answer has besides the options that were picked, which a host joins with commas."""
    parts = answer.strip().split(", ")
    while True:
        counts = range(min(len(parts), _MAX_COMMAS), 0, -1)
        picked = next((count for count in counts if digest(", ".join(parts[:count]).strip()) in options), 0)
        if not picked:
            return ", ".join(parts).strip()
        del parts[:picked]


def taken_out(result: Event, said: Sequence[str], *, scripted: bool = False) -> list[Event]:
    """Return a result without the words that a person typed, and then these words as an event of their own.

    A copy left in the result might be cut short in the archive, where `delete` would then not find it.
    """
    pieces = [*filter(None, said)]
    if not pieces:
        return [result]
    places, position = [], 0
    for words in pieces:
        forms = (words, json.dumps(words, ensure_ascii=False)[1:-1], json.dumps(words)[1:-1])
        if form := next((each for each in forms if each in result.text), None):
            start = result.text.rindex(form)
            places.append((start, start + len(form), position, position + len(words)))
        position += len(words) + 1
    carrier = Carrier(result.name, result.text_hash, tuple(places))
    name = f"{result.id or result.answers or result.seq}{SAID}"
    spoken = Event(result.seq, "human", "\n".join(pieces), name, result.time, scripted=scripted, carrier=carrier)
    return [result.without([place[:2] for place in places]), spoken]


def after_command(line: str) -> str:
    """Return the person's words in a whole line that opens with a slash command."""
    name, arguments, *_ = *line.split(maxsplit=1), "", ""
    return command_words(name, arguments)


def command_words(name: str, arguments: str) -> str:
    """Return a slash command's arguments, unless they are only a value for the host, as in `/model opus`."""
    is_value = name.strip().lstrip("/") in _SETTINGS and len(arguments.split()) == 1
    return "" if is_value else arguments.strip()
