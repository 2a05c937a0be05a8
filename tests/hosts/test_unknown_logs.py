"""A log that we cannot read is reported, and one in which nothing has been said yet is not."""

import pytest

from support.transcripts import claude, codex, row, write

SAID = "Never deploy on Fridays."
SNAPSHOT = {"type": "file-history-snapshot", "snapshot": {}}
TURN = row("turn_context", cwd="/")
CHANGED = {
    "another program": lambda home, logs: write(
        home / "events.jsonl",
        [{"type": "session.start", "data": {"sessionId": "1"}}, {"type": "user.message", "data": {"content": SAID}}],
    ),
    "Claude Code, new fields": lambda home, logs: claude(home, {"type": "user", "message": {"parts": [SAID]}}),
    "Claude Code, new kinds": lambda home, logs: claude(home, SNAPSHOT, {"type": "prompt", "text": SAID}),
    "Codex, new payloads": lambda home, logs: codex(home, TURN, row("response_item", type="utterance", text=SAID)),
    "Codex, new kinds": lambda home, logs: codex(home, TURN, row("utterance", text=SAID)),
    "DSH": lambda home, logs: logs({"type": "turn/start", "data": {}}, {"type": "said", "data": {"text": SAID}}).path,
}


@pytest.mark.parametrize("kind", CHANGED)
def test_a_log_whose_messages_have_an_unknown_shape_is_reported(cli, home, logs, kind):
    path = CHANGED[kind](home, logs)
    [skipped] = cli.json("learn", path)["skipped"]
    assert (skipped["path"], "unrecognised" in skipped["reason"]) == (str(path), True)


def test_a_session_in_which_nothing_was_said_is_not_reported(cli, home, logs):
    claude(home, SNAPSHOT, {"type": "system", "content": "Started."}, {"type": "new-setting", "value": "on"})
    codex(home, TURN, row("event_msg", type="task_started"), base_instructions={"text": "Be brief."})
    logs({"type": "turn/start", "data": {}})
    assert cli.json("learn")["skipped"] == []


def test_a_folder_without_logs_is_reported_beside_one_that_has_some(cli, home, logs):
    [skipped] = cli.json("learn", home / "shop", logs("Hello."))["skipped"]
    assert skipped["path"] == str(home / "shop")
