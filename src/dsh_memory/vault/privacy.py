"""This module knows which projects are private. Their words stay in the project and on this machine."""

import os
from collections.abc import Iterator

from msgspec.structs import replace

from ..base.errors import BadInput
from ..base.project import comparable, enclosing
from ..base.text import digest
from . import marks
from .layout import Vault, children
from .marks import Binding
from .memory import fold
from .transaction import Transaction


def projects(vault: Vault) -> set[str]:
    """Return the folded names of the private projects."""
    found = marks.read_all(vault)[0]
    private = {*_reasons(vault, found)}
    if vault.unrecorded:
        private |= {*_reasons(vault, found | vault.unrecorded)}
    if vault.private.exists():  # A binding that cannot be read may be a private one.
        private |= {path.stem for path in children(vault.bindings, ".json") if path.stem not in found}
    return {*map(fold, private)}


def is_private(vault: Vault, project: str) -> bool:
    return fold(project) in projects(vault)


def inherited_from(vault: Vault, project: str) -> str:
    """Return the project on whose account another is private, or an empty text if there is none."""
    return _reasons(vault, marks.read_all(vault)[0] | vault.unrecorded).get(project, "")


def withheld(vault: Vault) -> set[str]:
    """Return the folded names of the projects whose words must not leave them: the private and the excluded ones."""
    known = marks.standing(marks.read_all(vault)[0] | vault.unrecorded) if vault.settings.exclude else {}
    return projects(vault) | {fold(name) for name, each in known.items() if _is_excluded(vault, each)}


def hidden_from(vault: Vault, project: str) -> set[str]:
    return withheld(vault) - {fold(project)}


def refuse_global(vault: Vault, project: str, what: str) -> None:
    if is_private(vault, project):
        raise BadInput(f"project {project} is private, so it makes no {what}")


def mark(staged: Transaction, project: str, private: bool) -> None:
    """Stage making a project private, or no longer private.

    Besides the flag in its binding, it gets a file for its identity and each origin, named by a hash. Those files
    sync, and then hold on every machine, also on one that runs the first release.
    """
    vault = staged.vault
    marks.write(staged, project, replace(marks.staged_binding(staged, project), private=private))
    known = marks.read_all(vault)[0] | vault.unrecorded
    others = [each for name, each in marks.standing(known).items() if name != project and each.private]
    parts = [each for name, each in known.items() if marks.successor(known, name) == project]
    for name in _names(*parts) if private else _names(*parts) - _names(*others):
        staged.write(vault.private / digest(name), b"private\n" if private else None)
    if not private:
        hashes = _hashes(vault) - {*map(digest, _names(*parts) - _names(*others))}
        if (other := _reasons(vault, known, hashes).get(project)) is not None:
            raise BadInput(
                f"project {project} stays private, because it lies in or may be the private project {other}; "
                f"if it has nothing to do with that, run `dsh-memory project --apart-from {other}`"
            )


def follow(staged: Transaction, old: Binding, new: Binding) -> None:
    """Stage the hashes that keep a private project private under its new origin, on the other machines too."""
    if old.private or old.key in _hashes(staged.vault):
        for name in _names(new) - _names(old):
            staged.write(staged.vault.private / digest(name), b"private\n")


def _is_excluded(vault: Vault, binding: Binding) -> bool:
    """Tell whether `exclude` covers each of a project's folders on this machine. One scratch clone is not enough."""
    folders, excludes = binding.roots or binding.worktrees, vault.settings.excludes
    return any(map(excludes, folders)) and all(map(excludes, [*filter(os.path.isdir, folders)] or folders))


def _reasons(vault: Vault, known: dict[str, Binding], hashes: set[str] | None = None) -> dict[str, str]:
    """Return the private projects, each with the one from which it has its privacy, or with an empty text."""
    hashes = _hashes(vault) if hashes is None else hashes
    standing = marks.standing(known)
    flagged = {name: each for name, each in standing.items() if each.private}
    reasons = dict.fromkeys(flagged, "")
    for part, binding in known.items() if hashes else ():
        name = part if part in standing else marks.successor(known, part)
        for hashed in (each for each in _names(binding) if digest(each) in hashes and name not in flagged):
            owner = next((other for other, each in flagged.items() if hashed in _names(each)), "")
            if not (owner and known[name].is_apart_from(known[owner])):
                reasons[name] = owner
    if not reasons:
        return {}
    heirs: dict[str, list[str]] = {}
    for name, source in _ties(known):
        heirs.setdefault(source, []).append(name)
    waiting = [*reasons]
    for source in waiting:
        new = [name for name in dict.fromkeys(heirs.get(source, ())) if name not in reasons]
        reasons |= dict.fromkeys(new, source)
        waiting += new
    return reasons


def _ties(known: dict[str, Binding]) -> Iterator[tuple[str, str]]:
    """Yield each project with every other whose privacy it shares: one that it may be, lies in, or has joined."""
    standing = marks.standing(known)
    names = marks.by_key(known)
    by_folder: dict[str, list[str]] = {}
    for name, binding in standing.items():
        for folder in binding.folders:
            by_folder.setdefault(comparable(folder), []).append(name)
    for name, binding in known.items():
        if name not in standing:
            yield name, marks.successor(known, name)
            continue
        doubted = [marks.successor(known, names[each]) for each in binding.doubts if each in names]
        around = (folder for root in binding.roots or binding.worktrees for folder in enclosing(root))
        for other in (*doubted, *(each for folder in around for each in by_folder.get(comparable(folder), ()))):
            if not binding.is_apart_from(known[other]):
                yield name, other


def _names(*bindings: Binding) -> set[str]:
    return {name for each in bindings for name in (each.identity, *each.urls)}


def _hashes(vault: Vault) -> set[str]:
    return {path.name for path in children(vault.private)}
