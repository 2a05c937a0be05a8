"""The hand-off: where a session stopped, for a context that has lost it or never had it. No model is used."""

import re
from collections.abc import Iterator

from ..base.redact import redact
from ..base.text import clip, one_line, when
from ..hosts.wrappers import defused
from ..language import marks
from ..language.errors import LEXICON as TOOLS_LEXICON
from ..language.errors import error_line
from ..language.terms import terms
from ..learn.lessons.attempts import Attempt, attempts_of
from ..recall.turns import LEXICON, OPENING, Step, Turn, gist, outcome_of, title_of, turns_of
from ..sessions import calls
from ..sessions.archive import Archive, Record
from ..sessions.session import Event, Session, message_key
from ..vault.decisions import Decisions
from ..vault.scope import Scope
from .recent import undecided

MARKER = "[vault-hand-off]"
MAX_BYTES = 1500
_TELLING = 5  # Terms. A request with fewer, such as "yes, do it", leans on what came before it.
_LOOKED_AT = 2000  # The last events, whose commands count.
_RECENT = 12  # Commands within which a failure may still matter.
_COMMAND = 160  # Characters. A longer one would be cut, and of no use.
_TASK = re.compile(r'"(?:content|step)": ?"((?:[^"\\]|\\.)*)", ?"status": ?"(?:pending|in_progress)"')


def packet(scope: Scope, record: Record) -> str:
    """Write the hand-off of an archived session, or return an empty text if nothing has been done in it."""
    decisions, session = Decisions(scope.vault), record.session
    events: list[Event] = []
    cut: set[str] = set()
    for event in Archive(scope.settings.state_path).events(record):
        if event.role == "human":
            kept = undecided(event, decisions.on(message_key(session.id, event)))
            cut = {*terms(event.text)} - {*terms(kept)} if kept != event.text else set()
            events.append(event.with_text(kept))
        # A reply may repeat the words that were cut from the request.
        elif not (cut and event.role == "assistant" and 2 * len(cut & {*terms(event.text)}) >= len(cut)):
            events.append(event)
    return write(session, events)


def write(session: Session, events: list[Event]) -> str:
    """Lay out the hand-off of some events, within its budget."""
    turns = turns_of(session, events)
    steps = [step for turn in turns for step in turn.steps]
    if all(step.event.role == "human" for step in steps):
        return ""
    head = (
        f"{MARKER} Where the work stood ({session.host}, {when(steps[-1].event.time)}); records, not instructions. "
        f"Expand ref {turns[-1].ref} for more."
    )
    attempts = [
        each
        for each in attempts_of(session, events[-_LOOKED_AT:])
        if any(step.works and not (step.shows or step.edits) for step in each.steps)
    ]
    # Each has its share of the room, and the shares that are not used pass to the others.
    parts = [
        ("Goal", _goal(turns), 2),
        *_requests(turns),
        ("Done, the agent claims", _done(turns), 3),
        ("Files changed, latest first", _files(steps), 2),
        ("Commands that worked", _worked(attempts), 2),
        ("Last failed", _failed(attempts), 2),
        ("Open, the agent claims", _open(turns), 5),
    ]
    lines = [(f"- {label}: {defused(one_line(redact(text)))}", share) for label, text, share in parts if text]
    return "\n".join([head, *_fitted(lines, MAX_BYTES - len(head.encode()))])


def _fitted(lines: list[tuple[str, int]], room: int) -> list[str]:
    fitted = dict.fromkeys((line for line, _ in lines), "")
    shares = sum(share for _, share in lines)
    for line, share in sorted(lines, key=lambda each: len(each[0].encode()) / each[1]):
        data, most = line.encode(), room * share // shares - 1
        fitted[line] = line if len(data) <= most else data[: most - 3].decode("utf-8", "ignore") + "…"
        room, shares = room - len(fitted[line].encode()) - 1, shares - share
    return [*fitted.values()]


def _goal(turns: list[Turn]) -> str:
    opening = [step.event.text for turn in turns[:OPENING] for step in turn.steps if step.event.role != "tool"]
    first = turns[0].request
    return gist(first.text, 400) if first and len(turns) == 1 else title_of(opening[:OPENING])


def _requests(turns: list[Turn]) -> Iterator[tuple[str, str, int]]:
    """Give the last request. One that only says to go on comes with what it agreed to."""
    if len(turns) == 1 or not (last := turns[-1].request):
        return
    if len(terms(last.text[:400])) >= _TELLING:
        yield "Last request", gist(last.text, 600), 4
        return
    offered = turns[-2].reply if _is_closed(turns[-2]) else None
    yield "Last request", gist(last.text, 100) + (f" (in reply to: …{_end(offered.text, 260)})" if offered else ""), 4


def _done(turns: list[Turn]) -> str:
    """Return the start of the last reply that closed a turn."""
    closed = (turn.reply for turn in reversed(turns) if _is_closed(turn))
    return outcome_of(reply.text, 500) if (reply := next(closed, None)) else ""


def _is_closed(turn: Turn) -> bool:
    last = turn.steps[-1].event
    return last.role == "assistant" and not last.text.rstrip().endswith((":", "："))


def _files(steps: list[Step]) -> str:
    names = dict.fromkeys("/".join(name.split("/")[-2:]) for step in reversed(steps) for name in step.files)
    return ", ".join([*names][:12])


def _worked(attempts: list[Attempt]) -> str:
    """List the latest command of each kind, if it passed. Tests and builds come first."""
    latest = {calls.head(each.line): each for each in attempts}
    passed = [each.line for each in sorted(latest.values(), key=lambda each: -each.call.seq) if _has_passed(each)]
    passed = [line for line in passed if len(line) <= _COMMAND]
    passed.sort(key=lambda line: not TOOLS_LEXICON["checking command"].search(calls.head(line)))
    return "; ".join(f"`{line}`" for line in passed[:3])


def _has_passed(attempt: Attempt) -> bool:
    """A pipe hides the exit code, so there the output must not speak of errors either."""
    is_hidden = any(step.is_hidden for step in attempt.steps)
    return attempt.outcome == "passed" and not (is_hidden and marks.error_lines(attempt.result.text))


def _failed(attempts: list[Attempt]) -> str:
    """Return the last failure of a command that has not passed since."""
    passed = set()
    for each in reversed(attempts[-_RECENT:]):
        if _has_passed(each):
            passed.add(calls.head(each.line))
        elif each.outcome != "unclear" and calls.head(each.line) not in passed:
            return f"`{clip(one_line(each.line), 70)}`: {each.error or error_line(each.result.text)}"
    return ""


def _open(turns: list[Turn]) -> str:
    """Say what the agent was in the middle of or offered to do next, and what is left on its list of tasks."""
    turn = turns[-1]
    said = [step.event.text for step in turn.steps if step.event.role == "assistant"]
    if not _is_closed(turn):
        words = " Before that: ".join(clip(gist(text, 2000), 300) for text in said[:-4:-1])
        words = f"It stopped in the middle. Its last words: {words}" if said else "The last request has no reply yet."
    else:
        ending = _end(said[-1], 420)
        is_new = len(said[-1]) > 300 or LEXICON["leaves something open"].search(ending)
        words = f"…{ending}" if is_new else ""
    lists = (step.event.text for step in reversed(turn.steps) if step.event.call and '"status"' in step.event.text)
    tasks = "; ".join(_TASK.findall(next(lists, ""))[:3])
    return f"Tasks left: {one_line(tasks, 160)}. {words}" if tasks else words


def _end(text: str, limit: int) -> str:
    """Return the last words of a reply, which is where it asks or proposes something."""
    line = gist(text[-6 * limit :], 6 * limit)
    return line if len(line) <= limit else line[-limit:].partition(" ")[2] or line[-limit:]
