"""How well learning tells lasting statements from the rest, on labelled messages to coding agents.

    python benchmarks/prompts.py PROMPTS.jsonl [--model-url URL --model NAME [--replies FOLDER]] [--errors]

Rows need `text` and `durable` (true, false or null); `previous`, `lang`, `stratum` and `repo` are used if present.
Each message is learned by the real code, as a session of its own in a store of its own.
Only what is known of the model passes from one store to the next, as it would from turn to turn.
The last lines say which messages a prompt's hook would invite the agent to save.
"""

import argparse
import json
import os
import shutil
import tempfile
from collections import Counter
from pathlib import Path

import msgspec
from rich.console import Console
from rich.progress import track
from rich.table import Table

from dsh_memory.base.model import Completion
from dsh_memory.base.settings import Distill, Settings
from dsh_memory.base.text import digest
from dsh_memory.changes import inbox
from dsh_memory.language.first_look import may_hold_something_lasting
from dsh_memory.learn import invitation
from dsh_memory.learn.model_choice import named_model
from dsh_memory.learn.run import learn
from dsh_memory.state import kinds
from dsh_memory.vault.scope import Scope


class Replayed:
    """A model whose replies are kept in a folder, so that each question is paid for once."""

    def __init__(self, model, folder):
        self._model, self._folder = model, folder
        self.name, self.own = model.name, model.own
        folder.mkdir(parents=True, exist_ok=True)

    def complete(self, system, prompt, route):
        path = self._folder / f"{digest(self.name(route), system, prompt)}.json"
        if not path.exists():
            path.write_bytes(msgspec.json.encode(self._model.complete(system, prompt, route)))
        return msgspec.json.decode(path.read_bytes(), type=Completion)


def outcome(row, distill, model, known_of_model):
    """Learn one message, and return what was saved, what was proposed, and the tokens spent."""
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "session.jsonl")
        turns = [("assistant", row.get("previous")), ("user", row["text"])]
        lines = [json.dumps({"session": "s", "speaker": speaker, "text": text}) for speaker, text in turns if text]
        log.write_text("\n".join(lines), "utf-8")
        scope = Scope(Settings(vault=f"{folder}/store", state=f"{folder}/state", distill=distill), folder, "project")
        in_store = kinds.MODELS.within(scope.settings.state_path)
        shutil.copytree(known_of_model, in_store)
        report = learn(scope, model, [log])
        shutil.copytree(in_store, known_of_model, dirs_exist_ok=True)
        return {
            "saved": [memory.description for memory in scope.memories()],
            "proposed": [item.quote for item in inbox.items(scope.vault)],
            "failures": [failure.reason for failure in report.failed],
            "refusals": [refusal.reason for refusal in report.refused],
            "tokens": report.tokens,
        }


def share(part, whole):
    return f"{len(part) / len(whole):.0%} ({len(part)}/{len(whole)})" if whole else "-"


def scores(rows):
    saved = [row for row in rows if row["saved"]]
    kept = [row for row in rows if row["saved"] or row["proposed"]]
    right = [row for row in kept if row["durable"]]
    durable = [row for row in rows if row["durable"]]
    return share([row for row in saved if row["durable"]], saved), share(right, kept), share(right, durable)


def print_invitations(messages, rows):
    """`messages` includes the arguable ones, since a hook meets those too."""
    looked_at = [row for row in messages if may_hold_something_lasting(row["text"])]
    invited = {row["text"] for row in looked_at if invitation.is_called_for(row["text"])}
    durable = [row for row in rows if row["durable"]]
    print("past the first look:", share(looked_at, messages))
    print("invited:", share([row for row in messages if row["text"] in invited], messages))
    print("durable and invited:", share([row for row in durable if row["text"] in invited], durable))
    covered = [row for row in durable if row["text"] in invited or row["saved"]]
    print("durable, and invited or saved:", share(covered, durable))


def print_errors(rows):
    for row in rows:
        kept = row["saved"] or row["proposed"]
        if row["durable"] and not kept:
            print(f"missed: {row['text'][:400]!r}")
        elif kept and not row["durable"]:
            print(f"{'saved' if row['saved'] else 'proposed'}: {kept!r}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--model-url", default=os.environ.get("DSH_MEMORY_MODEL_URL", ""))
    parser.add_argument("--model", default=os.environ.get("DSH_MEMORY_MODEL", ""))
    parser.add_argument("--replies", type=Path, help="keep the model's replies in this folder, and use them again")
    parser.add_argument("--errors", action="store_true", help="print the messages that were got wrong")
    options = parser.parse_args()
    key = os.environ.get("DSH_MEMORY_API_KEY", "")
    distill = Distill(url=options.model_url, model=options.model, api_key=key, timeout_seconds=900)
    model = named_model(distill)
    if model and options.replies:
        model = Replayed(model, options.replies)

    lines = [line for path in options.files for line in path.read_text("utf-8-sig").split("\n") if line.strip()]
    messages = [*map(json.loads, lines)]
    labelled = [row for row in messages if row["durable"] is not None]
    progress = track(labelled, "Learning", console=Console(stderr=True), transient=True)
    with tempfile.TemporaryDirectory() as known_of_model:
        rows = [row | outcome(row, distill, model, known_of_model) for row in progress]

    table = Table("messages", "saved: right", "with inbox: precision", "recall", box=None)
    table.add_row(f"all {len(rows)}", *scores(rows))
    for key in ("lang", "stratum", "repo"):
        for value in sorted({row[key] for row in rows if key in row}):
            table.add_row(value, *scores([row for row in rows if row.get(key) == value]))
    Console(width=120, markup=False).print(table)
    print_invitations(messages, rows)
    if model:
        failures = [reason for row in rows for reason in row["failures"]]
        print(f"{sum(row['tokens'] for row in rows):,} tokens; {len(failures)} calls failed", *failures[:1])
        print("shown to the model:", share([row for row in rows if row["tokens"]], rows))
        for reason, times in Counter(reason for row in rows for reason in row["refusals"]).most_common(5):
            print(f"{times} refused: {reason}")
    if options.errors:
        print_errors(rows)


if __name__ == "__main__":
    main()
