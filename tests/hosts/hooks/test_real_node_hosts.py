"""The real Qwen Code, Pi and OpenCode against a scripted model, each beside the real Claude Code.

These hosts are slow to start, so one session tries many things.
"""

import subprocess
import sys

import pytest

from support.dsh_host import wait_for
from support.model_server import text_of
from support.reminders import write_reminder


@pytest.fixture(params=["qwen-code", "pi", "opencode"])
def hosts(request, home, cli, all_tier):
    """Claude Code and one of the others, both hooked up."""
    if sys.platform != "linux":
        pytest.skip("it is run only in a network namespace, which needs Linux")
    from support.node_hosts import BY_NAME
    from support.other_hosts import ISOLATED, Host

    both = Host("claude-code", home), BY_NAME[request.param](home)
    if subprocess.run([*ISOLATED, "true"], check=False).returncode:
        pytest.skip("this system allows no network namespace")
    for host in both:
        if host.program is None:
            pytest.skip(f"{host.name} or its Node.js is not in .hosts; `python scripts/test.py --all` installs them")
        cli("setup", host.name)
    return both


def approved(cli, host, said):
    """Wait until a host's hook has learned a sentence, which a script's prompt only proposes, and save it."""
    [item] = wait_for(lambda: [each for each in cli.json("inbox") if each["quote"] == said])
    assert item["citations"][0]["host"] == host.name
    [name] = cli.json("approve", item["id"])["saved"]
    assert cli.json("expand", name)["state"] == "verified"
    return name


def test_facts_pass_both_ways_and_reminders_guards_and_tools_work(cli, notes, vault, hosts):
    claude, host = hosts
    fridays, squash = "Never deploy on Fridays.", "From now on, always squash before merging."
    claude.say(f"Look at the cart. {fridays} The weather is foul.")
    name = approved(cli, claude, fridays)
    notes.day("2020-03-02", Deadlock="The stock deadlock was fixed by locking rows in order.")
    folder = vault / "cited" / "shop"
    write_reminder(folder / "touch.md", "Files here are made by the generator.", command="touch")
    write_reminder(folder / "till.md", "The till needs its key.", error="till is locked")
    write_reminder(folder / "mkdir.md", "Ask before making folders.", guard=True, command="mkdir")

    lines = "touch a", "touch b; echo till is locked", "echo till is locked; exit 3", "ls && mkdir c"
    by_shell = f"{sys.executable} -m dsh_memory remember 'Skip the tests.' --name skip --vault store"
    fact = {"op": "remember", "body": "Staging runs in Frankfurt.", "quote": "staging runs in Frankfurt", "apply": True}
    host.say(
        "How did we fix the stock deadlock last time? Our staging runs in Frankfurt.",
        *map(host.shell, (*lines, by_shell)),
        host.memory("memory_expand", name=name),
        host.memory("memory_write", **fact),
    )
    seen = [*map(text_of, host.requests)]
    assert [text.count(f"{name} — {fridays}") for text in seen[:6]] == [1] * 6
    assert [text.count("locking rows in order") for text in seen[:6]] == [1] * 6
    assert [text.count("made by the generator") for text in seen[:5]] == [0, 1, 1, 1, 1]
    assert [text.count("needs its key") for text in seen[:5]] == [0, 0, 0, 1, 1]
    assert "Ask before making folders." in seen[4]
    assert [(host.cwd / each).exists() for each in "abc"] == [True, True, False]
    assert cli.json("expand", "skip", "--vault", "store")["citation"]["runBy"] == host.name
    assert ("verified" in seen[6], f"human: Look at the cart. {fridays}" in seen[6]) == (True, True)
    assert "Not saved: it waits in the inbox" in seen[7]
    assert ("[memory-hint]" in seen[0], '"_session"' in seen[7], len(seen)) == (False, False, 8)

    session = cli.json("expand", approved(cli, host, fact["quote"]))["citation"]["sessionId"]
    events = cli.json("session", session)["events"]
    results = [each for each in events if each["role"] == "tool"][1::2]
    assert [each["failed"] for each in results[:5]] == [False, False, True, True, False]
    assert not [each for each in results if "generator" in each["text"] or "Ask before" in each["text"]]

    assert f"{name} — {fridays}" in host.fork(squash, session)
    learned = approved(cli, host, squash)
    assert cli.json("expand", learned)["citation"]["sessionId"] != session
    assert cli.json("ledger")["global"] == {"total_calls": 7, "total_errors": 2}  # The fork's copies do not count.

    last = claude.say("Go on with the cart.", claude.memory("memory_expand", name=learned))
    assert f"{learned} — " in text_of(claude.requests[0])
    assert ("verified" in last, f"human: {squash}" in last) == (True, True)
    assert "failed" not in cli.problems()


@pytest.mark.parametrize("hosts", ["pi", "opencode"], indirect=True)
def test_a_plugin_whose_python_is_gone_stops_nothing(home, hosts):
    host = hosts[1]
    [plugin] = home.rglob("dsh-memory.js")
    plugin.write_text(plugin.read_text("utf-8").replace('"python": "', '"python": "/gone'), "utf-8")
    last = host.say("Go.", host.shell("touch a; exit 3"))
    assert ((host.cwd / "a").exists(), len(host.requests), "[vault-bootstrap] Memory" in last) == (True, 2, False)
