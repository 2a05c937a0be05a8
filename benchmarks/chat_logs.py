"""Rebuild the labelled messages that `chat_logs.tsv` points to, from clones of the public repositories that hold them.

    python benchmarks/chat_logs.py CLONES fit > fit.jsonl
    python benchmarks/chat_logs.py CLONES held-out > held-out.jsonl

CLONES is a folder with a clone of each repository, named OWNER+NAME. `--clone` fetches the missing ones from GitHub.
The messages are their authors', so keep the output to yourself. fit_weights.py and prompts.py read it.

A row of the table is one SpecStory or Aider log. The person's messages in it are numbered from 0:
  messages  those that a model read and labelled; the ones that the next two columns do not name hold nothing lasting
  durable   NUMBER:START-END for each clause worth keeping, in characters of the message
  arguable  the same, for clauses that could go either way
"""

import argparse
import csv
import hashlib
import json
import re
import subprocess
import sys
from pathlib import Path

from dsh_memory.hosts.specstory import markdown

TABLE = Path(__file__).with_suffix(".tsv")
AIDER_PROMPT = re.compile(r"(?:^####(?: .*)?\n)+", re.MULTILINE)
RULE = re.compile(r"^---$", re.MULTILINE)


def author_of(repository):
    return repository.partition("/")[0].lower()


def part_of(repository):
    """Leave a third of the authors out of fitting, by their name alone."""
    return "held-out" if hashlib.sha256(author_of(repository).encode()).digest()[0] % 3 == 0 else "fit"


def messages_in(path, log):
    """Return what the person wrote in a log, in order."""
    log = log.replace("\r\n", "\n")
    if path.endswith(".aider.chat.history.md"):
        return ["\n".join(line[5:].rstrip() for line in run.split("\n")).strip() for run in AIDER_PROMPT.findall(log)]
    return [RULE.split(turn.text)[0].strip() for turn in markdown.split(log)[1] if turn.speaker == markdown.USER]


def numbers_in(ranges):
    """Spell out a list such as `0-2 7`."""
    bounds = (each.split("-") for each in ranges.split())
    return [number for each in bounds for number in range(int(each[0]), int(each[-1]) + 1)]


def clauses_in(spans, number, text):
    found = (map(int, re.split("[:-]", span)) for span in spans.split())
    return [text[start:end] for message, start, end in found if message == number]


def rows_of(pointer, log):
    texts = messages_in(pointer["path"], log)
    for number in numbers_in(pointer["messages"]):
        text = texts[number]
        durable, arguable = (clauses_in(pointer[label], number, text) for label in ("durable", "arguable"))
        yield {
            "author": author_of(pointer["repository"]),
            "lang": "zh" if re.search("[一-鿿]", text) else "en",
            "text": text,
            "durable": None if arguable and not durable else bool(durable),
            "clauses": durable or arguable,
        }


def log_at(pointer, clones, may_clone):
    """Return the log that a row points to, or None if it cannot be had."""
    clone = clones / pointer["repository"].replace("/", "+")
    if may_clone and not clone.exists():
        address = f"https://github.com/{pointer['repository']}"
        subprocess.run(["git", "clone", "--bare", "--filter=blob:none", address, clone], check=False)
    command = ["git", "-C", clone, "cat-file", "blob", f"{pointer['commit']}:{pointer['path']}"]
    shown = subprocess.run(command, capture_output=True, check=False)
    return None if shown.returncode else shown.stdout.decode("utf-8", "replace")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", type=Path)
    parser.add_argument("part", choices=["fit", "held-out"])
    parser.add_argument("--clone", action="store_true", help="clone the repositories that are missing")
    options = parser.parse_args()
    with TABLE.open(encoding="utf-8", newline="") as file:
        pointers = [row for row in csv.DictReader(file, delimiter="\t") if part_of(row["repository"]) == options.part]
    missing = set()
    for pointer in pointers:
        log = log_at(pointer, options.clones, options.clone and pointer["repository"] not in missing)
        if log is None:
            missing.add(pointer["repository"])
            continue
        for row in rows_of(pointer, log):
            print(json.dumps(row))
    if missing:
        sys.exit(f"The output lacks logs of these repositories, which could not be read: {', '.join(sorted(missing))}")


if __name__ == "__main__":
    main()
