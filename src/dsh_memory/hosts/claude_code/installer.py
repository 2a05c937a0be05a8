"""This module puts our hooks and MCP server into Claude Code's settings."""

import os
import sys
from pathlib import Path
from typing import Any

from ..hooks import json_edit
from ..hooks.entries import MODULE, SERVER, Edit, Kept, member, parsed, pruned
from ..hooks.installer import HookInstaller
from .record import HOST


class ClaudeInstaller(HookInstaller):
    tool_events = ("PreToolUse", "PostToolUseFailure")

    def __init__(self) -> None:
        super().__init__(HOST, "claude", HOST.home() / "settings.json")

    def handler(self, arguments: list[str], timeout: int) -> dict[str, Any]:
        return {"type": "command", "command": sys.executable, "args": arguments, "timeout": timeout}

    def server_edit(self) -> tuple[Path, Edit]:
        folder = HOST.home() if os.environ.get("CLAUDE_CONFIG_DIR", "").strip() else Path.home()
        return folder / ".claude.json", _with_server


def _with_server(text: str, wanted: bool, kept: Kept) -> str:
    ours = {"type": "stdio", "command": sys.executable, "args": [*MODULE, "mcp"]}
    found = member(member(parsed(text), "mcpServers", dict), SERVER, dict)
    if wanted and ours.items() <= found.items():
        return text
    if SERVER in member(parsed(text), "mcpServers", dict):
        text = pruned(text, ["mcpServers", SERVER], kept)
    return json_edit.add(text or "{}\n", ["mcpServers", SERVER], found | ours) if wanted else text
