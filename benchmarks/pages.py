"""What each page of `dsh-memory ui` costs in a small store and in a large one.

    python benchmarks/pages.py

The small store has 100 memories and 100 events; the large one 10,000 and 100,000.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import ExitStack
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from scale import prose

from support import ui
from support.notes import Notes

PAGES = """inbox memories memory?folder=shop&file=s7.md notes search?q=service+port session?id=0&seq=50 packet health
history review""".split()


def make(home, memories, events):
    (home / "shop").mkdir(parents=True)
    Notes(home / ".dsh-memory").memories(memories, "shop")
    with (home / "log.jsonl").open("w", encoding="utf-8") as file:
        for number in range(events):
            row = {"session": number // 100, "speaker": ("user", "assistant")[number % 2], "text": prose(24)}
            print(json.dumps(row), file=file)
    how = {"env": {"HOME": str(home)}, "cwd": home / "shop"}
    changes = [
        ["write", "append", "--target", "projects/shop/shop.md", "--text", f"Line {n}", "--propose"] for n in range(20)
    ]
    for command in (["learn", home / "log.jsonl", "--index-only"], *changes):
        subprocess.run([sys.executable, "-m", "dsh_memory", *command], capture_output=True, check=True, **how)
    return how


def timed(address):
    start = time.perf_counter()
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address) as response:
        response.read()
    return 1000 * (time.perf_counter() - start)


def main():
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        stores = make(Path(folder, "small"), 100, 100), make(Path(folder, "large"), 10_000, 100_000)
        addresses = [stack.enter_context(ui.served("ui", **how)) for how in stores]
        print(f"{'ms':<10}{'small':>8}{'large':>8}{'times':>8}{'large, after a change':>24}")
        for page in PAGES:
            urls = [ui.at(address, page) for address in addresses]
            small, large = map(statistics.median, zip(*([*map(timed, urls)] for _ in range(21)), strict=True))
            cold = timed(urls[1] + "&fresh=1")
            print(f"{page.partition('?')[0]:<10}{small:8.1f}{large:8.1f}{large / small:8.1f}{cold:24.0f}")


if __name__ == "__main__":
    main()
