"""Reading Pi's session files."""

import uuid
from datetime import UTC, datetime, timedelta

import pytest

import dsh_memory
from dsh_memory.api import caller

from support.transcripts import write

RULE = "Never deploy on Fridays."


def stamp(hours_ago=0):
    return (datetime.now(UTC) - timedelta(hours=hours_ago)).isoformat()


class Log:
    def __init__(self, home, id=None, project="shop", **header):
        self.id, self.last = id or str(uuid.uuid4()), None
        self.path = home / f".pi/agent/sessions/--{project}--/2026-03-02T09-00-00-000Z_{self.id}.jsonl"
        known = {"type": "session", "version": 3, "id": self.id, "timestamp": stamp(1), "cwd": str(home / project)}
        write(self.path, [known | header])

    def add(self, kind, **fields):
        entry = {"type": kind, "id": uuid.uuid4().hex[:8], "parentId": self.last, "timestamp": stamp()} | fields
        write(self.path, [entry])
        self.last = entry["id"]
        return self

    def say(self, text, role="user", **fields):
        return self.add("message", message={"role": role, "content": [{"type": "text", "text": text}], **fields})

    def origin(self, source="interactive", mode="tui", **more):
        return self.add("custom", customType="dsh-memory", data={"source": source, "mode": mode, **more})

    def shell(self, line, output, *, failed=False):
        call = {"type": "toolCall", "id": str(uuid.uuid4()), "name": "bash", "arguments": {"command": line}}
        self.add("message", message={"role": "assistant", "content": [call]})
        return self.say(output, "toolResult", toolCallId=call["id"], toolName="bash", isError=failed)


def said(cli, log):
    return [each["text"] for each in cli.json("session", log.path)["events"] if each["role"] == "human"]


def test_only_what_a_person_typed_is_human(cli, home):
    log = Log(home).say(RULE, "system").say("One").origin().say(f'<file name="/a">\n{RULE}\n</file>\n二')
    log.say(f'<skill name="a" location="/a">\n{RULE}\n</skill>\n\nThree').origin(command="/review four").say(RULE)
    log.origin(command="/review").say(RULE).origin("extension").say(RULE).say(RULE, "custom").say(RULE, "a-new-role")
    log.add("custom_message", customType="dsh-memory", content=RULE).add("compaction", summary=RULE)
    log.add("branch_summary", summary=RULE).add("message", message={"role": "bashExecution", "output": RULE})
    assert (said(cli, log), cli.json("session", log.id)["host"]) == (["One", "二", "Three", "four"], "pi")


def test_files_and_notes_on_images_are_not_the_persons(cli, home):
    notes = "[Image converted from image/bmp to image/png.]\n[Image: original 4000x3000, displayed at 2000x1500.]"
    log = Log(home).say(f"One\n\n{notes}").say(f'Piped. <file name="C:\\a.md">\n{RULE}\n</file>\nTwo')
    log.say(f'<file name="/a.bmp">{notes}</file>\nThree').say('Mend <file name="a">\n</file>')
    assert said(cli, log) == ["One", "Piped. Two", "Three", 'Mend <file name="a">\n</file>']


def test_another_extensions_entry_does_not_hide_where_a_prompt_came_from(cli, home):
    log = Log(home).origin("extension").add("custom", customType="timer", data={}).say(RULE).say("One")
    assert said(cli, log) == ["One"]


@pytest.mark.parametrize(("mode", "outcome"), [("tui", "added"), ("print", "proposed"), ("rpc", "proposed")])
def test_a_scripts_prompt_is_only_proposed_also_when_its_origin_was_read_earlier(cli, home, mode, outcome):
    log = Log(home).say("Hello.").origin(mode=mode)
    cli("learn", log.path)
    assert len(cli.json("learn", log.say(RULE).path)[outcome]) == 1


def test_failed_calls_are_marked_and_teach_a_lesson(cli, home):
    for _ in range(2):
        log = Log(home).say("Run the report.")
        log.shell("python report.py", "bash: python: command not found\n\nCommand exited with code 127", failed=True)
        log.shell("python3 report.py", "ok")
    assert [each["failed"] for each in cli.json("session", log.path)["events"]] == [False, False, True, False, False]
    cli("learn", log.path.parent)
    assert "python3" in cli.json("inbox")[0]["diff"]


def test_a_branch_takes_words_back_and_a_fork_does_not_repeat_them(cli, home):
    log = Log(home).say(RULE).say("Done.", "assistant")
    kept = log.last
    cli("learn", log.say("The walrus is in the attic.").say("Done.", "assistant").path)
    assert cli.found("walrus attic")
    log.add("branch_summary", parentId=kept, summary="A walrus.").say("Two")
    fork = Log(home, parentSession=str(log.path))
    fork.add("message", message={"role": "user", "content": "The heron is on the roof."}, timestamp=stamp(2))
    cli("learn", log.path, fork.say("The otter is in the bath.").path)
    assert said(cli, log) == [RULE, "Two"]
    assert [bool(cli.found(each)) for each in ("walrus attic", "heron roof", "otter bath")] == [False, False, True]


def test_a_damaged_line_takes_nothing_back(cli, home):
    log = Log(home).say("One").say("Done.", "assistant").say("Two")
    log.path.write_bytes(log.path.read_bytes().replace(b'"Done."', b'"Done.'))
    assert (said(cli, log), "line 3" in cli.json("learn", log.path)["skipped"][0]["reason"]) == (["One", "Two"], True)


def test_one_id_in_two_projects_is_two_sessions(cli, home):
    Log(home, "s1").say(RULE)
    Log(home, "s1", "blog").say("Never publish on Mondays.")
    cli("learn", "--since", "2020-01-01")
    assert (cli.descriptions(), cli.descriptions("--cwd", home / "blog")) == ([RULE], ["Never publish on Mondays."])


def test_a_log_that_has_no_prompt_yet_is_not_reported(cli, home):
    log = Log(home).say("You are an assistant.", "system")
    log.add("message", message={"role": "bashExecution", "output": "a"})
    assert cli.json("learn", log.path)["skipped"] == []
    assert "unrecognised" in cli.json("learn", log.say(RULE, "person").path)["skipped"][0]["reason"]


def test_a_newer_format_is_reported(cli, home):
    assert "format 4" in cli.json("learn", Log(home, version=4).say(RULE).path)["skipped"][0]["reason"]


def test_only_a_server_that_our_plugin_started_takes_the_session_from_an_argument(home, monkeypatch):
    log, store = Log(home).say(RULE), dsh_memory.open()
    assert caller.over_mcp(store, {}, {"_session": log.id}).log is None
    monkeypatch.setenv("DSH_MEMORY_HOST", "pi")
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "inherited")
    arguments = {"_session": log.id, "name": "a"}
    assert (caller.over_mcp(store, {}, arguments).log, arguments) == (log.path, {"name": "a"})
