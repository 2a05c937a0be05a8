"""The parts of the hot packet that say what happened lately: the recent days, and the last session here."""

from collections.abc import Iterator
from datetime import date
from itertools import islice

import msgspec
from msgspec.structs import replace

from ..base.errors import Unreadable
from ..base.text import digest, one_line, when
from ..sessions import latest, modes
from ..sessions.archive import Record
from ..sessions.session import Event, message_key
from ..state import kinds
from ..state.stamps import Remembered
from ..vault import markdown, notes
from ..vault.decisions import Decision, Decisions
from ..vault.layout import Vault
from ..vault.memory import Memory
from ..vault.scope import Scope
from .sections import Item

_DAYS_BACK, _DAYS, _TITLES = 14, 3, 6


def read_sections(vault: Vault, name: str) -> list[markdown.Section]:
    try:
        text = notes.read(vault, name)
    except Unreadable:  # The gate names it.
        return []
    return markdown.sections(text) if text.strip() else []


def recent_days(scope: Scope, today: date, memories: list[Memory]) -> list[Item]:
    """List the last topics of the newest day notes. `memories` are those of the project and the user."""
    paths = {name: entry.path for name, entry in notes.scan(scope.vault, notes.EVENTS)}
    dated = [(day, name) for name in paths if notes.kind_of(name) == "event" and (day := notes.day_of(name))]
    recent = ((day, name) for day, name in sorted(dated, reverse=True) if 0 <= (today - day).days < _DAYS_BACK)
    found = ((day, name, _topics(scope.vault, name)) for day, name in recent)
    days = [*islice((each for each in found if each[2]), _DAYS)]
    # Only an entry, or the earlier wording of a memory, can have been superseded.
    superseding = [path for name, path in sorted(paths.items()) if notes.kind_of(name) == "raw"]
    superseding += [str(scope.vault.home / each.folder / each.file) for each in memories if each.earlier]
    names = [name for _, name, _ in days]
    outdated = _outdated_lines(scope, names, superseding) if days and superseding else {}
    items = []
    for day, name, topics in days:
        titles = (
            one_line(each.path[-1], 90) + (" (outdated)" if each.line in outdated.get(name, ()) else "")
            for each in topics[-_TITLES:]
        )
        items.append(Item(f"- {day}: {'; '.join(titles)}"))
    return items


def last_session(scope: Scope, own_id: str) -> list[Item]:
    """Say how the last other session in this worktree began and ended."""
    record = next(last_records(scope, own_id), None)
    return _ends(record, Decisions(scope.vault)) if record else []


def last_records(scope: Scope, own_id: str) -> Iterator[Record]:
    """Give the last few other sessions in this worktree, from any host, the latest first."""
    settings, project = replace(scope.settings, mode="on"), scope.place.project
    for record in latest.sessions(settings.state_path, scope.cwd):
        session = record.session
        if session.id != own_id and record.project == project and modes.mode_of(session, settings) != "off":
            yield record


def _topics(vault: Vault, name: str) -> list[markdown.Section]:
    return [section for section in read_sections(vault, name) if section.level == 2]


def _outdated_lines(scope: Scope, names: list[str], superseding: list[str]) -> dict[str, list[int]]:
    """Find the lines at which these notes' outdated sections start.

    That takes the index, which is slow to load. So the answer is kept until one of the files behind it changes.
    """

    def work_out() -> str:
        from ..recall import outdated
        from ..recall.index import Index
        from ..recall.visibility import Visibility

        lines = Index(scope.vault).read(
            lambda view: {name: outdated.lines_in(view, Visibility(scope, view), name) for name in names}, hurry=True
        )
        return msgspec.json.encode(lines).decode()

    state = scope.settings.state_path
    remembered = Remembered(kinds.OUTDATED_DAYS.within(state))
    # Without an index only the newest files are searched, and that answer must not outlast the index's making.
    key = digest(repr(scope.place), str(kinds.INDEX.within(state).exists()))
    answer = remembered.get(key, [*(scope.vault.root / name for name in names), *superseding], work_out)
    remembered.save(whole=False)
    return msgspec.json.decode(answer, type=dict[str, list[int]])


def _ends(record: Record, decisions: Decisions) -> list[Item]:
    session = record.session
    first, last, reply = (
        one_line(undecided(event, decisions.on(message_key(session.id, event))), 200) if event else ""
        for event in record.ends
    )
    lines = {"Began with": first}
    if last != first:
        lines["Last request"] = last
    # The reply would repeat whatever was cut from the request.
    if record.ends[1] is None or last == one_line(record.ends[1].text, 200):
        lines["Last reply"] = reply
    group = f"{one_line(session.id, 60)} ({session.host}), {when(record.said_at)}"
    return [Item(f"- {label}: {text}", group) for label, text in lines.items() if text]


def undecided(event: Event, decisions: list[Decision]) -> str:
    """Leave out the words that learning has dealt with: they are in a memory by now, or were not wanted."""
    cut = {place for each in decisions for place in range(*map(event.index_of, each.span))}
    return "".join(char for place, char in enumerate(event.text) if place not in cut) if cut else event.text
