"""The real Claude Code and Codex from `.hosts`, each run without a terminal in a network namespace of its own.

Run as a script, this is what runs in there: it brings up loopback, serves the scripted model and starts the host.
"""

import fcntl
import json
import os
import socket
import struct
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from support.model_server import ModelServer, Reply, text_of

PACKAGES = Path(__file__).parents[2] / ".hosts" / "npm" / "node_modules"
PROGRAMS = {"claude-code": "@anthropic-ai/claude-code-*/claude", "codex": "@openai/codex-*/vendor/*/*/codex"}
ISOLATED = ["unshare", "--map-root-user", "--net"]
PORT = 8765  # Nothing else is in the namespace.

CODEX_CONFIG = f"""# Mine
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false

[features]
plugins = false
remote_plugin = false
apps = false
daemon_auto_start = false
daemon_updates = false
api_key_model_discovery = false

[model_providers.scripted]
name = "scripted"
base_url = "http://127.0.0.1:{PORT}/v1"
wire_api = "responses"
env_key = "SCRIPTED_KEY"
"""


class Host:
    def __init__(self, name, home):
        self.name, self.home, self.cwd = name, home, home / "shop"
        self.program = next(PACKAGES.glob(PROGRAMS[name]), None)
        self.requests = []
        self.env = {
            "CLAUDE_CODE_MCP_STARTUP_WAIT_MS": "20000",  # On a busy machine it would begin without the server.
            "HOME": str(home),
            "PATH": os.defpath,
            "LANG": "C.UTF-8",
            "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{PORT}",
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "SCRIPTED_KEY": "dummy",
        }
        subprocess.run(["git", "init", "--quiet"], cwd=self.cwd, env=self.env, check=True)
        (home / ".codex").mkdir(exist_ok=True)
        (home / ".codex/config.toml").write_text(CODEX_CONFIG, "utf-8")

    def memory(self, tool, **arguments):
        """The model's call of one of our tools."""
        if self.name == "codex":
            return Reply(tool=tool, arguments=arguments, namespace="mcp__dsh_memory")
        return Reply(tool=f"mcp__dsh-memory__{tool}", arguments=arguments)

    def shell(self, command):
        if self.name == "codex":
            return Reply(tool="exec_command", arguments={"cmd": command})
        return Reply(tool="Bash", arguments={"command": command})

    def say(self, prompt, *replies, flags=(), trusted=True):
        """Returns all the text of the model's last request."""
        if self.name == "codex":
            trust = ["--dangerously-bypass-hook-trust"] if trusted else []
            command = ["exec", *trust, *flags, prompt]
        else:
            command = ["-p", prompt, *flags, "--allowedTools", "mcp__dsh-memory", "Bash"]
        return self.run([str(self.program), *command], replies)

    def run(self, command, replies=(), distilled=None):
        """Run any command beside the scripted model. With `distilled`, it gives that to a request without tools."""
        job = {"command": command, "replies": [*map(asdict, replies)], "distilled": distilled}
        pipes = {"input": json.dumps(job), "capture_output": True, "encoding": "utf-8"}
        done = subprocess.run([*ISOLATED, sys.executable, __file__], env=self.env, cwd=self.cwd, timeout=320, **pipes)
        assert done.returncode == 0, done.stderr
        self.requests = json.loads(done.stdout)
        return text_of(self.requests[-1])


def _run(command, replies, distilled):
    with socket.socket() as handle:
        fcntl.ioctl(handle, 0x8914, struct.pack("16sH14x", b"lo", 0x41))  # SIOCSIFFLAGS: up and running.
    server = ModelServer(PORT)
    server.agent_replies = [Reply(**each) for each in replies]
    if distilled:
        server.distil = lambda text: Reply(distilled)
    code = subprocess.call(command, stdin=subprocess.DEVNULL, stdout=sys.stderr, timeout=300)
    print(json.dumps(server.agent_requests + (server.distil_requests if distilled else [])))
    return code


if __name__ == "__main__":
    sys.exit(_run(**json.load(sys.stdin)))
