"""Recall on real coding histories.

    python benchmarks/recall_coding.py HISTORY... [--more] [--related FILE] [--scratch FOLDER]

Each HISTORY is a folder with `logs/`, named `cli`, `agentv`, `git-sync` or `swe`. `recall_coding.tsv` has questions
on the first three. A row points to the turn that answers, by its session and its first and last event. `answers` has
fingerprints of the phrases that give the answer, and a text holds the answer if it has one of them. If `where` is
`session`, the phrase is a common one and counts only in that session. `{file:N}` and `{error:N}` in a question stand
for the file and the error line of event N. Questions of the kind `none` have no answer. `--more` asks those of
`recall_coding_more.tsv` instead, which were written later, on `cli` and `agentv` only.

FILE has rows {query, gold} for `swe`: an issue, and the ids of the sessions that solved a related one.
"""

import json
import re
from collections import defaultdict
from datetime import date
from pathlib import Path

import coding_sets

from dsh_memory.api import recall
from dsh_memory.language.errors import error_line

LABELS, MORE = "recall_coding.tsv", "recall_coding_more.tsv"


def questions(history, store, name):
    """Return a history's questions with their placeholders filled in, and the day after the history ended."""
    sessions = coding_sets.sessions(store)
    texts = {(record.session.id, str(event.seq)): event.text for record, events in sessions for event in events}
    rows = coding_sets.labels(name, history)
    for row in rows:
        if found := re.search(r"\{(file|error):(\d+)\}", row["question"]):
            text = texts[row["session"], found[2]]
            value = re.search(r'"file_path": ?"[^"]*?([^"/]+)"', text)[1] if found[1] == "file" else error_line(text)
            row["question"] = row["question"].replace(found[0], value)
    return rows, date.fromtimestamp(max(record.ended for record, _ in sessions) / 1000 + 86_400)


def measure(store, row, today):
    """Tell of one question what was found: the answer in the first hit, and in the packet, or nothing at all."""
    result = store.recall(row["question"], today=today)
    blocks = re.split(r"\n## ", recall.packet(row["question"], result))[1:]
    counted = [hit for hit in result.hits if row["where"] == "any" or hit.session == row["session"]]
    first = [hit.snippet for hit in result.hits[:1] if hit in counted]
    shown = [block for block in blocks if any(hit.ref in block for hit in counted)]
    quoted = "\n".join(line for block in shown for line in block.split("\n") if line.startswith(">"))
    return (
        coding_sets.holds("".join(first), row["answers"]),
        coding_sets.holds(quoted, row["answers"]),
        not result.hits,
    )


def ask(history, store, name):
    rows, today = questions(history, store, name)
    groups = defaultdict(list)
    for row in rows:
        scores, language = measure(store, row, today), "English" if row["question"].isascii() else "Chinese"
        groups[f"{language}, no answer" if row["kind"] == "none" else language].append(scores)
        if row["kind"] != "none" and language == "English":
            groups[f"English, {row['kind']}"].append(scores)
    print(f"{history.name:<22}{'questions':>10}{'first hit':>10}{'packet':>10}{'nothing':>10}")
    for group, scores in sorted(groups.items()):
        print(f"  {group:<20}{len(scores):>10}" + "".join(f"{sum(column):>10}" for column in zip(*scores, strict=True)))


def related(path, store):
    ranks = []
    for row in map(json.loads, path.read_text("utf-8").splitlines()):
        sessions = dict.fromkeys(hit.session for hit in store.recall(row["query"], top=50).hits)
        ranks.append(next((rank for rank, session in enumerate(sessions, 1) if session in row["gold"]), 99))
    print("related:", *(f"hit@{k} {100 * sum(rank <= k for rank in ranks) / len(ranks):.0f}" for k in (1, 5, 10)))


def main():
    parser = coding_sets.parser(__doc__)
    parser.add_argument("--more", action="store_true")
    parser.add_argument("--related", type=Path)
    options = parser.parse_args()
    with coding_sets.isolated(options.scratch) as scratch:
        for history in options.histories:
            store = coding_sets.learned(history, scratch)
            if history.name != "swe":
                ask(history, store, MORE if options.more else LABELS)
            elif options.related:
                related(options.related, store)


if __name__ == "__main__":
    main()
