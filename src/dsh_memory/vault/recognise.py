"""This module decides which known project a checkout is, and which projects it only might be.

No single mark is trusted to stay, and only a clone or an origin is trusted alone: unrelated repositories take turns
in one folder, and those made from one template share a first commit. docs/projects.md has the rules as a table.
"""

import os
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ..base import repository
from ..base.project import Checkout, comparable, enclosing, folder_of, identify, path_on_host
from ..state.first_commits import first_commit
from . import marks, privacy
from .layout import Vault
from .marks import Binding
from .memory import fold


class Logged(NamedTuple):
    """This is what a log says of the repository in which its session ran, which may be gone by now."""

    origin: str = ""
    commit: str = ""
    written_at: int = 0  # When the log last changed, in epoch nanoseconds.

    def is_older_than(self, checkout: Checkout) -> bool:
        return 0 < self.written_at < checkout.made_at


LIVE = Logged()


class Found(NamedTuple):
    name: str  # Empty for a new project.
    doubts: list[str]  # The projects that a new one may be one with.
    checkout: Checkout  # The checkout whose marks the project should have.


def recognise(vault: Vault, known: dict[str, Binding], checkout: Checkout, logged: Logged = LIVE) -> Found:
    search = _Search(vault, marks.standing(known), checkout)
    found = search.find()
    came_later = logged.is_older_than(checkout)
    if not logged.origin:
        return search.earlier_in_its_place(found) if came_later else found
    if logged.origin == checkout.origin or (found.name and checkout.in_git and logged.origin in known[found.name].urls):
        return found
    if checkout.in_git and not came_later:
        # The origin has been changed since, unless the log is of another history.
        is_known = any(logged.origin in each.urls for each in known.values())
        if repository.has_commit(checkout.top, logged.commit) if logged.commit else not is_known:
            return found
    if not checkout.in_git and logged.origin == identify(str(Path.home())).origin:
        return found  # The host has named a repository of dotfiles.
    return _Search(vault, search.known, Checkout(checkout.root, logged.origin, in_git=True)).find()


class _Search:
    def __init__(self, vault: Vault, known: dict[str, Binding], checkout: Checkout) -> None:
        self._vault, self.known, self._checkout = vault, known, checkout
        self._doubts: list[str] = []

    def find(self) -> Found:
        if self._checkout.in_git:
            name = self._by_clone() or self._by_origin() or self._by_root() or self._by_commit()
            if not name:
                self._doubts += filter(self._is_akin, self.known)
        else:
            name = self._by_folder()
        if name and any(map(self._is_private, self._doubts)) and not self._is_private(name):
            name, self._doubts = "", [*self._doubts, name]
        return Found(name, [] if name else [*dict.fromkeys(self._doubts)], self._checkout)

    def earlier_in_its_place(self, found: Found) -> Found:
        """Return the project of a log that is older than the clone which now lies in its folder."""
        root = self._checkout.root
        earlier = [name for name, each in self.known.items() if each.has_folder(root) and name != found.name]
        if not earlier or (found.name and (self._is_private(found.name) or not any(map(self._is_private, earlier)))):
            return found
        return Found(self._strictest(earlier), [], Checkout(root))

    def _by_clone(self) -> str:
        clone, origin = self._checkout.clone, self._checkout.origin
        holders = {name: each for name, each in self.known.items() if clone in each.clones}
        for name, binding in sorted(holders.items(), key=lambda each: each[1].clones[clone] != origin):
            if not origin or origin in binding.urls:
                return name
        for name, binding in holders.items():
            # Clones of a template each go to an origin of their own. Only the first to go takes the project along.
            was, newest = binding.clones[clone], binding.urls[-1:]
            is_left_behind = was and [was] != newest and any([each] == newest for each in binding.clones.values())
            if not (is_left_behind or self._has_other_history(binding)):
                return name
            self._doubts.append(name)
        return ""

    def _by_origin(self) -> str:
        checkout, origin = self._checkout, self._checkout.origin
        around = [checkout.root, *enclosing(checkout.root)]
        found = {name: each for name, each in self.known.items() if origin in (each.identity, *each.urls)}

        def is_here(binding: Binding) -> bool:
            return any(map(binding.has_folder, around[:1] if checkout.common else around))

        for name, binding in sorted(
            found.items(), key=lambda each: (not is_here(each[1]), [origin] != each[1].urls[-1:])
        ):
            if is_here(binding):
                return name
            if self._is_private(name):
                if not checkout.common or binding.urls[-1:] in ([origin], []):
                    return name
                self._doubts.append(name)  # The origin that it has left may be a template's.
            elif not self._lies_in_private():
                return name  # A library that is cloned into a private project is not the one that lies outside.
        return ""

    def _lies_in_private(self) -> bool:
        """Tell whether the checkout is within a private project, or has the root of one and may be that one."""
        root = self._checkout.root
        here = [name for name in self._in(root) if not (self._checkout.common and self.known[name].urls)]
        return any(map(self._is_private, [*here, *(name for folder in enclosing(root) for name in self._in(folder))]))

    def _by_root(self) -> str:
        checkout = self._checkout
        for name in self._in(checkout.root):
            binding = self.known[name]
            has_other_origin = bool(checkout.origin and binding.urls)
            if name in self._doubts:
                continue
            if not (binding.clones or binding.commits):
                if not binding.urls or self._was_reconfigured(name):
                    return name
            elif self._has_other_history(binding):
                if has_other_origin or self._lives_elsewhere(binding):
                    continue
            elif self._commit in binding.commits and not self._lives_elsewhere(binding):
                may_be_from_a_template = has_other_origin and (checkout.clone or binding.clones)
                if not may_be_from_a_template:
                    return name
            self._doubts.append(name)
        return ""

    def _by_commit(self) -> str:
        checkout = self._checkout
        related = [name for name, each in self.known.items() if each.commits and self._commit in each.commits]
        for name in related:
            binding = self.known[name]
            if len(related) == 1 and _is_gone(binding) and not (checkout.origin or binding.urls or self._doubts):
                return name  # It was moved to another disk.
            if _is_gone(binding) or self._is_private(name):
                self._doubts.append(name)
        for name, binding in self.known.items():
            # The first release knew a repository without an origin only by its folder, which may have been renamed.
            has_only_roots = not (binding.urls or binding.clones or binding.commits or binding.inode or checkout.origin)
            if has_only_roots and self._is_private(name) and _is_gone(binding):
                self._doubts += [name] if 0 < checkout.made_at <= self._recorded_at(name) else []
        return ""

    def _is_akin(self, name: str) -> bool:
        """Tell whether the checkout may be a fork, a mirror or a local clone of a project, by its remotes alone."""
        checkout, binding = self._checkout, self.known[name]
        sources = filter(None, (checkout.origin, *checkout.other_remotes))
        if any(url in binding.urls for url in checkout.other_remotes) or any(
            map(binding.has_folder, map(folder_of, sources))
        ):
            return True
        if not checkout.origin or checkout.origin in binding.urls:
            return False
        path = path_on_host(checkout.origin)
        has_its_path = bool(path) and path in map(path_on_host, binding.urls)
        # A shallow clone has no first commit, and of a fork's URL only the name is left.
        has_its_name = any(url.endswith(f"/{checkout.name}") for url in binding.urls)
        return (has_its_path or (has_its_name and self._is_private(name))) and not self._has_other_history(binding)

    def _by_folder(self) -> str:
        folders = [self._checkout.root, *enclosing(self._checkout.root)]
        for folder in folders:
            if names := self._in(folder):
                return self._strictest(names)
        lost = {each.inode: name for name, each in self.known.items() if each.inode}
        for name in (lost.get(marks.inode_of(folder), "") for folder in folders if lost):
            if name and _is_gone(self.known[name]) and self._is_private(name):
                self._doubts.append(name)
        return ""

    def _in(self, folder: str) -> list[str]:
        return [name for name, each in self.known.items() if each.has_folder(folder)]

    def _strictest(self, names: list[str]) -> str:
        """Choose among projects that have had one folder: a private one, and then the one that was there last."""
        if len(names) == 1:
            return names[0]
        return max(names, key=lambda name: (self._is_private(name), self._recorded_at(name)))

    def _has_other_history(self, binding: Binding) -> bool:
        return bool(binding.commits and self._commit) and self._commit not in binding.commits

    def _lives_elsewhere(self, binding: Binding) -> bool:
        others = (root for root in binding.roots if comparable(root) != comparable(self._checkout.root))
        return any(identify(root).clone in binding.clones for root in others)

    def _was_reconfigured(self, name: str) -> bool:
        """Tell whether this clone was here when a binding without marks was written, and got its origin later."""
        return 0 < self._checkout.made_at <= self._recorded_at(name) <= self._checkout.configured_at

    def _recorded_at(self, name: str) -> int:
        try:
            return (self._vault.bindings / f"{name}.json").stat().st_mtime_ns
        except FileNotFoundError:
            return 0

    def _is_private(self, name: str) -> bool:
        return fold(name) in self._private

    @cached_property
    def _private(self) -> set[str]:
        return privacy.projects(self._vault)

    @cached_property
    def _commit(self) -> str:
        return first_commit(self._checkout)


def _is_gone(binding: Binding) -> bool:
    return not any(map(os.path.isdir, binding.roots))
