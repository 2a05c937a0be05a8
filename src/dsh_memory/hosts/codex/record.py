"""This is the record of Codex."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

from ..host import Host, folder_of

if TYPE_CHECKING:
    from ...sessions.session import Position, Reader
    from ..installer import Installer


class Codex(Host):
    name = "codex"
    title = "Codex"
    home_variable = "CODEX_HOME"
    program, oldest = "codex", "0.129.0"  # Before it `PreToolUse` cannot add a reminder.
    budget = 9900  # It cuts a hook's text at 10,000 bytes.
    instruction_files = ("AGENTS.md",)
    session_meta_key = "threadId"
    shell_variables = ("CODEX_THREAD_ID", "CODEX_CI", "CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED")
    wrappers = (
        *("instructions", "*_instructions", "permissions_instructions", "*_context", "environment_context"),
        *("*_notification", "*_reminder", "*_guidance", "*_notice", "hook_prompt", "turn_aborted", "skill"),
        *("user_shell_command", "user_action", "user_query", "collaboration_mode", "model_switch", "proposed_plan"),
        *("recommended_plugins", "untrusted_objective", "codex_delegation", "send_user_message_question_reply"),
    )

    def is_run_by_script(self, log: Path | None) -> bool:
        from ...sessions.session import Position
        from .reader import CodexReader

        position = Position()
        if log and log.is_file():
            CodexReader(log, position)  # It notes how the session was started, from the first line.
        return position.scripted

    def home(self) -> Path:
        return folder_of(self.home_variable, "~/.codex")

    def logs(self) -> list[Path]:
        return self._find("rollout-*")

    def logs_of(self, session_id: str) -> list[Path]:
        return self._find(f"rollout-*-{session_id}*") if re.fullmatch(r"[\w-]{1,200}", session_id) else []

    def reader(self, log: Path, line: bytes, number: int, position: "Position") -> "Reader | None":
        from .reader import CodexReader, recognises

        return CodexReader(log, position) if recognises(line) else None

    def installer(self) -> "Installer":
        from .installer import CodexInstaller

        return CodexInstaller()

    def _find(self, name: str) -> list[Path]:
        """Find rollouts by their name. A plain file wins over its compressed copy."""
        folders = "sessions", "archived_sessions"
        found = {path for folder in folders for path in self.home().glob(f"{folder}/**/{name}")}
        plain = {path for path in found if path.name.endswith(".jsonl")}
        compressed = {path for path in found if path.name.endswith(".jsonl.zst") and path.with_suffix("") not in plain}
        return sorted(plain | compressed)


HOST = Codex()
