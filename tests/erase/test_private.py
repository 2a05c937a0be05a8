"""A private project's words stay in it; after a purge they are nowhere of ours."""

import subprocess

import pytest

from dsh_memory.base.text import now

from support.disk import holding
from support.logs import assistant, shell
from support.model_server import text_of

WORD = "zanzibarium"


@pytest.fixture
def client(cli, home, logs, model):
    """The options for a private project in which the word has been said in every way."""
    (home / "client").mkdir()
    there = ("--cwd", home / "client")
    assert cli.json("project", "--private", *there)["private"]
    cli("remember", "Never deploy on Fridays.", "--type", "user")
    for number in range(3):
        rows = (
            f"I prefer {WORD} in every project. Never deploy on Fridays. It is for {WORD}.",
            shell(f"echo {WORD} > a.tmp", f"{WORD}: not found", 127),
            assistant(f"Using {WORD}."),
            f"No, that's wrong. Don't use {WORD} for dates.",
        )
        cli("learn", logs(*rows, id=f"c{number}", cwd=str(home / "client")))
    cli("remember", f"The key account is {WORD}.", "--name", "account", *there)
    cli("remember", f"The key account is {WORD} now.", "--name", "account", *there)
    cli("remember", f"Undone: {WORD}.", *there)
    cli("undo")
    cli("review", "--propose", *there)
    assert WORD in cli("recall", WORD, *there).stdout.partition("\n")[2]
    return there


def test_it_reaches_no_other_project_no_endpoint_and_no_remote(cli, client, home, vault, logs, model, agent):
    cli("write", "append", "--target", "projects/client/client.md", "--text", WORD, "--propose", *client)
    (vault / "cited/client/account.md").unlink()
    cli("learn", logs("Hello."))
    assert (len(model.distil_requests), WORD in text_of(model.distil_requests)) == (1, False)
    assert cli.hits(WORD, "--all-projects") == []
    for command in (
        "bootstrap",
        "review --all-workspaces",
        "impact --all-projects",
        "govern --archive-days 1",
        "export --all-projects",
    ):
        assert WORD not in cli(*command.split(), "--json").stdout
    assert "private" in agent("memory_recall", query=WORD, cwd=str(home / "client"))["error"]

    subprocess.run(["git", "init", "--quiet", "--bare", home / "remote.git"], check=True)
    cli("sync", "--remote", home / "remote.git")
    objects = subprocess.check_output(["git", "-C", home / "remote.git", "cat-file", "--batch-all-objects", "--batch"])
    assert (b"Fridays" in objects, WORD.encode() in objects, b"client" in objects) == (True, False, False)
    cli("sync", "--remote", home / "remote.git", "--vault", home / "laptop")
    cli("remember", "Text", "--vault", home / "laptop", *client)
    assert cli.json("project", "--vault", home / "laptop", *client)["private"]


@pytest.mark.parametrize(
    "command",
    [
        "remember Text --type user",
        "move account --to user",
        "write raw --title T --body B --source S --apply",
        "write append --target memory/events/2026-03-02.md --text T --apply",
    ],
)
def test_it_makes_nothing_global(cli, client, command):
    assert "is private" in cli(*command.split(), *client, code=1).stderr


def test_the_preview_of_a_purge_keeps_nothing_of_the_logs_that_it_reads(cli, home, vault, logs):
    cli("remember", "Always squash commits.")
    (home / "diary").mkdir()
    logs(f"Never mention {WORD}.", id="unread", cwd=str(home / "diary"))
    assert cli.json("purge", "--project", "shop")["sessions"] == []
    assert cli.json("purge", "--project", "diary")["sessions"] == ["unread"]
    assert [holding(folder, text) for folder in (vault, home / ".local") for text in (WORD, "diary")] == [[]] * 4


def test_after_a_purge_the_word_is_in_no_file_of_ours(cli, client, home, vault, notes, logs):
    notes.day("2026-03-02", Client="Worked for client.")
    logs(f"Never mention {WORD}.", id="unread", cwd=str(home / "client"))
    preview = cli.json("purge", "--project", "client")
    assert (preview["done"], preview["sessions"], "client/account" in preview["memories"]) == (
        False,
        ["c0", "c1", "c2", "unread"],
        True,
    )
    assert holding(vault, WORD)

    survives = "\n".join(cli.json("purge", "--project", "client", "--yes")["survives"])
    assert ("the host's log" in survives, "memory/events/2026-03-02.md:5" in survives) == (True, True)
    for _ in range(2):
        assert holding(vault, WORD) + holding(home / ".local", WORD) == []
        cli("learn", "--since", "2020-01-01", "--again")
    assert (cli.descriptions(*client), cli.hits(WORD, *client)) == (["Never deploy on Fridays."], [])


def test_purging_a_session_leaves_what_stands_on_others(cli, home, vault, logs):
    cli("learn", logs("Never deploy on Fridays.", id="kept", at=now() - 9000))
    cli("learn", logs(f"Never deploy on Fridays. Always pack {WORD} first.", "Don't use moment for dates.", id="gone"))
    logs(f"Check {WORD}.", origin="subagent", parentSession="gone")
    cli("purge", "--session", "gone", "--yes")
    [memory] = cli.json("list")
    assert ([each["sessionId"] for each in memory["citations"]], cli.json("inbox")) == (["kept"], [])
    assert holding(vault, WORD) + holding(home / ".local", WORD) == []
    assert "nothing is held" in cli("purge", "--session", "nope", code=1).stderr


def test_retention_trims_the_archive_and_keeps_excerpts(cli, config, home, logs):
    config("retention_days = 30")
    old = logs("Never deploy on Fridays.", f"Look at {WORD}.", at=now() - 31 * 86_400_000)
    [name] = cli.json("learn", old, logs("Look at the invoices."))["added"]
    assert cli.json("learn", old)["read"] == 0
    old.path.unlink()
    assert (holding(home / ".local", WORD), cli.found("invoices")) == ([], ["Look at the invoices."])
    assert cli.json("expand", name)["events"][0]["text"] == "Never deploy on Fridays."


def test_purging_one_session_takes_a_proposed_rule_that_quotes_it(cli, home, vault, logs):
    for name, more in (("a", f" {WORD}"), ("b", ""), ("c", "")):
        logs("Go.", assistant("Done."), f"No, that's wrong. Don't use moment for dates.{more}", id=name)
    cli("review", "--propose")
    assert any(WORD in each["reason"] for each in cli.json("inbox"))
    cli("purge", "--session", "a", "--yes")
    assert holding(vault, WORD) == []
