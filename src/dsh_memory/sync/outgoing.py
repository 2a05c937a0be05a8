"""This module decides which of this machine's changes may leave it."""

import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from ..base import files
from ..base.errors import Error, Unreadable
from ..base.redact import redact
from ..changes import quoted_projects
from ..vault import privacy
from ..vault.layout import Vault
from ..vault.memory import fold
from ..vault.proposals import Proposal
from . import local
from .git import Clone, Tree

Changes = dict[str, bytes | None]

_PROJECT = re.compile(r"(?:cited|projects)/([^/]+)/|\.dsh-memory/projects/(.+)\.json$")
_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')


def changes(vault: Vault, ours: Tree, theirs: Tree) -> tuple[Changes, list[str]]:
    """Return the changes to push, and the reason for each file that had to be left behind."""
    private, found, left = privacy.withheld(vault), Changes(), []
    folded = {name.casefold() for name in theirs if name in ours}
    differing = [name for name, blob in ours.items() if theirs.get(name) != blob]
    for name in sorted([*differing, *(name for name in theirs if name not in ours)]):
        path, project = local.path_of(vault, name), _PROJECT.match(name)
        if project and fold(project[1] or project[2]) in private:
            continue
        if name not in ours:
            if local.is_portable(name) and not path.is_symlink():
                found[name] = None
        elif not ours[name]:
            left.append(f"{name} is too large")
        elif not local.is_portable(name) or (name not in theirs and name.casefold() in folded):
            left.append(f"{name} has a name that Windows or macOS could not hold; rename it")
        elif not (name.startswith("inbox/") and _is_private(vault, path, private)):
            found[name] = local.canonical(path.read_bytes())
            folded.add(name.casefold())
    # An excerpt goes only with a memory that cites it: a private one that was removed by hand leaves its own behind.
    memories = b"".join(data for name, data in found.items() if data and name.startswith("cited/"))
    cited = {f"evidence/{each.decode()}.json" for each in re.findall(rb'"excerpt": ?"(\w+)"', memories)}
    return {
        name: data
        for name, data in found.items()
        if not name.startswith("evidence/") or name in theirs or name in cited
    }, left


def refuse_secrets(clone: Clone, found: Changes, theirs: Tree, allowed: Collection[str]) -> None:
    """Raise an Error if a line that the remote does not have yet seems to hold a secret."""
    suspects = {name: [*_secrets(data)] for name, data in found.items() if data and name not in allowed}
    suspects = {name: lines for name, lines in suspects.items() if lines}
    there = clone.read({theirs[name] for name in suspects if name in theirs})
    places = [
        f"{name}:{number}"
        for name, lines in suspects.items()
        for number, line in lines
        if line not in there.get(theirs.get(name, ""), b"").decode("utf-8", "replace")
    ]
    if places:
        raise Error(
            f"nothing was pushed, because there seems to be a secret in {', '.join(places[:5])}. Remove it; or if it "
            "is none, pass --allow with the file's name"
        )


def _secrets(data: bytes) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(data.decode("utf-8", "replace").split("\n"), 1):
        texts = [line]
        if redact(line) != line and line.lstrip().startswith(('"', "{", "<!-- dsh-")):
            with suppress(ValueError):  # Look at each JSON string alone: escapes can make harmless text look secret.
                texts = [json.loads(each) for each in _STRING.findall(line)] if "\\" in line else texts
        if any(redact(text) != text for text in texts):
            yield number, line


def _is_private(vault: Vault, path: Path, private: set[str]) -> bool:
    if not private:
        return False
    try:
        proposal = files.read_json(path, Proposal)
        return not private.isdisjoint({fold(proposal.folder), *quoted_projects.others_in(vault, proposal)})
    except (Unreadable, IndexError):
        return True
