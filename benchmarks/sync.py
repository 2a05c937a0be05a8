"""What a sync of one change costs as the store grows.

    python benchmarks/sync.py

The small store has 100 memories, each with its excerpt; the large one 10,000.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.notes import Notes


def run(home, *arguments):
    start = time.perf_counter()
    command = [sys.executable, "-m", "dsh_memory", *map(str, arguments)]
    subprocess.run(command, env={"HOME": str(home)}, cwd=home, capture_output=True, check=True)
    return time.perf_counter() - start


def main():
    with tempfile.TemporaryDirectory() as folder:
        homes = {size: Path(folder, str(size)) for size in (100, 10_000)}
        for size, home in homes.items():
            Notes(home / ".dsh-memory").memories(size, "shop")
            subprocess.run(["git", "init", "--quiet", "--bare", home / "remote.git"], check=True)
            print(f"The first sync of {size:,} memories: {run(home, 'sync', '--remote', 'remote.git'):.1f} s")
        times = {size: [] for size in homes}
        for number in range(9):
            for size, home in homes.items():
                run(home, "remember", f"Fact {number}", "--project", "shop")
                times[size].append(run(home, "sync"))
        small, large = map(statistics.median, times.values())
        print(f"One change: {small:.2f} s and {large:.2f} s, {large / small:.1f} times")


if __name__ == "__main__":
    main()
