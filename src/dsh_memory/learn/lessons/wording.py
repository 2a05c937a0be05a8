"""This module puts a lesson into words. Each sentence says what was seen, and none says why."""

from collections import Counter

from ...base.text import count, one_line
from ...language.names import first_words
from .causes import Case, Cause
from .steps import Step, common_start, steps_of

NO_FIX = "no fix for it is known"

_MAX_COMMAND = 110
_MAX_ERROR = 130


def code(text: str) -> str:
    return f"`{one_line(text, _MAX_COMMAND).replace('`', chr(39))}`"


def name(cause: Cause) -> str:
    change, failure = cause.change, cause.own[0].failure
    if change and change.kind in ("quoting", "joining"):
        return f"shell-{change.kind}"
    words = dict.fromkeys([*head(cause.own[0].step).split(), *(change.old if change else failure.refused).split()])
    if change and change.kind == "program":
        words = dict.fromkeys(change.old.split())
    return f"{first_words(' '.join(words))}-fails"


def head(step: Step) -> str:
    """Return a command's program with its subcommands."""
    return " ".join(step.sources[: 1 + len(step.subcommands[:2]) + (step.words[1:2] == ["-m"])])


def failed_and_worked(cause: Cause, where: str) -> str:
    """Say in one clause what failed and what worked. `where` follows the word "failed"."""
    case, fix = cause.fixed[0]
    change, worked = fix.change, "worked" if fix.is_sure else "ran without an error"
    old, new, command = code(change.old), code(change.new), code(head(case.step))
    if change.kind != "argument":  # What differs from one failure to the next has no part in it.
        command = code(" ".join([case.step.sources[0], *common_start([each.step for each, _ in cause.fixed])]))
    instead = f"with {new} instead" if change.new else "without it"
    match change.kind:
        case "program" if change.new:
            return f"{old} failed{where}, and {new} {worked} in its place"
        case "program":
            return f"{old} failed{where}, and the rest of the command {worked} by itself"
        case "argument" if change.old in head(case.step).split() and change.new in head(steps_of(fix.text)[0]):
            return f"{command} failed{where}, and {code(head(steps_of(fix.text)[0]))} {worked}"
        case "path" if case.step.moves:
            then = (
                f"{code(f'{case.step.words[0]} {change.new}')} {worked}"
                if change.new
                else f"the rest of the line {worked} without it"
            )
            return f"{code(case.failure.text)} failed{where}, and {then}"
        case "argument" | "path":
            return f"{command} failed{where} with {old}, and {worked} {instead}"
        case "addition":
            return f"{command} failed{where}, and {worked} with {new} added"
        case "variable":
            return f"{command} failed{where}, and {worked} with {new} set"
        case "quoting":
            return (
                f"A command failed{where} with a bare {code(change.old[0])} in an argument, and {worked} with it quoted"
            )
        case "joining":
            return f"A line failed{where} with {old}, and {worked} {instead}"
        case "folder":
            return f"{command} failed{where}, and {worked} in the folder {new}"
        case "preparation":
            return f"{command} failed{where}, and {worked} after {new}"


def example(cause: Cause, said: str) -> str:
    """Return the step that worked, if it shows the change and has not been said already."""
    case, fix = cause.fixed[0]
    is_elsewhere = case.step.moves or fix.change.kind in ("preparation", "joining", "folder")
    return "" if is_elsewhere or fix.text in said else code(fix.text)


def lesson(cause: Cause, *, is_occasional: bool) -> tuple[str, str]:
    """Return a lesson's description and its body. `is_occasional` says that the failing form often passes."""
    where = (" at times" if is_occasional else "") + (" on this machine" if cause.is_of_machine else " in this project")
    if cause.change is None:
        return _without_fix(cause, where)
    case, fix = cause.fixed[0]
    first = failed_and_worked(cause, where) + "."
    sentences = [first, _error([each for each, _ in cause.fixed])]
    # Two programs that show things seldom take the same arguments.
    needs_example = case.step.shows if fix.change.kind == "program" else fix.change.kind != "variable"
    if needs_example and (shown := example(cause, first)):
        sentences.append(f"For example: {shown}.")
    notes = Counter(note for note, _ in dict.fromkeys((one.note, each.seen.key) for each, one in cause.fixed) if note)
    sentences += [f"Also seen, in {count(times, 'session')}: {note}." for note, times in notes.most_common(1)]
    return first, " ".join(sentences)


def refused(case: Case) -> str:
    """Return the start of a failing command, with the word that was refused."""
    failure = case.failure
    if case.lacks_program:
        return failure.refused
    step = case.step
    if failure.refused in step.operands:
        return " ".join(step.sources[: step.words.index(failure.refused) + 1])
    return f"{head(step)} {failure.refused}"


def what_came_next(cases: list[Case], least: int) -> str:
    """Say what the agent ran after a failure, if it did the same in at least so many sessions."""
    counts = Counter(then for then, _ in dict.fromkeys((case.failure.then, case.seen.key) for case in cases) if then)
    for then, times in counts.most_common(1):
        if times >= least:
            return f" In {count(times, 'session')} the agent went on with {code(then)}, which may not do the same job."
    return ""


def _without_fix(cause: Cause, where: str) -> tuple[str, str]:
    first = f"{code(refused(cause.own[0]))} failed{where}, and {NO_FIX}."
    return first, f"{first} {_error(cause.own)}{what_came_next(cause.own, (len(cause.sessions) + 1) // 2)}"


def _error(cases: list[Case]) -> str:
    counts = Counter(case.signature for case in cases)
    [(commonest, _)] = counts.most_common(1)
    error = next(case.failure.error for case in cases if case.signature == commonest)
    return f"{'The error was' if len(counts) == 1 else 'One error was'} “{one_line(error, _MAX_ERROR)}”."
