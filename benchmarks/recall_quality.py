"""Recall on labelled sets, through the public API.

    python benchmarks/recall_quality.py FOLDER [--shuffled]

FOLDER holds a folder for each set, with `corpus.jsonl` (group, session, id, date, speaker, text) and `queries.jsonl`
(group, query, gold, category, and perhaps date).
"""

import argparse
import tempfile
from pathlib import Path
from statistics import mean

import recall_sets


def measure(store, query):
    found = [hit.event for hit in store.recall(query["query"], top=10, today=recall_sets.today(query)).hits]
    gold = {*query["gold"]}
    first = next((1 / rank for rank, event in enumerate(found, 1) if event in gold), 0)
    return len(gold & {*found[:5]}) / len(gold), len(gold & {*found}) / len(gold), first, not found


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--shuffled", action="store_true", help="put rows in random order, so neighbours are unrelated")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        recall_sets.isolate(scratch)
        print(f"{'set':<16}{'queries':>8}{'R@5':>8}{'R@10':>8}{'MRR@10':>8}{'nothing':>8}")
        for folder in recall_sets.folders(options.folder):
            groups = recall_sets.groups(folder, Path(scratch), shuffled=options.shuffled)
            scores = [measure(store, query) for _, store, queries in groups for query in queries]
            columns = "".join(f"{100 * mean(column):8.1f}" for column in zip(*scores, strict=True))
            print(f"{folder.name:<16}{len(scores):>8}{columns}", flush=True)


if __name__ == "__main__":
    main()
