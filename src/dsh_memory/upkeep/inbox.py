"""The proposals that wait for a person, and their answer to them."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from ..learn.fact import name_for
from ..redact import redact
from ..vault import proposals
from ..vault.draft import Draft
from ..vault.layout import USER, Vault
from ..vault.memory import Citation, Memory
from ..vault.transaction import Transaction, transaction


class Item(Struct):
    id: str
    reason: str
    diff: str
    quote: str
    citations: list[Citation]
    project: str
    name: str


def items(vault: Vault, project: str | None = None) -> list[Item]:
    """The most promising first: of every project, or of one together with the person's own."""
    draft = Draft(Transaction(vault))
    found = []
    for proposal in proposals.waiting(vault):
        first = proposal.operations[0]
        if project is None or first.folder in (project, USER):
            diff = redact("\n".join(map(draft.diff, proposal.operations)))
            citations = proposal.citations
            found.append(
                Item(proposal.id, proposal.reason, diff, citations[0].quote, citations, first.folder, first.name)
            )
    return found


def approve(vault: Vault, ids: Sequence[str], *, keep_both: bool = False) -> list[Memory]:
    """All of them, or none."""
    with transaction(vault, "approve") as staged:
        draft = Draft(staged)
        chosen = map(_as_new, _chosen(draft, ids)) if keep_both else _chosen(draft, ids)
        return [memory for proposal in chosen for memory in draft.approve(proposal)]


def reject(vault: Vault, ids: Sequence[str]) -> list[str]:
    with transaction(vault, "reject") as staged:
        draft = Draft(staged)
        chosen = _chosen(draft, ids)
        for proposal in chosen:
            draft.close(proposal, "rejected")
    return [proposal.id for proposal in chosen]


def _as_new(proposal: proposals.Proposal) -> proposals.Proposal:
    operations = (
        replace(each, name=name_for(each.description), revises=None, keeps_wording=False) if each.revises else each
        for each in proposal.operations
    )
    return replace(proposal, operations=tuple(operations))


def _chosen(draft: Draft, ids: Sequence[str]) -> list[proposals.Proposal]:
    return [*{each.id: each for each in (proposals.find(draft.inbox, prefix) for prefix in ids)}.values()]
