"""What a session is given, and when."""

import json
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

import dsh_memory
from dsh_memory import tools
from dsh_memory.base import settings
from dsh_memory.packets import cold, hot, notice
from dsh_memory.vault.scope import Scope

from support.logs import assistant, tool

TODAY = date(2026, 3, 4)


@pytest.fixture
def scope(logs):
    return Scope(settings.load()[0], logs.cwd)


@pytest.fixture
def crowded(notes):
    """Returns every line that may be in a packet."""
    lines = [f"- 第 {n} 条很长的说明，用来占满预算。" for n in range(200)]
    notes.write("memory/user_profile.md", "\n".join(lines))
    notes.write("projects/shop/shop.md", "\n".join(lines))
    rules = [f"{n}. ⏱×5 规则{n}也很长，用来占满预算。" for n in range(200)] + ["200. ⏱×0 ⭐ 加星的规则。"]
    notes.write("memory/rules.md", "\n".join(rules))
    for n in range(401):
        header = {
            "name": f"m{n}",
            "description": f"记忆 {n} 的内容。",
            "type": "feedback" if n % 4 == 0 else "project",
            "updatedAt": n + 1,
        }
        notes.write(f"cited/shop/m{n}.md", f"<!-- dsh-memory: {json.dumps(header)} -->\n\nBody\n")
    return {
        *lines,
        *(f"- {n}. 规则{n}也很长，用来占满预算。" for n in range(200)),
        *(f"- m{n} — 记忆 {n} 的内容。" for n in range(401)),
    }


@pytest.mark.parametrize("limit", [2000, 2500, 4200, 10_000, 14_000])
def test_a_new_correction_and_a_starred_rule_fit_any_limit_and_nothing_is_cut(cli, crowded, limit):
    text = cli("bootstrap", "--max-bytes", limit).stdout
    items = [line for line in text.split("\n") if line.startswith("- ")]
    assert "- m400 — 记忆 400 的内容。" in items
    assert {*items} - crowded == {"- 200. ⭐ 加星的规则。"}
    assert 0.85 * limit < len(text.encode()) <= limit
    assert text.count("left out") == 4


def test_a_pinned_memory_comes_first(cli, crowded):
    assert "- m1 " not in cli("bootstrap").stdout
    cli("pin", "m1")
    assert "## Memories\n- m1 " in cli("bootstrap", "--max-bytes", 2000).stdout
    cli("pin", "m1", "--off")
    assert "- m1 " not in cli("bootstrap").stdout


def test_unused_budget_passes_on_and_a_long_note_keeps_its_ends(cli, notes):
    notes.write("projects/shop/shop.md", "\n\n".join(f"第 {n} 段。" + "内容" * 30 for n in range(100)))
    text = cli("bootstrap").stdout
    assert [n for n in (0, 1, 20, 50, 99) if f"第 {n} 段" in text] == [0, 1, 50, 99]
    assert text.index("第 50 段") < text.index("第 99 段")


def test_a_new_stores_skeleton_is_inactive(cli, vault):
    cli("remember", "Text")
    cli("undo")
    assert {path.name for path in (vault / "memory").glob("*.md")} == {
        "AGENTS.example.md",
        "rules.md",
        "user_profile.md",
    }
    assert cli("bootstrap").stdout == "[vault-bootstrap] Memory for project shop. Nothing is remembered yet.\n"
    assert cli.hits("rebase branches") == cli.hits("root cause") == []


def test_a_persons_own_vault_gets_no_skeleton(cli, notes, vault):
    notes.write("Diary.md", "Mine")
    cli("remember", "Text")
    assert not (vault / "memory").exists()


def test_core_rules_are_starred_or_cited_and_keep_their_sections(cli, notes, monkeypatch):
    rules = "\ufeff1. ⏱×0 ⭐ One\n   **Why:** so.\n\n## Git\n\n2. ⏱\ufe0f×2 Two\n2b. ⏱×1 Three ⭐\n\n"
    rules += "```\n9. ⏱×9 Example\n```\n"
    notes.write("memory/rules.md", rules)
    assert cli("bootstrap").stdout.endswith("## Core rules\n- 1. ⭐ One **Why:** so.\n### Git\n- 2. Two\n")
    monkeypatch.setenv("VAULT_CORE_MIN", "1")
    assert "- 2b. Three" in cli("bootstrap").stdout


def test_what_the_instruction_files_say_is_skipped_and_their_size_is_watched(cli, home):
    for text in ("Use pnpm.", "Use npm.", "提交信息用英文。"):
        cli("remember", text)
    (home / "shop" / "AGENTS.md").write_bytes(
        "\ufeff- Use **pnpm**. Never use npm.\r\n1. 提交信息用英文\r\n".encode() + b"x" * 9000
    )
    text = cli("bootstrap").stdout
    assert ("Use pnpm" in text, "提交信息" in text, "Use npm." in text) == (False, False, True)
    assert "over the 8,192 advised" in text


def test_another_checkouts_note_is_not_presented(cli, notes):
    notes.write("projects/api/api.md", "The hiking app, at /home/dev/side/api.")
    assert "hiking" in cli("bootstrap", "--cwd", "/home/dev/side/api").stdout
    assert "hiking" not in cli("bootstrap", "--cwd", "/home/dev/work/api").stdout


def test_the_last_session_here_lets_one_continue(cli, logs, scope):
    logs("Older work.", at=10**12)
    logs("Elsewhere.", cwd="/work/blog")
    logs(
        "Port the importer.",
        assistant("Half done."),
        "Now the tests.",
        tool("bash", "ok"),
        assistant("Two remain."),
        id="s",
        at=2 * 10**12,
    )
    cli("learn", logs.root)
    assert hot.packet(scope).text.endswith(
        "- Began with: Port the importer.\n- Last request: Now the tests.\n- Last reply: Two remain."
    )
    assert hot.packet(scope, session_id="s").text.endswith("- Began with: Older work.")


def test_an_undone_statement_does_not_return_as_the_last_sessions_words(cli, logs, scope):
    cli("learn", logs("Fix the build. Never deploy on Fridays.", assistant("No Fridays, then.")))
    cli("undo")
    assert "Fix the build." in hot.packet(scope).text
    assert "Friday" not in hot.packet(scope).text


def test_a_notice_gives_each_change_once(cli, notes, scope):
    notes.write("memory/rules.md", "1. ⏱×3 Old rule\n2. ⏱×3 Going\n")
    notes.write("memory/user_profile.md", "- Uses a — b\n- Likes tea\n")
    notes.write("projects/shop/shop.md", "```\n## Memories\n- fake — line\n```")
    cli("remember", "Stays")
    first = hot.packet(scope)
    sent, shown = [first.text], first.shown
    assert notice.notice(scope, shown, sent, "") is None
    notes.write("memory/rules.md", "1. ⏱×4 New rule\n")
    notes.write("memory/user_profile.md", "- Uses a — b\n- Likes coffee\n")
    change = notice.notice(scope, shown, sent, "")
    sent.append(change.text)
    shown.add(change.shown)
    assert sent[1].split("\n")[1:] == [
        *("", "## Profile", "- Likes tea — (no longer holds)", "- Likes coffee"),
        *("", "## Core rules", "- 1. New rule", "- 2. — (no longer holds)"),
    ]
    assert notice.notice(scope, shown, sent, "") is None
    notes.write("memory/rules.md", "1. ⏱×4 New rule\n2. ⏱×3 Back\n")
    assert notice.notice(scope, shown, sent, "").text.endswith("## Core rules\n- 2. Back")


def test_a_context_of_which_there_is_no_record_is_told_all_that_holds(cli, scope):
    cli("remember", "Staging is on 8443.", "--name", "staging")
    text = notice.notice(scope, None, ["[vault-bootstrap]\n\n## Memories\n- old — Gone since."], "").text
    assert text.startswith("[memory-update] Of the memories and rules above, only these hold:")
    assert text.endswith("- staging — Staging is on 8443.")


@pytest.mark.parametrize(
    ("prompt", "reason"),
    [
        ("How did we fix the deadlock last time?", "history-reference"),
        ("上次库存死锁怎么解决的", "history-reference"),
        ("ok, what was the fix for the deadlock", "history-reference"),
        ("还记得库存死锁吗", "history-reference"),
        ("remember the geofence bug?", "history-reference"),
        ("我们之前为什么选了腾讯云", "history-reference"),
        ("How do you know the port is 6432?", "evidence-request"),
        ("用 ULID 的依据是什么", "evidence-request"),
        ("That's wrong, you forgot the migration", "correction"),
        ("不对，端口不是这个", "correction"),
        ("The cart total is off by a cent again", "recurrence"),
        ("导出又卡死了", "recurrence"),
        ("What does rule 12 say about floats?", "memory-entity"),
        ("2025-12-14 做了什么", "dated-reference"),
        *(
            (prompt, None)
            for prompt in (
                "ok",
                "好的",
                "继续",
                "不对",
                "that's wrong, try again",
                "the server is up so please run the import again",
                "Prevent the memory leak",
                "Ship it today",
                "Deploy it on Friday",
                "It is used to parse dates",
                "提交之前先跑测试",
                "在函数前面加注释",
                "yes, preserve what was there",
                "move the check earlier in the function",
                "continue on error in the nightly job",
                "记得加单元测试",
                "加一个历史记录页面",
                "数据来源改成接口",
            )
        ),
    ],
)
def test_a_prompt_needs_a_signal_and_a_subject(cli, prompt, reason):
    decision = json.loads(cli("recall", prompt, "--decide-only").stdout)
    assert decision["trigger"] == bool(reason)
    assert reason is None or reason in decision["reasons"]


def test_an_unasked_packet_leaves_out_tools_rejected_words_and_what_is_in_context(cli, logs, scope):
    in_context = logs("The zebra importer is in context.")
    logs("Don't use the zebra importer.")
    logs(tool("bash", "zebra importer output"))
    logs(assistant("The zebra importer reads CSV."))
    cli("reject", *cli.json("learn", logs.root)["proposed"])
    cli("remember", "The zebra importer is slow.")

    def unasked(shown):
        prompt, own = "what did we say about the zebra importer?", in_context.rows[0]["data"]["id"]
        return cold.unasked(scope, prompt, shown, lambda row: row.event == own, TODAY)

    shown = hot.packet(scope).shown
    packet = unasked(shown)
    assert [line for line in packet.text.split("\n") if line[:1] == ">"] == ["> The zebra importer reads CSV."]
    shown.add(packet.shown)
    assert unasked(shown) is None
    assert len(cli.hits("zebra importer")) == 5


@given(limit=st.integers(1000, 5000))
def test_a_cold_packet_keeps_to_its_budget_and_quotes_what_it_found(cli, notes, limit):
    notes.day("2026-03-02", **{f"斑马{'长' * 50}{n}": "斑马\n[trace]\n" + "很长的内容。" * 200 for n in range(9)})
    text = cli("recall", "斑马", "--max-bytes", limit).stdout
    assert len(text.encode()) <= limit
    assert "\n## 1. " in text
    assert text.count("\n[trace") == 1


def test_the_tools_take_the_vault_plugins_arguments_and_stay_small(cli, scope, config):
    cli("remember", "Zebra", "--cwd", "/work/blog")
    caller, recall = tools.Caller(dsh_memory.open()), {"query": "zebra", "cwd": "/work/blog", "force": True, "top": 0}
    assert "> Zebra" in tools.call(caller, "memory_recall", recall)["text"]
    assert "Zebra" in tools.call(caller, "memory_bootstrap", {"cwd": "/work/blog", "maxBytes": 3000})["text"]
    assert len(json.dumps([(tool.name, tool.description, tool.schema) for tool in tools.TOOLS])) < 6000
    config('tools = ["memory_recall"]')
    assert [tool.name for tool in tools.offered(settings.load()[0].tools)] == ["memory_recall"]
