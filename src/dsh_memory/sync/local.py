"""This module lists the store's files as git should have them: by their names there, and with LF line ends."""

import os
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..base import files
from ..state import kinds
from ..state.stamps import Remembered
from ..vault import notes
from ..vault.layout import Vault, file_name
from . import git

FOLDERS = ("memory", "projects", "cited", "evidence", "inbox", ".dsh-memory")

_OURS = re.compile(
    r"(?:memory|projects)/(?:[^./][^/]*/)*[^./][^/]*\.(?i:md)|cited/[^./][^/]*/(?:[^./][^/]*\.(?i:md)|_distill\.log)"
    r"|evidence/[0-9a-f]{20}\.json|inbox/[0-9a-f]{10}\.json"
    r"|\.dsh-memory/(?:format|(?:projects|decisions|private)/[^./][^/]*)"
)


def is_ours(name: str) -> bool:
    return bool(_OURS.fullmatch(name))


def is_portable(name: str) -> bool:
    return all(part == file_name(part) for part in name.removeprefix(".").split("/"))


def path_of(vault: Vault, name: str) -> Path:
    return vault.home / name.removeprefix("cited/") if name.startswith("cited/") else vault.root / name


def canonical(data: bytes | None) -> bytes | None:
    return data and data.replace(b"\r\n", b"\n")


def tree(vault: Vault) -> dict[str, git.Blob]:
    """Return the blob names of every file that syncs, which are empty for a file that is too large.

    Only a file that has changed is read.
    """
    remembered, found = Remembered(kinds.BLOBS.within(vault.settings.state_path)), {}

    def blob(path: str) -> str:
        is_readable = files.size_of(Path(path)) <= notes.MAX_NOTE
        return " ".join(git.Blob.of(canonical(Path(path).read_bytes()) or b"")) if is_readable else ""

    for folder in FOLDERS:
        for name, path in _walk(str(vault.home if folder == "cited" else vault.root / folder), folder):
            if is_ours(name):
                # An earlier release kept one hash under the bare name.
                found[name] = git.Blob(*remembered.get(f"/{name}", [path], partial(blob, path)).split())
    remembered.save()
    return found


def _walk(folder: str, prefix: str) -> Iterator[tuple[str, str]]:
    """Yield the name and the path of each file below a folder.

    It raises for a folder that it cannot read, since the files in it would otherwise be taken for deleted.
    """
    try:
        entries = [*os.scandir(folder)]
    except FileNotFoundError:
        return
    for entry in entries:
        name = f"{prefix}/{entry.name}"
        if entry.is_file(follow_symlinks=False):
            yield name, entry.path
        elif entry.is_dir(follow_symlinks=False) and entry.name[0] != "." and name != ".dsh-memory/local":
            yield from _walk(entry.path, name)
