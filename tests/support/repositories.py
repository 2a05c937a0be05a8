"""Real git repositories."""

import itertools
import subprocess

_numbers = itertools.count()


def git(folder, *arguments):
    identity = ["-c", "user.name=t", "-c", "user.email=t@example.com"]
    done = subprocess.run(["git", *identity, "-C", folder, *arguments], check=True, capture_output=True)
    return done.stdout.decode().strip()


def repository(folder, origin=None):
    """Make a repository whose first commit no other has."""
    (folder / "src").mkdir(parents=True)
    git(folder, "init", "-b", "main")
    git(folder, "commit", "--allow-empty", "-m", f"start {next(_numbers)}")
    if origin:
        git(folder, "remote", "add", "origin", origin)
    return folder


def clone(source, folder, origin=None):
    git(source, "clone", source, folder)
    git(folder, "remote", *(("set-url", "origin", origin) if origin else ("remove", "origin")))
    return folder
