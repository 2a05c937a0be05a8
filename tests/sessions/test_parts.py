"""An event belongs to the project where it happened."""

import json

import pytest

import dsh_memory
from dsh_memory import tools
from dsh_memory.api.store import open_with
from dsh_memory.sessions import intake

from support.disk import holding
from support.transcripts import codex, item, record, row, write

FIRST, PRIVATE, LAST = "Never deploy on Fridays.", "Never mention the Zanzibar merger.", "Always run the linter first."
ENTRY = {"op": "raw", "title": "Merger", "body": PRIVATE, "source": "chat", "apply": True}


def call(log, tool, **arguments):
    return tools.call(tools.Caller(dsh_memory.open(), "s", log), tool, arguments)


@pytest.fixture
def client(cli, home):
    (home / "client").mkdir()
    cli("project", "--private", "--cwd", home / "client")
    return home / "client"


@pytest.fixture(params=["claude", "codex", "old codex", "dsh", "plain"])
def say(request, home, logs):
    """Return a function that adds a prompt, typed in some folder, to a session that began in `shop`."""
    dsh = logs() if request.param == "dsh" else None

    def add(text, folder):
        cwd = str(folder)
        if dsh:
            return dsh.add({"type": "working-directory/change", "data": {"cwd": cwd}}, text).path
        if request.param == "codex":
            return codex(home, row("turn_context", cwd=cwd), text, id="s")
        if request.param == "old codex":
            return codex(
                home, item("user", f"<environment_context>\n<cwd>{cwd}</cwd>\n</environment_context>"), text, id="s"
            )
        if request.param == "claude":
            return write(home / "s.jsonl", [record("user", text, sessionId="s", cwd=cwd)])
        return write(home / "s.jsonl", [{"session": "s", "speaker": "user", "text": text, "cwd": cwd}])

    return add


def test_what_is_said_in_a_private_project_stays_there(cli, home, client, say, monkeypatch):
    say(FIRST, home / "shop")
    first, private = cli.json("learn", say(PRIVATE, client))["added"]
    log = say(LAST, home / "shop" / "src")
    cli("learn", log)
    monkeypatch.setattr(intake, "READING", intake.READING + 1)
    cli("learn", log)
    assert (cli.descriptions(), cli.descriptions("--cwd", client)) == ([LAST, FIRST], [PRIVATE])
    assert cli.found("Zanzibar", "--all-projects") == []
    assert "Zanzibar" not in cli("expand", first, "--around", 5).stdout + cli("bootstrap").stdout
    assert cli.json("expand", private, "--cwd", client)["state"] == "verified"
    cli("purge", "--project", "client", "--yes")
    cli("learn", say("Never name Zanzibar at all.", client))
    assert (cli.descriptions(), holding(home / ".local", "Zanzibar")) == ([LAST, FIRST], [])


def test_what_is_said_in_an_excluded_folder_is_not_archived(cli, home, config, say):
    config("exclude = ['~/shop/clients']")
    say(FIRST, home / "shop")
    say(PRIVATE, home / "shop/clients/acme")
    cli("learn", say(LAST, home / "shop"))
    assert (cli.descriptions(), holding(home / ".local", "Zanzibar")) == ([LAST, FIRST], [])


one_host = pytest.mark.parametrize("say", ["claude"], indirect=True)


@one_host
def test_the_endpoint_gets_only_the_public_part(all_tier, cli, home, client, say, model):
    say(FIRST, home / "shop")
    cli("learn", say(PRIVATE, client))
    sent = json.dumps(model.distil_requests)
    assert ("Fridays" in sent, "Zanzibar" in sent) == (True, False)


@one_host
def test_a_private_session_that_looks_into_an_unknown_folder_stays_private(cli, home, client, say):
    say(FIRST, client)
    cli("learn", say(PRIVATE, home / "downloads"))
    assert cli.descriptions("--cwd", client) == [FIRST, PRIVATE]


@one_host
def test_a_log_cut_to_its_last_line_keeps_each_part_where_it_was(cli, home, client, say):
    say(FIRST, home / "shop")
    cli("learn", log := say(PRIVATE, client))
    log.write_text(log.read_text("utf-8").splitlines()[-1] + "\n", "utf-8")
    cli("learn", say(LAST, home / "shop"))
    assert (cli.descriptions(), cli.descriptions("--cwd", client)) == ([LAST, FIRST], [PRIVATE])
    log.write_bytes(b"")
    cli("learn", log)
    log.unlink()
    assert sorted(event["text"] for event in cli.json("session", "s")["events"]) == [LAST, FIRST, PRIVATE]


@pytest.mark.parametrize("say", ["claude", "codex", "dsh"], indirect=True)
@pytest.mark.parametrize("is_archived", [False, True])
def test_the_tools_follow_a_session_into_a_private_project(cli, home, client, say, is_archived):
    cli("remember", PRIVATE, "--name", "merger", "--cwd", client)
    log = say(FIRST, home / "shop")
    if is_archived:
        cli("learn", log, "--index-only")
    say("Look at this one.", client)
    assert PRIVATE in call(log, "memory_read", name="merger")
    assert "is private" in call(log, "memory_write", **ENTRY)["error"]
    say("Back to the shop.", home / "shop")
    assert "proposal" in call(log, "memory_write", **ENTRY)


@one_host
def test_a_session_that_began_in_private_writes_nothing_global_after_leaving(cli, home, client, say, monkeypatch):
    cli("remember", FIRST, "--name", "deploys")
    monkeypatch.chdir(client)
    say(PRIVATE, client)
    log = say("Now the shop.", home / "shop")
    assert FIRST in call(log, "memory_read", name="deploys")
    assert "is private" in call(log, "memory_write", **ENTRY)["error"]


@one_host
def test_the_tools_keep_a_named_project_until_the_session_enters_a_private_one(cli, home, client, say):
    cli("remember", FIRST, "--name", "deploys", "--project", "team")
    cli("remember", LAST, "--name", "deploys", "--cwd", home / "blog")
    store = open_with(None, None, None, "team")[0]
    say(FIRST, home / "shop")
    caller = tools.Caller(store, "s", say("Now the blog.", home / "blog"))
    assert FIRST in tools.call(caller, "memory_read", {"name": "deploys"})
    say(PRIVATE, client)
    assert "is private" in tools.call(caller, "memory_write", ENTRY)["error"]


@one_host
def test_the_tools_are_off_in_an_excluded_folder(home, config, say):
    config("exclude = ['~/shop/clients']")
    say(FIRST, home / "shop")
    assert "memory is off" in call(say(PRIVATE, home / "shop/clients"), "memory_write", **ENTRY)["error"]
