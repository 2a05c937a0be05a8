"""This is the record of Qwen Code."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

from ..host import Host, folder_of

if TYPE_CHECKING:
    from ...sessions.session import Position, Reader
    from ..installer import Installer


class QwenCode(Host):
    name = "qwen-code"
    title = "Qwen Code"
    home_variable = "QWEN_HOME"
    log_variables = ("QWEN_RUNTIME_DIR",)
    program, oldest = "qwen", "0.23.0"
    resumes_with_packet = False  # The packet is a part of the system prompt, which is not logged.
    instruction_files = ("QWEN.md", "AGENTS.md")
    session_variable = "QWEN_CODE_SESSION_ID"
    shell_variables = ("QWEN_CODE",)
    wrappers = ("system_reminder", "qwen:session_start_context", "qwen:user_prompt_submit_context", "state_snapshot")

    def is_run_by_script(self, log: Path | None) -> bool:
        from .terminal import was_at_terminal

        return not (log and was_at_terminal(log, os.environ.get("QWEN_PROJECT_DIR", "")))

    def home(self) -> Path:
        return folder_of(self.home_variable, "~/.qwen")

    def global_instructions(self) -> Path:
        return self.home() / "QWEN.md"

    def logs(self) -> list[Path]:
        return self._find("*")

    def logs_of(self, session_id: str) -> list[Path]:
        return self._find(session_id) if re.fullmatch(r"[\w-]{1,200}", session_id) else []

    def reader(self, log: Path, line: bytes, number: int, position: "Position") -> "Reader | None":
        if b'"parentUuid"' not in line:
            return None
        from .reader import QwenReader, recognises

        return QwenReader(log, position) if recognises(line) else None

    def installer(self) -> "Installer":
        from .installer import installer

        return installer()

    def _find(self, stem: str) -> list[Path]:
        roots = {self.home(), folder_of("QWEN_RUNTIME_DIR", str(self.home()))}
        patterns = [f"projects/*/{folder}/{stem}.jsonl" for folder in ("chats", "chats/archive", "subagents/*")]
        found = (path for root in roots for pattern in patterns for path in root.glob(pattern))
        return sorted(path for path in found if "." not in path.stem)  # The others are files beside a log.


HOST = QwenCode()
