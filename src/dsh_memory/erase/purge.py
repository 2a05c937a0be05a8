"""This module erases all that we hold of a project or a session, and says what is not ours to erase."""

import os
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from ..base import files
from ..base.errors import NotFound
from ..base.text import digest, now, one_line
from ..changes.projects import follow_joins
from ..dispatch import actions as dispatch
from ..evidence.cite import Excerpt
from ..evidence.mask import purged_key
from ..hosts import discovery
from ..hosts.opencode.database import database_of
from ..hosts.specstory import files as specstory
from ..learn.lessons.marks import is_lesson
from ..learn.run import Run
from ..sessions.archive import Archive, Record
from ..state.activity import Activity
from ..vault import board, lookup, marks, proposals
from ..vault.decisions import Decision, Decisions
from ..vault.draft import memory_path
from ..vault.erasure import Erasure
from ..vault.journal import Change
from ..vault.layout import children
from ..vault.memory import Citation, Memory, fold, render
from ..vault.scope import Scope
from ..vault.transaction import Transaction
from . import copies, finish, survivors
from .borne_out import is_borne_out
from .copies import Copies
from .reach import with_joined
from .versions import Past, Versions, without_what_stays
from .words import whole_names


class Purge(Struct):
    memories: list[str]
    trimmed: list[str]  # Memories that lose some citations, and stand on the others.
    proposals: list[str]
    sessions: list[str]
    survives: list[str]
    done: bool = False


def request(project: str | None, session: str | None) -> str:
    """Return the hash by which a purge is known when it is asked for again."""
    return digest("purge", fold(project or ""), session or "")


def purge(scope: Scope, project: str | None, session: str | None, *, apply: bool) -> Purge:
    """Erase a project or a session, or without `apply` only report what would go. Raises NotFound or Busy."""
    if not apply:
        return _Plan(scope, project, session, _unread(scope, project)).report()
    follow_joins(scope.vault)
    # A log that has not been read yet would otherwise be learned afterwards.
    run = Run(Scope(scope.settings, scope.cwd), None)
    for log in _logs(scope, project):
        run.archive(log)
    return finish.carry_out(
        scope.vault, "purge", lambda staged: _Plan(scope, project, session).stage(staged), Purge, finish.WAIT
    )


def _logs(scope: Scope, project: str | None) -> list[Path]:
    binding = marks.read_all(scope.vault)[0].get(project or "")
    folders = filter(os.path.isdir, binding.folders if binding else ())
    histories = [log for folder in folders for log in specstory.in_project(folder)[0]]
    return [*dict.fromkeys([*discovery.usual_logs(scope.cwd), *histories])]


def _unread(scope: Scope, project: str | None) -> list[Record]:
    """Return the sessions of the logs that the archive does not have, and keep nothing of them."""
    known = {each.source for each in Archive(scope.settings.state_path).records()}
    with tempfile.TemporaryDirectory(prefix="dsh-memory-") as scratch:
        run = Run(Scope(scope.settings, scope.cwd), None, scratch=Path(scratch))
        return [record for log in _logs(scope, project) if str(log) not in known for record in run.archive(log)]


class _Plan:
    """A plan finds everything that a purge takes, and can report it or erase it."""

    def __init__(self, scope: Scope, project: str | None, session: str | None, unread: Sequence[Record] = ()) -> None:
        self._vault = vault = scope.vault
        self._project, self._named = fold(project or ""), project or session or ""
        self._request = request(project, session)
        archived = Archive(vault.settings.state_path).records()
        self._everyone = everyone = [*{each.session.key: each for each in (*unread, *archived)}.values()]
        self._folders = with_joined(vault, {self._project}) if project else set()
        self.records = [each for each in everyone if fold(each.project) in self._folders or each.session.id == session]
        self._ids = {*(each.session.id for each in self.records), *filter(None, [session])}
        self._keys = {each.session.key for each in self.records}
        self._add_subagents(everyone)
        # A session may have moved between projects, and two projects may each have a session of one id.
        self._own_ids = self._ids - {each.session.id for each in everyone if each.session.key not in self._keys}
        self._decisions = Decisions(vault)
        self._gone: list[Memory] = []
        self._trimmed: list[Memory] = []
        self._versions = versions = Versions(vault)
        for memory in versions.living:
            if self._rests_on(memory):
                self._gone.append(memory)
            elif any(map(self._is_from, memory.citations)):
                self._trimmed.append(memory)
        self._past = [each for each in versions.past if self._rests_on(each)]
        self._proposals = [each for each in proposals.read_all(vault)[0] if self._concerns(each)]
        if not (self.records or self._gone or self._trimmed or self._past or self._proposals):
            raise NotFound(f"nothing is held of {'project' if project else 'session'} {one_line(self._named, 100)!r}")
        self._copies = self._find_copies()
        self._names = whole_names({self._named, *self._folders, *self._ids}, re.IGNORECASE)

    def report(self) -> Purge:
        vault = self._vault
        logs = {database_of(path) or path for path in (Path(each.source) for each in self.records)}
        survives = [f"the host's log {path}" for path in sorted(logs) if path.exists()]
        trimmed_ids = {*map(id, self._trimmed)}
        survives += [
            f"the memory {each.folder}/{each.name}, which holds the same words"
            for each in survivors.memories(vault, self._copies, self._project)
            if id(each) not in trimmed_ids
        ]
        survives += survivors.elsewhere(vault) + survivors.in_files(vault, self._copies, self._project, self._names)
        survives += [
            f"the project's name and folders in {path}, by which it is known and stays private if it was"
            for path in children(vault.bindings, ".json")
            if fold(path.stem) in self._folders
        ]
        gone, trimmed = ([f"{each.folder}/{each.name}" for each in part] for part in (self._gone, self._trimmed))
        sessions = sorted(each.session.id for each in self.records)
        return Purge(gone, trimmed, [each.id for each in self._proposals], sessions, survives)

    def stage(self, staged: Transaction) -> Erasure:
        """Stage the changes to the store, and return what is left to do after them."""
        vault, result = self._vault, msgspec.to_builtins(replace(self.report(), done=True))
        for past in self._versions.history:
            copies.drop(staged, past, [each for each in past.manifest.changes if self._is_purged(past, each)])
        for proposal in self._proposals:
            staged.write(proposals.path_of(vault, proposal.id), None)
        for memory in self._trimmed:
            kept = tuple(each for each in memory.citations if not self._is_from(each))
            staged.write(memory_path(vault, memory), render(replace(memory, citations=kept)))
        for path in children(vault.evidence, ".json"):
            if (excerpt := files.read_cache(path, Excerpt)) and excerpt.key in self._keys:
                staged.write(path, None)
        for folder in lookup.folders(vault):
            if fold(folder) in self._folders:
                for path in filter(Path.is_file, children(vault.home / folder)):
                    staged.write(path, None)
            elif data := staged.read(vault.distill_log(folder)):
                kept_lines = (line for line in data.splitlines(keepends=True) if not self._names_a_session(line))
                staged.write(vault.distill_log(folder), b"".join(kept_lines))
        for each in dispatch.all_boards(staged):
            if fold(each.brief.project) in self._folders:
                staged.write(board.path_of(vault, each.brief.id), None)
        masked = self._copies.stage(staged, self._everyone, self._keys)
        for record in self.records:
            staged.decide(Decision(purged_key(record.session), (0, 0), "deleted", now()))
        failures = Activity(vault.settings.state_path).failures_with(
            lambda text: bool(self._names.search(text) or self._copies.words.spans(text))
        )
        return Erasure(
            staged.manifest.run,
            self._request,
            result,
            is_purge=True,
            project=self._project,
            masked=masked,
            purged=sorted(self._keys),
            session_ids=sorted(self._own_ids),
            files=failures,
        )

    def _find_copies(self) -> Copies:
        """Find the words that go.

        A memory that stays may have past versions that go: it was moved out of the project, or a purged session gave
        it a wording that was undone. Of those versions, only what the memory no longer says is erased.
        """
        versions, gone = self._versions, {*map(id, self._gone)}
        staying = [each for each in versions.living if id(each) not in gone]
        alive = {*map(id, versions.of(staying))}
        erased = versions.of([*self._gone, *(each for each in self._past if id(each) not in alive)])
        shed = [each for each in self._past if id(each) in alive]
        common = copies.quotes_of_lessons(self._vault, [*erased, *shed])
        return Copies(versions, erased, without_what_stays(shed, staying), common)

    def _add_subagents(self, everyone: list[Record]) -> None:
        """Add the subagents of the purged sessions, and theirs in turn, since each was told what its parent was."""
        subagents = [each for each in everyone if each.session.parent and not each.said]
        while more := [r for r in subagents if r.session.parent in self._ids and r.session.key not in self._keys]:
            self.records += more
            self._ids |= {each.session.id for each in more}
            self._keys |= {each.session.key for each in more}

    def _is_purged(self, past: Past, change: Change) -> bool:
        """Tell whether a change in the history goes. Those to notes stay, as the notes do."""
        image = past.images.get(change.address, b"")
        area, _, rest = change.address.partition("/")
        if area == "home":
            memory = past.memories.get(change.address)
            is_cited = any(map(self._is_from, memory.citations)) if memory else self._names_a_session(image)
            return is_cited or fold(rest.partition("/")[0]) in self._folders
        if area == "evidence":
            return any(key.decode() in self._keys for key in re.findall(rb"[0-9a-f]{32}", image))
        if proposal := copies.proposal_in(past, change):
            return self._concerns(proposal)
        found = copies.board_in(past, change)
        return bool(found and fold(found.brief.project) in self._folders)

    def _is_from(self, citation: Citation) -> bool:
        """Tell whether a citation is of a purged session. Where its id does not settle that, its excerpt does."""
        if citation.session_id not in self._ids:
            return False
        key = self._versions.session_key(citation) if self._project else ""
        return not key or key in self._keys

    def _rests_on(self, memory: Memory) -> bool:
        """Tell whether a memory must go: it is the project's, or a wording of it came from a purged session."""
        ours = [each for each in memory.citations if self._is_from(each)]
        wordings = {memory.citations[0].rev if memory.citations else 0, *(each.rev + 1 for each in memory.earlier)}
        if fold(memory.folder) in self._folders:
            return True
        if not any(each.rev in wordings for each in ours):
            return False
        others = [each for each in memory.citations if each.rev in wordings and each not in ours]
        return not is_borne_out(memory, others, is_lesson=is_lesson(memory, self._decisions))

    def _concerns(self, proposal: proposals.Proposal) -> bool:
        return (
            not self._folders.isdisjoint((fold(proposal.folder), fold(proposal.origin)))
            or not self._keys.isdisjoint(proposal.session_keys)
            or any(each.session_id in self._own_ids for each in proposal.citations)
            or self._names_a_session(files.pretty_json(proposal))
        )

    def _names_a_session(self, data: bytes) -> bool:
        named = re.findall(r'(?i)session(?:_?id)?"?:? ?"?([^\s",]+)', data.decode("utf-8", "replace"))
        return not self._own_ids.isdisjoint(named)
