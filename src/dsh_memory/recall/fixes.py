"""What was done about an error in the turn where it came up."""

from itertools import takewhile
from typing import NamedTuple

from ..base.text import one_line
from ..language import marks
from ..language.errors import LEXICON, is_refusal
from ..language.terms import terms
from ..sessions import calls
from .rows import file_name
from .turns import Step, Turn, outcome_of

_SAID, _COMMAND, _ADDED = 330, 200, 240  # Characters.
_WITHIN = 40  # Steps. What passes later than that has been mended by something else as well.


class Fix(NamedTuple):
    ref: str  # Of the turn that mended it.
    said: list[str]  # By the agent.
    files: list[str]
    added: str  # The lines that the likeliest edit put in.
    ran: str = ""  # The last other command before the same one was run again, such as an install.
    command: str = ""  # The one that then no longer had the error.
    has_passed: bool = False  # Whether that had no other error either.


def fix_in(turns: list[Turn], seq: int, error: str) -> Fix | None:
    """Return what followed the error in an event of the first turn, or None if nothing shows that it was mended."""
    turn = turns[0]
    at = next((place for place, step in enumerate(turn.steps) if step.event.seq == seq), None)
    if at is None:
        return None
    failure, after = turn.steps[at], turn.steps[at + 1 :]
    if failure.event.role == "human":
        return _answer(turns)
    if _is_looking(failure.command) and not failure.event.failed:
        return None  # A file or a log that was being read had the words.
    retries = [place for place, step in enumerate(after[:_WITHIN]) if _is_retry(step, failure, error)]
    passed = [place for place in retries if _has_passed(after[place])]
    if passed and (fix := _mending(failure, after[: passed[0] + 1], error)):
        return fix
    # What was missing can be installed, and the command still fail for another reason.
    fix = _mending(failure, after[: retries[0] + 1], error) if retries and is_refusal(error) else None
    return fix if fix and LEXICON["installing command"].search(fix.ran) else None


def _answer(turns: list[Turn]) -> Fix | None:
    """Return the reply to an error that a person pasted. Only the person can try again, so the agent's word must do."""
    turn = [turns[0], *takewhile(lambda each: each.tries_again, turns[1:])][-1]
    reply = turn.closing
    if reply is None or (len(reply.text) < _SAID and reply.text.rstrip()[-1] in "?？" and not turn.files):
        return None  # It was stopped, or only asked for more.
    return Fix(turn.ref, [outcome_of(reply.text, 2 * _SAID)], turn.files, "")


def _mending(failure: Step, steps: list[Step], error: str) -> Fix | None:
    """Sum up the steps from a failure to its retry, or return None if none of them can have helped."""
    *between, retry = steps
    edits = [step for step in between if step.files]
    if place := LEXICON["place of an error"].search(error):
        # One run of a linter has many errors, and most of the edits that follow are for the others.
        edits = [step for step in edits if place["name"].casefold() in map(file_name, step.files)]
        if not edits:
            return None
    working = [
        step.command for step in between if step.command and not (step.event.failed or _is_looking(step.command))
    ]
    installs = [*filter(LEXICON["installing command"].search, working)] if is_refusal(error) else []
    is_same = calls.first_command(retry.command).strip() == calls.first_command(failure.command).strip()
    ran = (installs or working)[-1] if installs or (working and is_same and not edits) else ""
    if not (edits or ran) and retry.command == failure.command:
        return None  # It passed by itself.
    named = {*terms(error, for_search=True)}

    def bearing(text: str) -> int:
        return len(named.intersection(terms(text, for_search=True)))

    # What it said just before its last change is the diagnosis that held.
    before = between[: between.index(edits[-1])] if edits else between
    said = [step.event.text for step in before if step.event.role == "assistant"]
    telling = sorted(said[:-1], key=lambda text: (bearing(text), len(text)))
    additions = (" ⏎ ".join(calls.added_lines(step.call)) for step in edits if step.call)
    added = max(filter(None, additions), key=bearing, default="")
    if edits and not (said or added or ran):
        return None  # The name of a file is no fix.
    return Fix(
        failure.turn,
        [outcome_of(text, _SAID) for text in dict.fromkeys([*telling[-1:], *said[-1:]])],
        _files(edits),
        one_line(added, _ADDED),
        one_line(ran, _COMMAND),
        one_line(retry.command, _COMMAND),
        _has_passed(retry),
    )


def _files(steps: list[Step]) -> list[str]:
    return [*dict.fromkeys(name for step in steps for name in step.files)]


def _has_passed(step: Step) -> bool:
    return not (step.event.failed or marks.error_lines(step.text))


def _is_looking(command: str) -> bool:
    """Tell whether a command line only looks at things."""
    head, looking = calls.head(command).casefold(), {*LEXICON.words["looking"], *LEXICON.words["showing"]}
    return head in looking or head.partition(" ")[0] in looking


def _is_retry(step: Step, failure: Step, error: str) -> bool:
    """Tell whether a step is the failed command, or one much like it, and no longer has the error."""
    if not step.command or (_is_looking(step.command) and not _is_looking(failure.command)):
        return False
    if error in step.event.text:
        return False
    program = calls.head(failure.command).partition(" ")[0].rstrip("0123456789.")
    if program not in step.command and not LEXICON["missing program"].search(error):
        return False  # Such as the removal of a script that never ran.
    ours, theirs = _operands(step.command), _operands(calls.first_command(failure.command))
    return step.command == failure.command or len(ours & theirs) > len(theirs) / 2


def _operands(command: str) -> set[str]:
    """Return what a command works on. Its program, flags and folders may be just what the fix has changed."""
    words = (word.strip("'\"").rstrip("/").rpartition("/")[2] for word in command.split()[1:])
    return {word for word in words if word[:1].isalpha() or word[:1] == "."}
