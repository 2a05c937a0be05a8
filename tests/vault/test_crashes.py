"""A write is whole or absent, whatever happens to the writer; and the next one needs no help."""

import itertools
import json
import os
import random
import re
import shutil
import signal
import subprocess
import sys
import time

import psutil
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from dsh_memory.vault import entries, lease

from support.disk import snapshot
from support.dsh_host import wait_for
from support.writers import FINISHED, KILLED, REFUSED, Writers

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs fork and signals")

STEPS = 300  # More than any transaction here has.
DAY = "2026-03-02"
NOTE, RAW = "projects/shop/shop.md", f"memory/events/{DAY}.raw.md"
NEXT = ("write", "append", "--target", "projects/next/next.md", "--text", "Next", "--apply")


@pytest.fixture
def writers(home):
    writers = Writers()
    yield writers
    writers.close()


def raw(title):
    return ("write", "raw", "--title", title, "--body", "正文", "--source", "test", "--date", DAY, "--apply")


def batch(home, mark):
    """An entry, its day note, the project note and the month's index."""
    targets = (f"memory/events/{DAY}.md", NOTE, "memory/index/2026-03.md")
    operations = [{"op": "append", "target": target, "newText": f"- {mark}"} for target in targets]
    entry = {"op": "raw", "title": mark, "body": "正文", "source": "test", "date": DAY}
    (file := home / f"{mark}.json").write_text(json.dumps([entry, *operations]), "utf-8")
    return ("write", "batch", file, "--apply")


def contents(vault):
    """What a person would see of the store, without the ids and times that differ from run to run."""
    seen = {}
    for path, data in snapshot(vault).items():
        name = path.relative_to(vault).as_posix()
        if not name.startswith((".dsh-memory/local", "projects/next")):
            seen.setdefault(re.sub("[0-9a-f]{10,}", "", name), []).append(re.sub(rb"[0-9a-f.]{8,}", b"", data))
    return {name: sorted(each) for name, each in seen.items()}


@pytest.fixture
def kinds(cli, notes, home, vault, logs):
    """Every kind of transaction, for a store in which each has something to do."""
    cli("remember", "Old", "--name", "x")
    notes.write("memory/rules.md", "1. ⏱×1 Squash.\n2. ⏱×0 Rebase.\n")
    notes.write(NOTE, "# shop\n")
    [proposal] = cli.json("rule", "retire", "2", "--propose")["proposed"]
    cli(*batch(home, "first"))
    (home / "new.md").write_bytes(b"# New\n")
    manifest = {"state": "validated", "operations": [{"kind": "raw_append", "target": str(vault / RAW)}]}
    notes.write("memory/.vault-transactions/1-a/manifest.json", json.dumps(manifest))
    return {
        "remember": ("remember", "New", "--name", "x"),
        "raw": raw("second"),
        "replace": ("write", "replace", "--target", NOTE, "--source-file", home / "new.md", "--apply"),
        "batch": batch(home, "second"),
        "cite": ("rule", "cite", "1", "--apply"),
        "sync": ("rule", "sync"),
        "propose": ("rule", "star", "1", "--propose"),
        "approve": ("approve", proposal),
        "reject": ("reject", proposal),
        "undo": ("undo",),
        "move": ("move", "x", "--to", "user"),
        "delete": ("delete", "x", "--yes"),
        "recover": ("write", "recover", "--apply"),
        "learn": ("learn", logs("Never deploy on Fridays.", "Don't use moment for dates.")),
    }


KINDS = "remember raw replace batch cite sync propose approve reject undo move delete recover learn"


class Rewind:
    def __init__(self, home):
        self.folders = [home / ".dsh-memory", home / ".local", home / "Library"]
        for folder in filter(os.path.exists, self.folders):
            shutil.copytree(folder, f"{folder}.saved")

    def __call__(self):
        for folder in self.folders:
            shutil.rmtree(folder, ignore_errors=True)
            if os.path.exists(f"{folder}.saved"):  # noqa: PTH110
                shutil.copytree(f"{folder}.saved", folder)


@pytest.mark.parametrize(("kind", "fault"), [*itertools.product(KINDS.split(), ["kill", "full"])])
@pytest.mark.usefixtures("all_tier")
def test_a_fault_at_any_step_leaves_the_change_whole_or_absent(cli, home, vault, writers, kinds, kind, fault):
    rewind, before = Rewind(home), contents(vault)
    assert writers.run(kinds[kind]) == FINISHED
    after, outcomes = contents(vault), []
    assert after != before
    for step in range(STEPS):
        rewind()
        code = writers.run(kinds[kind], step=step, fault=fault)
        if vault.joinpath("memory/.vault.lock").exists():
            os.utime(vault / "memory/.vault.lock", (1, 1))  # As if the wait for an empty one were over.
        cli(*NEXT)
        found = contents(vault)
        assert found in (before, after), f"step {step}"
        assert code in (KILLED if fault == "kill" else REFUSED, FINISHED)
        # `learn` reports a session that it could not finish, and `delete` goes on to the archive.
        if kind not in ("learn", "delete"):
            assert code == KILLED or (found == after) == (code == FINISHED), f"step {step}"
        outcomes.append(found == after)
        if code == FINISHED and found == after:
            break
    assert outcomes == sorted(outcomes)
    assert outcomes.count(False) > 5


def marks(vault):
    """Of the batches that are there, which must be the same in all four files."""
    texts = [(vault / name).read_text("utf-8") for name in (f"memory/events/{DAY}.md", NOTE, "memory/index/2026-03.md")]
    written = [each for each in entries.parse((vault / RAW).read_text("utf-8")) if each.line > 1]
    assert all(each.is_intact for each in written)
    assert [re.findall("(?m)^- (.*)", text) for text in texts] == [[each.title for each in written]] * 3
    return [each.title for each in written]


@pytest.mark.usefixtures("all_tier")
def test_two_hundred_kills_at_random_times_lose_nothing_acknowledged(cli, home, vault, writers):
    chance, acknowledged, caught = random.Random(0), [], 0
    cli(*batch(home, "first"))
    for number in range(200):
        names, log = [f"m{number}-{each}" for each in range(6)], home / f"{number}.log"
        pid = writers.start(*(batch(home, name) for name in names), log=log)
        while not (vault / "memory/.vault.lock").exists() and psutil.pid_exists(pid):
            time.sleep(0.0005)
        time.sleep(chance.uniform(0, 0.03))
        if psutil.pid_exists(pid):
            os.kill(pid, signal.SIGKILL)
        assert writers.wait() in (KILLED, FINISHED)
        acknowledged += [names[int(each)] for each in log.read_bytes().split()]
        caught += (vault / ".dsh-memory/local/pending").exists()
        cli(*NEXT)
        assert {*acknowledged} <= {*marks(vault)}
    assert caught > 10
    assert [path for path in snapshot(vault) if "tmp" in path.name] == []


def cut_short(writers, vault, rewind, command, is_far_enough):
    for step in range(STEPS):
        rewind()
        assert writers.run(command, step=step) == KILLED
        if is_far_enough():
            break


def test_recovery_keeps_a_hand_edit_made_after_the_crash(cli, home, vault, writers, kinds):
    day = vault / f"memory/events/{DAY}.md"
    cut_short(writers, vault, Rewind(home), kinds["batch"], lambda: b"second" in day.read_bytes())
    (vault / NOTE).write_bytes(b"Mine\n")
    assert "a transaction is unfinished" in cli("gate", code=1).stdout
    cli(*NEXT)
    assert (vault / NOTE).read_bytes() == b"Mine\n"
    assert [name for name, each in contents(vault).items() if b"second" in each[0]] == []


@pytest.mark.usefixtures("all_tier")
def test_a_copy_of_a_crashed_vault_recovers_into_the_copy(cli, home, vault, writers, kinds):
    cut_short(writers, vault, Rewind(home), kinds["batch"], lambda: b"second" in (vault / RAW).read_bytes())
    shutil.copytree(vault, home / "copy")
    original = snapshot(vault)
    done = cli.json("write", "recover", "--apply", "--vault", home / "copy")
    assert done["recovered"][-1]["state"] == "committed_recovered"
    assert marks(home / "copy") == ["first", "second"]
    assert snapshot(vault) == original


def in_namespace(script, *arguments):
    """With mounts of its own, since root is not stopped by permissions."""
    unshare = ["unshare", "--map-root-user", "--mount", "sh", "-ec"]
    if not shutil.which("unshare") or subprocess.run([*unshare, "mount -t tmpfs x /mnt"], check=False).returncode:
        pytest.skip("needs a mount namespace")
    command = [*unshare, script, "sh", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=False)


def test_a_disk_that_is_really_full_refuses_the_write_and_then_takes_it(cli, home, vault, kinds):
    script = """disk=$1 vault=$2; shift 2
    mount -t tmpfs -o size=600k x "$disk"; cp -a "$vault" "$disk/v"
    head -c 700k /dev/zero > "$disk/filler" 2>/dev/null || true
    for try in $(seq 50); do "$@" --vault "$disk/v" >/dev/null && break; truncate -s -8192 "$disk/filler"; done
    cp -a "$disk/v" "$vault.after"
    """
    (home / "disk").mkdir()
    done = in_namespace(script, home / "disk", vault, sys.executable, "-m", "dsh_memory", *kinds["batch"])
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("No space left on device, so nothing was written") == len(done.stderr.splitlines()) > 2
    assert marks(home / ".dsh-memory.after") == ["first", "second"]


def test_a_read_only_folder_refuses_the_whole_batch(cli, vault, kinds):
    before = contents(vault)
    script = 'folder=$1; shift; mount --bind -o ro "$folder" "$folder"; "$@"'
    done = in_namespace(script, vault / "memory/index", sys.executable, "-m", "dsh_memory", *kinds["batch"])
    assert (done.returncode, "is read-only, so nothing was written" in done.stderr) == (1, True)
    assert contents(vault) == before
    cli(*kinds["batch"])


# The number of steps before that moment varies from run to run, so the writer looks for the moment itself.
PAUSE = """import os, signal
fsync = os.fsync
def synced(handle):
    fsync(handle)
    if os.path.exists({manifest!r}):
        os.fsync = fsync
        signal.raise_signal(signal.SIGSTOP)
os.fsync = synced"""


def paused(writers, vault, command):
    """A writer that is stopped with all of its changes ready, and none made."""
    prelude = PAUSE.format(manifest=str(vault / ".dsh-memory/local/pending/manifest.json"))
    process = psutil.Process(writers.start(command, prelude=prelude))
    wait_for(lambda: process.status() == psutil.STATUS_STOPPED)
    return process


@pytest.mark.usefixtures("all_tier")
def test_behind_a_paused_writer_others_give_up_and_name_it(cli, vault, writers, kinds):
    process = paused(writers, vault, kinds["batch"])
    try:
        assert lease.WAIT == 15
        assert f"process {process.pid} (batch)" in cli(*raw("third"), code=1).stderr
    finally:
        process.resume()
    assert (writers.wait(), marks(vault)) == (FINISHED, ["first", "second"])


@pytest.mark.usefixtures("all_tier")
@pytest.mark.parametrize("edit", [NOTE, "memory/rules.md"])
def test_a_writer_that_wakes_without_its_lease_overwrites_nothing(vault, writers, kinds, edit):
    process = paused(writers, vault, kinds["replace"])
    # What the vault plugin does, knowing nothing of our lock, once the lease has run out.
    (vault / "memory/.vault.lock").write_bytes(theirs := b'{"schema": "dsh-vault-lock-v2", "token": "theirs"}')
    (vault / edit).write_bytes(b"Theirs\n")
    process.resume()
    assert writers.wait() == REFUSED
    assert [(vault / name).read_bytes() for name in (edit, "memory/.vault.lock")] == [b"Theirs\n", theirs]
    assert b"New" not in (vault / NOTE).read_bytes()


@pytest.mark.usefixtures("all_tier")
def test_eight_processes_lose_nothing_in_a_vault_of_ten_thousand_entries(vault, notes):
    notes.history(10_000)
    script = """import sys; from dsh_memory.cli import cli
for n in range(25): cli([*sys.argv[2:], "--title", f"{sys.argv[1]}-{n}"], standalone_mode=False)"""
    commands = ([sys.executable, "-c", script, str(number), *raw("")] for number in range(8))
    processes = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for command in commands]
    assert [process.wait() for process in processes] == [0] * 8
    titles = [each.title for each in entries.parse((vault / RAW).read_text("utf-8")) if each.is_intact]
    assert sorted(titles) == sorted(f"{number}-{n}" for number in range(8) for n in range(25))


@pytest.mark.usefixtures("all_tier")
def test_any_mix_of_writes_hand_edits_undos_and_crashes(cli, home, vault, notes, writers):
    names, numbers = ("projects/a/a.md", "projects/b/b.md"), itertools.count()

    def read():
        return [(vault / name).read_text("utf-8") for name in names]

    class Machine(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            shutil.rmtree(vault, ignore_errors=True)
            self.texts, self.history = ["- start\n"] * 2, []
            for name in names:
                notes.write(name, "- start\n")
            cli("rule", "sync")

        def plan(self):
            line = f"- line {next(numbers)}\n"
            operations = [{"op": "append", "target": name, "newText": line} for name in names]
            (home / "batch.json").write_text(json.dumps(operations), "utf-8")
            return ("write", "batch", home / "batch.json", "--apply"), [text + line for text in self.texts]

        def written(self, texts):
            self.history.append((cli.json("history")[0]["id"], self.texts, texts))
            self.texts = texts

        @rule()
        def write(self):
            command, texts = self.plan()
            cli(*command)
            self.written(texts)

        @rule(which=st.integers(0, 1))
        def edit_by_hand(self, which):
            self.texts = [text + f"- by hand {next(numbers)}\n" * (n == which) for n, text in enumerate(self.texts)]
            notes.write(names[which], self.texts[which])

        @rule()
        def undo(self):
            if self.history:
                change, before, after = self.history[-1]
                cli("undo", change, code=int(after != self.texts))
                if after == self.texts:
                    self.texts = before
                    self.history.pop()

        @rule(step=st.integers(8, 40), edits=st.booleans())
        def crash(self, step, edits):
            command, texts = self.plan()
            writers.run(command, step=step)
            if edits:
                notes.write(names[1], mine := read()[1] + f"- by hand {next(numbers)}\n")
            cli("write", "recover", "--apply")
            is_made = read()[0] == texts[0]
            if is_made:
                self.written(texts)
            if edits:
                assert mine.startswith(texts[1]) == is_made
                self.texts = [self.texts[0], mine]

        @invariant()
        def files_are_as_expected(self):
            assert read() == self.texts

    run_state_machine_as_test(Machine, settings=settings(max_examples=15, stateful_step_count=15))
