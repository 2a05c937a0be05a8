"""How much `learn` proposes on a real history, and how many repeated requests and cue proposals are worth keeping.

    python benchmarks/proposals.py LOGS... [--show]

Each folder of logs is learned by the real command, into a store of its own. proposals.tsv has a label for each of those
that has been read. A proposal's id comes from the message that it quotes, so a new wording needs a new label.
replay.py scores the lessons.
"""

import argparse
import csv
import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path


def learn(logs):
    """Learn a history, and return the report and the inbox."""
    with tempfile.TemporaryDirectory() as home:

        def run(*arguments):
            command = [sys.executable, "-m", "dsh_memory", *arguments, "--json"]
            return json.loads(subprocess.check_output(command, env={"HOME": home}, cwd=home, stderr=subprocess.DEVNULL))

        report = run("learn", str(logs.resolve()))
        return report, run("inbox")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("logs", type=Path, nargs="+")
    parser.add_argument("--show", action="store_true", help="print each proposal, and a request's citations")
    options = parser.parse_args()
    with Path(__file__).with_suffix(".tsv").open(encoding="utf-8") as file:
        labels = {row["id"]: row["label"] for row in csv.DictReader(file, delimiter="\t")}
    for logs in options.logs:
        report, inbox = learn(logs)
        requests = [item for item in inbox if item["reason"].startswith("you asked for this")]
        of_cues = [item for item in inbox if item not in requests and not item.get("failed_in")]
        rate = 100 * len(inbox) / report["logs"]
        print(f"{logs}: {report['logs']} sessions, {len(report['added'])} saved, {len(inbox)} proposed", end=" ")
        print(f"({rate:.1f} for 100)")
        for kind, items in (("repeated requests", requests), ("by the cues", of_cues)):
            verdicts = Counter(labels.get(item["id"], "unread") for item in items)
            print(f"  {len(items)} {kind}: {dict(verdicts)}")
        for item in inbox if options.show else ():
            print(f"\n{item['id']}  {item['reason']}\n{item['diff']}")
            if item in requests:
                print(*(f"  > {each['quote']}" for each in item["citations"]), sep="\n")


if __name__ == "__main__":
    main()
