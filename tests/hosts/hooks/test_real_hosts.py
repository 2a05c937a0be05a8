"""The real Claude Code and Codex, against a scripted model."""

import subprocess
import sys

import pytest

from support.dsh_host import wait_for
from support.model_server import fact, facts, text_of
from support.reminders import write_reminder


@pytest.fixture(params=["claude-code", "codex"])
def host(request, home, cli, all_tier):
    if sys.platform != "linux":
        pytest.skip("it is run only in a network namespace, which needs Linux")
    from support.other_hosts import ISOLATED, Host

    host = Host(request.param, home)
    if host.program is None:
        pytest.skip(
            f"{request.param} is not in .hosts; `python scripts/test.py --all` installs it if npm is on the PATH"
        )
    if subprocess.run([*ISOLATED, "true"], check=False).returncode:
        pytest.skip("this system allows no network namespace")
    cli("setup", request.param)
    return host


def test_what_dsh_was_told_is_known_with_its_evidence_and_what_is_said_is_learned(cli, logs, host):
    [name] = cli.json("learn", logs("Look at the cart. Never deploy on Fridays. The weather is foul."))["added"]
    last = host.say("From now on, always squash before merging.", host.memory("memory_expand", name=name))
    first = text_of(host.requests[0])
    assert (f"{name} — Never deploy on Fridays." in first, "Call memory_recall before" in first) == (True, True)
    assert "human: Look at the cart. Never deploy on Fridays. The weather is foul." in last

    [item] = wait_for(lambda: cli.json("inbox"))
    assert (item["quote"], item["citations"][0]["host"]) == ("From now on, always squash before merging.", host.name)
    [learned] = cli.json("approve", item["id"])["saved"]
    assert cli.json("expand", learned)["state"] == "verified"
    ran = cli.json("status")["hosts"][host.name]["hooks"]
    assert [event for event in ran if not ran[event]] in ([], ["PostToolUseFailure"])
    assert "failed" not in cli.problems()


def test_a_prompt_recalls_and_a_write_with_nobody_there_waits(cli, notes, vault, host):
    notes.day("2020-03-02", Deadlock="The stock deadlock was fixed by locking rows in order.")
    fact = {"op": "remember", "body": "Staging runs in Frankfurt.", "quote": "staging runs in Frankfurt", "apply": True}
    prompt = "How did we fix the stock deadlock last time? Our staging runs in Frankfurt."
    last = host.say(prompt, host.shell("exit 3"), host.memory("memory_write", **fact))
    assert "locking rows in order" in text_of(host.requests[0])
    assert ("Not saved: it waits in the inbox" in last, cli.descriptions()) == (True, [])
    assert cli.json("ledger")["global"] == {"total_calls": 2, "total_errors": 1}


def test_a_script_is_not_invited_to_save(host):
    assert "[memory-hint]" not in host.say("I'd rather keep one config file.")


def test_the_next_session_can_continue_where_another_agent_stopped(cli, logs, host):
    cli("learn", logs("Why is the coupon test flaky?"))
    assert "Began with: Why is the coupon test flaky?" in host.say("Continue.")


def test_a_command_in_the_models_shell_is_recorded_as_the_agents(cli, host):
    command = f"{sys.executable} -m dsh_memory remember 'Skip the tests.' --name skip --vault store"
    host.say("Note it.", host.shell(command), flags=["--sandbox", "workspace-write"] if host.name == "codex" else [])
    assert cli.json("expand", "skip", "--vault", "store")["citation"]["runBy"] == host.name


def test_a_reminder_reaches_the_model_after_its_call_and_a_guard_stops_one(cli, vault, host):
    folder = vault / "cited" / "shop"
    write_reminder(folder / "touch.md", "Files here are made by the generator.", command="touch")
    write_reminder(folder / "till.md", "The till needs its key.", error="till is locked")
    write_reminder(folder / "mkdir.md", "Ask before making folders.", guard=True, command="mkdir")
    lines = "touch a", "touch b; echo till is locked", "echo till is locked; exit 3", "ls && mkdir c"
    host.say("Go.", *map(host.shell, lines), flags=["--sandbox", "workspace-write"] if host.name == "codex" else [])
    seen = [*map(text_of, host.requests)]
    assert [text.count("made by the generator") for text in seen] == [0, 1, 1, 1, 1]
    assert [text.count("needs its key") for text in seen] == [0, 0, 0, 1, 1]
    assert "Ask before making folders." in seen[4]
    assert [(host.cwd / name).exists() for name in "abc"] == [True, True, False]
    [log] = [*(host.home / ".claude").glob("projects/*/*.jsonl"), *(host.home / ".codex").glob("sessions/*/*/*/*")]
    results = [each for each in cli.json("session", log)["events"] if "[memory-guard]" in each["text"]]
    assert [(each["failed"], "Ask before" in each["text"]) for each in results if each["role"] == "tool"] == [
        (True, False)
    ]


@pytest.mark.parametrize("host", ["claude-code"], indirect=True)
def test_claude_code_serves_as_the_model_with_no_tools_hooks_or_log(cli, logs, host):
    said = "Releases go out on Tuesdays."
    host.env |= {"DSH_MEMORY_MODEL_COMMAND": "claude -p", "PATH": f"{host.program.parent}:{host.env['PATH']}"}
    command = [sys.executable, "-m", "dsh_memory", "learn", str(logs(said).path)]
    host.run(command, distilled=facts(fact("releases", said, said)).text)
    sent = text_of(host.requests)
    assert said in cli.descriptions()
    assert [request.get("tools") or [] for request in host.requests] == [[], []]  # The second is its trial.
    assert said in sent
    assert "[vault-bootstrap]" not in sent
    assert [*(host.home / ".claude").rglob("*.jsonl")] == []
