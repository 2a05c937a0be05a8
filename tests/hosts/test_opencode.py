"""Reading OpenCode's database while a writer has it open."""

import itertools
import json
import sqlite3
import time
from contextlib import closing

import pytest

RULE = "Never deploy on Fridays."
TABLES = """PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
CREATE TABLE session (
    id, directory, parent_id, permission, time_created, time_updated
);
CREATE TABLE message (id, session_id, time_created, time_updated, data);
CREATE TABLE part (id, message_id, data);
CREATE TABLE event (aggregate_id, type, data);
CREATE TABLE session_message (session_id, type);
"""


class Database:
    def __init__(self, connection, path, cwd):
        self.run, self.path, self._cwd = connection.execute, path, cwd
        self._clock = itertools.count(int(time.time() * 1000) - 60_000)

    def session(self, parent=None, permission=None):
        at = next(self._clock)
        self.id = f"ses_{at}"
        self.run("INSERT INTO session VALUES (?, ?, ?, ?, ?, ?)", (self.id, self._cwd, parent, permission, at, at))
        return self

    def add(self, role, *parts, age=0, **fields):
        at = next(self._clock)
        self.last, data = f"msg_{at}", json.dumps({"role": role, "time": {"created": at - age}} | fields)
        self.run("INSERT INTO message VALUES (?, ?, ?, ?, ?)", (self.last, self.id, at - age, at, data))
        for part in parts:
            data = json.dumps(text(part) if isinstance(part, str) else part)
            self.run("INSERT INTO part VALUES (?, ?, ?)", (f"prt_{next(self._clock)}", self.last, data))
        return self

    def call(self, tool, given, **state):
        state = {"status": "error" if "error" in state else "completed", "input": given} | state
        return self.add("assistant", {"type": "tool", "tool": tool, "callID": "call_1", "state": state})

    def shell(self, line, output, code=0):
        return self.call("bash", {"command": line}, output=output, metadata={"exit": code})


def text(words, **fields):
    return {"type": "text", "text": words} | fields


@pytest.fixture
def database(home):
    path = home / ".local/share/opencode/opencode.db"
    path.parent.mkdir(parents=True)
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        connection.executescript(TABLES)
        yield Database(connection, path, str(home / "shop")).session()


def said(cli, database):
    return [each["text"] for each in cli.json("session", database.id)["events"] if each["role"] == "human"]


def learn(cli):
    return cli.json("learn", "--since", "2020-01-01")


def test_only_what_a_person_typed_is_human(cli, database):
    database.add("user", "One", text(RULE, synthetic=True), text(RULE, ignored=True), {"type": "file", "url": "a"})
    database.add("user", {"type": "compaction"}).add("assistant", RULE, summary=True)
    database.add("user", text(RULE, metadata={"dsh-memory": {"command": "review", "typed": "二"}}))
    database.add("user", f"Create or update `AGENTS.md` for this repository. {RULE}")
    question = {"questions": [{"options": [{"label": RULE}]}]}
    database.call("question", question, output=f'"A"="{RULE}, Three"', metadata={"answers": [[RULE, "Three"]]})
    refusal = "The user rejected permission to use this specific tool call with the following feedback: Four"
    database.call("bash", {"command": "ls"}, error=refusal).shell("cat log", refusal)
    assert said(cli, database) == ["One", "二", "Three", "Four"]
    assert [each for each in cli.json("session", database.id)["events"] if each["role"] == "assistant"] == []
    assert said(cli, database.session(parent=database.id).add("user", RULE)) == []


def test_a_comment_on_a_file_is_the_persons(cli, database):
    comment = text(f"The user made the following comment regarding line 3 of a.py: {RULE}", synthetic=True)
    database.add("user", "One", comment | {"metadata": {"opencodeComment": {"path": "a.py", "comment": RULE}}})
    assert said(cli, database) == [f"One\n{RULE}"]


def test_a_prompt_that_is_sent_again_after_compaction_counts_once(cli, database):
    database.add("user", RULE, {"type": "file", "mime": "image/png"})
    database.add("user", {"type": "compaction", "auto": True, "overflow": True}).add("assistant", "…", summary=True)
    database.add("user", RULE, "[Attached image/png: a.png]").add("user", "Again.").add("user", "Again.")
    assert said(cli, database) == [RULE, "Again.", "Again."]


def test_a_line_that_the_person_ran_is_no_call_of_the_agent(cli, database):
    database.add("user", text("The following tool was executed by the user", synthetic=True))
    database.call("bash", {"command": "make"}, output="make: not found", metadata={}).shell("ls", "a")
    events = cli.json("session", database.id)["events"]
    assert [each["text"] for each in events if each["role"] == "tool"] == ['{"command": "ls"}', "a"]


def test_a_prompt_of_an_unknown_kind_is_reported(cli, database):
    database.add("user", {"type": "input_text", "text": RULE})
    assert "has an unknown shape" in learn(cli)["skipped"][0]["reason"]


def test_a_database_that_can_be_read_again_is_no_longer_a_problem(cli, database):
    database.run("ALTER TABLE session RENAME TO migrating")
    learn(cli)
    assert "unrecognised" in cli.problems()
    database.run("ALTER TABLE migrating RENAME TO session")
    assert "unrecognised" not in cli.problems()


def test_a_scripts_prompt_loses_its_quotes_and_is_only_proposed(cli, database):
    database.add("user", text(f'"{RULE}"', metadata={"dsh-memory": {"scripted": True}}))
    rules = json.dumps([{"permission": each, "action": "deny"} for each in ("question", "plan_enter")])
    database.session(permission=rules).add("user", r'"Say \"no\". Never push to main."')
    report = learn(cli)
    assert (report["added"], len(report["proposed"])) == ([], 2)
    assert said(cli, database) == ['Say "no". Never push to main.']


def test_it_follows_a_database_that_is_being_written_and_changes_none_of_it(cli, database):
    database.add("user", "Hello.").add("assistant", "Hello.")
    assert learn(cli)["added"] == []
    database.add("user", RULE)
    database.run("BEGIN IMMEDIATE")
    database.add("user", "Never push to main.")
    parts = database.path, database.path.with_name("opencode.db-wal")
    before = [each.read_bytes() for each in parts]
    [name] = learn(cli)["added"]
    assert (cli.json("expand", name)["state"], [each.read_bytes() for each in parts]) == ("verified", before)
    database.run("COMMIT")
    assert (len(cli.json("learn", database.path)["added"]), cli.json("expand", name)["state"]) == (1, "verified")
    database.run("DELETE FROM session")
    assert (cli.json("expand", name)["state"], learn(cli)["skipped"]) == ("source-gone", [])


def test_failed_calls_are_marked_and_teach_a_lesson(cli, database):
    for _ in range(2):
        database.session().add("user", "Run the report.")
        database.shell("python report.py", "bash: python: command not found\n", 127).shell("python3 report.py", "ok")
        database.call("read", {"filePath": "a"}, error="File not found: a").shell("sleep 999", "Timed out.", None)
        database.call("dsh-memory_memory_recall", {}, output="The walrus is in the attic.")
    results = [each for each in cli.json("session", database.id)["events"] if each["role"] == "tool"][1::2]
    assert [each["failed"] for each in results] == [True, False, True, True, False]
    learn(cli)
    assert ("python3" in cli.json("inbox")[0]["diff"], cli.found("walrus attic")) == (True, [])


def test_a_rewind_takes_words_back_and_a_fork_does_not_repeat_them(cli, database):
    database.add("user", RULE).add("assistant", "Done.").add("user", "The walrus is in the attic.")
    learn(cli)
    assert cli.found("walrus attic")
    database.run("DELETE FROM message WHERE id = ?", [database.last])
    removal = database.id, "message.removed.1", json.dumps({"messageID": database.last})
    database.run("INSERT INTO event VALUES (?, ?, ?)", removal)
    database.add("user", "Two")
    database.session().add("user", "The heron is on the roof.", age=1000).add("user", "The otter is in the bath.")
    learn(cli)
    assert [bool(cli.found(each)) for each in ("walrus attic", "heron roof", "otter bath")] == [False, False, True]


def test_a_purged_session_is_not_read_again(cli, database):
    database.add("user", RULE)
    learn(cli)
    cli("purge", "--session", database.id, "--yes")
    database.add("user", "Never push to main.")
    assert (learn(cli)["added"], cli.descriptions(), cli.found("deploy Fridays")) == ([], [], [])


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ("ALTER TABLE session RENAME TO thread", "no such table"),
        ("ALTER TABLE part RENAME TO piece", "no such table"),
        ("INSERT INTO session_message SELECT id, 'user' FROM session", "in a new table"),
        ("CREATE TABLE session_v2 AS SELECT 'ses_2' AS id", "sessions of OpenCode 2"),
    ],
)
def test_a_layout_that_is_not_known_is_reported(cli, database, change, reason):
    database.run(change)
    database.run("PRAGMA wal_checkpoint")
    assert reason in learn(cli)["skipped"][0]["reason"]


def test_a_purge_names_the_database_as_what_stays(cli, database):
    database.add("user", RULE)
    assert f"the host's log {database.path}" in cli.json("purge", "--session", database.id, "--yes")["survives"]
