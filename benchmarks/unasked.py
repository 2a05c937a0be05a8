"""Recall that nobody asked for, replayed in order of time.

    python benchmarks/unasked.py HISTORY... [--show] [--halves] [--scratch FOLDER]

Each prompt is put to a store that has the sessions that began earlier, and its own up to there. Nothing later than the
prompt may be shown. So is each returning error: the output of a failed command whose error line, without paths and
numbers, an earlier session met and then got past. Of each such error the first return counts.

`--show` prints the packets, which is how the labels in `unasked.tsv` were made. Labels count as far as a packet is
from the same turns. A row whose `refs` are `*` marks an error that had a fix to bring, whatever the packet says.
`--halves` counts the earlier and the later half of the sessions apart.
"""

import re
import shutil
from collections import Counter, defaultdict
from datetime import date
from functools import partial

import coding_sets
import replay_calls

from dsh_memory.api import idle_hook
from dsh_memory.api.store import open_with
from dsh_memory.base.text import clip, one_line
from dsh_memory.language import marks
from dsh_memory.learn.lessons import precedents
from dsh_memory.learn.lessons.past import Past, past_of
from dsh_memory.packets import cold
from dsh_memory.sessions import calls
from dsh_memory.sessions.archive import Archive, Record
from dsh_memory.state.contexts import Shown
from dsh_memory.vault.decisions import Decisions


def shell_calls(events):
    """Yield the result of each shell call, and the call as `replay_calls` judges it."""
    commands = {event.id: calls.command(event) for event in events if event.call}
    for event in events:
        if commands.get(event.answers):
            yield event, replay_calls.Call(event.id, commands[event.answers], event.text, event.failed)


def replay(store, scratch):
    """Yield each prompt and returning error, with a store that has been brought up to it."""
    growing = open_with(str(scratch / "replay"), None, str(scratch), "bench")[0]
    target = Archive(growing._scope.settings.state_path)
    shutil.rmtree(target.state, ignore_errors=True)
    overcome, seen = {}, set()
    for record, events in coding_sets.sessions(store):
        asked = [("prompt", event, event.text) for event in events if event.role == "human" and not event.copied]
        ran = [*shell_calls(events)]
        for number, (event, call) in enumerate(ran):
            if not (call.failed and replay_calls.TROUBLE.search(call.error)) or "refused" in event.errors:
                continue
            key, time = overcome.get(call.kind, (record.session.key, 0))
            if key != record.session.key and time < event.time and call.kind not in seen:
                seen.add(call.kind)
                asked.append(("error", event, f"I get this:\n$ {call.command}\n{call.output}"))
            if any(later.program == call.program and not later.failed for _, later in ran[number + 1 : number + 11]):
                overcome.setdefault(call.kind, (record.session.key, event.time))
        copy = Record(record.session, record.source, project=record.project, reading=record.reading)
        for kind, event, text in sorted(asked, key=lambda each: each[1].seq):
            if (event.time, text) not in seen:  # A resumed session may repeat the prompts of its source.
                seen.add((event.time, text))
                if idle_hook.may_recall(text):
                    target.save(target.revise(copy, [each for each in events if each.seq < event.seq]))
                    growing._index.view()
                if marks.error_lines(text):
                    write_precedents(growing, target, record.session, event)
                yield growing, record.session, kind, event, text
        target.save(target.revise(copy, events))


def write_precedents(store, archive, session, event):
    """Do what `learn` does for the errors of the other sessions that had ended before an event."""
    past = past_of(archive, lambda _: True)
    ended = Past([seen for seen in past.sessions if seen.key != session.key and seen.ended < event.time])
    precedents.write(archive.state, ended, [], Decisions(store._scope.vault))


def is_barred(session, event, row):
    """Tell whether a row is in the session's own context, or comes later in a session that ran at the same time."""
    return row.source == session.key or row.time >= event.time


def report(history, store, scratch, *, show, halves):
    labels = {(row["session"], int(row["seq"]), row["refs"]): row for row in coding_sets.labels("unasked.tsv", history)}
    counts, contexts = defaultdict(Counter), {}
    keys = [record.session.key for record, _ in coding_sets.sessions(store)]
    later = {*keys[len(keys) // 2 :]}
    for growing, session, kind, event, text in replay(store, scratch):
        shown = contexts.setdefault(session.key, Shown()) if kind == "prompt" else Shown()
        half = (", later half" if session.key in later else ", earlier half") if halves else ""
        groups = [f"{kind}s", *(["errors that had a fix"] if (session.id, event.seq, "*") in labels else [])]
        counted = ["all"]
        packet = None
        if idle_hook.may_recall(text):
            counted.append("past the first look")
            day = date.fromtimestamp(event.time / 1000)
            packet = cold.unasked(growing._scope, text, shown, partial(is_barred, session, event), day)
        refs = " ".join(sorted(packet.shown.refs or packet.shown.statements)) if packet else ""
        if packet:
            shown.add(packet.shown)
            counted += ["packets", labels.get((session.id, event.seq, refs), {}).get("label", "not labelled")]
        for group in groups:
            counts[group + half].update(counted)
        if show and (packet or kind == "error"):
            print(f"\n=== {history.name}\t{session.id}\t{event.seq}\t{refs}\n{kind}: {clip(one_line(text), 450)}")
            print(re.sub(r"\n+", "\n", packet.text.partition("\n")[2]) if packet else "(nothing)")
    print(history.name, *(f"{group}: {dict(found)}" for group, found in sorted(counts.items())), sep="\n  ")


def main():
    parser = coding_sets.parser(__doc__)
    parser.add_argument("--show", action="store_true")
    parser.add_argument("--halves", action="store_true")
    options = parser.parse_args()
    with coding_sets.isolated(options.scratch) as scratch:
        for history in options.histories:
            report(history, coding_sets.learned(history, scratch), scratch, show=options.show, halves=options.halves)


if __name__ == "__main__":
    main()
