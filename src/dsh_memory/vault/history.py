"""What was changed, and taking a change back."""

from pathlib import Path

import msgspec
from msgspec import Struct

from ..errors import Conflict, NotFound
from ..text import now, one_line
from . import entry_edits, journal, rule_edits
from .journal import Change, Manifest, hash_of
from .layout import Vault
from .notes import CORE_RULES
from .transaction import Transaction, transaction


class Receipt(Struct):
    """One command's or one learning run's changes."""

    id: str
    at: int
    purpose: str
    changes: list[str]
    permanent: bool = False
    undoes: str = ""
    undone: bool = False


def history(vault: Vault) -> list[Receipt]:
    """Newest first."""
    return [receipt for receipt, _ in _runs(vault)]


def undo(vault: Vault, run: str | None = None) -> Receipt:
    """Take back a run, by default the newest that stands, and return what it had done."""
    with transaction(vault, "undo") as staged:
        receipt, transactions = _choose(vault, run)
        staged.manifest.undoes = receipt.id
        for folder, manifest in reversed(transactions):
            # The core file last, when the rules are as they will be.
            for change in sorted(manifest.changes, key=lambda change: change.address == CORE_RULES):
                if change.offset is None and (change.note or not change.address.startswith(".dsh-memory/")):
                    _revert(staged, folder, change)
            for entry in reversed(manifest.entries):
                entry_edits.take_back(staged, entry)
            for decision in manifest.decisions:
                staged.decide(msgspec.structs.replace(decision, outcome="undone", at=now()))
    return msgspec.structs.replace(receipt, undone=True)


def _revert(staged: Transaction, folder: Path, change: Change) -> None:
    path = staged.vault.locate(change.address)
    current = hash_of(staged.read(path))
    if current not in (change.after, change.before):
        if change.address == CORE_RULES:
            rule_edits.sync(staged)
            return
        if not change.address.startswith(("evidence/", "inbox/")):
            raise Conflict(f"{path} has changed since, so nothing was undone; undo the later change first, or edit it")
        # Excerpts and proposals get masked, merged and approved, none of which should stand in the way.
        if change.before is not None:
            return
    staged.write(
        path, (folder / change.image).read_bytes() if change.image else None, change.note and f"undid: {change.note}"
    )


def _choose(vault: Vault, run: str | None) -> tuple[Receipt, list[tuple[Path, Manifest]]]:
    for receipt, transactions in _runs(vault):
        if receipt.id == run or (run is None and not receipt.undone and not receipt.undoes):
            if receipt.permanent:
                raise Conflict(f"{receipt.id} was a delete, which cannot be undone; name another change from `history`")
            if receipt.undone:
                raise Conflict(f"{receipt.id} has been undone already")
            return receipt, transactions
    raise NotFound(f"no change {one_line(run, 40)!r} in `history`" if run is not None else "there is nothing to undo")


def _runs(vault: Vault) -> list[tuple[Receipt, list[tuple[Path, Manifest]]]]:
    found = []
    undone: set[str] = set()
    for transactions in journal.runs(vault):
        first = transactions[0][1]
        notes = [change.note for _, manifest in transactions for change in manifest.changes if change.note]
        receipt = Receipt(first.run, first.at, first.purpose, notes, first.permanent, first.undoes, first.run in undone)
        if not receipt.undone:
            undone.add(receipt.undoes)
        if notes or receipt.permanent:
            found.append((receipt, transactions))
    return found
