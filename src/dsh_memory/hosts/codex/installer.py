"""This module puts our hooks and MCP server into Codex's settings."""

import os
import re
import shlex
import sys
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...base.errors import Unreadable
from ..hooks import windows_command
from ..hooks.entries import MODULE, SERVER, Edit, Kept, member, our_hooks
from ..hooks.installer import HookInstaller, read
from .record import HOST

# Codex begins a turn without any server that takes over a second to start, so we lengthen that wait. Marking our
# server as `required` would also do, but then a fault of ours would stop Codex.
_GRACE = "mcp_optional_startup_grace_ms = 5000  # Added by dsh-memory, which needs this long to start."
# Codex starts a server with next to no environment.
_PASSED = """CI CODEX_HOME DSH_HOME DSH_MEMORY DSH_MEMORY_SEMANTIC DSH_MEMORY_SEMANTIC_API_KEY
DSH_MEMORY_SEMANTIC_URL HF_HOME MEMORY_VAULT VAULT_CORE_MIN XDG_CACHE_HOME XDG_CONFIG_HOME XDG_STATE_HOME""".split()


_TRUST = "Codex skips a new hook until you trust it: start `codex`, and accept ours at start-up or in /hooks"


class CodexInstaller(HookInstaller):
    tool_events = ("PreToolUse", "PostToolUse")  # It has no event for a failure alone.

    def __init__(self) -> None:
        super().__init__(HOST, "codex", HOST.home() / "hooks.json")

    def handler(self, arguments: list[str], timeout: int) -> dict[str, Any]:
        """Return a hook's entry. It must stay as it is, since Codex forgets its trust in a hook that changes."""
        handler = {"type": "command", "command": shlex.join([sys.executable, *arguments]), "timeout": timeout}
        if os.name == "nt":
            handler["commandWindows"] = windows_command.line(sys.executable, arguments)
        return handler

    def server_edit(self) -> tuple[Path, Edit]:
        return HOST.home() / "config.toml", _with_config

    def left_to_do(self) -> str:
        return "" if self._is_trusted() else _TRUST

    def _is_trusted(self) -> bool:
        """Tell whether Codex has a record of trust for each hook. It does not show whether one has changed since."""
        trusted: set[str] = set()
        with suppress(tomllib.TOMLDecodeError, AttributeError):
            found = tomllib.loads(read(HOST.home() / "config.toml")).get("hooks", {}).get("state", {})
            trusted = {key for key, value in found.items() if value.get("trusted_hash")}
        for event, group, position, _ in our_hooks(read(self.hooks_file)):
            place = f"{re.sub('(?<=.)(?=[A-Z])', '_', event).lower()}:{group}:{position}"
            if trusted.isdisjoint(f"{path}:{place}" for path in (self.hooks_file, self.hooks_file.resolve())):
                return False
        return True


def _with_config(text: str, wanted: bool, _: Kept) -> str:
    line = _GRACE + ("\r\n" if "\r\n" in text else "\n")
    rest = _with_server(text.replace(line, ""), wanted)
    if rest == text.replace(line, "") and wanted and line in text:
        return text
    return line + rest if wanted and _GRACE.split()[0] not in tomllib.loads(rest) else rest


def _with_server(text: str, wanted: bool) -> str:
    try:
        found = member(member(tomllib.loads(text), "mcp_servers", dict), SERVER, dict)
    except tomllib.TOMLDecodeError as error:
        raise Unreadable(f"it is not valid TOML ({error})") from None
    ours = {"command": sys.executable, "args": [*MODULE, "mcp"]}
    if (wanted and ours.items() <= found.items()) or not (wanted or found):
        return text
    import tomlkit

    newline = "\r\n" if "\r\n" in text else "\n"
    # A person may take two minutes to answer an approval.
    fields = {"env_vars": _PASSED, "tool_timeout_sec": 180} | found | ours
    block = tomlkit.dumps({"mcp_servers": {SERVER: fields}}).replace("\n", newline)
    gap = newline if text else ""
    if not found:
        changed = text + gap + block
    elif not wanted and block in text:
        changed = text.replace(gap + block, "") if gap + block in text else text.replace(block, "")
    else:
        changed = ""
    try:
        if (changed or text == block) and (SERVER in tomllib.loads(changed).get("mcp_servers", {})) == wanted:
            return changed
    except tomllib.TOMLDecodeError:
        pass  # The servers are in an inline table.
    document: Any = tomlkit.parse(text)
    if not wanted:
        del document["mcp_servers"][SERVER]
    elif found:
        document["mcp_servers"][SERVER].update(ours)
    else:
        document["mcp_servers"][SERVER] = fields
    return tomlkit.dumps(document)
