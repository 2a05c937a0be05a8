"""A project survives a change of any one of its marks, and in doubt it is private."""

import json
import os
import re
import shutil

import pytest

from dsh_memory.base import files
from dsh_memory.base import repository as asking

from support.disk import holding
from support.repositories import clone, git, repository
from support.transcripts import codex, item, row, write

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")

URL, NEW_URL, TEMPLATE = (f"git@example.org:acme/{name}.git" for name in ("client", "portal", "template"))
FACT, SAID = "Bill in euros", "Never mention the Zanzibar merger."


@pytest.fixture
def seen(cli):
    """Return what a folder's project is: its name, whether it is private, and its memories."""

    def look(folder):
        project = cli.json("project", "--cwd", folder)
        return project["name"], project["private"], cli.descriptions("--cwd", folder)

    return look


@pytest.fixture
def used(cli):
    def use(folder, *, private=True):
        cli("remember", FACT, "--name", "billing", "--cwd", folder)
        if private:
            cli("project", "--private", "--cwd", folder)
        return folder

    return use


def as_first_release(vault):
    for path in (vault / ".dsh-memory/projects").iterdir():
        binding = json.loads(path.read_bytes())
        kept = {key: binding[key] for key in ("identity", "roots", "private") if key in binding}
        path.write_text(json.dumps(kept), "utf-8")


def session(home, cwd, text, **git_fields):
    meta = row("session_meta", id=f"s{len(text)}", cwd=str(cwd), git=git_fields)
    return write(home / f"rollout-{len(text)}.jsonl", [meta, item("user", text)])


def test_a_private_project_with_a_new_origin_leaks_nowhere(cli, home, logs, model, used, seen):
    client = used(repository(home / "client", URL))
    git(client, "remote", "set-url", "origin", NEW_URL)
    assert seen(client) == ("client", True, [FACT])
    cli("learn", logs(SAID, cwd=str(client)))
    git(home, "init", "--bare", "remote.git")
    pushed = cli.json("sync", "--remote", home / "remote.git")["pushed"]
    assert [name for name in pushed if name.startswith(("cited", "evidence", ".dsh-memory/projects"))] == []
    assert (model.distil_requests, cli.found("Zanzibar", "--all-projects")) == ([], [])
    assert cli.found("Zanzibar", "--cwd", client)
    assert seen(clone(client, home / "second", NEW_URL))[:2] == ("client", True)
    assert "project" not in cli.problems()


@pytest.mark.parametrize("change", ["rename", "other disk", "add origin", "remove origin", "history", "all", "no git"])
def test_it_survives_a_change(home, used, seen, change):
    folder = used(repository(home / "client", URL if change in ("remove origin", "history", "all") else None))
    if change in ("rename", "all"):
        folder = folder.rename(home / "改名")
    if change == "other disk":
        shutil.copytree(folder, home / "moved")
        files.remove(folder)
        folder = home / "moved"
    if change == "add origin":
        git(folder, "remote", "add", "origin", URL)
    if change == "remove origin":
        git(folder, "remote", "remove", "origin")
    if change == "all":
        git(folder, "remote", "set-url", "origin", NEW_URL)
    if change == "history":
        git(folder, "commit", "--amend", "--allow-empty", "-m", "again")
    if change == "no git":
        files.remove(folder / ".git")
    assert seen(folder / "src") == ("client", True, [FACT])


@pytest.mark.parametrize(("first", "second"), [(URL, NEW_URL), (None, None), (None, NEW_URL), (URL, None)])
def test_repositories_that_take_turns_at_one_path_stay_apart(cli, home, used, seen, first, second):
    path = used(repository(home / "workspace", first))
    name = seen(path)[0]
    shutil.copytree(path, home / "saved")
    files.remove(path)
    repository(path, second)
    cli("remember", "Of the second", "--cwd", path)
    is_in_doubt = not (first and second)
    assert seen(path)[1:] == (is_in_doubt, ["Of the second"])
    assert (f"--apart-from {name}" in cli.problems()) == is_in_doubt
    files.remove(path)
    clone(home / "saved", path, first)
    assert seen(path) == (name, True, [FACT])


def test_a_clone_without_a_mark_of_its_own_is_known_by_the_others(all_tier, home, used, seen):
    client = repository(home / "client", URL)
    (client / ".git/description").unlink()
    git(used(client), "remote", "set-url", "origin", NEW_URL)
    assert seen(client) == ("client", True, [FACT])


def test_a_log_from_before_the_present_repository_is_the_earlier_ones(all_tier, cli, home, logs, used):
    path = used(repository(home / "workspace", URL))
    earlier = [logs(SAID, cwd=str(path)), session(home, path, "Never ship to Zanzibar.", repository_url=URL)]
    os.utime(earlier[0], (1.7e9, 1.7e9))
    files.remove(path)
    used(repository(path, NEW_URL), private=False)
    cli("learn", *earlier)
    assert cli.found("Zanzibar", "--all-projects", "--cwd", path) == []
    assert len(cli.descriptions("--project", "client")) == 3


@pytest.mark.parametrize("origins", [(URL, NEW_URL), (None, None)])
def test_two_clients_from_one_template_stay_apart_and_the_user_is_asked(cli, home, used, seen, origins):
    template = repository(home / "template")
    used(clone(template, home / "client", origins[0]))
    other = clone(template, home / "portal", origins[1])
    assert seen(other) == ("portal", True, [])
    assert "private" in cli("remember", "Text", "--type", "user", "--cwd", other, code=1).stderr
    assert "--same-as client" in str(cli.json("status", "--cwd", other)["problems"])
    assert "--apart-from client" in cli("project", "--no-private", "--cwd", other, code=1).stderr
    cli("project", "--apart-from", "client", "--cwd", other)
    assert (seen(other), seen(home / "client")) == (("portal", False, []), ("client", True, [FACT]))
    assert "project" not in cli.problems()
    assert not re.search(r"client\b", (home / ".dsh-memory/.dsh-memory/projects/portal.json").read_text("utf-8"))


def test_clones_that_were_used_under_the_templates_origin_part_when_they_leave_it(all_tier, cli, home, used, seen):
    template = repository(home / "template")
    first, second = (used(clone(template, home / name, TEMPLATE), private=False) for name in "ab")
    git(first, "remote", "set-url", "origin", URL)
    cli("remember", "Of the first", "--cwd", first)
    assert "different origins" in cli.problems()
    git(second, "remote", "set-url", "origin", NEW_URL)
    assert seen(second) == ("portal", False, [])


def test_a_repository_inside_a_private_one_is_its_own_project_and_private(cli, home, used, seen):
    library = used(repository(home / "library", NEW_URL), private=False)
    client = used(repository(home / "client", URL))
    nested = clone(library, client / "vendor", NEW_URL)
    cli("remember", "Patched for Zanzibar", "--cwd", nested)
    assert seen(nested)[1:] == (True, ["Patched for Zanzibar"])
    assert (seen(library), cli.found("Zanzibar", "--all-projects")) == (("portal", False, [FACT]), [])
    assert "because client is" in cli("project", "--cwd", repository(client / "tools")).stdout
    cli("project", "--apart-from", "client", "--cwd", client / "tools")
    assert seen(client / "tools") == ("tools", False, [])


def test_a_private_folder_that_is_given_a_public_projects_origin_stays_private(all_tier, cli, home, used, seen):
    used(repository(home / "portal", NEW_URL), private=False)
    (home / "client").mkdir()
    client = repository(used(home / "client"), NEW_URL)
    assert seen(client) == ("client", True, [FACT])
    assert "--same-as" in str(cli.json("status", "--cwd", client)["problems"])


def test_a_renamed_private_folder_outside_git_stays_private(cli, home, used, seen):
    (home / "client").mkdir()
    renamed = used(home / "client").rename(home / "renamed")
    assert seen(renamed) == ("renamed", True, [])
    cli("project", "--same-as", "client", "--cwd", renamed)
    assert seen(renamed) == ("client", True, [FACT])


def test_a_removed_worktree_is_known_by_its_logs_url_or_by_having_been_seen(cli, home, logs, used):
    client = repository(home / "client", URL)
    git(client, "worktree", "add", home / "seen")
    used(client)
    git(client, "worktree", "remove", home / "seen")
    url = "https://user:hunter2pw@example.org/acme/client"
    cli("learn", session(home, home / "unseen", SAID, repository_url=url))
    cli("learn", logs("Never deploy on Fridays.", cwd=str(home / "seen" / "src")))
    assert cli.descriptions("--cwd", client) == [FACT, "Never deploy on Fridays.", SAID]
    assert holding(home / ".local", "hunter2pw") + holding(home / ".dsh-memory", "hunter2pw") == []


def test_a_log_that_names_an_origin_we_never_saw_stays_with_its_repository(cli, home):
    shop = repository(home / "shop", NEW_URL)
    cli("learn", codex(home, SAID, git={"repository_url": URL, "commit_hash": git(shop, "rev-parse", "HEAD")}))
    assert cli.descriptions() == [SAID]


def test_two_projects_become_one_and_nothing_is_lost(cli, home, vault, logs, used, seen):
    client, portal = used(repository(home / "client", URL)), repository(home / "portal", NEW_URL)
    cli("remember", "Bill in yen", "--name", "billing", "--cwd", portal)
    [name] = cli.json("learn", logs(SAID, cwd=str(portal)))["added"]
    for project in ("client", "portal"):
        files.write(vault / "projects" / project / f"{project}.md", f"# About {project}\n".encode())
    assert "there are client, portal" in cli("project", "--same-as", "clinet", "--cwd", portal, code=1).stderr
    cli("project", "--same-as", "CLIENT", "--cwd", portal)
    assert seen(portal) == seen(client) == ("client", True, [FACT, "Bill in yen", SAID])
    assert cli.descriptions("--project", "portal") == seen(client)[2]
    assert cli.json("expand", name, "--cwd", client)["state"] == "verified"
    assert sorted(path.name for path in (vault / "projects").rglob("*.md")) == ["client-portal.md", "client.md"]
    assert cli.found("Zanzibar", "--all-projects") == []
    assert cli.json("purge", "--project", "client")["sessions"]


def test_a_clone_can_leave_its_project(all_tier, cli, home, used, seen):
    first = used(repository(home / "a", URL))
    assert "itself" in cli("project", "--apart-from", "client", "--cwd", first, code=1).stderr
    second = clone(first, home / "b", URL)
    cli("project", "--apart-from", "client", "--cwd", second)
    cli("remember", "Of the second", "--cwd", second)
    assert (seen(first), seen(second)[1:]) == (("client", True, [FACT]), (True, ["Of the second"]))
    cli("project", "--no-private", "--cwd", second)
    assert (seen(first)[1], seen(second)[1], "project" in cli.problems()) == (True, False, False)


def test_a_binding_of_the_first_release_is_followed_too(cli, home, vault, used, seen):
    client, local, early = (used(repository(home / name, url)) for name, url in (("a", URL), ("b", None), ("c", None)))
    as_first_release(vault)
    git(client, "remote", "set-url", "origin", NEW_URL)
    early = early.rename(home / "early")
    assert (seen(client), seen(early)) == (("client", True, [FACT]), ("early", True, []))
    cli("learn")
    assert seen(local.rename(home / "renamed")) == ("b", True, [FACT])


def test_privacy_outlasts_the_loss_of_either_record(cli, home, vault, used, seen):
    client = used(repository(home / "client", URL))
    binding = vault / ".dsh-memory/projects/client.json"
    whole = binding.read_bytes()
    binding.write_bytes(b"{")
    assert seen(client)[1]
    binding.write_bytes(whole)
    files.remove(vault / ".dsh-memory/private")
    assert seen(client)[1]


def test_git_is_run_once_for_a_clone_and_not_for_each_call(cli, home, used, monkeypatch):
    known, unknown = used(repository(home / "client", URL)), repository(home / "other")
    calls, real = [], asking.first_commit
    monkeypatch.setattr(asking, "first_commit", lambda root, seconds: calls.append(root) or real(root, seconds))
    for folder in (known, unknown) * 2:
        cli("bootstrap", "--cwd", folder)
    assert calls == [str(unknown)]


@pytest.mark.parametrize(
    "remotes",
    [
        {"origin": "work:acme/client.git"},
        {"origin": "git@example.org:me/client.git"},
        {"origin": "git@example.org:me/fork.git", "upstream": URL},
        {"upstream": URL},
        {},
    ],
    ids=["ssh alias", "fork", "renamed fork", "no origin", "local"],
)
def test_a_shallow_clone_of_a_private_project_is_private(cli, home, used, seen, remotes):
    client, shallow = used(repository(home / "client", URL)), home / "shallow"
    git(home, "clone", "--depth", "1", client.as_uri(), shallow)
    if remotes:
        git(shallow, "remote", "remove", "origin")
    for name, url in remotes.items():
        git(shallow, "remote", "add", name, url)
    assert seen(shallow)[1:] == (True, [])
    cli("project", "--apart-from", "client", "--cwd", shallow)
    assert not seen(shallow)[1]


def test_a_namesake_with_another_history_is_not_in_doubt(home, used, seen):
    used(repository(home / "client", URL))
    assert not seen(repository(home / "other", "git@example.com:acme/client.git"))[1]


@pytest.mark.parametrize(
    "urls",
    [
        ("git@ssh.dev.azure.com:v3/acme/web/client", "https://acme@dev.azure.com/acme/web/_git/client"),
        ("ssh://git@example.org:7999/acme/client.git", "https://example.org/scm/acme/client.git"),
    ],
)
def test_the_user_is_asked_about_urls_that_may_be_one_repositorys(cli, home, used, urls):
    second = clone(used(repository(home / "client", urls[0]), private=False), home / "second", urls[1])
    assert "--same-as client" in "".join(cli.json("status", "--cwd", second)["problems"])


@pytest.mark.parametrize("kind", ["worktree", "clone"])
def test_a_repository_in_a_new_checkout_of_a_private_project_is_private(cli, home, used, seen, kind):
    client, new = used(repository(home / "client", URL)), home / "new"
    git(client, "worktree", "add", new) if kind == "worktree" else clone(client, new, URL)
    inner = repository(new / "vendor" / "lib")
    assert seen(inner) == ("lib", True, [])
    cli("remember", SAID, "--cwd", inner)
    files.remove(new)
    assert cli.found("Zanzibar", "--all-projects") == []
