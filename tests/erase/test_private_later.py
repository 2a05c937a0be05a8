"""A project is often made private, or excluded, only after its sessions have been learned."""

import json

import pytest

from support.logs import assistant, shell
from support.repositories import clone, git, repository

WORD = "zanzibarium"
SAID = f"Never mention the {WORD} merger."


@pytest.fixture
def client(home):
    (home / "client").mkdir()
    return home / "client"


def fail(logs, folder):
    error = "zsh: command not found: python"
    return logs("Go.", shell(f"python {WORD}.py", error, 127), shell(f"python3 {WORD}.py"), cwd=str(folder))


def pushed(cli, home):
    git(home, "init", "--bare", "remote.git")
    cli("sync", "--remote", home / "remote.git")
    return git(home / "remote.git", "log", "--all", "--patch")


@pytest.mark.parametrize("is_archived", [False, True])
def test_naming_another_project_takes_no_session_out_of_it(cli, logs, client, model, is_archived):
    cli("project", "--private", "--cwd", client)
    log = logs(SAID, cwd=str(client))
    if is_archived:
        cli("learn", log, "--index-only")
    assert "stays in the private project client" in cli("learn", log, "--project", "shop").stderr
    assert (cli.found(WORD, "--all-projects"), model.distil_requests) == ([], [])
    assert cli.descriptions("--cwd", client) == [SAID]


def test_what_it_proposed_for_every_project_is_then_for_itself(cli, home, logs, client):
    cli("learn", *(fail(logs, client) for _ in range(3)))
    assert [each["project"] for each in cli.json("inbox")] == ["_user"]
    cli("project", "--private", "--cwd", client)
    cli("approve", "--all")
    assert (len(cli.descriptions()), len(cli.descriptions("--cwd", client))) == (0, 1)
    assert WORD not in pushed(cli, home)


@pytest.mark.parametrize("source", ["lesson", "review"])
def test_a_waiting_proposal_that_quotes_it_is_neither_approved_nor_synced(cli, home, logs, client, source):
    if source == "lesson":
        cli("learn", fail(logs, client), fail(logs, client), fail(logs, home / "shop"))
    else:
        for _ in range(3):
            logs("Go.", assistant("Done."), f"No, that's wrong. Don't use {WORD} for dates.", cwd=str(client))
        cli("review", "--propose", "--cwd", client)
    cli("project", "--private", "--cwd", client)
    waiting = cli.json("inbox")
    assert {"has become private" in each["blocked"] for each in waiting} == {True}
    assert "has become private" in cli("approve", waiting[0]["id"], code=1).stderr
    assert WORD not in pushed(cli, home)


def test_the_user_is_told_what_stays_outside(cli, home, logs):
    client = repository(home / "client", "git@example.org:acme/client.git")
    cli("remember", "Text", "--cwd", clone(client, home / "fork", "git@example.org:me/fork.git"))
    [name] = cli.json("learn", logs(SAID, cwd=str(client)))["added"]
    cli("move", name, "--to", "user", "--cwd", client)
    told = cli("project", "--private", "--cwd", client / "src").stderr
    assert f"all of {client.as_posix()}." in told
    assert (f"in every project: {name}." in told, "are not private: fork." in told) == (True, True)


def test_an_excluded_project_reaches_no_other_project_and_no_remote(cli, home, logs, client, config):
    cli("learn", logs(SAID, cwd=str(client)))
    config("exclude = ['~/client']")
    assert (cli.found(WORD, "--all-projects"), cli.descriptions("--cwd", client)) == ([], [SAID])
    assert WORD not in cli("export", "--all-projects").stdout + pushed(cli, home)
    assert "`exclude`" in cli("status", "--cwd", client).stdout
    assert "`exclude`" in cli("project", "--cwd", client).stderr


def test_one_excluded_clone_does_not_hold_its_project_back(cli, home, config):
    url = "git@example.org:me/blog.git"
    blog = repository(home / "blog", url)
    cli("remember", SAID, "--cwd", clone(blog, home / "scratch", url))
    cli("remember", "Text", "--cwd", blog)
    config("exclude = ['~/scratch']")
    assert WORD in pushed(cli, home)


@pytest.mark.parametrize("folder", ["client", "shop/clients"])
def test_what_was_archived_before_an_exclusion_is_not_embedded(cli, home, logs, config, server, folder):
    repository(home / "shop")
    (home / folder).mkdir()
    cli("learn", logs(f"Look at {WORD}.", cwd=str(home / folder)), logs("Look at the cart."))
    server.embed = lambda text: [len(text), 1.0]
    config(f"exclude = ['~/{folder}']\n[semantic]\nmodel = 'scripted'\nurl = '{server.url}/v1'")
    cli("learn")
    sent = json.dumps(server.embedded)
    assert ("cart" in sent, WORD in sent) == (True, False)
