"""Changes that have not been applied, and the inbox in which they wait for a person."""

import re
from pathlib import Path
from typing import Any

from msgspec import Struct

from .. import files
from ..errors import NotFound, Unreadable
from ..text import now, one_line
from .layout import Vault, children
from .memory import Citation, Type

LAPSE_DAYS = 30


class Evidence(Struct, frozen=True):
    citation: Citation
    excerpt: dict[str, Any]  # Its shape is the business of `evidence`.


class Save(Struct, frozen=True, rename="camel", omit_defaults=True, tag="save", tag_field="op"):
    """Make a memory, or add evidence to one and perhaps reword it."""

    folder: str
    name: str
    type: Type
    description: str
    body: str
    evidence: tuple[Evidence, ...]
    # The hash of the wording that this was planned against; None for a new memory.
    revises: str | None = None
    keeps_wording: bool = False
    limits: tuple[str, str, str] = ("", "", "")


class Proposal(Struct, frozen=True, rename="camel"):
    id: str
    reason: str
    operations: tuple[Save, ...]
    created_at: int
    score: float = 0.5
    # Held only because one mention is not enough: said again in another session, it is saved.
    wants_repeat: bool = False

    @property
    def lapsed(self) -> bool:
        return now() - self.created_at > LAPSE_DAYS * 86_400_000

    @property
    def citations(self) -> list[Citation]:
        return [evidence.citation for operation in self.operations for evidence in operation.evidence]


def path_of(vault: Vault, proposal_id: str) -> Path:
    return vault.inbox / f"{proposal_id}.json"


def read_all(vault: Vault) -> tuple[list[Proposal], list[str]]:
    """The most promising first, lapsed ones included; and what is wrong with each file that could not be read."""
    proposals, problems = [], []
    for path in children(vault.inbox, ".json"):
        # `inbox` is a common name in a person's own vault, and their files are none of our business.
        if re.fullmatch(r"[0-9a-f]{10}", path.stem):
            try:
                proposal = files.read_json(path, Proposal)
                if proposal.id != path.stem or not proposal.citations:
                    raise Unreadable(f"{path} is damaged: it has another id, or no evidence")
                proposals.append(proposal)
            except FileNotFoundError:
                continue
            except Unreadable as error:
                problems.append(str(error))
    return sorted(proposals, key=lambda each: (-len(each.citations), -each.score, -each.created_at)), problems


def waiting(vault: Vault) -> list[Proposal]:
    return [proposal for proposal in read_all(vault)[0] if not proposal.lapsed]


def find(proposals: list[Proposal], prefix: str) -> Proposal:
    found = [proposal for proposal in proposals if prefix and proposal.id.startswith(prefix.lower())]
    if len(found) != 1:
        raise NotFound(f"{'more than one' if found else 'no'} proposal {one_line(prefix, 40)!r} in the inbox")
    return found[0]
