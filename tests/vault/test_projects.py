"""Which memories a working directory sees."""

import shutil

import pytest

import dsh_memory

from support.repositories import git, repository

needs_git = pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")


@needs_git
def test_subfolders_worktrees_and_clones_share_a_project(cli, home):
    first = repository(home / "a", "git@example.com:Team/api.git")
    clone = repository(home / "b", "https://user:pw@example.com/team/api")
    git(first, "worktree", "add", home / "hotfix")
    cli("remember", "Shared", "--cwd", first)
    for cwd in (first / "src", clone, home / "hotfix"):
        assert (cli.json("project", "--cwd", cwd)["name"], cli.descriptions("--cwd", cwd)) == ("api", ["Shared"])


@needs_git
def test_two_repositories_of_one_name_stay_apart(cli, home):
    folders = [repository(home / side / "api") for side in ("work", "side")]
    for folder in folders:
        cli("remember", folder.parent.name, "--cwd", folder)
    assert [cli.descriptions("--cwd", folder) for folder in folders] == [["work"], ["side"]]


@needs_git
def test_the_narrower_memory_shadows(cli, home):
    folder = repository(home / "api")
    store = dsh_memory.open(cwd=folder)
    for text, flags in (("User", ["--type", "user"]), ("Project", []), ("Branch", ["--branch", "next"])):
        cli("remember", text, "--name", "x", "--cwd", folder, *flags)
    assert [memory.body for memory in store.memories()] == ["Project"]
    git(folder, "switch", "-c", "next")
    assert [memory.body for memory in store.memories()] == ["Branch"]
    assert cli.descriptions() == ["User"]


@pytest.mark.parametrize(
    ("cwd", "below"), [("/gone/商店", "/gone/商店/src"), ("D:\\代码\\商店", "D:\\代码\\商店\\src")]
)
def test_a_folder_need_not_exist_here(cli, logs, cwd, below):
    cli("learn", logs("Never deploy on Fridays.", cwd=cwd))
    assert cli.json("project", "--cwd", below)["name"] == "商店"
    assert cli.descriptions("--cwd", below) == cli.descriptions("--project", "商店") == ["Never deploy on Fridays."]
    assert cli.descriptions() == []


@pytest.mark.parametrize("cwd", [r"d:\work\CLIENT", r"D:\Work\client\src", r"\\?\D:\Work\Client"])
def test_a_windows_folder_that_is_gone_is_one_project_however_it_is_spelled(cli, cwd):
    cli("remember", "Use pnpm.", "--cwd", r"D:\Work\Client")
    assert cli.descriptions("--cwd", cwd) == ["Use pnpm."]
