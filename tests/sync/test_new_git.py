"""What a new git makes by default: repositories with SHA-256 names, and with their references in a reftable."""

import os
import shutil
import time
from pathlib import Path

import pytest

from dsh_memory.api import tool_hook
from dsh_memory.state.stamps import SETTLED

from support.repositories import git, repository

INSTALLED = Path(__file__).parents[2] / ".hosts" / "git" / "bin"


@pytest.fixture(autouse=True)
def new_git(all_tier, home, monkeypatch):
    monkeypatch.setenv("PATH", f"{INSTALLED}{os.pathsep}{os.environ['PATH']}")
    if [*map(int, git(home, "--version").split()[2].split(".")[:2])] < [2, 51]:
        pytest.skip("It needs git 2.51, which `python scripts/test.py --all` installs if micromamba is on the PATH.")
    (home / ".gitconfig").write_bytes(b"[init]\ndefaultObjectFormat = sha256\ndefaultRefFormat = reftable\n")


@pytest.mark.parametrize(("first", "second"), [("sha256", "sha1"), ("sha1", "sha256")])
def test_two_machines_sync_through_a_remote_with_either_hash_and_after_it_is_made_anew(cli, home, first, second):
    remote = home / "remote.git"

    def on(machine, *arguments):
        return cli.json(*arguments, "--vault", home / machine)

    def sync(*machines):
        return [on(machine, "sync", "--remote", remote) for machine in machines][-1]

    git(home, "init", "--bare", f"--object-format={first}", remote)
    on("a", "remember", "Wombats sign the releases.", "--name", "wombat")
    on("b", "remember", "Quokkas review the docs.", "--name", "quokka")
    sync("a", "b", "a")
    assert sorted(each["name"] for each in on("a", "list")) == ["quokka", "wombat"]
    assert (sync("b")["pushed"], sync("a")["pushed"]) == ([], [])
    on("a", "remember", "Numbats review the docs.", "--name", "quokka")
    shutil.rmtree(remote)
    git(home, "init", "--bare", f"--object-format={second}", remote)
    sync("b", "a")
    on("a", "delete", "wombat", "--yes")
    sync("a", "b")
    assert [each["body"] for each in on("b", "list")] == ["Numbats review the docs."]
    assert sync("b")["pushed"] == []


@pytest.mark.parametrize("in_a_worktree", [False, True])
def test_a_memory_that_is_limited_to_a_branch_follows_the_checkout(cli, home, in_a_worktree):
    folder = repository(home / "blog")
    assert (folder / ".git" / "reftable").is_dir()
    if in_a_worktree:
        git(folder, "worktree", "add", "-b", "other", folder := home / "blog-2")
    cli("remember", "The draft is in French.", "--branch", "草稿", "--cwd", folder)
    cli("remember", "The draft uses pnpm.", "--branch", "草稿", "--when", "npm", "--cwd", folder)

    def given(session):
        time.sleep(2 * SETTLED / 1e9)  # So that the reminders are cached.
        call = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "npm ci"}}
        event = tool_hook.HookEvent("claude-code", {**call, "session_id": session, "cwd": str(folder)})
        return "French" in cli("bootstrap", "--cwd", folder).stdout, "pnpm" in tool_hook.answer(event, {})[0]

    assert given("before") == (False, False)
    git(folder, "switch", "-c", "草稿")
    assert given("on") == (True, True)
    git(folder, "switch", "--detach")
    assert given("after") == (False, False)
