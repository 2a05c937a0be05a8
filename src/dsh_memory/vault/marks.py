"""A binding holds the marks by which a project is known: its origins, first commits, clones and folders.

The first release wrote only `identity`, `roots` and `private`. It reads past the other fields, and drops them when it
writes a binding again.
"""

import os
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from ..base import files
from ..base.errors import BadInput, Unreadable
from ..base.project import Checkout, comparable
from ..base.text import digest
from .layout import Vault
from .transaction import Transaction

_KEPT = 100  # Containers and worktrees come and go, so only the newest are kept.


class Binding(Struct, frozen=True, omit_defaults=True):
    identity: str  # Its first origin, or else its first root. Other machines know it by this.
    roots: list[str]  # Where it has been seen, for sessions whose folder is gone or is on another machine.
    private: bool = False
    origins: list[str] = []  # The newest is last.
    commits: list[str] = []
    clones: dict[str, str] = {}  # The origin with which each clone was last seen.
    worktrees: list[str] = []
    inode: int = 0  # Of a folder outside git. Numbers are used again, so this can only raise a doubt.
    doubts: list[str] = []  # The keys of the projects that it may be one with.
    apart: list[str] = []  # The keys of those from which the user has told it apart.
    origins_agreed: int = 0  # How many origins it had when the user said that its clones are one project.
    joined: str = ""  # The key of the project that it has become part of.

    @property
    def key(self) -> str:
        """Return the hash by which other bindings refer to it. They may be synced, and it may be private."""
        return digest(self.identity)

    @property
    def urls(self) -> list[str]:
        """Return every origin that it has had, the newest last."""
        if self.origins or self.clones or self.inode or self.identity.partition("#")[0] in self.roots:
            return self.origins
        return [self.identity]

    @property
    def folders(self) -> list[str]:
        return self.roots + self.worktrees

    def has_folder(self, folder: str) -> bool:
        return comparable(folder) in map(comparable, self.folders)

    def seen_in(self, checkout: Checkout) -> "Binding":
        """Return the binding with those marks of a checkout that cost nothing to look up."""
        origin, clone = checkout.origin, checkout.clone
        origins = _union(self.urls if self.folders else self.origins, [origin])
        if checkout.in_git and not checkout.common:  # Only a log tells of it.
            is_known = any(
                comparable(f"{checkout.root}/").startswith(comparable(f"{folder}/")) for folder in self.folders
            )
            return replace(self, origins=origins).with_history("", [] if is_known else [checkout.root])
        clones = self.clones | {clone: origin or self.clones.get(clone, "")} if clone else self.clones
        return replace(
            self,
            roots=_union(self.roots, [checkout.root]),
            origins=origins,
            clones=dict([*clones.items()][-_KEPT:]),
            inode=self.inode if checkout.in_git else inode_of(checkout.root) or self.inode,
        )

    def with_history(self, commit: str, worktrees: list[str]) -> "Binding":
        kept = _union(self.worktrees, worktrees)[-max(_KEPT, len(worktrees)) :]
        return replace(self, commits=_union(self.commits, [commit]), worktrees=kept)

    def with_marks_of(self, other: "Binding") -> "Binding":
        """Return the binding with all that another binding of the same project knows."""
        apart = _union(self.apart, other.apart)
        return replace(
            self,
            roots=_union(self.roots, other.roots),
            origins=_union(self.urls, other.urls),
            commits=_union(self.commits, other.commits),
            clones=self.clones | other.clones,
            worktrees=_union(self.worktrees, other.worktrees),
            inode=self.inode or other.inode,
            origins_agreed=max(self.origins_agreed, other.origins_agreed),
            doubts=[each for each in _union(self.doubts, other.doubts) if each not in (self.key, *apart)],
            apart=[each for each in apart if each != self.key],
        )

    def is_apart_from(self, other: "Binding") -> bool:
        return other.key in self.apart or self.key in other.apart


def read_all(vault: Vault) -> tuple[dict[str, Binding], list[str]]:
    """Return the bindings by name, and a problem for each that is damaged. Every call pays for this, so it is lean."""
    bindings, problems = {}, []
    try:
        entries = sorted((entry.name, entry.path) for entry in os.scandir(vault.bindings))
    except (FileNotFoundError, NotADirectoryError):
        return {}, []
    for name, path in (each for each in entries if each[0].lower().endswith(".json") and each[0][0] != "."):
        try:
            with open(path, "rb", buffering=0) as file:  # noqa: PTH123
                bindings[name.rpartition(".")[0]] = _parsed(path, file.read())
        except FileNotFoundError:  # A sync has just renamed it.
            continue
        except Unreadable as error:
            problems.append(str(error))
    return bindings, problems


@lru_cache(maxsize=1 << 10)
def _parsed(path: str, data: bytes) -> Binding:
    return files.parse_json(data, Path(path), Binding)


def staged_binding(staged: Transaction, name: str) -> Binding:
    """Return a project's binding as a transaction would leave it. Raises BadInput if it has none."""
    path = staged.vault.bindings / f"{name}.json"
    if (data := staged.read(path)) is None:
        raise BadInput(f"project {name} is not known by any folder yet; run this in its folder")
    return files.parse_json(data, path, Binding)


def write(staged: Transaction, name: str, binding: Binding) -> None:
    staged.write(staged.vault.bindings / f"{name}.json", files.pretty_json(binding))
    staged.vault.unrecorded[name] = binding


def by_key(known: dict[str, Binding]) -> dict[str, str]:
    """Return the projects' names by their keys. A sync may have turned an identity into one of several origins."""
    by_origin = {digest(url): name for name, each in known.items() for url in each.urls}
    return by_origin | {each.key: name for name, each in known.items()}


def successor(known: dict[str, Binding], name: str) -> str:
    """Return the project that a project has become part of, or else its own name."""
    if not (name in known and known[name].joined):
        return name
    names, passed = by_key(known), {name}
    current = name
    while (current := names.get(known[current].joined, current)) not in passed:
        passed.add(current)
    # Two machines may each have joined one of two projects to the other. Then neither gives way.
    return name if known[current].joined else current


def standing(known: dict[str, Binding]) -> dict[str, Binding]:
    """Return the bindings of the projects that have not become part of another."""
    return {name: each for name, each in known.items() if not each.joined or successor(known, name) == name}


def inode_of(folder: str) -> int:
    try:
        return os.stat(folder).st_ino & (1 << 53) - 1  # noqa: PTH116  It may be another system's path.
    except (OSError, ValueError):
        return 0


def _union(first: Iterable[str], second: Iterable[str]) -> list[str]:
    return [*filter(None, dict.fromkeys([*first, *second]))]
