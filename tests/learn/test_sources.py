"""The seam between sources and the judge, and what a run keeps from one session to the next."""

import json

import pytest

from dsh_memory.base import settings
from dsh_memory.learn.backlog import Backlog
from dsh_memory.learn.common import Common
from dsh_memory.learn.cues import CueSource
from dsh_memory.learn.cursor import Position
from dsh_memory.learn.fact import Fact
from dsh_memory.learn.learner import Learner
from dsh_memory.learn.run import Run, Watcher, learn
from dsh_memory.learn.source import Batch
from dsh_memory.sessions.archive import Archive
from dsh_memory.vault.scope import Scope

from support.model_server import facts, text_of

RULE = "Never deploy on Fridays."


@pytest.fixture
def scope(home):
    return Scope(settings.load()[0], str(home / "shop"))


class Releases:
    """A source that knows one fact, in its own words."""

    name = "releases"

    def start(self, cursor):
        return cursor.of(self.name).position

    def batches(self, unread):
        fact = Fact("releases", "Releases go out on Tuesdays", "project", "Releases go out on Tuesdays", "on Tuesdays")
        yield Batch(Position(unread.record.count), [fact], [event for _, event in unread.events()])


def test_two_sources_read_one_session_side_by_side(scope, logs):
    run = Run(scope, None)
    [record] = run.archive(logs(RULE, "Releases go out on Tuesdays.").path)
    archive, sources = Archive(scope.settings.state_path), [CueSource(), Releases()]
    common = Common(scope.vault, archive, run.report, dry_run=False, again=False)
    backlog = Backlog(common, lambda _: sources)
    Learner(common, backlog).learn(record, 0)
    assert run.report.added == ["never-deploy-fridays", "releases"]
    assert not backlog.has_work(record, 0)


def test_a_cursor_of_the_first_release_is_read(cli, scope, logs, model):
    model.distil = lambda text: facts()
    log = logs("An old remark.")
    cli("learn", log)
    [path] = (scope.settings.state_path / "cursors").iterdir()
    cursor = json.loads(path.read_bytes())
    path.write_text(json.dumps({"generation": cursor["generation"], "floor": 0, "distilled": 1}), "utf-8")
    cli("learn", log.add("A new remark."))
    assert [text in text_of(model.distil_requests[-1]) for text in ("An old remark.", "A new remark.")] == [False, True]


class Between(Watcher):
    """Does something after the first session of a run."""

    def __init__(self, action):
        self._action = action

    def track(self, items, doing):
        for number, item in enumerate(items):
            if doing == "Learning" and number == 1:
                self._action()
            yield item


def test_a_run_sees_what_another_process_learned_between_two_sessions(cli, scope, logs):
    ours = [logs("Always squash commits.", at=1000).path, logs(RULE, at=2000).path]
    report = learn(scope, None, ours, watcher=Between(lambda: cli("learn", logs(RULE))))
    assert (report.added, report.updated) == (["always-squash-commits"], ["never-deploy-fridays"])


def test_a_proposal_rejected_during_a_run_is_not_brought_back_with_its_old_words(cli, scope, logs):
    ours = [logs("Don't use moment for dates.", at=time).path for time in (1000, 2000)]
    learn(scope, None, ours, watcher=Between(lambda: cli("reject", cli.json("inbox")[0]["id"])))
    assert (cli.descriptions(), [len(item["citations"]) for item in cli.json("inbox")]) == ([], [1])


def test_a_memory_edited_in_place_during_a_run_keeps_the_edit(scope, logs, vault):
    path = vault / "cited" / "shop" / "never-deploy-fridays.md"

    def edit():
        path.write_bytes(path.read_bytes() + b"Ask Kim for exceptions.\n")

    report = learn(scope, None, [logs(RULE, at=time).path for time in (1000, 2000)], watcher=Between(edit))
    assert report.failed == []
    assert "Ask Kim for exceptions." in path.read_text("utf-8")
