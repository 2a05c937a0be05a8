"""A hook that runs out of time gives the last good packet, but never one that holds what has gone since."""

import json
import subprocess
import sys

import pytest

from dsh_memory.api import hook_worker, idle_hook
from dsh_memory.api.hooked import HookedSession
from dsh_memory.state import hook_runs

from support.disk import holding
from support.transcripts import claude

HOST = "claude-code"
# The real hook with a short deadline, on a disk that never delivers a memory's file.
ON_A_SLOW_DISK = """
import sys, time
from dsh_memory.serve import hook
sys.addaudithook(lambda event, args: event == "open" and str(args[0]).endswith(".md") and time.sleep(60))
hook.DEADLINE, hook._GRACE = 0.5, 30
hook.run(sys.argv[1:])
"""


@pytest.fixture
def start(home):
    def start(session="s1"):
        return HookedSession(HOST, session, str(home / "shop"), {}).start(resumed=False, compacted=False)

    return start


@pytest.fixture
def late(home):
    def late(**fields):
        given = {"hook_event_name": "SessionStart", "session_id": "s2", "cwd": str(home / "shop"), **fields}
        return idle_hook.last_good_packet(HOST, given, {})

    return late


@pytest.fixture(autouse=True)
def started(cli, notes, start, late):
    cli("remember", "周五不要部署。", "--name", "fridays")
    cli("remember", "Use pnpm.", "--name", "pnpm", "--type", "user")
    notes.write("memory/user_profile.md", "- Works in Lisbon.\n")
    start()
    assert all(words in late() for words in ("周五不要部署", "Use pnpm", "Lisbon"))


def test_a_hook_that_is_stopped_gives_it_and_status_says_so(cli):
    cli("remember", "Tabs, not spaces.")
    given = json.dumps({"hook_event_name": "SessionStart", "session_id": "s2", "source": "startup"}).encode()
    output = subprocess.check_output([sys.executable, "-c", ON_A_SLOW_DISK, HOST], input=given, timeout=50)
    text = json.loads(output)["hookSpecificOutput"]["additionalContext"]
    assert text.startswith("[vault-bootstrap]")
    assert ("周五不要部署" in text, "not ready in time" in text, "Tabs" in text) == (True, True, False)
    assert "gave the last good packet" in cli.problems()


@pytest.mark.parametrize(
    "command",
    [
        ("delete", "fridays", "--yes"),
        ("purge", "--project", "shop", "--yes"),
        ("undo",),
        ("remember", "Use yarn.", "--name", "pnpm", "--type", "user"),
        ("project", "--private"),
        ("project", "--private", "--cwd", "../elsewhere"),
    ],
    ids=" ".join,
)
def test_it_is_not_given_after_a_command_took_something_back(cli, home, late, command):
    cli(*command)
    assert late() == ""
    if "--yes" in command:
        assert holding(home, "周五不要部署") == []


@pytest.mark.parametrize("name", ["cited/shop/fridays.md", "cited/_user/pnpm.md", "memory/user_profile.md"])
@pytest.mark.parametrize("is_removed", [True, False])
def test_it_is_not_given_after_a_change_by_hand(vault, late, name, is_removed):
    if is_removed:
        (vault / name).unlink()
    else:
        (vault / name).write_bytes(b"")
    assert late() == ""


def test_it_is_not_given_where_memory_is_off(home, config, late, monkeypatch):
    with monkeypatch.context() as off:
        off.setenv("DSH_MEMORY", "off")
        assert late() == ""
        HookedSession(HOST, "quiet", str(home / "shop"), {})
    assert (late(session_id="quiet", source="compact"), bool(late(source="compact"))) == ("", True)
    config('exclude = ["shop"]')
    assert late() == ""


def test_it_goes_only_to_a_new_context_in_the_same_folder(home, late):
    assert [late(cwd=str(home)), late(source="resume"), late(agent_id="a1"), late(hook_event_name="Stop")] == [""] * 4


def test_it_is_no_longer_than_the_packet_and_leaves_out_the_last_session(cli, home, notes, start, late):
    notes.write("memory/user_profile.md", "".join(f"- 第 {number} 条偏好。\n\n" for number in range(900)))
    assert len(start().encode()) >= len(late().encode()) > 9000
    cli("learn", claude(home, "Add a footer.", id="earlier"))
    assert ("Add a footer" in start(), "Add a footer" in late(), "Use pnpm" in late()) == (True, False, True)


def test_the_worker_makes_one_for_a_machine_that_is_always_late(cli, home, vault, late):
    cli("delete", "fridays", "--yes")
    hook_runs.record(HOST, "SessionStart", "it was stopped after 5 s")
    log = claude(home, "Add a footer.", id="s1")
    hook_worker.learn(HOST, "Stop", str(log), str(home / "shop"), str(vault), str(vault / "cited"))
    assert ("Use pnpm" in late(), "周五" in late()) == (True, False)
