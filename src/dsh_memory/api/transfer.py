"""Taking memory elsewhere and bringing it in: sync, import and export."""

import itertools
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from msgspec import Struct

from ..base import files
from ..changes.importing import run as importing
from ..changes.importing.run import Imported
from ..sync import run
from ..sync.run import Synced
from ..vault import lookup
from ..vault.layout import USER
from ..vault.memory import Citation, Memory, Type
from ..when.when import When
from .redaction import redacting
from .store import Store

__all__ = ["Exported", "Imported", "Synced", "bring_in", "export", "keep_a_copy", "sync"]


class Exported(Struct, kw_only=True, omit_defaults=True):
    """A memory as it is exported."""

    name: str
    description: str
    type: Type
    body: str
    branch: str = ""
    path: str = ""
    os: str = ""
    machine: str = ""
    when: When | None = None  # A guard is exported as a reminder: only a person makes one, after its replay.
    project: str = ""
    citations: tuple[Citation, ...]


@redacting
def sync(store: Store, remote: str | None, allowed: Sequence[str]) -> Synced:
    """Merge with a git remote. The `allowed` files are pushed even if they seem to hold a secret."""
    from ..erase import finish, from_elsewhere  # They are slow to import, and an export has no use for them.

    names = [name.replace("\\", "/") for name in allowed]
    return run.sync(store._vault, remote, names, partial(from_elsewhere.erase, store._vault, finish.WAIT))


@redacting
def bring_in(store: Store, paths: Sequence[Path]) -> Imported:
    """Propose the facts in files or folders, or by default those in Claude Code's own memory of this project."""
    return importing.bring_in(store._scope, paths)


@redacting
def export(store: Store, *, all_projects: bool) -> list[Exported]:
    """Return the memories of this project and the user, or those of every project but other private ones."""
    folders = store._scope.folders() if all_projects else [USER, store._scope.place.project]
    memories = (memory for folder in folders for memory in lookup.read_folder(store._vault, folder)[0])
    return [_exported(memory, with_project=all_projects) for memory in memories]


def keep_a_copy(path: Path, new: bytes) -> Path | None:
    """Copy a file that an export is about to replace, and return the copy. It may be the person's own AGENTS.md."""
    if not path.is_file() or (data := path.read_bytes()) in (b"", new):
        return None
    copies = (path.with_name(f"{path.name}.{number}.bak") for number in itertools.count(1))
    copy = next(each for each in copies if not each.exists() or each.read_bytes() == data)
    files.write(copy, data)
    return copy


def _exported(memory: Memory, *, with_project: bool) -> Exported:
    is_global = memory.folder == USER
    return Exported(
        name=memory.name,
        description=memory.summary,
        type="user" if is_global else memory.type,
        body=memory.statement,
        branch=memory.branch,
        path=memory.path,
        os=memory.os,
        machine=memory.machine,
        when=memory.when,
        project=memory.folder if with_project and not is_global else "",
        citations=memory.citations,
    )
