"""This module asks a checkout about its history, and about the files and branches that a memory names."""

import os
import re

from . import programs

_WORD = r"(?<![\w/\\:.~$@-])(?:\.[/\\])?([\w.@+-]{1,100}(?:[/\\][\w.@+\[\]-]{1,100}){0,20})"
_MAX_PATHS = 20


def paths_in(text: str) -> list[str]:
    """Return whatever in a text could be a relative path.

    Only the checkout can tell a path such as `src/app.js` from words such as `Vue/Next.js`.
    """
    # Chinese puts no space around a path, so there is a second search in which only ASCII letters make a word.
    found = re.findall(_WORD, text) + re.findall(_WORD, text, re.ASCII)
    words = (word.rstrip(".").replace("\\", "/") for word in found)
    paths = (word for word in words if re.search(r"/|\.[A-Za-z]|[a-z]file$", word) and ".." not in word.split("/"))
    return [*dict.fromkeys(paths)][:_MAX_PATHS]


def exists(root: str, path: str) -> bool:
    return os.path.lexists(f"{root}/{path}")


def was_tracked(root: str, path: str, since: int, seconds: float) -> bool:
    """Tell whether git had a file, which is now missing, at or after the time `since`, in epoch milliseconds."""
    options = ("-1", "--format=%ct", "--name-status", "--no-renames", "--no-show-signature")
    last = (_git(root, seconds, "log", *options, "--", path) or "").split()
    return len(last) > 1 and last[0].isdecimal() and (last[1] != "D" or int(last[0]) >= since // 1000)


def branches(root: str) -> set[str] | None:
    """Return the names of a repository's branches and its remotes' branches, or None if git cannot say."""
    refs = _git(root, 10, "for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes")
    return None if refs is None else {re.sub(r"^refs/(?:heads|remotes/[^/]+)/", "", ref) for ref in refs.split()}


def branch(root: str) -> str | None:
    """Return the branch that is checked out, or None if there is none or git cannot say."""
    head = (_git(root, 2, "symbolic-ref", "--quiet", "HEAD") or "").strip()
    return head.removeprefix("refs/heads/") if head.startswith("refs/heads/") else None


def first_commit(root: str, seconds: float) -> str:
    """Return the commit with which the current branch's history begins, or an empty text if git cannot say."""
    return (_git(root, seconds, "rev-list", "--first-parent", "--max-parents=0", "HEAD", "--") or "").strip()


def has_commit(root: str, commit: str) -> bool:
    is_a_name = bool(re.fullmatch("[0-9a-f]{7,64}", commit))
    return is_a_name and _git(root, 5, "cat-file", "-e", commit) is not None


def added_by_others(root: str, folder: str) -> set[str] | None:
    """Return the names of a folder's files that were committed under an address other than the user's.

    It returns None if git cannot say.
    """
    if not (tracked := _git(root, 10, "ls-files", "--", folder)):
        return None if tracked is None else set()
    options = ("-z", "--format=%x01%ae", "--name-only", "--no-renames", "--diff-filter=A", "--no-show-signature")
    if (log := _git(root, 30, "log", "--ignore-missing", *options, "HEAD", "--", folder)) is None:
        return None
    own = (_git(root, 2, "config", "user.email") or "").strip().casefold()
    commits = (commit.split("\0") for commit in log.split("\x01"))
    theirs = (path for author, *paths in commits if not own or author.casefold() != own for path in paths if path)
    return {path.rpartition("/")[2] for path in theirs}


def _git(root: str, seconds: float, *arguments: str) -> str | None:
    import subprocess

    program = programs.find("git")
    if not program or not exists(root, ".git"):
        return None
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    environment["GIT_NO_LAZY_FETCH"] = "1"  # A partial clone would ask its remote for a commit that it lacks.
    try:
        done = subprocess.run(
            [program, "-C", root, "--literal-pathspecs", *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=environment,
            timeout=seconds,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return done.stdout.decode("utf-8", "replace")
