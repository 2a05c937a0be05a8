"""Read a model's reply. Slips in its JSON are forgiven, but nothing is taken from a list that was cut off."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from msgspec import Struct

from ..base.errors import ModelFailed
from ..base.text import one_line, well_formed
from ..vault.memory import TYPES, Type
from .fact import Fact

MAX_FACTS = 50
_MAX_REPLY = 200_000  # Characters.
_MAX_LISTS = 20

_THINKING = "think|thinking|thought|reasoning"
_OPENS_THINKING = re.compile(rf"(?i)<(?:{_THINKING})>|\[think\]|<\|channel\|>analysis")
_ENDS_THINKING = re.compile(rf"(?i)</(?:{_THINKING})>|\[/think\]|<\|channel\|>final")
_OPENS_JSON = re.compile(r'(?:```\w*\s*)?[{\[]\s*["{]')
_START = re.compile(r"""(?i)\b(memories|corrections)["'”]?\s*:\s*(?=\[)""")
# A list's closing bracket, and not one within a text: the object closes after it, or goes on to another key.
_END = re.compile(r"""[}\[][\s,]*(?://.*\s*)?\](?=\s*(?:[}`]|,\s*(?:["'}]|$)|$))""")


class Reply(Struct):
    facts: list[Fact]
    problems: list[str]  # Why any item was passed over.
    corrections: list[Any]  # As the model gave them, unchecked.


def parse(reply: str) -> Reply:
    """Read a model's reply. Raises ModelFailed."""
    answer = _without_thinking(reply)
    if not answer:
        raise ModelFailed("the model gave no answer, or only reasoning; raise distill.maxTokens or use another model")
    if len(answer) > _MAX_REPLY:
        raise ModelFailed(f"the model's reply has more than {_MAX_REPLY:,} characters")
    answer = _in_the_asked_shape(answer)
    items = _list_under("memories", answer)
    if items is None:
        raise ModelFailed(
            'the model\'s reply is not a whole {"memories": […]} object; if it was cut off, raise distill.maxTokens'
        )
    read = [*map(_fact, items[:MAX_FACTS])]
    problems = ["the model gave a memory without a quote or without text" for fact in read if fact is None]
    if len(items) > MAX_FACTS:
        problems.append(f"the model gave more than {MAX_FACTS} memories at once")
    return Reply([*filter(None, read)], problems, _list_under("corrections", answer) or [])


def _without_thinking(reply: str) -> str:
    """Drop the reasoning before an answer, whose drafts do not count. A tag within the JSON is the person's text."""
    answer = reply.lstrip("\ufeff").strip()
    # Some servers put the opening tag into the prompt, so that the reply has only the closing one.
    while not _OPENS_JSON.match(answer) and (end := _ENDS_THINKING.search(answer)):
        answer = answer[end.end() :].strip()
    return answer if _OPENS_JSON.match(answer) else _OPENS_THINKING.split(answer)[0].strip()


def _in_the_asked_shape(answer: str) -> str:
    """Take a bare list for the list of memories, and an object that has at most corrections for an empty one."""
    try:
        value = json.loads(answer.strip("`").removeprefix("json"))
    except (ValueError, RecursionError):
        return answer
    if isinstance(value, list):
        return json.dumps({"memories": value})
    if isinstance(value, dict) and value.keys() <= {"memories", "corrections"} and not value.get("memories"):
        return json.dumps(value | {"memories": []})
    return answer


def _list_under(key: str, answer: str) -> list[Any] | None:
    """Return the list under a key, or None if there is none or it was cut off.

    Models put remarks around their answer, and a remark may repeat the empty answer or the form in the prompt. So
    the list with the most facts wins, and then the longest.
    """
    lists = [items for name, items in islice(_lists(answer), _MAX_LISTS) if name == key]
    whole = [each for each in reversed(lists) if each is not None]
    best = max(whole, key=lambda items: (sum(_fact(item) is not None for item in items), len(items)), default=None)
    return None if None in lists and not best else best


def _lists(answer: str) -> Iterator[tuple[str, list[Any] | None]]:
    """Give each of our keys with its list, or with None if that is not whole."""
    position = 0
    while start := _START.search(answer, position):
        try:
            value, position = json.JSONDecoder(strict=False).raw_decode(answer, start.end())
        except (ValueError, RecursionError):
            following = _START.search(answer, start.end())
            position = following.start() if following else len(answer)
            value = _repaired(answer[start.end() : position])
        yield start[1].lower(), value if isinstance(value, list) else None


def _repaired(text: str) -> object:
    """Mend a list's JSON up to its closing bracket. Without one the library would close a fact that was cut off."""
    import json_repair

    closings = [*_END.finditer(text)]
    whole = next((each for each in closings if text.count("[", 0, each.end()) <= text.count("]", 0, each.end())), None)
    try:
        return json_repair.loads(text[: whole.end()]) if whole else None
    except (ValueError, RecursionError):
        return None


def _fact(item: Any) -> Fact | None:
    if not isinstance(item, dict):
        return None
    keys = ("action", "name", "description", "type", "body", "quote")
    action, name, description, kind, body, quote = (
        well_formed(value).strip() if isinstance(value := item.get(key), str) else "" for key in keys
    )
    if not quote.strip(".…") or not (description or body):
        return None
    known: Type = next((each for each in TYPES if each == kind.lower()), "project")
    return Fact(name, one_line(description or body), known, body or description, quote, action=action.lower())
