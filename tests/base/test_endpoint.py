"""The ways in which real providers differ, each behind a scripted server that behaves that way."""

import json
import sys
import threading

import pytest

from dsh_memory.base.settings import Semantic
from dsh_memory.base.text import tokens
from dsh_memory.recall.semantic.models import Endpoint as Embeddings

from support.model_server import Reply, fact, facts, text_of

SAID = "Releases go out on Tuesdays."
GOOD = facts(fact("releases", SAID, SAID))
OPENAI = {
    "max_tokens": "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens'.",
    "temperature": "Unsupported value: 'temperature' does not support 0.1 with this model.",
}
ANTHROPIC = {
    "response_format": "response_format.type: Input should be 'json_schema'",
    "temperature": "`temperature` is deprecated for this model.",
}


@pytest.mark.parametrize(("refusals", "limit"), [(OPENAI, "max_completion_tokens"), (ANTHROPIC, "max_tokens")])
def test_a_field_that_the_model_refuses_is_given_up_once(cli, logs, model, refusals, limit):
    model.refuse = lambda request: next((why for field, why in refusals.items() if field in request), "")
    model.distil = lambda text: GOOD
    assert cli.json("learn", logs(SAID), logs("Invoices are numbered per year."))["added"] == ["releases"]
    assert [request[limit] for request in model.distil_requests] == [2048] * 3  # One is its trial.
    assert len(model.headers) == 3 + len(refusals)


def test_a_limit_that_is_too_high_is_reported_and_not_dropped(cli, logs, model):
    model.refuse = lambda request: "max_tokens must be at most 1024"
    assert "at most 1024" in cli.json("learn", logs(SAID), code=1)["failed"][0]["reason"]
    assert len(model.headers) == 1


def test_deepseek_is_told_not_to_think(cli, logs, model, monkeypatch):
    monkeypatch.setenv("DSH_MEMORY_MODEL", "deepseek-v4-flash")
    is_off = lambda: model.distil_requests[-1].get("thinking") == {"type": "disabled"}  # noqa: E731
    model.distil = lambda text: GOOD if is_off() else Reply(reasoning="Let me think…")
    assert cli.json("learn", logs(SAID))["added"] == ["releases"]


def test_qwen_on_dashscope_is_told_not_to_think_once_it_asks(cli, logs, model):
    refusal = "parameter.enable_thinking must be set to false for non-streaming calls"
    model.refuse = lambda request: "" if request.get("enable_thinking") is False else refusal
    model.distil = lambda text: GOOD
    assert cli.json("learn", logs(SAID))["added"] == ["releases"]


def test_mistrals_list_of_parts_is_read_without_its_thinking(cli, logs, model):
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}
    model.distil = lambda text: Reply([thinking, {"type": "text", "text": GOOD.text}])
    assert cli.json("learn", logs(SAID))["added"] == ["releases"]


def test_extra_fields_are_sent_as_they_were_written_and_win(cli, logs, model, config):
    config('[distill.extraFields]\nenable_thinking = false\ntemperature = 1\nprovider = {order = ["a"]}')
    cli("learn", logs(SAID))
    sent = model.distil_requests[0]
    assert (sent["enable_thinking"], sent["temperature"], sent["provider"]) == (False, 1, {"order": ["a"]})
    config("[distill.extraFields]\ntools = []")
    assert "may not set `tools`" in cli("learn", logs(SAID), code=1).stderr


def test_a_slow_model_is_asked_once(cli, logs, model, config):
    config("[distill]\ntimeoutSeconds = 0.3")
    asked, released = threading.Event(), threading.Event()
    model.distil = lambda text: (asked.set(), released.wait(30), GOOD)[-1]
    reason = cli.json("learn", logs(SAID), code=1)["failed"][0]["reason"]
    assert asked.wait(30)
    released.set()
    assert "timeoutSeconds" in reason
    assert len(model.distil_requests) == 1


@pytest.mark.usefixtures("all_tier")
@pytest.mark.parametrize("kept", [4096, 2050])
def test_a_prompt_that_was_cut_is_sent_again_in_smaller_windows(cli, logs, model, kept):
    marks, read_whole = [f"mark{number}x" for number in range(150)], []

    def cut_as_ollama_does(text):
        if tokens(text) > 4096:
            return Reply(facts().text, prompt_tokens=kept)
        read_whole.append(text)
        return Reply(facts().text, prompt_tokens=tokens(text))

    model.distil = cut_as_ollama_does
    cli("learn", logs(*(f"The mark is {mark}, {'and so on ' * 12}." for mark in marks)))
    assert all(any(mark in text for text in read_whole) for mark in marks)
    assert len(model.distil_requests) == len(read_whole) + 1


@pytest.mark.parametrize("counted", [1024, 2048])
def test_a_whole_prompt_of_a_round_size_does_not_fail(cli, logs, model, counted):
    said = [SAID, *(f"The mark is mark{number}x, {'and so on ' * 12}." for number in range(counted // 1024 * 20 - 20))]
    model.distil = lambda text: Reply(GOOD.text, prompt_tokens=counted if tokens(text) > 0.8 * counted else 900)
    assert cli.json("learn", logs(*said))["added"] == ["releases"]
    assert len(model.distil_requests) < 6


def test_a_prompt_that_is_refused_as_too_long_is_sent_again_in_smaller_windows(cli, logs, model):
    marks, refusal = [f"mark{number}x" for number in range(20)], "request exceeds the available context size"
    model.refuse = lambda request: refusal if tokens(text_of(request["messages"])) > 1400 else ""
    cli("learn", logs(*(f"The mark is {mark}, {'and so on ' * 12}." for mark in marks)))
    assert all(mark in text_of(model.distil_requests) for mark in marks)
    model.refuse = lambda request: refusal
    assert refusal in cli.json("learn", logs(SAID), code=1)["failed"][0]["reason"]


def test_only_what_was_set_for_an_endpoint_is_sent_to_it(cli, logs, model, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "someone-elses")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: someone-elses\nAuthorization: Bearer someone-elses")
    monkeypatch.setenv("DSH_MEMORY_API_KEY", "ours")
    model.embed = lambda text: [1, 0]
    cli("learn", logs(SAID))
    Embeddings(Semantic("m", f"{model.url}/v1", "ours")).embed(["a"])
    assert [each["Authorization"] for each in model.headers] == ["Bearer ours"] * 2
    assert not any("someone-elses" in str(each) for each in model.headers)


def test_embeddings_keep_to_dashscopes_limit_and_survive_geminis_missing_index(server):
    server.refuse = lambda request: "batch size should not be larger than 10" if len(request["input"]) > 10 else ""
    server.embed = lambda text: [float(text), 1]
    server.list_vectors = lambda data: [{key: value for key, value in each.items() if value} for each in data[::-1]]
    vectors = Embeddings(Semantic("m", f"{server.url}/v1")).embed([str(number) for number in range(25)])
    assert vectors[:, 0].tolist() == [*range(25)]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply(status=401), "check DSH_MEMORY_API_KEY"),
        (Reply(status=404), "the model's name"),
        (Reply(reasoning="Hmm."), "only reasoning"),
    ],
)
def test_checking_a_model_makes_one_small_call_and_says_what_is_wrong(cli, model, reply, cause):
    assert (cli.json("status")["problems"], model.distil_requests) == ([], [])
    assert "The model answers" in cli("status", "--check-model").stderr
    model.distil = lambda text: reply
    assert cause in cli.json("status", "--check-model")["problems"][0]
    assert [len(str(request)) < 400 for request in model.distil_requests] == [True, True]


@pytest.mark.parametrize(
    ("setting", "cause"),
    [('command = "codex exec"', "can only be `claude -p`"), ('command = "claude -p"', "no `claude` on the PATH")],
)
def test_a_command_that_cannot_be_the_model_is_named(cli, config, home, monkeypatch, setting, cause):
    monkeypatch.setenv("PATH", str(home))
    config(f"[distill]\n{setting}")
    assert cause in cli.json("status", "--check-model")["problems"][-1]


@pytest.mark.skipif(sys.platform == "win32", reason="the command is a shell script")
def test_the_answer_of_a_verbose_claude_code_is_its_last_message(cli, config, home, logs, monkeypatch):
    printed = json.dumps([{"type": "system"}, {"type": "result", "result": GOOD.text}])
    (home / "claude").write_text(f"#!/bin/sh\nprintf %s '{printed}'", "utf-8")
    (home / "claude").chmod(0o700)
    monkeypatch.setenv("PATH", str(home))
    config('[distill]\ncommand = "claude -p"')
    assert cli.json("learn", logs(SAID))["added"] == ["releases"]


@pytest.mark.parametrize("url", ["http://127.0.0.1:port/v1", "http://[127.0.0.1/v1"])
def test_a_mistyped_address_is_named(cli, logs, model, monkeypatch, url):
    monkeypatch.setenv("DSH_MEMORY_MODEL_URL", url)
    assert "is not an address" in cli("learn", logs(SAID), code=1).stderr
