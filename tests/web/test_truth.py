"""What the page says is true, and it leaves nothing out unsaid."""

import hashlib
import json
import re
import subprocess

import pytest

from dsh_memory.base.text import now

from support import ui
from support.logs import assistant
from support.ui import expect, press

DAY = 86_400_000


def word(*numbers):
    """Make a word that has nothing in common with another."""
    return "".join(chr(97 + byte % 26) for byte in hashlib.sha256(repr(numbers).encode()).digest()[:9])


def repository(folder, branch):
    folder.mkdir(exist_ok=True)
    subprocess.run(["git", "init", "--quiet", "--initial-branch", branch], cwd=folder, check=True)
    return folder


def on_every_page(page, selector):
    texts = page.locator(selector).all_inner_texts()
    while page.locator("[rel=next]").count():
        with page.expect_navigation():
            page.locator("[rel=next]").first.click()
        texts += page.locator(selector).all_inner_texts()
    return texts


@pytest.mark.usefixtures("all_tier")
def test_health_and_status_say_that_memory_is_off_and_that_no_agent_is_hooked_up(cli, monkeypatch, request):
    monkeypatch.setenv("DSH_MEMORY", "off")
    page, status = request.getfixturevalue("tab")("health"), cli("status").stdout
    expect(page.locator(".fine")).to_have_count(0)
    expect(page.locator(".warning")).to_contain_text(["Memory is off", "No agent is hooked up"])
    assert "memory is off" in status
    for title in ("DSH", "Claude Code", "Codex"):
        expect(page.locator("#hosts li", has_text=title)).to_contain_text(re.compile("not hooked up.*not run", re.S))
        assert re.search(f"{title} +not hooked up", status)


def test_every_memory_is_in_the_packet_or_listed_with_why_not(cli, notes, home, config, tab):
    repository(home / "shop", "main")
    notes.memories(90, "shop")
    cli("remember", "The next branch uses Vite.", "--name", "vite", "--branch", "next")
    cli("remember", "Squash before merging.", "--name", "squash")
    cli("remember", "Port 1.", "--name", "s1", "--type", "user")
    page = tab("packet")
    expect(page.locator("#packet")).to_contain_text("Squash")
    (home / "shop/AGENTS.md").write_text("Squash before merging.\n", "utf-8")
    page.reload()

    given = re.findall(r"(?m)^- (\S+) — ", page.locator("#packet").text_content())
    left_out = page.locator(".left-out a").all_inner_texts()
    assert sorted(given + left_out) == sorted([*(f"s{n}" for n in range(90)), "s1", "vite", "squash"])
    for name, why in (("vite", "only on branch next"), ("squash", "AGENTS.md"), (left_out[-1], "`max_index_tokens`")):
        row = page.locator(".left-out", has=page.get_by_role("link", name=name, exact=True)).last
        expect(row.locator("xpath=preceding-sibling::p[@class='reason'][1]")).to_contain_text(why)

    config("max_index_tokens = 5000\n")
    page.reload()
    assert sorted(page.locator(".left-out a").all_inner_texts()) == ["s1", "squash", "vite"]


def test_another_projects_packet_is_what_bootstrap_gives_there(cli, home, tab):
    repository(home / "shop", "main")
    blog = repository(home / "blog", "draft")
    (home / "shop/AGENTS.md").write_text("Posts are in Markdown.\n", "utf-8")
    (blog / "AGENTS.md").write_text("Images are in WebP.\n", "utf-8")
    for text in ("Posts are in Markdown.", "Images are in WebP."):
        cli("remember", text, "--cwd", blog)
    for branch in ("main", "draft"):
        cli("remember", f"This is for {branch}.", "--cwd", blog, "--branch", branch)
    text = tab("packet?project=blog").locator("#packet").text_content()
    assert text == cli.json("bootstrap", "--cwd", blog)["text"]
    assert [each in text for each in ("Markdown", "WebP", "for main", "for draft")] == [True, False, False, True]


def test_paging_through_a_search_repeats_nothing_and_names_its_cap(cli, home, tab):
    texts = (f"The quokka {' '.join(word(n, more) for more in range(3 + n % 7))}." for n in range(360))
    rows = ({"session": f"s{n // 6}", "speaker": "user", "text": text} for n, text in enumerate(texts))
    (home / "log.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
    cli("learn", home / "log.jsonl", "--index-only")
    page = tab("search?q=quokka")
    found = on_every_page(page, ".list li > a")
    assert (len(found), len({*found})) == (200, 200)
    expect(page.locator("main")).to_contain_text("Only the best 200")


def test_hits_across_projects_name_theirs(cli, logs, tab):
    cli("learn", "--index-only", logs("The quokka is late."), logs("Feed a quokka at noon.", cwd="/work/zoo"))
    page = tab("search?q=quokka&all=on")
    expect(page.locator(".list li", has_text="at noon")).to_contain_text("zoo")
    expect(page.locator(".list li", has_text="is late")).to_contain_text("shop")


def test_a_hit_is_shown_between_its_neighbours(cli, logs, tab):
    cli("learn", "--index-only", logs(*(f"Filler number {n}." for n in range(55)), id="s1"))
    for seq in (19, 20, 40):
        page = tab(f"session?id=s1&seq={seq}")
        expect(page.locator(f"#e{seq - 1}, #e{seq}.wanted, #e{seq + 1}")).to_have_count(3)
    found = on_every_page(tab("session?id=s1&seq=27&page=1"), ".event p")
    assert found == [f"Filler number {n}." for n in range(55)]


def test_the_review_proposes_the_groups_of_the_page_that_is_shown(cli, logs, tab):
    for n in range(25):
        logs("Go.", assistant("Done."), f"No, that's wrong. Use {word(n)}, not {word(n, 1)}.", at=now() - n * 60_000)
    page = tab("review?page=2")
    shown = re.findall(r"Use (\w+)", " ".join(page.locator("article .event p").all_inner_texts()))
    press(page, "Propose notes and rules")
    proposed = re.findall(r"Use (\w+), not", " ".join(each["diff"] for each in cli.json("inbox")))
    assert (len(shown), {*proposed}) == (5, {*shown})


def test_did_it_come_back_lists_every_rule_of_this_project_and_counts_the_others(logs, notes, tab):
    rules = [f"Use {word(n)}, not {word(n, 1)}." for n in range(27)]
    notes.write("memory/rules.md", "".join(f"{n}. ⏱×0 {rule}\n" for n, rule in enumerate(rules, 1)))
    for n, rule in enumerate(rules):
        logs("Go.", assistant("Done."), f"No, that's wrong. {rule}", **({"cwd": "/work/blog"} if n < 20 else {}))
    page = tab("review")
    expect(page.locator("article:has(.timeline)")).to_have_count(7)
    expect(page.locator("#elsewhere")).to_contain_text("other projects: 20")
    with page.expect_navigation():
        page.get_by_role("link", name="Show them too").click()
    assert len({*on_every_page(page, ".impact h2")}) == 27


@pytest.fixture
def start(cli):
    def start(purpose):
        """Approve a brief, and return its id."""
        cli("dispatch", "brief", "--purpose", purpose, "--success-criteria", "It works", "--plan", "Do it")
        [waiting] = (each["id"] for each in cli.json("inbox") if purpose in each["name"] and "start" in each["name"])
        cli("approve", waiting)
        return waiting

    return start


def test_a_running_board_stays_after_newer_ones_have_finished(cli, start, vault, tab):
    start("The long job")
    for n in range(4):
        path = next(vault.rglob(f"boards/{start(f'Short job {n}')}.json"))
        path.write_text(json.dumps(json.loads(path.read_bytes()) | {"state": "finished"}), "utf-8")
    page = tab("review")
    expect(page.locator("#board h2").first).to_contain_text("The long job")
    expect(page.locator("#board")).to_contain_text("not shown: 1")


def test_a_truncated_board_is_named_in_review_health_and_status(cli, start, vault, tab):
    start("The whole one")
    path = next(vault.rglob(f"boards/{start('The cut one')}.json"))
    path.write_bytes(path.read_bytes()[:40])
    expect(tab("review").locator("#board")).to_contain_text(re.compile(f"{path.name} is damaged.*The whole one", re.S))
    expect(tab("health").locator(".problem")).to_contain_text(path.name)
    assert path.name in cli.problems()


def test_a_board_says_when_the_server_has_stopped(start, context):
    start("The job")
    page = context.new_page()
    with ui.served("ui") as address:
        page.goto(ui.at(address, "review"))
        expect(page.get_by_role("alert")).to_have_count(0)
    expect(page.get_by_role("alert")).to_contain_text("The server does not answer", timeout=15_000)


def test_a_finding_links_to_its_memories_and_offers_its_fix(cli, tab):
    for name in ("one", "two"):
        cli("remember", "Never deploy on Fridays.", "--name", name)
    page = tab("health")
    expect(page.locator("article").get_by_role("button")).to_have_text("Propose this change")
    expect(page.get_by_role("link", name="shop/one.md")).to_be_visible()
    page.get_by_role("link", name="Edit").last.click()
    expect(page.locator("h1")).to_have_text("two")
    expect(page.locator("[name=body]")).to_be_visible()


def test_the_history_says_what_changed_in_which_memory_by_whom_and_from_where_to_where(cli, logs, notes, tab):
    [proposed] = cli.json("learn", logs("Look at the cart. Don't use moment for dates."))["proposed"]
    cli("reject", proposed)
    notes.write("projects/shop/shop.md", "Old.\n")
    cli("write", "replace", "--target", "projects/shop/shop.md", "--source-file", "-", "--apply", input="New.")
    cli("remember", "Port 1.", "--name", "port")
    cli("remember", "Port 2.", "--name", "port")
    cli("move", "port", "--to", "user")
    page = tab("history")
    assert [" ".join(each.split()).partition(" · ")[0] for each in page.locator(".list li").all_inner_texts()] == [
        "Moved “port” from shop to every project. By you",
        "Changed “port” in shop. Port 1. → Port 2. By you",
        "Saved the new memory “port” in shop. Port 1. By you",
        "Replaced projects/shop/shop.md. By you, or by an agent through its tools",
        "Rejected the proposal “Don't use moment for dates.”. By you",
        "Proposed “Don't use moment for dates.”. By learning from your sessions",
    ]
    page.get_by_role("link", name="Moved").click()
    press(page, "Undo")
    expect(page.get_by_role("status")).to_have_text("Undone. Took back: Moved “port” from shop to every project.")


def test_memories_are_newest_first_and_filtered_by_text(cli, tab):
    for text in ("Apples keep.", "周五不要部署。", "Zebras and APPLES."):
        cli("remember", text)
    cli("pin", cli.json("list")[0]["name"])
    page = tab("memories")
    expect(page.locator(".list li > a")).to_have_text(["Zebras and APPLES.", "周五不要部署。", "Apples keep."])
    for words, count in (("apples", 2), ("apples zebra", 1), ("部署", 1), ("pears", 0)):
        page.get_by_label("Filter by text").fill(words)
        press(page, "Show")
        expect(page.locator(".list li")).to_have_count(count)


def test_an_empty_store_says_what_to_do_next(tab):
    expect(tab("inbox").locator("main")).to_contain_text(re.compile("setup.*learn --since.*remember", re.S))
