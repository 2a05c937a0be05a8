"""This module keeps a sync from bringing back what has been erased on any machine."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ..base import files
from ..base.errors import Unreadable
from ..evidence.mask import excerpt_key
from ..vault import lookup
from ..vault import memory as memory_file
from ..vault.decisions import LOG_LINE, Decisions, log_line_key
from ..vault.draft import deleted_key, excerpt_path, memory_path
from ..vault.layout import Vault
from ..vault.memory import Citation, Memory
from ..vault.transaction import Transaction
from . import local
from .git import Clone, Tree


class Deleted:
    """It knows what is recorded as erased, here or in the files of decisions that are being pulled.

    One serves a whole sync, so that the store's decisions are parsed once.
    """

    def __init__(self, vault: Vault) -> None:
        self._vault, self._decisions = vault, Decisions(vault)

    def refresh(self, pulled: Iterable[bytes] = ()) -> None:
        """Take in what has been decided here since, and some lines from the remote. The lock must be held."""
        self._decisions.refresh()
        for lines in pulled:
            self._decisions.take_in(lines)

    def has_excerpt(self, name: str) -> bool:
        return bool(self._decisions.on(excerpt_key(name)))

    @property
    def has_log_lines(self) -> bool:
        return any(key.startswith(LOG_LINE) for key in self._decisions.deleted())

    def has_log_line(self, line: bytes) -> bool:
        return bool(self._decisions.on(log_line_key(line)))

    def among(self, names: Iterable[str]) -> list[Memory]:
        """Return those of the store's files that are deleted memories, as they are on disk."""
        found = (
            _memory_in(name, files.read_bytes(local.path_of(self._vault, name))) for name in filter(_is_memory, names)
        )
        return [memory for memory in found if memory and self.has(memory)]

    def has(self, memory: Memory) -> bool:
        """Tell whether a memory was deleted, here or after a move. A move keeps the names of its excerpts."""

        def is_erased(citation: Citation) -> bool:
            # The same words may be cited anew under the same name.
            return any(
                each.at >= memory.updated_at for each in self._decisions.on(excerpt_key(f"{citation.excerpt}.json"))
            )

        has_lost_evidence = bool(memory.citations) and all(map(is_erased, memory.citations))
        return has_lost_evidence or bool(self._decisions.on(deleted_key(memory)))


def drop_memories(staged: Transaction, names: list[str], deleted: Deleted) -> list[str]:
    """Remove those of the named memories that are recorded as deleted, and return them with their excerpts.

    A new remote has no history to show that a memory was deleted, so a machine that lagged would bring it back.
    """
    vault, dropped = staged.vault, []
    for name in filter(_is_memory, names):
        memory = _memory_in(name, staged.read(local.path_of(vault, name)))
        if memory and deleted.has(memory):
            dropped += [name, *(f"evidence/{each.excerpt}.json" for each in memory.citations)]
    for name in filter(local.is_ours, dropped):
        staged.write(local.path_of(vault, name), None)
    return dropped


def drop_log_lines(staged: Transaction, merged: list[str], deleted: Deleted) -> None:
    """Take the lines that an erasure has masked or removed, on any machine, out of every `_distill.log`."""
    vault = staged.vault
    if not deleted.has_log_lines:
        return
    for folder in {*lookup.folders(vault), *(name.split("/")[1] for name in merged if name.startswith("cited/"))}:
        lines = (staged.read(log := vault.distill_log(folder)) or b"").splitlines(keepends=True)
        kept = [line for line in lines if not deleted.has_log_line(line)]
        if kept != lines:
            staged.write(log, b"".join(kept) or None)


def drop_excerpts(staged: Transaction, names: Iterable[str], deleted: Deleted) -> list[str]:
    """Remove those of the named files that are erased excerpts and that no memory cites, and return them.

    An excerpt stays on other machines when its memory moves into a private project. If the remote is then replaced,
    only the recorded decision tells them that it has been erased since.
    """
    vault = staged.vault
    excerpts = (name for name in names if name.startswith("evidence/"))
    erased = [name for name in excerpts if deleted.has_excerpt(name.removeprefix("evidence/"))]
    staying = (each for each in (lookup.everything(vault) if erased else ()) if staged.read(memory_path(vault, each)))
    cited = {excerpt_path(vault, citation) for each in staying for citation in each.citations}
    dropped = [name for name in erased if local.path_of(vault, name) not in cited]
    for name in dropped:
        staged.write(local.path_of(vault, name), None)
    return dropped


def left_on_remote(clone: Clone, only_there: Tree, deleted: Deleted) -> list[str]:
    """Return the names of the erased memories and logs among some files that only the remote has.

    A project that has become private pushes no changes. Taking these away gives nothing away, though.
    """
    named = {name: blob for name, blob in only_there.items() if name.startswith("cited/") and local.is_portable(name)}
    blobs = clone.read({*named.values()})

    def is_erased(name: str, data: bytes) -> bool:
        if not _is_memory(name):
            return bool(data) and all(map(deleted.has_log_line, data.splitlines()))
        memory = _memory_in(name, data)
        return bool(memory and deleted.has(memory))

    return [name for name, blob in named.items() if is_erased(name, blobs[blob])]


def _is_memory(name: str) -> bool:
    return name.startswith("cited/") and name.lower().endswith(".md")


def _memory_in(name: str, data: bytes | None) -> Memory | None:
    with suppress(Unreadable):
        return memory_file.parse(data, Path(name)) if data else None
    return None
