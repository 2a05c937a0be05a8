"""Reading Qwen Code's logs, and the commands of its hooks."""

import hashlib
import json
import os
import uuid
from datetime import UTC, datetime

import pytest

from dsh_memory.api import tool_hook
from dsh_memory.api.hooked import HookedSession
from dsh_memory.hosts.qwen_code.installer import command

from support.reminders import write_reminder
from support.transcripts import write

RULE = "Never deploy on Fridays."


class Chat:
    def __init__(self, home, *, at_terminal=True):
        self.id, self.cwd, self.last = str(uuid.uuid4()), str(home / "shop"), None
        self.path = home / f".qwen/projects/-shop/chats/{self.id}.jsonl"
        if at_terminal:
            write(self.path.with_suffix(".runtime.json"), [{}])

    def add(self, kind, *parts, **fields):
        record = {"uuid": str(uuid.uuid4()), "parentUuid": self.last, "sessionId": self.id, "type": kind}
        record |= {"timestamp": datetime.now(UTC).isoformat(), "cwd": self.cwd, "version": "0.24.4"}
        if parts:
            record["message"] = {"parts": [{"text": each} if isinstance(each, str) else each for each in parts]}
        write(self.path, [record | fields])
        self.last = record["uuid"]
        return self

    def call(self, tool, arguments, response, **result):
        known = {"id": str(uuid.uuid4()), "name": tool}
        self.add("assistant", {"functionCall": known | {"args": arguments}})
        return self.add("tool_result", {"functionResponse": known | {"response": response}}, toolCallResult=result)

    def shell(self, line, output="(empty)", code=0, added=""):
        text = f"Command: {line}\nDirectory: (root)\nOutput: {output}\nError: (none)\nExit Code: {code}\nSignal: (none)"
        return self.call("run_shell_command", {"command": line}, {"error" if code else "output": text + added})


def texts(cli, chat, role):
    return [each["text"] for each in cli.json("session", chat.path)["events"] if each["role"] == role]


def test_only_what_a_person_typed_is_human(cli, home):
    chat = Chat(home).add("system", subtype="at_command", systemPayload={"filesRead": ["a"]})
    chat.add("user", "One @a", "\n--- Content from referenced files ---", RULE, "\n--- End of content ---")
    chat.add("assistant", {"text": RULE, "thought": True}, "Done.")
    hook = f"<qwen:user-prompt-submit-context>\n{RULE}\n</qwen:user-prompt-submit-context>"
    chat.add("user", f"<system-reminder>{RULE}</system-reminder>", "二", hook)
    for subtype in ("notification", "cron", "goal_runtime", "a-new-kind"):
        chat.add("user", RULE, subtype=subtype)
    chat.add("user", RULE, provenance="system")
    chat.add("user", "\n[User message received during tool execution]: Three", subtype="mid_turn_user_message")
    chat.add("system", subtype="slash_command", systemPayload={"rawCommand": "/review four", "sentToModel": True})
    chat.add("user", RULE)
    history = [{"role": "user", "parts": [{"text": RULE}]}]
    chat.add("system", subtype="chat_compression", systemPayload={"compressedHistory": history})
    shown = {"answers": [{"answer": RULE}, {"answer": "Five"}]}
    question = {"questions": [{"options": [{"label": RULE}]}]}
    chat.call("ask_user_question", question, {"output": f"**A**: {RULE}\n**B**: Five"}, resultDisplay=shown)
    assert texts(cli, chat, "human") == ["One @a", "二", "Three", "four", "Five"]
    assert (texts(cli, chat, "assistant"), cli.json("session", chat.id)["host"]) == (["Done."], "qwen-code")

    subagent = Chat(home)
    subagent.id, subagent.path = chat.id, chat.path.parents[1] / "subagents" / chat.id / "agent-a1.jsonl"
    assert texts(cli, subagent.add("user", RULE), "human") == []


@pytest.mark.parametrize(
    "added",
    [
        [
            "\n--- Content from MCP resource wiki:rules [a1] ---\n",
            RULE,
            "\n--- End of MCP resource wiki:rules [a1] ---",
        ],
        [f"--- Referenced session ---\nAssistant: {RULE}"],
        [f"[Untrusted machine transcription of 1 image(s) by a model.]\n{RULE}"],
    ],
)
def test_what_a_prompt_only_names_is_not_the_persons(cli, home, added):
    words = "Why is <system-reminder> in @this? 看一下"
    chat = Chat(home).add("user", f"<system-reminder>\n{RULE}\n</system-reminder>\n\n{words}", *added)
    assert texts(cli, chat.add("user", words, *added, subtype="mid_turn_user_message"), "human") == [words] * 2


@pytest.mark.parametrize("sign", ["status file", "history", None])
def test_only_a_session_at_the_terminal_is_saved_unasked(cli, home, sign):
    chat = Chat(home, at_terminal=sign == "status file").add("user", RULE)
    if sign == "history":
        project = hashlib.sha256(os.path.normcase(chat.cwd).encode()).hexdigest()
        write(home / ".qwen/tmp" / project / "logs.json", [[{"sessionId": chat.id, "message": RULE}]])
    report = cli.json("learn", "--since", "2020-01-01")
    assert (len(report["added"]), len(report["proposed"])) == ((1, 0) if sign else (0, 1))


def test_failed_calls_are_marked_and_teach_a_lesson(cli, home):
    reminder = "\n\n[memory-reminder] Remembered for calls like this one:\n- Ask first."
    for _ in range(2):
        chat = Chat(home).add("user", "Run the report.")
        chat.shell("python report.py", "bash: line 1: python: command not found", 127).shell("python3 report.py", "ok")
        chat.call("read_file", {"file_path": "a"}, {"error": f"File not found: a{reminder}"}, status="error")
        chat.call("tool_call", {"name": "mcp__dsh-memory__memory_read", "arguments": {}}, {"output": "Read."})
    results = [each for each in cli.json("session", chat.path)["events"] if each["role"] == "tool"][1::2]
    assert [(each["tool"], each["text"], each["failed"]) for each in results] == [
        ("run_shell_command", "bash: line 1: python: command not found\n[exit code: 127]", True),
        ("run_shell_command", "ok", False),
        ("read_file", "File not found: a", True),
        ("mcp__dsh-memory__memory_read", "Read.", False),
    ]
    cli("learn", chat.path.parent)
    assert "python3" in cli.json("inbox")[0]["diff"]


def test_a_rewind_takes_words_back_and_a_fork_does_not_repeat_them(cli, home):
    chat = Chat(home).add("user", RULE).add("assistant", "Done.")
    kept = chat.last
    chat.add("user", "The walrus is in the attic.").add("assistant", "Done.")
    cli("learn", chat.path)
    assert cli.found("walrus attic")
    chat.add("system", subtype="rewind", parentUuid=kept, systemPayload={}).add("user", "Two")
    fork = Chat(home)
    copied = json.loads(chat.path.read_text("utf-8").splitlines()[0])
    write(fork.path, [copied | {"sessionId": fork.id, "forkedFrom": {"sessionId": chat.id}}])
    cli("learn", chat.path, fork.add("user", "Three").path)
    assert (texts(cli, chat, "human"), cli.found("walrus attic")) == ([RULE, "Two"], [])
    assert [len(memory["citations"]) for memory in cli.json("list")] == [1]


def test_a_record_of_an_unknown_kind_is_reported(cli, home):
    chat = Chat(home).add("user", RULE).add("prompt_v2", "Two")
    assert "line 2 has an unknown shape" in cli.json("learn", chat.path)["skipped"][0]["reason"]


def test_a_guard_comes_before_its_call_and_a_reminder_after(cli, home, vault):
    cli("remember", "The till is in the back room.")
    write_reminder(vault / "cited/shop/touch.md", "Files are generated.", command="touch")
    write_reminder(vault / "cited/shop/mkdir.md", "Ask first.", guard=True, command="mkdir")

    def answer(event, line):
        fields = {"hook_event_name": event, "tool_name": "run_shell_command", "tool_input": {"command": line}}
        return tool_hook.answer(tool_hook.HookEvent("qwen-code", fields | {"session_id": "s1"}), {})

    assert answer("PreToolUse", "touch a") == answer("PostToolUse", "mkdir a") == ("", False)
    assert (answer("PreToolUse", "mkdir a")[1], "are generated" in answer("PostToolUse", "touch a")[0]) == (True, True)


def test_a_resumed_session_gets_the_packet_again(cli, home):
    cli("remember", "The till is in the back room.")
    session = HookedSession("qwen-code", "s1", str(home / "shop"), {})
    assert ["back room" in session.start(resumed=each, compacted=False) for each in (False, True)] == [True, True]


def test_on_windows_only_a_path_that_needs_quotes_goes_through_powershell():
    tail = "-P -m dsh_memory hook qwen-code"
    assert command(r"C:\用户\python.exe", windows=True) == {"command": f"C:/用户/python.exe {tail}"}
    assert command(r"C:\Li's 文件\python.exe", windows=True) == {
        "command": rf"& 'C:\Li''s 文件\python.exe' {tail}",
        "shell": "powershell",
    }
