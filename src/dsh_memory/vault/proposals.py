"""Changes that have not been applied, and the inbox in which they wait for a person."""

import re
from pathlib import Path

from msgspec import Struct

from ..base import files
from ..base.errors import NotFound, Unreadable
from ..base.text import now, one_line
from . import notes
from .layout import USER, Vault, children
from .memory import Citation
from .operations import Brief, OnMemory, Operation, Save

LAPSE_DAYS = 30


class Proposal(Struct, frozen=True, rename="camel"):
    id: str
    reason: str
    operations: tuple[Operation, ...]
    created_at: int
    score: float = 0.5
    # Held only because one mention is not enough: said again in another session, it is saved.
    wants_repeat: bool = False
    origin: str = ""  # The project whose words it quotes, where its operations do not show that.
    reworded: bool = False  # By a person, whose words a later finding must not replace.
    failed_in: int = 0  # Of a lesson, the number of sessions in which its failure was seen.
    sessions: tuple[str, ...] = ()  # The archive's keys of the sessions that it quotes without citing them.

    @property
    def lapsed(self) -> bool:
        return now() - self.created_at > LAPSE_DAYS * 86_400_000

    @property
    def citations(self) -> list[Citation]:
        return [evidence.citation for each in self.operations if isinstance(each, Save) for evidence in each.evidence]

    @property
    def session_keys(self) -> set[str]:
        """The archive's keys of all the sessions whose words it holds."""
        evidence = (one for each in self.operations if isinstance(each, Save) for one in each.evidence)
        return {*self.sessions, *(str(each.excerpt.get("key", "")) for each in evidence)} - {""}

    @property
    def folder(self) -> str:
        """The project that it concerns. Day notes, rules and entries concern every one."""
        if isinstance(self.operations[0], Brief):
            return self.operations[0].project
        named = (
            each.folder if isinstance(each, OnMemory) else notes.project_of(getattr(each, "target", ""))
            for each in self.operations
        )
        return next(filter(None, named), USER)

    @property
    def fact(self) -> Save | None:
        """The operation that saves one memory, if the proposal does nothing else."""
        return self.operations[0] if len(self.operations) == 1 and isinstance(self.operations[0], Save) else None

    @property
    def key(self) -> str:
        """The key under which a decision on it is recorded, if it has no citation."""
        return f"proposal {self.id}"


def path_of(vault: Vault, proposal_id: str) -> Path:
    return vault.inbox / f"{proposal_id}.json"


def read_all(vault: Vault) -> tuple[list[Proposal], list[str]]:
    """Return all proposals, lapsed or not, in order of rank; and what is wrong with each file that cannot be read."""
    proposals, problems = [], []
    for path in children(vault.inbox, ".json"):
        # `inbox` is a common name in a person's own vault, and their files are none of our business.
        if re.fullmatch(r"[0-9a-f]{10}", path.stem):
            try:
                proposal = files.read_json(path, Proposal)
                is_whole = all(each.evidence for each in proposal.operations if isinstance(each, Save))
                if proposal.id != path.stem or not (is_whole and proposal.operations):
                    raise Unreadable(f"{path} is damaged: it has another id, or a part is missing")
                proposals.append(proposal)
            except FileNotFoundError:
                continue
            except Unreadable as error:
                problems.append(str(error))
    return sorted(proposals, key=rank), problems


def rank(proposal: Proposal) -> tuple[int, float, int]:
    """Order proposals so that the most promising come first."""
    return -(proposal.failed_in or len(proposal.citations)), -proposal.score, -proposal.created_at


def waiting(vault: Vault) -> list[Proposal]:
    return [proposal for proposal in read_all(vault)[0] if not proposal.lapsed]


def find(proposals: list[Proposal], prefix: str) -> Proposal:
    """Return the one proposal whose id starts with a prefix. Raises NotFound."""
    found = [proposal for proposal in proposals if prefix and proposal.id.startswith(prefix.lower())]
    if len(found) != 1:
        raise NotFound(f"{'more than one' if found else 'no'} proposal {one_line(prefix, 40)!r} in the inbox")
    return found[0]
