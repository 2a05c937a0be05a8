"""The hook command, as a real process."""

import json
import subprocess
import sys
from datetime import date

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from dsh_memory.api.idle_hook import may_recall
from dsh_memory.base import files
from dsh_memory.recall import trigger

from support.dsh_host import wait_for
from support.transcripts import claude, codex
from support.workers import workers

ASK = "How did we fix the stock deadlock last time?"


def run(data, *arguments):
    done = subprocess.run(
        [sys.executable, "-m", "dsh_memory", "hook", *arguments], input=data, capture_output=True, timeout=30
    )
    assert (done.returncode, done.stderr) == (0, b"")
    return json.loads(done.stdout)["hookSpecificOutput"] if done.stdout else {}


def hook(event, host="claude-code", session_id="s1", **fields):
    output = run(
        json.dumps({"hook_event_name": event, "session_id": session_id, **fields}, ensure_ascii=False).encode(), host
    )
    assert output.get("hookEventName", event) == event
    return output.get("additionalContext", "")


@pytest.fixture(autouse=True)
def settled(home):
    yield
    wait_for(lambda: not workers(home))


@pytest.mark.parametrize("host", ["claude-code", "codex"])
def test_a_session_starts_with_a_packet_that_the_host_will_not_cut(cli, notes, host):
    notes.write(
        "memory/user_profile.md", "".join(f"- 第 {number} 条偏好，写得比较长一些。\n\n" for number in range(900))
    )
    text = hook("SessionStart", host, source="startup")
    assert text.startswith("[vault-bootstrap]")
    assert 9000 < len(text.encode()) <= 10_000
    assert hook("SessionStart", host, source="resume") == ""
    assert hook("SessionStart", host, source="compact") == text
    assert cli.json("status")["hosts"][host]["hooks"]["SessionStart"]


def test_only_what_this_host_reads_is_left_out_of_the_packet(cli, home):
    cli("remember", "Use pnpm.")
    (home / "shop/AGENTS.md").write_text("Use pnpm.", "utf-8")
    assert ["Use pnpm" in hook("SessionStart", host) for host in ("claude-code", "codex")] == [True, False]


def test_a_prompt_about_the_past_brings_each_hit_once_until_compaction(notes):
    notes.day("2020-03-02", Deadlock="The stock deadlock was fixed by locking rows in order.")
    assert hook("UserPromptSubmit", prompt="Look at the stock deadlock.") == ""
    assert "locking rows in order" in hook("UserPromptSubmit", prompt=ASK)
    assert hook("UserPromptSubmit", prompt=ASK) == ""
    hook("SessionStart", source="compact")
    assert "locking rows in order" in hook("UserPromptSubmit", prompt=ASK)


WORDS = """the deploy 2020 3 03-02 march may of in last past two few days week ago night tuesday mid time
上周 昨天 三 月 号 去年 前 ＬＡＳＴ""".split()


@given(st.lists(st.sampled_from(WORDS), max_size=6).map(" ".join))
@example("that’s wrong, the deploy")
def test_the_first_look_never_passes_over_a_prompt_that_calls_for_recall(prompt):
    assert may_recall(prompt) or not trigger.decide(prompt, date(2026, 3, 10)).trigger


def test_a_prompt_with_nothing_to_add_imports_next_to_nothing():
    data = json.dumps({"hook_event_name": "UserPromptSubmit", "prompt": "Add a footer."})
    command = [sys.executable, "-X", "importtime", "-m", "dsh_memory", "hook", "codex"]
    imported = subprocess.run(command, input=data, capture_output=True, encoding="utf-8").stderr
    assert ("serve.hook" in imported, "click" in imported, "msgspec" in imported) == (True, False, False)
    assert "re._parser" not in imported


@pytest.mark.parametrize(("host", "make"), [("claude-code", claude), ("codex", codex)])
def test_a_turn_is_learned_behind_the_hook(cli, home, host, make):
    cli("setup", host)
    assert hook("Stop", host, transcript_path=str(make(home, "Never deploy on Fridays.", id="s1"))) == ""
    assert wait_for(cli.descriptions) == ["Never deploy on Fridays."]


def test_a_session_that_began_with_memory_off_teaches_nothing_later(cli, home, monkeypatch):
    cli("remember", "Use pnpm.")
    monkeypatch.setenv("DSH_MEMORY", "off")
    assert hook("SessionStart", cwd=str(home)) == ""
    monkeypatch.delenv("DSH_MEMORY")
    assert cli.json("learn", claude(home, "Never deploy on Fridays.", id="s1"))["added"] == []


@pytest.mark.parametrize(
    ("data", "arguments", "cause"),
    [
        (b'{"hook_event_name": "Sess', ["codex"], "not a whole JSON object"),
        (b"\xff\xfe\xfd", ["codex"], "not a whole JSON object"),
        (b"", ["claude-code"], "empty"),
        (b'{"hook_event_name": "SessionStart", "cwd": 7}', ["codex"], "unknown shape"),
        (b'{"hook_event_name": "SessionStart"}', ["claude-code", "--loud"], "--loud"),
        (b"{}", [], "needs a host"),
    ],
)
def test_bad_input_is_silent_and_shows_in_status(cli, data, arguments, cause):
    assert run(data, *arguments) == {}
    assert cause in cli.problems()


def test_input_that_never_ends_does_not_hold_the_turn(cli):
    with subprocess.Popen([sys.executable, "-m", "dsh_memory", "hook", "codex"], stdin=subprocess.PIPE) as process:
        assert process.wait(30) == 0
    assert "was stopped after" in cli.problems()


def test_an_unreadable_store_shows_in_status_until_it_is_mended(cli, vault):
    vault.write_bytes(b"A file")
    assert hook("SessionStart", source="compact") == ""
    assert "SessionStart hook failed" in cli.problems()
    vault.unlink()
    assert "Nothing is remembered" in hook("SessionStart", source="compact")
    assert "hook failed" not in cli.problems()


@pytest.mark.usefixtures("all_tier")
def test_a_held_lock_holds_up_no_hook(cli, home, vault):
    cli("setup", "claude-code")
    cli("remember", "The stock deadlock was fixed by locking rows in order.")
    with files.locked(vault / ".dsh-memory/local/write.lock", "testing"):
        assert "locking rows" in hook("SessionStart", source="compact")
        assert "locking rows" in hook("UserPromptSubmit", session_id="s2", prompt=ASK)
        hook("Stop", transcript_path=str(claude(home, "Never deploy on Fridays.", id="s1")))
        assert "(testing)" in wait_for(cli.problems)


@pytest.mark.usefixtures("all_tier")
def test_thirty_sessions_leave_no_process_and_lose_no_turn(cli, home):
    cli("setup", "codex")
    for number in range(30):
        hook("SessionStart", "codex", f"s{number}")
        path = codex(home, f"Never restart service{number}x on a whim{number}.", id=f"s{number}")
        for event in ("Stop", "SessionEnd"):
            hook(event, "codex", f"s{number}", transcript_path=str(path))
    wait_for(lambda: not workers(home), 120)
    found = cli.json("status")
    assert (found["sessions"], found["memories"] + found["inbox"]) == (30, 30)
