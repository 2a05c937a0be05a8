"""Opening a hit by its ref: the whole turn or passage, with its neighbours."""

import re

from msgspec import Struct

from ..base.errors import NotFound
from ..base.text import clip, one_line
from ..language.errors import error_line
from . import outdated
from .rows import iso_day
from .turns import REF, Step, Turn, gist, session_title
from .view import View
from .visibility import Visibility

_OF_PASSAGE = re.compile(r"[0-9a-f]{8}")
_OUTPUT, _CALL = 240, 600  # Characters.


class Said(Struct):
    """An event as it reads, or a passage of a note."""

    seq: int  # For a passage, its line.
    role: str  # For a passage, the kind of its source.
    text: str
    tool: str | None = None
    failed: bool = False
    outdated: bool = False


class Neighbour(Struct):
    ref: str
    start: str


class Opened(Struct):
    ref: str
    title: str
    source: str  # The session's id, or the file in the store.
    date: str | None
    events: list[Said]
    files: list[str] = []
    earlier: Neighbour | None = None  # Where to read on.
    later: Neighbour | None = None
    state: str = "archived"  # Or `stored`, for a passage. Neither is checked against a log, as a citation is.


def is_ref(name: str) -> bool:
    return bool(REF.fullmatch(name) or _OF_PASSAGE.fullmatch(name))


def open_ref(view: View, visibility: Visibility, ref: str, around: int) -> Opened:
    """Return a turn or a passage, with so many more on each side. Raises NotFound."""
    found = _turn(view, visibility, ref, around) if "-" in ref else _passage(view, visibility, ref, around)
    if found is None:
        raise NotFound(f"nothing has the ref {ref}; it may have changed since, so recall it again")
    return found


def _turn(view: View, visibility: Visibility, ref: str, around: int) -> Opened | None:
    for record in visibility.records(ref[:8]):
        turns = visibility.turns(record)
        at = next((place for place, turn in enumerate(turns) if turn.ref == ref), None)
        if at is None:
            continue
        start, end = max(0, at - around), at + around + 1
        rows = view.lookup("ref", [turn.ref for turn in turns[start:end]]) if view.superseded else []
        replaced = {row.line for row in rows if outdated.successor(view, visibility, row)}
        said = [each for turn in turns[start:end] for each in map(_said, turn.steps) if each.text]
        for each in said:
            each.outdated = each.seq in replaced
        title, day = session_title(record.session, turns), iso_day(turns[at].steps[0].event.time)
        earlier, later = (_neighbour(turns[place]) if 0 <= place < len(turns) else None for place in (start - 1, end))
        return Opened(ref, title, record.session.id, day, said, turns[at].files, earlier, later)
    return None


def _said(step: Step) -> Said:
    """Write an event. Of the tools' results only a failure's error and the end of a command's output are worth room."""
    event, text = step.event, step.text
    if event.call:
        text = one_line(text, _CALL if text[:1] == "$" else _OUTPUT // 2)
    elif event.failed:
        text = error_line(event.text)
    elif event.role == "tool":
        text = clip(text, _OUTPUT) if step.command or step.call is None else ""
    text = f"{event.speaker}: {text}" if event.speaker else text
    return Said(event.seq, event.role, text, event.tool, event.failed)


def _neighbour(turn: Turn) -> Neighbour:
    return Neighbour(turn.ref, gist(turn.steps[0].text, 80))


def _passage(view: View, visibility: Visibility, ref: str, around: int) -> Opened | None:
    row = next(filter(visibility.includes, view.lookup("ref", [ref])), None)
    if row is None:
        return None
    rows = {
        each.id - row.id: each for each in view.lookup("id", range(max(0, row.id - around - 1), row.id + around + 2))
    }
    rows = {step: each for step, each in rows.items() if each.source == row.source}
    shown = (rows[step] for step in sorted(rows) if abs(step) <= around)
    said = [
        Said(
            each.line,
            each.kind,
            f"{each.title}\n{each.text}".strip(),
            outdated=bool(outdated.successor(view, visibility, each)),
        )
        for each in shown
    ]
    beyond = (rows.get(step) for step in (-around - 1, around + 1))
    earlier, later = (Neighbour(each.ref, gist(each.title or each.text, 80)) if each else None for each in beyond)
    return Opened(ref, row.title, row.source, iso_day(row.time), said, [], earlier, later, "stored")
