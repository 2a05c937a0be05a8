"""A turn as one hit, reading on from it, and turns in order of time."""

import json
import re
from datetime import date, datetime

import pytest

import dsh_memory
from dsh_memory import tools
from dsh_memory.api import recall
from dsh_memory.recall.query import parse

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


@pytest.mark.parametrize(
    ("query", "advice", "change", "done"),
    [
        ("email jobs queue", "Use RabbitMQ as the queue.", "RabbitMQ is heavy. Move the email jobs to SQS.", "Moved."),
        (
            "日志库用什么",
            "日志库建议用 loguru。",
            "loguru 太慢，日志库换成 structlog 吧",
            "日志库已换好。",
        ),
    ],
)
def test_a_request_that_replaces_the_agents_advice_goes_before_it(cli, logs, query, advice, change, done):
    logs(f"{query}?", assistant(advice), id="old", at=at(2))
    logs(change, assistant(done), id="new", at=at(9))
    cli("learn", logs.root, "--index-only")
    assert [hit["session"] for hit in cli.hits(query)] == ["new", "old"]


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
    assert cli("expand", f"ref {ref};").stdout == text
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


@pytest.mark.parametrize(
    ("query", "first", "last"),
    [
        ("what did we ship last week", 9, 15),
        ("last week's progress", 9, 15),
        ("what have I been up to last week", 9, 15),
        ("what did I do the week before last", 2, 8),
        ("what did we do between March 2 and March 5", 2, 5),
        ("what did I do Monday", 16, 16),
        ("what did we do since Monday", 16, None),
        ("what did I do before March 10", None, 9),
        ("what did I do after March 10", 11, None),
        ("last 2 weeks", 4, 18),
        ("recent activity", None, None),
        ("帮我写一下上个礼拜的周报", 9, 15),
        ("昨天下午我们聊了什么", 17, 17),
        ("这两天干了啥", 16, 18),
        ("星期五做了什么", 13, 13),
        ("3月10日以来做了什么", 10, None),
    ],
)
def test_the_days_of_a_timeline(query, first, last):
    assert parse(query, date(2026, 3, 18)).timeline == tuple(day and date(2026, 3, day) for day in (first, last))


@pytest.mark.parametrize(
    ("query", "path"),
    [
        ("what changes were made to 'cart.py'?", "cart.py"),
        ("cart.py's history", "cart.py"),
        ("@src/cart.py:42", "src/cart.py"),
        ('history of "C:\\My Shop\\cart.py"', "C:/My Shop/cart.py"),
        ("app/(shop)/[id]/+page.tsx", "app/(shop)/[id]/+page.tsx"),
        ("who changed the Makefile", "Makefile"),
        ("看看cart.py的变更记录", "cart.py"),
        ("文档/说明.md的历史", "文档/说明.md"),
        ("cart.py and tax.py", ""),
    ],
)
def test_the_path_of_a_files_history(query, path):
    assert parse(query, date(2026, 3, 18)).file == path


def test_a_path_is_not_another_file_that_ends_alike(cli, logs, home):
    cli("learn", logs("Tidy the top", edit("src/index.ts"), assistant("Tidy.")), "--index-only")
    paths = "shop/src/index.ts", "D:\\shop\\src\\index.ts", "web/src/index.ts", home / "shop/web/src/index.ts"
    store = dsh_memory.open()
    assert [len(recall.file_history(store, str(path)).changes) for path in paths] == [1, 1, 0, 0]


def test_an_outcome_is_a_closing_reply_about_the_work(cli, logs):
    opening = assistant("Hello! How can I help you today?"), "Why is the total off?", assistant("It rounds each line.")
    work = assistant("Good idea. Each line loses a cent. Now let me fix it:"), edit("cart.py"), assistant("It adds up.")
    wrapping_up = "commit and push", shell("git push"), assistant("Pushed."), "谢谢", assistant("不客气。")
    logs(*opening, "ok, do it", *work, *wrapping_up, at=at(9))
    logs("Add coupons to checkout", assistant("I have the full picture."), edit("cart.py"), at=at(10))
    cli("learn", logs.root, "--index-only")
    sessions = cli.json("recall", "2026-03")["timeline"]["sessions"]
    assert [(each["title"], each["outcome"], each["unfinished"]) for each in sessions] == [
        ("Why is the total off?", "It adds up.", False),
        ("Add coupons to checkout", "", True),
    ]
    assert "ends mid-turn" in cli("recall", "2026-03").stdout
    change = cli.json("recall", "cart.py")["history"]["changes"][1]
    assert change["request"] == "ok, do it (after: Why is the total off?)"
    assert change["outcome"] == "Each line loses a cent. … It adds up."


def test_days_without_a_session_do_not_get_another_days_work(cli, logs):
    cli("learn", logs("Does the progress bar work?", assistant("It works."), at=at(2)), "--index-only")
    assert cli.hits("work progress yesterday", "--today", "2026-03-18") == []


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
