"""The index follows every change, and is never trusted over the files."""

import json
import shutil
import subprocess
import sys

import pytest

import dsh_memory
from dsh_memory.base import files, settings

from support.disk import snapshot


@pytest.fixture
def state():
    return settings.load()[0].state_path


@pytest.fixture
def indexed(cli, logs, notes):
    notes.day("2026-03-02", Note="Zebra note")
    cli("learn", log := logs("Zebra session"))
    log.path.unlink()


def found(store, query="zebra"):
    return sorted(hit.snippet for hit in store.recall(query).hits)


def test_an_open_store_sees_edits_new_turns_and_removals_without_a_rebuild(cli, notes, logs, state, vault):
    store = dsh_memory.open()
    note, log = notes.day("2026-03-02", Note="Zebra one"), logs("Zebra first")
    cli("learn", log)
    assert found(store) == ["Zebra first", "Zebra one"]
    folders = [*(state / "index").iterdir()]
    notes.day("2026-03-02", Note="Zebra two")
    cli("learn", log.add("Zebra second"))
    before = snapshot(vault)
    assert found(store) == ["Zebra first", "Zebra second", "Zebra two"]
    assert snapshot(vault) == before
    note.unlink()
    assert found(store) == ["Zebra first", "Zebra second"]
    assert sorted((state / "index").iterdir()) == sorted(folders)


def test_a_rewritten_log_replaces_its_rows(cli, logs):
    cli("learn", logs("Zebra old", id="s"))
    cli("learn", logs("Zebra new", "Hello", id="s"))
    assert [text for text in cli.found("zebra") if "Zebra" in text] == ["Zebra new"]


def each_file(pattern, change):
    def damage(folder):
        paths = [*folder.rglob(pattern)]
        assert paths
        for path in paths:
            path.unlink() if change is None else path.write_bytes(change(path.read_bytes()))

    return damage


@pytest.mark.parametrize(
    "damage",
    [
        shutil.rmtree,
        each_file("manifest.json", lambda data: b"{"),
        each_file("manifest.json", lambda data: json.dumps(json.loads(data) | {"version": 999}).encode()),
        each_file("meta.json", None),
        each_file("meta.json", lambda data: data[:50]),
        *(each_file(f"*.{kind}", None) for kind in ("idx", "store")),
        *(each_file(f"*.{kind}", lambda data: data[: len(data) // 2]) for kind in ("term", "store")),
        *(each_file(f"*.{kind}", lambda data: bytes(20) + data[20:]) for kind in ("term", "store", "idx")),
    ],
)
def test_a_missing_damaged_or_foreign_index_is_made_again_without_loss(cli, indexed, state, damage):
    damage(state / "index")
    assert sorted(cli.found("zebra")) == ["Zebra note", "Zebra session"]


def test_another_stemmer_has_the_index_made_again(cli, indexed, state):
    manifest = state / "index" / "manifest.json"
    before = json.loads(manifest.read_bytes())
    cli.found("zebra")
    assert json.loads(manifest.read_bytes())["folder"] == before["folder"]
    manifest.write_bytes(json.dumps(before | {"stemmer": "2.0.1 1000"}).encode())
    assert sorted(cli.found("zebra")) == ["Zebra note", "Zebra session"]
    assert json.loads(manifest.read_bytes())["folder"] != before["folder"]


def test_while_another_process_writes_the_index_a_hand_edit_still_shows(cli, indexed, notes, state):
    with files.locked(state / "locks" / "index.lock", "testing"):
        notes.day("2026-03-02", Note="Zebra edited")
        assert sorted(cli.found("zebra")) == ["Zebra edited", "Zebra session"]


def test_without_a_state_folder_notes_are_still_searched(cli, notes, config, home):
    (home / "file").touch()
    config("state = '~/file'")
    notes.day("2026-03-02", Note="Zebra note")
    result = cli.json("recall", "zebra")
    assert len(result["hits"]) == 1
    assert "cannot be written" in result["trace"]["problems"][0]


def test_a_writer_killed_after_its_commit_leaves_no_row_twice(cli, indexed, logs, notes):
    log = logs("Hello")
    cli("learn", log)
    notes.day("2026-03-03", Note="Giraffe note")
    script = """
import os, sys, dsh_memory
sys.addaudithook(lambda event, args: event == "os.rename" and str(args[1]).endswith(".progress") and os._exit(9))
dsh_memory.open().learn([sys.argv[1]])
"""
    assert subprocess.run([sys.executable, "-c", script, log.add("Giraffe session")], check=False).returncode == 9
    assert cli.json("recall", "giraffe")["trace"]["chunks"] == 5


def test_many_processes_each_see_their_own_edit_at_once(indexed):
    script = """
import sys, pathlib, dsh_memory
store, me = dsh_memory.open(), sys.argv[1]
for n in range(8):
    pathlib.Path.home().joinpath(f".dsh-memory/memory/events/{me}.md").write_bytes(f"mark{me}x{n}".encode())
    assert [hit.snippet for hit in store.recall(f"mark{me}x{n}").hits] == [f"mark{me}x{n}"]
    assert len(store.recall("zebra").hits) == 2
"""
    processes = [subprocess.Popen([sys.executable, "-c", script, str(number)]) for number in range(6)]
    assert [process.wait() for process in processes] == [0] * 6
    assert dsh_memory.open().recall("zebra").trace.chunks == 8
