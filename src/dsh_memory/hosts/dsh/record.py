"""This is the record of DeepSeek Harness."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

from ...base.settings import dsh_home
from ..host import Host

if TYPE_CHECKING:
    from ...sessions.session import Position, Reader
    from ..installer import Installer


_LOG_NAME = re.compile(r"session(?:\.v(\d+))?\.jsonl(?:\.zstd)?", re.IGNORECASE)


class Dsh(Host):
    name = "dsh"
    title = "DSH"
    home_variable = "DSH_HOME"
    program, oldest = "dsh", "0.1.5"
    instruction_files = ("AGENTS.md", "CLAUDE.md", "AGENTS.local.md", "CLAUDE.local.md")
    advises_instruction_sizes = True
    finds_sessions_quickly = True
    inbox_command = "/memory inbox"
    shell_variables = ("DSH_SHELL", "DSH_SESSION_ID")
    wrappers = (
        *("system_reminder", "compacted_summary", "referenced_sessions", "available_skills", "skill_content"),
        *("skill_instructions", "skill_resources", "goal_state", "goal_round", "goal_complete", "goal_blocked"),
    )

    def global_instructions(self) -> Path:
        return dsh_home() / "AGENTS.md"

    def logs(self, root: Path | None = None) -> list[Path]:
        """Return the current log of every session. A running DSH may keep them in another `root` than the usual one."""
        oldest_first = sorted(self._find(root, "*"), key=lambda log: self.log_format(log) or 0)
        return sorted({log.parent: log for log in oldest_first}.values())

    def logs_of(self, session_id: str) -> list[Path]:
        folder = re.sub(r"[^A-Za-z0-9._-]", lambda char: f"~{ord(char[0]):04X}", session_id)
        return self._find(None, folder) if folder.strip(".") and len(folder) <= 255 else []

    def log_format(self, log: Path) -> int | None:
        name = _LOG_NAME.fullmatch(log.name)
        return int(name[1] or 0) if name else None

    def reader(self, log: Path, line: bytes, number: int, position: "Position") -> "Reader | None":
        from ...sessions.lines import parse
        from .reader import DshReader, Header

        header = parse(line, Header) if number == 0 else None
        return DshReader(log, header, position) if header else None

    def installer(self) -> "Installer":
        from .installer import DshInstaller

        return DshInstaller()

    def _find(self, root: Path | None, folder: str) -> list[Path]:
        found = (root or dsh_home() / "sessions").glob(f"*/{folder}/session*")
        return [log for log in found if self.log_format(log) is not None]


HOST = Dsh()
