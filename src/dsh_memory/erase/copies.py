"""This module stages the removal of memories, and of each copy of their words within their reach."""

from collections import defaultdict
from collections.abc import Container
from contextlib import suppress
from pathlib import Path

import msgspec

from ..base import files
from ..base.errors import Unreadable
from ..base.text import now
from ..evidence.cite import Excerpt
from ..evidence.mask import excerpt_key, place_of
from ..learn import model_corrections
from ..learn.lessons.marks import is_lesson
from ..sessions.archive import Archive, Record
from ..sessions.session import message_key
from ..vault import journal, lookup, proposals
from ..vault.board import Board
from ..vault.decisions import Decision, Decisions, log_line_key
from ..vault.draft import Draft, deleted_key, excerpt_name, excerpt_path, memory_path
from ..vault.journal import Change, hash_of
from ..vault.layout import Vault, children
from ..vault.memory import Citation, Memory, fold
from ..vault.operations import OnMemory, Save
from ..vault.proposals import Proposal
from ..vault.transaction import Transaction
from .reach import Reach
from .versions import Past, Versions
from .words import Words, whole_names

_Span = tuple[int, int]


class Copies:
    """It knows the words of some memories and who else holds them, and can stage their erasure."""

    def __init__(
        self,
        versions: Versions,
        erased: list[Memory],
        remnants: list[Memory] | None = None,
        common: Container[str] = (),
    ) -> None:
        """`erased` has every version of the memories that go. `remnants` are past wordings of memories that stay.

        `common` are quotes that are not looked for anywhere else.
        """
        self._versions, self._erased, self._own = versions, erased, {*map(id, erased)}
        said = [*erased, *(remnants or ())]
        self.words, self.reach = Words(said, common), Reach(versions, said)
        self._staying = [each for each in versions.living if id(each) not in self._own]
        # Other memories that hold the same words. They are left as they are, with their history.
        self.holders = [each for each in self._staying if self.words.are_in(each)]
        self._holders_versions = {*map(id, versions.of(self.holders))}
        # What another memory quotes is that memory's evidence, and stays as long as it does.
        self._spared = [one for each in self.holders for one in each.citations if self.words.spans(one.quote)]
        self._spared_excerpts = {f"{each.excerpt}.json" for each in self._spared}
        self._owners = defaultdict(list)
        for memory in (each for each in (*versions.living, *versions.past) if id(each) not in self._own):
            for citation in memory.citations:
                self._owners[f"{citation.excerpt}.json"].append(memory)
        cited = {each.excerpt for memory in self._staying for each in memory.citations}
        self._excerpts = [each for each in self.words.citations if each.excerpt and each.excerpt not in cited]
        # A name and a place that another memory has now are that memory's.
        taken = {(each.folder, fold(each.name), each.limits) for each in self._staying}
        self._names = {(each.folder, fold(each.name), each.limits) for each in erased} - taken
        self._sessions: dict[str, bool] = {}  # Whether each archived session is within reach, by its key.

    def stage(self, staged: Transaction, records: list[Record], purged: Container[str] = ()) -> list[str]:
        """Stage all of it, and return the keys of the archived sessions to mask. Those in `purged` are to go whole."""
        vault = staged.vault
        self._sessions = {each.session.key: self.reach.has_session(each) for each in records}
        masked = self._decide_places(staged, records, purged)
        self._stage_history(staged)
        self._stage_inbox(staged)
        self._stage_excerpts(staged)
        self._stage_distill_logs(staged)
        for citation in self.words.citations:
            staged.decide(Decision.on(citation, "deleted"))
        for key in sorted({*map(deleted_key, self._erased)} - {*map(deleted_key, self._staying)}):
            staged.decide(Decision(key, (0, 0), "deleted", now()))
        for memory in (each for each in self._versions.living if id(each) in self._own):
            staged.write(memory_path(vault, memory), None)
        return masked

    def _decide_places(self, staged: Transaction, records: list[Record], purged: Container[str]) -> list[str]:
        """Record each place in the archive as a decision, so that it stays masked when its log is read again."""
        archive = Archive(staged.vault.settings.state_path)
        spared, cited = _spans_by_message(self._spared), {each.session_id for each in self.words.citations}
        places, masked = set(), []
        for record in records:
            session = record.session
            # Beyond a record's last event, a killed writer may have left anything.
            is_due = session.id in cited or files.size_of(archive.events_path(session.key)) != record.size
            if self._sessions[session.key]:
                marks = files.read_bytes(model_corrections.path_of(archive.state, session)) or b""
                is_due |= bool(self.words.spans(marks.decode("utf-8", "replace")))
                for event in archive.events(record):
                    for start, end in self.words.spans(event.text):
                        span = event.place_of(start), event.place_of(end)
                        if not _lies_within(span, spared.get(message_key(session.id, event), [])):
                            places.add(place_of(session.id, event, span))
                            is_due = True
            if is_due and session.key not in purged:
                masked.append(session.key)
        for key, span in sorted(places):
            staged.decide(Decision(key, span, "deleted", staged.manifest.at))
        return masked

    def _stage_inbox(self, staged: Transaction) -> None:
        draft = Draft(staged)
        for proposal in [*draft.inbox]:
            path = proposals.path_of(staged.vault, proposal.id)
            if (data := staged.read(path)) is None:
                continue
            if self._brings_back(proposal):
                draft.close(proposal, "rejected")
            elif self.reach.has_proposal(proposal):
                staged.write(path, self.words.mask_json(data))

    def _brings_back(self, proposal: Proposal) -> bool:
        """Tell whether a proposal is about an erased memory, or would write its words."""
        for operation in proposal.operations:
            targets = (operation, getattr(operation, "duplicate", None))
            on_memories = (each for each in targets if isinstance(each, OnMemory) and each.revises)
            if any((each.folder, fold(each.name), each.limits) in self._names for each in on_memories):
                return True
            # Masking is not enough here: approving a masked change would write the mask into the store.
            said = (operation.description, operation.body) if isinstance(operation, Save) else operation
            data = msgspec.json.encode(said)
            if self.reach.has_proposal(proposal) and self.words.mask_json(data) != data:
                return True
        return False

    def _stage_excerpts(self, staged: Transaction) -> None:
        own = {excerpt_path(staged.vault, each) for each in self._excerpts}
        for path in children(staged.vault.evidence, ".json"):
            if path in own or staged.read(path) is None:  # A purge has staged those of its sessions already.
                staged.write(path, None)
                staged.decide(Decision(excerpt_key(path.name), (0, 0), "deleted", now()))
            elif (data := staged.read(path)) and (masked := self._masked_excerpt(path.name, data)) != data:
                staged.write(path, masked)

    def _masked_excerpt(self, name: str, data: bytes) -> bytes:
        if name in self._spared_excerpts:
            return data
        try:
            key = files.parse_json(data, Path(name), Excerpt).key
        except Unreadable:
            key = ""
        owners = self._owners.get(name)
        is_in_reach = self._sessions.get(key) or any(map(self.reach.has_memory, owners or ()))
        is_unknown = not owners and key not in self._sessions
        return self.words.mask_json(data) if is_in_reach or is_unknown else data

    def _stage_distill_logs(self, staged: Transaction) -> None:
        """Mask the words, and the names of the memories, in the `_distill.log` of each project within reach."""
        names = whole_names({each.name for each in self._erased})
        taught = {each.session_id.encode() for each in self.words.citations}
        for folder in lookup.folders(staged.vault):
            log = staged.vault.distill_log(folder)
            data = staged.read(log)
            if data and (self.reach.has_project(folder) or not taught.isdisjoint(data.split(b'"'))):
                staged.write(log, b"".join(self.words.mask_json(line, names) for line in data.splitlines(True)))
            # Another machine still has the lines as they were, and a new remote would take them for its additions.
            before = (files.read_bytes(log) or b"").splitlines()
            for key in sorted(
                {*map(log_line_key, before)} - {*map(log_line_key, (staged.read(log) or b"").splitlines())}
            ):
                staged.decide(Decision(key, (0, 0), "deleted", now()))

    def _stage_history(self, staged: Transaction) -> None:
        """Drop the memories' own changes from the history, and mask the words in other before-images.

        `undo` refuses to restore a note or a memory from a masked image, since that no longer has its hash.
        """
        vault, versions = staged.vault, self._versions
        places = {f"home/{each.folder}/{each.file}" for each in self._erased}
        others = (each for each in (*versions.living, *versions.past) if id(each) not in self._own)
        of_others = {hash_of(each.original) for each in others}
        excerpts = {f"evidence/{excerpt_path(vault, each).name}": each for each in self._excerpts}

        def is_own(past: Past, change: Change) -> bool:
            if memory := past.memories.get(change.address):
                return id(memory) in self._own
            if change.address in places:
                return change.after not in of_others
            if change.is_of_memory:  # It may have been saved under a project or a name that it no longer has.
                path = Path(change.address)
                cited = (excerpts[each.address] for each in past.manifest.changes if each.address in excerpts)
                return any(excerpt_name(path.parent.name, path.name, each) == each.excerpt for each in cited)
            proposal = proposal_in(past, change)
            return change.address in excerpts or bool(proposal and self._brings_back(proposal))

        for past in versions.history:
            drop(staged, past, [change for change in past.manifest.changes if is_own(past, change)])
            for change in past.manifest.changes:
                image = past.images.get(change.address)
                if image and (masked := self._masked_image(past, change, image)) != image:
                    staged.write(past.folder / change.image, masked)

    def _masked_image(self, past: Past, change: Change, image: bytes) -> bytes:
        area, _, name = change.address.partition("/")
        if area == "evidence":
            return self._masked_excerpt(name, image)
        if memory := past.memories.get(change.address):
            is_in_reach = self.reach.has_memory(memory) and id(memory) not in self._holders_versions
        elif proposal := proposal_in(past, change):
            is_in_reach = self.reach.has_proposal(proposal)
        elif area == "home":
            is_in_reach = self.reach.has_project(name.partition("/")[0])
        elif board := board_in(past, change):
            is_in_reach = self.reach.has_project(board.brief.project)
        else:
            is_in_reach = area != ".dsh-memory" and self.reach.has_note(change.address)
        if not is_in_reach:
            return image
        return self.words.mask_markdown(image) if name.lower().endswith(".md") else self.words.mask_json(image)


def quotes_of_lessons(vault: Vault, memories: list[Memory]) -> set[str]:
    """Return the commands and errors that lessons quote. Other sessions that have the same met them for themselves."""
    decisions = Decisions(vault)
    return {citation.quote for each in memories if is_lesson(each, decisions) for citation in each.citations}


def drop(staged: Transaction, past: Past, changes: list[Change]) -> None:
    """Stage taking some changes out of a transaction in the history, with their before-images."""
    manifest = past.manifest
    if not changes:
        return
    dropped = {*map(id, changes)}
    kept = [each for each in manifest.changes if id(each) not in dropped]
    # Undoing half of a move would lose the memory, or double it. Bookkeeping alone is never kept in the history.
    if (manifest.is_move and any(each.is_of_memory for each in changes)) or not any(each.note for each in kept):
        changes, kept = manifest.changes, []
    for change in (each for each in changes if each.address in past.images):
        staged.write(past.folder / change.image, None)
    manifest.changes = kept
    staged.write(journal.manifest_path(past.folder), files.pretty_json(manifest) if kept else None)


def proposal_in(past: Past, change: Change) -> Proposal | None:
    if change.address.startswith("inbox/") and (image := past.images.get(change.address)):
        with suppress(Unreadable):
            proposal = files.parse_json(image, past.folder, Proposal)
            return proposal if proposal.operations else None
    return None


def board_in(past: Past, change: Change) -> Board | None:
    if change.address.startswith(".dsh-memory/") and (image := past.images.get(change.address)):
        with suppress(Unreadable):
            return files.parse_json(image, past.folder, Board)
    return None


def _spans_by_message(citations: list[Citation]) -> dict[str, list[_Span]]:
    spans = defaultdict(list)
    for citation in citations:
        spans[citation.message].append(citation.span)
    return spans


def _lies_within(span: _Span, others: list[_Span]) -> bool:
    return any(start <= span[0] and span[1] <= end for start, end in others)
