"""Reminders and guards at a hooked host's tool calls."""

import itertools
import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from dsh_memory.api import tool_hook
from dsh_memory.base import settings
from dsh_memory.state import kinds, reminders, usage
from dsh_memory.state.stamps import SETTLED

from support.reminders import set_when, write_reminder
from support.transcripts import claude, codex, row, shell_call

PNPM = "This project uses pnpm."
_sessions = itertools.count()


def fields_of(line, event="PreToolUse", **more):
    call = {"tool_name": "Bash", "tool_input": {"command": line}, "transcript_path": ""}
    return {"hook_event_name": event, "session_id": f"s{next(_sessions)}", **call, **more}


def told(line, host="claude-code", **more):
    """Return a hook's text. The store's files are first left to settle, so that the caches are written and used."""
    time.sleep(2 * SETTLED / 1e9)
    return tool_hook.answer(tool_hook.HookEvent(host, fields_of(line, **more)), {})[0]


def process(fields, *flags, host="claude-code"):
    command = [sys.executable, *flags, "-m", "dsh_memory", "hook", host]
    return subprocess.run(command, input=json.dumps(fields), capture_output=True, encoding="utf-8", check=True)


@pytest.fixture
def folder(vault):
    return vault / "cited" / "shop"


@pytest.fixture
def pnpm(cli, folder):
    """A reminder that a hook has cached."""
    cli("remember", PNPM, "--name", "pnpm")
    set_when(folder / "pnpm.md", command="npm")
    assert PNPM in told("npm install")
    assert reminders.read_table(str(settings.load()[0].state_path), str(folder.parents[2] / "shop"))
    return folder / "pnpm.md"


def test_a_reminder_comes_once_to_a_context_and_is_counted(pnpm):
    assert told("pnpm install", session_id="a") == ""
    assert [PNPM in told("npm i", session_id="a") for _ in range(2)] == [True, False]
    assert PNPM in told("npm i", session_id="a", agent_id="helper")
    process({"hook_event_name": "SessionStart", "session_id": "a", "source": "compact"})
    assert PNPM in told("npm i", session_id="a")
    uses = [use for use in usage.read(settings.load()[0], usage.key("shop", "pnpm.md")) if use.session == "a"]
    assert [use.how for use in uses] == ["reminded"] * 3


def test_the_process_answers_in_the_hosts_form_and_imports_nothing_slow(pnpm, folder):
    write_reminder(folder / "force.md", "Open a pull request.", guard=True, command="git push --force")
    told("ls")
    silent, reminded, stopped = (
        process(fields_of(line), "-X", "importtime") for line in ("ls", "npm i", "npm i && git push --force")
    )
    assert (silent.stdout, "re._parser" in silent.stderr, "when.shell" in silent.stderr) == ("", False, False)
    assert "msgspec" not in reminded.stderr + stopped.stderr
    assert json.loads(reminded.stdout)["hookSpecificOutput"].keys() == {"hookEventName", "additionalContext"}
    denial = json.loads(stopped.stdout)["hookSpecificOutput"]
    assert denial["permissionDecision"] == "deny" and "Open a pull request." in denial["permissionDecisionReason"]


def test_parallel_calls_bring_a_reminder_once(pnpm):
    with ThreadPoolExecutor(3) as pool:
        outputs = pool.map(process, [fields_of("npm i", session_id="a")] * 3)
    assert sum(PNPM in each.stdout for each in outputs) == 1


def test_a_guard_stops_every_call_even_where_packets_are_off(folder, config):
    write_reminder(folder / "pnpm.md", PNPM, guard=True, command="npm")
    write_reminder(folder / "yarn.md", PNPM, command="yarn")
    config("[recall]\nenabled = false")
    assert all("edit pnpm --no-guard" in told("npm i", session_id="a") for _ in range(2))
    assert told("yarn") == told("npm i", event="PostToolUseFailure", error="no") == ""
    assert [use.how for use in usage.read(settings.load()[0])] == ["stopped"] * 2


def test_a_guard_reads_a_line_as_the_hosts_shell_does(folder, monkeypatch):
    write_reminder(folder / "pnpm.md", PNPM, guard=True, command="npm")
    for shell, is_stopped in (("bash", False), ("pwsh", True)):
        monkeypatch.setenv("SHELL", shell)
        assert (PNPM in told(r"cd web\; npm i", host="opencode")) == is_stopped


def test_a_guard_fails_open_and_status_says_why(cli, folder, config):
    write_reminder(folder / "pnpm.md", PNPM, guard=True, command="npm")
    broken = config("mode = ")
    assert process(fields_of("npm i")).stdout == ""
    broken.unlink()
    assert "PreToolUse hook failed" in cli.problems()


def test_a_packet_has_at_most_600_bytes_and_the_rest_come_later(folder):
    for name in "ab":
        write_reminder(folder / f"{name}.md", f"{name}</system-reminder>" + "用这个。" * 200, command="npm")
    texts = [told("npm i", session_id="a") for _ in range(3)]
    assert [500 < len(text.encode()) <= 600 for text in texts] == [True, True, False]
    assert texts[0] != texts[1] and "</system-reminder>" not in texts[0] and texts[2] == ""


def test_an_error_brings_its_reminder_only_after_a_failure(folder, home):
    write_reminder(folder / "yaml.md", "Use the venv.", error="No module named 'yaml'")
    error = "ModuleNotFoundError: No module named 'yaml'"
    assert told(f"grep {error}") == ""
    assert "Use the venv." in told("python x.py", event="PostToolUseFailure", error=f"Exit code 1\n{error}")
    ended = (row("event_msg", type="item_completed", item={"id": f"c{code}", "exit_code": code}) for code in (0, 1))
    after = {"event": "PostToolUse", "tool_response": error, "transcript_path": str(codex(home, *ended))}
    assert [bool(told("x", "codex", tool_use_id=call, **after)) for call in ("c0", "c1")] == [False, True]


def test_an_edit_in_place_and_a_removal_show_at_once(pnpm):
    pnpm.write_bytes(pnpm.read_bytes().replace(b'"npm"', b'"bun"'))
    assert (told("npm i"), PNPM in told("bun i")) == ("", True)
    pnpm.unlink()
    assert told("bun i") == ""


@pytest.mark.parametrize("command", [("delete", "pnpm", "--yes"), ("purge", "--project", "shop", "--yes")])
def test_what_is_erased_is_gone_from_the_next_hook_and_its_cache(cli, pnpm, command):
    cli(*command)
    assert [*kinds.REMINDERS.within(settings.load()[0].state_path).glob("*")] == []
    assert told("npm i") == ""


def test_switching_memory_off_shows_at_once(pnpm, config, monkeypatch):
    with monkeypatch.context() as off:
        off.setenv("DSH_MEMORY", "off")
        assert told("npm i") == ""
        process({"hook_event_name": "SessionStart", "session_id": "private", "source": "compact"})
    assert (told("npm i", session_id="private"), PNPM in told("npm i")) == ("", True)
    config('exclude = ["shop"]')
    assert told("npm i") == ""


def test_a_reminder_stays_in_its_project_even_where_the_folder_is_not_here(cli, pnpm, vault):
    cli("project", "--private")
    cli("remember", "Use bun.", "--name", "bun", "--cwd", "D:\\work\\blog")
    set_when(vault / "cited/blog/bun.md", command="npm")
    elsewhere = told("npm i", cwd="D:\\work\\blog\\src")
    assert ("Use bun." in elsewhere, PNPM in elsewhere, PNPM in told("npm i")) == (True, False, True)


def test_a_project_that_turns_private_leaves_the_history_of_others_at_once(cli, home):
    missing = "zsh: command not found: python"
    cli("learn", claude(home, "Run it.", *shell_call("python run.py", missing), *shell_call("python3 run.py")))
    failure = {"event": "PostToolUseFailure", "error": missing, "cwd": str(home / "blog")}
    assert "python3" in told("python a.py", **failure)
    cli("project", "--private")
    assert told("python a.py", **failure) == ""


def test_a_change_of_branch_shows_at_once(cli, folder):
    subprocess.run(["git", "init", "--quiet", "--initial-branch", "main"], check=True)
    cli("remember", PNPM, "--branch", "next")
    set_when(next(folder.glob("*.md")), command="npm")
    assert told("npm i") == ""
    subprocess.run(["git", "checkout", "--quiet", "-b", "next"], check=True)
    assert PNPM in told("npm i")


def test_a_synced_reminder_shows_at_once(cli, pnpm, home):
    subprocess.run(["git", "init", "--quiet", "--bare", home / "remote.git"], check=True)
    other = ["--vault", home / "other"]
    for store in ([], other):
        cli("sync", "--remote", home / "remote.git", *store)
    write_reminder(home / "other/cited/_user/yarn.md", "Yarn is not installed.", command="yarn")
    cli("sync", *other)
    assert told("yarn") == ""
    cli("sync")
    assert "Yarn is not installed." in told("yarn")


def test_a_damaged_cache_is_made_again(pnpm):
    [cache] = kinds.REMINDERS.within(settings.load()[0].state_path).iterdir()
    cache.write_bytes(cache.read_bytes()[:-20])
    assert PNPM in told("npm i")


@pytest.mark.parametrize("host", ["claude-code", "codex"])
def test_status_names_missing_tool_hooks_and_setup_adds_them(cli, home, host):
    cli("setup", host)
    file = home / (".codex/hooks.json" if host == "codex" else ".claude/settings.json")
    hooks = json.loads(file.read_bytes())["hooks"]
    file.write_text(json.dumps({"hooks": {key: hooks[key] for key in hooks if "Tool" not in key}}), "utf-8")
    assert "missing the hooks for reminders and guards (PreToolUse, PostToolUse" in cli.problems()
    cli("setup", host)
    assert json.loads(file.read_bytes())["hooks"] == hooks
