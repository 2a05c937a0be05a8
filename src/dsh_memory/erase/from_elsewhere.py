"""This module erases this machine's copies of memories that were erased on another, once a sync has removed them."""

from ..sessions.archive import Archive
from ..vault import proposals, unmasked
from ..vault.erasure import Erasure
from ..vault.layout import Vault
from ..vault.memory import Memory
from ..vault.transaction import Transaction, transaction
from . import finish
from .copies import Copies, quotes_of_lessons
from .versions import Versions


def erase(vault: Vault, wait: float) -> list[str]:
    """Mask their words in the archive and the history, and return their names. Raises Busy."""
    if not unmasked.exist(vault):
        return []
    with transaction(vault, "sync") as staged:
        if not _gone(vault)[1]:  # The history then shows no delete, and the index stays.
            unmasked.clear(staged)
            return []
    return finish.carry_out(vault, "delete", _plan, dict[str, list[str]], wait)["names"]


def _plan(staged: Transaction) -> Erasure:
    vault = staged.vault
    versions, gone = _gone(vault)
    erased = versions.of(gone)
    # It may have been a purge, which spares the commands and errors of other sessions.
    copies = Copies(versions, erased, common=quotes_of_lessons(vault, erased))
    masked = copies.stage(staged, Archive(vault.settings.state_path).records())
    unmasked.clear(staged)
    return Erasure(staged.manifest.run, "", {"names": sorted({each.name for each in gone})}, masked=masked)


def _gone(vault: Vault) -> tuple[Versions, list[Memory]]:
    """Return all versions, and those of the removed memories that are neither in the store again nor in the inbox."""
    # A new wording that waits in the inbox may repeat the old one, and the person has yet to decide on it.
    waiting = {(each.fact.folder, each.fact.name) for each in proposals.waiting(vault) if each.fact}
    settled = [each for each in unmasked.read(vault) if (each.folder, each.name) not in waiting]
    versions = Versions(vault, settled)
    gone = {*map(id, versions.gone())}
    return versions, [each for each in settled if id(each) in gone]
