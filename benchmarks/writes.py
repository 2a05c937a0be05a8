"""What a write, the gate and governance cost as a vault grows.

    python benchmarks/writes.py [--plugin CHECKOUT]

Each vault has entries, their day notes, and a finished transaction of the vault plugin's for every entry, as one that
it had filled would. With a checkout of zhujunpeng12/dsh-memory-system, its writers are timed in such a vault too.
"""

import argparse
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.notes import Notes

WRITERS, CHANGES = 8, 25

# A long-lived process. It says when it is ready, waits for the word, and then prints the time of each write.
LOOP = """
import sys, time
print(flush=True)
sys.stdin.readline()
for number in range(int(sys.argv[1])):
    start = time.perf_counter()
    try:
        write(f"Fact {os.getpid()} {number}")
        print(time.perf_counter() - start)
    except Exception as error:
        print(repr(error), file=sys.stderr)
"""
OURS = """
import os, filelock
from dsh_memory import settings
from dsh_memory.upkeep import writes
from dsh_memory.vault.layout import Vault
from dsh_memory.vault.operations import AddEntry
vault = Vault(settings.load()[0])
def write(title):
    writes.apply(vault, "raw-append", writes.again([AddEntry("2026-01-01", title, "Body", "benchmark")]))
"""
PLUGIN = """
import os, pathlib
from vault_tx import VaultTransaction
vault = pathlib.Path(os.environ["MEMORY_VAULT"])
target = vault / "memory/events/2026-01-01.raw.md"
def write(title):
    with VaultTransaction(vault=vault, purpose="raw-append", targets=[target]) as transaction:
        transaction.append_raw_entry(target, title=title, body="Body", source="benchmark")
"""


def make(folder, entries, *, journal=True):
    notes = Notes(folder / "vault")
    notes.write("memory/rules.md", "# Rules\n")
    notes.history(entries)
    for number in range(entries if journal else 0):
        manifest = {"state": "committed", "operations": [{"kind": "raw_append", "target": "x" * 400}]}
        notes.write(f"memory/.vault-transactions/{number}-a/manifest.json", json.dumps(manifest, indent=2))
    return {"HOME": str(folder), "MEMORY_VAULT": str(notes.root)}


def write(environment, script, writers, changes):
    """The time of each write that succeeded, and of all together."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    command = [sys.executable, "-c", script + LOOP, str(changes)]
    children = [subprocess.Popen(command, env=environment, **pipes) for _ in range(writers)]
    for child in children:
        child.stdout.readline()
    start = time.perf_counter()
    for child in children:
        child.stdin.close()
    times = [float(line) for child in children for line in child.stdout]
    return times, time.perf_counter() - start


def timed(environment, command):
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "dsh_memory", command], env=environment, capture_output=True, check=True)
    return time.perf_counter() - start


def compare(title, measure, empty, full):
    """In turns, so that a busy moment weighs on both."""
    small, large = map(statistics.median, zip(*((measure(empty), measure(full)) for _ in range(9)), strict=True))
    print(f"{title}: {small * 1000:.1f} ms empty, {large * 1000:.1f} ms at 10,000 entries ({large / small:.2f} times)")


def together(title, environment, script):
    times, seconds = write(environment, script, WRITERS, CHANGES)
    stored = Path(environment["MEMORY_VAULT"], "memory/events/2026-01-01.raw.md").read_text("utf-8").count("## Fact")
    print(f"{title}: {len(times) / seconds:.1f} writes a second; {len(times)} acknowledged, {stored} stored")
    return len(times) / seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--plugin", type=Path, metavar="CHECKOUT")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        empty, full = make(folder / "empty", 0), make(folder / "full", 10_000)
        compare("gate", lambda environment: timed(environment, "gate"), empty, full)
        ours = together(f"{WRITERS} writers", full, OURS)
        for environment in (empty, full):
            Path(environment["MEMORY_VAULT"], "memory/events/2026-01-01.raw.md").unlink(missing_ok=True)
        compare("a write", lambda environment: statistics.median(write(environment, OURS, 1, 20)[0]), empty, full)
        if options.plugin:
            environment = make(folder / "theirs", 10_000) | {"PYTHONPATH": str(options.plugin / "vault-guard")}
            theirs = together(f"{WRITERS} of the vault plugin's", environment, PLUGIN)
            print(f"Ours is {ours / theirs:.0f} times as fast.")
        for entries in (1000, 10_000, 100_000):
            seconds = timed(make(folder / "govern", entries, journal=False), "govern")
            print(f"govern at {entries:,} entries: {seconds:.1f} s, {seconds / entries * 1e6:.0f} µs an entry")
            shutil.rmtree(folder / "govern")


if __name__ == "__main__":
    main()
