"""A lesson's life, from the hosts' logs to the hook and on to its end."""

import json
import subprocess
import sys
import uuid

import pytest

from dsh_memory.base import settings
from dsh_memory.learn.lessons import past

from support.disk import holding
from support.logs import shell, tool
from support.transcripts import claude, codex, row, shell_call

NO_PYTHON = "zsh: command not found: python"
NO_SCRIPT = 'npm error Missing script: "typecheck"'
PYTHON = [shell("python report.py", NO_PYTHON, 127), shell("python3 report.py")]
TYPES = [shell("npm run typecheck", NO_SCRIPT, 1), shell("npm run type-check")]


@pytest.fixture
def work(cli, logs, home):
    """Learn from new sessions that each make the same calls, and return the ids of what is proposed."""

    def learn(calls, sessions=2, project="shop"):
        (home / project).mkdir(exist_ok=True)
        paths = [logs("Go on.", *calls, cwd=str(home / project)) for _ in range(sessions)]
        return cli.json("learn", *paths)["proposed"]

    return learn


def told(command, cwd, error=None):
    """Return what a new session's hook says before a command, or after it has failed."""
    fields = {"session_id": str(uuid.uuid4()), "cwd": str(cwd), "tool_name": "Bash", "tool_input": {"command": command}}
    fields |= {"hook_event_name": "PostToolUseFailure", "error": error} if error else {"hook_event_name": "PreToolUse"}
    command = [sys.executable, "-m", "dsh_memory", "hook", "claude-code"]
    output = subprocess.check_output(command, input=json.dumps(fields).encode())
    return json.loads(output)["hookSpecificOutput"]["additionalContext"] if output else ""


def codex_call(name, arguments, output):
    call = str(uuid.uuid4())
    return [
        row("response_item", type="function_call", name=name, call_id=call, arguments=json.dumps(arguments)),
        row("response_item", type="function_call_output", call_id=call, output=output),
    ]


def exec_command(command, code, output=""):
    header = f"Command: /bin/zsh -lc '{command}'\nChunk ID: 1\nWall time: 0.1 seconds\nProcess exited with code {code}"
    return codex_call("exec_command", {"cmd": command}, f"{header}\nOutput:\n{output}")


def old_shell(command, code, output=""):
    result = json.dumps({"output": output, "metadata": {"exit_code": code}}, separators=(",", ":"))
    return codex_call("shell", {"command": ["bash", "-lc", command]}, result)


def slow_command(command, code, output=""):
    header = "Chunk ID: 1\nWall time: 1 seconds\nProcess"
    return [
        *codex_call("exec_command", {"cmd": command}, f"{header} running with session ID 7\nOutput:\n"),
        *codex_call("write_stdin", {"session_id": 7}, f"{header} exited with code {code}\nOutput:\n{output}"),
    ]


@pytest.mark.parametrize("form", ["claude", "dsh", exec_command, old_shell, slow_command])
def test_each_hosts_log_gives_the_lesson_with_citations_that_check_out(cli, home, logs, form):
    rest = "report.py " + " ".join(f"part{number}" for number in range(45))
    error = "\n".join(["starting"] * 50 + [NO_PYTHON] + ["stopping"] * 50)
    for _ in range(2):
        if form == "claude":
            claude(home, "Go on.", *shell_call(f"python {rest}", error), *shell_call(f"python3 {rest}"))
        elif form == "dsh":
            logs("Go on.", shell(f"python {rest}", error, 127), shell(f"python3 {rest}"))
        else:
            codex(home, "Go on.", *form(f"python {rest}", 127, error), *form(f"python3 {rest}", 0))
    [found] = cli.json("learn", "--since", "2020-01-01")["found"]
    assert (found["kind"], found["sessions"]) == ("lesson", 2)
    cli("approve", found["id"])
    [memory] = cli.json("list")
    assert memory["body"].startswith("`python` failed on this machine, and `python3` worked in its place.")
    assert [each["quote"][:9] for each in memory["citations"][:3]] == ["python re", "zsh: comm", "python3 r"]
    assert {cli.json("expand", memory["name"], number)["state"] for number in range(3)} == {"verified"}
    for budget in ([], ["--max-bytes", 1500]):
        shown = cli("expand", memory["name"], *budget).stdout
        assert shown.count("verified: ") == 3
        assert shown.index("python report.py") < shown.index(NO_PYTHON) < shown.index("python3 report.py")
    assert len(shown.strip().encode()) <= 1500
    assert NO_PYTHON not in cli("expand", memory["name"], 2).stdout


def test_a_lesson_about_the_machine_holds_in_other_projects_and_one_about_a_project_does_not(cli, home, work):
    cli("approve", *work(PYTHON + TYPES))
    assert "`python3` worked" in told("cd src && python other.py", home / "blog")
    assert "`npm run type-check` worked" in told("npm run typecheck", home / "shop")
    assert told("npm run typecheck", home / "blog", NO_SCRIPT) == ""


def test_a_failure_that_three_projects_each_had_once_is_the_machines(cli, work):
    calls = [shell("pytest", "zsh: command not found: pytest", 127), shell("uv run pytest")]
    assert [len(work(calls, 1, project)) for project in ("shop", "blog", "wiki")] == [0, 0, 1]
    assert "only on this machine" in cli.json("inbox")[0]["diff"]


def test_a_waiting_lesson_counts_on_and_learning_again_changes_nothing(cli, logs, work):
    [first] = work(PYTHON)
    assert work(PYTHON, 3) == []
    [item] = cli.json("inbox")
    assert item["id"] == first and "failed in 5 sessions" in item["reason"]
    assert cli.json("learn", logs.root)["proposed"] == []


@pytest.mark.parametrize("way", ["reject", "undo", "rm", "delete"])
def test_a_lesson_that_a_person_has_removed_does_not_come_back(cli, vault, work, way):
    [proposal] = work(TYPES)
    if way == "reject":
        cli("reject", proposal)
    elif way == "undo":
        cli("undo")
    else:
        cli("approve", proposal)
        [file] = vault.glob("cited/shop/*.md")
        file.unlink() if way == "rm" else cli("delete", cli.json("list")[0]["name"], "--yes")
    assert work(TYPES, 3) == []


def test_a_lesson_is_retired_when_its_form_passes_and_returns_when_it_fails_again(cli, work):
    cli("approve", *work(PYTHON))
    assert work([shell("python3 a.py"), shell("python --version"), shell(". .venv/bin/activate && python a.py")]) == []
    [end] = work([shell("python a.py")], 1)
    assert "has passed in 1 session" in cli.json("inbox")[0]["reason"]
    cli("approve", end)
    assert cli.json("list") == []
    assert len(work(PYTHON)) == 1


@pytest.mark.parametrize("line", ["command grep -P x a.txt | head", "grep -P x a.txt | head"])
def test_a_failure_that_a_pipe_hides_does_not_retire_a_lesson(cli, work, line):
    error = "grep: invalid option -- P"
    cli("approve", *work([shell("grep -P x a.txt", error, 2), shell("grep -E x a.txt")]))
    assert work([shell(line, error)], 1) == []
    assert len(work([shell(line, "x")], 1)) == 1


def test_an_option_that_names_a_scratch_file_is_no_lesson(work):
    def calls(option):
        return [shell("acme build", "error: no output is set", 2), shell(f"acme build -o {option}")]

    assert work(calls("/tmp/try.bin"), 3) == []
    assert len(work(calls("dist"), 4, "blog")) == 1


def test_a_form_that_may_pass_by_luck_needs_several_passes(cli, work):
    cli("approve", *work([shell("python a.py", "SyntaxError: invalid syntax", 1), shell("python3 a.py")], 3))
    assert work([shell("python b.py")], 1) == []
    [end] = work([shell("python b.py")], 1)
    cli("reject", end)
    assert work([shell("python b.py")], 1) == []


def test_a_waiting_lesson_is_withdrawn_when_its_form_passes(cli, work):
    work(PYTHON)
    work([shell("python a.py")], 1)
    assert cli.json("inbox") == []


def test_a_reminder_is_widened_when_its_failure_comes_in_another_shape(cli, home, work):
    def calls(rest):
        return [shell(f"npm {rest}", "npm error Unsupported URL Type", 1), shell(f"pnpm {rest}")]

    cli("approve", *work(calls("install")))
    assert told("npm update", home / "shop") == ""
    cli("approve", *work(calls("update")))
    assert len(cli.json("list")) == 1
    assert "`pnpm` worked" in told("npm update", home / "shop")


def test_old_sessions_propose_nothing_unasked_but_count_once_the_failure_is_back(cli, logs):
    logs("Go on.", *PYTHON, at=1_600_000_000_000), logs("Go on.", *PYTHON, at=1_600_000_000_000)
    assert cli.json("learn", "--since", "2024-01-01")["proposed"] == []
    logs("Go on.", *PYTHON)
    assert cli.json("learn", "--since", "2024-01-01")["found"][0]["sessions"] == 3


def test_a_dry_run_finds_the_lesson_and_writes_nothing(cli, home, logs):
    logs("Go on.", *PYTHON), logs("Go on.", *PYTHON)
    assert len(cli.json("learn", logs.root, "--dry-run")["proposed"]) == 1
    assert [path for path in holding(home, "python3") if logs.root not in path.parents] == []


def test_a_new_session_reads_no_other(work, monkeypatch):
    work(PYTHON, 5)
    read, uses_in = [], past.uses_in
    monkeypatch.setattr(past, "uses_in", lambda session, events: read.append(session) or uses_in(session, events))
    work(PYTHON, 1)
    assert len(read) == 1


def test_calls_of_odd_shapes_are_passed_over(work):
    odd = ["", "'", "$(", "cd", "&& | ;", "a=1", "x" * 5000, "-v a", "python " + "'a' " * 900, "cd ''; '' a"]
    calls = [each for line in odd for each in (shell(line, f"sh: {line[:9]}: not found", 127), shell(f"{line} b"))]
    assert work([*calls, tool("bash", "x", command=[1, None]), tool("bash", "x", command={"a": 1})], 3) == []


def test_after_a_failure_history_says_what_fixed_it_until_a_lesson_does(cli, home, work):
    work(TYPES, 1)
    assert told("npm run typecheck", home / "shop") == ""
    text = told("npm run typecheck", home / "shop", f"Exit code 1\n{NO_SCRIPT}")
    assert "From history" in text and "`npm run type-check` worked" in text
    cli("approve", *work(TYPES, 1))
    assert "From history" not in told("npm run typecheck", home / "shop", NO_SCRIPT)


def test_history_tells_where_a_file_was_found_only_to_a_call_for_that_file(home, work):
    error = "cat: src/{}.py: No such file or directory"
    work([shell("cat src/a.py", error.format("a"), 1), shell("cat src/lib/a.py")], 1)
    assert "`src/lib/a.py`" in told("cat src/a.py", home / "shop", error.format("a"))
    assert told("cat src/b.py", home / "shop", error.format("b")) == ""


def test_history_tells_other_projects_only_the_program_and_nothing_of_a_private_one(cli, home, work):
    work(PYTHON, 1)
    text = told("python a.py", home / "blog", NO_PYTHON)
    assert "`python3` worked" in text and "report.py" not in text
    cli("project", "--private")
    assert told("python a.py", home / "blog", NO_PYTHON) == ""
    assert work(PYTHON, 1, "blog") == []
    work(PYTHON, 1)
    assert [item["project"] for item in cli.json("inbox")] == ["shop"]


def test_a_purge_leaves_nothing_of_a_projects_calls(cli, home, work):
    work(PYTHON, 1)
    state = settings.load()[0].state_path
    assert "report.py" in told("python a.py", home / "shop", NO_PYTHON)
    cli("purge", "--project", "shop", "--yes")
    work(TYPES, 1, "blog")
    assert not holding(state, "report.py")


def test_a_lesson_that_knew_no_fix_is_replaced_when_one_is_seen(cli, work):
    assert work(TYPES[:1], 4) == []
    cli("approve", *work(TYPES[:1], 1))
    cli("approve", *work(TYPES, 1))
    [memory] = cli.json("list")
    assert "`npm run type-check` worked" in memory["body"]
