"""This module tells whether one program was used in the place of another."""

import re
from itertools import takewhile

from ...language.errors import is_refusal
from .attempts import Attempt
from .change import Change
from .steps import LEXICON, Step, is_flag, is_path, leaf, listed

_MAX_WRAPPER = 6  # Words.


def other_program(failed: Attempt, step: Step, other: Step) -> Change | None:
    """Return the program that was used in place of another, if it was given the same job."""
    if other.prepares and not step.prepares:
        return None
    is_missing = failed.lacks_program(step)
    wrapper = _wrapper(other, step, is_missing=is_missing)
    # A program that is given all the words of a missing one, and passes, has run it.
    is_handed_on = is_missing and other.words[1:] == step.words and bool(step.operands)
    is_runner = is_handed_on or LEXICON["runner"].search(" ".join(wrapper))
    if wrapper and (is_runner or (step.operands and is_path(wrapper[0]))):
        return Change("program", step.sources[0], " ".join(other.sources[: len(wrapper) + 1]), is_missing)
    refused = word if (word := failed.refused(step)) in step.operands else ""
    if wrapper := _wrapper(step, other, is_missing=False):
        if is_missing:
            return Change("program", step.sources[0], "", True, not is_path(wrapper[0]))
        return Change("program", " ".join(step.sources[: len(wrapper) + 1]), other.sources[0], bool(refused))
    if step.words[0] == other.words[0]:
        is_passed_on = refused in other.operands[:4] and step.operands != other.operands and step.job == other.job
        return _own_program(step, refused, other) if is_passed_on else None
    is_kin = are_related(step.name, other.name)
    has_job = bool(step.job) or is_missing or not (step.is_filter or "<<" in failed.line)
    is_same_job = (is_kin or _are_rivals(step.name, other.name)) and has_job and step.job == other.job
    # A program that is missing would have failed at any job.
    is_stand_in = is_kin or (step.subcommands and step.operands == other.operands and is_path(other.words[0]))
    if step.shows and other.shows and _are_rivals(step.name, other.name):
        is_stand_in = is_stand_in or (step.is_filter and other.is_filter) or bool({*step.job[:1]} & {*other.job})
    if is_same_job or (is_missing and is_stand_in):
        return _replacement(failed, step, other, is_missing=is_missing)
    return _own_program(step, refused, other) if refused else None


def _replacement(failed: Attempt, step: Step, other: Step, *, is_missing: bool) -> Change:
    """Return the change of one program for another, each with the words that lead up to its job."""

    def head(each: Step) -> list[str]:
        length = 1
        while length < len(each.words) and each.words[length] in listed("passing on") | listed("installing"):
            length += 1
        return each.sources[:length]

    old, new = head(step), head(other)
    while min(len(old), len(new)) > 1 and old[-1] == new[-1]:
        old, new = old[:-1], new[:-1]
    if is_missing and len(new) == 1:
        old = old[:1]
    is_installed = "/" not in step.program and ("/" not in other.program or other.program.startswith("/usr/"))
    is_version = step.name.rstrip("0123456789.") == other.name.rstrip("0123456789.").removeprefix("g")
    is_version |= other.name == "-".join(old)  # As `docker-compose` is of `docker compose`.
    is_own = other.name in ("uv", "poetry", "pipenv", "pdm", "pnpm", "yarn", "bun")  # A repository chooses these.
    is_of_machine = is_installed and not is_own and (is_missing or is_version or step.shows or failed.powershell)
    is_named = is_missing or (step.shows and is_refusal(failed.error) and not failed.lacks_file)
    return Change("program", " ".join(old), " ".join(new), is_named, is_of_machine)


def _own_program(step: Step, refused: str, other: Step) -> Change | None:
    """Find the program that did what a wrapper has no subcommand for, such as `pytest` for `make test`."""
    place = step.words.index(refused)
    rest = [leaf(word) for word in step.words[place + 1 :] if not is_flag(word)]
    if other.edits and other.name != "git":
        return None
    if other.shows:
        is_same = refused in listed("showing") and bool(rest)
    else:
        is_same = any(are_alike(refused, leaf(word)) for word in other.words[:5] if not is_flag(word))
    if not is_same or not {*rest} <= {*other.job}:
        return None
    new = [*takewhile(lambda word: leaf(word) not in rest and (word == "-m" or not is_flag(word)), other.sources[:5])]
    return Change("program", " ".join(step.sources[: place + 1]), " ".join(new[:1] if other.shows else new), True)


def _wrapper(outer: Step, inner: Step, *, is_missing: bool) -> list[str]:
    """Return the words with which one command runs another, or none if it does not.

    If the inner program `is_missing` by itself, it does not matter what it was asked to do.
    """
    for place, word in enumerate(outer.words[1 : _MAX_WRAPPER + 1], 1):
        rest = [leaf(each) for each in outer.words[place + 1 :] if not is_flag(each)]
        is_program = leaf(word).lower() == inner.name or (word == "python" and are_related(word, inner.name))
        if is_program and (is_missing or rest == [*map(leaf, inner.operands)]) and not (outer.shows or outer.edits):
            return outer.words[:place]
    return []


def are_related(one: str, other: str) -> bool:
    """Tell whether two programs are versions or wrappers of each other, as `gradle` and `gradlew` are."""
    short, long = sorted((name.rstrip("0123456789.") for name in (one, other)), key=len)
    return long in (short, f"g{short}", f"{short}w") or (short, long) == ("py", "python")


def _are_rivals(one: str, other: str) -> bool:
    names = {name.rstrip("0123456789.") if name.startswith("p") else name for name in (one, other)}
    return any(names <= {*family.split()} for family in listed("same job"))


def are_alike(one: str, other: str) -> bool:
    short, long = sorted((re.sub(r"[\W_]", "", word.lower()) for word in (one, other)), key=len)
    return len(short) >= 3 and short in long
