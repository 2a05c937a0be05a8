"""Memory and time of `learn` and `review` on one very large log, and on many logs that have not changed.

    python benchmarks/scale.py [--megabytes 200] [--sessions 1000]

The logs are made up, in DSH's format 4. Needs Linux or macOS, for a child's peak memory.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.logs import Logs, assistant, frame, human, tool
from support.model_server import ModelServer

# The command itself, which also counts the logs that it reads from.
COUNTING = """
import atexit, sys
from dsh_memory.cli import main
opened = set()
sys.addaudithook(lambda event, args: event == "open" and str(args[0]).endswith(".zstd") and opened.add(args[0]))
atexit.register(lambda: print(len(opened), file=sys.stderr))
main()
"""

RANDOM = random.Random(0)
WORDS = ["".join(RANDOM.choices("abcdefghijklmnopqrstuvwxyz", k=RANDOM.randint(2, 9))) for _ in range(20_000)]


def prose(words):
    return ". ".join(" ".join(RANDOM.choices(WORDS, k=12)) for _ in range(words // 12)) + "."


def turn(number):
    rule = f" Never use {RANDOM.choice(WORDS)} {RANDOM.choice(WORDS)}." if number % 100 == 0 else ""
    return [human(prose(36) + rule), *tool("read", prose(3000)), assistant(prose(300))]


def large_log(logs, megabytes):
    """That large on disk, compressed."""
    log, seq = logs(), 0
    with log.path.open("ab") as file:
        while file.tell() < megabytes * 1e6:
            file.write(frame(*(row | {"seq": seq + n, "time": 1 + seq} for n, row in enumerate(turn(seq // 4)))))
            seq += 4
    return log.path


def measure(title, home, *arguments, **environment):
    start = time.perf_counter()
    command = [sys.executable, "-c", COUNTING, *arguments, "--json"]
    with tempfile.TemporaryFile() as errors:
        child = subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=errors, env={"HOME": str(home), **environment}
        )
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        errors.seek(0)
        if status:
            sys.exit(errors.read().decode())
        opened = int(errors.read().split()[-1])
    peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"{title:<38}{seconds:7.2f} s {peak:6.0f} MiB {opened:6} logs opened")
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--megabytes", type=int, default=200)
    parser.add_argument("--sessions", type=int, default=1000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        large = large_log(Logs(folder / "large", "/project"), options.megabytes)
        measure(f"one log of {options.megabytes} MB, no model", folder / "a", "learn", large)
        measure("review of it", folder / "a", "review", "--all-workspaces", "--days", "99999")
        server = ModelServer()
        endpoint = {"DSH_MEMORY_MODEL_URL": f"{server.url}/v1", "DSH_MEMORY_MODEL": "scripted"}
        measure("the same, up to the daily token cap", folder / "b", "learn", large, **endpoint)
        server.close()

        many = Logs(folder / "many" / "sessions", "/project")
        for number in range(options.sessions):
            many(*(row for each in range(5) for row in turn(5 * number + each)), f"No, that's wrong. {prose(12)}")
        review = ["review", "--all-workspaces", "--max-sessions", str(options.sessions)]
        for command in (["learn", many.root], review):
            home, host = folder / command[0], {"DSH_HOME": str(many.root.parent)}
            first = measure(f"{command[0]} of {options.sessions:,} sessions", home, *command, **host)
            again = measure("the same, unchanged", home, *command, **host)
            print(f"The second run took {again / first:.1%} of the first.")


if __name__ == "__main__":
    main()
