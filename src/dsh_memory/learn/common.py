"""This module has what all the parts of one learning run work with."""

from functools import cached_property

from ..sessions.archive import Archive
from ..vault.decisions import Decisions
from ..vault.layout import Vault
from .cursor import Cursors
from .known import Known, Transactions
from .report import Report


class Common:
    """All changes that go through one of these are one run, which one `undo` takes back."""

    def __init__(self, vault: Vault, archive: Archive, report: Report, *, dry_run: bool, again: bool) -> None:
        self.vault, self.archive, self.report = vault, archive, report
        self.dry_run, self.again = dry_run, again
        self.cursors = Cursors(vault, dry_run=dry_run, again=again)
        self.transactions = Transactions(vault, dry_run=dry_run)

    @cached_property
    def decisions(self) -> Decisions:
        return Decisions(self.vault, without_undone=self.again)

    def include(self, done: Report, known: Known) -> None:
        """Add what one transaction did to the report, and take out the proposals that no longer wait."""
        self.report.include(done)
        waiting = {proposal.id for proposal in known.draft.inbox}
        self.report.proposed = [each for each in self.report.proposed if each in waiting]

    def describe_proposals(self) -> None:
        if self.report.proposed:
            self.report.describe(self.transactions.inbox)
