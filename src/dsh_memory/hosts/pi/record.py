"""This is the record of Pi."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from ..host import folder_of
from ..plugins.script import ScriptHost

if TYPE_CHECKING:
    from ...sessions.session import Position, Reader
    from ..installer import Installer


class Pi(ScriptHost):
    name = "pi"
    title = "Pi"
    home_variable = "PI_CODING_AGENT_DIR"
    log_variables = ("PI_CODING_AGENT_SESSION_DIR",)
    program, oldest = "pi", "0.99.1"  # Before 0.99 there is no MCP.
    instruction_files = ("AGENTS.md",)
    shell_variables = ("PI_SESSION_ID",)
    wrappers = ("skill", "available_skills", "project_context", "project_instructions")

    def home(self) -> Path:
        return folder_of(self.home_variable, "~/.pi/agent")

    def global_instructions(self) -> Path:
        return self.home() / "AGENTS.md"

    def logs(self) -> list[Path]:
        return self._find("*")

    def logs_of(self, session_id: str) -> list[Path]:
        return self._find(session_id) if re.fullmatch(r"[\w.-]{1,200}", session_id) else []

    def live_log(self, session_id: str, cwd: str) -> Path | None:
        """Return a running session's log. Two projects may each have a session of that id, and this one's wins."""
        logs, folder = self.logs_of(session_id), re.sub(r"[/\\:]", "-", re.sub(r"^[/\\]", "", cwd))
        return max(logs, key=lambda log: (log.parent.name == f"--{folder}--", log.name), default=None)

    def reader(self, log: Path, line: bytes, number: int, position: "Position") -> "Reader | None":
        if number or b'"session"' not in line:
            return None
        from ...sessions.lines import parse
        from .reader import Header, PiReader

        header = parse(line, Header)
        return PiReader(log, header, position) if header else None

    def installer(self) -> "Installer":
        from ..plugins.installer import PluginInstaller

        text = self.plugin(Path(__file__).with_name("extension.js"))
        return PluginInstaller(self, self.home(), "extensions/dsh-memory.js", text)

    def _find(self, session_id: str) -> list[Path]:
        name = f"*Z_{session_id}.jsonl"  # It begins with the time.
        found = {*self.home().glob(f"sessions/*/{name}")}
        if folder := self._chosen_folder():
            found.update(folder.glob(name))
        return sorted(found)

    def _chosen_folder(self) -> Path | None:
        """Return the one folder for all logs, if the user has named one."""
        named = os.environ.get("PI_CODING_AGENT_SESSION_DIR", "").strip()
        with suppress(OSError, ValueError, TypeError, KeyError, RuntimeError):
            folder = Path(named or json.loads((self.home() / "settings.json").read_bytes())["sessionDir"]).expanduser()
            return folder if folder.is_absolute() else None
        return None


HOST = Pi()
