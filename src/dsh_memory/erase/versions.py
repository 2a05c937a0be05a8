"""This module tells which files, in the store and in its history, are versions of one memory.

A name or a place does not tell: a memory can be moved or renamed, and another can then take its place.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from ..base import files
from ..base.errors import Unreadable
from ..evidence.cite import Excerpt
from ..vault import journal, lookup
from ..vault import memory as memory_file
from ..vault.draft import excerpt_path
from ..vault.journal import Manifest
from ..vault.layout import Vault
from ..vault.memory import Citation, Memory, fold


class Past(NamedTuple):
    """This is one transaction in the history."""

    folder: Path
    manifest: Manifest
    images: dict[str, bytes]  # Each before-image, by the address of its file.
    memories: dict[str, Memory]  # Those of the before-images that are memories.


class Versions:
    """It holds every memory of a store, as it is now and as it was before each change in the history."""

    def __init__(self, vault: Vault, removed: Iterable[Memory] = ()) -> None:
        """`removed` are memories that have left the store without a trace in the history, as in a sync."""
        self.vault = vault
        self.living = lookup.everything(vault)
        self.history = [_read(vault, folder, manifest) for folder, manifest in journal.transactions(vault)]
        self.past = [memory for each in self.history for memory in each.memories.values()]  # The newest run first.
        self.past += removed
        self._by_mark: dict[object, list[Memory]] = {}
        for memory in (*self.living, *self.past):
            for mark in _marks(memory):
                self._by_mark.setdefault(mark, []).append(memory)
        images = (each for past in self.history for each in past.images.items())
        self._past_excerpts = {address: data for address, data in images if address.startswith("evidence/")}
        self._living = {*map(id, self.living)}

    def of(self, memories: Iterable[Memory]) -> list[Memory]:
        """Return every version of some memories. It never leads from one memory in the store to another."""
        found = {id(each): each for each in memories}
        todo = [*found.values()]
        seen: set[object] = set()
        while todo:
            for mark in {*_marks(todo.pop())} - seen:
                seen.add(mark)
                new = [each for each in self._by_mark[mark] if id(each) not in found and id(each) not in self._living]
                found |= {id(each): each for each in new}
                todo += new
        return [*found.values()]

    def session_key(self, citation: Citation) -> str:
        """Return the key of a cited session, if its excerpt is in the store or in the history and has one."""
        path = excerpt_path(self.vault, citation)
        data = files.read_bytes(path) or self._past_excerpts.get(f"evidence/{path.name}")
        with suppress(Unreadable):
            return files.parse_json(data or b"", path, Excerpt).key
        return ""

    def gone(self) -> list[Memory]:
        """Return the past versions of the memories that are no longer anywhere in the store, the newest first."""
        alive = {*map(id, self.of(self.living))}
        return [each for each in self.past if id(each) not in alive]


def without_what_stays(versions: list[Memory], staying: list[Memory]) -> list[Memory]:
    """Return past versions with only the wordings and citations that none of the `staying` memories has."""
    cited = {(each.session_id, each.start, each.quote) for memory in staying for each in memory.citations}
    said = {(each.description, each.body) for memory in staying for each in memory.wordings}
    return [
        replace(
            memory,
            description="",
            body="",
            citations=tuple(one for one in memory.citations if (one.session_id, one.start, one.quote) not in cited),
            earlier=tuple(one for one in memory.wordings if (one.description, one.body) not in said),
        )
        for memory in versions
    ]


def _marks(memory: Memory) -> Iterator[object]:
    """Yield what the versions of a memory share. An edit keeps its place, and a move keeps its name and evidence."""
    yield memory.created_at, memory.folder, memory.file
    for each in memory.citations:
        yield memory.created_at, fold(memory.name), each.session_id, each.start, each.quote
        if each.excerpt:  # Joining two projects may give it another name, and leaves nothing in the history.
            yield memory.created_at, each.excerpt, each.session_id
    if not memory.citations:
        yield memory.created_at, fold(memory.name), memory.body, None


def _read(vault: Vault, folder: Path, manifest: Manifest) -> Past:
    past = Past(folder, manifest, {}, {})
    for change in manifest.changes:
        if change.image and (data := files.read_bytes(folder / change.image)) is not None:
            past.images[change.address] = data
            if change.is_of_memory:
                with suppress(Unreadable):
                    past.memories[change.address] = memory_file.parse(data, Path(change.address))
    return past
