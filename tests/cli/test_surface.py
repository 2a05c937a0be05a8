"""The command and the Python API as a whole."""

import json
import os
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import click
import pytest

import dsh_memory
from dsh_memory.base.settings import Settings
from dsh_memory.cli import cli as command

from support.disk import snapshot

ROOT = Path(__file__).parents[2]


def test_the_demo_learns_and_expands_and_leaves_nothing(cli, home, monkeypatch):
    monkeypatch.setenv("CI", "true")
    said = cli("demo").stdout
    assert all(text in said for text in ("[vault-bootstrap]", "verified", "source-gone", "逾期罚金"))
    assert "linter" not in said
    assert "MongoDB" not in said.partition("7. ")[0]
    learned, told = said.partition("3. The next")[0].split("2. You approve")
    assert "failed in 3 sessions" in learned
    assert "`uv run pytest` worked" in told
    assert snapshot(home) == {}


@pytest.mark.parametrize("encoding", ["cp936", "cp1252"])
def test_a_pipe_is_utf_8_whatever_the_code_page(home, logs, encoding):
    def run(*arguments, given=""):
        environment = {**os.environ, "PYTHONIOENCODING": encoding, "MEMORY_VAULT": str(home / "记忆 库")}
        command = [sys.executable, "-m", "dsh_memory", *arguments]
        return subprocess.run(command, input=given.encode(), capture_output=True, env=environment)

    said = "以后一律用 pnpm 🎉"
    run("learn", logs(said))
    [memory] = json.loads(run("list", "--json").stdout.decode())
    assert memory["body"] == said
    listed = run("list").stdout.decode()
    assert (said in listed, "\r" in listed) == (True, False)
    assert "记忆 库" in run("status").stdout.decode()
    assert "没有" in run("show", "没有").stderr.decode()
    deleted = run("delete", memory["name"], given="\ufeffy\r\n")
    assert (deleted.returncode, said in deleted.stderr.decode()) == (0, True)
    assert "“The staging database" in run("demo").stdout.decode()


def test_stored_text_cannot_drive_the_terminal(cli, logs):
    log = logs("Never use \x1b]0;title\x07 colours.")
    cli("learn", log)
    assert "\x1b" not in cli("list").stdout + cli("session", log).stdout + cli("history").stdout


def test_reading_creates_nothing(cli, home):
    for name in ("list", "status", "project", "inbox", "history", "distill-log", "bootstrap"):
        cli(name)
    cli("recall", "anything")
    assert snapshot(home) == {}


def test_the_python_api(home, logs):
    store = dsh_memory.open(vault=home / "store", cwd=logs.cwd)
    assert store.learn([logs("Never deploy on Fridays.")]).added == ["never-deploy-fridays"]
    assert store.remember("Staging is on 7001", name="staging").name == "staging"
    assert [memory.name for memory in store.memories()] == ["never-deploy-fridays", "staging"]
    assert store.expand("staging").state == "verified"
    with pytest.raises(dsh_memory.NotFound, match="did you mean staging"):
        store.expand("stagin")


def test_the_command_reference_is_as_the_help_gives_it():
    script = runpy.run_path(str(ROOT / "scripts" / "command_reference.py"))
    page = (ROOT / "docs" / "commands.md").read_text("utf-8")
    assert page == script["page"](), "run scripts/command_reference.py"

    def check(group, prefix):
        for name in group.list_commands(None):
            each = group.get_command(None, name)
            if not each.hidden:
                assert f"`{prefix}{name}" in page
                options = [each for each in each.params if isinstance(each, click.Option) and not each.hidden]
                assert [flag for option in options for flag in option.opts if flag not in page] == []
                assert [option.name for option in options if not option.help] == []
                if isinstance(each, click.Group):
                    check(each, f"{name} ")

    check(command, "")


@pytest.mark.parametrize("group", [[], ["write"], ["rule"]])
def test_the_help_cuts_no_command_off(cli, group):
    listed = cli(*group, "--help").stdout.partition("Options:")[2]
    assert "..." not in listed
    assert group or listed.index("Every day:") < listed.index("recall") < listed.index("Getting started:")


def test_the_commands_of_the_getting_started_page_print_what_it_shows(cli, home):
    page = (ROOT / "docs" / "getting-started.md").read_text("utf-8")
    for name, text in re.findall(r"(?s)as `(\S+)`:\n\n```json\n(.*?)```", page):
        (home / "shop" / name).write_text(text, "utf-8")
    steps = re.findall(r"(?m)^\$ dsh-memory (.*)\n((?:(?!\$ |```).*\n)*)", page)
    assert len(steps) == page.count("\n$ ") > 8
    for line, shown in steps:
        # On the page, "…" stands for whatever differs from one run to the next, or is left out.
        pattern = ".*".join(re.escape(part.strip()) for part in shown.split("…"))
        printed = cli(*shlex.split(line)).stdout
        assert re.fullmatch(pattern, printed.strip(), re.DOTALL), f"{line} printed:\n{printed}"


def test_every_setting_is_documented():
    page = (ROOT / "docs" / "settings.md").read_text("utf-8")
    for key, name in zip(Settings.__struct_encode_fields__, Settings.__struct_fields__, strict=True):
        inner = getattr(getattr(Settings(), name), "__struct_encode_fields__", None)
        for dotted in [f"{key}.{each}" for each in inner] if inner else [key]:
            assert f"`{dotted}`" in page
