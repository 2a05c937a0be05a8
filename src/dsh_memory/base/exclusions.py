"""This module decides which folders the `exclude` setting covers. In doubt, a folder is covered."""

import fnmatch
import os
import re
import time
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path

from .project import Checkout, as_path, identify

_VARIABLE = re.compile(r"\$(?:env:)?([A-Za-z_]\w*)|\$\{(\w+)\}|%(\w+)%", re.ASCII)
_MAGIC = re.compile(r"\[[^/]*\]|\{.*\}|[*?]")
_ABSOLUTE = re.compile(r"/|[A-Za-z]:(?:/|$)")
_MAX_ENTRIES = 2000  # How many entries of a folder are searched for links.
_FRESH_SECONDS = 5  # Links and worktrees come and go while a host runs.


class Exclusions:
    def __init__(self, patterns: Sequence[str]) -> None:
        self._texts = patterns
        self._forget()

    def cover(self, cwd: str) -> bool:
        """Tell whether a pattern covers a folder under any of its names."""
        if time.monotonic() > self._until:
            self._forget()
        if cwd not in self._answers:
            names = {*_names_of(cwd)}
            self._answers[cwd] = any(each.covers(_folded(name)) for each in self._patterns for name in names)
        return self._answers[cwd]

    def cover_origin(self, origin: str) -> bool:
        """Tell whether a repository in an excluded folder has this origin. A removed worktree is known only by that."""
        return any(origin in each.origins for each in self._patterns)

    def problems(self) -> list[str]:
        return [f"the `exclude` pattern {each.text!r} {why}" for each in self._patterns if (why := each.problem())]

    def _forget(self) -> None:
        self._patterns = [*map(_Pattern, self._texts)]
        self._answers: dict[str, bool] = {}
        self._until = time.monotonic() + _FRESH_SECONDS


class _Pattern:
    """A pattern matches a folder's whole path or its last parts, and covers everything below that folder."""

    def __init__(self, text: str) -> None:
        self.text = text
        expanded = _VARIABLE.sub(lambda found: _value(found) or found[0], text.strip())
        whole = os.path.expanduser(expanded.replace("\\", "/")).replace("\\", "/")  # noqa: PTH111
        self._glob = re.sub(r"(?<=.)/(?:\.?/)+", "/", whole).removesuffix("/**").rstrip("/")
        self._is_absolute = bool(_ABSOLUTE.match(whole))

    def covers(self, path: str) -> bool:
        if not (self._glob or self._is_absolute):
            return False
        return any(_matches(glob, path) for glob in self._globs) or any(
            f"{path}/".startswith(f"{target}/") for target in self._link_targets
        )

    def problem(self) -> str:
        unset = next((found[0] for found in _VARIABLE.finditer(self.text) if not _value(found)), None)
        if not self.text.strip():
            return "is empty, so it matches nothing"
        if unset and not self._on_disk:
            return f"uses {unset}, which is not set, so it matches nothing"
        if self._glob.startswith("!"):
            return "matches nothing, since a pattern cannot make an exception"
        if "://" in self.text or self._glob.startswith("git@"):
            return "matches nothing, since it is a URL; name the repository's folder"
        if not self._is_absolute and ({".", ".."} & {*self._glob.split("/")} or self._glob.startswith("~")):
            return "matches nothing; write the whole path, or begin it with ~/"
        if self._is_absolute and isinstance(as_path(self._glob + "/"), Path) and not self._on_disk:
            parent, _, last = self._glob.rpartition("/")
            if not (_MAGIC.search(last) and (_MAGIC.search(parent) or _find(parent))):
                return "matches no folder on this machine; check its spelling"
        return ""

    @cached_property
    def origins(self) -> set[str]:
        return {identify(folder).origin for folder in self._nearby()} - {""}

    @cached_property
    def _globs(self) -> set[str]:
        """Return the pattern as it is written, and with the links in its fixed start followed."""
        magic = _MAGIC.search(self._glob)
        fixed = self._glob[: magic.start()].rpartition("/")[0] if magic else self._glob
        real = [as_path(fixed).as_posix() + self._glob[len(fixed) :]] if self._is_absolute and fixed else []
        return {*map(_folded, (self._glob, *real))}

    @cached_property
    def _on_disk(self) -> list[str]:
        return _find(self._glob) if self._is_absolute else []

    @cached_property
    def _link_targets(self) -> set[str]:
        """Return where the matching folders, and the links just inside them, really lie."""
        links = (entry.path for folder in self._on_disk for entry in _folders_in(folder) if _is_link(entry))
        return {_folded(os.path.realpath(each)) for each in (*self._on_disk, *links)}

    def _nearby(self) -> Iterator[str]:
        for folder in self._on_disk:
            yield from (
                each for each in (folder, *(e.path for e in _folders_in(folder))) if Path(each, ".git").exists()
            )


def _names_of(cwd: str) -> Iterator[str]:
    """Yield a folder's paths, and its place in the repository of each worktree that it lies in."""
    path = as_path(cwd)
    yield from (cwd, path.as_posix())
    checkout: Checkout | None = identify(cwd)
    while checkout and checkout.common:
        if checkout.top != checkout.root and path.is_relative_to(checkout.top):
            path = Path(checkout.root, path.relative_to(checkout.top))
            yield path.as_posix()
        if Path(checkout.git_folder, "commondir").exists() and Path(checkout.common).name != ".git":
            yield Path(checkout.common).as_posix().partition("/.git/")[0]  # It is a bare repository or a submodule.
        checkout = checkout.outer()


def _matches(glob: str, path: str) -> bool:
    """Tell whether a glob covers a path. Brackets and braces are tried both as syntax and as part of a name."""
    literal = glob.replace("[", "[[]")
    # As in the first release, a star may stand for several folders.
    if any(fnmatch.fnmatchcase(f"{path}/", f"{start}{each}/*") for each in {glob, literal} for start in ("", "*/")):
        return True
    if not re.search(r"\*\*|\{", glob) or not all(piece.strip("/") in path for piece in _MAGIC.split(glob)):
        return False
    from wcmatch import glob as wildcards  # It is slow to import, and the line above spares most hooks that.

    flags = wildcards.GLOBSTAR | wildcards.DOTGLOB | wildcards.BRACE | wildcards.FORCEUNIX
    patterns = [f"**/{each.lstrip('/')}/**" for each in (glob, literal)]
    return wildcards.globmatch(f"{path.lstrip('/')}/", patterns, flags=flags, limit=0)


def _find(glob: str) -> list[str]:
    """Return the folders that an absolute glob names. To stay quick, `**` is followed one level at most."""
    start, *parts = glob.split("/")
    found = [f"{start}/"]
    for number, part in enumerate(parts):
        if part == "**":
            found += [] if parts[number + 1 :] == ["*"] else [each.path for one in found for each in _folders_in(one)]
            continue
        found = [each for folder in found for each in _named(folder, part)][:_MAX_ENTRIES]
    return found


def _named(folder: str, part: str) -> list[str]:
    if os.path.isdir(exact := os.path.join(folder, part)):  # noqa: PTH112, PTH118  It may be no valid name.
        return [exact]
    choices = _folded(part)[1:-1].split(",") if re.fullmatch(r"\{[^{}]*\}", part) else [_folded(part)]
    entries = _folders_in(folder)
    return [each.path for each in entries if any(_is_named(_folded(each.name), choice) for choice in choices)]


def _is_named(name: str, glob: str) -> bool:
    return name == glob or fnmatch.fnmatchcase(name, glob)


def _folders_in(folder: str) -> list["os.DirEntry[str]"]:
    with suppress(OSError, ValueError), os.scandir(folder) as entries:
        return [each for each in islice(entries, _MAX_ENTRIES) if each.is_dir()]
    return []


def _is_link(entry: "os.DirEntry[str]") -> bool:
    return entry.is_symlink() or os.name == "nt"  # A junction is no symlink, and can be told only by following it.


def _value(variable: re.Match[str]) -> str:
    name = variable[1] or variable[2] or variable[3]
    return os.environ.get(name) or (str(Path.home()) if name.upper() in ("HOME", "USERPROFILE") else "")


def _folded(path: str) -> str:
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", path.replace("\\", "/")).casefold()).rstrip("/")
