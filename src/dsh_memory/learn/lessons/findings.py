"""This module sums up one session for the lessons: each shell call, and for each failure what then worked."""

from collections.abc import Iterable

from msgspec import Struct

from ...base.redact import MARK
from ...base.text import BLOCK, one_line
from ...sessions.session import Event, Session, message_key
from .attempts import Attempt, Outcome, attempts_of
from .change import Change
from .doubts import Retry
from .fixes import change_between, goes_round, is_repeat
from .steps import Step, leaf, root_of, spelled

MAX_CALLS = 400  # The last ones of a session.
MAX_LINE = 400

_WINDOW = 10  # A fix is looked for in this many calls after a failure.
_NEXT = 3


class Fix(Struct, array_like=True):
    change: Change
    text: str  # The step that worked.
    seq: int  # Of its call.
    is_sure: bool  # Whether the exit code says that it passed, and not only the lack of an error in its output.
    note: str = ""  # Something else that the session saw, and that explains the failure.


class Failure(Struct, array_like=True):
    text: str  # The step that failed.
    program: str
    error: str
    message: str  # The key of its call.
    seq: int  # Of its result.
    refused: str = ""  # The program, subcommand or flag that the error names as missing or not understood.
    fix: Fix | None = None
    then: str = ""  # What was run next with success, if nothing was found that does the same job.


class Use(Struct, array_like=True, omit_defaults=True):
    """A use is one shell call."""

    line: str
    seq: int
    outcome: Outcome
    powershell: bool = False
    failure: Failure | None = None


def uses_in(session: Session, events: Iterable[Event]) -> list[Use]:
    attempts = attempts_of(session, events)[-MAX_CALLS:]
    uses = []
    for number, attempt in enumerate(attempts):
        failure = _failure(session, attempts, number) if attempt.has_failed and attempt.suspects else None
        uses.append(Use(attempt.line[:MAX_LINE], attempt.call.seq, attempt.outcome, attempt.powershell, failure))
    return uses


def _failure(session: Session, attempts: list[Attempt], number: int) -> Failure | None:
    failed, later = attempts[number], attempts[number + 1 : number + 1 + _WINDOW]
    fixed = ((step, fix) for step in failed.suspects if (fix := _fix(failed, step, later)))
    step, fix = next(fixed, (failed.suspects[-1], None))
    if BLOCK in failed.error or BLOCK in step.text or (fix and any(each in fix.text for each in (BLOCK, MARK))):
        return None
    if fix:
        fix.note = _note(fix.change, step, attempts[:number], later)
    refused = failed.refused(step)
    then = _then(failed, step, later[:_NEXT]) if refused and not fix else ""
    message = message_key(session.id, failed.call)
    return Failure(_text(failed, step), step.program, failed.error, message, failed.result.seq, refused, fix, then)


def _fix(failed: Attempt, step: Step, later: list[Attempt]) -> Fix | None:
    """Find the first later call that passed and did the job of a failing step."""
    # These changes let a check run. It found fault with the code, so an edit after that takes nothing from them.
    borne_out: set[Change] = set()
    for number, attempt in enumerate(later, 1):
        for other in attempt.steps if attempt.outcome in ("passed", "work") else ():
            retry = Retry(failed, step, later[:number], other)
            change = change_between(failed, step, attempt, other)
            is_as_it_was = change is None and other.folder == step.folder and is_repeat(failed, step, other)
            if is_as_it_was:  # Whatever helped came before this.
                change = _preparation(retry.between)
            if not (change and (change in borne_out or retry.is_explained_by(change))):
                if is_as_it_was:
                    return None
            elif attempt.outcome == "work":
                borne_out.add(change)
            else:
                ran = later[:number] if change.kind == "preparation" else [attempt]
                is_round = any(goes_round(failed, each) for each in ran)
                return None if is_round else Fix(change, _text(attempt, other), attempt.call.seq, not other.is_hidden)
    return None


def _text(attempt: Attempt, step: Step) -> str:
    """Return a step with its variables, as its shell would take it."""
    if attempt.powershell:
        variables = ["$env:{}='{}';".format(*each.split("=", 1)) for each in step.variables if "=" in each]
    else:
        variables = [*map(spelled, step.variables)]
    return " ".join([*variables, step.text])[:MAX_LINE]


def _preparation(between: list[Step]) -> Change | None:
    """Return the one step that made ready for a command, unless something else was done as well."""
    done = [each for each in between if not (each.is_idle or each.shows or each.is_filter)]
    return Change("preparation", "", done[0].text) if len(done) == 1 and done[0].prepares else None


def _then(failed: Attempt, step: Step, later: list[Attempt]) -> str:
    """Return the next command that passed, if it was given something of the failing one's job."""
    for attempt in later:
        working = [each for each in attempt.steps if each.works and not each.shows]
        if attempt.outcome == "passed" and working and attempt.edits == failed.edits:
            text = working[0].text
            is_fit = not (goes_round(failed, attempt) or BLOCK in text or MARK in text or working[0].edits)
            return text[:MAX_LINE] if is_fit and {*step.job} & {working[0].name, *working[0].job} else ""
    return ""


def _note(change: Change, step: Step, earlier: list[Attempt], later: list[Attempt]) -> str:
    if change.kind == "path" and change.old:
        folder = root_of(change.old.removeprefix("-C "))
        moves = [each for attempt in earlier if not attempt.has_failed for each in attempt.steps if each.moves]
        if moves and moves[-1].operands and leaf(moves[-1].operands[-1]) == folder:
            return f"an earlier call had already entered `{folder}`"
    if change.kind == "program":
        for attempt in [*later, *earlier]:
            first = attempt.steps[0]
            is_alone = len(attempt.steps) == len(attempt.output) == 1
            if is_alone and attempt.outcome == "passed" and first.is_probe and first.program == step.program:
                return f"`{first.text}` printed “{one_line(attempt.output[0], 60)}”"
    return ""
