"""This module is for the hosts whose plugins are JavaScript. Ours passes their events on to `dsh-memory hook`."""

import json
import os
import sys
from pathlib import Path

from ..host import HOST_VARIABLE, Host
from . import MARK

_SCRIPTED = "DSH_MEMORY_SCRIPTED"


class ScriptHost(Host):
    session_argument = "_session"

    def is_run_by_script(self, log: Path | None) -> bool:
        return bool(os.environ.get(_SCRIPTED))

    def plugin(self, source: Path) -> str:
        """Return the whole plugin: what it must know of this Python, what all of ours share, and its own source."""
        from ..hooks.entries import MODULE, QUICKLY, SERVER

        ours = {
            "name": SERVER,
            "python": sys.executable,
            "hook": [*QUICKLY, "hook", self.name],
            "server": [*MODULE, "mcp"],
            "serverEnvironment": {HOST_VARIABLE: self.name},
            "sessionArgument": self.session_argument,
            "scriptedVariable": _SCRIPTED,
        }
        head = f"// {MARK}, which also replaces and removes it.\n\nconst OURS = {json.dumps(ours)}\n"
        return "\n".join([head, *(path.read_text("utf-8") for path in (Path(__file__).with_name("hook.js"), source))])
