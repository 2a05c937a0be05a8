"""This module edits our entries in a host's JSON settings, in the shape that Claude Code and Codex share."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from ...base.errors import Unreadable
from . import json_edit

SERVER = "dsh-memory"
Kept = list[list[str]]  # The places of a file's objects and lists that were there, empty, before `setup` filled them.
# Takes a file's text, whether we should be in it, and what is to be kept. It returns the new text.
Edit = Callable[[str, bool, Kept], str]

# -P keeps the project's own files from being imported in place of ours.
MODULE = ["-P", "-m", "dsh_memory"]
# For the hooks that run at every tool call: `-m` alone takes a third as long as starting Python. The path of a script
# would not do, because Python exits with 2 if that is missing, and a host then stops the call.
QUICKLY = ["-P", "-c", "from dsh_memory.__main__ import main; main()"]
_OURS = re.compile(r"dsh[_-]memory(?:\.exe|\.__main__ import main; main)?\W+hook\b")


def our_hooks(text: str) -> Iterator[tuple[str, int, int, Any]]:
    """Yield each of our hooks: its event, the number of its group, its number in that group, and its entry."""
    for event, groups in member(parsed(text), "hooks", dict).items():
        if not isinstance(groups, list):
            continue
        for number, group in enumerate(groups):
            if not isinstance(group, dict):
                continue
            for position, handler in enumerate(member(group, "hooks", list)):
                if isinstance(handler, dict) and _OURS.search(f"{handler.get('command')} {handler.get('args')}"):
                    yield event, number, position, handler


def with_hooks(text: str, handlers: dict[str, dict[str, Any]], kept: Kept) -> str:
    """Return a hooks file in which ours are just these, one to an event. One that is right already stays as it is."""
    right = {**handlers}
    for event, number, position, handler in reversed([*our_hooks(text)]):
        if right.get(event) == handler:
            del right[event]
        else:
            text = pruned(text, ["hooks", event, number, "hooks", position], kept)
    for event, handler in right.items():
        groups = member(member(parsed(text), "hooks", dict), event, list)
        # Ours goes last, since Codex knows the user's own hooks by their places.
        text = json_edit.add(text or "{}\n", ["hooks", event, len(groups)], {"hooks": [handler]})
    return text


def empty_holders(text: str) -> Kept:
    """Return the places in a JSON text at which we may add something, and which have an empty object or list."""
    found = parsed(text)
    hooks = found["hooks"] if isinstance(found.get("hooks"), dict) else {}
    outer = [[key] for key in ("hooks", "mcpServers") if found.get(key) == {}]
    return outer + [["hooks", event] for event, groups in hooks.items() if groups == []]


def pruned(text: str, place: list[str | int], kept: Kept) -> str:
    """Return a JSON text without the value at a place, and without whatever was there only to hold it."""
    while len(place) > 1:
        holder: Any = parsed(text)
        for key in place[:-1]:
            holder = holder[key]
        is_group = place[-1] == "hooks" and isinstance(place[-2], int)
        if place[:-1] in kept or (len(holder) > 1 and not is_group):
            break
        place = place[:-1]
    return json_edit.remove(text, place)


def parsed(text: str) -> dict[str, Any]:
    try:
        found = json.loads(text or "{}")
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"it is not valid JSON ({error})") from None
    return member({"the file": found}, "the file", dict)  # type: ignore[no-any-return]


def member(holder: dict[str, Any], key: str, kind: type) -> Any:
    if not isinstance(value := holder.get(key, kind()), kind):
        raise Unreadable(f"{key} is not {'a list' if kind is list else 'an object'}")
    return value
