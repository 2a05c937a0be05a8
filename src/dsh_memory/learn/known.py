"""What the store holds already, in a form in which a fact meets only the memories and proposals that are like it."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

from ..base import files
from ..language.alike import StatementIndex
from ..state.stamps import Stamp, stamp_of
from ..vault import decisions, proposals
from ..vault.draft import Draft
from ..vault.layout import Vault
from ..vault.memory import Memory
from ..vault.operations import Save
from ..vault.proposals import Proposal
from ..vault.transaction import Transaction, new_run, transaction


class Known:
    """A draft with indexes of its memories and proposals. Changes must go through this, to keep those in step."""

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self._folders: dict[str, StatementIndex[Memory]] = {}
        self._has_closed_lapsed = False

    def memories_like(self, folder: str, *texts: str) -> list[Memory]:
        """Return the memories of a folder that are worth comparing with any of the texts."""
        return self._memories(folder).near(*texts)

    def proposals_like(self, text: str) -> list[Proposal]:
        """Return the proposed memories that are worth comparing with a text, the most promising first."""
        return sorted(self._proposals.near(text), key=proposals.rank)

    def save(self, operation: Save) -> Memory:
        memory = self.draft.save(operation)
        _index_memory(self._memories(memory.folder), memory)
        return memory

    def propose(self, proposal: Proposal) -> None:
        self.draft.propose(proposal)
        _index_proposal(self._proposals, proposal)

    def close(self, proposal: Proposal, outcome: decisions.Outcome) -> None:
        self._proposals.remove(proposal.id)
        self.draft.close(proposal, outcome)

    def close_lapsed(self) -> None:
        """Take the proposals that have waited too long out of the inbox. Once is enough for one reading of it."""
        if not self._has_closed_lapsed:
            for proposal in [each for each in self.draft.inbox if each.lapsed]:
                self.close(proposal, "lapsed")
            self._has_closed_lapsed = True

    def _memories(self, folder: str) -> StatementIndex[Memory]:
        if folder not in self._folders:
            self._folders[folder] = StatementIndex()
            for memory in self.draft.memories(folder):
                _index_memory(self._folders[folder], memory)
        return self._folders[folder]

    @cached_property
    def _proposals(self) -> StatementIndex[Proposal]:
        index: StatementIndex[Proposal] = StatementIndex()
        for proposal in self.draft.inbox:
            _index_proposal(index, proposal)
        return index


class Transactions:
    """The transactions of one run. Each starts from what the last one knew, unless someone else has written since.

    Reading every memory again for each session would make a run's time grow with the square of its sessions. The
    times of the folders show a file that was added, replaced or removed. Those times can be coarse, but the size of
    the decisions shows for certain whether another process has learned, approved or undone anything. A file that is
    edited in place shows in neither; it is still never overwritten, because writing it raises Conflict.
    """

    def __init__(self, vault: Vault, *, dry_run: bool) -> None:
        self._run = new_run()
        self._vault, self._dry_run = vault, dry_run
        self._known: Known | None = None
        self._left_as: tuple[int, list[Stamp | None]] = (0, [])

    @contextmanager
    def next(self) -> Iterator[Known]:
        """Hold the lock for the block, and write what it staged. A dry run goes on staging in one draft."""
        if self._dry_run:
            self._known = self._known or Known(Draft(Transaction(self._vault)))
            yield self._known
            return
        known, self._known = self._known, None  # After a failure it would hold changes that were never written.
        decided = decisions.own_file(self._vault)
        with transaction(self._vault, "learn", self._run) as staged:
            if known and self._left_as == (files.size_of(decided), self._stamps(known)):
                known.draft = known.draft.continued_in(staged)
            else:
                known = Known(Draft(staged))
            yield known
            size = len(staged.read(decided) or b"")
        self._known, self._left_as = known, (size, self._stamps(known))

    @property
    def inbox(self) -> list[Proposal]:
        """The inbox as the last transaction left it. A dry run's proposals are nowhere else."""
        return self._known.draft.inbox if self._known else proposals.read_all(self._vault)[0]

    def _stamps(self, known: Known) -> list[Stamp | None]:
        folders = [self._vault.home / folder for folder in known.draft.folders_read]
        return [stamp_of(path) for path in (self._vault.inbox, *folders)]


def quotes_of(memory: Memory) -> list[str]:
    """Return the quote that stands under a memory's statement, if there is one. Earlier quotes may be out of date."""
    quote = "\n".join(line[1:].strip() for line in memory.body.splitlines() if line.startswith(">"))
    return [quote] if quote else []


def _index_memory(index: StatementIndex[Memory], memory: Memory) -> None:
    index.put(memory.file, memory, memory.summary, memory.statement, *quotes_of(memory))


def _index_proposal(index: StatementIndex[Proposal], proposal: Proposal) -> None:
    if proposal.fact:
        index.put(proposal.id, proposal, proposal.fact.description)
