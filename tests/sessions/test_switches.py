"""`exclude` and a session's mode hold, however a folder is named and whatever state is deleted."""

import shutil
import sys
from pathlib import Path

import pytest

from dsh_memory.api.hooked import HookedSession
from dsh_memory.base import files, folders
from dsh_memory.base.settings import Settings

from support.repositories import git, repository
from support.transcripts import claude, item, row, write

SAID = "Never mention the Zanzibar merger."
needs_links = pytest.mark.skipif(sys.platform == "win32", reason="needs links")


def excludes(pattern, folder):
    return Settings(exclude=(pattern,)).excludes(str(folder))


@pytest.mark.parametrize(
    ("pattern", "covered", "spared"),
    [
        ("$HOME/clients", "clients/acme", "clients2"),
        ("${HOME}/clients/", "clients", "my-clients"),
        ("%USERPROFILE%\\Clients", "clients/acme", "shop"),
        ("~/clients/**/*", "clients/acme", "shop/acme"),
        ("~/clients/**/secret", "clients/secret/src", "clients/secrets"),
        ("~/*/secret", "a/b/secret", "a/b"),
        ("**/clients/**", "clients", "shop"),
        ("~/[acme]", "[acme]/src", "acme"),
        ("~/[acme]/**/*", "[acme]/src", "acme/src"),
        ("[acme]", "work/[acme]", "work/acme"),
        ("~/client[12]", "client2", "client3"),
        ("~/{acme,客户}/*", "客户/a", "shop/a"),
        ("~/caf\u00e9", "cafe\u0301", "cafe"),
        ("~/CAFE\u0301", "caf\u00e9/src", "cafe"),
        (" ~//clients/./acme ", "clients/acme", "clients"),
        ("~/shop/../clients", "clients", "shop"),
    ],
)
def test_a_pattern_covers_what_it_names(home, pattern, covered, spared):
    assert (excludes(pattern, home / covered), excludes(pattern, home / spared)) == (True, False)


def test_a_path_of_windows_is_covered_anywhere():
    assert [excludes("D:\\private", each) for each in ("d:\\Private\\a", "D:\\public")] == [True, False]


@needs_links
@pytest.mark.parametrize(
    ("pattern", "folder"),
    [
        ("~/disk", "clients/acme"),
        ("~/clients/acme", "disk/real/src"),
        ("~/clients/acme/*", "disk/real/src"),
        ("~/clients", "disk/real"),
        ("~/clients/*", "disk/real"),
        ("~/cli*/**/*", "disk/real"),
    ],
)
def test_a_link_is_followed_either_way(home, pattern, folder):
    (home / "disk/real").mkdir(parents=True)
    (home / "clients").mkdir()
    (home / "clients/acme").symlink_to(home / "disk/real")
    assert (excludes(pattern, home / folder), excludes(pattern, home / "shop")) == (True, False)


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
def test_a_worktree_elsewhere_is_excluded_even_after_it_is_removed(cli, home, config):
    acme = repository(home / "clients/acme", "git@example.org:acme/api.git")
    git(acme, "worktree", "add", home / "hotfix")
    assert excludes("~/clients", home / "hotfix")
    assert [excludes("acme/src", home / each) for each in ("hotfix/src", "hotfix")] == [True, False]
    git(acme, "worktree", "remove", home / "hotfix")
    config("exclude = ['~/clients']")
    meta = row("session_meta", id="s", cwd=str(home / "hotfix"), git={"repository_url": "https://example.org/acme/api"})
    assert cli.json("learn", write(home / "rollout.jsonl", [meta, item("user", SAID)]))["added"] == []


def test_status_names_each_pattern_that_can_match_nothing(cli, home, config):
    (home / "clients").mkdir()
    bad = ["", "$NOT_SET/a", "./clients", "!clients", "~/cleints", "~/cleints/*", "https://example.org/a"]
    good = ["~/clients", "~/clients/*", "~/clients/**/*", "scratch", "$HOME/shop"]
    config(f"exclude = {bad + good}")
    problems = cli.problems()
    assert [each for each in bad + good if f"pattern {each!r} " in problems] == bad


@pytest.mark.parametrize("mode", ["off", "read-only"])
@pytest.mark.parametrize("has_store", [True, False])
def test_a_mode_outlasts_the_state_folder(cli, home, vault, monkeypatch, mode, has_store):
    if has_store:
        cli("remember", "Something")
    elif folders.state() == folders.config():
        pytest.skip("the settings lie in the state folder here")
    with monkeypatch.context() as patch:
        patch.setenv("DSH_MEMORY", mode)
        HookedSession("claude-code", "private", str(home / "shop"), {})
    assert vault.exists() == has_store
    files.remove(Path(folders.state()))
    if has_store:
        files.remove(Path(folders.config()))
    assert cli.json("learn", claude(home, SAID, id="private"))["added"] == []
    assert cli.json("learn", claude(home, SAID, id="public"))["added"]


def test_a_mode_that_only_the_state_folder_has_is_copied_by_the_next_learn(cli, home, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("DSH_MEMORY", "off")
        HookedSession("claude-code", "private", str(home / "shop"), {})
    if folders.state() != folders.config():
        files.remove(Path(folders.config()))
    cli("remember", "Something")
    cli("learn")
    files.remove(Path(folders.state()))
    assert cli.json("learn", claude(home, SAID, id="private"))["added"] == []


def test_what_belongs_to_an_excluded_repository_is_excluded_wherever_it_lies(home):
    client = repository(home / "clients" / "acme")
    git(client, "worktree", "add", home / "fix")
    git(home, "clone", "--bare", client, "clients/bare.git")
    git(home / "clients/bare.git", "worktree", "add", home / "bare-fix")
    folders = repository(home / "fix/vendor/lib"), home / "bare-fix", repository(home / "own")
    assert [excludes("~/clients", each) for each in folders] == [True, True, False]


def test_many_excluded_logs_get_one_line(cli, logs, config):
    config("exclude = ['~/shop']")
    for _ in range(11):
        logs(SAID)
    [line] = cli("learn").stderr.splitlines()
    assert line.startswith("Skipped 11 logs, which --json lists: memory is off")
