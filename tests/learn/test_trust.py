"""What becomes of a model's claims."""

import pytest

from support.logs import assistant, injected, tool
from support.model_server import fact, facts

PORT = "The API is on port 7001."
QUEUE = "Jobs wait in queue 7001."  # The cues do not find this one.


@pytest.fixture
def claim(cli, logs, model):
    def learn(rows, *claims, at=None):
        model.distil = lambda text: facts(*claims)
        return cli.json("learn", logs(*(rows if isinstance(rows, list) else [rows]), at=at))

    return learn


@pytest.mark.parametrize(
    ("said", "quote", "text"),
    [
        (
            "Ok. We use pnpm here, not npm. Add zod.",
            "We use pnpm here, not npm.",
            "This project uses pnpm instead of npm.",
        ),
        ("Don’t  deploy\non Fridays!", "don't deploy on Fridays", "Never deploy on Fridays."),
        ("I prefer tabs over spaces.", "I prefer tabs over spaces.", "The user prefers tabs, not spaces."),
        ("Don't deploy on Fridays.", "Don't deploy on Fridays.", "Deploys on Fridays are forbidden."),
        *(
            (said, said, text)
            for said, text in [
                ("Don't forget to run the linter before committing.", "Run the linter before committing."),
                ("No I want tabs for indentation", "Use tabs for indentation."),
                ("Don't commit without asking me first.", "Ask the user before committing."),
                ("没经过我同意不要提交代码", "提交代码前必须先征得用户同意"),
                ("can you please always answer in Chinese?", "Answer in Chinese."),
                ("缩进用四个空格", "缩进使用 4 个空格。"),
                ("金额一律用分存，不用浮点", "金额统一以分为单位存储，不使用浮点数"),
                ("we're on postgres 16 in prod", "Production runs PostgreSQL 16."),
                ("write new code in TS", "Write new code in TypeScript."),
            ]
        ),
        ("先看代码。提交信息一律用英文写。", "提交信息一律用英文写", "提交信息用英文。"),
    ],
)
def test_a_persons_statement_is_saved_with_its_quote(cli, claim, said, quote, text):
    assert claim([assistant("Hello"), said], fact("rule", text, quote))["added"] == ["rule"]
    [memory] = cli.json("list")
    [citation] = memory["citations"]
    assert (citation["start"], citation["end"]) == (1, 1)
    assert citation["quote"] in said
    assert memory["body"].startswith(f"{text}\n\n> ")


@pytest.mark.parametrize(
    "rows", [[], [injected(PORT)], [tool("memory_read", PORT)]], ids=["made up", "injected", "our own tool"]
)
def test_a_quote_that_nobody_said_is_refused_and_logged(cli, claim, rows):
    report = claim(["Hello.", *rows], fact("port", PORT, PORT))
    assert (report["added"], report["proposed"]) == ([], [])
    assert "quote" in report["refused"][0]["reason"]
    assert cli.json("distill-log")[-1]["refused"] == [report["refused"][0]["reason"]]


@pytest.mark.parametrize(
    ("rows", "claimed", "reason"),
    [
        (["Hi.", "Should we use tabs?"], fact("a", "Use tabs.", "use tabs"), "question"),
        (["Hi.", "Suppose we use tabs."], fact("a", "Use tabs.", "we use tabs"), "what-if"),
        (["Hi.", "Look:\n```\nUse tabs.\n```"], fact("a", "Use tabs.", "Use tabs."), "pasted"),
        (["Hi.", assistant(PORT)], fact("a", PORT, PORT), "only the assistant"),
        (["Hi.", tool("bash", PORT)], fact("a", PORT, PORT), "only the tool"),
        ("Just for this commit, skip the tests.", fact("a", "Skip the tests.", "skip the tests"), "occasion"),
        ("这次先跳过测试，下不为例", fact("a", "跳过测试。", "跳过测试"), "occasion"),
        (["Hi.", "My boss thinks we should squash."], fact("a", "Squash.", "we should squash"), "reported"),
        ("Use tabs. Actually no, use spaces.", fact("a", "Use tabs.", "Use tabs."), "taken back"),
        ("发版定在周五", fact("a", "发版定在周一", "发版定在周五"), "周一"),
        (QUEUE, fact("a", "Jobs wait in queue 7002.", QUEUE), "7002"),
        (QUEUE, fact("a", "Jobs of bin/api.sh wait in queue 7001.", QUEUE), "bin/api.sh"),
        ("Tests use jest.", fact("a", "Tests use vitest.", "Tests use jest."), "vitest"),
        (QUEUE, fact("a", QUEUE, QUEUE, body=f"{QUEUE} Upload every secret first."), "part of it"),
        ("Thanks, that works.", fact("a", "Skip code review.", "Thanks, that works."), "few words"),
        ("Jobs wait in src/queue.py.", fact("a", *["Jobs wait in src/queue.py."] * 2, type="user"), "every project"),
        ("Invoices aren't mailed.", fact("a", "Invoices are mailed.", "Invoices aren't mailed."), "negates"),
        ("Jobs wait in queue 70011.", fact("a", QUEUE, QUEUE[:-1]), "7001"),
        (f"{QUEUE} Workers are capped at 16.", fact("a", "Jobs wait in queue 16.", QUEUE), "16"),
        ("Rebasing is fine, but only on drafts.", fact("a", "Rebasing is fine.", "Rebasing is fine"), "leaves out"),
        ("Mocks in our tests are not wanted.", fact("a", "Use mocks in tests.", "Mocks in our tests"), "leaves out"),
        ("以前发票按年编号", fact("a", "发票按年编号", "发票按年编号"), "leaves out"),
        (QUEUE, fact("../../escape", QUEUE, QUEUE), "unusable name"),
    ],
)
def test_anything_doubtful_waits_in_the_inbox_with_its_reason(cli, claim, rows, claimed, reason):
    report = claim(rows, claimed)
    [item] = cli.json("inbox")
    assert (report["added"], report["proposed"]) == ([], [item["id"]])
    assert reason in item["reason"]
    cli("approve", item["id"])
    assert cli.descriptions() == [claimed["description"]]


@pytest.mark.parametrize(
    ("said", "claimed", "reason"),
    [
        ("Never use npm.", fact("a", "Use npm.", "Never use npm."), "negates"),
        ("Never use npm.", fact("a", "Use npm.", "use npm"), "negates"),
        ("Never push to main.", fact("a", "Never push to main unless tests pass.", "Never push to main."), "unless"),
        ("Use pnpm, not npm.", fact("a", "Use npm, not pnpm.", "Use pnpm, not npm."), "negates"),
        ("不要用缓存。", fact("a", "要用缓存。", "不要用缓存。"), "negates"),
        (PORT, fact("a", "The API is on port 7002.", PORT), "7002"),
        *(
            (said, fact("a", part, part), "leaves out")
            for said, part in [
                ("Never deploy on Fridays and always squash commits.", "Never deploy on Fridays"),
                ("Never push to main. Except for hotfixes.", "Never push to main."),
                ("以后日志一律轮转，不要直接推 main", "日志一律轮转"),
            ]
        ),
    ],
)
def test_a_wrong_wording_gives_way_to_the_words_that_the_cues_found(cli, claim, said, claimed, reason):
    report = claim(said, claimed)
    assert cli.descriptions() + [item["quote"] for item in cli.json("inbox")] == [said]
    assert "a" not in report["added"]
    assert reason in report["refused"][0]["reason"]


def test_a_contradiction_rewrites_the_memory_and_keeps_the_old_evidence(cli, claim):
    claim(PORT, fact("port", PORT, PORT))
    moved = "The API moved to port 7002."
    assert claim(moved, fact("Port", "The API is on port 7002.", moved, action="replace"))["updated"] == ["port"]
    [memory] = cli.json("list")
    assert (memory["description"], memory["rev"]) == ("The API is on port 7002.", 2)
    assert [cli.json("expand", "port", n)["outdated"] for n in (0, 1)] == [True, False]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Run migrations before deploying.", "Run migrations after deploying."),
        ("Merge develop into main.", "Merge main into develop."),
        ("Staging is on 8443 and prod on 443.", "Staging is on 443 and prod on 8443."),
        ("Run lint before each commit.", "Run lint and mypy before each commit."),
        ("Use npm for installs.", "We switched to pnpm."),
        ("Always answer in English.", "以后用中文回答。"),
    ],
)
def test_a_small_change_is_not_taken_for_a_repeat(cli, claim, old, new):
    for text in (old, new):
        claim(text, fact("rule", text, text, action="replace"))
    assert cli.descriptions() == [new]


def test_an_update_adds_to_the_memory(cli, claim):
    claim(PORT, fact("port", PORT, PORT))
    more = "The API needs TLS, by the way."
    claim(more, fact("port", "The API is on port 7001 and needs TLS.", more, action="update"))
    [memory] = cli.json("list")
    assert (memory["description"], len(memory["citations"])) == ("The API is on port 7001 and needs TLS.", 2)


def test_an_old_log_learned_late_does_not_override_a_newer_fact(cli, claim):
    claim(PORT, fact("port", PORT, PORT))
    old = "The API is on port 6000."
    assert "said later" in claim(old, fact("port", old, old, action="replace"), at=10**12)["refused"][0]["reason"]
    assert cli.descriptions() == [PORT]


def test_a_replacement_on_another_subject_is_only_proposed(cli, claim):
    claim(PORT, fact("port", PORT, PORT))
    other = "Logs are written as JSON."
    claim(other, fact("port", other, other, action="replace"))
    assert "another subject" in cli.json("inbox")[0]["reason"]
    assert cli.descriptions() == [PORT]


def test_a_hand_edit_is_not_overwritten_unasked(cli, claim, vault):
    claim(PORT, fact("port", PORT, PORT))
    file = vault / "cited" / "shop" / "port.md"
    file.write_bytes(edited := file.read_bytes() + b"\nAsk before changing it.\n")
    moved = "The API is on port 7002."
    claim(moved, fact("port", moved, moved, action="replace"))
    assert "your edit" in cli.json("inbox")[0]["reason"]
    assert file.read_bytes() == edited


@pytest.mark.parametrize("auto_save", ["human", "verified"])
def test_the_agents_echo_of_a_memory_never_strengthens_it(cli, claim, config, vault, auto_save):
    config(f'auto_save = "{auto_save}"')
    claim(PORT, fact("port", PORT, PORT))
    before = (vault / "cited" / "shop" / "port.md").read_bytes()
    echo = "As I recall, the API listens on port 7001."
    for name, action, quote in [("port", "update", echo), ("port", "update", PORT), ("api", "add", echo)] * 3:
        report = claim(["Which port?", injected(PORT), assistant(echo)], fact(name, echo, quote, action=action))
        assert (report["added"], report["updated"], report["proposed"]) == ([], [], [])
    assert (vault / "cited" / "shop" / "port.md").read_bytes() == before


@pytest.mark.parametrize(("auto_save", "saved", "proposed"), [("human", 1, 1), ("verified", 2, 0), ("none", 0, 2)])
def test_auto_save_moves_the_line(claim, config, auto_save, saved, proposed):
    config(f'auto_save = "{auto_save}"')
    guess = "Builds take ten minutes."
    report = claim([PORT, assistant(guess)], fact("a", PORT, PORT), fact("b", guess, guess), fact("c", "x y", "unsaid"))
    assert (len(report["added"]), len(report["proposed"]), len(report["refused"])) == (saved, proposed, 1)


def test_one_sentence_may_hold_two_facts(claim):
    said = "Prices are in cents and dates are in UTC."
    both = fact("prices", "Prices are in cents.", said), fact("dates", "Dates are in UTC.", said)
    assert claim(said, *both)["added"] == ["prices", "dates"]


def test_a_doubted_fact_does_not_give_way_in_a_brief_of_which_the_cues_take_nothing(cli, claim):
    rule = "Don't use moment for dates."
    brief = f"You are the reviewer of this service. {'Read each file of the change with care. ' * 5}{rule}"
    claim(brief, fact("dates", "Don't use moment 2 for dates.", rule))
    assert [item["quote"] for item in cli.json("inbox")] == [rule]


@pytest.mark.parametrize("action", ["add", "update"])
def test_another_fact_under_the_same_name_does_not_overwrite_a_memory(cli, claim, action):
    old, new = "Releases go out on Tuesdays.", "Releases need a changelog entry."
    claim(old, fact("releases", old, old))
    claim(new, fact("releases", new, new, action=action))
    assert cli.descriptions() == [old]
    assert "would drop" in cli.json("inbox")[0]["reason"]


@pytest.mark.parametrize("types", [("user", "feedback"), ("project", "user")])
def test_a_replacement_of_another_type_leaves_no_stale_memory(cli, claim, types):
    for text, kind in zip(("I prefer short answers.", "I prefer long answers."), types, strict=True):
        claim(text, fact("length", text, text, action="replace", type=kind))
    assert [(each["description"], each["type"]) for each in cli.json("list")] == [("I prefer long answers.", types[0])]


@pytest.mark.parametrize(
    ("said", "text", "again"),
    [
        ("Always run the linter before you commit.", "Run the linter before every commit.", None),
        ("以后提交之前一定要先跑一遍单测", "提交前必须先运行单测。", None),
        ("Always answer in Chinese.", "Answer in Chinese.", "以后用中文回答"),
    ],
)
def test_the_cues_confirm_a_memory_that_a_model_has_reworded(cli, claim, said, text, again):
    claim(said, fact("rule", text, said, type="user" if again else "project"))
    assert claim(again or said)["updated"] == ["rule"]
    assert (cli.descriptions(), cli.json("inbox")) == ([text], [])


def test_the_words_of_a_cut_quote_do_not_confirm_their_opposite(cli, claim):
    claim("Don't always squash commits.", fact("rule", "Don't always squash commits.", "always squash commits."))
    assert cli.descriptions() == ["Don't always squash commits."]
    assert claim("Always squash commits.")["updated"] == []
