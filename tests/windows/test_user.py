"""A user with a space and Chinese in their name, who installs into their home. Every command is a real process."""

import asyncio
import json
import os
import shutil
import site
import subprocess
import sys
import tomllib
import venv

import pytest
from mcp import Client, StdioServerParameters

from dsh_memory.base import programs
from dsh_memory.hosts.hooks import entries, windows_command

from support.disk import holding
from support.dsh_host import wait_for
from support.transcripts import claude, codex
from support.workers import workers

SAID, LATER = "以后一律用 pnpm 安装依赖。", "永远不要在周五部署。"


def install(folder):
    """Make a virtual environment that has our packages, and return its python.exe, which is a launcher."""
    venv.create(folder)
    lines = (f"import site; site.addsitedir({each!a})\n" for each in site.getsitepackages())
    (folder / "Lib/site-packages/ours.pth").write_text("".join(lines), "ascii")
    return str(folder / "Scripts/python.exe")


def run(command, given=""):
    done = subprocess.run(
        command, input=given.encode(), capture_output=True, timeout=120, creationflags=subprocess.CREATE_NO_WINDOW
    )
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    return done.stdout.decode()


@pytest.fixture(params=["cmd", "pwsh", "powershell"])
def as_codex(request, monkeypatch):
    """Return a function that hands a line to a shell in the way that Codex's runner of hooks does."""
    if request.param == "cmd":
        return lambda line: f'{os.environ["COMSPEC"]} /c "{line}"'
    program = shutil.which(request.param)
    # Wine has a powershell.exe that does nothing.
    if not program or not run([program, "-NoProfile", "-Command", "1"]).strip():
        pytest.skip(f"{request.param} is not installed")
    return lambda line: [program, "-NoProfile", "-Command", line]


@pytest.fixture(autouse=True)
def no_telemetry(monkeypatch):
    monkeypatch.setenv("POWERSHELL_TELEMETRY_OPTOUT", "1")
    monkeypatch.setenv("POWERSHELL_UPDATECHECK", "Off")


def test_from_setup_to_purge(home):
    python = install(home / "my tools")

    def command(*arguments):
        return run([python, "-m", "dsh_memory", *arguments])

    def hook(event, **fields):
        [handler] = json.loads((home / ".claude/settings.json").read_bytes())["hooks"][event][0]["hooks"]
        given = json.dumps({"hook_event_name": event, "cwd": str(home / "shop"), **fields}, ensure_ascii=False)
        output = run([handler["command"], *handler["args"]], given)
        wait_for(lambda: not workers(home), 120)
        return output and json.loads(output)["hookSpecificOutput"]["additionalContext"]

    assert str(home) in command("setup", "claude-code")
    command("setup", "codex")
    command("learn", codex(home, SAID, id="t1"))
    hook("Stop", session_id="c1", transcript_path=str(claude(home, LATER, id="c1")))
    wait_for(lambda: len([*home.glob(".dsh-memory/cited/shop/*.md")]) == 2, 120)
    packet = hook("SessionStart", session_id="c2", source="startup")
    assert (SAID in packet, LATER in packet) == (True, True)
    assert LATER in command("recall", "周五部署")

    async def purge_beside_the_server():
        entry = tomllib.loads((home / ".codex/config.toml").read_text("utf-8"))["mcp_servers"]["dsh-memory"]
        async with Client(
            StdioServerParameters(command=entry["command"], args=entry["args"], env={**os.environ})
        ) as mcp:
            before = await mcp.call_tool("memory_recall", {"query": "周五部署"})
            command("purge", "--project", "shop", "--yes")
            after = await mcp.call_tool("memory_recall", {"query": "周五部署"})
        return [LATER in reply.content[0].text for reply in (before, after)]

    assert asyncio.run(purge_beside_the_server()) == [True, False]
    assert holding(home / ".dsh-memory", LATER) + holding(home / "dsh-memory", LATER) == []
    assert "purge" not in "".join(json.loads(command("status", "--json"))["problems"])


def test_codex_runs_the_hooks_that_setup_wrote(cli, home, as_codex):
    run([install(home / "my tools"), "-m", "dsh_memory", "setup", "codex"])
    cli("remember", SAID, "--when", "npm install")
    cli("remember", LATER)
    (home / "shop/cmd.bat").write_text("@exit 1", "ascii")
    hooks = json.loads((home / ".codex/hooks.json").read_bytes())["hooks"]
    call = {"tool_name": "Bash", "tool_input": {"command": "npm install 依赖"}}
    for event, fields, expected in (("SessionStart", {"source": "compact"}, LATER), ("PreToolUse", call, SAID)):
        given = json.dumps({"hook_event_name": event, "session_id": "t1", **fields}, ensure_ascii=False)
        output = run(as_codex(hooks[event][0]["hooks"][0]["commandWindows"]), given)
        assert expected in json.loads(output)["hookSpecificOutput"]["additionalContext"]


@pytest.mark.parametrize("folder", ["张三", "R&D", "O'Brien(2)", "Tom & Jerry's (x86)", "5% of $HOME's"])
def test_the_line_starts_python_in_any_folder(tmp_path, as_codex, folder):
    python = install(tmp_path / folder)
    arguments = [*entries.QUICKLY[:-1], "import sys; print(ascii(sys.executable))"]
    command = as_codex(windows_command.line(python, arguments))
    if "$" in folder and isinstance(command, str):
        pytest.skip("with this sign in the path, the line is for PowerShell alone")
    assert run(command).strip() == ascii(python)


def test_a_lock_taken_by_hand_outlasts_the_launcher_of_python(cli, home):
    run([install(home / "my tools"), "-m", "dsh_memory", "lock", "acquire"])
    found = cli.json("lock")
    assert (found["pid"], found["owner_alive"]) == (os.getpid(), True)


def test_nul_is_not_taken_for_a_person_at_a_terminal(cli):
    cli("remember", SAID)
    command = [sys.executable, "-m", "dsh_memory", "purge", "--project", "shop"]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
    assert (done.returncode, b"add --yes" in done.stderr) == (0, True)


def test_a_program_in_the_project_is_not_taken_for_one_on_the_path(home, monkeypatch):
    for folder in ("shop", "bin"):
        (home / folder).mkdir(exist_ok=True)
        (home / folder / "claude.cmd").touch()
    monkeypatch.setenv("PATH", f".;{home / 'bin'}")
    assert programs.find("claude") == str(home / "bin/claude.cmd")
