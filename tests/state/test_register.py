"""The register of state is complete, is true, and is the one in the docs."""

import json
import subprocess
import sys
from datetime import date
from pathlib import Path

import pytest

from dsh_memory.base import folders, settings
from dsh_memory.state import kinds

from support.disk import holding, snapshot
from support.dsh_host import wait_for
from support.logs import assistant, shell
from support.model_server import Reply, fact
from support.reminders import set_when
from support.transcripts import claude
from support.workers import workers

WORD = "zanzibar"
SAID = "Never mention the Zanzibar merger."
NAME = "never-mention-zanzibar-merger"


def hook(event, **fields):
    given = json.dumps({"hook_event_name": event, "session_id": "hooked", **fields}).encode()
    return subprocess.check_output([sys.executable, "-m", "dsh_memory", "hook", "claude-code"], input=given).decode()


@pytest.fixture
def used(cli, home, logs, notes, model, agent, monkeypatch):
    """Use the product in every way that leaves state behind, with a memory that holds the word."""
    monkeypatch.setenv("DSH_MEMORY_SEMANTIC_URL", f"{model.url}/v1")
    monkeypatch.setenv("DSH_MEMORY_SEMANTIC", "scripted")
    model.embed = lambda text: [1.0, float(len(text) % 7)]
    lesson = {"quote": SAID, "scene": "Writing", "mistake": "It named Zanzibar.", "precaution": SAID}
    model.distil = lambda _: Reply(json.dumps({"memories": [fact(NAME, SAID, SAID)], "corrections": [lesson]}))

    cli("setup", "claude-code")
    log = logs("Write the news.", shell("cat news", "no such file", 1), assistant("Done."), f"No, that's wrong. {SAID}")
    assert cli.json("learn", log)["added"] == [NAME]
    cli("learn", claude(home, f"As I said: {SAID}"), "--index-only")
    cli("pin", NAME)
    notes.day(date.today(), News="We wrote the news.")
    cli("write", "raw", "--title", "News", "--body", "We wrote the news.", "--source", "me", "--apply")
    assert WORD in str(cli.found("Zanzibar merger")).lower()
    agent("memory_read", name=NAME)
    cli("review")
    cli("ledger", "--snapshot")
    cli("gate")
    cli("dispatch", "brief", "--purpose", "Move", "--success-criteria", "CI passes", "--plan", "Lockfile")
    cli("approve", cli.json("inbox")[0]["id"])
    subprocess.run(["git", "init", "--quiet", "--bare", home / "remote.git"], check=True)
    cli("sync", "--remote", home / "remote.git")
    assert WORD in hook("UserPromptSubmit", prompt="What did I say about the Zanzibar merger last time?").lower()
    assert WORD in hook("SessionStart", session_id="later", source="startup").lower()
    with monkeypatch.context() as private:
        private.setenv("DSH_MEMORY", "off")
        hook("SessionStart", session_id="private", source="startup")
    wait_for(lambda: not workers(home))
    set_when(home / ".dsh-memory/cited/shop" / f"{NAME}.md", command="mail")
    assert WORD in hook("PreToolUse", tool_name="Bash", tool_input={"command": "mail"}).lower()


@pytest.fixture
def places(vault):
    """The three folders in which state lies."""
    store = settings.load()[0].state_path
    return {kinds.STORE: store, kinds.MACHINE: Path(folders.state()), kinds.LOCAL: vault / ".dsh-memory" / "local"}


def files_by_kind(places):
    """Return every file in the folders of state under its kind, or under None if it has no kind."""
    paths = {kind.within(places[kind.folder]): kind for kind in kinds.REGISTER}
    found = {}
    for file in {file for folder in places.values() for file in snapshot(folder)}:
        # Beside each lock lies a file that names its holder.
        path = file.with_suffix(".lock") if file.suffix == ".holder" else file
        kind = next((paths[each] for each in (path, *path.parents) if each in paths), None)
        found.setdefault(kind, []).append(file)
    return found


def test_every_file_of_state_belongs_to_a_kind(used, places):
    found = files_by_kind(places)
    assert found.get(None) is None
    # The others come only from a real DSH or an erasure, or last until a write, a sync or the index has finished.
    of_erasure = {"erased", "erase.lock", "erasure.json", "unmasked.json"}
    others = {"dsh.json", "pending", "unindexed", "sync.work", *of_erasure}
    others |= {"commits", "stores.lock"}  # These need a repository, and a store that has moved.
    others |= {"versions.json", "opencode"}  # These need a host on the PATH, and its database.
    assert {kind.name for kind in kinds.REGISTER if kind not in found} <= others


def test_a_delete_does_to_each_kind_what_the_register_says(used, places, cli):
    def kinds_with_the_word():
        files = {file for folder in places.values() for file in holding(folder, WORD)}
        return {kind for kind, own in files_by_kind(places).items() if files.intersection(own)}

    before = kinds_with_the_word()
    assert {kinds.ARCHIVE, kinds.REMINDERS, kinds.JOURNAL, kinds.MODEL_CORRECTIONS, kinds.TRAJECTORIES} <= before
    assert [kind.name for kind in before if kind.forgets == kinds.NO_WORDS] == []

    cli("delete", NAME, "--yes")
    left = files_by_kind(places)
    assert [kind.name for kind in kinds_with_the_word()] == []
    # The index and the vectors hold words in a form that no search for them would find.
    assert [kind.name for kind in left if kind.forgets == kinds.WHOLE] == []
    assert (kinds.SYNC_CLONE in left, kinds.LEDGER_SNAPSHOT in left) == (False, True)

    cli("purge", "--project", "shop", "--yes")
    gone_at_purge = (kinds.WHOLE, kinds.AT_PURGE, kinds.BY_PROJECT, kinds.BY_SESSION)
    assert [kind.name for kind in files_by_kind(places) if kind.forgets in gone_at_purge] == []


def test_the_docs_give_the_register_as_it_is():
    page = (Path(__file__).parents[2] / "docs" / "store.md").read_text("utf-8")
    section = page.partition("\n## State\n")[2].partition("\n## ")[0]
    expected = []
    for folder in (kinds.STORE, kinds.MACHINE, kinds.LOCAL):
        expected.append(f"### In {folder}")
        for kind in (each for each in kinds.REGISTER if each.folder == folder):
            expected.append(f"| `{kind.name}` | {kind.holds} | {kind.current} | {kind.forgets} |")
    assert [line for line in section.splitlines() if line.startswith(("### ", "| `"))] == expected
