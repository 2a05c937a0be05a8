"""A model adds to the cues. Its slips are forgiven, and its bad days cost nothing."""

import json

import pytest

from dsh_memory.base.errors import ModelFailed
from dsh_memory.language import slips
from dsh_memory.learn import model_reply

from support.logs import assistant, tool
from support.model_server import Reply, fact, facts, text_of

RULE, SAID = "Never deploy on Fridays.", "Releases go out on Tuesdays."
GOOD = facts(fact("releases", SAID, SAID)).text


@pytest.mark.parametrize(
    "reply", [Reply(status=500), Reply("garbage"), facts(), facts(fact("a", "Made up.", "made up"))]
)
def test_a_useless_call_loses_nothing_that_the_cues_find(cli, logs, model, reply):
    model.distil = lambda text: reply
    has_failed = not reply.text.startswith("{")
    assert cli.json("learn", logs(RULE), code=int(has_failed))["added"] == ["never-deploy-fridays"]
    assert bool(cli.problems()) is has_failed


def test_the_cues_do_not_wait_for_the_daily_cap(cli, logs, model, config):
    config("[distill]\ndailyTokens = 0")
    assert cli.json("learn", logs(RULE))["added"] == ["never-deploy-fridays"]


@pytest.mark.parametrize("flags", [[], ["--dry-run"]])
def test_both_sources_add_and_neither_doubles_the_other(cli, logs, model, flags):
    model.distil = lambda text: facts(fact("fridays", "Do not deploy on Fridays.", RULE), fact("releases", SAID, SAID))
    report = cli.json("learn", logs(RULE, SAID, "Always squash commits."), *flags)
    assert (report["added"], report["refused"]) == (["fridays", "releases", "always-squash-commits"], [])
    assert (report["proposed"], report["updated"]) == ([], [])


def test_the_model_is_shown_no_plain_order_no_tool_call_and_little_of_a_paste(cli, logs, model):
    cli("learn", logs("Fix the login bug.", assistant("Done."), "Add a dark mode toggle."))
    assert model.distil_requests == []
    paste = "".join(f"line {number} of the log\n" for number in range(200))
    cli(
        "learn",
        logs("Fix the login bug.", tool("bash", "a result"), assistant("Which day?"), f"{SAID}\n```\n{paste}```"),
    )
    shown = text_of(model.distil_requests)
    assert [text in shown for text in (SAID, "Which day?", "line 0 ")] == [True, True, True]
    assert not any(text in shown for text in ("login bug", "a result", "line 100 "))


def test_a_model_that_keeps_everything_neither_saves_nor_floods(cli, logs, model):
    said = [
        *("Fix the login bug.", "Add a dark mode toggle.", "It crashes when I click save.", "The tests pass now."),
        *(
            "That looks better.",
            "The footer is too tall.",
            "Lunch was long.",
            "The diff seems small.",
            "登录页有点慢。",
        ),
    ]
    model.distil = lambda text: facts(*(fact(f"n{n}", each, each) for n, each in enumerate([*said, RULE])))
    report = cli.json("learn", logs(*said, RULE))
    assert (report["added"], report["proposed"]) == (["never-deploy-fridays"], [])


@pytest.mark.parametrize(
    "reply",
    [
        f'{GOOD}\nHad there been nothing, I would have answered {{"memories": []}}.',
        f'Not {{"memories": []}} this time: {GOOD}',
        GOOD.replace('"', "'"),
        GOOD.replace("}]", "},]"),
        GOOD.replace(', "type"', ' "type"'),
        GOOD.removesuffix("}"),
        f'{GOOD.replace("}]", ",}]")} See [1]. Otherwise {{"memories": []}}',
        GOOD.replace("}]", "} // The only one.\n]"),
        GOOD.replace('"memories":', '"Memories":'),
        GOOD.replace("}]", '},], "corrections": []'),
        GOOD.removeprefix('{"memories": ').removesuffix("}"),
        f"{GOOD} It has the form {facts(fact('...', '...', '...')).text}",
    ],
)
def test_a_slip_in_the_json_is_forgiven(cli, logs, model, reply):
    model.distil = lambda text: Reply(reply)
    assert cli.json("learn", logs(SAID))["added"] == ["releases"]


@pytest.mark.parametrize(
    "reply",
    [
        *(f"<{tag}>Perhaps {GOOD}</{tag}>{facts().text}" for tag in ("thinking", "thought", "reasoning")),
        f"[THINK]Perhaps {GOOD}[/THINK]{facts().text}",
        f"Perhaps {GOOD}</think>{facts().text}",
        f"<|channel|>analysis<|message|>{GOOD}<|end|><|channel|>final<|message|>{facts().text}",
        *("[]", "{}", '{"memories": null}', '```json\n{"corrections": []}\n```'),
    ],
)
def test_an_empty_answer_is_no_failure_and_a_draft_is_no_answer(reply):
    assert model_reply.parse(reply).facts == []


@pytest.mark.parametrize("said", ["Strip <think> tags.", "Strip </think> tags.", "The config has memories: [1, 2]."])
@pytest.mark.parametrize("before", ["", "<think>Hm.</think>\n"])
def test_the_persons_words_in_a_reply_stay_text(before, said):
    assert [each.quote for each in model_reply.parse(before + facts(fact("a", said, said)).text).facts] == [said]


def test_a_bracket_within_a_text_does_not_close_a_list_that_was_cut_off():
    with pytest.raises(ModelFailed, match="cut off"):
        model_reply.parse('{"memories": [{"quote": "Rows", "body": "Rows are {id}] pairs, but not in')


@pytest.mark.parametrize("lost", [3, 4, 12, 30, 60])
def test_a_fact_that_was_cut_off_is_never_saved(cli, logs, model, lost):
    said = "Releases go out on Tuesdays [UTC], but not in August."
    whole = json.dumps({"memories": [{"name": "releases", "quote": said, "description": said, "body": said}]})
    model.distil = lambda text: Reply(whole[:-lost])
    assert "cut off" in cli.json("learn", logs(said), code=1)["failed"][0]["reason"]
    assert "releases" not in [each["name"] for each in cli.json("list")]


def test_a_tidied_quote_is_stored_as_it_was_typed(cli, logs, model):
    typed = "btw relaeses go out on tuesdays,not fridays"
    tidied = "Releases go out on Tuesdays, not Fridays."
    model.distil = lambda text: facts(fact("releases", tidied, tidied))
    cli("learn", logs(typed))
    assert [each["citations"][0]["quote"] for each in cli.json("list")] == [typed.removeprefix("btw ")]


@pytest.mark.parametrize(
    ("quote", "typed", "is_found"),
    [
        ("Don't touch the vendor folder.", "dont touch teh vendor folder", True),
        ("Keep the configs separate.", "keep the configs seperate", True),
        ("Commit messages are in English", "comit messages are in English", True),
        ("发版在周二，不在周五。", "发版在周二 不在周五", True),
        ("Do touch the vendor folder", "do not touch the vendor folder", False),
        ("we can deploy on Fridays", "we cant deploy on Fridays", False),
        ("it is now safe to deploy", "it is not safe to deploy", False),
        ("the port is 7001 there", "the port is 7010 there", False),
        ("we are on Python 3.11", "we are on Python 3 11", False),
        ("we install with npm here", "we install with pnpm here", False),
        ("the database is mssql here", "the database is mysql here", False),
        ("serve it over https only", "serve it over http only", False),
        ("ask Brain about the release", "ask Brian about the release", False),
        ("Brain signs off each release", "Brian signs off each release", False),
        ("Commit messages are in English", "Comit messages are in English", True),
        ("write it in C today", "write it in C++ today", False),
        ("the size is < 10 there", "the size is > 10 there", False),
        ("发版在周二，不在周五", "发版在周三，不在周五", False),
    ],
)
def test_a_changed_negation_number_or_name_is_no_slip(quote, typed, is_found):
    assert slips.find(quote, typed) == ((0, len(typed)) if is_found else None)
