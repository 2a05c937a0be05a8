"""This module runs git on our own bare clone. With no work tree, git's settings for line ends never touch a file."""

import hashlib
import os
import subprocess
import time
from pathlib import Path
from typing import NamedTuple

from ..base import files, programs
from ..base.errors import Error
from ..base.redact import redact
from ..base.text import one_line

Tree = dict[str, str]  # The name of each file's blob, by the file's path.

_SECONDS = 600
_FEW = 20  # Changed files.
_JOINING = "Sync memory from a machine that is new to this remote"
_PLACES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR", "GIT_NAMESPACE")


class GitFailed(Error):
    pass


def run(folder: Path, *arguments: str, data: bytes = b"") -> bytes:
    if (program := programs.find("git")) is None:
        raise Error("sync needs git, and there is none on the PATH")
    environment = {name: value for name, value in os.environ.items() if name not in _PLACES}
    environment["GIT_DEFAULT_REF_FORMAT"] = "files"  # We clear the locks and logs of our clone as files.
    try:
        done = subprocess.run(
            [program, *arguments], cwd=folder, input=data, env=environment, capture_output=True, timeout=_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise GitFailed(f"git did not finish in {_SECONDS} s") from None
    if done.returncode:
        lines = [line for line in done.stderr.decode("utf-8", "replace").splitlines() if not line.startswith("hint:")]
        raise GitFailed(one_line(redact(" ".join(lines[:2])), 300))
    return done.stdout


def ask(folder: Path, *arguments: str) -> str | None:
    """Return what a git command prints, or None if it fails."""
    try:
        return run(folder, *arguments).decode("utf-8", "replace").strip()
    except GitFailed:
        return None


class Blob(NamedTuple):
    """These are the names that git gives to some content, in either kind of repository."""

    sha1: str = ""
    sha256: str = ""

    @classmethod
    def of(cls, data: bytes) -> "Blob":
        stored = b"blob %d\0%b" % (len(data), data)
        return cls(hashlib.sha1(stored, usedforsecurity=False).hexdigest(), hashlib.sha256(stored).hexdigest())


class Clone:
    def __init__(self, folder: Path, url: str) -> None:
        """Clone the remote into a folder, or bring the clone there up to date. Raises GitFailed."""
        self.folder, self._url = folder, url
        if not (folder.exists() and self._fetch()):
            files.remove(new := folder.with_suffix(".new"))
            run(folder.parent, "clone", "--quiet", "--bare", "--no-local", "--template=", "--", url, str(new))
            files.remove(folder)
            new.rename(folder)

    def names_of(self, blobs: dict[str, Blob]) -> Tree:
        """Return files as this repository would name them."""
        is_sha256 = self._ask("rev-parse", "--show-object-format") == "sha256"
        return {name: blob.sha256 if is_sha256 else blob.sha1 for name, blob in blobs.items()}

    def default_branch(self) -> str:
        head = self._ask("symbolic-ref", "--short", "HEAD") or "main"
        there = (self._ask("for-each-ref", "--format=%(refname:short)", "refs/heads") or "").split()
        return next((name for name in (head, "main", "master", *there) if name in there), head)

    def tip(self, branch: str) -> str:
        return self._ask("rev-parse", "--verify", "--quiet", f"refs/heads/{branch}") or ""

    def leads_to(self, commit: str, tip: str) -> bool:
        """Tell whether a commit is the tip or one of its ancestors."""
        return bool(commit and tip) and (
            commit == tip or self._ask("merge-base", "--is-ancestor", commit, tip) is not None
        )

    def tree(self, commit: str) -> Tree:
        """Return the files of a commit, without links and submodules."""
        listing = self._run("ls-tree", "-r", "-z", commit).decode("utf-8", "replace") if commit else ""
        rows = (line.partition("\t") for line in listing.split("\0") if line.startswith("100"))
        return {name: about.rpartition(" ")[2] for about, _, name in rows}

    def brought_along(self, since: str, tip: str) -> set[str]:
        """Return the files whose last change after `since` was made by a machine's first sync with this remote."""
        output = self._run("rev-list", "--fixed-strings", f"--grep={_JOINING}", f"{since}..{tip}").decode()
        if not output:
            return set()
        last, found = self.tree(tip).items(), set[str]()
        for commit in output.split():
            found |= {name for name, _ in last & (self.tree(commit).items() - self.tree(f"{commit}^").items())}
        return found

    def read(self, blobs: set[str]) -> dict[str, bytes]:
        if not blobs:
            return {}
        output = self._run("cat-file", "--batch", data="\n".join(blobs).encode())
        found, at = {}, 0
        while at < len(output):
            start = output.index(b"\n", at) + 1
            name, _, size = output[at:start].decode().split()
            found[name], at = output[start : start + int(size)], start + int(size) + 1
        return found

    def commit(self, parent: str, changes: dict[str, bytes | None], *, is_joining: bool) -> str:
        message = f"{_JOINING if is_joining else 'Sync memory'}\n".encode()
        parts = [
            b"commit refs/pushing\ncommitter dsh-memory <> %d +0000\n" % time.time(),
            b"data %d\n%b" % (len(message), message),
        ]
        if parent:
            parts.append(f"from {parent}\n".encode())
        for name, data in changes.items():  # A name that we sync has no quotation mark, backslash or line break.
            if data is None:
                parts.append(f'D "{name}"\n'.encode())
            else:
                parts.append(f'M 100644 inline "{name}"\n'.encode() + b"data %d\n%b\n" % (len(data), data))
        # Git unpacks a few objects again at once, so compressing the listing of a large folder would be wasted.
        packing = ("-c", "pack.compression=0") if len(changes) < _FEW else ()
        self._run(*packing, "fast-import", "--quiet", "--force", data=b"".join(parts))
        return self._run("rev-parse", "refs/pushing").decode().strip()

    def push(self, commit: str, branch: str) -> None:
        try:
            self._run("push", "--quiet", "--", self._url, f"{commit}:refs/heads/{branch}")
        except GitFailed as error:
            if "hash algorithm" in str(error):
                raise GitFailed("this git cannot tell that an empty remote uses SHA-256; upgrade git") from None
            raise

    def keep_only(self, commit: str, branch: str) -> None:
        """Remove every object but those of one commit, which makes the clone a shallow one."""
        others = {*self._run("for-each-ref", "--format=%(refname)").splitlines()} - {f"refs/heads/{branch}".encode()}
        self._run("update-ref", "--stdin", data=b"".join(b"delete %b\n" % name for name in others))
        self._run("update-ref", f"refs/heads/{branch}", commit)
        files.write(self.folder / "shallow", f"{commit}\n".encode(), sync=False)
        for name in ("logs", "FETCH_HEAD", "objects/info/commit-graph", "objects/info/commit-graphs"):
            files.remove(self.folder / name)  # These lead to older commits.
        self._run("repack", "-a", "-d", "--quiet", "--no-write-bitmap-index")
        self._run("prune", "--expire=now")

    def _fetch(self) -> bool:
        """Bring the clone up to date, and tell whether it is still of use. The remote may have been made anew."""
        for lock in (*self.folder.glob("*.lock"), *self.folder.glob("refs/**/*.lock")):
            lock.unlink()  # Left by a kill, since only one sync runs at a time.
        try:
            self._run(
                "-c",
                "gc.autoDetach=false",
                "fetch",
                "--quiet",
                "--prune",
                "--",
                self._url,
                "+refs/heads/*:refs/heads/*",
            )
        except GitFailed as error:
            if "mismatched algorithms" in str(error):
                return False
            raise
        return bool(self._ask("for-each-ref", "--count=1", "refs/heads"))  # An empty remote may have either hash.

    def _run(self, *arguments: str, data: bytes = b"") -> bytes:
        return run(self.folder, "--git-dir=.", *arguments, data=data)

    def _ask(self, *arguments: str) -> str | None:
        return ask(self.folder, "--git-dir=.", *arguments)
