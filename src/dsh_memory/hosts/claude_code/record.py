"""This is the record of Claude Code."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from ...base import files
from ...base.terminal import is_terminal
from ..host import Host, folder_of

if TYPE_CHECKING:
    from ...base.project import Checkout
    from ...sessions.session import Position, Reader
    from ..installer import Installer


class _Settings(Struct, rename="camel"):
    auto_memory_directory: str | None = None


def is_program(entrypoint: str) -> bool:
    """Tell whether Claude Code was started by a program, from the name that it gives to the way it was started."""
    return bool(re.search("sdk|^mcp$|github-action", entrypoint, re.IGNORECASE))


class ClaudeCode(Host):
    name = "claude-code"
    title = "Claude Code"
    home_variable = "CLAUDE_CONFIG_DIR"
    program, oldest = "claude", "2.1.139"  # Before it a hook has no `args`, so none of ours would run.
    budget = 9900  # It cuts a hook's text at 10,000 UTF-16 units.
    instruction_files = ("CLAUDE.md", "CLAUDE.local.md")
    session_variable = "CLAUDE_CODE_SESSION_ID"
    shell_variables = ("CLAUDE_CODE_CHILD_SESSION", session_variable)
    wrappers = (
        *("system_reminder", "system", "task_notification", "teammate_message", "persisted_output", "tool_use_error"),
        *("session_start_hook", "user_prompt_submit_hook", "function_results", "function_calls", "tool_result"),
        *("command_name", "command_message", "command_args", "local_command_*", "ide_selection", "ide_opened_file"),
        *("bash_input", "bash_stdout", "bash_stderr"),
    )

    def is_its_shell(self) -> bool:
        # Older releases set only CLAUDECODE. An editor's terminal may have it too, but the model has no terminal.
        return super().is_its_shell() or (os.environ.get("CLAUDECODE") == "1" and not is_terminal(0))

    def is_run_by_script(self, log: Path | None) -> bool:
        return is_program(os.environ.get("CLAUDE_CODE_ENTRYPOINT", ""))

    def home(self) -> Path:
        return folder_of(self.home_variable, "~/.claude")

    def project_folder(self, cwd: str) -> Path:
        return self.home() / "projects" / re.sub("[^A-Za-z0-9]", "-", cwd)

    def memory_folder(self, checkout: "Checkout") -> Path:
        """Return the folder of its own memory of a project. Raises Unreadable for settings that cannot be read."""
        tops = dict.fromkeys(Path(top, ".claude") for top in (checkout.top, checkout.root))
        in_project = [top / name for name in ("settings.local.json", "settings.json") for top in tops]
        for path in [*in_project, self.home() / "settings.json"]:
            data = (files.read_bytes(path) or b"").strip()
            named = files.parse_json(data, path, _Settings).auto_memory_directory if data else None
            if named and (folder := Path(named).expanduser()).is_absolute():  # It ignores a relative one too.
                return folder
        return self.project_folder(checkout.root) / "memory"

    def logs(self) -> list[Path]:
        return self._find("*")

    def logs_of(self, session_id: str) -> list[Path]:
        return self._find(session_id) if re.fullmatch(r"[\w-]{1,200}", session_id) else []

    def live_log(self, session_id: str, cwd: str) -> Path:
        expected = self.project_folder(cwd) / f"{re.sub(r'[^0-9A-Za-z-]', '', session_id)}.jsonl"
        return next(iter(self.logs_of(session_id)), expected)

    def reader(self, log: Path, line: bytes, number: int, position: "Position") -> "Reader | None":
        from .reader import ClaudeReader, recognises

        return ClaudeReader(log, position) if recognises(line) else None

    def installer(self) -> "Installer":
        from .installer import ClaudeInstaller

        return ClaudeInstaller()

    def _find(self, stem: str) -> list[Path]:
        patterns = f"projects/*/{stem}.jsonl", f"projects/*/*/subagents/**/{stem}.jsonl"
        found = (path for pattern in patterns for path in self.home().glob(pattern))
        return sorted(path for path in found if "subagents" not in path.parts[-4:] or path.name.startswith("agent-"))


HOST = ClaudeCode()
