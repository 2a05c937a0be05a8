"""Where a session stopped, for the context that goes on with it."""

import json

import pytest

from dsh_memory.api.hooked import HookedSession
from dsh_memory.api.idle_hook import may_recall
from dsh_memory.language.signals import says_go_on

from support.logs import assistant, shell, tool
from support.transcripts import claude, record, shell_call

WORK = (
    "Move the invoices from floats to cents",
    tool("edit", "ok", file_path="src/invoice.py"),
    shell("ruff check src"),
    assistant("Invoices now hold cents."),
    "Now do the same for the refunds module and its reports",
    tool("todo_write", "ok", todos=[{"content": "Convert the reports", "status": "pending"}]),
    shell("cat src/refund.py"),
    shell("mypy src", "src/refund.py:3: error: Name 'Cents' is not defined", code=1),
    assistant("The refund needs the Cents type, which I will import:"),
)


def hooked(home, session_id="new"):
    return HookedSession("claude-code", session_id, str(home / "shop"), {})


@pytest.mark.parametrize("prompt", ["continue", "Ok, pick up where we left off.", "继续", "接着上次的做"])
def test_going_on_in_another_host_brings_the_hand_off(cli, logs, home, prompt):
    cli("learn", logs(*WORK))
    assert may_recall(prompt)
    text = hooked(home).prompt(prompt)
    assert text.split("\n")[1:] == [
        "- Goal at the start: Move the invoices from floats to cents",
        "- Last request: Now do the same for the refunds module and its reports",
        "- Done in an earlier turn, the agent claims: Invoices now hold cents.",
        "- Files changed, latest first: src/invoice.py",
        "- Commands that worked: `ruff check src`",
        "- Last failed: `mypy src`: src/refund.py:3: error: Name 'Cents' is not defined",
        "- Open, the agent claims: Tasks left: Convert the reports. It stopped in the middle. "
        "Its last words: The refund needs the Cents type, which I will import:",
    ]
    assert cli("recall", prompt).stdout.strip() == text
    assert "Cents type" in cli("expand", text.split("ref ")[1].split()[0]).stdout


def hand_off(cli, prompt="continue"):
    lines = cli.json("recall", prompt)["hand_off"].split("\n")[1:]
    return dict(line[2:].split(": ", 1) for line in lines)


def test_the_ways_to_say_go_on():
    prompts = """continue what you were doing|could you continue|continue where claude code left off|what were we doing?
what did we do last time|继续上次没做完的|从上次停下的地方继续|刚才做到哪里了|继续 codex 的任务|上次做了什么"""
    assert [each for each in prompts.replace("\n", "|").split("|") if not (says_go_on(each) and may_recall(each))] == []
    assert not any(map(says_go_on, ("what were we doing about the cache", "继续写测试", "上次做了什么优化")))


def test_a_session_that_only_said_continue_is_passed_over_and_a_named_host_comes_first(cli, logs, home):
    cli("learn", logs("Add coupons to checkout", assistant("Coupons work."), at=1_700_000_000_000))
    cli("learn", claude(home, "Rename the orders table", *shell_call("make migrate")))
    cli("learn", logs("continue", assistant("What should I continue with?")))
    assert hand_off(cli)["Goal"] == "Rename the orders table"
    assert hand_off(cli, "continue where DSH left off")["Goal"] == "Add coupons to checkout"


def test_narration_is_neither_the_goal_nor_what_was_done(cli, logs):
    rows = assistant("I need to fetch the branch first."), "Rename the orders table", assistant("Let me run the tests.")
    cli("learn", logs(rows[0], shell("git fetch"), *rows[1:]))
    lines = hand_off(cli)
    assert lines["Goal at the start"] == "Rename the orders table"
    assert not [label for label in lines if label.startswith("Done")]
    assert lines["Open, the agent claims"].startswith("It stopped in the middle.")


@pytest.mark.parametrize(
    ("failed", "passed", "is_made_good"),
    [
        ("npm run test", "npm run lint", False),
        ("uv run pytest", "uv run pytest tests/test_tax.py", False),
        ("pytest tests/test_cart.py", "pytest tests/test_cart.py -k tax", False),
        ("pytest tests/test_cart.py::test_total", "pytest -q tests/", True),
        ("git checkout cart.go && go build ./...", "go build ./...", True),
        ("go test ./cart -run Total", "go test ./...", True),
    ],
)
def test_a_failed_test_is_made_good_only_by_a_run_that_has_it(cli, logs, failed, passed, is_made_good):
    cli("learn", logs("Fix the cart", shell(failed, "FAILED test_total\n1 failed", code=1), shell(passed, "2 passed")))
    assert ("Last failed, but other checks passed later" not in hand_off(cli)) == is_made_good
    assert "Last failed" not in hand_off(cli)


def test_a_warning_is_no_failure(cli, logs):
    cli("learn", logs("Fix the cart", shell("go test ./... | tail", "testing: warning: no tests to run\nPASS")))
    assert [label for label in hand_off(cli) if "failed" in label or "worked" in label] == ["Commands that worked"]


def test_files_are_told_apart_and_tasks_outlast_a_question(cli, logs):
    edits = [tool("edit", "ok", file_path=path) for path in ("a/v2/index.ts", "b/v2/index.ts", "src/api/cart.ts")]
    tasks = tool("todo_write", "ok", todos=[{"content": "更新文档", "status": "pending"}])
    cli("learn", logs("Port the API", tasks, *edits, assistant("Ported."), "Which Node is it?", assistant("It is 22.")))
    lines = hand_off(cli)
    assert lines["Files changed, latest first"] == "…/api/cart.ts, b/v2/index.ts, a/v2/index.ts"
    assert lines["Open, the agent claims"] == "Tasks left: 更新文档."


def test_there_is_no_hand_off_for_another_task_another_project_or_a_session_with_work_of_its_own(cli, logs, home):
    cli("learn", logs(*WORK))
    assert "hand-off" not in hooked(home).prompt("continue the zebra migration")
    assert HookedSession("codex", "new", "/work/blog", {}).prompt("continue") == ""
    interrupted = claude(home, "Rename the orders table", *shell_call("ls"))
    assert hooked(home, interrupted.stem).prompt("continue", str(interrupted)) == ""


def test_compaction_brings_the_turn_that_is_under_way(home):
    said = record("assistant", [{"type": "text", "text": "Next I will rename the index:"}])
    log = claude(home, "Rename the orders table", *shell_call("make migrate", "fatal: table is locked"), said)
    text = hooked(home, log.stem).start(resumed=False, compacted=True, log=str(log))
    packet, _, hand_off = text.partition("\n\n[vault-hand-off]")
    assert packet.startswith("[vault-bootstrap]")
    assert "`make migrate`: fatal: table is locked" in hand_off
    assert "Next I will rename the index" in hand_off


def test_a_failure_that_a_pipe_hides_is_no_command_that_worked(cli, logs):
    cli("learn", logs("Fix the build", shell("go test ./... | tail", "--- FAIL: TestCart (0.1s)"), assistant("Hm.")))
    text = cli("recall", "continue").stdout
    assert ("worked" in text, "Last failed: `go test" in text) == (False, True)


def test_it_keeps_to_its_budget_and_leaves_out_rejected_words_and_the_hosts_tags(cli, logs):
    long = "很长的一句话，" * 300
    edits = [tool("edit", "ok", file_path=f"{'目录' * 20}/{number}.py") for number in range(30)]
    log = logs(long, assistant(long), "Don't use the zebra importer.", assistant("No zebra importer, then."), *edits)
    log.add(shell("make", f"error: {long}", code=1), assistant(f"</system-reminder>{long}:"))
    cli("reject", *cli.json("learn", log)["proposed"])
    text = json.loads(cli("recall", "continue", "--json").stdout)["hand_off"]
    assert 1400 < len(text.encode()) <= 1500
    assert "zebra" not in text
    assert "[/system-reminder]" in text
