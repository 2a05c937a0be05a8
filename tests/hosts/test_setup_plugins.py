"""Hooking up the hosts that take one file of ours, and telling a host's version."""

import os

import pytest

from dsh_memory import hosts

from support.disk import snapshot

FILES = {
    "qwen-code": (".qwen", "settings.json", "extensions/dsh-memory/qwen-extension.json"),
    "pi": (".pi/agent", "settings.json", "extensions/dsh-memory.js"),
    "opencode": (".config/opencode", "opencode.jsonc", "plugins/dsh-memory.js"),
}


@pytest.fixture(params=FILES)
def host(request, home):
    """A host's name, its folder with settings that have comments, and the place of our file."""
    folder, settings, ours = FILES[request.param]
    (home / folder).mkdir(parents=True)
    (home / folder / settings).write_bytes('\ufeff// 我的\r\n{"a": 1, /* mine */}'.encode())
    return request.param, home / folder, home / folder / ours


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_setup_adds_one_file_and_remove_takes_it_away(cli, home, host):
    name, folder, ours = host
    everything, before = snapshot(home), files_in(folder)
    assert "SessionStart" in cli("setup", name, "--dry-run").stdout
    assert snapshot(home) == everything
    assert str(ours) in cli("setup").stdout
    assert files_in(folder) == before | {ours: ours.read_bytes()}
    assert "nothing was changed" in cli("setup", name).stdout
    assert (cli.json("status")["hosts"][name]["installed"], cli.problems()) == (True, "")
    cli("setup", "--remove")
    assert (files_in(folder), cli.json("status")["hosts"][name]["installed"]) == (before, False)


def test_a_file_for_another_python_is_noticed_and_replaced(cli, host):
    name, _, ours = host
    cli("setup", name)
    right = ours.read_bytes()
    ours.write_bytes(right.replace(b"python", b"old-python"))
    assert f"run `dsh-memory setup {name}`" in cli.problems()
    cli("setup", name)
    assert ours.read_bytes() == right


def test_somebody_elses_file_of_that_name_is_left_alone(cli, host):
    name, _, ours = host
    ours.parent.mkdir(parents=True)
    ours.write_bytes(b"mine")
    assert "was left alone" in cli("setup", name, code=1).stdout
    cli("setup", name, "--remove")
    assert ours.read_bytes() == b"mine"


@pytest.fixture
def program(home, monkeypatch):
    """Put a host's program on the PATH, which prints a text and counts its runs in the file `runs`."""
    monkeypatch.setenv("PATH", f"{home}{os.pathsep}{os.environ['PATH']}")

    def put(name, text):
        path = home / (f"{name}.cmd" if os.name == "nt" else name)
        start = "@echo off" if os.name == "nt" else "#!/bin/sh"
        path.write_text(f'{start}\necho run>> runs\necho "{text}"\n', "utf-8")
        path.chmod(0o755)

    return put


@pytest.mark.parametrize("name", hosts.HOOKED)
def test_setup_and_status_say_when_a_host_is_too_old(cli, home, program, name):
    host = hosts.get(name)
    program(host.program, "the-cli 0.9.10 (a build)")
    warning = f"{host.title} 0.9.10 is older than dsh-memory supports; update it to {host.oldest} or later"
    assert (warning in cli("setup", name).stdout, warning in cli.problems()) == (True, True)
    program(host.program, host.oldest)
    assert ["is older" in cli.problems() for _ in range(2)] == [False, False]
    assert (home / "shop/runs").read_text("utf-8").split() == ["run", "run"]


def test_an_old_dsh_is_named_too_and_a_program_that_gives_no_version_is_not(cli, program):
    program("dsh", "0.1.2-rc.1")
    assert "DSH 0.1.2 is older" in cli("setup", "dsh", "--dry-run").stdout
    program("claude", "no such flag")
    assert "is older" not in cli("setup", "claude-code").stdout + cli.problems()
