"""The proposals that wait for a person, and their answer to them."""

from collections.abc import Callable, Sequence
from functools import cache

from msgspec import Struct
from msgspec.structs import replace

from ..base.errors import BadInput, Error
from ..base.redact import redact
from ..base.text import digest, one_line
from ..language.names import name_for
from ..review.replay import Replay, replay
from ..vault import lookup, privacy, proposals
from ..vault.draft import Draft, Reader
from ..vault.layout import USER, Vault
from ..vault.memory import MAX_DESCRIPTION, Citation
from ..vault.operations import (
    AddEntry,
    AddRule,
    Append,
    Archive,
    Brief,
    ChangeRule,
    Edit,
    Forget,
    Guard,
    Merge,
    Operation,
    Replace,
    Save,
)
from ..vault.proposals import Proposal
from ..vault.transaction import Transaction, transaction
from ..when.when import When
from . import quoted_projects
from .edits import checked_body

# It is called under the lock with each proposal that a person answers. It raises Conflict if that is not what they
# saw, and else returns the texts that they have typed, by the number of their operation.
AsSeen = Callable[[Proposal], dict[int, str]]


class Item(Struct):
    id: str
    reason: str
    diff: str
    quote: str
    citations: list[Citation]
    project: str
    name: str
    version: str  # It changes when the proposal is reworded.
    blocked: str = ""  # Why it cannot be approved as things stand.
    failed_in: int = 0  # Of a lesson, the number of sessions in which its failure was seen.
    replay: Replay | None = None  # Of a guard, what it would have stopped.


class Approval(Struct):
    id: str  # In the history.
    saved: list[str]  # Names of memories.
    changes: list[str]


def items(vault: Vault, project: str | None = None) -> list[Item]:
    """List the proposals of every project, or those that concern one. The most promising come first."""
    read = cache(lambda folder: lookup.read_folder(vault, folder)[0])
    return [
        item(vault, each, read)
        for each in proposals.waiting(vault)
        if project is None or each.folder in (project, USER)
    ]


def item(vault: Vault, proposal: Proposal, read: Reader | None = None) -> Item:
    """Show what a proposal would do to the store as it is now."""
    citations, more = proposal.citations, len(proposal.operations) - 1
    name = describe(proposal.operations[0])
    if more:
        name += f" and {more} more"
    found = Item(
        proposal.id,
        proposal.reason,
        "",
        citations[0].quote if citations else "",
        citations,
        proposal.folder,
        name,
        version_of(proposal),
        failed_in=proposal.failed_in,
    )
    try:
        _refuse_private_words(vault, proposal)
        found.diff = _diff(vault, proposal, read)
    except (Error, OSError) as error:
        # What was wanted still has to be readable, or it could not be made again.
        texts = filter(None, map(_text, proposal.operations))
        found.diff, found.blocked = (
            redact("\n".join(f"+{line}" for text in texts for line in text.split("\n"))),
            str(error),
        )
    for guard in _guards(proposal):
        found.replay = replay(vault, *guard)
    return found


def version_of(proposal: Proposal) -> str:
    return digest(*(text or "" for text in map(_text, proposal.operations)), *map(repr, _guards(proposal)))[:12]


def _guards(proposal: Proposal) -> list[tuple[str, When]]:
    """Return the folder and the `when` of each guard that a proposal would make."""
    made = (each for each in proposal.operations if isinstance(each, Guard) or (isinstance(each, Save) and each.guard))
    return [(each.folder, each.when) for each in made if each.when]


def describe(operation: Operation) -> str:
    match operation:
        case Save():
            return f"{'save' if operation.revises is None else 'update'} {operation.name}"
        case Forget():
            return f"forget {operation.name}"
        case Merge():
            return f"merge {operation.duplicate.name} into {operation.name}"
        case Guard():
            return f"make a guard of {operation.name}"
        case AddEntry():
            return f"add the {operation.kind} entry “{one_line(operation.title, 80)}”"
        case ChangeRule():
            return f"{operation.action} rule {operation.id}"
        case AddRule():
            return "add a core rule"
        case Brief():
            return f"start “{one_line(operation.purpose, 80)}”"
        case Append():
            return f"append to {operation.target}"
        case Archive() | Edit() | Replace():
            return f"{type(operation).__name__.lower()} {operation.target}"


def approve(
    vault: Vault, ids: Sequence[str], *, keep_both: bool = False, shown: str = "", as_seen: AsSeen | None = None
) -> Approval:
    """Apply all of these proposals or none. With `shown`, refuse one that no longer has that version."""
    with transaction(vault, "approve") as staged:
        draft = Draft(staged)
        for chosen in _chosen(draft, ids, as_seen):
            proposal = proposals.find(draft.inbox, chosen.id)  # An earlier one may have moved it on.
            if shown and shown != version_of(proposal):
                raise BadInput(f"proposal {proposal.id} was edited after it was shown, so nothing was written")
            _refuse_private_words(vault, proposal)
            proposal = _approved_by(proposal, vault.run_by)
            draft.approve(_as_new(proposal) if keep_both else proposal)
    changes = [each.note for each in staged.changes()]
    return Approval(staged.manifest.run, [memory.name for memory in draft.saved], changes)


def reject(vault: Vault, ids: Sequence[str], as_seen: AsSeen | None = None) -> list[str]:
    with transaction(vault, "reject") as staged:
        draft = Draft(staged)
        chosen = _chosen(draft, ids, as_seen)
        for proposal in chosen:
            draft.close(proposal, "rejected")
    return [proposal.id for proposal in chosen]


def wordings(proposal: Proposal) -> dict[int, str]:
    """Return the texts that a person may reword, by the number of their operation."""
    return {number: text for number, text in enumerate(map(_text, proposal.operations)) if text is not None}


def texts(proposal: Proposal) -> dict[int, str]:
    """Return a proposal's wordings. Raises BadInput if it has none."""
    if not (found := wordings(proposal)):
        raise BadInput(f"proposal {proposal.id} has no text to edit; approve or reject it")
    return found


def reword(vault: Vault, proposal_id: str, new: dict[int, str]) -> Proposal:
    """Put the person's words in a proposal, which goes on waiting."""
    return reword_each(vault, [proposal_id], lambda _: new)[0]


def reword_each(vault: Vault, ids: Sequence[str], as_seen: AsSeen) -> list[Proposal]:
    """Put the person's words in all of these proposals or in none."""
    with transaction(vault, "reword") as staged:
        return _chosen(Draft(staged), ids, as_seen)


def _refuse_private_words(vault: Vault, proposal: Proposal) -> None:
    quoted = quoted_projects.others_in(vault, proposal)
    if quoted and (private := quoted & privacy.projects(vault)):
        raise BadInput(f"it would take words out of project {min(private)}, which has become private; reject it")


def _diff(vault: Vault, proposal: Proposal, read: Reader | None = None) -> str:
    draft = Draft(Transaction(vault), read)
    for operation in proposal.operations:
        draft.stage(operation)
    return draft.diff()


def _text(operation: Operation) -> str | None:
    if isinstance(operation, Save):
        return operation.body.partition("\n\n> ")[0]
    if isinstance(operation, AddEntry):
        return operation.body
    if isinstance(operation, Brief):
        return operation.plan
    return operation.text if isinstance(operation, Replace | Edit | Append | AddRule) else None


def _with_text(operation: Operation, text: str) -> Operation:
    if isinstance(operation, Save):
        words = checked_body(text)
        quote = "".join(operation.body.partition("\n\n> ")[1:])
        return replace(operation, description=one_line(words, MAX_DESCRIPTION), body=words + quote, keeps_wording=False)
    if isinstance(operation, Brief):
        return replace(operation, plan=redact(text).strip())
    return replace(operation, body=redact(text)) if isinstance(operation, AddEntry) else replace(operation, text=text)


def _as_new(proposal: Proposal) -> Proposal:
    operations = (
        replace(each, name=name_for(each.description), revises=None, keeps_wording=False)
        if isinstance(each, Save) and each.revises
        else each
        for each in proposal.operations
    )
    return replace(proposal, operations=tuple(operations))


def _approved_by(proposal: Proposal, host: str) -> Proposal:
    """Record in a proposal's citations which host's model approves it. For a person `host` is empty."""

    def marked(save: Save) -> Save:
        evidence = (replace(each, citation=replace(each.citation, approved_by=host)) for each in save.evidence)
        return replace(save, evidence=tuple(evidence))

    operations = (marked(each) if isinstance(each, Save) else each for each in proposal.operations)
    return replace(proposal, operations=tuple(operations))


def _chosen(draft: Draft, ids: Sequence[str], as_seen: AsSeen | None) -> list[Proposal]:
    """Find the proposals that a person names, and put in them the words that the person has typed."""
    found = {each.id: each for each in (proposals.find(draft.inbox, prefix) for prefix in ids)}
    for proposal in [*found.values()]:
        if as_seen and (new := as_seen(proposal)):
            numbered = enumerate(proposal.operations)
            operations = tuple(_with_text(each, new[number]) if number in new else each for number, each in numbered)
            found[proposal.id] = reworded = replace(proposal, operations=operations, wants_repeat=False, reworded=True)
            _diff(draft.staged.vault, reworded)
            draft.propose(reworded, quietly=True)
    return [*found.values()]
