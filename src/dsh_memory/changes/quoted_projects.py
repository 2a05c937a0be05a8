"""This module tells whose words a proposal or a global memory quotes. A project may have become private since."""

from ..sessions.archive import Archive
from ..vault import lookup
from ..vault.layout import USER, Vault
from ..vault.memory import fold
from ..vault.proposals import Proposal


def others_in(vault: Vault, proposal: Proposal) -> set[str]:
    """Return the folded names of the projects whose words a proposal would take out of them."""
    records = filter(None, map(Archive(vault.settings.state_path).record, filter(str.isalnum, proposal.session_keys)))
    return {*map(fold, (proposal.origin, *(each.project for each in records)))} - {"", fold(proposal.folder)}


def global_memories(vault: Vault, project: str) -> list[str]:
    """Return the names of the `user` memories that cite a project's sessions."""
    ids = {each.session.id for each in Archive(vault.settings.state_path).records() if each.project == project}
    memories = lookup.read_folder(vault, USER)[0]
    return [memory.name for memory in memories if any(each.session_id in ids for each in memory.citations)]
