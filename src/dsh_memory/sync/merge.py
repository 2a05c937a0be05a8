"""This module decides what becomes of a file that was changed on both sides."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from ..base import files
from ..base.errors import Unreadable
from ..base.text import digest, now
from ..evidence.cite import cite_command
from ..evidence.mask import BLOCK
from ..vault import memory as memory_file
from ..vault import notes
from ..vault.draft import wording_hash
from ..vault.memory import Memory
from ..vault.operations import Evidence, Operation, Replace, Save
from ..vault.proposals import Proposal
from . import projects, texts


class Merger:
    """It merges files. What cannot be kept is collected in `proposals`, and excerpts left over in `orphans`."""

    def __init__(self, read: Callable[[str], bytes | None], is_deleted: Callable[[Memory], bool]) -> None:
        """`read` returns the content of a file by its name, from whichever side has it."""
        self._read, self._is_deleted = read, is_deleted
        self.proposals: list[Proposal] = []
        self.orphans: set[str] = set()

    def merge(self, name: str, base: bytes | None, ours: bytes | None, theirs: bytes | None) -> bytes | None:
        path = Path(name)
        if name.startswith("cited/") and path.suffix.lower() == ".md":
            with suppress(Unreadable):
                old, mine, other = (
                    None if each is None else memory_file.parse(each, path) for each in (base, ours, theirs)
                )
                return self._memory(old, mine, other)
        if ours is None or theirs is None:
            return self._deleted(name, base or b"", ours or theirs or b"")
        if name.startswith(projects.FOLDER):
            return projects.merged(name, ours, theirs)
        if path.suffix == ".json" or name in (notes.CORE_RULES, ".dsh-memory/format"):
            return max(theirs, ours, key=lambda data: data.count(BLOCK.encode()))  # What was masked stays masked.
        versions = map(_decode, (base or b"", ours, theirs))
        if name == notes.RULES:
            return _encode(texts.rule_list(*versions))
        if notes.kind_of(name) == "raw":
            return _encode(texts.raw(*versions))
        return _encode(texts.lines(*versions))

    def _deleted(self, name: str, base: bytes, changed: bytes) -> bytes | None:
        """Merge a file that one side deleted.

        The deletion stands, and the other side's additions are kept or proposed.
        """
        if notes.kind_of(name) == "raw":
            return _encode(
                f"# {Path(name).name.partition('.')[0]} raw\n\n{texts.raw(_decode(base), '', _decode(changed))}"
            )
        if name.startswith(".dsh-memory/"):
            return changed
        if name.lower().endswith(".md") and name != notes.CORE_RULES and not name.startswith("cited/"):
            self._propose(
                Replace(name, changed.decode("utf-8-sig", "replace"), None), "deleted on one machine, and changed"
            )
        return None

    def _memory(self, old: Memory | None, mine: Memory | None, other: Memory | None) -> bytes | None:
        def is_reworded(memory: Memory) -> bool:
            return old is None or wording_hash(memory) != wording_hash(old)

        versions = sorted(filter(None, (mine, other)), key=lambda memory: (is_reworded(memory), memory.time))
        later = versions[-1]
        if len(versions) == 1:
            self._set_aside(later, old, None, "deleted on one machine, and reworded")
            return None
        earlier = versions[0]
        for gone, kept in ((earlier, later), (later, earlier)):
            if self._is_deleted(gone) and not self._is_deleted(kept):  # Another memory has taken its name since.
                self.orphans |= {f"evidence/{each.excerpt}.json" for each in gone.citations}
                self._set_aside(gone, old or gone, kept, "deleted on one machine, and reworded")
                return kept.original
        if old is None and earlier.created_at == later.created_at and earlier.wordings[-1] in later.earlier:
            return later.original  # It is what the later one was made from, and a new remote has no history to say so.
        if is_reworded(earlier) and wording_hash(earlier) != wording_hash(later):
            self._set_aside(earlier, old, later, "worded so on one machine, and later differently")
            return later.original
        cited = {(each.session_id, each.start, each.quote): each for each in (*earlier.citations, *later.citations)}
        citations = tuple(sorted(cited.values(), key=lambda each: each.said_at))
        if old is None:
            pinned = earlier.pinned or later.pinned
        else:  # The side that changed it decides.
            pinned = later.pinned if earlier.pinned == old.pinned else earlier.pinned
        if old and (later.when, later.guard) == (old.when, old.guard):
            later = replace(later, when=earlier.when, guard=earlier.guard)
        return memory_file.render(replace(later, citations=citations, pinned=pinned, rev=max(later.rev, earlier.rev)))

    def _set_aside(self, memory: Memory, old: Memory | None, kept: Memory | None, why: str) -> None:
        """Propose the version of a memory that lost, with its new citations, unless its wording is the old one."""
        known = {each.excerpt for other in (old, kept) if other for each in other.citations}
        new = [each for each in memory.citations if each.excerpt not in known]
        self.orphans |= {f"evidence/{each.excerpt}.json" for each in new}
        if old and wording_hash(old) == wording_hash(memory):
            return
        evidence = []
        for citation in new:
            with suppress(Unreadable):
                name = f"evidence/{citation.excerpt}.json"
                evidence.append(
                    Evidence(citation, files.parse_json(self._read(name) or b"", Path(name), dict[str, Any]))
                )
        words = memory.folder, memory.name, memory.type, memory.summary, memory.body
        cited = tuple(evidence) or (cite_command(memory.body),)
        revises = wording_hash(kept) if kept else None
        self._propose(Save(*words, cited, revises, limits=memory.limits, when=memory.when, guard=memory.guard), why)

    def _propose(self, operation: Operation, why: str) -> None:
        words = (
            (operation.folder, operation.name, operation.body) if isinstance(operation, Save) else (repr(operation),)
        )
        self.proposals.append(Proposal(digest(*words)[:10], f"it was {why} on another", (operation,), now(), 0.8))


def _decode(data: bytes) -> str:
    return data.decode("utf-8-sig", "surrogateescape")


def _encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")
