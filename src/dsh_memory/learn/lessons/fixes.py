"""This module tells whether a call that passed did the job of one that failed, and what was changed between them."""

import re
from collections import Counter
from itertools import pairwise

from msgspec.structs import replace

from ...language.errors import is_refusal
from .attempts import Attempt
from .change import Change
from .programs import are_alike, are_related, other_program
from .steps import LEXICON, Step, bare, is_flag, is_name, is_path, leaf, listed, spelled

_EXPANDED = "[(*?!{"


def goes_round(failed: Attempt, passed: Attempt) -> bool:
    """Tell whether a later call gets round a check in a way in which the failing one did not."""

    def ways(attempt: Attempt) -> set[str]:
        lines = (line for step in attempt.steps if not step.shows for line in (*step.variables, step.text))
        return {found[0].split()[-1] for line in lines for found in LEXICON["way round"].finditer(line[:400])}

    return bool(ways(passed) - ways(failed)) or (passed.is_escalated and not failed.is_escalated)


def change_between(failed: Attempt, step: Step, passed: Attempt, other: Step) -> Change | None:
    """Return what was changed from a failing step to one that passed, or None if they do not do the same job."""
    change = _change(failed, step, passed, other)
    # It is installed, but not on the PATH. A script that is named by its path belongs to a project.
    if change and change.names_a_place and failed.lacks_program(step) and "/" not in step.program:
        return replace(change, is_of_machine=True)
    return change


def _change(failed: Attempt, step: Step, passed: Attempt, other: Step) -> Change | None:
    if step.moves:
        return _other_folder(failed, step, passed, other)
    if other.is_idle or other.moves or _narrows(step, other):
        return None
    if chars := _quoted(failed, step, other):
        return Change("quoting", chars, "", failed.is_from_shell, failed.is_from_shell)
    if is_repeat(failed, step, other):
        return _same_words(failed, step, passed, other)
    if step.program == other.program and (change := _other_arguments(failed, step, other)):
        return change
    return other_program(failed, step, other)


def is_repeat(failed: Attempt, step: Step, other: Step) -> bool:
    """Tell whether two steps have the same words, apart from those that say how much to print."""
    return step.words[0] == other.words[0] and _arguments(failed, step) == _arguments(failed, other)


def _arguments(failed: Attempt, step: Step) -> list[str]:
    return [word for word in step.words[1:] if word.partition("=")[0] not in listed("loudness") or failed.names(word)]


def _narrows(step: Step, other: Step) -> bool:
    """Tell whether a command may run only some of the tests of another."""
    if step.shows or step.edits:
        return False
    # The flags before the program are those of a wrapper.
    start = other.words.index(step.words[0]) if step.words[0] in other.words else 0
    own = [word for word in other.words[start:] if not (word == "-m" and re.match(r"py|uv", other.name))]
    return any(LEXICON["narrowing"].search(flag) for flag in own if flag not in step.flags)


def _other_folder(failed: Attempt, step: Step, passed: Attempt, other: Step) -> Change | None:
    """Find how the rest of a line was run after its `cd` had failed."""
    if not step.operands:
        return None
    folder = step.operands[-1]
    if other.moves:
        if not other.operands or leaf(other.operands[-1]) != leaf(folder) or other.sources == step.sources:
            return None
        is_spelling = "\\" in folder or step.words[1] == "/d" or other.words == step.words
        return Change("path", " ".join(step.sources[1:]), " ".join(other.sources[1:]), True, is_spelling)
    following = failed.steps[failed.steps.index(step) + 1 :]
    wanted = next((each for each in following if each.works), None)
    is_same = (
        wanted and (wanted.job or not wanted.shows) and wanted.job == other.job and are_related(wanted.name, other.name)
    )
    return Change("path", step.sources[-1], "", True) if is_same and not other.folder else None


def _quoted(failed: Attempt, step: Step, other: Step) -> str:
    """Return the characters that the shell was free to read in a word which was then quoted.

    If the shell itself complained, the rest of the command does not matter.
    """
    if step.program != other.program or not (failed.is_from_shell or step.words == other.words):
        return ""
    protected = {word for word, free in zip(other.words, other.unquoted, strict=True) if not _special_in(free)}
    for word, source, free in zip(step.words, step.sources, step.unquoted, strict=True):
        if word in protected and source not in other.sources and (chars := _special_in(free)):
            return chars
    return ""


def _special_in(text: str) -> str:
    return "".join(char for char in _EXPANDED if char in text)


def _same_words(failed: Attempt, step: Step, passed: Attempt, other: Step) -> Change | None:
    if failed.names("&&") and "&&" not in passed.line:
        return Change("joining", "&&", ";" if ";" in passed.line else "", True, True)
    if step.variables and "$env:" in passed.line and (failed.names(step.variables[0]) or failed.names("export")):
        old = "export NAME=value" if failed.names("export") else "NAME=value"
        return Change("joining", old, "$env:NAME = 'value'", True, True)
    if failed.powershell and failed.is_from_shell and "<<" in failed.line and re.search(r"['\"]@ *\|", passed.line):
        return Change("joining", "<<", "@' … '@ |", True, True)
    if added := [each for each in other.settings if each not in step.settings]:
        return Change("variable", "", " ".join(map(spelled, added)))
    here, there = step.folder or failed.workdir, other.folder or passed.workdir
    if leaf(here) != leaf(there) and not step.shows and is_refusal(failed.error):
        # Of two folders that were chosen, each has its own job, unless the error says that the first is the wrong one.
        is_beside = step.folder and other.folder and leaf(here) not in re.split(r"[/\\]", there)
        if is_beside and not failed.names(leaf(here)):
            return None
        return Change("folder", "", there.removeprefix(failed.workdir + "/"))
    earlier = {each.text for each in failed.steps}
    before = [each for each in passed.steps[: passed.steps.index(other)] if each.prepares and each.text not in earlier]
    return Change("preparation", "", " && ".join(each.text for each in before)) if 0 < len(before) < 3 else None


def _other_arguments(failed: Attempt, step: Step, other: Step) -> Change | None:
    own, others = ([word for word in _arguments(failed, each) if word != "--"] for each in (step, other))
    removed, added = _without(own, others), _without(others, own)
    named = [word for word in removed if failed.names(word)] if is_refusal(failed.error) else []
    named = named or [word for word in removed if word == failed.refused(step)]
    is_of_machine = step.name in listed("system programs") or failed.powershell
    if flags := [*filter(is_flag, named)]:
        # The flag that is given up may take its value along.
        if len(removed) > 2 or sum(map(is_flag, removed)) > 1 or not _shares_job(step, other, flags[0]):
            return None
        new = [*filter(is_flag, added)]
        if not new and LEXICON["only trying"].search(flags[0]):
            return None
        return Change("argument", flags[0].partition("=")[0], " ".join(new), True, is_of_machine)
    if path := _other_path(step, other, named, removed, added):
        return Change("path", *path, True)
    if failed.lacks_file or step.name in listed("changing files"):
        return None
    if len(named) == len({*removed} - listed("passing on")) == 1 and added and not step.shows:
        return (
            Change("argument", named[0], " ".join(added), True) if _stands_for(failed, step, named[0], added) else None
        )
    is_option = all(not word or is_flag(word) or is_flag(before) for before, word in pairwise(["", *added]))
    # A file in the temporary folder served that one task, and another would need a different one.
    if added and is_option and not any(map(LEXICON["scratch file"].search, added)) and _without(others, added) == own:
        words = " ".join(word or "''" for word in added)
        return Change("addition", "", words, False, is_of_machine and step.name != "git")
    return None


def _other_path(
    step: Step, other: Step, named: list[str], removed: list[str], added: list[str]
) -> tuple[str, str] | None:
    """Return a path that was not found and the one that was used instead, if nothing else of the job has changed."""
    for old in named:
        if step.words[step.words.index(old) - 1] == "-C" and len(removed) == 2 and not added:
            return f"-C {old}", ""
        new = next((word for word in added if leaf(old) == leaf(word) and bare(old) != bare(word)), "")
        if not new and added == ["."] and len(removed) == 1:
            new = "."
        if new and _without(step.job, [leaf(old)]) == _without(other.job, [leaf(new)]):
            return old, new
    return None


def _stands_for(failed: Attempt, step: Step, old: str, added: list[str]) -> bool:
    """Tell whether some words can be taken for what a word that was not understood was meant to do."""
    is_file = is_path(leaf(old) if step.name == "git" else old)  # The name of a branch may have a slash.
    if is_file or old in map(bare, added) or len(added) > 3 or listed("looking up") & {*added}:
        return False
    if any(word in re.split("[:-]", old) for word in added):  # `deploy` may do more than `deploy-staging` would have.
        return False
    if any(are_alike(old, word) for word in added):
        return True
    # Another subcommand or module is another job, even if it is given the same things to work on.
    if failed.lacks_command or step.words[1:3] == ["-m", old]:
        return False
    return len(step.job) > 1 and len(added) == 1 and not is_flag(added[0])


def _shares_job(step: Step, other: Step, flag: str) -> bool:
    """Tell whether two commands of one program have the same subcommand and something to work on in common."""
    if step.shows or step.edits:
        kept = [word for before, word in pairwise(step.words) if word in step.operands and before != flag]
        return not kept or kept[-1] in other.operands
    return step.operands[:1] == other.operands[:1] or not is_name(step.words[1])


def _without(words: list[str], others: list[str]) -> list[str]:
    """Return the words that are left when each of the others has been taken out once."""
    left, kept = Counter(others), []
    for word in words:
        left[word] -= 1
        if left[word] < 0:
            kept.append(word)
    return kept
