"""What a prompt brings by its content, with or without a cue word."""

import json
from datetime import date

import pytest

import dsh_memory
from dsh_memory.api.idle_hook import may_recall
from dsh_memory.language import marks
from dsh_memory.packets import cold
from dsh_memory.state.contexts import Shown

from support.logs import assistant, shell, tool

ERROR = "ModuleNotFoundError: No module named 'yaml'"


@pytest.fixture
def ask(cli, logs):
    logs(
        "Run the importer",
        shell("python load.py", f'Traceback (most recent call last):\n  File "load.py", line 3\n{ERROR}', code=1),
        assistant("The package is called pyyaml."),
        shell("pip install pyyaml"),
        shell("python load.py", "12 rows"),
        assistant("It ran."),
    )
    logs("启动时报 错误：端口 8080 已被占用", assistant("旧进程还在，先停掉 nginx 就好了。"))
    logs("Deploy", shell("make deploy", "fatal: the staging bucket is sealed", code=1), assistant("I cannot."))
    logs("Lint", shell("make", "[lint] ERROR task failed", code=1), tool("edit", "ok", file_path="a.py"), shell("make"))
    logs("Try it", shell("python sum.py", "ImportError: sums need a newer runtime", code=1), shell("rm sum.py"))
    logs("The tax test ends in\nAssertionError:", assistant("The rate was wrong."))
    logs("Why is roundHalfEven slow?", assistant("roundHalfEven builds a Decimal for each call, so I cached it."))
    logs(*(row for n in range(12) for row in (f"Add unit tests for page {n}", assistant("I created new unit tests."))))
    cli("learn", logs.root, "--index-only")

    def ask(prompt, shown=None):
        packet = cold.unasked(dsh_memory.open()._scope, prompt, shown or Shown(), lambda row: False, date.today())
        assert may_recall(prompt) or packet is None
        return packet

    return ask


def test_a_returning_error_brings_its_fix_once(ask):
    packet = ask(f'Traceback (most recent call last):\n  File "other.py", line 90\n{ERROR}')
    assert [line for line in packet.text.split("\n") if line[:1] == ">"] == [
        f"> Error: {ERROR}",
        "> The agent said: The package is called pyyaml.",
        "> It ran: pip install pyyaml",
        "> Then this passed: python load.py",
    ]
    assert ask(ERROR, packet.shown) is None
    assert "pyyaml" in ask(f"on the new laptop, the nightly job dies with {ERROR} right at its start").text
    assert "先停掉 nginx" in ask("启动时报 错误：端口 8080 已被占用").text


@pytest.mark.parametrize("reply", ["Let me look at the importer.", "我先看一下代码。", "Can you show me the row?"])
def test_a_reply_that_mends_nothing_is_no_fix(cli, logs, ask, reply):
    error = "TypeError: Cannot read properties of undefined (reading 'sku')"
    cli("learn", logs(error, assistant(reply)), "--index-only")
    assert ask(error) is None


@pytest.mark.parametrize(("lead_in", "verdict"), [("On start I get", "That didn't work"), ("启动报错", "还是不行")])
def test_the_fix_of_a_pasted_error_is_not_the_try_that_failed(cli, logs, ask, lead_in, verdict):
    error = "OperationalError: no such column: refunded_at"
    log = logs(f"{lead_in} {error}", assistant("I rebuilt the index."), verdict)
    cli("learn", log, "--index-only")
    assert ask(error) is None
    cli("learn", log.add(assistant("A migration was missing, so I ran it.")), "--index-only")
    text = ask(f"又来了 {error}").text
    assert ("A migration was missing" in text, "rebuilt" in text) == (True, False)


def test_a_few_hits_do_not_pass_for_all_of_a_days_work(cli, logs, ask):
    cli("learn", logs("Add a footer", assistant("It is there."), at=1_700_049_600_000), "--index-only")
    assert "may not be all" in ask("what did I do in November 2023?").text


def test_a_rare_identifier_or_a_cue_with_a_good_match_brings_its_turn(ask):
    for prompt in ("roundHalfEven is slow", "what did we do about the Decimal for each call last time?"):
        assert "so I cached it" in ask(prompt).text


@pytest.mark.parametrize(
    ("bug", "fix", "returns", "other"),
    [
        (
            "The cart total is off by a cent",
            "Prices were floats.",
            "cart total is off by a cent again",
            "search is slow again",
        ),
        ("Login loops after the redirect", "The cookie had no path.", "the login loop is back", "the footer is back"),
        ("导出大文件的时候卡死", "缓冲区太小，已改成流式写入。", "导出大文件又卡死了", "首页又白屏了"),
    ],
)
def test_a_bug_that_is_said_to_be_back_brings_its_fix(cli, logs, ask, bug, fix, returns, other):
    cli("learn", logs(bug, assistant(fix)), "--index-only")
    assert fix in ask(returns).text
    assert ask(other) is None


def test_little_in_common_brings_nothing(ask):
    prompts = (
        "ModuleNotFoundError: No module named 'toml'",
        "fatal: the staging bucket is sealed",  # It was never mended.
        "ImportError: sums need a newer runtime",  # What passed afterwards was another command.
        "The login test ends in\nAssertionError:",
        "[lint] ERROR task failed",
        "Did we create any new unit tests?",
        "Rewrite the checkout page in Svelte, with tabs for shipping and payment, and keep roundHalfEven as it is",
    )
    assert [prompt for prompt in prompts if ask(prompt)] == []


@pytest.mark.parametrize("prompt", ["Fix the error handling in src/cart_line_item.py", "给发票页面加一个页脚"])
def test_an_ordinary_task_ends_at_the_first_look(prompt):
    assert not may_recall(prompt)


def test_two_underscores_do_not_make_a_name_of_three_parts():
    assert marks.identifiers("order__customer and order__customer_id") == ["order__customer_id"]


def test_an_older_index_is_made_again_by_a_recall_and_never_for_a_prompt(cli, ask, home):
    [manifest] = home.rglob("manifest.json")
    older = json.dumps(json.loads(manifest.read_bytes()) | {"version": 3})
    manifest.write_text(older, "utf-8")
    assert (ask(ERROR), ask("roundHalfEven is slow"), manifest.read_text("utf-8")) == (None, None, older)
    assert cli.hits("importer")
    assert "pyyaml" in ask(ERROR).text


def test_a_pasted_command_brings_what_worked_in_its_place(cli, logs, ask):
    error = "fatal: cannot change to 'shop': No such file or directory"
    cli("learn", logs("Stage it", shell("git -C shop add -A", error, code=128), shell("git add -A")))
    for command in ("$ git -C shop status", "PS C:\\work> git -C shop status", "I ran `git -C shop status`"):
        packet = ask(f"{command}\n{error}")
        assert "with `-C shop`, and worked without it" in packet.text and "Expand" not in packet.text
    assert ask(f"$ git -C shop status\n{error}", packet.shown) is None
    assert ask(f"$ make -C shop\n{error}") is None


def test_a_linters_error_brings_the_edit_to_its_own_file(cli, logs, ask):
    def edit(path, added):
        return tool("edit", "ok", file_path=path, old_string="import (", new_string=f"import (\n\t{added}")

    output = "cart.go:9:2: undefined: errors\ntax.go:4:1: rate is never assigned"
    rows = shell("make vet", output, code=1), edit("main.go", '"os"'), edit("cart.go", '"errors"'), shell("make vet")
    cli("learn", logs("Vet it", *rows), "--index-only")
    assert '> It changed: cart.go\n> It wrote: "errors"\n' in ask("blog.go:31:7: undefined: errors").text
    assert ask("vat.go:8:1: rate is never assigned") is None


def test_an_install_is_the_fix_though_the_command_then_fails_otherwise(cli, logs, ask):
    error = "ModuleNotFoundError: No module named 'lxml'"
    rows = (
        shell("python feed.py", error, code=1),
        shell("pip install lxml"),
        shell("python feed.py", "KeyError: 3", code=1),
    )
    cli("learn", logs("Read the feed", *rows), "--index-only")
    assert "It ran: pip install lxml\n> Then this no longer had that error" in ask(error).text


def test_a_paste_brings_a_turn_only_if_no_other_session_is_nearly_as_like_it(cli, logs, ask):
    paste = "splitLongInvoice drops a page\n\nSteps:\nopen a quarterly statement\nprint it\nthe totals page is gone"
    cli("learn", logs(f"{paste} in March", assistant("The last page was not flushed.")), "--index-only")
    assert "not flushed" in ask(paste).text
    cli("learn", logs(f"{paste} in Safari", assistant("Safari ignores the page break.")), "--index-only")
    assert ask(paste) is None
