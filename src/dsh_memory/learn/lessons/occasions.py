"""This module derives a lesson's `when`, and tells when a failing form has started to pass."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import groupby, takewhile
from typing import NamedTuple

from msgspec.structs import replace

from ...vault.layout import USER
from ...when.calls import Call
from ...when.errors import PARTICULAR
from ...when.match import matches, matching_command, words_of
from ...when.when import When
from .causes import FIXED_SESSIONS, NAMED_SESSIONS, Case, Cause
from .change import Change
from .findings import Use
from .past import Past, Seen
from .steps import LEXICON, Step, common_start, is_flag, is_path, leaf, listed, root_of, steps_of

FAILING_SHARE = 0.6  # Of the sessions that use a form, this share must fail at once for a reminder before the call.

_CHANCE = 0.05  # How likely a run of passes may be to have come by luck, over the whole life of a lesson.
_COVERED = 0.9  # The share of the failing calls that a shape must have. A few may have been cut short.
_MIN_ERROR = 12  # Characters.
_PROBES = ("--version", "--help")


class Trial(NamedTuple):
    """A trial is the first call of a session that has some form. That is the call at which a reminder would come."""

    seen: Seen
    failed: bool


def when_for(cause: Cause, past: Past) -> When | None:
    """Return the narrowest occasion that covers a cause's failing calls and few that pass.

    That is the command's shape if it mostly fails, and else the error.
    """
    shapes = _covering(cause)
    if not shapes:
        return None
    # A form that has a fix may have worked until some update. One without is worth telling only if it seldom has.
    since = cause.cases[0].seen.ended if cause.is_certain and cause.change else 0
    failing = {case.failure.message for case in cause.cases}
    for shape in (each for each in shapes if tells_apart(each, cause)):
        tried = [each for each in trials(shape, past, cause.covers, failing) if each.seen.ended >= since]
        if tried and failing_share(tried) >= FAILING_SHARE:
            return shape
    if cause.change is None:  # To say only that a command sometimes fails helps nobody.
        return None
    error = general_error(_common_error(cause.own), cause.change)
    when = replace(shapes[0], error=error, unless=(), unless_after=()) if is_telling(error) else None
    met = {case.seen.key for case in cause.cases if when and gives(when, case)}
    # Two slips with a form that works are no habit.
    return when if len(met) >= (FIXED_SESSIONS if cause.is_certain else NAMED_SESSIONS) else None


def shape_of(cause: Cause) -> When | None:
    """Return the form that a cause's failing commands have in common."""
    return next(iter(_covering(cause)), None)


def trials(
    when: When, past: Past, covers: Callable[[str], bool], failing: set[str] | None = None, *, is_proof: bool = False
) -> list[Trial]:
    """Return how a form fared in each session. With `failing`, only the failures of those calls count.

    `is_proof` leaves out the passes that do not show that the form works, although a reminder would come at them.
    """
    found = []
    for _, group in groupby(past.matching(when), key=lambda each: each[0].key):
        for seen, use in group:
            if not covers(seen.project):
                break
            if use.failure and (use.failure.message in failing if failing else _is_own(when, use)):
                found.append(Trial(seen, True))
                break
            if not use.failure and not (is_proof and _is_excused(when, past, seen, use)):
                found.append(Trial(seen, False))
                break
    return found


def trials_of_reminder(when: When, folder: str, past: Past, *, is_proof: bool) -> list[Trial]:
    """Return the trials of a reminder for a command. One that waits for an error is silent once that is gone."""
    if when.error or not when.command:
        return []
    return trials(when, past, lambda project: folder in (USER, project), is_proof=is_proof)


def failing_share(tried: list[Trial]) -> float:
    return sum(each.failed for each in tried) / len(tried)


def recovered_at(tried: list[Trial], *, is_certain: bool) -> int:
    """Return when the last run of passes ended that is too long to be luck, or 0 if there was none.

    A form that could not work at all, and never had, needs to pass only once where it had failed.
    """
    failures = passes = time = 0
    projects: set[str] = set()
    for failed, group in groupby(tried, key=lambda each: each.failed):
        run = [*group]
        if failed:
            failures += len(run)
            projects.update(each.seen.project for each in run)
        elif failures:
            rate = (passes + 0.5) / (passes + failures + 1)
            is_first = is_certain and not passes and any(each.seen.project in projects for each in run)
            if is_first or rate ** len(run) < _CHANCE / failures:
                time = run[-1].seen.ended
            passes += len(run)
    return time


def has_recovered(tried: list[Trial], *, is_certain: bool) -> bool:
    return bool(tried) and not tried[-1].failed and recovered_at(tried, is_certain=is_certain) == tried[-1].seen.ended


def gives(when: When, case: Case) -> bool:
    """Tell whether a reminder would have come at a failing call."""
    return matches(when, Call(case.failure.text, powershell=case.use.powershell, error=case.failure.error))


def tells_apart(shape: When, cause: Cause) -> bool:
    """Tell whether a shape leaves out the command that worked. None can see how a line is joined, for example."""
    if not cause.fixed or cause.key[0] in ("folder", "preparation", "path"):  # These fixes lie outside the step.
        return True
    case, fix = cause.fixed[0]
    return not matches(shape, Call(fix.text, powershell=case.use.powershell))


def is_occasional(cause: Cause, when: When) -> bool:
    """Tell whether a lesson waits for its error because the failing form often passes."""
    shape = shape_of(cause)
    return bool(when.error and not cause.is_certain and shape and tells_apart(shape, cause))


def _is_own(when: When, use: Use) -> bool:
    """Tell whether it was the command of a `when` that failed, and not another of the same line."""
    return bool(use.failure and matching_command(when, Call(use.failure.text, powershell=use.powershell).commands))


def _is_excused(when: When, past: Past, seen: Seen, use: Use) -> bool:
    """Tell whether a pass says nothing of the failing form, as it only asked for help or had the fix before it."""
    steps = steps_of(use.line, powershell=use.powershell)
    if use.outcome not in ("passed", "work") or any(step.is_probe or step.changes_path for step in steps):
        return True
    fixes = [When(shape) for shape in when.unless_after]
    earlier = takewhile(lambda each: each is not use, seen.uses)
    return any(matching_command(fix, past.call(each).commands) for each in earlier for fix in fixes)


def _shapes(cause: Cause) -> Iterator[When]:
    """Yield the shapes that a cause's failing commands may have in common, in the order in which they are tried."""
    change, steps = cause.change, [case.step for case in cause.own]
    program = steps[0].program if len({step.program for step in steps}) == 1 else "*"
    shape = " ".join([_quoted(program), *common_start(steps)]) if program != "*" else program
    script = steps[0].words[1:2]
    is_scripted = cause.key[0] not in ("program", "path") and all(step.words[1:2] == script for step in steps)
    if shape == program != "*" and is_scripted and script and is_path(script[0]) and not is_flag(script[0]):
        shape = f"{_quoted(program)} {_quoted(script[0])}"
    if any(case.lacks_program for case in cause.own):
        shape = _quoted(program)  # It is missing, whatever it is asked to do.
    refused = cause.own[0].failure.refused if change is None else change.old
    if change is None or change.kind == "argument":
        yield When(shape) if refused in (*shape.split(), steps[0].words[0]) else When(shape, having=(refused,))
        return
    added = tuple(word.partition("=")[0] for word in change.new.split() if is_flag(word))
    match change.kind:
        case "program":
            yield When(shape, unless=_PROBES if shape == program and not cause.is_certain else ())
        case "addition":
            yield When(shape, having=_common_words(steps, shape)[:2], unless=added or ("",))
        case "variable":
            yield When(
                shape, unless=tuple(f"{word.partition('=')[0]}=" for word in words_of(change.new) if "=" in word)
            )
        case "quoting":
            chars = "".join(sorted({fix.change.old[0] for _, fix in cause.fixed}))
            yield When("*", unquoted=chars)  # The shell is at fault, whatever it runs.
            flags = tuple(flag.partition("=")[0] for flag in steps[0].flags if chars in flag)
            yield When(shape, having=flags[:1], unquoted=chars)
        case "joining":
            yield When("*")
        case "path":
            start = change.old[:2]  # A drive's letter, or a flag of another shell.
            yield (
                When(shape, having=(f"{start}*",), unless=(f"{start}/*",))
                if cause.is_of_machine
                else at_path(steps[0], change.old)
            )
        case "folder":
            yield When(shape, unless_after=(f"cd {_quoted('*' + leaf(change.new))}",))
        case "preparation":
            yield When(shape, unless_after=(" ".join(map(_quoted, steps_of(change.new)[0].words[:3])),))


def at_path(step: Step, path: str) -> When:
    """Return the shape of a program's calls that name anything within the first folder of a path."""
    return When(_quoted(step.program), having=(root_of(path.removeprefix("-C ").strip("'\"")) + "*",))


def _covering(cause: Cause) -> list[When]:
    try:
        return [
            shape
            for shape in _shapes(cause)
            if sum(gives(shape, case) for case in cause.own) >= _COVERED * len(cause.own)
        ]
    except (ValueError, IndexError):  # Some word is too long or too odd to stand in a `when`.
        return []


def _common_words(steps: list[Step], shape: str) -> tuple[str, ...]:
    """Return the paths and flags that all of some steps have, and that may have a part in their failure."""
    flags = (each for each in steps[0].flags if not (each in listed("loudness") or LEXICON["narrowing"].search(each)))
    words = dict.fromkeys([*flags, *(each for each in steps[0].operands if "/" in each and each not in shape)])
    return tuple(word for word in words if word != "--" and all(word in step.words for step in steps))


def _common_error(cases: list[Case]) -> str:
    """Return the words with which the errors of most sessions begin."""
    counts = Counter(error for error, _ in dict.fromkeys((case.signature[1], case.seen.key) for case in cases))
    errors = [error.split() for error, _ in counts.most_common()]
    best = errors[0]
    for other in errors[1:]:
        start = [one for one, _ in takewhile(lambda pair: pair[0] == pair[1], zip(best, other, strict=False))]
        if len(start) >= max(3, len(errors[0]) - 2):
            best = start
    return " ".join(best)


def general_error(error: str, change: Change) -> str:
    """Return an error without the path that it names, if the same change would help with other paths too."""
    if change.kind == "quoting":
        longest = error.rpartition(" ")[0]
    elif change.kind == "path":
        root = root_of(change.old.removeprefix("-C ")).casefold()
        parts = groupby(error.split(), key=lambda word: word.strip("'\":,") in (root, PARTICULAR))
        longest = max((" ".join(words) for is_own, words in parts if not is_own), key=len, default="")
    else:
        return error
    return longest if is_telling(longest) else error


def is_telling(error: str) -> bool:
    """Tell whether the comparable form of an error says enough to be known by."""
    return len(error.replace(PARTICULAR, "").encode()) >= _MIN_ERROR


def _quoted(word: str) -> str:
    return f'"{word}"' if " " in word else word
