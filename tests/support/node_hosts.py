"""The real Qwen Code, Pi and OpenCode from `.hosts`, which are run in the same way as Claude Code and Codex."""

import json
import os
from pathlib import Path
from typing import ClassVar

from support.model_server import Reply
from support.other_hosts import PORT, Host

HOSTS = Path(__file__).parents[2] / ".hosts"
PACKAGES = HOSTS / "npm-more" / "node_modules"
NODE = HOSTS / "node" / "bin" / "node"
URL = f"http://127.0.0.1:{PORT}/v1"


class NodeHost(Host):
    """It has the home of Claude Code and Codex, so that one test can run several hosts."""

    entry: str  # Its program, within `PACKAGES`.
    shell_tool = "bash"
    tool_prefix: str
    variables: ClassVar[dict]
    files: ClassVar[dict]  # Its settings, which name the scripted model.

    def __init__(self, home):
        super().__init__("claude-code", home)
        self.name = type(self).name
        self.program = next(PACKAGES.glob(self.entry), None) if NODE.exists() else None
        common = {key: self.env[key] for key in ("HOME", "LANG")}
        self.env = common | self.variables | {"PATH": f"{NODE.parent}:{os.defpath}"}
        for name, value in self.files.items():
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            (home / name).write_text(json.dumps(value, indent=2), "utf-8")

    def memory(self, tool, **arguments):
        return Reply(tool=self.tool_prefix + tool, arguments=arguments)

    def shell(self, command):
        return Reply(tool=self.shell_tool, arguments={"command": command, "description": "Run it"})


class Qwen(NodeHost):
    name = "qwen-code"
    entry = "@qwen-code/qwen-code/cli-entry.js"
    shell_tool = "run_shell_command"
    tool_prefix = "mcp__dsh-memory__"
    variables: ClassVar = {
        "QWEN_CODE_NO_RELAUNCH": "true",
        "OPENAI_BASE_URL": URL,
        "OPENAI_API_KEY": "dummy",
        "OPENAI_MODEL": "scripted",
    }
    files: ClassVar = {
        ".qwen/settings.json": {
            "$version": 4,
            "general": {"enableAutoUpdate": False},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "memory": {"enableManagedAutoMemory": False, "enableManagedAutoDream": False},
            "security": {"auth": {"selectedType": "openai"}},
        }
    }

    def say(self, prompt, *replies, flags=()):
        allowed = "--approval-mode=auto-edit", "--allowed-tools=run_shell_command,mcp__dsh-memory"
        return self.run([str(NODE), str(self.program), *allowed, *flags, "-p", prompt], replies)

    def fork(self, prompt, session):
        return self.say(prompt, flags=["--resume", session, "--fork-session"])


class Pi(NodeHost):
    name = "pi"
    entry = "@earendil-works/pi-coding-agent/dist/bundle/cli.js"
    tool_prefix = "mcp__dsh_memory__"
    variables: ClassVar = {"PI_OFFLINE": "1", "PI_SKIP_VERSION_CHECK": "1", "PI_TELEMETRY": "0"}
    files: ClassVar = {
        ".pi/agent/settings.json": {"defaultProvider": "scripted", "defaultModel": "scripted"},
        ".pi/agent/models.json": {
            "providers": {
                "scripted": {
                    "baseUrl": URL,
                    "api": "openai-completions",
                    "apiKey": "dummy",
                    "models": [{"id": "scripted"}],
                }
            }
        },
    }

    def say(self, prompt, *replies, flags=()):
        return self.run([str(NODE), str(self.program), *flags, "-p", prompt], replies)

    def fork(self, prompt, session):
        return self.say(prompt, flags=["--fork", session])


class OpenCode(NodeHost):
    name = "opencode"
    entry = "opencode-linux-*64/bin/opencode"
    tool_prefix = "dsh-memory_"
    variables: ClassVar = {
        f"OPENCODE_DISABLE_{name}": "1"
        for name in ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "CLAUDE_CODE")
    }
    files: ClassVar = {
        # Unless it seems to have a package for writing plugins, which ours does not use, it waits to download that.
        ".config/opencode/node_modules/.package-lock.json": {},
        ".config/opencode/package-lock.json": {"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}},
        ".config/opencode/opencode.json": {
            "$schema": "https://opencode.ai/config.json",
            "model": "scripted/scripted",
            "share": "disabled",
            "snapshot": False,
            "provider": {
                "scripted": {
                    "npm": "@ai-sdk/openai-compatible",
                    "options": {"baseURL": URL, "apiKey": "dummy"},
                    "models": {"scripted": {}},
                }
            },
        },
    }

    def say(self, prompt, *replies, flags=()):
        return self.run([str(self.program), "run", *flags, prompt], replies)

    def fork(self, prompt, session):
        return self.say(prompt, flags=["--session", session, "--fork"])


BY_NAME = {each.name: each for each in (Qwen, Pi, OpenCode)}
