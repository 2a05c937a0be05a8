"""What each signal of the ranking is worth on data that its weight was not fitted to.

    python benchmarks/recall_signals.py FOLDER [HISTORY...] [--scratch FOLDER]

FOLDER is that of recall_quality.py, and each HISTORY one of recall_coding.py; their English questions make one set.
Needs numpy (`pip install -e '.[bench]'`). It ranks the candidates of each query again under other weights, so its
figures leave out the check by which a recall finds nothing. For chats they are R@10. For coding they are the share of
questions whose first turn is the labelled one.
"""

import argparse
import tempfile
from datetime import date
from pathlib import Path

import coding_sets
import numpy as np
import recall_coding
import recall_sets

from dsh_memory.recall import query as queries
from dsh_memory.recall.candidates import Candidates
from dsh_memory.recall.rank import WEIGHTS, rank

NAMES = [*WEIGHTS]
OURS = np.array([*WEIGHTS.values()], np.float32)
# These are for notes, for other projects, for pasted queries and for the extra, which the sets lack.
FIXED = ("source", "project", "title", "paste", "meaning")
MOST = 100  # Candidates of a query.
SCALE = 3  # The softmax wants weights about so many times as large as ours.


def table(store, text, today, share_of):
    """Return the signals of a query's candidates, their shares of the gold, and the numbers of their turns.

    Each has two shares: its own, by which weights are fitted, and that of the event that its hit would name.
    """
    candidates = Candidates(store._index.view(), queries.parse(text, today or date.today()), None)
    found = rank(candidates, 10, "")[:MOST]
    signals, shares = np.zeros((MOST, len(NAMES)), np.float32), np.zeros((MOST, 2), np.float32)
    turns = np.full(MOST, -1)
    numbers = {}
    for place, each in enumerate(found):
        signals[place], shares[place] = each.signals, (share_of(each.row), share_of(candidates.best_event(each).row))
        turns[place] = numbers.setdefault(each.row.turn, len(numbers))
    return signals, shares, turns


def chat(folder, scratch):
    for _, store, asked in recall_sets.groups(folder, scratch):
        for query in asked:
            gold = {*query["gold"]}
            yield table(store, query["query"], recall_sets.today(query), lambda row, g=gold: (row.event in g) / len(g))


def coding(history, scratch):
    store = coding_sets.learned(history, scratch)
    ids = {record.session.key: record.session.id for record, _ in coding_sets.sessions(store)}
    rows, today = recall_coding.questions(history, store, recall_coding.LABELS)
    rows += recall_coding.questions(history, store, recall_coding.MORE)[0]
    for label in (row for row in rows if row["kind"] != "none" and row["question"].isascii()):
        gold = label["session"], range(int(label["first"]), int(label["last"]) + 1)
        yield table(store, label["question"], today, lambda row, g=gold: ids[row.source] == g[0] and row.line in g[1])


def score(name, data, weights):
    figures = []
    for signals, shares, turns in zip(*data, strict=True):
        order = np.argsort(np.where(turns < 0, np.inf, -(signals @ weights)), kind="stable")
        firsts = order[np.sort(np.unique(turns[order], return_index=True)[1])]
        figures.append(shares[firsts[: 1 if name == "coding" else 10], 1].sum())
    return 100 * np.mean(figures)


def fit(sets, without=""):
    """Fit weights by gradient descent from zero on the softmax loss of the gold rows. Each set counts the same."""
    free = np.array([name not in (*FIXED, without) for name in NAMES])
    weights, velocity = SCALE * OURS * np.array([name in FIXED for name in NAMES]), 0
    for _ in range(120):
        gradient = 0.002 * weights
        for name, (signals, shares, turns) in sets.items():
            step = 1 + len(signals) // 200
            scores = np.exp(signals[::step] @ weights) * (turns[::step] >= 0)
            gold = shares[::step, :, 0]
            if name == "coding":  # Any row of the turn will do.
                gold = scores * gold / ((scores * gold).sum(axis=1, keepdims=True) + 1e-9)
            error = scores / (scores.sum(axis=1, keepdims=True) + 1e-9) * gold.sum(axis=1, keepdims=True) - gold
            gradient = gradient + np.tensordot(error, signals[::step], 2) / len(scores) / len(sets)
        velocity = 0.9 * velocity - 1.5 * gradient * free
        weights = (weights + velocity).astype(np.float32)
    return weights


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("histories", type=Path, nargs="*")
    parser.add_argument("--scratch", type=Path, help="keep the histories' stores here")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        scratch = options.scratch or Path(temporary)
        recall_sets.isolate(scratch)
        tables = {"coding": [each for history in options.histories for each in coding(history, scratch)]}
        tables |= {folder.name: [*chat(folder, Path(temporary))] for folder in recall_sets.folders(options.folder)}
    report({name: [*map(np.array, zip(*found, strict=True))] for name, found in tables.items() if found})


def report(sets):
    def show(title, figures):
        print(f"{title:<26}" + "".join(f"{figure:>15.1f}" for figure in figures), flush=True)

    halves = [
        {
            name: [part[np.arange(len(part)) * 4 // len(part) % 2 == half] for part in data]
            for name, data in sets.items()
        }
        for half in (0, 1)
    ]

    def by_halves(without=""):
        fitted = [fit(half, without) for half in halves]
        return np.mean([[score(name, halves[at][name], fitted[1 - at]) for name in sets] for at in (0, 1)], axis=0)

    print(f"{'':<26}" + "".join(f"{name:>15}" for name in sets))
    show("our weights", [score(name, data, OURS) for name, data in sets.items()])
    others = ({other: sets[other] for other in sets if other != name} for name in sets)
    show(
        "fitted on the other sets",
        [score(name, sets[name], fit(rest)) for name, rest in zip(sets, others, strict=True)],
    )
    show("fitted on the other half", whole := by_halves())
    for name in (name for name in NAMES if name not in FIXED):
        show(f"  change without {name}", by_halves(name) - whole)


if __name__ == "__main__":
    main()
