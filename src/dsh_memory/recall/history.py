"""What was done in order of time: the sessions of some days, and the turns that changed a file."""

from collections.abc import Iterator
from datetime import date
from itertools import islice

from ..base.text import one_line
from ..language import sentences
from ..sessions.archive import Record
from . import engine
from .query import Query
from .results import FileHistory, Hit, Result, Summary, Timeline
from .rows import SESSION, day_of, file_name, iso_day
from .turns import Turn, gist, outcome_of, session_title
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
    edits = [row for row in edits if any(_is_same(name, path) for name in row.files)]
    refs: dict[str, Record] = {}
    for row in sorted(edits, key=lambda row: (-row.time, -row.line)):
        if len(refs) <= most and visibility.includes(row) and (record := visibility.record(row)):
            refs[row.turn] = record
    # By time and event, which a fork's copy has in common with its source.
    changes: dict[tuple[int, str], Summary] = {}
    for ref, record in islice(refs.items(), most):
        turns = visibility.turns(record)
        for turn in (each for each in turns if each.ref == ref):
            summary = _of_turn(record, turns, turn)
            summary.outcome = _about(turn, path) or summary.outcome
            summary.files.sort(key=lambda name: not _is_same(name, path))
            changes.setdefault((summary.time, summary.event), summary)
    return FileHistory(path, [*changes.values()], len(refs) > most)


def add(result: Result, asked: Query, view: View, visibility: Visibility, top: int) -> None:
    """Answer a query that asks only for a timeline or a file's history. Its sessions' hits are then these."""
    if asked.file:
        found = of_file(view, visibility, asked.file)
        summaries, reason = found.changes[:top], "changed the file"
        result.history = found if summaries else None
    else:
        likeliest = max((span.weight for span in asked.spans), default=0)
        days = [date.fromordinal(day) for span in asked.spans if span.weight == likeliest for day in span[:2]]
        listed = timeline(visibility, min(days, default=None), max(days, default=None))
        summaries, reason = listed.sessions, "date"
        result.timeline = listed if summaries else None
    if summaries:
        kept = [hit for hit in result.hits if hit.source_type != SESSION][: top // 2]
        shown = summaries[: top - len(kept)] if asked.file else summaries[len(kept) - top :]
        result.hits = [*(_hit(each, reason) for each in shown), *kept]
        result.trace.selected = len(result.hits)


def _of_turn(record: Record, turns: list[Turn], turn: Turn) -> Summary:
    session, first = record.session, turn.steps[0].event
    return Summary(
        turn.ref,
        session.id,
        session.host,
        record.project,
        record.source,
        session_title(session, turns),
        first.time,
        (turn.reply or first).seq,
        (turn.reply or first).name,
        gist(turn.request.text, _REQUEST) if turn.request else "",
        outcome_of(turn.reply.text, _OUTCOME) if turn.reply else "",
        turn.files,
    )


def _of_session(record: Record, turns: list[Turn], within: list[Turn]) -> Summary:
    summary = _of_turn(record, turns, next((turn for turn in reversed(within) if turn.reply), within[-1]))
    summary.time, summary.turns = within[0].steps[0].event.time, len(within)
    summary.files = [*dict.fromkeys(name for turn in within for name in turn.files)]
    return summary


def _about(turn: Turn, path: str) -> str:
    """Return the reason for a change: what the agent said just before it, and what its reply says of the file."""
    said, reason = "", ""
    for step in turn.steps:
        if step.event.role == "assistant":
            said = step.event.text
        elif any(_is_same(name, path) for name in step.files):
            reason = said
            break
    closing = turn.reply.text if turn.reply and turn.reply.text != reason else ""
    named = (start for start, end in sentences.lines(closing) if file_name(path) in closing[start:end].casefold())
    parts = outcome_of(reason, _OUTCOME // 2), outcome_of(closing[next(named, 0) :], _OUTCOME)
    return one_line(" … ".join(filter(None, parts)), _OUTCOME)


def _is_same(name: str, path: str) -> bool:
    """Tell whether one path is the end of the other, since a log may give either from the root or from the project."""
    shorter, longer = sorted((each.replace("\\", "/").casefold().lstrip("/") for each in (name, path)), key=len)
    if "/" not in name and "/" in path and not (path[0] in "/~" or path[1] == ":"):
        return False  # The file at the project's top is not the one of that name in a folder.
    return f"/{longer}".endswith(f"/{shorter}")


def _hit(each: Summary, reason: str) -> Hit:
    hit = Hit(each.log, SESSION, each.title, each.seq, 1, [reason], each.outcome or each.request, {reason: 1}, each.ref)
    hit.date = iso_day(each.time)
    hit.role, hit.request = ("assistant", each.request or None) if each.outcome else ("human", None)
    hit.project, hit.session, hit.event, hit.files = each.project, each.session, each.event, each.files
    return hit


def _day(time: int) -> int:
    """Return the ordinal of a time's date. What has no time counts as from the first day of all."""
    return day_of(time) or 1
