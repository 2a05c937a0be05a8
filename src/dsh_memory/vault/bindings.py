"""This module gives a working directory its project's name, and records which folder of the store is whose."""

import os
import re
from contextlib import suppress

import msgspec
from msgspec.structs import replace

from ..base.errors import BadInput
from ..base.project import Checkout, as_path, identify
from ..base.text import digest, one_line
from ..state.first_commits import first_commit
from . import marks, privacy
from .layout import USER, Vault, children, file_name
from .marks import Binding, read_all
from .memory import fold
from .recognise import LIVE, Logged, recognise
from .transaction import Transaction, transaction

__all__ = ["Binding", "bind", "ensure", "named", "names", "new_project", "read_all", "renew", "resolve", "roots"]

_PATH = r"(?<![\w:/.])(?:~|[A-Za-z]:)?(?:[\\/][^\s\\/`'\"<>()\[\]，。；、（）]+)+"


def resolve(vault: Vault, cwd: str, logged: Logged = LIVE) -> str:
    """Return the name of a working directory's project, whether or not it has been recorded."""
    return _resolve(vault, cwd, logged, to_record=False)[0]


def bind(staged: Transaction, cwd: str, logged: Logged = LIVE) -> str:
    """Return the name of a working directory's project, and stage its binding if that is new or has changed."""
    name, changed = _resolve(staged.vault, cwd, logged, to_record=True)
    for each, new in changed.items():
        old = read_all(staged.vault)[0].get(each)
        marks.write(staged, each, new)
        if old:
            privacy.follow(staged, old, new)
    return name


def ensure(vault: Vault, cwd: str, logged: Logged = LIVE) -> str:
    """Do what `bind` does in a transaction of its own, which is begun only if there is something to record."""
    name, changed = _resolve(vault, cwd, logged, to_record=True)
    if not changed:
        return name
    with transaction(vault, "bind") as staged:
        return bind(staged, cwd, logged)


def renew(vault: Vault) -> None:
    """Add the missing marks to bindings of the first release, while their folders are still where they were."""
    for name, binding in read_all(vault)[0].items():
        if not (binding.clones or binding.inode):
            for root in filter(os.path.isdir, binding.roots):
                if resolve(vault, root) == name:
                    ensure(vault, root)


def new_project(vault: Vault, checkout: Checkout, known: dict[str, Binding]) -> tuple[str, Binding]:
    """Return a name and a binding, without marks, for a checkout that belongs to no known project."""
    identity = checkout.identity
    if any(each.identity == identity for each in known.values()):
        identity += f"#{checkout.clone or digest(*known)[:16]}"
    # A binding that cannot be read keeps its name, or its memories would go to whoever came next.
    bound = {fold(path.stem) for path in children(vault.bindings, ".json")} | {*map(fold, known)}
    return _new_name(vault, checkout, identity, bound), Binding(identity, [])


def roots(staged: Transaction, name: str) -> list[str]:
    """Return the folders on this machine in which a project has been seen."""
    try:
        binding = msgspec.json.decode(staged.read(staged.vault.bindings / f"{name}.json") or b"", type=Binding)
    except msgspec.DecodeError:
        return []
    return [root for root in binding.roots if os.path.isdir(root)]  # noqa: PTH112  It may be another system's path.


def named(vault: Vault, name: str) -> str:
    """Return the folder's name for a project that the user names. Raises BadInput if it cannot be one."""
    if name != file_name(name) or fold(name) == USER:
        raise BadInput(f"{one_line(name, 100)!r} cannot be a project's name")
    folder = _folders(vault).get(fold(name), name)
    return marks.successor(read_all(vault)[0], folder)


def names(vault: Vault) -> list[str]:
    joined = (name for name, binding in read_all(vault)[0].items() if binding.joined)
    return sorted({*_folders(vault).values()} - {USER, *joined})


def _resolve(vault: Vault, cwd: str, logged: Logged, *, to_record: bool) -> tuple[str, dict[str, Binding]]:
    """Return the project's name, and the bindings to record because those on file are missing or incomplete."""
    known, checkout = read_all(vault)[0], identify(cwd)
    around = _private_around(vault, checkout, known)
    known |= around
    found = recognise(vault, known, checkout, logged)
    checkout = found.checkout
    if found.name:
        name, binding = found.name, known[found.name]
    else:
        name, binding = new_project(vault, checkout, known)
        binding = replace(binding, doubts=[known[each].key for each in found.doubts])
    if checkout.in_git or not found.name or checkout.root in binding.roots:
        binding = binding.seen_in(checkout)
    if to_record and checkout.common:  # Only a writer waits for git, and for the list of worktrees.
        binding = binding.with_history(first_commit(checkout), checkout.worktrees())
    if binding == known.get(name):
        if name not in around:
            vault.unrecorded.pop(name, None)
        return name, around
    vault.unrecorded[name] = binding
    return name, around | {name: binding}


def _private_around(vault: Vault, checkout: Checkout, known: dict[str, Binding]) -> dict[str, Binding]:
    """Return the bindings that show a checkout to lie in a new clone or worktree of a private project."""
    outer = checkout.outer()
    if outer is None or any(each.has_folder(as_path(outer.top).as_posix()) for each in known.values()):
        return {}
    if not privacy.projects(vault):
        return {}
    before = dict(vault.unrecorded)
    name, changed = _resolve(vault, outer.top, LIVE, to_record=True)
    if privacy.is_private(vault, name):
        return changed
    vault.unrecorded = before
    return {}


def _new_name(vault: Vault, checkout: Checkout, identity: str, bound: set[str]) -> str:
    folders = _folders(vault)
    name = file_name(checkout.name)
    # Both old plugins named a project after its working directory.
    for old in (file_name(as_path(checkout.root).name), name):
        folder = folders.get(fold(old))
        if folder and fold(folder) not in {*bound, USER} and not _lies_elsewhere(vault, folder, checkout):
            return folder
    wanted = name
    while fold(wanted) in {*bound, *folders, USER}:
        wanted, identity = f"{name}-{digest(identity)[:6]}", digest(identity)
    return wanted


def _folders(vault: Vault) -> dict[str, str]:
    found = [path.name for path in children(vault.notes) + children(vault.home) if path.is_dir()]
    return {fold(name): name for name in found + [path.stem for path in children(vault.bindings, ".json")]}


def _lies_elsewhere(vault: Vault, folder: str, checkout: Checkout) -> bool:
    """Tell whether the project's note names a checkout of that name that is not this one."""
    text = ""
    with suppress(OSError):
        text = (vault.notes / folder / f"{folder}.md").read_text("utf-8", "replace")
    paths = [as_path(os.path.expanduser(found.rstrip(".,;:"))) for found in re.findall(_PATH, text)]  # noqa: PTH111
    checkouts = [fold(path.as_posix()) for path in paths if fold(path.name) == fold(folder) and len(path.parts) > 2]
    return bool(checkouts) and fold(checkout.root) not in checkouts
