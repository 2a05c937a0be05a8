"""This module lists what an erasure cannot reach, or leaves to the user."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from ..base import files
from ..base.errors import Unreadable
from ..state import kinds, store_folder
from ..sync import run as sync
from ..vault import board, notes, privacy
from ..vault.layout import Vault, children
from ..vault.memory import Memory, fold
from .copies import Copies

_MAX_LINES = 50


def memories(vault: Vault, copies: Copies, project: str) -> list[Memory]:
    """Return the other memories that hold the erased words, except those of other private projects."""
    hidden = privacy.hidden_from(vault, project)
    return [each for each in copies.holders if fold(each.folder) not in hidden]


def elsewhere(vault: Vault) -> list[str]:
    """List git's history, other machines, and the archives of copies of the store."""
    archives = [
        f"the archive in {folder}, of {f'the store at {owner.vault}' if owner.is_there else 'an earlier store'}"
        for folder, owner in store_folder.others(vault.settings)
    ]
    return _in_git(vault) + archives


def _in_git(vault: Vault) -> list[str]:
    remote = sync.remote_of(vault)
    places = [*filter(None, [remote, (vault.root / ".git").exists() and vault.root])]
    if not places:
        return []
    return [
        *(f"git history, in {place} and its clones" for place in places),
        "other machines' sessions and unsynced memories; their next sync erases only the memories that were synced",
    ]


def in_files(vault: Vault, copies: Copies, project: str, names: re.Pattern[str] | None = None) -> list[str]:
    """List the notes, lines and other files that repeat the erased words or have any of the `names`.

    `project` is the one that is purged if there are `names`, and otherwise the one that the user is in.
    """

    def has_any(text: str) -> bool:
        return bool(copies.words.spans(text) or (names and names.search(text)))

    found = [*_in_notes(vault, copies, project, names), *_in_state(vault, copies, has_any)]
    more = [f"{len(found) - _MAX_LINES:,} more such places"] if found[_MAX_LINES:] else []
    return found[:_MAX_LINES] + more


def _in_notes(vault: Vault, copies: Copies, project: str, names: re.Pattern[str] | None) -> Iterator[str]:
    hidden = privacy.hidden_from(vault, project)
    for name, _ in sorted(notes.scan(vault), key=lambda each: each[0]):
        owner = fold(notes.project_of(name))
        if names and owner == fold(project) != "":
            yield f"the note {name}"
        elif owner not in hidden:
            with suppress(Unreadable):
                text = notes.read(vault, name)
                starts = [start for start, _ in copies.words.spans(text)] if copies.reach.has_note(name) else []
                starts += [found.start() for found in names.finditer(text)] if names else []
                for number in sorted({text.count("\n", 0, start) + 1 for start in starts}):
                    yield f"the line {name}:{number}"


def _in_state(vault: Vault, copies: Copies, has_any: Callable[[str], bool]) -> Iterator[str]:
    def text_of(path: Path) -> str:
        return (files.read_bytes(path) or b"").decode("utf-8", "replace")

    for path in children(board.folder(vault), ".json"):
        if copies.words.spans(text_of(path)):
            yield f"the board {path}"
    for path in sorted(filter(Path.is_file, vault.old_journal.rglob("*"))):
        if copies.words.spans(text_of(path)):
            yield f"the vault plugin's record {path}"
    for path in (*children(kinds.HOOK_RUNS.on_this_machine()), kinds.DSH_START.on_this_machine()):
        if has_any(text_of(path)):
            yield f"a host's last error or start in {path}, until the next one replaces it"
