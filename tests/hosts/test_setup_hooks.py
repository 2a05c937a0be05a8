"""Editing Claude Code's and Codex's settings."""

import json
import os
import sys
import tomllib

import pytest

from dsh_memory.state import hook_runs

from support.disk import snapshot
from support.transcripts import claude

THEIRS = {"hooks": [{"type": "command", "command": "echo 你好"}]}
SETTINGS = {"model": "x", "hooks": {"Stop": [THEIRS]}, "n": 1.50}
FILES = {"claude-code": (".claude/settings.json", ".claude.json"), "codex": (".codex/hooks.json", ".codex/config.toml")}
TOML = '# Mine\nmodel = "x"  # the best\n\n[mcp_servers.other]\ncommand = "other"\n'
hosts = pytest.mark.parametrize("host", FILES)


def put(home, name, text):
    (home / name).parent.mkdir(exist_ok=True)
    (home / name).write_bytes(text.encode())


def settings_of(home, host):
    return {name: (home / name).read_bytes() for name in FILES[host] if (home / name).exists()}


@hosts
@pytest.mark.parametrize(
    "save",
    [
        lambda value: json.dumps(value, indent=2) + "\n" if isinstance(value, dict) else value,
        lambda value: json.dumps(value, ensure_ascii=False) if isinstance(value, dict) else value.rstrip(),
        lambda value: (
            "\ufeff" + (json.dumps(value, indent="\t") if isinstance(value, dict) else value).replace("\n", "\r\n")
        ),
    ],
    ids=["usual", "terse", "notepad"],
)
def test_setup_adds_only_ours_and_remove_restores_every_byte(cli, home, host, save):
    hooks, servers = FILES[host]
    put(home, hooks, save(SETTINGS))
    put(home, servers, save(TOML if host == "codex" else {"mcpServers": {"other": {}}, "projects": {}}))
    before = snapshot(home)
    assert '"SessionStart"' in cli("setup", host, "--dry-run").stdout
    assert snapshot(home) == before

    cli("setup", host)
    once = settings_of(home, host)
    found = json.loads(once[hooks])
    assert (found["model"], found["hooks"]["Stop"][0], len(found["hooks"]), len(found["hooks"]["Stop"])) == (
        "x",
        THEIRS,
        6,
        2,
    )
    listed = (
        tomllib.loads(once[servers].decode("utf-8-sig"))["mcp_servers"]
        if host == "codex"
        else json.loads(once[servers])["mcpServers"]
    )
    assert ([*listed], listed["dsh-memory"]["command"]) == (["other", "dsh-memory"], sys.executable)
    assert "nothing was changed" in cli("setup", host).stdout
    assert settings_of(home, host) == once

    assert str(home / ".dsh-memory") in cli("setup", host, "--remove").stdout
    assert settings_of(home, host) == {name: before[home / name] for name in FILES[host]}


@hosts
@pytest.mark.parametrize("found", [{}, {"Stop": [], "Other": []}])
def test_what_the_user_had_left_empty_stays(cli, home, host, found):
    put(home, FILES[host][0], json.dumps({"hooks": found, "model": "x"}, indent=2))
    put(home, ".claude.json", '{"mcpServers": {}, "projects": {}}')
    before = settings_of(home, host)
    cli("setup", host)
    cli("setup", host, "--remove")
    assert settings_of(home, host) == before


@hosts
def test_files_that_setup_made_go_again(cli, home, host):
    cli("setup", host)
    assert len(settings_of(home, host)) == 2
    cli("setup", "--remove")
    assert settings_of(home, host) == {}


@hosts
@pytest.mark.parametrize(("which", "text"), [(0, '{"a": 1,}'), (0, '{"hooks": []}'), (1, "[broken")])
def test_settings_that_do_not_parse_are_left_alone(cli, home, host, which, text):
    put(home, FILES[host][which], text)
    assert f"{home / FILES[host][which]} was left alone" in cli("setup", host, code=1).stdout
    assert settings_of(home, host) == {FILES[host][which]: text.encode()}


@pytest.mark.parametrize("text", ['mcp_servers = {other = {command = "x"}}  # Mine\n', TOML])
def test_codex_settings_keep_their_comments_through_later_edits(cli, home, text):
    put(home, ".codex/config.toml", text)
    cli("setup", "codex")
    path = home / ".codex/config.toml"
    path.write_text(path.read_text("utf-8").replace("= 180", "=   90") + "\n[later]\nkey = 1\n", "utf-8")
    cli("setup", "codex", "--remove")
    found = tomllib.loads(path.read_text("utf-8"))
    assert ([*found["mcp_servers"]], found["later"], "# Mine" in path.read_text("utf-8")) == (
        ["other"],
        {"key": 1},
        True,
    )


@hosts
def test_a_hook_of_another_python_is_noticed_and_replaced(cli, home, host):
    cli("setup", host)
    right = settings_of(home, host)
    for name, data in right.items():
        (home / name).write_bytes(data.replace(json.dumps(sys.executable)[1:-1].encode(), b"/old/python"))
    assert f"run `dsh-memory setup {host}`" in cli.problems()
    cli("setup", host)
    assert "dsh-memory setup" not in cli.problems()
    assert b"/old/" not in b"".join(settings_of(home, host).values())


def test_status_says_when_codex_has_not_trusted_the_hooks(cli, home):
    assert "trust" in cli("setup", "codex").stdout
    assert "until you trust it" in cli.problems()
    with (home / ".codex/config.toml").open("a", encoding="utf-8") as file:
        for event in ("session_start", "user_prompt_submit", "stop", "session_end", "pre_tool_use", "post_tool_use"):
            file.write(f"[hooks.state.'{home / '.codex/hooks.json'}:{event}:0:0']\ntrusted_hash = 'sha256:0'\n")
    assert cli.problems() == ""


def test_bare_setup_takes_every_host_that_it_finds(cli, home, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "nor Claude Code, Codex, Qwen Code, Pi or OpenCode" in cli("setup", code=1).stderr
    (home / ".claude").mkdir()
    (home / ".codex").mkdir()
    cli("setup")
    assert [cli.json("status")["hosts"][host]["installed"] for host in FILES] == [True, True]


def test_status_notices_hooks_that_a_used_host_has_never_run(cli, home):
    os.utime(claude(home, "Before setup."), (1e9, 1e9))
    cli("setup", "claude-code")
    assert cli.problems() == ""
    os.utime(home / ".claude/settings.json", (1.5e9, 1.5e9))
    claude(home, "After setup.")
    assert "none of our hooks has ever run" in cli.problems()
    hook_runs.record("claude-code", "SessionStart")
    assert cli.problems() == ""
