"""This module writes the extension that gives Qwen Code our hooks and MCP server."""

import json
import os
import re
import shlex
import sys

from ...state import hook_runs
from ..hooks.entries import MODULE, QUICKLY, SERVER
from ..host import HOST_VARIABLE
from ..plugins import MARK
from ..plugins.installer import PluginInstaller
from .record import HOST

_EVENTS = hook_runs.EVENTS + hook_runs.TOOL_EVENTS
_TIMEOUT = 10_000  # It takes a number from 1000 on as milliseconds, and older versions take every number so.


def installer() -> PluginInstaller:
    hook = {"type": "command", **command(sys.executable, windows=os.name == "nt"), "timeout": _TIMEOUT}
    server = {"command": sys.executable, "args": [*MODULE, "mcp"], "env": {HOST_VARIABLE: HOST.name}}
    manifest = {
        "name": SERVER,
        "version": "1.0.0",
        "description": f"Lasting memory, shared by your agents. {MARK}.",
        # Otherwise the model would have to search for our tools before it could call one.
        "mcpServers": {SERVER: server | {"alwaysLoadTools": True}},
        "hooks": {event: [{"hooks": [hook]}] for event in _EVENTS},
    }
    text = json.dumps(manifest, ensure_ascii=False, indent=2) + "\n"
    return PluginInstaller(HOST, HOST.home(), f"extensions/{SERVER}/qwen-extension.json", text, _EVENTS)


def command(python: str, *, windows: bool) -> dict[str, str]:
    """Return the fields of a hook that runs a Python.

    On Windows the shell is cmd, Git Bash or PowerShell, and Qwen Code hands a double quote to cmd in a form that cmd
    does not read. So a path that needs quotes is left to PowerShell, which is slower to start.
    """
    if not windows:
        return {"command": shlex.join([python, *QUICKLY, "hook", HOST.name])}
    arguments = " ".join([*MODULE, "hook", HOST.name])
    if re.fullmatch(r"[A-Za-z]:[\w\\/.-]+", python):
        return {"command": " ".join([python.replace("\\", "/"), arguments])}
    quoted = re.sub("['‘’]", r"\g<0>\g<0>", python)
    return {"command": f"& '{quoted}' {arguments}", "shell": "powershell"}
