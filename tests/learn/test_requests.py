"""What a person asks for in three sessions is proposed once."""

import pytest

from dsh_memory.base import settings
from dsh_memory.sessions.archive import Archive
from dsh_memory.state import kinds

from support.disk import holding
from support.logs import assistant, injected

CHANGELOG = ["You forgot to update the changelog.", "also add a changelog entry", "Good. Put this in the CHANGELOG too"]
MORE = ["and update the release notes", "please add it to the changelog", "you missed the changelog"]


@pytest.fixture
def say(cli, logs):
    """Learn each message as a session of its own, in which the agent has just done something."""

    def learn(*messages, flags=(), **header):
        return cli.json("learn", *(logs("Go on.", assistant("Done."), each, **header) for each in messages), *flags)

    return learn


def quotes(item):
    return [each["quote"] for each in item["citations"]]


@pytest.mark.parametrize(
    "messages",
    [
        CHANGELOG,
        ["keep your answers short", "Be more concise please", "shorter replies please"],
        ["run the linter before you commit", "Please lint before committing.", "you didn't lint before the commit"],
        ["don't add comments to the code", "remove the comments you added", "too many comments"],
        ["sort the imports alphabetically", "imports should be in alphabetical order", "sort imports alphabetically"],
        ["put fixtures under tests/data", "the fixture belongs in tests/data", "move that fixture to tests/data"],
        ["commit, push and open a draft PR", "push, then create a draft pull request", "draft PR please"],
        ["use early returns here", "Can we flatten this with early returns?", "I prefer early returns"],
        ["explain the plan before you edit anything", "give me a plan first", "改之前先说方案"],
        ["回答简洁一点", "别那么啰嗦", "回复太长了，简短些"],
        ["你又忘了更新文档", "改完顺便更新一下README", "文档也要同步更新"],
        ["接口返回要加上错误码", "接口返回值里记得带错误码", "你又没在接口返回里加错误码"],
        ["can you add a test for this?", "补个单测", "please write some tests too"],
    ],
)
def test_one_request_in_three_wordings_is_proposed_once_with_all_its_citations(cli, say, messages):
    assert len(say(*messages)["proposed"]) == 1
    [item] = cli.json("inbox")
    assert item["reason"] == "you asked for this in 3 sessions"
    assert all(any(quote in message for quote in quotes(item)) for message in messages)
    cli("approve", item["id"])
    [memory] = cli.json("list")
    assert memory["body"] in quotes(item)
    assert [cli.json("expand", memory["name"], number)["state"] for number in range(3)] == ["verified"] * 3


def test_routine_orders_and_tasks_are_not_preferences(cli, logs):
    orders = [
        *("commit and push", "continue", "run the tests", "fix the merge conflicts", "rebase on main and open a PR"),
        *("no, that's wrong", "don't do that", "make sure the tests pass", "use option 2", "don't commit yet"),
        *("commit what we have so far", "let's use that approach", "still broken", "give me a short summary"),
        *("add a dark mode toggle", "can you check why the export is slow?", "the button should be blue"),
        *("提交并推送", "继续", "请修复报错", "运行一下项目", "不对，重新改", "这次先别提交"),
        *("What if we wrote a changelog?", "The reviewer wrote:\nplease add a changelog entry"),
    ]
    cli("learn", *(logs(assistant("Done."), *orders) for _ in range(3)))
    assert cli.json("inbox") == cli.json("list") == []


@pytest.mark.parametrize(
    "messages",
    [
        ["add a test", "please write tests too", "don't add tests"],
        ["wrap lines at 80", "wrap lines at 100", "wrap lines at 120"],
        ["把注释改成中文", "把提交信息改成中文", "把报告改成中文"],
        ["don't commit", "don't amend commits", "don't squash commits"],
        ["give me a draft PR title", "can you give me a draft PR title?", "please give me a draft PR title"],
        ["update the changelog", "add it to the changelog", "is the changelog long?"],
        ["make the bot create signed commits", "create signed commits", "make sure they are signed commits"],
    ],
)
def test_requests_that_differ_are_not_counted_together(cli, say, messages):
    say(*messages)
    assert [item for item in cli.json("inbox") if len(item["citations"]) > 1] == []


def test_it_takes_three_sessions_of_the_persons_own_typing(cli, logs):
    retried = "Move the export into a worker, and give the worker a queue of its own. " * 3 + "Add a test too."
    cli("learn", logs(*CHANGELOG), logs(*MORE), logs(injected(CHANGELOG[1])), *(logs(retried) for _ in range(3)))
    assert cli.json("inbox") == []


def test_later_mentions_join_the_proposal_and_end_with_its_approval(cli, say):
    assert [say(each)["proposed"] for each in CHANGELOG[:2]] == [[], []]
    [name] = say(CHANGELOG[2])["proposed"]
    assert cli.json("learn", "--since", "2020-01-01")["proposed"] == []
    assert say(MORE[0])["proposed"] == [name]
    assert [item["reason"] for item in cli.json("inbox")] == ["you asked for this in 4 sessions"]
    cli("approve", name)
    assert say(*MORE)["proposed"] == []


def test_proposals_of_the_cues_are_folded_into_it(cli, say):
    say("Don't use mocks.", "I'd like to avoid stubs.")
    assert len(cli.json("inbox")) == 2
    say("remove the mocks")
    assert [len(item["citations"]) for item in cli.json("inbox")] == [3]


def test_a_rejected_request_stays_rejected_in_other_words(cli, say):
    cli("reject", *say(*CHANGELOG)["proposed"])
    kinds.REQUESTS.within(settings.load()[0].state_path).unlink()
    assert say(*MORE)["proposed"] == []


def test_what_a_memory_or_the_instructions_say_is_not_proposed(cli, say, home):
    cli("remember", "Every change gets a line in the release notes.")
    (home / "shop" / "AGENTS.md").write_text("- Be concise.\n", "utf-8")
    assert say(*CHANGELOG, "keep it short", "be brief", "less verbose please")["proposed"] == []


def test_one_undo_takes_it_back_and_again_brings_it_back(cli, say, logs):
    say(*CHANGELOG)
    cli("undo")
    assert cli.json("inbox") == []
    assert len(cli.json("learn", logs.root, "--again")["proposed"]) == 1


def test_a_dry_run_counts_earlier_sessions_and_writes_nothing(cli, say):
    say(*CHANGELOG[:2])
    assert len(say(CHANGELOG[2], flags=["--dry-run"])["proposed"]) == 1
    assert cli.json("inbox") == []


def test_sessions_that_were_only_archived_do_not_count(cli, say):
    say(*CHANGELOG[:2], flags=["--index-only"])
    assert say(CHANGELOG[2])["proposed"] == []


def test_a_request_of_several_projects_is_the_persons_but_a_private_one_is_kept_apart(cli, say, home):
    for name in ("blog", "secret"):
        (home / name).mkdir()
    cli("project", "--private", "--cwd", home / "secret")
    say(*CHANGELOG[:2])
    assert say(MORE[0], cwd=str(home / "secret"))["proposed"] == []
    cli("approve", *say(CHANGELOG[2], cwd=str(home / "blog"))["proposed"])
    [memory] = cli.json("list")
    assert (memory["type"], len(memory["citations"])) == ("user", 3)

    cli("approve", *say("be brief", "keep it short", "less verbose please", cwd=str(home / "secret"))["proposed"])
    assert len(cli.json("list")) == 1
    assert len(cli.json("list", "--cwd", home / "secret")) == 2


def test_a_request_that_one_project_remembers_is_widened_and_not_proposed_beside_it(cli, say, home):
    (home / "blog").mkdir()
    cli("approve", *say(*CHANGELOG)["proposed"])
    [wider] = say(*MORE, cwd=str(home / "blog"))["proposed"]
    assert "+++ (removed)" in cli.json("inbox")[0]["diff"]
    assert say(*CHANGELOG, cwd=str(home / "blog"))["proposed"] == []
    cli("approve", wider)
    [memory] = cli.json("list")
    assert (memory["type"], len(memory["citations"])) == ("user", 6)


@pytest.mark.parametrize(
    ("messages", "start"),
    [
        (["use a subagent", "use subagents", "use a subagent for it"], "Often asked for: use"),
        (["don't add comments", "remove the comments you added", "too many comments"], "don't add comments"),
    ],
)
def test_an_order_is_remembered_as_often_asked_for_and_only_a_rule_as_it_stands(cli, say, messages, start):
    say(*messages)
    cli("approve", *(each["id"] for each in cli.json("inbox")))
    assert [each[: len(start)] for each in cli.descriptions()] == [start]


def test_deleted_words_leave_the_cache_and_count_no_more(cli, say, home):
    said = ["sort the zebras alphabetically", "zebras should be in alphabetical order", "sort zebras alphabetically"]
    cli("approve", *say(*said)["proposed"])
    state = settings.load()[0].state_path
    assert kinds.REQUESTS.within(state) in holding(state, "zebra")
    cli("delete", cli.json("list")[0]["name"], "--yes")
    assert say("Go on.")["proposed"] == []
    assert not holding(state, "zebra")
    assert say("keep the zebras sorted alphabetically")["proposed"] == []


def test_a_new_session_does_not_read_the_others_again(say, monkeypatch):
    say(*CHANGELOG[:2], "be brief")
    read, events = set(), Archive.events
    monkeypatch.setattr(Archive, "events", lambda self, record: read.add(record.session.id) or events(self, record))
    say("keep it short", id="new")
    assert read == {"new"}
