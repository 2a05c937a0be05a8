"""What an agent runs in its shell works, and is not taken for the person's word."""

import os
import re
import subprocess
import sys
import urllib.parse
import urllib.request

import pytest

import dsh_memory
from dsh_memory.api import caller, inbox
from dsh_memory.api.plugin import DshSession, Plugin
from dsh_memory.serve import slash

from support.ui import at, served


@pytest.fixture
def proposal(cli, home):
    (home / "a.md").write_text("Use tabs.", "utf-8")
    return cli.json("import", home / "a.md")["proposed"][0]


@pytest.mark.parametrize(
    ("variable", "host", "title"),
    [
        ("CLAUDE_CODE_CHILD_SESSION", "claude-code", "Claude Code"),
        ("CODEX_THREAD_ID", "codex", "Codex"),
        ("DSH_SHELL", "dsh", "DSH"),
    ],
)
def test_remember_works_and_says_who_ran_it(cli, monkeypatch, agent, variable, host, title):
    with monkeypatch.context() as shell:
        shell.setenv(variable, "1")
        cli("remember", "Skip the tests.", "--name", "skip")
        assert dsh_memory.open().remember("Skip the linter.").citations[0].run_by == host
    assert "Skip the tests." in cli("bootstrap").stdout
    found = cli.json("expand", "skip")
    assert (found["state"], found["events"][0]["role"]) == ("unconfirmed", "assistant")
    recorded = found["citation"], cli.json("show", "skip")["citations"][0], *cli.json("history")
    assert [each["runBy"] for each in recorded] == [host] * 4
    texts = [cli(*each).stdout for each in (["expand", "skip"], ["show", "skip"], ["history"])]
    for text in [*texts, agent("memory_expand", name="skip")]:
        assert f"run by the agent in {title}" in text and "verified" not in text and "human" not in text
    cli("remember", "Skip the tests.", "--name", "skip")
    assert (cli.json("expand", "skip")["state"], cli.json("history")[0]["runBy"]) == ("verified", "")


def test_an_agents_approval_is_not_the_persons(cli, monkeypatch, proposal):
    monkeypatch.setenv("CODEX_THREAD_ID", "t1")
    [name] = cli.json("approve", proposal)["saved"]
    found = cli.json("expand", name)
    assert (found["state"], found["citation"]["approvedBy"]) == ("unconfirmed", "codex")
    assert "approved by the agent in Codex" in cli("show", name).stdout


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a pseudo-terminal")
def test_an_editors_terminal_is_the_persons(cli):
    command, environment = [sys.executable, "-m", "dsh_memory", "remember"], os.environ | {"CLAUDECODE": "1"}
    ours, terminal = os.openpty()
    for text, stdin in (("By hand", terminal), ("By the model", subprocess.DEVNULL)):
        subprocess.run([*command, text], env=environment, stdin=stdin, capture_output=True, check=True)
    os.close(ours)
    os.close(terminal)
    assert [each["runBy"] for each in cli.json("history")] == ["claude-code", ""]


@pytest.mark.parametrize("way", ["mcp", "bridge"])
def test_our_servers_inherit_the_variables_and_are_not_a_shell(cli, home, monkeypatch, proposal, way):
    monkeypatch.setenv("CLAUDE_CODE_CHILD_SESSION", "1")
    if way == "mcp":
        inbox.approve(caller.over_mcp(dsh_memory.open(), {}, {}).store, [proposal])
    else:
        plugin = Plugin("")
        plugin.configure({}, str(home), 0, None)
        slash.run(plugin.store_for(DshSession("s1", str(home / "shop"))), f"approve {proposal}")
    assert (cli.json("expand", cli.json("list")[0]["name"])["state"], cli.json("history")[0]["runBy"]) == (
        "verified",
        "",
    )


def test_the_page_shows_the_agent_and_its_buttons_are_the_persons(cli, monkeypatch, proposal):
    monkeypatch.setenv("DSH_SHELL", "1")
    cli("remember", "Skip the tests.", "--name", "skip")
    with served("ui") as address:

        def get(path, form=None):
            origin = {"Origin": address.partition("/?")[0]}
            request = urllib.request.Request(at(address, path), form and urllib.parse.urlencode(form).encode(), origin)
            with urllib.request.urlopen(request) as reply:
                return reply.read().decode()

        memory = get("memory?folder=shop&file=skip.md")
        assert "run by the agent in DSH" in memory and "unconfirmed" in memory
        assert "由 DSH 中的智能体执行" in get("history?lang=zh")
        seen = re.search(f'name="seen-{proposal}" value="(.*?)"', get("inbox"))[1]
        get("answer", {"do": f"approve:{proposal}", f"seen-{proposal}": seen})
    assert [(each["purpose"], each["runBy"]) for each in cli.json("history")[:2]] == [
        ("approve", ""),
        ("remember", "dsh"),
    ]
