"""An erasure takes whole statements, only within their reach, and leaves other memories as they were."""

import json

import pytest

from support.disk import holding
from support.logs import assistant, shell

SAID = "Never mention the Zanzibar merger."
NOT_FOUND = "zsh: command not found: python"


@pytest.fixture
def blog(home):
    (home / "blog").mkdir()
    return "--cwd", home / "blog"


def archived(cli, log):
    log.path.unlink()
    return [event["text"] for event in cli.json("session", log.header["id"])["events"]]


def change(cli, words):
    return next(each["id"] for each in cli.json("history") if words in "; ".join(each["changes"]))


@pytest.mark.parametrize("kind", ["project", "user"])
def test_only_whole_statements_within_reach_are_masked(cli, home, logs, kind):
    said = ["Because pnpm is fast", "Why do we use pnpm?", "Use pnpm."]
    here, there = logs(*said), logs(*said, cwd=str(home / "blog"))
    cli("learn", here, there, "--index-only")
    cli("remember", "Use pnpm", "--name", "a", "--type", kind)
    cli("delete", "a", "--yes")
    masked = [*said[:2], "████████."]
    assert (archived(cli, here), archived(cli, there)) == (masked, masked if kind == "user" else said)


def test_another_projects_proposal_excerpt_and_log_stay(cli, vault, logs, blog):
    said = "Don't use moment for dates."
    cli("learn", logs(f"Always squash commits. {said}", cwd=str(blog[1])))
    cli("remember", said, "--name", "always-squash-commits")
    before = {path: path.read_bytes() for path in holding(vault, "squash") if "shop" not in str(path)}
    cli("delete", "always-squash-commits", "--yes")
    theirs = {path: data for path, data in before.items() if "journal" not in path.parts}
    assert ({path: path.read_bytes() for path in theirs}, len(theirs)) == (theirs, 4)


def test_a_moved_memory_reaches_where_it_has_been(cli, home, vault, logs, blog):
    cli("learn", logs(SAID), logs(assistant(SAID)), logs(assistant(SAID), cwd=str(blog[1])))
    [memory] = cli.json("list")
    cli("move", memory["name"], "--to", "blog")
    assert "no memory named" in cli("delete", memory["name"], "--yes", code=1).stderr
    cli("delete", memory["name"], "--yes", *blog)
    assert holding(vault, "zanzibar") + holding(home / ".local", "zanzibar") == []


@pytest.mark.parametrize("text", ["Because pnpm is fast", "Use pnpm, it is fast"])
def test_undo_restores_another_memorys_wording_whole(cli, text):
    cli("remember", text, "--name", "b")
    cli("remember", "Speed matters", "--name", "b")
    cli("remember", "Use pnpm", "--name", "a")
    cli("delete", "a", "--yes")
    cli("undo", change(cli, "updated b"))
    assert (cli.descriptions(), cli.json("expand", "b")["events"][0]["text"]) == ([text], text)


def test_an_undo_that_would_restore_a_mask_is_refused(cli, vault, notes, home):
    note = "projects/shop/shop.md"
    notes.write(note, f"# shop\n\n{SAID}\n")
    cli("remember", SAID, "--name", "a")
    cli("write", "append", "--target", note, "--text", "More", "--apply")
    appended = cli.json("history")[0]["id"]
    assert f"the line {note}:3" in cli("delete", "a", "--yes").stdout
    assert "have been erased" in cli("undo", appended, code=1).stderr
    assert holding(vault, "zanzibar") == [vault / note]


@pytest.mark.parametrize("second", ["The second", "The first one"])
def test_deleting_a_namesake_leaves_the_moved_memory_and_its_history(cli, blog, second):
    cli("remember", "The first one", "--name", "a")
    cli("move", "a", "--to", "blog")
    cli("remember", second, "--name", "a")
    cli("delete", "a", "--yes")
    cli("undo", change(cli, "moved a"))
    assert (cli.descriptions(), cli.descriptions(*blog)) == (["The first one"], [])
    assert cli.json("expand", "a")["state"] == "verified"
    cli("undo", change(cli, "saved a"))
    assert cli.descriptions() == []


def test_a_purge_leaves_a_memory_that_was_moved_out(cli, blog):
    cli("remember", "The first one", "--name", "a")
    cli("move", "a", "--to", "blog")
    cli("remember", SAID)
    moved = change(cli, "moved a")
    cli("purge", "--project", "shop", "--yes")
    cli("undo", moved, code=1)
    assert (cli.descriptions(*blog), cli.json("expand", "a", *blog)["state"]) == (["The first one"], "verified")


def test_purging_the_session_of_an_undone_citation_leaves_the_memory_its_evidence(cli, logs):
    [name] = cli.json("learn", logs(SAID))["added"]
    cli("learn", logs(SAID, id="later"))
    cli("undo")
    cli("purge", "--session", "later", "--yes")
    found = cli.json("expand", name)
    assert (found["state"], found["events"][0]["text"]) == ("verified", SAID)


def test_a_purge_names_another_projects_memory_with_the_same_words(cli, blog):
    cli("remember", SAID, "--name", "theirs", *blog)
    cli("remember", SAID, "--name", "ours")
    assert "the memory blog/theirs" in cli("purge", "--project", "shop", "--yes").stdout
    assert cli.json("expand", "theirs", *blog)["events"][0]["text"] == SAID


@pytest.mark.parametrize("is_purge", [False, True])
def test_the_history_of_a_project_that_was_joined_is_erased_too(cli, vault, blog, is_purge):
    cli("remember", "The blog has its own.", "--name", "a", *blog)
    for text in (SAID, "Mention the Zanzibar merger on Monday."):
        cli("remember", text, "--name", "a")
    cli("remember", "Wombats sign releases.", "--name", "wombat")
    cli("remember", "Quokkas review docs.", "--name", "quokka")
    cli("undo")
    cli("project", "--same-as", "blog")
    if is_purge:
        cli("purge", "--project", "blog", "--yes")
        assert holding(vault, "quokka") == []
    else:
        cli("delete", "a-shop", "--yes")
        cli("delete", "wombat", "--yes")
        assert cli.descriptions() == ["The blog has its own."]
    assert holding(vault, "zanzibar") + holding(vault, "wombat") == []


def test_a_purge_leaves_what_the_same_session_taught_another_project(cli, home, vault, blog):
    cli("remember", "The blog has its own.", *blog)
    said = {"shop": ["Always squash commits.", "Don't use moment for dates."], "blog": [SAID]}
    rows = ({"session": "s", "speaker": "me", "text": text, "cwd": str(home / to)} for to in said for text in said[to])
    (home / "chat.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows), "utf-8")
    [proposal] = cli.json("learn", home / "chat.jsonl")["proposed"]
    cli("pin", "always-squash-commits")
    cli("purge", "--project", "blog", "--yes")
    cli("undo", change(cli, "pinned"))
    cli("approve", proposal)
    assert (cli.descriptions(), holding(vault, "zanzibar")) == (said["shop"], [])


def test_a_private_projects_memory_is_not_named(cli, blog):
    cli("project", "--private", *blog)
    cli("remember", SAID, "--name", "theirs", *blog)
    cli("remember", SAID, "--name", "ours")
    assert cli.json("delete", "ours", "--yes")["still_in"] == []


def test_a_memory_that_reads_like_a_field_breaks_no_other_file(cli, logs):
    [proposal] = cli.json("learn", logs("Don't use moment for dates."))["proposed"]
    cli("remember", "feedback", "--name", "a")
    cli("delete", "a", "--yes")
    cli("approve", proposal)


def test_undoing_a_remember_after_a_move_is_refused(cli, blog):
    cli("remember", "The first one", "--name", "a")
    cli("move", "a", "--to", "blog")
    assert "now blog/a" in cli("undo", change(cli, "saved a"), code=1).stderr
    assert cli.json("expand", "a", *blog)["state"] == "verified"


def test_undoing_a_move_after_another_makes_no_second_copy(cli):
    cli("remember", "The first one", "--name", "a")
    cli("move", "a", "--to", "user")
    first = cli.json("history")[0]["id"]
    cli("move", "a", "--to", "blog")
    assert "has changed since" in cli("undo", first, code=1).stderr
    cli("undo")
    cli("undo")
    assert cli.descriptions() == ["The first one"]


def test_undoing_a_run_says_only_what_it_took_back(cli, logs):
    [proposal] = cli.json("learn", logs(SAID, "Don't use moment for dates."))["proposed"]
    run = cli.json("history")[0]["id"]
    cli("approve", proposal)
    assert cli.json("undo", run)["changes"] == ["saved never-mention-zanzibar-merger"]
    [proposal] = cli.json("learn", logs("Don't use lodash for arrays."))["proposed"]
    run = cli.json("history")[0]["id"]
    cli("approve", proposal)
    assert "nothing was undone" in cli("undo", run, code=1).stderr


def fail(logs, folder, script):
    return logs("Go.", shell(f"python {script}", NOT_FOUND, 127), shell(f"python3 {script}"), cwd=str(folder))


def test_a_purge_leaves_a_lesson_that_other_sessions_bear_out(cli, home, vault, logs, blog):
    cli("learn", fail(logs, blog[1], "zanzibar.py"), *(fail(logs, home / "shop", "a.py") for _ in range(2)))
    [name] = cli.json("approve", "--all")["saved"]
    assert cli.json("purge", "--project", "blog", "--yes")["trimmed"] == [f"_user/{name}"]
    assert cli.json("expand", name)["state"] == "verified"
    assert holding(vault, "zanzibar") + holding(home / ".local", "zanzibar") == []


def test_a_purged_lesson_leaves_the_same_error_in_other_projects(cli, home, vault, logs, blog):
    cli("learn", *(fail(logs, blog[1], "zanzibar.py") for _ in range(3)))
    [name] = cli.json("approve", "--all")["saved"]
    cli("learn", own := fail(logs, home / "shop", "a.py"))
    assert cli.json("purge", "--project", "blog", "--yes")["memories"] == [f"_user/{name}"]
    assert NOT_FOUND in "".join(archived(cli, own))
    assert holding(vault, "zanzibar") + holding(home / ".local", "zanzibar") == []


@pytest.mark.parametrize("purged", range(3))
def test_a_purge_leaves_a_request_that_other_sessions_made_in_the_same_words(cli, logs, purged):
    said = [logs("Please add a test for it") for _ in range(3)]
    cli("learn", *said)
    [name] = cli.json("approve", "--all")["saved"]
    assert cli.json("purge", "--session", said[purged].header["id"], "--yes")["trimmed"] == [f"shop/{name}"]
    assert archived(cli, said[purged - 1]) == ["Please add a test for it"]


def test_a_purge_takes_a_lesson_that_names_what_only_the_purged_session_ran(cli, home, vault, logs):
    error = "grep: invalid option -- P"
    said = [logs("Go.", shell(f"grep -P x {each}", error, 2), shell(f"grep -E x {each}")) for each in ("elk", "yak")]
    cli("learn", *said)
    cli("approve", "--all")
    [memory] = cli.json("list")
    word, log = next(pair for pair in zip(("x elk", "x yak"), said, strict=True) if pair[0] in memory["body"])
    cli("purge", "--session", log.header["id"], "--yes")
    assert holding(vault, word) + holding(home / ".local", word) == []
