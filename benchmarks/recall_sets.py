"""The recall sets, each group of them learned into a store of its own."""

import json
import os
import random
from collections import defaultdict
from datetime import date
from pathlib import Path

import dsh_memory


def read(path):
    groups = defaultdict(list)
    for line in path.read_text("utf-8-sig").split("\n"):
        if line.strip():
            row = json.loads(line)
            groups[row["group"]].append(row)
    return groups


def folders(root):
    return sorted(path.parent for path in root.glob("*/queries.jsonl"))


def isolate(scratch):
    """Keep the user's own settings and state out of it, but not the embedding model that they name."""
    for name in [*os.environ]:
        if name.startswith(("DSH_", "XDG_")) and not name.startswith("DSH_MEMORY_SEMANTIC"):
            del os.environ[name]
    os.environ.setdefault("HF_HOME", str(Path.home() / ".cache" / "huggingface"))
    os.environ.update(HOME=str(scratch), LOCALAPPDATA=str(scratch), DSH_MEMORY="on")


def groups(folder, scratch, *, shuffled=False):
    """Yields each group's name, store and queries. Shuffled, a session's rows are in random order."""
    corpus = read(folder / "corpus.jsonl")
    for number, (group, queries) in enumerate(read(folder / "queries.jsonl").items()):
        place = scratch / f"{folder.name}-{number}-{shuffled}"
        place.mkdir()
        rows = random.Random(0).sample(corpus[group], len(corpus[group])) if shuffled else corpus[group]
        (place / "log.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
        store = dsh_memory.open(vault=place / "store", cwd=place)
        store.learn([place / "log.jsonl"], index_only=True)
        # Their premise is false, so they have no answer to find.
        yield group, store, [query for query in queries if "adversarial" not in query["category"]]


def today(query):
    return date.fromisoformat(query["date"][:10]) if query.get("date") else None
