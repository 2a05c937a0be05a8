"""This module takes a change back. An undo restores exactly what was there, or it is refused and changes nothing."""

from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from ..base import files
from ..base.errors import Conflict, NotFound, Unreadable
from ..base.text import now, one_line
from . import entry_edits, history, lookup, rule_edits
from . import memory as memory_file
from .decisions import Decisions
from .draft import deleted_key, excerpt_path, memory_path
from .history import Receipt
from .journal import Change, Manifest, hash_of
from .layout import Vault
from .memory import Memory, fold
from .notes import CORE_RULES
from .transaction import Transaction, transaction


def undo(vault: Vault, run: str | None = None) -> Receipt:
    """Take back a run, by default the newest that stands, and return what was taken back. Raises Conflict."""
    with transaction(vault, "undo") as staged:
        receipt, transactions = _choose(vault, run)
        staged.manifest.undoes = receipt.id
        undoing = _Undoing(staged)
        for folder, manifest in reversed(transactions):
            undoing.take_back(folder, manifest)
        undoing.check_memories()
        notes = [
            each.note for _, one in transactions for each in one.changes if each.note and id(each) not in undoing.left
        ]
        if not notes:
            raise _refused(f"what {receipt.id} changed has been approved, rejected or changed since")
    return replace(receipt, changes=notes, undone=True)


class _Undoing:
    """It stages the reverse of some transactions, and checks that the memories of the store still fit together."""

    def __init__(self, staged: Transaction) -> None:
        self._staged, self._vault = staged, staged.vault
        self.left: set[int] = set()  # The ids of the changes to proposals that have gone their own way since.
        self._removed_excerpts: set[Path] = set()
        self._brought_back: set[Path] = set()  # The files of memories that were not there.

    def take_back(self, folder: Path, manifest: Manifest) -> None:
        ends = [each for each in manifest.changes if each.is_of_memory and None in (each.before, each.after)]
        if manifest.is_move and len(ends) == 1:  # The first release could leave such a history.
            raise _refused("a delete took half of that move out of the history", "use `move`")
        # The core file goes last, because it may have to be made again from the restored rules.
        for change in sorted(manifest.changes, key=lambda change: change.address == CORE_RULES):
            if change.offset is None and (change.note or not change.address.startswith(".dsh-memory/")):
                self._revert(folder, change, is_move=manifest.is_move)
        for entry in reversed(manifest.entries):
            entry_edits.take_back(self._staged, entry)
        for decision in manifest.decisions:
            self._staged.decide(replace(decision, outcome="undone", at=now()))

    def check_memories(self) -> None:
        """Refuse to take the evidence of a memory that stays, or to bring one back that must not be there."""
        staged, vault = self._staged, self._vault
        removed = {path for path in self._removed_excerpts if staged.read(path) is None}
        back = [*filter(None, map(self._memory_at, self._brought_back))]
        if not (removed or back):
            return
        staying = [*filter(None, (self._memory_at(memory_path(vault, each)) for each in lookup.everything(vault)))]
        for memory in staying:
            if any(each.excerpt and excerpt_path(vault, each) in removed for each in memory.citations):
                # A join or a sync may have moved it, and neither can be undone.
                raise _refused(
                    f"that memory is now {memory.folder}/{memory.name}", "undo the later change first, or delete it"
                )
        names = {(each.folder, fold(each.name), each.limits): each for each in staying}
        decisions = Decisions(vault) if back else None
        for memory in back:
            if names.get((memory.folder, fold(memory.name), memory.limits), memory).file != memory.file:
                raise _refused(f"there is another memory named {memory.name} now", "rename or delete that one first")
            if decisions and decisions.on(deleted_key(memory)):
                raise _refused(f"{memory.name} has been deleted since")

    def _revert(self, folder: Path, change: Change, *, is_move: bool) -> None:
        staged, path = self._staged, self._vault.locate(change.address)
        current, image = hash_of(staged.read(path)), files.read_bytes(folder / change.image) if change.image else None
        is_excerpt, is_proposal = change.address.startswith("evidence/"), change.address.startswith("inbox/")
        # Excerpts and proposals get masked, merged and approved, none of which should stand in the way.
        if is_excerpt or is_proposal:
            is_settled = current is None and change.after is not None
            if (current != change.after and change.before is not None) or (is_proposal and is_settled):
                self.left.add(id(change))
                return
        elif change.address == CORE_RULES and (current != change.after or hash_of(image) != change.before):
            if current != change.before:
                rule_edits.sync(staged)
            return
        # A file that is as it was before needs nothing, unless it is one end of a move and the memory has moved on.
        elif current != change.after and (is_move or current != change.before):
            raise _refused(f"{path} has changed since", "undo the later change first, or edit it")
        elif hash_of(image) != change.before:
            raise _refused(f"the earlier {path} held words that have been erased, or its copy is damaged", "edit it")
        if change.before is not None and image is None:
            raise _refused(f"the earlier {path} is missing from the history")
        if is_excerpt and image is None:
            self._removed_excerpts.add(path)
        if change.is_of_memory and current is None:
            self._brought_back.add(path)
        staged.write(path, image, change.note and f"undid: {change.note}")

    def _memory_at(self, path: Path) -> Memory | None:
        with suppress(Unreadable):
            return memory_file.parse(data, path) if (data := self._staged.read(path)) else None
        return None


def _refused(why: str, then: str = "") -> Conflict:
    return Conflict(f"{why}, so nothing was undone; {then}" if then else f"{why}, so nothing was undone")


def _choose(vault: Vault, run: str | None) -> tuple[Receipt, list[tuple[Path, Manifest]]]:
    for receipt, transactions in history.runs(vault):
        if receipt.id == run or (run is None and not receipt.undone and not receipt.undoes):
            if receipt.permanent:
                what = f"{receipt.id} was a {receipt.purpose}"
                raise Conflict(f"{what}, which cannot be undone; name another change from `history`")
            if receipt.undone:
                raise Conflict(f"{receipt.id} has been undone already")
            return receipt, transactions
    raise NotFound(f"no change {one_line(run, 40)!r} in `history`" if run is not None else "there is nothing to undo")
