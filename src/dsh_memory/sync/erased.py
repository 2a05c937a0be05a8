"""This module keeps a sync from bringing back what has been erased on any machine."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property

from ..base.errors import Unreadable
from ..evidence.mask import excerpt_key
from ..vault import lookup
from ..vault import memory as memory_file
from ..vault.decisions import Decisions, log_line_key
from ..vault.draft import deleted_key, excerpt_path, memory_path
from ..vault.layout import Vault, children
from ..vault.memory import Citation, Memory
from ..vault.transaction import Transaction
from . import local


class Deleted:
    """It knows which memories are recorded as deleted, here or in the files of decisions that are being pulled."""

    def __init__(self, vault: Vault, pulled: Iterable[bytes] = ()) -> None:
        self._vault, self._pulled = vault, pulled

    def has(self, memory: Memory) -> bool:
        """Tell whether a memory was deleted, here or after a move. A move keeps the names of its excerpts."""

        def is_erased(citation: Citation) -> bool:
            # The same words may be cited anew under the same name.
            return any(
                each.at >= memory.updated_at for each in self._decisions.on(excerpt_key(f"{citation.excerpt}.json"))
            )

        has_lost_evidence = bool(memory.citations) and all(map(is_erased, memory.citations))
        return has_lost_evidence or bool(self._decisions.on(deleted_key(memory)))

    @cached_property
    def _decisions(self) -> Decisions:
        decisions = Decisions(self._vault)
        for lines in self._pulled:
            decisions.take_in(lines)
        return decisions


def drop_memories(staged: Transaction, names: list[str], deleted: Deleted) -> list[str]:
    """Remove those of the named memories that are recorded as deleted, and return them with their excerpts.

    A new remote has no history to show that a memory was deleted, so a machine that lagged would bring it back.
    """
    vault, dropped = staged.vault, []
    named = [name for name in names if name.startswith("cited/") and name.lower().endswith(".md")]
    for name in named:
        with suppress(Unreadable):
            data = staged.read(path := local.path_of(vault, name))
            memory = memory_file.parse(data, path) if data else None
            if memory and deleted.has(memory):
                dropped += [name, *(f"evidence/{each.excerpt}.json" for each in memory.citations)]
    for name in filter(local.is_ours, dropped):
        staged.write(local.path_of(vault, name), None)
    return dropped


def drop_log_lines(staged: Transaction, merged: list[str]) -> None:
    """Take the lines that an erasure has masked or removed, on any machine, out of every `_distill.log`."""
    vault = staged.vault
    # The decisions that this sync has pulled are only staged as yet.
    paths = {*children(vault.decisions, ".jsonl"), *(local.path_of(vault, name) for name in merged)}
    decided = b"".join(staged.read(path) or b"" for path in paths if path.parent == vault.decisions)
    erased = {key.decode() for key in re.findall(rb"log line [0-9a-f]{32}", decided)}
    if not erased:
        return
    for folder in {*lookup.folders(vault), *(name.split("/")[1] for name in merged if name.startswith("cited/"))}:
        lines = (staged.read(log := vault.distill_log(folder)) or b"").splitlines(keepends=True)
        kept = [line for line in lines if log_line_key(line) not in erased]
        if kept != lines:
            staged.write(log, b"".join(kept) or None)


def drop_excerpts(staged: Transaction, names: Iterable[str]) -> list[str]:
    """Remove those of the named files that are erased excerpts and that no memory cites, and return them.

    An excerpt stays on other machines when its memory moves into a private project. If the remote is then replaced,
    only the recorded decision tells them that it has been erased since.
    """
    vault, decisions = staged.vault, Decisions(staged.vault)
    excerpts = (name for name in names if name.startswith("evidence/"))
    erased = [name for name in excerpts if decisions.on(excerpt_key(name.removeprefix("evidence/")))]
    staying = (each for each in (lookup.everything(vault) if erased else ()) if staged.read(memory_path(vault, each)))
    cited = {excerpt_path(vault, citation) for each in staying for citation in each.citations}
    dropped = [name for name in erased if local.path_of(vault, name) not in cited]
    for name in dropped:
        staged.write(local.path_of(vault, name), None)
    return dropped
