"""This module finds the project of a working directory.

It reads git's files itself, so git need not be installed, except to name the branch of a repository with a reftable.
"""

import os
import re
from pathlib import Path, PurePath, PureWindowsPath

from msgspec import Struct

from . import files, repository
from .text import digest

_NAMED_URL = re.compile(r'^\s*\[remote "([^"]+)"\][^\[]*?^\s*url\s*=\s*"?([^"\r\n]+)', re.MULTILINE | re.IGNORECASE)
_REMOTE = re.compile(r"(?:[\w+]+://(?:[^/]*@)?([^/:]+)(?::\d+)?/|(?:[^/@]*@)?([^/:\\]{2,}):(?!//))(.+)")
_VERBATIM = "\\\\?\\"  # Windows lets a path begin with this, and it is the same folder without.


class Checkout(Struct, frozen=True):
    root: str
    origin: str = ""  # The normalised URL.
    in_git: bool = False
    git_folder: str = ""  # Where git keeps this worktree's HEAD.
    worktree: str = ""  # This worktree's top folder.
    common: str = ""  # Where git keeps what all the worktrees share.
    other_remotes: tuple[str, ...] = ()  # The normalised URLs of remotes such as `upstream`.

    @property
    def identity(self) -> str:
        return self.origin or self.root

    @property
    def name(self) -> str:
        return self.identity.rsplit("/", 1)[-1] or "root"

    @property
    def clone(self) -> str:
        """Return a mark of this very clone, which outlasts a new name or origin but is not passed on to a copy.

        Git writes `description` when it makes a repository, and never again. Without that file the mark is empty.
        """
        found = self._stat("description")
        return digest(str(found.st_ino), str(found.st_mtime_ns))[:16] if found else ""

    @property
    def made_at(self) -> int:
        """Return when the clone was made, in epoch nanoseconds, or 0 if that is not known."""
        found = self._stat("description")
        return found.st_mtime_ns if found else 0

    @property
    def configured_at(self) -> int:
        """Return when the clone's settings, such as its origin, last changed, in epoch nanoseconds."""
        found = self._stat("config")
        return found.st_mtime_ns if found else 0

    @property
    def top(self) -> str:
        """Return the folder from which paths count. In a linked worktree that is not the root."""
        return self.worktree or self.root

    @property
    def branch(self) -> str | None:
        head = _read(Path(self.git_folder, "HEAD")) if self.git_folder else ""
        if head == "ref: refs/heads/.invalid":  # It keeps its references in a reftable, which only git can read.
            return repository.branch(self.top)
        return head.removeprefix("ref: refs/heads/") if head.startswith("ref: refs/heads/") else None

    @property
    def head_files(self) -> list[Path]:
        """Return the files of which one changes when another branch is checked out."""
        return [Path(self.git_folder, name) for name in ("HEAD", "reftable/tables.list")] if self.git_folder else []

    def outer(self) -> "Checkout | None":
        """Return the repository in whose files this one lies, as a submodule does."""
        root = Path(self.root)
        if not self.common or root.parent in (root, Path.home()):
            return None
        found = identify(str(root.parent))
        return found if found.in_git and found.common != self.common else None

    def worktrees(self) -> list[str]:
        """Return the top folders of the linked worktrees, including removed ones that git still lists."""
        links = sorted(Path(self.common, "worktrees").glob("*/gitdir")) if self.common else []
        return [(link.parent / target).resolve().parent.as_posix() for link in links if (target := _read(link))]

    def _stat(self, name: str) -> os.stat_result | None:
        try:
            return Path(self.common, name).stat() if self.common else None
        except OSError:
            return None


def as_path(cwd: str) -> PurePath:
    """Return a working directory as a path. It may come from a log written on Windows, and need not exist here."""
    if cwd.startswith(_VERBATIM):
        cwd = re.sub(r"(?i)^UNC(?=\\)", r"\\", cwd.removeprefix(_VERBATIM))
    if os.name != "nt" and re.match(r"[A-Za-z]:[\\/]|\\\\", cwd):
        return PureWindowsPath(cwd)
    return Path(os.path.realpath(cwd))


def comparable(folder: str) -> str:
    """Return a checkout's folder in a form that is the same for all its spellings. Windows ignores letter case."""
    return folder.lower() if folder[1:2] == ":" or folder.startswith("//") else folder


def identify(cwd: str) -> Checkout:
    """Return the repository that a working directory lies in, or else the directory itself as a checkout."""
    path = as_path(cwd)
    if isinstance(path, Path):  # Another system's path cannot be looked at.
        for folder in (path, *path.parents):
            # Some people keep their dotfiles in a repository at home; that does not make all their work one project.
            if folder == Path.home() and folder != path:
                break
            if checkout := _repository(folder):
                return checkout
    return Checkout(path.as_posix())


def git_files(cwd: str) -> list[Path]:
    """Return the files that decide a working directory's project and branch, whether or not they are there."""
    checkout, path = identify(cwd), as_path(cwd)
    if not isinstance(path, Path):
        return []
    above = [each for each in (path, *path.parents) if not checkout.in_git or each.is_relative_to(checkout.top)]
    own = [*checkout.head_files, Path(checkout.git_folder, "config")] if checkout.in_git else []
    return [*(folder / ".git" / "HEAD" for folder in above), *own, Path(checkout.root, ".git", "config")]


def enclosing(folder: str) -> list[str]:
    """Return the folders that a checkout's root lies in, the nearest first.

    The home folder and a disk's top are left out, since one session started there must not claim all below it.
    """
    home, found = Path.home().as_posix(), []
    while "/" in (folder := folder.rpartition("/")[0]):
        if comparable(folder) != comparable(home):
            found.append(folder)
    return found


def normalise_origin(url: str) -> str:
    """Return a remote's URL without credentials, in a form that is the same for SSH and HTTPS."""
    url = url.strip().rstrip("/").removesuffix(".git")
    remote = _REMOTE.fullmatch(url)
    return f"{remote[1] or remote[2]}/{remote[3].strip('/')}".lower() if remote else url.replace("\\", "/")


def path_on_host(origin: str) -> str:
    """Return a normalised URL without its host, which an SSH alias or a mirror changes. A local path gives nothing.

    Azure DevOps and Bitbucket Server put a fixed word in the path of only one of their SSH and HTTPS forms.
    """
    host, _, path = origin.partition("/")
    return re.sub(r"^(?:v3|scm)/|(?<=/)_git/", "", path) if host and not host.endswith(":") else ""


def folder_of(origin: str) -> str:
    """Return the checkout that a normalised URL names if it is a local one."""
    return re.sub(r"^file://(?:/(?=[A-Za-z]:))?", "", origin).rstrip("/")


def _repository(folder: Path) -> Checkout | None:
    git = folder / ".git"
    if link := _read(git):  # A worktree or submodule has a file here.
        git = folder / link.removeprefix("gitdir:").strip()
    if not _read(git / "HEAD"):
        return None
    common = (git / _read(git / "commondir")).resolve()
    root = common.parent if common.name == ".git" else folder
    remotes: dict[str, str] = {}
    for name, given in _NAMED_URL.findall(_read(common / "config")):
        url = normalise_origin(given)
        remotes.setdefault(name.lower(), (root / url).resolve().as_posix() if url.startswith(".") else url)
    origin = remotes.pop("origin", "")
    return Checkout(root.as_posix(), origin, True, str(git), str(folder), str(common), (*remotes.values(),))


def _read(path: Path) -> str:
    try:
        return (files.read_bytes(path) or b"").decode("utf-8-sig", "replace").strip()
    except OSError:
        return ""
