"""How a store and its hosts stand. It only reads, and reports what it cannot read instead of failing."""

import os
from pathlib import Path

from msgspec import Struct

from ..base import files
from ..base.errors import Error, Unreadable
from ..base.text import count, when
from ..hosts import discovery, health
from ..hosts.installer import HostStatus
from ..learn.model_choice import named_model
from ..learn.reliability import Reliability
from ..sessions.archive import Archive
from ..state import store_folder
from ..state.activity import LEARNED, Activity
from ..vault import bindings, board, erasure, journal, lookup, notes, proposals
from ..vault.layout import USER
from ..vault.scope import Scope
from . import projects

_MAX_LOG_PROBLEMS = 10


class Status(Struct):
    vault: str
    home: str
    state: str
    mode: str
    model: str
    daily_tokens: int
    project: str = ""
    excluded: bool = False  # Whether the `exclude` setting switches memory off in this folder.
    memories: int = 0  # In every project.
    memories_here: int = 0
    inbox: int = 0
    sessions: int = 0
    last_learned: int | None = None
    tokens_today: int = 0
    tokens_in_30_days: int = 0
    vault_bytes: int = 0
    state_bytes: int = 0
    problems: list[str] = []
    hosts: dict[str, HostStatus] = {}


def status(scope: Scope) -> Status:
    settings, vault = scope.settings, scope.vault
    folders = (str(vault.root), str(vault.home), str(settings.state_path))
    found = Status(*folders, settings.mode, _model(scope), settings.distill.daily_tokens)
    for check in (_folders, _memories, _projects, _notes, _inbox, _boards, _learning, _configuration, _hosts):
        try:
            check(scope, found)
        except (Error, OSError) as error:
            found.problems.append(str(error))
    found.problems = [*dict.fromkeys(found.problems)]
    return found


def _model(scope: Scope) -> str:
    distill = scope.settings.distill
    if not distill.enabled:
        return "none: sessions are only archived"
    if distill.provider == "none":
        return "none"
    return distill.title or f"{distill.model or 'the model of the session'} in DSH, none elsewhere"


def _folders(scope: Scope, found: Status) -> None:
    vault, state = scope.vault, scope.settings.state_path
    for folder in (vault.root, vault.home, state):
        nearest = next(each for each in (folder, *folder.parents) if each.exists())
        if not nearest.is_dir() or not os.access(nearest, os.W_OK):
            found.problems.append(f"{nearest} is not a folder that can be written, so nothing can be saved")
    found.vault_bytes = sum(map(_size, (vault.home, vault.evidence, vault.inbox, vault.meta)))
    found.state_bytes = _size(state)
    for folder, owner in store_folder.others(scope.settings):
        if not owner.is_there:
            was = f"was at {owner.vault}" if owner.vault else "is no longer where it was"
            found.problems.append(
                f"{folder} holds the archive of a store that {was}, and `purge` does not reach it. "
                "Open that store where it is now, or delete this folder"
            )
    if erasure.is_unfinished(vault):
        found.problems.append("a delete or a purge is unfinished; run it again to finish it, or to see what stops it")
    if journal.pending(vault).exists():
        found.problems.append("a write is under way or was cut short; the next write finishes it or takes it back")


def _memories(scope: Scope, found: Status) -> None:
    found.project, found.excluded = scope.place.project, scope.settings.excludes(scope.cwd)
    for folder in lookup.folders(scope.vault):
        memories, problems = lookup.read_folder(scope.vault, folder)
        found.memories += len(memories)
        if folder in (found.project, USER):
            found.memories_here += len(memories)
        found.problems += [f"{problem}; the file is ignored until it is mended" for problem in problems]
    found.problems += bindings.read_all(scope.vault)[1]


def _projects(scope: Scope, found: Status) -> None:
    found.problems += projects.questions(scope.vault)


def _notes(scope: Scope, found: Status) -> None:
    for name, _ in notes.scan(scope.vault):
        try:
            notes.read(scope.vault, name)
        except Unreadable as error:
            found.problems.append(f"{error}; until then it is not searched")


def _inbox(scope: Scope, found: Status) -> None:
    waiting, problems = proposals.read_all(scope.vault)
    found.inbox = sum(not proposal.lapsed for proposal in waiting)
    found.problems += problems


def _boards(scope: Scope, found: Status) -> None:
    found.problems += board.read_all(scope.vault)[1]


def _learning(scope: Scope, found: Status) -> None:
    activity, archive = Activity(scope.settings.state_path), Archive(scope.settings.state_path)
    found.problems += [f"{when(failure.at)}: {failure.message}" for failure in activity.failures()]
    found.problems += Reliability(scope.settings.state_path).problems(scope.settings.distill)
    found.last_learned = activity.last(LEARNED)
    found.tokens_today, found.tokens_in_30_days = activity.spent(), activity.spent(30)
    found.sessions = len(archive.records())
    troubled = [cursor for cursor in archive.cursors() if cursor.position.problem and _is_log(Path(cursor.path))]
    found.problems += [f"{cursor.path}: {cursor.position.problem}" for cursor in troubled[:_MAX_LOG_PROBLEMS]]
    if troubled[_MAX_LOG_PROBLEMS:]:
        found.problems.append(f"{count(len(troubled) - _MAX_LOG_PROBLEMS, 'more log')} could not be read in full")


def _is_log(path: Path) -> bool:
    """Tell whether a file is still read. A database is a log only for as long as its sessions cannot be listed."""
    return path.is_file() and path.resolve() in discovery.named_logs([path])


def _configuration(scope: Scope, found: Status) -> None:
    found.problems += scope.settings.exclusions.problems()
    named_model(scope.settings.distill)
    scope.vault.require_known_format()


def _hosts(scope: Scope, found: Status) -> None:
    found.hosts, problems = health.check(scope.settings)
    found.problems += problems


def _size(folder: Path) -> int:
    return sum(files.size_of(Path(parent, name)) for parent, _, names in os.walk(folder) for name in names)
