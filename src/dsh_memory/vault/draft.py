"""Memories and proposals as a transaction will leave them, and the operations that change them."""

import difflib
from functools import cached_property
from itertools import count
from pathlib import Path

from msgspec.structs import replace

from .. import files
from ..errors import BadInput, Conflict
from ..text import digest, now
from . import proposals, shelf
from .decisions import Decision, Outcome
from .layout import Vault, file_name
from .memory import MAX_NAME, Citation, Memory, Wording, fold, render, text_hash
from .proposals import Proposal, Save
from .transaction import Transaction

_MAX_EARLIER = 20


def wording_hash(memory: Memory) -> str:
    return text_hash(f"{memory.description}\n{memory.body}")


def file_of(name: str, limits: tuple[str, str, str]) -> str:
    limit = f"@{digest(*limits)[:6]}" if any(limits) else ""
    return f"{file_name(fold(name))}{limit}.md"


def memory_path(vault: Vault, memory: Memory) -> Path:
    return vault.home / memory.folder / memory.file


def excerpt_path(vault: Vault, citation: Citation) -> Path:
    return vault.evidence / f"{file_name(citation.excerpt)}.json"


class Draft:
    def __init__(self, staged: Transaction) -> None:
        self.staged = staged
        self._vault = staged.vault
        self._folders: dict[str, list[Memory]] = {}

    def memories(self, folder: str) -> list[Memory]:
        if folder not in self._folders:
            self._folders[folder] = shelf.read_folder(self._vault, folder)[0]
        return self._folders[folder]

    def named(self, folder: str, name: str, limits: tuple[str, str, str] = ("", "", "")) -> Memory | None:
        return next((m for m in self.memories(folder) if fold(m.name) == fold(name) and m.limits == limits), None)

    @cached_property
    def inbox(self) -> list[Proposal]:
        return proposals.read_all(self._vault)[0]

    def save(self, operation: Save) -> Memory:
        """Raises Conflict if the memory to be reworded no longer reads as it did when this was planned."""
        old = self._target(operation)
        memory = replace(old, rev=old.rev + 1) if old else self._new(operation)
        citations = [*memory.citations]
        path = memory_path(self._vault, memory)
        for evidence in operation.evidence:
            # Each citation owns its excerpt, so undoing or deleting one memory takes nothing from another.
            owner = digest(memory.folder, memory.file, evidence.citation.message, evidence.citation.quote)[:20]
            citation = replace(evidence.citation, rev=memory.rev, excerpt=owner)
            self.staged.write(excerpt_path(self._vault, citation), files.pretty_json(evidence.excerpt))
            self.staged.decide(Decision.on(citation, "saved"))
            citations.append(citation)
        if operation.keeps_wording:
            citations.sort(key=lambda citation: citation.said_at)  # An old log may be learned late.
        else:
            memory = _reworded(memory, old, operation)
        said_at = max(old.time if old else 0, *(evidence.citation.said_at for evidence in operation.evidence))
        memory = replace(memory, citations=tuple(citations), said_at=said_at, updated_at=now())
        data = render(memory)
        self.staged.expect(path, memory.original)
        self.staged.write(path, data, f"{'updated' if old else 'saved'} {memory.name}")
        memory = replace(memory, original=data)
        self._folders[memory.folder] = [*(m for m in self.memories(memory.folder) if m is not old), memory]
        return memory

    def propose(self, proposal: Proposal) -> None:
        """Add to the inbox, in place of any proposal with this id."""
        self.inbox[:] = [*(other for other in self.inbox if other.id != proposal.id), proposal]
        path = proposals.path_of(self._vault, proposal.id)
        self.staged.write(path, files.pretty_json(proposal), f"proposed {proposal.id}")
        for citation in proposal.citations:
            self.staged.decide(Decision.on(citation, "proposed"))

    def close(self, proposal: Proposal, outcome: Outcome) -> None:
        """Take a proposal out of the inbox."""
        self.inbox[:] = [other for other in self.inbox if other.id != proposal.id]
        note = f"rejected {proposal.id}" if outcome == "rejected" else ""
        self.staged.write(proposals.path_of(self._vault, proposal.id), None, note)
        for citation in proposal.citations if outcome != "saved" else ():
            self.staged.decide(Decision.on(citation, outcome))

    def approve(self, proposal: Proposal) -> list[Memory]:
        self.close(proposal, "saved")
        return [self.save(operation) for operation in proposal.operations]

    def diff(self, operation: Save) -> str:
        """What a person is asked to approve, against the memory as it is now."""
        old = None if operation.revises is None else self.named(operation.folder, operation.name, operation.limits)
        label = f"{operation.folder}/{operation.name}"
        before = f"{old.description}\n\n{old.body}".split("\n") if old else []
        after = f"{operation.description}\n\n{operation.body}".split("\n")
        if operation.keeps_wording:
            after = [*before, "", f"(one more citation: {operation.evidence[-1].citation.quote})"]
        return "\n".join(difflib.unified_diff(before, after, label if old else "(new)", label, lineterm=""))

    def _target(self, operation: Save) -> Memory | None:
        if operation.folder != file_name(operation.folder):
            raise BadInput(f"{operation.folder!r} cannot be a project's name")
        if operation.revises is None:
            return None
        old = self.named(operation.folder, operation.name, operation.limits)
        if old is None or (wording_hash(old) != operation.revises and not operation.keeps_wording):
            raise Conflict(
                f"memory {operation.name} has {'changed' if old else 'gone'} since this was proposed, so nothing was "
                "written; reject the proposal, and use `remember` or `edit` if it still holds"
            )
        return old

    def _new(self, operation: Save) -> Memory:
        """Under the name asked for, or the first free one like it. A file that cannot be read keeps its place."""
        branch, path, system = operation.limits
        for number in count(1):
            name = operation.name if number == 1 else f"{operation.name[: MAX_NAME - 6]}-{number}"
            file = file_of(name, operation.limits)
            taken = self.named(operation.folder, name, operation.limits)
            if not taken and self.staged.read(self._vault.home / operation.folder / file) is None:
                break
        return Memory(
            name=name, created_at=now(), branch=branch, path=path, os=system, folder=operation.folder, file=file
        )


def _reworded(memory: Memory, old: Memory | None, operation: Save) -> Memory:
    earlier = memory.earlier
    if old and (old.description, old.body) != (operation.description, operation.body):
        earlier = (*earlier, Wording(old.rev, old.description, old.body, old.time))[-_MAX_EARLIER:]
    return replace(
        memory,
        type=operation.type,
        description=operation.description,
        body=operation.body,
        body_hash=text_hash(operation.body),
        description_hash=text_hash(operation.description),
        earlier=earlier,
    )
