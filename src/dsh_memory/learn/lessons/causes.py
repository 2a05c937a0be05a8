"""This module gathers the failures of all sessions by their cause, and decides where each cause lies."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from ...vault.layout import USER
from ...vault.memory import fold
from ...when.commands import program_of
from ...when.errors import comparable
from .change import Change
from .findings import Failure, Fix, Use
from .past import Past, Seen
from .steps import Step, leaf, root_of, steps_of

FIXED_SESSIONS = 2  # A lesson needs the same fix in this many sessions,
NAMED_SESSIONS = 3  # or one fix and failures in this many, if the error names what was changed,
UNFIXED_SESSIONS = 5  # or this many in which the error names a part of the command.
SHARED_PROJECTS = 3  # A failure that so many projects have is the machine's.

_CHANCE = 4  # A change that helped in fewer than one session of so many may have helped by chance.

Key = tuple[str, ...]


class Case(NamedTuple):
    """A case is one failure, with where it happened."""

    seen: Seen
    use: Use
    failure: Failure

    @property
    def step(self) -> Step:
        steps = steps_of(self.failure.text, powershell=self.use.powershell)
        return (steps or steps_of("true"))[0]

    @property
    def lacks_program(self) -> bool:
        return bool(self.failure.refused) and program_of(self.failure.refused) == self.failure.program

    @property
    def is_a_wrong_guess(self) -> bool:
        """Whether it looked for a file in the wrong place, which is ordinary work."""
        return bool(self.failure.fix and self.failure.fix.change.kind == "path" and self.step.shows)

    @property
    def signature(self) -> tuple[str, str]:
        """What is the same when the same failure happens again."""
        error = self.failure.error
        return self.failure.program, comparable(error.rpartition(" ")[0] if error.endswith("…") else error)


class Cause:
    """A cause has the failures that one sort of change has fixed, and those with the same errors."""

    def __init__(self, key: Key, folder: str, is_of_machine: bool, own: list[Case], alike: list[Case]) -> None:
        self.key = key
        self.folder = folder  # That of its lesson: a project, or the user's.
        self.is_of_machine = is_of_machine
        self.own = own  # No other cause has these, so decisions on a lesson are known by them.
        self.began = 0  # The failures before this time are left out, as the failing form passed after them.
        self.cases = sorted([*own, *alike], key=lambda case: (case.seen.ended, case.use.seq))

    @cached_property
    def sessions(self) -> set[str]:
        return {case.seen.key for case in self.cases}

    @cached_property
    def fixed(self) -> list[tuple[Case, Fix]]:
        """The cases that have the change which helped in most sessions, the surest and commonest first."""
        pairs = [(case, case.failure.fix) for case in self.own if case.failure.fix]
        by_change: dict[tuple[str, str], list[tuple[Case, Fix]]] = {}
        for case, fix in pairs:
            by_change.setdefault((fix.change.old, fix.change.new), []).append((case, fix))
        best = max(by_change.values(), key=lambda each: len({case.seen.key for case, _ in each}), default=[])
        errors = Counter(case.signature for case, _ in best)
        return sorted(best, key=lambda each: (not each[1].is_sure, -errors[each[0].signature]))

    @property
    def change(self) -> Change | None:
        return self.fixed[0][1].change if self.fixed else None

    @property
    def is_certain(self) -> bool:
        """Whether the error says that the failing form cannot work, whatever else is the case."""
        return self.key[0] == "joining" or all(case.failure.refused for case in self.own)

    @property
    def is_recurring(self) -> bool:
        """Whether there is enough of it for a lesson."""
        if self.change is None:
            return len(self.sessions) >= UNFIXED_SESSIONS
        # The same sort of change, such as quotes or a fuller path, need not have the same words each time.
        same = self.own if self.change.kind in ("quoting", "path") else [case for case, _ in self.fixed]
        helped = len({case.seen.key for case in same})
        if self.is_certain or self.change.is_of_machine:
            return helped >= FIXED_SESSIONS or len(self.sessions) >= NAMED_SESSIONS
        return helped >= FIXED_SESSIONS and _CHANCE * len({case.seen.key for case in self.own}) >= len(self.sessions)

    def covers(self, project: str) -> bool:
        return self.folder in (USER, project)

    def since(self, time: int) -> "Cause":
        """Return the cause without the failures of the sessions that had ended by some time."""
        own = [case for case in self.own if case.seen.ended > time]
        alike = [case for case in self.cases if case.seen.ended > time and case not in own]
        later = Cause(self.key, self.folder, self.is_of_machine, own, alike)
        later.began = time
        return later


def cases_in(past: Past) -> Iterator[Case]:
    return (Case(seen, use, use.failure) for seen in past.sessions for use in seen.uses if use.failure)


def causes(past: Past, private: Collection[str]) -> list[Cause]:
    """Return the causes that recur. The failures of a private project never meet those of another."""
    fixed: dict[tuple[Key, str, bool], list[Case]] = {}
    unfixed: dict[tuple[str, str], list[Case]] = {}
    # An agent may find another way to a missing program each time. All of those failures are evidence for each way.
    missing: dict[tuple[str, str], list[Case]] = {}
    for case in cases_in(past):
        if case.failure.fix and case.lacks_program:
            missing.setdefault(case.signature, []).append(case)
        if (fix := case.failure.fix) is None:
            unfixed.setdefault(case.signature, []).append(case)
        elif not case.is_a_wrong_guess:
            folder = _folder(case, private, is_of_machine=fix.change.is_of_machine)
            fixed.setdefault((_key(case, fix.change), folder, fix.change.is_of_machine), []).append(case)

    def cause(key: Key, folder: str, is_of_machine: bool, own: list[Case]) -> Cause:
        own = _of_commonest_program(own) if key[0] == "path" else own
        signatures, messages = {each.signature for each in own}, {each.failure.message for each in own}
        same = (case for each in signatures for cases in (unfixed, missing) for case in cases.get(each, ()))
        alike = (case for case in same if case.failure.message not in messages)
        word = key[1] if key[0] == "path" and not is_of_machine else ""
        within = (case for case in alike if _folder(case, private, is_of_machine=folder == USER) == folder)
        return Cause(key, folder, is_of_machine, own, [case for case in within if word in case.failure.text])

    found = [cause(*place, own) for place, own in fixed.items()]
    found += [cause(key, USER, True, own) for key, own in _shared(found, private)]
    found = _distinct([each for each in found if each.is_recurring])
    explained = {case.failure.message for each in found for case in each.cases}
    rest = [case for cases in unfixed.values() for case in cases if case.failure.message not in explained]
    return sorted([*found, *_without_fix(rest, private)], key=lambda each: (-len(each.sessions), each.key))


def _key(case: Case, change: Change) -> Key:
    """Name what a change has in common with others that remove the same cause."""
    program = case.failure.program
    match change.kind:
        case "program" | "joining":
            return change.kind, change.old
        case "quoting":
            return change.kind, change.old[0]
        case "path":
            return change.kind, "" if change.is_of_machine else root_of(change.old.removeprefix("-C "))
        case "argument":
            return change.kind, program, change.old
        case "folder":
            return change.kind, program, case.signature[1], leaf(change.new)
        case _:
            return change.kind, program, *(word.partition("=")[0] for word in change.new.split()[:3])


def _folder(case: Case, private: Collection[str], *, is_of_machine: bool) -> str:
    project = case.seen.project
    return USER if is_of_machine and fold(project) not in private else project


def _of_commonest_program(cases: list[Case]) -> list[Case]:
    """Keep one program's cases, since a wrong folder deserves one lesson however many programs stumble over it."""
    [(program, _)] = Counter(case.failure.program for case in cases).most_common(1)
    return [case for case in cases if case.failure.program == program]


def _distinct(found: list[Cause]) -> list[Cause]:
    """Leave out a way to run a program that only avoids errors which a commoner one avoids as well."""
    kept: list[Cause] = []
    taken: set[tuple[str, str, tuple[str, str]]] = set()
    for each in sorted(found, key=lambda each: (-len(each.own), each.key)):
        signatures = {case.signature for case in each.own}
        is_of_program = each.key[0] == "program" or all(case.lacks_program for case in each.own)
        sort = "program" if is_of_program else " ".join(each.key)
        if not any(all((sort, folder, one) in taken for one in signatures) for folder in (USER, each.folder)):
            kept.append(each)
            taken.update((sort, each.folder, one) for one in signatures)
    return kept


def _shared(found: Iterable[Cause], private: Collection[str]) -> Iterator[tuple[Key, list[Case]]]:
    """Yield the causes that are too rare in each project, but that several projects have."""
    by_key: dict[Key, list[Cause]] = {}
    for each in found:
        if not (each.is_recurring or each.is_of_machine or fold(each.folder) in private):
            by_key.setdefault(each.key, []).append(each)
    for key, parts in by_key.items():
        if len(parts) >= SHARED_PROJECTS and key[0] not in ("path", "folder"):
            yield key, [case for part in parts for case in part.own]


def _without_fix(cases: list[Case], private: Collection[str]) -> Iterator[Cause]:
    """Yield the programs, subcommands and flags that keep being refused, and for which nothing else was found."""
    by_place: dict[tuple[Key, str, bool], list[Case]] = {}
    for case in (each for each in cases if each.failure.refused):
        program, refused = case.failure.program, case.failure.refused
        is_of_machine = refused == program and "/" not in program
        place = ("refused", program, refused), _folder(case, private, is_of_machine=is_of_machine), is_of_machine
        by_place.setdefault(place, []).append(case)
    return (cause for place, own in by_place.items() if (cause := Cause(*place, own, [])).is_recurring)
