"""Reading memories, and following them to their evidence."""

from msgspec import Struct

from ..evidence import expand as evidence
from ..evidence.expand import MAX_AROUND, Expansion
from ..evidence.stale import why_stale
from ..vault.draft import memory_path
from ..vault.memory import TYPES, Memory
from .redaction import redacting
from .store import Store

__all__ = [
    "MAX_AROUND",
    "TYPES",
    "Expanded",
    "Expansion",
    "Listing",
    "Memory",
    "Stored",
    "every",
    "expand",
    "read",
    "visible",
]


class Stored(Struct):
    """A memory, and where its file is."""

    memory: Memory
    file: str
    stale: str = ""  # Why it may no longer hold. Only `read` finds that out.


class Listing(Struct):
    memories: list[Stored]
    problems: list[str]  # Each names a file that could not be read.


class Expanded(Struct):
    name: str
    key: str  # The memory's uses are counted under this.
    expansion: Expansion
    leading: list[Expansion] = []  # The citations that led up to it, where it would prove nothing alone.


@redacting
def visible(store: Store) -> list[Memory]:
    """List the memories that a session here sees."""
    return store._scope.memories()


@redacting
def every(store: Store) -> Listing:
    """List the project's memories and the user's, with those that are shadowed or limited to somewhere else."""
    memories, problems = store._scope.all_memories()
    return Listing([Stored(each, str(memory_path(store._vault, each))) for each in memories], problems)


@redacting
def read(store: Store, name: str) -> Stored:
    """Find a memory by its name, and check whether it is stale. Raises NotFound."""
    memory = store._scope.find(name)
    return Stored(memory, str(memory_path(store._vault, memory)), why_stale(store._scope, memory))


@redacting
def expand(store: Store, name: str, index: int | None = None, around: int = 0) -> Expanded:
    """Follow one of a memory's citations, by default the newest, to its events. Raises NotFound."""
    memory = store._scope.find(name)
    found = evidence.expand(store._vault, memory, index, around)
    leading = evidence.leading_to(store._vault, memory, found) if index is None and not around else []
    return Expanded(memory.name, memory.key, found, leading)
