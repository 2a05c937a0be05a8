"""What was done in order of time: the sessions of some days, and the turns that changed a file."""

from collections.abc import Iterator
from datetime import date
from itertools import islice, takewhile

from ..base.text import one_line
from ..language import sentences
from ..language.fillers import IN_A_PROMPT
from ..sessions.archive import Record
from ..sessions.session import PLAIN
from . import engine
from .query import Query
from .results import FileHistory, Hit, Result, Summary, Timeline
from .rows import SESSION, day_of, file_name, iso_day
from .turns import Turn, gist, outcome_of, relative, session_title, without_narration
from .view import View
from .visibility import Visibility

MAX_SESSIONS, MAX_CHANGES = 30, 20
_EDITS = 2000  # The latest edits of files of one name that are looked at.
_REQUEST, _OUTCOME = 160, 300  # Characters.


def timeline(visibility: Visibility, first: date | None, last: date | None, most: int = MAX_SESSIONS) -> Timeline:
    """List the latest sessions that had a turn between two days, both included."""
    start, end = (first or date.min).toordinal(), (last or date.max).toordinal()

    def summaries() -> Iterator[Summary]:
        for record in sorted(visibility.records(), key=lambda each: (-each.ended, each.session.key)):
            if _day(record.ended) < start:
                return
            if (opening := record.ends[0]) and _day(opening.time) > end + 1:
                continue
            turns = visibility.turns(record)
            within = [turn for turn in turns if any(start <= _day(step.event.time) <= end for step in turn.steps)]
            if within and not all(step.event.copied for turn in within for step in turn.steps):
                yield _of_session(record, turns, within)

    found = [*islice(summaries(), most + 1)]
    since, until = (day.isoformat() if day else None for day in (first, last))
    return Timeline(since, until, sorted(found[:most], key=lambda each: each.time), len(found) > most)


def of_file(view: View, visibility: Visibility, path: str, most: int = MAX_CHANGES) -> FileHistory:
    """List the latest turns that changed a file. The path may be whole, or only the end of one."""
    filters = [engine.having("file", [file_name(path)]), *view.within(visibility.only_project)]
    edits = view.main.newest(_EDITS, filters) if view.main else []
    refs: dict[str, Record] = {}
    for row in sorted(edits, key=lambda row: (-row.time, -row.line)):
        record = visibility.record(row) if len(refs) <= most else None
        if record and any(_is_same(name, path, record) for name in row.files) and visibility.includes(row):
            refs[row.turn] = record
    # By time and event, which a fork's copy has in common with its source.
    changes: dict[tuple[int, str], Summary] = {}
    for ref, record in islice(refs.items(), most):
        turns = visibility.turns(record)
        for turn in (each for each in turns if each.ref == ref and each.files):
            summary = _of_turn(record, turns, turn)
            summary.files.sort(key=lambda name: not _is_same(name, path, record))
            summary.outcome = _about(turn, summary.files[0])
            changes.setdefault((summary.time, summary.event), summary)
    return FileHistory(path, [*changes.values()], len(refs) > most)


def add(result: Result, asked: Query, view: View, visibility: Visibility, top: int) -> None:
    """Answer a query that asks only for a timeline or a file's history. Its sessions' hits are then these."""
    if asked.file:
        found = of_file(view, visibility, asked.file)
        summaries, reason = found.changes[:top], "changed the file"
        result.history = found if summaries else None
    else:
        listed = timeline(visibility, *asked.timeline or (None, None))
        summaries, reason = listed.sessions, "date"
        result.timeline = listed if summaries else None
    if summaries:
        kept = [hit for hit in result.hits if hit.source_type != SESSION][: top // 2]
        shown = summaries[: top - len(kept)] if asked.file else summaries[len(kept) - top :]
        result.hits = [*(_hit(each, reason) for each in shown), *kept]
    elif asked.spans and not asked.file:  # A turn of another time that has "work" or "done" in it is no answer.
        result.hits = [hit for hit in result.hits if hit.source_type != SESSION or hit.signals["date"]]
    result.trace.selected = len(result.hits)


def _of_turn(record: Record, turns: list[Turn], turn: Turn) -> Summary:
    session, first = record.session, turn.steps[0].event
    closing = turn.closing
    return Summary(
        turn.ref,
        session.id,
        session.host,
        record.project,
        record.source,
        session_title(session, turns),
        first.time,
        (closing or first).seq,
        (closing or first).name,
        _request(turns, turn),
        outcome_of(closing.text, _OUTCOME) if closing else "",
        turn.files,
        unfinished=_is_unfinished(record, turn),
    )


def _is_unfinished(record: Record, turn: Turn) -> bool:
    return turn.closing is None and record.session.host != PLAIN


def _request(turns: list[Turn], turn: Turn) -> str:
    """Return a turn's request. One that says as little as "yes, do it" comes with the request before it."""
    asked = turn.request.text if turn.request else ""
    earlier = (each.request.text for each in reversed(turns[: turns.index(turn)]) if each.request)
    is_bare = bool(asked) and not IN_A_PROMPT.content(asked[:_REQUEST])
    before = next((text for text in earlier if IN_A_PROMPT.content(text[:_REQUEST])), "") if is_bare else ""
    return gist(f"{asked} (after: {gist(before, _REQUEST // 2)})" if before else asked, _REQUEST)


def _of_session(record: Record, turns: list[Turn], within: list[Turn]) -> Summary:
    closed = [turn for turn in within if turn.closing]
    telling = [turn for turn in closed if not turn.wraps_up] or closed or within
    summary = _of_turn(record, turns, telling[-1])
    summary.unfinished = _is_unfinished(record, within[-1])
    summary.time, summary.turns = within[0].steps[0].event.time, len(within)
    summary.files = [*dict.fromkeys(name for turn in within for name in turn.files)]
    return summary


def _about(turn: Turn, name: str) -> str:
    """Return the reason for a change: what the agent found just before it, and what its reply says of the file."""
    reason = ""
    for step in takewhile(lambda step: name not in step.files, turn.steps):
        if step.event.role == "assistant":
            reason = without_narration(step.event.text) or reason
        elif step.files:  # What was said before another file's change may be about that file alone.
            reason = ""
    closing = turn.closing.text if turn.closing else ""
    named = (start for start, end in sentences.lines(closing) if file_name(name) in closing[start:end].casefold())
    parts = outcome_of(reason, _OUTCOME // 2), outcome_of(closing[next(named, 0) :], _OUTCOME)
    return one_line(" … ".join(filter(None, parts)).replace("… …", "…"), _OUTCOME)


def _is_same(name: str, path: str, record: Record) -> bool:
    """Tell whether a path means a file that a session changed. `name` is from its folder, if it lies there."""
    cwd = (record.session.cwd or "").replace("\\", "/").rstrip("/")
    name, path = name.casefold(), path.replace("\\", "/").casefold()
    if not _is_absolute(path):
        return (f"/{name}" if _is_absolute(name) else f"{cwd.casefold()}/{name}").endswith(f"/{path}")
    if (within := relative(path, cwd)) != path:
        return within == name
    return f"/{path}".endswith(f"/{name.lstrip('/')}")  # It may be in another checkout.


def _is_absolute(path: str) -> bool:
    return path[:1] in ("/", "~") or path[1:2] == ":"


def _hit(each: Summary, reason: str) -> Hit:
    hit = Hit(each.log, SESSION, each.title, each.seq, 1, [reason], each.outcome or each.request, {reason: 1}, each.ref)
    hit.date = iso_day(each.time)
    hit.role, hit.request = ("assistant", each.request or None) if each.outcome else ("human", None)
    hit.project, hit.session, hit.event, hit.files = each.project, each.session, each.event, each.files
    return hit


def _day(time: int) -> int:
    """Return the ordinal of a time's date. What has no time counts as from the first day of all."""
    return day_of(time) or 1
