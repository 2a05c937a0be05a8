"""Importing, exporting, instruction files, and names that must hold on every system."""

import hashlib
import re
from pathlib import Path

import pytest

RULES = """# Rules

- Use pnpm.
- 提交信息用英文。

Never:
- push to main

Run the tests with:

```sh
make test
```
"""


def facts(cli, *flags):
    keys = ("name", "description", "type", "body", "branch")
    return [{key: each[key] for key in keys} for each in cli.json("list", *flags)]


@pytest.mark.parametrize("text", [RULES, "\ufeff" + RULES.replace("\n", "\r\n")], ids=["clean", "notepad"])
def test_a_file_of_rules_becomes_proposals_that_cite_it_once(cli, home, text):
    (file := home / "rules.md").write_bytes(text.encode())
    proposed = cli.json("import", file)["proposed"]
    items = {each["quote"]: each for each in cli.json("inbox")}
    assert {*items} == {
        "Use pnpm.",
        "提交信息用英文。",
        "Never: push to main",
        "Run the tests with:\n\n```sh\nmake test\n```",
    }
    [citation] = items["Use pnpm."]["citations"]
    assert (citation["sessionId"], citation["start"], citation["hash"]) == (
        str(file),
        3,
        hashlib.sha256(file.read_bytes()).hexdigest(),
    )
    [name] = cli.json("approve", proposed[0])["saved"]
    cli("reject", proposed[1])
    assert cli.json("import", file) == {"proposed": [], "known": 4, "skipped": []}

    states = [cli.json("expand", name)["state"]]
    for change in (
        lambda: file.write_text("- More\n- Use pnpm.", "utf-8"),
        lambda: file.write_text("- Use npm.", "utf-8"),
        file.unlink,
    ):
        change()
        states.append(cli.json("expand", name)["state"])
    assert states == ["verified", "moved", "changed", "source-gone"]


def test_claude_codes_own_memory_is_found(cli, home):
    folder = home / ".claude/projects" / re.sub("[^A-Za-z0-9]", "-", str(home / "shop")) / "memory"
    assert "no memory for this folder" in cli("import", code=1).stderr
    folder.mkdir(parents=True)
    (folder / "MEMORY.md").write_text("- [Role](role.md) — what they do\n", "utf-8")
    (folder / "role.md").write_text(
        "---\nname: role\ndescription: A data engineer\ntype: user\n---\n\nWorks on pipelines.\n", "utf-8"
    )
    (folder / "old.md").write_bytes("端口".encode("gbk"))
    assert "old.md is not UTF-8" in cli("import").stderr
    cli("approve", "--all")
    assert facts(cli) == [
        {
            "name": "role",
            "description": "A data engineer",
            "type": "user",
            "body": "Works on pipelines.",
            "branch": None,
        }
    ]


@pytest.mark.parametrize(("name", "flags"), [("AGENTS.md", []), ("facts.json", ["--json"])])
def test_an_export_imports_into_an_empty_store_with_the_same_facts(cli, home, name, flags):
    cli("remember", "Answer in Chinese. 用中文回答", "--type", "user")
    cli(
        "remember", "Two steps --> <!-- a -->:\n\n- build\n  - twice\n\n## ship", "--name", "ship", "--type", "feedback"
    )
    cli("remember", "Skip the linter.", "--branch", "spike")
    cli("export", "--output", home / name, *flags)
    cli("import", home / name, "--vault", home / "new")
    cli("approve", "--all", "--vault", home / "new")
    assert facts(cli, "--vault", home / "new") == facts(cli)
    assert cli.json("import", home / name)["proposed"] == []


def test_what_the_instruction_files_say_is_not_learned_and_a_disagreement_is_found(cli, home, logs):
    (home / "shop/CLAUDE.md").write_text("# Rules\n\n- Never deploy on Fridays.\n- The API is on 7001.\n", "utf-8")
    report = cli.json("learn", logs("Never deploy on Fridays!"))
    assert (report["added"], "says so already" in report["refused"][0]["reason"]) == ([], True)
    cli("remember", "The API is on 7002.")
    assert cli.json("govern")["summary"]["categories"] == {"instruction-conflict": 1}


def test_names_are_made_safe_for_windows_and_for_disks_that_ignore_case(cli, tmp_path_factory):
    vault = tmp_path_factory.mktemp("v")  # In the usual home of a test, the whole path would be too long for Windows.
    long = "汉" * 79
    for name in ("CON", "Port", "PORT", f"{long}一", f"{long}二"):
        cli("remember", f"Text of {name}", "--name", name, "--vault", vault)
    for folder in ("/x/a:b", "/x/NUL", "/x/Api", "/y/api", f"/x/{'a' * 250}1", f"/x/{'a' * 250}2"):
        cli("remember", "Text", "--cwd", folder, "--vault", vault)
    names = [path.relative_to(vault).as_posix().casefold() for path in (vault / "cited").glob("*/*.md")]
    assert len({*names}) == len(names) == 10
    parts = {part for name in names for part in name.split("/")}
    assert [part for part in parts if re.match(r"(con|nul)(\.|$)|.*:", part) or len(part.encode()) > 200] == []


def test_a_rename_that_meets_an_open_file_is_tried_again(cli, monkeypatch):
    """Only Windows refuses, so here the refusal is put in."""
    replace, refused = Path.replace, set()

    def once_busy(source, target):
        if target not in refused:
            refused.add(target)
            raise PermissionError(13, "The process cannot access the file")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", once_busy)
    cli("remember", "Kept")
    assert (cli.descriptions(), len(refused) > 2) == (["Kept"], True)


def test_an_export_keeps_what_it_replaces(cli, home):
    cli("remember", "Deploy on Tuesdays.")
    for text in (b"My own rules.\r\n", b"More of mine.\n"):
        (home / "AGENTS.md").write_bytes(text)
        assert ".bak" in cli("export", "--output", home / "AGENTS.md").stderr
    assert not cli("export", "--output", home / "AGENTS.md").stderr
    assert [path.read_bytes() for path in sorted(home.glob("*.bak"))] == [b"My own rules.\r\n", b"More of mine.\n"]
    assert "Tuesdays" in cli("export", "--output", "-").stdout
