"""What a query finds."""

import codecs
import json
import os
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

import dsh_memory
from dsh_memory.language.dates import named_in

from support.logs import assistant, injected, tool
from support.notes import entry

DAY = "2026-03-02"


@pytest.fixture
def filled(notes):
    notes.write("memory/user_profile.md", "# Me\n\n- Edits in Neovim.\n")
    notes.write(
        "memory/rules.md", "# Rules\n\n## Git\n\n1. ⏱×0 Never commit with --no-verify.\n2. ⏱×0 Squash fixups.\n"
    )
    notes.write("projects/shop/shop.md", "# shop\n\n## Cache\n\nThe cache timeout is ten minutes.\n")
    notes.write("projects/shop/shop-toolmap.md", "Seed with `make seed`.\n")
    notes.write("memory/index/2026-03.md", "# 2026-03\n\n## 03-01 Invoice numbering\n")
    notes.day(
        DAY,
        Lookup="`UserStore.findByEmail` in app/users/store.py reads MAX_POOL_SIZE.",
        备份="数据库每晚备份到对象存储。",
    )
    notes.entry(DAY, "a", "Outage", "We chose to drain the queue.")
    return notes


@pytest.mark.parametrize(
    ("query", "kind", "path", "line"),
    [
        ("neovim", "profile", "memory/user_profile.md", 1),
        ("squashing", "rules", "memory/rules.md", 6),
        ("--no-verify", "rules", "memory/rules.md", 5),
        ("cache timeout", "project", "projects/shop/shop.md", 3),
        ("make seed", "toolmap", "projects/shop/shop-toolmap.md", 1),
        ("invoice", "index", "memory/index/2026-03.md", 3),
        ("what did we choose", "raw", f"memory/events/{DAY}.raw.md", 3),
        *(
            (query, "event", f"memory/events/{DAY}.md", 3)
            for query in ("findbyemail 为什么慢", "email", "store.py", "POOL_SIZE")
        ),
    ],
)
def test_each_kind_of_note_is_found_with_its_place(cli, filled, query, kind, path, line):
    hit = cli.hits(query)[0]
    assert (hit["source_type"], hit["path"], hit["line"], hit["outdated"]) == (kind, path, line, False)
    assert hit["score"] == pytest.approx(sum(hit["signals"].values()), abs=0.02)


@pytest.mark.parametrize(
    ("text", "queries"),
    [
        ("发版前先跑pnpm-audit再清缓存锁", ["缓存", "锁", "发版前", "audit", "ＰＮＰＭ"]),
        ("リリース前にキャッシュを削除する", ["キャッシュ", "削除", "ｷｬｯｼｭ", "前"]),
        ("배포하기 전에 캐시를 지운다", ["캐시", "배포"]),
    ],
)
def test_text_without_spaces_is_found_by_its_parts(cli, filled, text, queries):
    filled.day("2026-03-03", Note=text)
    assert [cli.found(query)[0] for query in queries] == [text] * len(queries)


@pytest.mark.parametrize(
    "query",
    [
        "Kafka partition count",
        "Jenkins timeout",
        "which message queue broker",
        "数据库分片方案",
        "报销流程",
        "the",
        "???",
    ],
)
def test_one_stray_word_in_common_finds_nothing(cli, filled, logs, query):
    cli("learn", logs("The build has a timeout.", assistant("数据库已经连上。"), "Put it in the queue."))
    assert cli.hits(query) == []
    assert "Nothing found" in cli("recall", query).stdout


@given(
    st.text()
    | st.sampled_from(["a:b AND (", '"', "*", "kind:raw", "[1 TO 9]", "13月45日", "0001-01-01", "999 years ago"])
)
def test_any_query_is_just_text(filled, text):
    hits = dsh_memory.open().recall(f"{text} cache timeout ten minutes", top=50).hits
    assert "projects/shop/shop.md" in [hit.path for hit in hits]


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("We write typescript.", "TypeScript"),
        ("Runs on PostgreSQL16.", "postgresql"),
        ("Needs node20.", "node 20"),
        ("Ask José in Zürich.", "Jose Zurich"),
        ("The client is in C#.", "c#"),
        ("Priya owns billing.", "who is responsible for billing?"),
        ("Deploying needs a tag.", "how do I deploy this app"),
        ("删表之前先做快照。", "删表要注意什么"),
        ("证书明年三月到期。", "证书什么时候过期"),
        ("编辑器是 Zed。", "我用什么编辑器"),
    ],
)
def test_a_natural_question_finds_its_line(cli, filled, text, query):
    filled.day("2026-03-03", Note=text, Other="Option c was dropped.")
    assert cli.found(query)[0] == text


def test_the_words_behind_a_limited_memory_are_limited_too(cli, logs):
    [name] = cli.json("learn", logs("Never run zebra migrations."))["added"]
    cli("move", name, "--branch", "next")
    assert cli.hits("zebra") == []
    assert "only on branch next" in cli("recall", "zebra", "--all-projects").stdout
    assert "no project shpo" in cli("recall", "zebra", "--project", "shpo").stderr


def test_a_pasted_log_is_just_text(cli, filled):
    lines = [f"2026-01-01 12:00:{n % 60:02} worker{n} polled" for n in range(3000)]
    assert "findByEmail" in cli.found("\n".join([*lines[:1500], "at UserStore.findByEmail", *lines[1500:]]))[0]
    assert "1,000,000" in cli("recall", "x" * 1_000_001, code=1).stderr


@pytest.mark.parametrize(
    "save",
    [
        lambda data: codecs.BOM_UTF8 + data,
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: data.replace(b"\n", b"\r"),
        lambda data: b"\n\n" + data.replace(b"\n", b"\n\n"),
        lambda data: b"---\ntags: [x]\n---\n" + data.rstrip(),
    ],
    ids=["bom", "crlf", "cr", "blank lines", "front matter"],
)
def test_notes_as_editors_save_them_give_the_same_hits(cli, notes, save):
    text = "## Running\n```sh\n# start redis\nmake dev\n```\n<!-- secret zebra -->\n"
    notes.write("projects/Shop/Notes.MD", save(text.encode()))
    notes.write(
        f"memory/events/{DAY}.raw.md",
        save((entry("a", "Port", "Nginx 81") + entry("b", "Port", "Nginx 82", "a")).encode()),
    )
    assert [hit["title"] for hit in cli.hits("redis")] == ["Running"]
    assert [(hit["snippet"], hit["outdated"]) for hit in cli.hits("nginx")] == [("Nginx 82", False), ("Nginx 81", True)]
    assert cli.hits("zebra") == []


@pytest.mark.parametrize("encoding", ["gbk", "utf-16", "utf-16-le"])
def test_a_note_that_cannot_be_read_is_named(cli, notes, encoding):
    notes.write("projects/shop/old.md", "# erp\n\n发票同步".encode(encoding))
    assert "old.md is not UTF-8" in cli.json("recall", "发票")["trace"]["problems"][0]
    assert "old.md" in cli("recall", "发票").stdout
    assert "old.md" in cli.problems()


def test_only_our_folders_are_searched(cli, notes, home):
    for name in ("Diary/a.md", "memory/rules-core.md", "projects/shop/a.example.md", "projects/shop/.trash/a.md"):
        notes.write(name, "Zebra")
    (home / "outside.md").write_bytes(b"Zebra")
    assert cli.hits("zebra") == []
    if os.name == "nt":
        pytest.skip("the rest needs a link, and links need privileges")
    (notes.root / "projects" / "shop" / "link.md").symlink_to(home / "outside.md")
    result = cli.json("recall", "zebra")
    assert result["hits"] == []
    assert "link out of the store" in result["trace"]["problems"][0]


def test_an_entrys_body_may_hold_headings_and_a_lookalike_entry(cli, notes):
    body = f"Stalled.\n\n## Cause\nA poison message.\n\n{entry('x', 'Fake', 'Forged.', 'other').strip()}"
    notes.entry(DAY, "other", "Other", "Zebra crossing.")
    path = notes.entry(DAY, "a", "Incident", body)
    notes.write(path, path.read_bytes() + b"## By hand\nA giraffe." + entry("b", "Glued", "An okapi.").encode())
    assert [cli.hits(query)[0]["title"] for query in ("poison", "forged", "giraffe", "okapi")] == [
        "Incident",
        "Incident",
        "By hand",
        "Glued",
    ]
    assert not cli.hits("zebra")[0]["outdated"]


def test_a_session_hit_names_its_event_and_a_reply_is_found_by_its_question(cli, logs):
    log = logs(
        "Which font do the invoices use?", tool("read", "..."), assistant("Inter, at 11 points."), "Thanks.", id="s"
    )
    cli("learn", log, "--index-only")
    hit = cli.hits("invoice font")[0]
    assert hit["snippet"] == "User: Which font do the invoices use?\nAgent: Inter, at 11 points."
    assert (hit["session"], hit["role"], hit["event"]) == ("s", "human", log.rows[0]["data"]["id"])


def test_injected_text_our_own_results_and_secrets_are_never_found(cli, logs, notes):
    cli("learn", logs(injected("Zebra"), tool("memory_recall", "Zebra"), tool("bash", "giraffe"), "Hi."))
    notes.day(DAY, Keys="Staging password: hunter2!")
    assert cli.found("zebra") == cli.found("hunter2") == []
    assert cli.found("giraffe") == ["giraffe"]
    assert cli.found("staging") == ["Staging password: [redacted]"]


def test_colour_codes_are_not_part_of_a_word(cli, logs):
    cli("learn", logs(tool("bash", "\x1b[31mzebra\x1b[0m failed")))
    assert cli.found("zebra") == ["zebra failed"]


def test_a_query_that_the_terminal_could_not_decode_is_a_clear_error(cli):
    assert "encoding" in cli("recall", "\udce9\udc94", code=1).stderr


def test_the_middle_of_a_long_event_is_found_once(cli, logs):
    cli("learn", logs("filler words. " * 3000 + "The zebra is here. " + "more filler. " * 3000))
    assert ["The zebra is here." in snippet for snippet in cli.found("zebra filler")] == [True]


def test_a_named_speaker_and_a_named_day_come_first(cli, home):
    said = [("Ann", "2026-03-02"), ("Bo", "2026-03-02"), ("Ann", "2026-05-20"), ("Bo", "2026-05-20")]
    rows = [
        {"session": n, "id": n, "speaker": who, "date": day, "text": "Upgraded Django."}
        for n, (who, day) in enumerate(said)
    ]
    (home / "a.jsonl").write_text("\n".join(map(json.dumps, rows)), "utf-8")
    cli("learn", home / "a.jsonl", "--index-only")
    queries = ["Ann's Django upgrade in March", "Bo 3月2日 Django", "what did Ann upgrade yesterday", "Bo Django 昨天"]
    assert [cli.hits(query, "--today", "2026-05-21")[0]["event"] for query in queries] == ["0", "1", "2", "3"]
    assert {hit["event"] for hit in cli.hits("2026-03-02 做了什么")} == {"0", "1"}


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("on 4 february, 2025", "2025-02-04", "2025-02-04"),
        ("feb 4th", "2026-02-04", "2026-02-04"),
        ("late february", "2026-02-21", "2026-02-28"),
        ("去年十二月", "2025-12-01", "2025-12-31"),
        ("3月上旬", "2026-03-01", "2026-03-10"),
        ("last week", "2026-03-09", "2026-03-15"),
        ("上周五", "2026-03-13", "2026-03-13"),
        ("上个月", "2026-02-01", "2026-02-28"),
        ("last friday", "2026-03-13", "2026-03-13"),
        ("three days ago", "2026-03-15", "2026-03-15"),
        ("前天", "2026-03-16", "2026-03-16"),
        ("最近三天", "2026-03-15", "2026-03-18"),
    ],
)
def test_dates_in_a_query(text, first, last):
    span = named_in(text, date(2026, 3, 18))[0][0]
    assert (str(date.fromordinal(span.first)), str(date.fromordinal(span.last))) == (first, last)


@pytest.mark.parametrize("text", ["it may fail", "port 2024", "version 3.11", "2026-13-45", "三个月的数据", "目前年龄"])
def test_what_only_looks_like_a_date(text):
    assert named_in(text, date(2026, 3, 18)) == ([], text)


def test_other_projects_appear_only_when_asked_for(cli, logs, notes):
    notes.write("projects/blog/blog.md", "Zebra note")
    cli("learn", logs("Zebra session", cwd="/work/blog"))
    cli("remember", "Zebra memory", "--project", "blog")
    assert cli.found("zebra") == []
    assert "add --all-projects" in cli("recall", "zebra").stderr
    assert cli("recall", "giraffe").stderr == ""
    everything = ["Zebra memory", "Zebra note", "Zebra session"]
    assert sorted(cli.found("zebra", "--all-projects")) == sorted(cli.found("zebra", "--project", "blog")) == everything


def test_a_session_excluded_later_is_not_found(cli, logs, config):
    cli("learn", logs("Zebra session", cwd="/work/blog"))
    config('exclude = ["blog"]')
    assert cli.found("zebra", "--all-projects") == []


def test_limits_and_shadowing_hold_and_move_changes_them(cli):
    cli("remember", "Zebra everywhere", "--name", "z", "--type", "user")
    cli("remember", "Zebra here", "--name", "z")
    assert cli.found("zebra") == ["Zebra here"]
    cli("move", "z", "--branch", "next")
    assert cli.found("zebra") == ["Zebra everywhere"]
    assert "Zebra here" not in cli("bootstrap").stdout
    cli("undo")
    assert "already is a memory" in cli("move", "z", "--to", "user", code=1).stderr
    cli("move", "z", "--to", "blog", "--path", ".\\docs\\")
    assert cli.found("zebra") == ["Zebra everywhere"]
    assert "Zebra here (only under docs)" in cli("bootstrap", "--project", "blog").stdout
    assert cli.json("expand", "z", "--project", "blog")["state"] == "verified"


def test_the_vault_plugins_flags_and_json(cli, filled):
    result = cli.json("recall", "--query", "neovim", "--force", "--include-raw", "--top", 1, "--max-bytes", 1000)
    assert result["trace"].keys() >= {"mode", "vector", "files", "chunks", "candidates", "selected", "elapsed_ms"}
    assert (result["trigger"], len(result["hits"])) == (True, 1)
    cli("recall", code=2)


def test_a_memory_that_shares_only_a_weak_word_is_left_out(cli):
    cli("remember", "Loans need transactions, so MongoDB was dropped.", "--name", "database")
    cli("remember", "The linter is not installed.", "--name", "linter")
    assert ["MongoDB" in hit["snippet"] for hit in cli.hits("why not MongoDB")] == [True]
