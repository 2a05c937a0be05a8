"""Changes during a session, as a short message after the hot packet, which stays as it is for the prompt cache.

A notice is worked out from the text of the packets still in context, which leaves no state to go wrong across a
resume, a fork or a restart.
"""

import re

from ..vault.scope import Scope
from . import hot
from .sections import Item, Section, render

MARKER = "[memory-update]"

_GONE = "(no longer holds)"
_KEYS = {
    hot.MEMORIES: re.compile(rf"- (.+?){hot.DASH}"),
    hot.RULES: re.compile(r"- (\w+\.) "),
    hot.PROFILE: re.compile(rf"- (.+?)(?:{hot.DASH}{re.escape(_GONE)})?$"),
}


def notice(scope: Scope, sent: list[str], session_id: str) -> str:
    """Empty if nothing has changed."""
    _, sections, chosen = hot.select(scope, session_id=session_id)
    changed = []
    for section, wanted in zip(sections, chosen, strict=True):
        if section.title in _KEYS:
            shown = _shown(section.title, sent)
            current = {_key(section.title, item.lines): item for item in section.items}
            items = [current.get(key) or Item(f"- {key}{hot.DASH}{_GONE}") for key in shown]
            items += [item for item in wanted if _key(section.title, item.lines) not in shown]
            news = [item for item in items if item.lines != shown.get(_key(section.title, item.lines))]
            changed.append(Section(section.title, news, 0))
    lines = render(changed, [section.items for section in changed])
    text = "\n".join([f"{MARKER} New or changed since the memory above:", *lines])
    return hot.counted(scope, session_id, text, [section.items for section in changed]) if lines else ""


def _shown(title: str, sent: list[str]) -> dict[str, str]:
    """The latest line for each item of a section."""
    lines = []
    for text in (text for text in sent if text.startswith((hot.MARKER, MARKER))):
        heading, _, body = next((part for part in text.split("\n## ") if part.startswith(f"{title}\n")), "").partition(
            "\n"
        )
        lines += body.split("\n") if heading else []
    return {key: line for line in lines if (key := _key(title, line))}


def _key(title: str, line: str) -> str:
    found = _KEYS[title].match(line)
    return found[1] if found else ""
