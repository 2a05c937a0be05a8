"""What each page of `dsh-memory ui` costs in a small store and in a large one.

    python benchmarks/pages.py

The small store has 100 memories and 100 events; the large one 10,000 and 100,000. Both have 20 proposals. Each page is
timed with the store unchanged, and as the first view after another process has changed a memory or archived a turn.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import ExitStack
from itertools import count
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from scale import prose

from support import ui
from support.notes import Notes

PAGES = """inbox memories memories?project=shop&type=project memories?state=stale memory?folder=shop&file=s7.md notes
search?q=service+port session?id=0&seq=50 packet health history review""".split()
ROUNDS = 5


class Store:
    def __init__(self, home, memories, events):
        (home / "shop").mkdir(parents=True)
        self.home, self.how, self._numbers = home, {"env": {"HOME": str(home)}, "cwd": home / "shop"}, count()
        Notes(home / ".dsh-memory").memories(memories, "shop")
        turns = ((number // 100, ("user", "assistant")[number % 2], prose(24)) for number in range(events))
        self._learn("log", turns, "--index-only")
        self._learn("wishes", ((f"w{n}", "user", f"I prefer library{n} for module{n}.") for n in range(20)))

    def change_a_memory(self):
        self._run("pin", "s3", *["--off"] * (next(self._numbers) % 2))

    def archive_a_turn(self):
        self._learn("latest", [("latest", "user", prose(24))], "--index-only")

    def _learn(self, name, turns, *flags):
        with (self.home / f"{name}.jsonl").open("a", encoding="utf-8") as file:
            for turn in turns:
                print(json.dumps(dict(zip(("session", "speaker", "text"), turn, strict=True))), file=file)
        self._run("learn", self.home / f"{name}.jsonl", *flags)

    def _run(self, *command):
        subprocess.run([sys.executable, "-m", "dsh_memory", *command], capture_output=True, check=True, **self.how)


def view(address):
    """The milliseconds until it answers, and until what it shows is current."""
    opener, start, times = urllib.request.build_opener(urllib.request.ProxyHandler({})), time.perf_counter(), []
    while True:
        with opener.open(address) as response:
            is_current = b"data-renewing" not in response.read()
        times.append(1000 * (time.perf_counter() - start))
        if is_current:
            return times[0], times[-1]
        time.sleep(0.1)


def timed(address, change, rounds):
    view(address)
    times = [(change(), view(address))[1] for _ in range(rounds)]
    return [*map(statistics.median, zip(*times, strict=True))]


def main():
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        stores = Store(Path(folder, "small"), 100, 100), Store(Path(folder, "large"), 10_000, 100_000)
        addresses = []
        for store in stores:
            start = time.perf_counter()
            addresses.append(stack.enter_context(ui.served("ui", **store.how)))
            print(f"{store.home.name}: starts in {time.perf_counter() - start:.1f} s")
        heads = "".join(f"{head:>22}" for head in ("unchanged", "a memory changed", "a turn archived"))
        print(f"{'ms: small, large, times':<36}{heads}{'large: current after':>24}")
        for page in PAGES:
            cells, current = "", 0
            for name, rounds in (("", 21), ("change_a_memory", ROUNDS), ("archive_a_turn", ROUNDS)):
                small, large = (
                    timed(ui.at(address, page), getattr(store, name, tuple), rounds)
                    for store, address in zip(stores, addresses, strict=True)
                )
                cells += f"{small[0]:9.0f}{large[0]:7.0f}{large[0] / small[0]:6.1f}"
                current = max(current, large[1])
            print(f"{page:<36}{cells}{current:24.0f}", flush=True)


if __name__ == "__main__":
    main()
