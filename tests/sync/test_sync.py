"""Several machines and one real git remote."""

import itertools
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from contextlib import closing, suppress

import pytest

from dsh_memory.vault import entries, rules

from support.disk import holding, snapshot
from support.writers import FINISHED, Writers

DAY = "2026-03-02"
RAW, NOTE = f"memory/events/{DAY}.raw.md", f"memory/events/{DAY}.md"


def git(folder, *arguments):
    identity = ("-c", "user.name=t", "-c", "user.email=t@example.org")
    return subprocess.run(["git", "-C", folder, *identity, *arguments], check=True, capture_output=True).stdout


@pytest.fixture
def remote(home):
    git(home, "init", "--bare", "remote.git")
    return home / "remote.git"


class Machine:
    def __init__(self, cli, root, remote):
        self.cli, self.root, self.remote = cli, root, remote

    def __call__(self, *arguments, **how):
        return self.cli.json(*arguments, "--vault", self.root, **how)

    def sync(self):
        return self("sync", "--remote", self.remote)

    def entry(self, body):
        self("write", "raw", "--title", "Same title", "--body", body, "--source", "t", "--date", DAY, "--apply")

    def append(self, target, text):
        self("write", "append", "--target", target, "--text", text, "--apply")

    def read(self, name):
        return (self.root / name).read_text("utf-8")

    def bodies(self, *arguments):
        return {each["name"]: each["body"] for each in self("list", *arguments)}

    def files(self):
        found = {path.relative_to(self.root).as_posix(): data for path, data in snapshot(self.root).items()}
        return {name: data for name, data in found.items() if not name.startswith((".dsh-memory/local", ".git/"))}


@pytest.fixture
def machines(cli, home, remote):
    return [Machine(cli, home / name, remote) for name in "abc"]


def settle(*machines):
    for machine in (*machines, *machines[:-1]):
        machine.sync()
    assert all(machine.files() == machines[0].files() for machine in machines)


def checkout(home, folder, origin):
    (home / folder).mkdir(parents=True)
    git(home / folder, "init")
    git(home / folder, "remote", "add", "origin", origin)
    return "--cwd", home / folder


def test_a_memory_travels_with_its_evidence_and_local_state_does_not(cli, machines, logs, remote):
    a, b, _ = machines
    log = logs("Never deploy on Fridays.")
    [name] = a("learn", log)["added"]
    a.sync()
    log.path.unlink()
    b.sync()
    assert b("expand", name)["events"][0]["text"] == "Never deploy on Fridays."
    assert b("sync") == {"remote": str(remote), "pulled": [], "pushed": [], "proposed": [], "skipped": [], "erased": []}
    assert b"local" not in git(remote, "ls-tree", "-r", "--name-only", "HEAD")


def test_what_both_sides_added_is_merged_whole(machines):
    a, b, _ = machines
    a.append("memory/rules.md", "1. ⏱×0 Squash.")
    settle(a, b)
    for machine, word in ((a, "Alpha"), (b, "Beta")):
        machine.entry(f"Shared first line\n{word}")
        machine.append(NOTE, f"## {word}\n\nShared line")
        machine("rule", "cite", "1", "--apply")
    settle(a, b)
    assert [each.body for each in entries.parse(a.read(RAW)) if each.is_intact] == [
        "Shared first line\nAlpha",
        "Shared first line\nBeta",
    ]
    assert a.read(NOTE) == f"# {DAY}\n\n## Alpha\n\nShared line\n\n## Beta\n\nShared line\n"
    assert [(each.id, each.count) for each in rules.parse(a.read("memory/rules-core.md"))] == [("1", 2)]
    for machine, word in ((a, "Alpha"), (b, "Beta")):
        machine.append("memory/rules.md", f"2. ⏱×0 {word}")
    settle(a, b)
    assert [(each.id, each.text) for each in rules.parse(a.read("memory/rules.md"))][1:] == [
        ("2", "Alpha"),
        ("3", "Beta"),
    ]


@pytest.mark.parametrize("order", [1, -1])
def test_the_later_wording_wins_and_the_other_waits(machines, order):
    a, b, _ = machines
    a("remember", "Port 1", "--name", "port")
    settle(a, b)
    a("remember", "Port 2", "--name", "port")
    b("remember", "Port 3", "--name", "port")
    settle(*[a, b][::order])
    [item] = a("inbox")
    assert (a.bodies(), "-Port 3\n+Port 2" in item["diff"]) == ({"port": "Port 3"}, True)
    a("approve", item["id"])
    assert a("expand", "port")["state"] == "verified"


@pytest.mark.usefixtures("all_tier")
@pytest.mark.parametrize("order", [1, -1])
def test_a_deletion_stays_deleted(machines, order):
    a, b, c = machines
    for name in ("pinned", "reworded", "untouched"):
        a("remember", f"The first {name} wording", "--name", name)
    settle(a, b, c)
    for name in ("pinned", "reworded", "untouched"):
        a("delete", name, "--yes")
    b("pin", "pinned")
    b("remember", "A second wording", "--name", "reworded")
    for machine in [a, b, c][::order]:  # Each records what it has masked, which takes a round of its own.
        machine.sync()
    settle(*[a, b, c][::order])
    assert (c.bodies(), [item["quote"] for item in c("inbox")]) == ({}, ["A second wording"])
    assert b"The first" not in b"".join(c.files().values())


def test_projects_are_told_apart_and_recognised_by_identity(home, machines):
    a, b, _ = machines
    work, side = (
        checkout(home, "1/api", "git@example.org:work/api.git"),
        checkout(home, "2/api", "https://example.org/side/api"),
    )
    work_elsewhere = checkout(home, "3/backend", "https://example.org/work/api")
    a("remember", "Of work", "--name", "x", *work)
    b("remember", "Of the side", "--name", "x", *side)
    b("remember", "Also of work", "--name", "y", *work_elsewhere)
    settle(a, b)
    for machine in (a, b):
        assert machine.bodies(*work) == machine.bodies(*work_elsewhere) == {"x": "Of work", "y": "Also of work"}
        assert machine.bodies(*side) == {"x": "Of the side"}


def test_an_unreachable_remote_changes_nothing(cli, home, machines):
    a = machines[0]
    a("remember", "Kept")
    a.sync()
    before = a.files()
    [line] = cli("sync", "--vault", a.root, "--remote", home / "gone", code=1).stderr.splitlines()
    assert (line.startswith("Error: cannot sync with"), line.endswith("Nothing was changed"), a.files()) == (
        True,
        True,
        before,
    )
    assert a("sync")["remote"] == str(a.remote)
    cli("sync", "--remote=--upload-pack=touch x", code=1)
    assert sorted(path.name for path in home.rglob("x")) == []


def test_a_secret_is_not_pushed(cli, machines, remote):
    a = machines[0]
    a.append(NOTE, "Fine")
    (a.root / NOTE).write_text("Fine\ntoken: ghp_" + "a1B2" * 9, "utf-8")
    assert f"secret in {NOTE}:2" in cli("sync", "--vault", a.root, "--remote", remote, code=1).stderr
    assert git(remote, "for-each-ref") == b""
    assert NOTE in a("sync", "--allow", NOTE)["pushed"]


def test_it_says_what_to_do_about_memories_outside_and_a_newer_remote(cli, home, machines, remote):
    a, b, _ = machines
    assert "Move that folder" in cli("sync", "--remote", remote, "--home", home / "elsewhere", code=1).stderr
    a.sync()
    git(home, "clone", remote, "newer")
    (home / "newer/.dsh-memory/format").write_bytes(b"99\n")
    git(home / "newer", "commit", "-am", "Upgrade")
    git(home / "newer", "push")
    assert "format 99" in cli("sync", "--vault", b.root, "--remote", remote, code=1).stderr


def test_in_a_clone_with_autocrlf_only_our_folders_are_touched(cli, home, machines, remote, logs):
    a, b, _ = machines
    (home / ".gitconfig").write_text("[core]\nautocrlf = true\n", "utf-8")
    [name] = a("learn", logs("Never deploy on Fridays."))["added"]
    a.entry("One\nTwo")
    a.sync()
    git(home, "clone", remote, "b")
    assert b"\r\n" in (b.root / RAW).read_bytes()
    (b.root / "Diary.md").write_bytes(b"Mine\n")
    git(b.root, "add", "Diary.md")
    b.entry("Three")
    assert b("sync")["pushed"] == [RAW]
    assert git(b.root, "status", "--short") == b"A  Diary.md\n"
    assert b"Diary" not in git(remote, "ls-tree", "-r", "HEAD")
    a.sync()
    for machine in (a, b):
        assert [each.is_intact for each in entries.parse(machine.read(RAW)) if each.header] == [True, True]
        assert machine("expand", name)["state"] == "verified"


@pytest.mark.skipif(sys.platform != "linux", reason="needs a disk that can hold such names")
def test_a_name_that_another_system_cannot_hold_stays_behind(machines):
    a = machines[0]
    a.append("projects/x/Note.md", "One")
    a.append("projects/X/note.md", "Two")
    assert a.read("projects/x/Note.md").split()[-2:] == ["One", "Two"]
    for name in ("note.md", "a:b.md", "CON.md"):
        (a.root / "projects/x" / name).write_bytes(b"By hand\n")
    assert len(a.sync()["skipped"]) == 3


@pytest.mark.usefixtures("all_tier")
@pytest.mark.skipif(sys.platform == "win32", reason="needs fork and signals")
def test_three_machines_with_random_changes_and_kills_end_identical(machines, remote):
    chance, writers, told, citations, killed = random.Random(7), Writers(), [], 0, 0
    machines[0].append("memory/rules.md", "1. ⏱×0 Squash.")
    settle(*machines)
    for number in range(90):
        machine, word = chance.choice(machines), f"w{number}w"
        match chance.choice(["remember", "entry", "note", "cite", "sync", "kill", "kill"]):
            case "remember":
                machine("remember", word, "--name", f"n{chance.randrange(4)}")
            case "entry":
                machine.entry(word)
            case "note":
                machine.append(NOTE, f"- {word}")
            case "cite":
                machine("rule", "cite", "1", "--apply")
                citations += 1
                continue
            case "sync":
                machine.sync()
                continue
            case "kill":
                command = ("sync", "--vault", machine.root)
                if number % 2:
                    killed += bool(writers.run(command, step=chance.randrange(70)))
                else:
                    pid = writers.start(command)
                    time.sleep(chance.uniform(0, 0.15))
                    with suppress(ProcessLookupError):
                        os.kill(pid, signal.SIGKILL)
                    killed += bool(writers.wait())
                continue
        told.append(word)
    writers.close()
    settle(*machines)
    everything = b"".join(machines[0].files().values()).decode()
    assert ([word for word in told if word not in everything], "<<<<<<<" in everything, killed > 5) == ([], False, True)
    assert rules.parse(machines[0].read("memory/rules.md"))[0].count == citations
    notes_and_entries = (machines[0].read(NOTE) + machines[0].read(RAW)).split()
    assert max(map(notes_and_entries.count, told)) == 1
    assert all(each.is_intact for each in entries.parse(machines[0].read(RAW)) if each.header)


@pytest.mark.usefixtures("all_tier")
@pytest.mark.parametrize("lagging_first", [False, True])
def test_a_new_remote_does_not_bring_back_what_was_deleted(home, machines, lagging_first):
    a, b, _ = machines
    a("remember", "Wombats sign the releases.", "--name", "wombat")
    a("remember", "Quokkas review the docs.", "--name", "quokka")
    settle(a, b)
    a("delete", "wombat", "--yes")
    git(home, "init", "--bare", "new.git")
    a.remote = b.remote = home / "new.git"
    for machine in (b, a, b) if lagging_first else (a, b, a):
        machine.sync()
    for machine in (a, b):
        assert [*machine.bodies()] == ["quokka"]
        assert not any(b"Wombats" in data for data in machine.files().values())
    assert (b"Wombats" in git(a.remote, "log", "--all", "-p")) == lagging_first
    a("remember", "Wombats sign the releases.", "--name", "wombat")
    settle(a, b)
    assert sorted(b.bodies()) == ["quokka", "wombat"]


@pytest.mark.usefixtures("all_tier")
def test_a_memory_that_was_moved_and_then_erased_does_not_reach_a_new_remote(home, machines):
    a, b, _ = machines
    blog = checkout(home, "blog", "git@example.org:me/blog.git")
    a("remember", "Posts are in Markdown.", *blog)
    a("remember", "Wombats sign the releases.", "--name", "wombat")
    a("remember", "Quokkas review the docs.")
    settle(a, b)
    a("move", "wombat", "--to", "blog")
    a("purge", "--project", "shop", "--yes")  # The history forgets where it came from.
    a("delete", "wombat", "--yes", *blog)
    git(home, "init", "--bare", "new.git")
    a.remote = b.remote = home / "new.git"
    a.sync()
    b.sync()
    assert b.bodies() == {}
    assert b"Wombats" not in git(a.remote, "log", "--all", "-p")


@pytest.mark.usefixtures("all_tier")
@pytest.mark.parametrize("is_remote_new", [False, True])
def test_a_deleted_memory_is_not_merged_into_the_one_that_took_its_name(home, machines, is_remote_new):
    a, b, _ = machines
    a("remember", "Wombats sign the releases.", "--name", "signer")
    settle(a, b)
    b("pin", "signer")
    a("delete", "signer", "--yes")
    a("remember", "Quokkas check the tags.", "--name", "signer")
    if is_remote_new:
        git(home, "init", "--bare", "new.git")
        a.remote = b.remote = home / "new.git"
    settle(a, b)
    assert b.bodies() == {"signer": "Quokkas check the tags."}
    assert [name for name, data in b.files().items() if b"Wombats" in data] == []


@pytest.mark.usefixtures("all_tier")
@pytest.mark.parametrize("lagging_first", [False, True])
def test_a_new_remote_does_not_take_back_a_move_an_undo_or_a_rewording(home, machines, lagging_first):
    a, b, _ = machines
    blog = checkout(home, "blog", "git@example.org:me/blog.git")
    a("remember", "Posts are in Markdown.", "--name", "posts", *blog)
    a("remember", "Wombats sign the releases.", "--name", "moved")
    a("remember", "Quokkas review the docs.", "--name", "reworded")
    a("remember", "Numbats run the tests.", "--name", "restored")
    a("remember", "Bilbies run the tests.", "--name", "restored")
    a("remember", "Dingos write the changelog.", "--name", "undone")
    settle(a, b)
    a("undo")
    a("undo")
    a.sync()
    a("move", "moved", "--to", "blog")
    a("remember", "Possums review the docs.", "--name", "reworded")
    b("remember", "Echidnas answer the tickets.", "--name", "unsynced")
    due = a.bodies() | {"unsynced": "Echidnas answer the tickets."}
    git(home, "init", "--bare", "new.git")
    a.remote = b.remote = home / "new.git"
    settle(*((b, a) if lagging_first else (a, b)), b)
    assert b.bodies() == due
    assert sorted(due) == ["restored", "reworded", "unsynced"]
    assert sorted(b.bodies(*blog)) == ["moved", "posts"]
    b("move", "moved", "--to", "shop", *blog)  # Once every machine has joined, an old version may come back.
    settle(b, a)
    assert "moved" in a.bodies()


@pytest.mark.usefixtures("all_tier")
@pytest.mark.parametrize("lagging_first", [False, True])
@pytest.mark.parametrize("erasure", [("delete", "never-use-wombats"), ("purge", "--project", "shop")])
def test_a_new_remote_does_not_bring_back_an_erased_name_in_the_log(home, logs, machines, erasure, lagging_first):
    a, b, _ = machines
    assert a("learn", logs("From now on never use wombats."))["added"] == ["never-use-wombats"]
    settle(a, b)
    a(*erasure, "--yes")
    git(home, "init", "--bare", "new.git")
    a.remote = b.remote = home / "new.git"
    for machine in (b, a, b) if lagging_first else (a, b, a):
        machine.sync()
    assert [name for each in (a, b) for name, data in each.files().items() if b"wombats" in data] == []


SAID = "Never mention the Zanzibar merger."


def delete_elsewhere(a, b, logs):
    """Learn a memory on `a`, push its deletion from `b`, and return its name."""
    [name] = a("learn", logs(SAID, "Look at the cart."))["added"]
    a("pin", name)
    settle(a, b)
    b("delete", name, "--yes")
    b.sync()
    return name


def test_a_delete_on_one_machine_masks_the_archive_and_history_of_the_other(all_tier, machines, home, logs):
    a, b, _ = machines
    name = delete_elsewhere(a, b, logs)
    assert a.sync()["erased"] == [name]
    assert holding(a.root, "zanzibar") + holding(home / ".local", "zanzibar") == []
    assert a("recall", "cart")["hits"]
    settle(a, b)


def test_a_new_wording_outlasts_a_delete_although_it_repeats_the_old_one(all_tier, machines):
    a, b, c = machines
    a("remember", SAID, "--name", "merger")
    settle(a, b, c)
    b("delete", "merger", "--yes")
    a("remember", f"{SAID} Not even to Legal.", "--name", "merger")
    settle(b, a, c)
    assert "Not even to Legal." in c("inbox")[0]["diff"]


def test_a_purge_takes_from_the_remote_what_a_project_pushed_before_it_was_private(all_tier, machines, logs, remote):
    a, b, _ = machines
    a("learn", logs(SAID))
    settle(a, b)
    a("project", "--private")
    a("purge", "--project", "shop", "--yes")
    a.sync()
    b.sync()
    assert holding(a.root, "zanzibar") + holding(b.root, "zanzibar") == []


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork and signals")
def test_any_command_masks_what_a_killed_sync_had_removed(all_tier, machines, home, logs):
    a, b, _ = machines
    name = delete_elsewhere(a, b, logs)
    folders = [each for each in (a.root, home / ".local", home / "Library") if each.exists()]
    for folder in folders:
        shutil.copytree(folder, f"{folder}.saved")
    outcomes = []
    with closing(Writers()) as writers:
        for step in itertools.count(0, 11):
            for folder in folders:
                shutil.rmtree(folder)
                shutil.copytree(f"{folder}.saved", folder)
            if writers.run(("sync", "--vault", a.root), step=step) == FINISHED:
                break
            (a.root / "memory/.vault.lock").unlink(missing_ok=True)  # As if the wait for an empty one were over.
            outcomes.append(name in a.bodies())
            if outcomes[-1]:
                a.sync()
            assert [path for folder in folders for path in holding(folder, "zanzibar")] == [], f"step {step}"
    assert {*outcomes} == {True, False}
