"""This module erases this machine's copies of memories that were erased on another, once a sync has removed them."""

from contextlib import suppress

from ..base.errors import Error
from ..sessions.archive import Archive
from ..vault import proposals
from ..vault.erasure import Erasure
from ..vault.layout import Vault
from ..vault.memory import Memory
from ..vault.transaction import Transaction
from . import finish
from .copies import Copies, quotes_of_lessons
from .versions import Versions


class _NothingLeft(Error):
    """The memories are in the store again, or wait in the inbox."""


def erase(vault: Vault, removed: list[Memory]) -> list[str]:
    """Mask the memories' words in the archive and the history, and return their names. Raises Busy."""
    # A new wording that waits in the inbox may repeat the old one, and the person has yet to decide on it.
    waiting = {(each.fact.folder, each.fact.name) for each in proposals.waiting(vault) if each.fact}
    settled = [each for each in removed if (each.folder, each.name) not in waiting]

    def plan(staged: Transaction) -> Erasure:
        versions = Versions(vault, settled)
        gone = {*map(id, versions.gone())}
        chosen = [each for each in settled if id(each) in gone]
        if not chosen:
            raise _NothingLeft
        erased = versions.of(chosen)
        # It may have been a purge, which spares the commands and errors of other sessions.
        copies = Copies(versions, erased, common=quotes_of_lessons(vault, erased))
        masked = copies.stage(staged, Archive(vault.settings.state_path).records())
        return Erasure(staged.manifest.run, "", {"names": [each.name for each in chosen]}, masked=masked)

    with suppress(_NothingLeft):
        return finish.carry_out(vault, "delete", plan, dict[str, list[str]])["names"]
    return []
