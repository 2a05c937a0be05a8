"""This is the record of OpenCode."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from ..host import folder_of
from ..plugins.script import ScriptHost

if TYPE_CHECKING:
    from ...sessions.session import Position, Reader
    from ..installer import Installer


class OpenCode(ScriptHost):
    name = "opencode"
    title = "OpenCode"
    home_variable = "XDG_DATA_HOME"
    log_variables = ("OPENCODE_DB",)
    program, oldest = "opencode", "1.15.0"
    instruction_files = ("AGENTS.md",)
    shell_variables = ("OPENCODE",)
    wrappers = ("system_reminder", "available_skills", "skill_content", "mcp_instructions", "task_result")

    def global_instructions(self) -> Path:
        return _folder("XDG_CONFIG_HOME", "~/.config") / "AGENTS.md"

    def logs(self) -> list[Path]:
        return [log for database in self._databases() for log in _logs_in(database)]

    def logs_of(self, session_id: str) -> list[Path]:
        found = (log for database in self._databases() for log in _logs_in(database, session_id))
        return [*found] if session_id.startswith("ses") else []

    def logs_in(self, file: Path) -> list[Path]:
        return _logs_in(file) if file.suffix.lower() == ".db" else []

    def log_for_hook(self, named: str, session_id: str) -> str:
        return str(self.live_log(session_id, "") or "")

    def reader(self, log: Path, line: bytes, number: int, position: "Position") -> "Reader | None":
        if number or not line.startswith((b'{"opencode_database"', b"SQLite format 3\0")):
            return None
        from .reader import open_log

        return open_log(log, line, position)

    def installer(self) -> "Installer":
        from ..plugins.installer import PluginInstaller

        text = self.plugin(Path(__file__).with_name("plugin.js"))
        return PluginInstaller(self, _folder("XDG_CONFIG_HOME", "~/.config"), "plugins/dsh-memory.js", text)

    def _databases(self) -> list[Path]:
        """Return its databases. Each release channel but the usual ones has its own."""
        folder = _folder(self.home_variable, "~/.local/share")
        found = {*folder.glob("opencode*.db"), folder / os.environ.get("OPENCODE_DB", "")}
        return sorted(filter(os.path.isfile, found))


def _folder(variable: str, usual: str) -> Path:
    """Return one of its folders, which are the same on Windows and macOS."""
    return folder_of(variable, usual) / "opencode"


def _logs_in(database: Path, session_id: str | None = None) -> list[Path]:
    """Return the pointers to a database's sessions, or to one of them.

    If some cannot be listed, the database itself is among the logs. Whoever then reads it is told what is wrong.
    """
    import sqlite3

    from .database import has_newer_sessions, pointers

    itself = [database] if session_id is None else []
    try:
        return pointers(database, session_id) + (itself if itself and has_newer_sessions(database) else [])
    except (sqlite3.Error, OSError):
        return itself


HOST = OpenCode()
