"""This module says where things lie in a store, and which paths may be written."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

from ..base import files
from ..base.errors import BadInput, ReadOnly
from ..base.settings import Settings
from ..base.text import digest
from ..state import store_folder

if TYPE_CHECKING:
    from .marks import Binding

FORMAT = 1
USER = "_user"
SKELETON = Path(__file__).with_name("skeleton")

_OURS = ("memory", "projects", "evidence", "inbox", ".dsh-memory")
_DEVICES = re.compile(r"(?:con|conin\$|conout\$|prn|aux|nul|(?:com|lpt)[\d¹²³]) *(?:\..*)?", re.IGNORECASE)


def file_name(name: str) -> str:
    """Turn a name into one that every system accepts for a file or a folder, and that is not hidden."""
    data = re.sub(r'[<>:"/\\|?*\x00-\x1f]+', "-", name).encode("utf-8", "replace")
    # Two long names that begin alike must stay two.
    safe = data.decode() if len(data) <= 180 else f"{data[:160].decode('utf-8', 'ignore')}-{digest(name)[:6]}"
    safe = safe.strip(" .") or "unnamed"
    return f"_{safe}" if _DEVICES.fullmatch(safe) else safe


def children(folder: Path, suffix: str = "") -> list[Path]:
    """Return a folder's sorted contents, without the hidden files that editors and our own writes leave."""
    if not folder.is_dir():
        return []
    found = (path for path in folder.iterdir() if path.name.lower().endswith(suffix) and path.name[0] != ".")
    return sorted(found, key=lambda path: os.path.normcase(path.name))  # Comparing whole paths costs far more.


class Vault:
    def __init__(self, settings: Settings, run_by: str = "") -> None:
        store_folder.settle(settings)
        self.settings = settings
        self.run_by = run_by  # The host whose model opened the store from its shell. Every change records it.
        self.root = settings.vault_path
        self.home = settings.home_path
        self.evidence = self.root / "evidence"
        self.inbox = self.root / "inbox"
        self.notes = self.root / "projects"
        self.lease = self.root / "memory" / ".vault.lock"
        self.old_journal = self.root / "memory" / ".vault-transactions"
        self.meta = self.root / ".dsh-memory"
        self.format_file = self.meta / "format"
        self.bindings = self.meta / "projects"
        self.private = self.meta / "private"
        self.decisions = self.meta / "decisions"
        self.local = store_folder.local(self.root)
        areas = ("home", self.home), *((name, self.root / name) for name in _OURS)
        self._areas = [(area, os.path.normcase(str(folder).rstrip(os.sep) + os.sep)) for area, folder in areas]
        # The bindings that are not on file yet. A project can be private before it is recorded.
        self.unrecorded: dict[str, Binding] = {}

    def distill_log(self, project: str) -> Path:
        return self.home / project / "_distill.log"

    def require_readable(self) -> None:
        """Raise OSError if the store cannot be listed. A store that is not there yet counts as an empty one."""
        for folder in (each for each in (self.root, self.home) if each.exists()):
            os.scandir(folder).close()

    def require_writable(self) -> None:
        self.settings.require_writable()
        self.require_known_format()

    def require_known_format(self) -> None:
        found = (files.read_bytes(self.format_file) or b"").decode("utf-8-sig", "replace").strip() or str(FORMAT)
        if not found.isdecimal() or int(found) > FORMAT:
            raise ReadOnly(
                f"{self.root} has store format {found[:20]} and this release knows {FORMAT}, so it is open read-only; "
                "upgrade dsh-memory"
            )

    def address(self, path: Path) -> str:
        """Return a path as the journal records it. Raises BadInput for a path outside our folders.

        An address is relative, so that a copy of the vault recovers into the copy.
        """
        real = os.path.realpath(path)  # Texts are compared, since a dry run would spend a third of its time in pathlib.
        for area, folder in self._areas:
            if os.path.normcase(real[: len(folder)]) == folder and real[len(folder) :]:
                return f"{area}/{real[len(folder) :].replace(os.sep, '/')}"
        raise BadInput(f"{path} leads outside the store, so it was not written")

    def locate(self, address: str) -> Path:
        """Return the path of an address. Raises BadInput if it leads outside our folders."""
        area, _, rest = address.partition("/")
        path = (self.home if area == "home" else self.root / area) / rest
        self.address(path)
        return path
