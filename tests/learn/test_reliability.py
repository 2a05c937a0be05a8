"""A model's word counts only if it tells what lasts from a task. Each `learn` is a run of its own, as in a hook."""

import json
import re

import pytest

from dsh_memory.base.text import now
from dsh_memory.learn import reliability

from support.model_server import Reply, fact, facts, text_of

RULE, SAID, OTHER = "Never deploy on Fridays.", "Releases go out on Tuesdays.", "Invoices are numbered per year."
TASKS = [each.text for each in reliability.TRIAL]
CHAT = [f"The {thing} is {state}." for thing in ("river", "kettle", "moon") for state in ("cold", "grey", "far", "low")]


def keeping(*wanted):
    """Script a model that keeps these messages when it is shown them."""
    return lambda text: facts(*(fact(f"n{n}", each, each) for n, each in enumerate(wanted) if each in text))


def keep_everything(text):
    shown = [json.loads(line)["text"] for line in re.findall(r'(?m)^\{"role": "human".*', text)]
    return keeping(*shown)(text)


def trials(model):
    return sum(TASKS[0] in text_of(request) for request in model.distil_requests)


def test_a_model_that_keeps_everything_is_set_aside_before_it_saves_anything(cli, logs, model, monkeypatch):
    model.distil = keep_everything
    first = cli.json("learn", logs(SAID, RULE))
    assert (first["added"], first["proposed"]) == (["never-deploy-fridays"], [])
    assert ["4 of 4 one-off tasks" in each["reason"] for each in first["refused"]] == [True]
    assert "name a larger model" in cli.problems()
    later = logs(OTHER)
    cli("learn", later)
    assert (len(model.distil_requests), cli.descriptions(), cli.json("inbox")) == (2, [RULE], [])

    monkeypatch.setenv("DSH_MEMORY_MODEL", "larger")
    model.distil = keeping(OTHER)
    assert (cli.json("learn", later)["added"], cli.problems()) == (["n0"], "")


def test_the_rest_of_a_run_is_not_sent_to_a_model_that_has_failed(cli, logs, model, config):
    config("[distill]\nmaxTranscriptTokens = 100")
    model.distil = keep_everything
    cli("learn", logs(*CHAT), logs(OTHER))
    assert len(model.distil_requests) == 2


def test_a_model_is_tried_once_and_may_slip_once(cli, logs, model):
    model.distil = keeping(SAID, OTHER, TASKS[0])
    for said in (SAID, OTHER):
        cli("learn", logs(said))
    assert (sorted(cli.descriptions()), trials(model), cli.problems()) == ([OTHER, SAID], 1, "")


def test_there_is_no_trial_until_the_models_word_would_count(cli, logs, model):
    model.distil = keeping(RULE)
    assert (cli.json("learn", logs(RULE, SAID))["added"], trials(model)) == (["n0"], 0)


def test_a_model_that_failed_is_tried_again_a_month_later(cli, logs, model, monkeypatch):
    model.distil = keep_everything
    cli("learn", logs(SAID))
    monkeypatch.setattr(reliability, "now", lambda: now() + 31 * 86_400_000)
    model.distil = keeping(OTHER)
    assert (cli.json("learn", logs(OTHER))["added"], trials(model), cli.problems()) == (["n0"], 2, "")


@pytest.mark.parametrize("daily_tokens", [200_000, 1500])
def test_without_a_finished_trial_a_fact_is_only_proposed(cli, logs, model, config, daily_tokens):
    config(f"[distill]\ndailyTokens = {daily_tokens}")
    model.distil = lambda text: Reply("garbage") if TASKS[0] in text else keeping(SAID)(text)
    report = cli.json("learn", logs(SAID))
    assert (report["added"], [item["quote"] for item in cli.json("inbox")]) == ([], [SAID])


def test_a_dry_run_heeds_the_trial_and_records_nothing(cli, logs, model):
    model.distil = keep_everything
    assert cli.json("learn", logs(SAID), logs(OTHER), "--dry-run")["added"] == []
    assert (len(model.distil_requests), cli.problems()) == (2, "")


def test_a_model_that_passes_and_then_keeps_everything_is_stopped_across_runs_until_it_mends(cli, logs, model):
    model.distil = keeping(*CHAT, SAID)
    reports = [cli.json("learn", logs(said)) for said in CHAT[:7]]
    assert [len(each["added"] + each["proposed"]) for each in reports] == [1, 1, 1, 1, 0, 0, 0]
    assert "keeps too much" in reports[-1]["refused"][0]["reason"]
    cli("learn", logs(*(each.replace(" is ", f" {verb} ") for each in CHAT for verb in ("was", "seems", "looked"))))
    assert len(cli.json("learn", logs(SAID))["added"]) == 1
