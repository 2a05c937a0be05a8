"""Learning without a model."""

import json
from pathlib import Path

import pytest

from dsh_memory.language.cues import LEXICON
from dsh_memory.learn import cues, likelihood, scoring
from dsh_memory.sessions.session import Event


@pytest.fixture
def outcome(cli, logs):
    def learn(text):
        cli("learn", logs(text))
        return cli.descriptions(), [item["quote"] for item in cli.json("inbox")]

    return learn


@pytest.mark.parametrize(
    ("said", "kept"),
    [
        (
            "Fix the build. From now on, run the linter before you commit.",
            "From now on, run the linter before you commit.",
        ),
        ("- Never edit files under vendor/\n- add a test", "Never edit files under vendor/"),
        ("Invoices are numbered per year. Remember that.", "Invoices are numbered per year."),
        ("We decided to drop Python 3.9, e.g. in CI. Update it.", "We decided to drop Python 3.9, e.g. in CI."),
        ("修复登录的问题，请用中文回答", "请用中文回答"),
        ("记住：发版前要先跑审计。顺便看下日志。", "记住：发版前要先跑审计。"),
        ("以後提交訊息一律用英文。", "以後提交訊息一律用英文。"),
    ],
)
def test_an_unmistakable_statement_is_saved_word_for_word(outcome, said, kept):
    assert outcome(said) == ([kept], [])


@pytest.mark.parametrize(
    "said",
    [
        "Always wrap writes in a transaction unless they are\nsingle statements.",
        "Always keep the generated client and the server schema in one single\ncommit.",
        "Never force push\nto main.",
        "Always use the staging bucket\nexcept on release days.",
        "Always ask Dr. Lin before changing the U.S. tax table.",
        "Never drop tables... unless I say so.",
        "Never run the migrations yourself. Unless it is the local database.",
        "The legacy branch is different. Always use Python 2.7 there.",
        "以后都用 yarn 装依赖。不过 docs 目录除外。",
    ],
)
def test_a_rule_keeps_its_end_and_its_exception(outcome, said):
    assert outcome(f"{said}\nfix the login page") == ([" ".join(said.split())], [])


@pytest.mark.parametrize(
    ("said", "kept"),
    [
        ("never commit the lockfile\nfix the login page", "never commit the lockfile"),
        ("以后提交信息都用英文写 另外帮我看下登录页", "以后提交信息都用英文写"),
    ],
)
def test_a_rule_leaves_the_task_behind(outcome, said, kept):
    assert outcome(said) == ([kept], [])


@pytest.mark.parametrize(
    "said", ["Never use the following:\n- lodash\n- moment", "记住以下几点：\n1. 接口返回统一用驼峰\n2. 金额单位是分"]
)
def test_a_list_of_rules_is_proposed_whole(outcome, said):
    assert outcome(f"{said}\n\nfix the login page") == ([], [said])


def test_rules_in_a_list_that_stand_by_themselves_are_saved_one_by_one(outcome):
    assert outcome("From now on:\n- Always use pnpm\n- Never edit vendor/") == (
        ["Always use pnpm", "Never edit vendor/"],
        [],
    )


@pytest.mark.parametrize(
    "said",
    [
        "The wiki has this. Never commit the lockfile. That's wrong though.",
        "Always use yarn in this repo. Oh wait, sorry, wrong repo.",
        "Never heard of it.",
        "Never thought that would work, nice.",
        "Always good to double check.",
        "Going forward with option B, go ahead.",
        "From now on it's your problem lol",
        "We decided to have lunch, back in an hour.",
        "我们决定明天再看。",
    ],
)
def test_small_talk_and_what_is_taken_back_are_not_saved(outcome, said):
    assert outcome(said)[0] == []


@pytest.mark.parametrize(
    "said", ["Don't use moment for dates.", "The cache runs on port 6380.", "不要使用全局变量。", "I'm new to Rust."]
)
def test_a_likely_statement_is_proposed(outcome, said):
    assert outcome(said) == ([], [said])


@pytest.mark.parametrize(
    "said",
    ["No new dependencies in this project, keep it plain Python only.", "本项目只部署在内网服务器，不要依赖外部服务。"],
)
def test_a_statement_without_a_cue_is_proposed_by_its_words(outcome, said):
    assert [sentence.weight for sentence in scoring.weigh(said)] == [0]
    assert outcome(said) == ([], [said])


@pytest.mark.parametrize(
    ("said", "held"),
    [
        ("Something overwrites the total. Keep that in mind.", "Something overwrites the total."),
        ("Remember, those numbers were wrong.", "Remember, those numbers were wrong."),
    ],
)
def test_a_strong_cue_on_a_passing_remark_is_only_proposed(outcome, said, held):
    assert outcome(said) == ([], [held])


STEPS = " ".join(f"Then move the {name} page over and check its links." for name in "abcdefghijklmn")
TERM = "Don't use moment for dates."


@pytest.mark.parametrize(
    "brief",
    [
        f"Implement the new site. {TERM} {STEPS}",
        f"You are the reviewer of this change. {TERM} {STEPS[:200]}",
        f"The import hangs.\n{TERM}\nSteps to reproduce\nOpen any file.",
        f"Solve the issue in notes.txt:\n{TERM}",
        f"{TERM} {STEPS * 3}",
    ],
    ids=["long task", "role", "ticket", "pasted issue", "very long"],
)
def test_the_terms_of_a_brief_are_not_proposed(outcome, brief):
    assert outcome(brief) == ([], [])


def test_a_brief_can_still_say_that_something_outlasts_it(outcome):
    rule = "From now on, run the linter before you commit."
    saved, proposed = outcome(f"Implement the new site. {TERM} {rule} {STEPS}")
    assert [*saved, *proposed] == [rule]


@pytest.mark.parametrize("is_learned_between", [False, True])
def test_only_a_sessions_first_task_is_a_brief(cli, home, is_learned_between):
    log = home / "chat.jsonl"
    for text in ("Hello.", f"Implement the new site. {TERM} {STEPS}"):
        with log.open("a", encoding="utf-8") as file:
            print(json.dumps({"session": "s", "speaker": "user", "text": text}), file=file)
        if is_learned_between:
            cli("learn", log)
    cli("learn", log)
    assert [item["quote"] for item in cli.json("inbox")] == [TERM]


def test_a_scripts_first_prompt_is_a_brief():
    prompt = Event(0, "human", TERM, scripted=True)
    assert [len(cues.facts(prompt, opens_session=opens)) for opens in (True, False)] == [0, 1]


def test_the_weights_were_fitted_on_the_cues_that_there_are():
    weights = json.loads(Path(likelihood.__file__).with_name("weights.json").read_bytes())
    fitted = {name.removeprefix("cue ") for name in weights if name.startswith("cue ")} - {"statement", "question"}
    assert len(fitted) > 20
    assert fitted <= {each.name for each in (*LEXICON.tagged("cue"), *LEXICON.tagged("doubt"))}


@pytest.mark.parametrize(
    "said",
    [
        "Commit and push.",
        "帮我提交代码并推送到 GitHub",
        "Fix them and keep moving forward.",
        "Always on top is missing from the menu.",
        "Add a logout button.",
        "please write down all the steps we have to follow to ship it",
        "I'll do that manually.",
        "also put the outline into a markdown file for future reference",
        "We don't always have the user's locale.",
        "The helper is critical for security and is used throughout the codebase.",
        "It always crashes on start.",
        "Never mind, go on.",
        "Always getting a 500 from the API.",
        "Always use tabs. No wait, scratch that.",
        "Should we always use tabs?",
        "What if we never used Redis?",
        "Never do that.",
        "Don't use a regex in this function.",
        "I prefer the second option.",
        "If the cart is empty, always show the hint.",
        "Don't use the cache for now.",
        "The sidebar should always be visible.",
        "```\nAlways use yarn.\n```",
        "> Always use yarn.",
        "Here is the email:\n\nAlways use yarn.\nNever run tests.",
        'The README says "always use yarn".',
        "<instructions>\nAlways use yarn.\n</instructions>\nGo.",
        "我们以后是不是都用 yarn？",
        "所以后端都报错了",
        "分别使用这三张图片",
        "Always use the key sk-abcdefghijklmnop1234567890.",
    ],
)
def test_tasks_questions_and_pasted_text_teach_nothing(outcome, said):
    assert outcome(said) == ([], [])


@pytest.mark.parametrize(
    ("said", "kind"),
    [
        ("I prefer short names, in every project.", "user"),
        ("I prefer short names in this repo, from now on.", "project"),
        ("In every project, from now on, edit src/app/main.py first.", "project"),
        ("No, that's wrong. Never log passwords.", "feedback"),
    ],
)
def test_the_type_follows_what_it_is_about(cli, logs, said, kind):
    cli("learn", logs(said))
    assert [memory["type"] for memory in cli.json("list")] == [kind]


def test_a_likely_statement_is_saved_once_it_is_said_in_another_session(cli, logs):
    cli("learn", logs("Don't use moment for dates.", "I said, don't use moment for dates!"))
    assert (cli.descriptions(), len(cli.json("inbox"))) == ([], 1)
    cli("learn", logs("Please don't use moment for dates."))
    [memory] = cli.json("list")
    assert (len(memory["citations"]), cli.json("inbox")) == (3, [])


def test_the_same_statement_again_adds_a_citation(cli, logs):
    cli("learn", logs("Never deploy on Fridays."))
    assert cli.json("learn", logs("Remember: never deploy on a Friday!"))["updated"] == ["never-deploy-fridays"]
    [memory] = cli.json("list")
    assert (memory["rev"], len(memory["citations"]), memory["body"]) == (2, 2, "Never deploy on Fridays.")


@pytest.mark.parametrize(
    "said",
    [
        ["Never deploy the billing service on Fridays.", "Never deploy the billing service on Mondays."],
        ["Always merge develop into main.", "Never push to main."],
        ["Remember: staging runs on port 8443.", "Remember: the staging database runs on port 6432."],
        ["Always use npm in the docs folder.", "Always use pnpm in the web folder."],
    ],
)
def test_statements_that_can_both_hold_are_both_kept(cli, logs, said):
    cli("learn", logs(*said))
    assert cli.descriptions() == said


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Remember: the API is on 7001.", "The API moved to 7002."),
        ("Always use pnpm, never npm.", "Always use npm, never pnpm."),
        ("Always run migrations before deploying.", "Always run migrations after deploying."),
        ("Always merge develop into main.", "Always merge main into develop."),
        ("Always use tabs for indentation.", "From now on, use spaces for indentation."),
        ("以后提交信息一律用中文。", "以后提交信息一律用英文。"),
        ("请用中文回答", "From now on, answer in English."),
    ],
)
def test_a_contradiction_is_only_proposed_and_touches_nothing_else(cli, logs, old, new):
    other = "Remember: API logs are JSON."
    cli("learn", logs(old, other))
    [proposal] = cli.json("learn", logs(new))["proposed"]
    assert cli.descriptions() == sorted([old, other])
    assert f"-{old}" in cli.json("inbox")[0]["diff"]
    cli("approve", proposal)
    assert cli.descriptions() == sorted([new, other])
    cli("undo")
    assert cli.descriptions() == sorted([old, other])
    cli("approve", proposal, "--keep-both")
    assert cli.descriptions() == sorted([old, new, other])
