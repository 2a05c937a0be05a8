"""A turn as one hit, reading on from it, and turns in order of time."""

import json
import re
from datetime import date, datetime

import pytest

import dsh_memory
from dsh_memory import tools
from dsh_memory.api import recall

from support.logs import assistant, shell, tool


def at(day, hour=12):
    return int(datetime(2026, 3, day, hour).timestamp() * 1000)


def edit(path, *, error=False):
    return tool("edit", "no match" if error else "ok", error=error, file_path=path, new_string="x = 1\ny = 2")


@pytest.fixture
def week(cli, logs, home):
    cart = str(home / "shop" / "src" / "cart.py")
    first = logs("hi", "Make the cart total add up in cents", id="cents", at=at(10))
    first.add(
        assistant("Floats lose a penny, so I will store integers."),
        edit(cart),
        edit("src/tax.py", error=True),
        shell("pytest -k 'cart and total'", "3 passed"),
        assistant("Perfect! Totals are whole cents now."),
        "Now write the changelog",
        edit("CHANGELOG.md"),
        assistant("The changelog has an entry."),
        at=at(10),
    )
    patch = "*** Begin Patch\n*** Update File: src/cart.py\n@@\n-a\n+b\n*** End Patch"
    logs("Add coupons to checkout", tool("apply_patch", "Done", input=patch), assistant("Coupons work."), at=at(12))
    logs("Tidy the admin pages", edit("admin/cart.py"), assistant("They are tidy."), at=at(17))
    logs("Restyle the blog cart", edit("src/cart.py"), assistant("Restyled."), at=at(11), cwd="/work/blog")
    cli("learn", logs.root, "--index-only")


def test_a_turn_is_one_hit_with_its_title_its_files_and_its_commands(cli, week):
    [hit] = [hit for hit in cli.hits("why is the cart total in cents") if "cents" in hit["snippet"]]
    assert (hit["title"], hit["date"], hit["files"]) == (
        "Make the cart total add up in cents",
        "2026-03-10",
        ["src/cart.py"],
    )
    assert "Floats lose a penny" in hit["snippet"]
    assert "$ pytest -k 'cart and total'" in cli.found("what was the pytest command for the cart")[0]


def test_the_answer_is_shown_from_the_middle_of_a_long_reply(cli, logs):
    filler = "".join(f"Step {n} moved some helpers around.\n" for n in range(150))
    reply = f"{filler}The retry limit is seven. The gateway bans callers at eight.\n{filler}"
    cli("learn", logs("Clean up the client", assistant(reply)), "--index-only")
    [hit] = cli.hits("why is the retry limit seven")
    assert "The gateway bans callers at eight." in hit["snippet"]
    assert len(hit["snippet"].encode()) <= 1400


def test_copies_collapse_but_not_a_statement_that_differs_in_a_number(cli, logs):
    for port in (81, 81, 81, 82):
        logs(f"The zebra proxy listens on port {port}.")
    cli("learn", logs.root, "--index-only")
    assert sorted(text[-3:] for text in cli.found("zebra proxy port")) == ["81.", "82."]


@pytest.mark.parametrize(
    ("old", "new", "query"),
    [
        ("Session cache: we use Redis for the session cache.", "Keep the session cache in Memcached instead.", ""),
        ("会话缓存用 Redis，会话缓存很重要。", "会话缓存改用 Memcached。", "会话缓存用什么"),
    ],
)
def test_a_later_decision_goes_before_the_one_that_it_replaced(cli, logs, old, new, query):
    logs(old, at=at(2))
    logs("Look at the build first", assistant("It is green."), "And the linter?", assistant("Clean."), new, at=at(9))
    cli("learn", logs.root, "--index-only")
    assert cli.found(query or "what do we use for the session cache")[:2] == [new, old]


def test_a_ref_opens_its_turn_and_leads_to_the_next(cli, week):
    ref = cli.hits("floats lose a penny")[0]["ref"]
    text = cli("expand", ref).stdout
    assert "tool: $ pytest -k 'cart and total'" in text
    assert "Changed: src/cart.py" in text
    assert "has an entry" not in text
    later = re.search(r"Later: ref (\S+): Now write the changelog", text)[1]
    assert cli.json("expand", later)["events"][-1]["text"] == "The changelog has an entry."
    caller = tools.Caller(dsh_memory.open())
    assert "has an entry" in tools.call(caller, "memory_expand", {"name": ref, "around": 1})
    assert "recall it again" in cli("expand", "0123abcd-4", code=1).stderr


def test_a_long_turn_comes_in_parts_that_keep_to_the_budget_and_lose_nothing(cli, logs):
    cli(
        "learn",
        logs("List every zebra", assistant("".join(f"第{n}行 [9] human: x\n" for n in range(200)))),
        "--index-only",
    )
    ref = cli.hits("zebra")[0]["ref"]
    last = int(re.search(r"of 0 to (\d+)", cli("expand", ref, "--max-bytes", 1500).stdout)[1])
    parts = [cli("expand", ref, number, "--max-bytes", 1500).stdout for number in range(last + 1)]
    assert max(len(part.encode()) for part in parts) <= 1500
    assert re.findall(r"第(\d+)行", "".join(parts)) == [*map(str, range(200))]
    assert "\n[9]" not in "".join(parts)
    assert "counted from 0" in cli("expand", ref, last + 1, "--max-bytes", 1500, code=1).stderr


def test_a_notes_ref_opens_its_section(cli, notes):
    notes.day("2026-03-02", One="Zebra " + "stripes " * 200 + "end.", Two="Giraffe.")
    ref = cli.hits("zebra")[0]["ref"]
    assert cli.json("expand", ref)["events"][0]["text"].endswith("end.")
    assert "Giraffe." in cli("expand", ref, "--around", 1).stdout


def test_a_ref_does_not_open_a_session_that_was_excluded_since(cli, week, config):
    ref = cli.hits("restyle", "--all-projects")[0]["ref"]
    assert "Restyled." in cli("expand", ref).stdout
    config('exclude = ["blog"]')
    cli("expand", ref, code=1)


@pytest.mark.parametrize("query", ["What did I do last week?", "what we worked on last week", "我上周都做了些什么"])
def test_a_date_alone_lists_the_sessions_in_order(cli, week, query):
    result = cli.json("recall", query, "--today", "2026-03-18")
    assert [(each["title"], each["outcome"]) for each in result["timeline"]["sessions"]] == [
        ("Make the cart total add up in cents", "The changelog has an entry."),
        ("Add coupons to checkout", "Coupons work."),
    ]
    assert [hit["date"] for hit in result["hits"]] == ["2026-03-10", "2026-03-12"]
    assert re.search(r"(?s)cents.*\n> The changelog.*coupons", cli("recall", query, "--today", "2026-03-18").stdout)


@pytest.mark.parametrize("query", ["src/cart.py", "why did `src\\cart.py` change?", "src/cart.py 什么时候改过"])
def test_a_path_lists_the_turns_that_changed_it_and_why(cli, week, query):
    changes = cli.json("recall", query)["history"]["changes"]
    assert [each["request"] for each in changes] == ["Add coupons to checkout", "Make the cart total add up in cents"]
    assert changes[1]["outcome"].startswith("Floats lose a penny")


def test_a_subject_beside_a_date_or_a_path_is_an_ordinary_query(cli, week):
    for query in ("coupons last week", "coupons in src/cart.py", "src/tax.py"):
        result = cli.json("recall", query, "--today", "2026-03-18")
        assert (result["timeline"], result["history"], bool(result["hits"])) == (None, None, True)


def test_the_timeline_and_the_history_have_limits_and_keep_to_the_project(week):
    store = dsh_memory.open()
    latest = recall.timeline(store, most=1)
    assert ([each.title for each in latest.sessions], latest.has_earlier) == (["Tidy the admin pages"], True)
    day = date(2026, 3, 11)
    assert [len(recall.timeline(store, day, day, all_projects=flag).sessions) for flag in (False, True)] == [0, 1]
    assert [len(recall.file_history(store, "cart.py", all_projects=flag).changes) for flag in (False, True)] == [3, 4]
    with pytest.raises(dsh_memory.BadInput):
        recall.file_history(store, "cart.py", 0)


def test_a_turn_that_opens_with_the_subject_goes_before_one_that_mentions_it_in_passing(cli, logs):
    filler = "".join(f"Helper {n} was moved and renamed. " for n in range(12))
    logs("Is the webhook signature checked?", assistant(f"Yes, with an HMAC. {filler}"), id="about")
    logs("Tidy up", assistant(f"{filler}The webhook signature is checked. A signature, a webhook."), id="passing")
    cli("learn", logs.root, "--index-only")
    assert [hit["session"] for hit in cli.hits("is the webhook signature checked")] == ["about", "passing"]


def test_a_question_in_chinese_finds_a_session_in_english_by_the_glossary(cli, logs):
    logs("Why does the upload time out?", assistant("The proxy cuts it off, so I raised its timeout."))
    logs("Remove the cache folder", assistant("It is gone, and is made again on the next start."))
    cli("learn", logs.root, "--index-only")
    assert "raised its timeout" in cli.found("上传为什么会超时")[0]
    assert "made again" in cli.found("缓存目录是什么时候删掉的")[0]
    assert cli.hits("支付回调的签名为什么校验失败") == cli.hits("小程序的直播间为什么会超时") == []


@pytest.mark.parametrize("in_english", [1, 12])
def test_what_was_said_in_chinese_is_asked_for_in_chinese(cli, logs, in_english):
    logs("上传为什么会超时", assistant("代理把连接断开了。"))
    logs(*(f"Set the upload timeout to {n}" for n in range(in_english)))
    cli("learn", logs.root, "--index-only")
    assert ["代理把连接断开了" in text for text in cli.found("上传超时")] == [True]


def test_a_chats_hit_names_the_message_that_matches_most_densely(cli, tmp_path):
    lecture = "A hike needs boots, and a hike in the Tatras needs a map. Pack water, food, a coat and a lamp as well."
    said = [("user", "I hike on Sundays."), ("assistant", lecture), ("user", "What is for dinner?")]
    rows = ({"session": "chat", "id": f"m{n}", "speaker": who, "text": text} for n, (who, text) in enumerate(said))
    (tmp_path / "chat.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
    cli("learn", tmp_path / "chat.jsonl", "--index-only")
    assert cli.hits("hike boots map")[0]["event"] == "m1"
    hit = cli.hits("hike")[0]
    assert hit["event"] == "m0" and "on Sundays" in hit["snippet"] and "Tatras" in hit["snippet"]
