"""Files that another program has open, and names that Windows treats in its own way."""

import stat
from contextlib import ExitStack

import pytest

import dsh_memory
from dsh_memory.base import files, settings
from dsh_memory.state import kinds

from support.disk import holding, snapshot

SAID, WORD, NAME = "Never mention the Zanzibar merger.", "zanzibar", "never-mention-zanzibar-merger"
ERASURES = [("delete", NAME, "--yes"), ("purge", "--project", "shop", "--yes")]


@pytest.fixture
def state(cli, logs):
    cli("learn", logs(SAID))
    cli("pin", NAME)
    cli("review")
    assert cli.found("Zanzibar merger")
    return settings.load()[0].state_path


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(files, "_PAUSES", (0.01,))


def ours(home):
    return holding(home / ".dsh-memory", WORD) + holding(home / "dsh-memory", WORD)


def held(paths):
    """Open files as most programs do, which on Windows keeps everyone from replacing or removing them."""
    stack = ExitStack()
    for path in paths:
        stack.enter_context(path.open("rb"))
    return stack


@pytest.mark.usefixtures("impatient")
@pytest.mark.parametrize("erasure", ERASURES, ids=lambda each: each[0])
@pytest.mark.parametrize("kind", [kinds.INDEX, kinds.ARCHIVE, kinds.TRAJECTORIES], ids=lambda each: each.name)
def test_an_erasure_says_what_is_held_and_the_next_command_finishes_it(cli, home, state, erasure, kind):
    before = [*snapshot(kind.within(state))]
    with held(before):
        said = cli(*erasure, code=1).stderr
        assert ("next command finishes it" in said, kind.name in said, "open" in said) == (True, True, True)
        assert "unfinished" in cli.problems()
        assert cli.found("Zanzibar merger") == []
    cli("list")
    assert ours(home) == []
    assert kind is kinds.ARCHIVE or not any(path.exists() for path in before)
    assert "unfinished" not in cli.problems()


@pytest.mark.usefixtures("impatient")
@pytest.mark.parametrize("erasure", ERASURES, ids=lambda each: each[0])
@pytest.mark.parametrize("folder", ["cited", "evidence", ".dsh-memory/local/journal"])
def test_an_erasure_that_a_file_of_the_store_stops_says_so_and_loses_nothing(cli, home, vault, state, erasure, folder):
    before = cli.json("list")
    with held(holding(vault / folder, WORD)):
        said = cli(*erasure, code=1).stderr
        assert ("nothing was written" in said, "has it open" in said) == (True, True)
    assert cli.json("list") == before
    cli(*erasure)
    assert ours(home) == []


def test_a_store_that_has_searched_does_not_hold_the_index(cli, state):
    store = dsh_memory.open()
    found = store.recall("Zanzibar merger")
    cli(*ERASURES[0])
    assert (bool(found.hits), kinds.INDEX.within(state).exists()) == (True, False)


@pytest.mark.parametrize("command", [("remember", "Use pnpm.", "--name", NAME), ERASURES[0]], ids=lambda each: each[0])
@pytest.mark.parametrize("obstacle", ["open for a moment", "read-only"])
def test_a_write_gets_past_a_small_obstacle(cli, vault, state, monkeypatch, command, obstacle):
    path = vault / "cited/shop" / f"{NAME}.md"
    if obstacle == "read-only":
        path.chmod(stat.S_IREAD)
    else:
        reader = path.open("rb")
        monkeypatch.setattr(files.time, "sleep", lambda _: reader.close())  # It lets go once we have been refused.
    cli(*command)
    assert SAID not in cli.descriptions()


def test_a_folder_goes_with_its_read_only_files_but_not_with_what_is_held(home, impatient):
    for name in ("clone/objects/ab", "clone/index"):
        files.write(home / name, b"text")
    (home / "clone/objects/ab").chmod(stat.S_IREAD)
    with held([home / "clone/index"]):
        assert files.remove(home / "clone") == [home / "clone/index"]
    assert (files.remove(home / "clone"), (home / "clone").exists()) == ([], False)


@pytest.mark.parametrize("name", ["con", "NUL.txt", "com¹", "aux .x", "end.", "名" * 80])
def test_a_name_that_windows_reserves_is_kept_and_erased(cli, home, name):
    cli("remember", SAID, "--name", name)
    assert [each["name"] for each in cli.json("list")] == [name]
    cli("delete", name, "--yes")
    assert ours(home) == []


def test_a_folder_and_a_name_are_the_same_in_any_letter_case(cli, home):
    (home / "shop/src").mkdir()
    cli("remember", "Use pnpm.", "--name", "Tool")
    cli("remember", SAID, "--name", "TOOL", "--cwd", str(home / "shop").upper())
    cli("move", "tool", "--path", "SRC")
    for cwd in (str(home / "shop/src").swapcase(), rf"\\?\{home}\shop\src"):
        assert cli.descriptions("--cwd", cwd) == [SAID]
        assert SAID in cli("bootstrap", "--cwd", cwd).stdout
    cli("purge", "--project", "SHOP", "--yes", "--vault", str(home / ".dsh-memory").upper())
    assert ours(home) == []
