"""This module keeps what followed each error before, so that a hook can say it when the error comes again.

No person has approved these lines. So each is labelled as history, and quotes no error.
"""

from pathlib import Path

from msgspec import Struct

from ...base import files
from ...base.text import count
from ...state import kinds
from ...vault.decisions import Decisions
from ...when.when import When
from . import occasions, wording
from .causes import Case, Cause, cases_in
from .marks import is_refused
from .past import Past

MAX_PRECEDENTS = 1000  # The newest.

_UNFIXED_SESSIONS = 2


class Precedent(Struct, array_like=True):
    project: str
    when: When
    text: str
    elsewhere: str  # What may be said in other projects, if the cause lies in the machine.
    # By these a lesson is known that says the same.
    command: str
    error: str
    word: str


def read(state: Path) -> list[Precedent]:
    """Return the precedents, those that most sessions bear out first."""
    return files.read_cache(kinds.PRECEDENTS.within(state), list[Precedent]) or []


def write(state: Path, past: Past, causes: list[Cause], decisions: Decisions) -> None:
    """Write the precedents, without those of a lesson that a person has refused."""
    refused = {case.failure.message for each in causes if is_refused(each, decisions) for case in each.cases}
    groups: dict[tuple[str, When], list[Case]] = {}
    for case in cases_in(past):
        if case.failure.message not in refused and (when := _when(case)):
            groups[case.seen.project, when] = groups.pop((case.seen.project, when), [])  # The newest goes last.
            groups[case.seen.project, when].append(case)
    newest = sorted([*groups.items()][-MAX_PRECEDENTS:], key=lambda each: -len(each[1]))
    found = [*filter(None, (_precedent(*place, cases) for place, cases in newest))]
    # A hook makes its own table again whenever this file changes.
    path = kinds.PRECEDENTS.within(state)
    if found != files.read_cache(path, list[Precedent]):
        files.write_cache(path, found)


def _when(case: Case) -> When | None:
    failure, error = case.failure, case.signature[1]
    change = failure.fix.change if failure.fix else None
    if not (change or failure.refused) or not occasions.is_telling(error):
        return None
    error = occasions.general_error(error, change) if change else error
    try:
        if change and change.kind in ("quoting", "joining"):
            return When("*", unquoted=change.old[0] if change.kind == "quoting" else "", error=error)
        if change and case.is_a_wrong_guess:  # Where one file was found says nothing of another.
            return When(failure.program, (change.old,), error=error)
        if change and change.kind == "path" and not change.is_of_machine:
            shape = occasions.at_path(case.step, change.old)
            return When(shape.command, shape.having, error=error)
        # An error that does not name what it refuses may come of any other subcommand too.
        return When(failure.program, (failure.refused,) if failure.refused in case.step.operands else (), error=error)
    except ValueError:
        return None


def _precedent(project: str, when: When, cases: list[Case]) -> Precedent | None:
    cause = Cause((), project, False, cases[::-1], [])
    if cause.change is None:
        if len(cause.sessions) < _UNFIXED_SESSIONS:
            return None
        case, sessions = cases[-1], count(len(cause.sessions), "earlier session")
        command = wording.code(wording.refused(case))
        text = f"{command} failed in this way in {sessions}, and {wording.NO_FIX}."
        text += wording.what_came_next(cases, _UNFIXED_SESSIONS)
        return Precedent(project, when, text, "", case.failure.text, case.failure.error, case.failure.refused)
    case, fix = cause.fixed[0]
    change = fix.change
    said = wording.failed_and_worked(cause, " in this way before")
    text = f"{said}: {shown}." if (shown := wording.example(cause, said)) else f"{said}."
    if fix.note and change.kind == "path":  # The other notes quote what a program printed.
        text += f" Also seen then: {fix.note}."
    # Of another project only the programs and flags are told.
    elsewhere = f"{said}." if change.is_of_machine and change.kind != "path" else ""
    return Precedent(project, when, text, elsewhere, case.failure.text, case.failure.error, change.old or change.new)
