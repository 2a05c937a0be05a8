"""This module deletes a memory for good: it is removed, and its words are masked wherever we keep a copy."""

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from ..base import files
from ..base.errors import Conflict, NotFound
from ..base.text import digest, now
from ..hosts import discovery
from ..learn.run import Run
from ..sessions.archive import Archive
from ..state.activity import Activity
from ..vault.draft import memory_path
from ..vault.erasure import Erasure
from ..vault.layout import USER
from ..vault.memory import Memory, fold
from ..vault.scope import Scope
from ..vault.transaction import Transaction
from . import finish, survivors
from .copies import Copies
from .versions import Versions
from .words import whole_names


class Deletion(Struct):
    name: str
    still_in: list[str]  # Other memories that hold the same words, and were left alone.
    survives: list[str] = []  # Other places that hold them, and are not ours to erase.


def request(scope: Scope, name: str) -> str:
    """Return the hash by which a delete is known when it is asked for again."""
    return digest("delete", fold(scope.place.project), fold(name))


def deletable(scope: Scope, name: str) -> Memory:
    """Return the memory of this name, or else an undone one, whose words are still in the history and the archive."""
    try:
        return scope.find(name)
    except NotFound:
        folders = (scope.place.project, USER)
        for memory in Versions(scope.vault).gone():
            if fold(memory.name) == fold(name) and memory.folder in folders:
                return replace(memory, original=None)
        raise


def delete(scope: Scope, memory: Memory) -> Deletion:
    """Delete a memory for good. One that has no `original` is only in the history. Raises Busy or Conflict."""
    vault, state = scope.vault, scope.settings.state_path
    _archive_what_is_due(scope)

    def plan(staged: Transaction) -> Erasure:
        versions = Versions(vault)
        if memory.original:
            staged.expect(memory_path(vault, memory), memory.original)
        among = versions.living if memory.original else versions.gone()
        chosen = [each for each in among if replace(each, original=memory.original) == memory]
        if not chosen:
            raise Conflict(f"memory {memory.name} changed meanwhile, so nothing was deleted; try again")
        copies = Copies(versions, versions.of(chosen))
        masked = copies.stage(staged, Archive(state).records())
        still_in = [
            each.name if each.folder in (memory.folder, USER) else f"{each.folder}/{each.name}"
            for each in survivors.memories(vault, copies, scope.place.project)
        ]
        survives = survivors.elsewhere(vault) + survivors.in_files(vault, copies, scope.place.project)
        name = whole_names([memory.name])
        failures = Activity(state).failures_with(lambda text: bool(copies.words.spans(text) or name.search(text)))
        result = msgspec.to_builtins(Deletion(memory.name, still_in, survives))
        return Erasure(staged.manifest.run, request(scope, memory.name), result, masked=masked, files=failures)

    return finish.carry_out(vault, "delete", plan, Deletion, finish.WAIT)


def _archive_what_is_due(scope: Scope) -> None:
    """Archive what the hosts have logged and we would take in later, since that may repeat the words."""
    run = Run(Scope(scope.settings, scope.cwd), None)
    archive, since = Archive(scope.settings.state_path), run.setup_time
    known = {each.source for each in archive.records()}
    for log in discovery.usual_logs(scope.cwd) if known or since <= now() else ():
        if str(log) in known or files.modified(log) >= since:
            run.archive(log)
