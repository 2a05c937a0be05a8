"""The hand-off: where a session stopped, for a context that has lost it or never had it. No model is used."""

import json
import re
from collections import Counter
from collections.abc import Iterator

from ..base.redact import redact
from ..base.text import clip, one_line, well_formed, when
from ..hosts.wrappers import defused
from ..language import marks
from ..language.errors import LEXICON as TOOLS_LEXICON
from ..language.errors import error_line
from ..language.signals import says_go_on
from ..language.terms import normalise, terms
from ..learn.lessons.attempts import Attempt, attempts_of
from ..learn.lessons.steps import Step as ShellStep
from ..recall.turns import LEXICON, OPENING, Step, Turn, gist, outcome_of, short_path, title_of, turns_of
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
_FILES = 12
_TASK_LIST = re.compile(r'"(?:content|step)": ?".*?", ?"status"')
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
    has_work = any(step.event.role == "tool" for step in steps) or not all(map(_only_goes_on, turns))
    if not has_work or all(step.event.role == "human" for step in steps):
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
        ("Goal" if len(turns) == 1 else "Goal at the start", _goal(turns), 2),
        *_requests(turns),
        *_done(turns),
        ("Files changed, latest first", _files(steps), 2),
        ("Commands that worked", _worked(attempts), 2),
        *_failed(attempts),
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
    """Return the first request, or the plan with which the session began."""
    first = turns[0].steps[0].event
    if first.role == "human" and len(turns) == 1:
        return "" if _only_goes_on(turns[0]) else gist(first.text, 400)
    is_plan = first.role == "assistant" and re.match(r"(?:.*\n+)?#+ ", first.text)
    asked = [turn.request.text for turn in turns if turn.request and not _only_goes_on(turn)]
    return title_of([first.text] if is_plan else asked[:OPENING])


def _only_goes_on(turn: Turn) -> bool:
    return bool(turn.request and says_go_on(normalise(turn.request.text[:200])))


def _requests(turns: list[Turn]) -> Iterator[tuple[str, str, int]]:
    """Give the last request. One that only says to go on comes with what it agreed to."""
    if len(turns) == 1 or not (last := turns[-1].request):
        return
    if len(terms(last.text[:400])) >= _TELLING:
        yield "Last request", gist(last.text, 600), 4
        return
    offered = turns[-2].closing
    yield "Last request", gist(last.text, 100) + (f" (in reply to: {_end(offered.text, 260)})" if offered else ""), 4


def _done(turns: list[Turn]) -> Iterator[tuple[str, str, int]]:
    """Give the start of the last reply that closed a turn, and say if that was not the reply to the last request."""
    for turn in reversed(turns):
        if reply := turn.closing:
            label = "Done" if turn is turns[-1] else "Done in an earlier turn"
            yield f"{label}, the agent claims", outcome_of(reply.text, 500), 3
            return


def _files(steps: list[Step]) -> str:
    names = [*dict.fromkeys(name for step in reversed(steps) for name in step.files)]
    ends = Counter(map(short_path, names))
    listed = ", ".join(short_path(name) if ends[short_path(name)] == 1 else name for name in names[:_FILES])
    return listed + (f" and {len(names) - _FILES} more" if len(names) > _FILES else "")


def _worked(attempts: list[Attempt]) -> str:
    """List the latest command of each kind, if it passed. Tests and builds come first."""
    latest = {_kind(each.line): each for each in attempts}
    passed = [each.line for each in sorted(latest.values(), key=lambda each: -each.call.seq) if _has_passed(each)]
    passed = [line for line in passed if len(line) <= _COMMAND]
    passed.sort(key=lambda line: not _is_check(line))
    return "; ".join(f"`{line}`" for line in passed[:3])


def _kind(line: str) -> str:
    """Return what stays the same when a command is run again. `npm run test` and `npm run lint` are two kinds."""
    head, words = calls.head(line), calls.first_command(line).split()
    script = [word for word in words[2:] if word[0] != "-"][:1]
    return " ".join([head, *script]) if words[1:2] in (["run"], ["exec"]) else head


def _is_check(line: str) -> bool:
    return bool(TOOLS_LEXICON["checking command"].search(_kind(line)))


def _has_passed(attempt: Attempt) -> bool:
    """A pipe hides the exit code, so there the output must not speak of errors either."""
    is_hidden = any(step.is_hidden for step in attempt.steps)
    return attempt.outcome == "passed" and not (is_hidden and _errors(attempt))


def _errors(attempt: Attempt) -> list[str]:
    return [line for line in marks.error_lines(attempt.result.text) if "warning:" not in line.lower()]


def _failed(attempts: list[Attempt]) -> Iterator[tuple[str, str, int]]:
    """Give the last failure of a command that has not passed since. Other checks may have shown that it is mended."""
    passed: list[ShellStep] = []
    for each in reversed(attempts[-_RECENT:]):
        if _has_passed(each):
            passed += each.steps
        elif each.outcome != "unclear" and not _is_made_good(each, passed):
            error = _errors(each)[0] if each.outcome == "passed" else each.error or error_line(each.result.text)
            label = "Last failed, but other checks passed later" if _checks(passed) else "Last failed"
            yield label, f"`{clip(one_line(each.line), 70)}`: {error}", 2
            return


def _is_made_good(failure: Attempt, passed: list[ShellStep]) -> bool:
    """Tell whether a command has passed since. A test that found fault is not made good by other tests that pass."""
    checks = _checks(failure.steps)
    if failure.has_failed or not checks:
        return not {_kind(step.text) for step in passed}.isdisjoint(_kind(step.text) for step in failure.suspects)
    return all(
        any(step.name == check.name and _covers(step.operands, check.operands) for step in _checks(passed))
        for check in checks
    )


def _checks(steps: list[ShellStep]) -> list[ShellStep]:
    return [step for step in steps if step.works and not (step.shows or step.edits) and _is_check(step.text)]


def _covers(later: list[str], earlier: list[str]) -> bool:
    """Tell whether a run is at least as wide as an earlier one: it names only the same, or folders that hold that."""
    named = [f"{word.removeprefix('./')}/".replace("::", "/") for word in earlier]
    folders = (word.removeprefix("./").rstrip("./") for word in later)
    return all(any(each.startswith(f"{folder}/") for each in named) for folder in folders if folder)


def _open(turns: list[Turn]) -> str:
    """Say what the agent was in the middle of or offered to do next, and what is left on its list of tasks."""
    turn = turns[-1]
    said = [step.event.text for step in turn.steps if step.event.role == "assistant"]
    if not turn.closing:
        words = " Before that: ".join(clip(gist(text, 2000), 300) for text in said[:-4:-1])
        words = f"It stopped in the middle. Its last words: {words}" if said else "The last request has no reply yet."
    else:
        ending = _end(said[-1], 420)
        is_new = len(said[-1]) > 300 or LEXICON["leaves something open"].search(ending)
        words = ending if is_new else ""
    # A list still holds after a question or two, but not after other work.
    since = max((at for at, each in enumerate(turns) if each.files), default=0)
    calls_made = (step.event for each in reversed(turns[since:][-3:]) for step in reversed(each.steps))
    lists = (event.text for event in calls_made if event.call and _TASK_LIST.search(event.text))
    tasks = "; ".join(map(_decoded, _TASK.findall(next(lists, ""))[:3]))
    return f"Tasks left: {one_line(tasks, 160)}. {words}" if tasks else words


def _decoded(string: str) -> str:
    try:
        return well_formed(json.loads(f'"{string}"', strict=False))
    except ValueError:  # The archive has cut it in the middle of an escape.
        return string


def _end(text: str, limit: int) -> str:
    """Return the last words of a reply, which is where it asks or proposes something."""
    line = gist(text[-6 * limit :], 6 * limit)
    return line if len(line) <= limit else "…" + (line[-limit:].partition(" ")[2] or line[-limit:])
