"""This module replays a guard over the archive, to show what it would have stopped."""

import json
import shlex
from collections import Counter
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from ..base.project import identify
from ..base.text import one_line
from ..sessions import calls, modes
from ..sessions.archive import Archive, Record
from ..sessions.session import Event
from ..vault import privacy
from ..vault.layout import USER, Vault
from ..vault.memory import fold
from ..when import first_look
from ..when.calls import Call, of_tool, shell_of
from ..when.match import matches, matching_command
from ..when.when import When

_EXAMPLES = 5  # Of each outcome.


class Stopped(Struct):
    """A call that a guard would have stopped, and how often it was made."""

    call: str
    outcome: str  # It is "passed", "failed" or, if the archive has no result, "unfinished".
    times: int


class Replay(Struct):
    sessions: int = 0  # All that were looked at.
    calls: int = 0
    in_sessions: int = 0  # Those in which it would have stopped a call.
    stopped: int = 0
    passed: int = 0  # Those of the stopped calls that ended well.
    examples: list[Stopped] = []  # The most frequent, those that passed first.


def replay(vault: Vault, folder: str, when: When) -> Replay:
    """Replay a guard over its project's sessions. One for every project is replayed over all but the private ones."""
    archive, found, seen = Archive(vault.settings.state_path), Replay(), Counter[tuple[str, str]]()
    for record in _records(vault, archive, folder):
        before = found.stopped
        for shown, outcome in _stopped_in(archive, record, when, found):
            seen[shown, outcome] += 1
            found.stopped += 1
            found.passed += outcome == "passed"
        found.sessions += 1
        found.in_sessions += found.stopped > before
    ranked = [Stopped(shown, outcome, times) for (shown, outcome), times in seen.most_common()]
    for outcome in ("passed", "failed", "unfinished"):
        found.examples += [each for each in ranked if each.outcome == outcome][:_EXAMPLES]
    return found


def _records(vault: Vault, archive: Archive, folder: str) -> Iterator[Record]:
    private, settings = privacy.projects(vault), replace(vault.settings, mode="on")
    for record in archive.records():
        is_within = fold(record.project) not in private if folder == USER else fold(record.project) == fold(folder)
        if is_within and record.count and modes.mode_of(record.session, settings) != "off":
            yield record


def _stopped_in(archive: Archive, record: Record, when: When, totals: Replay) -> Iterator[tuple[str, str]]:
    """Yield each call of a session that matches, with its outcome. All calls are counted in `totals`."""
    cwd, words = record.session.cwd or "", first_look.needed_words(when)
    top = identify(cwd).top if cwd else ""
    waiting: dict[str, str] = {}
    for event in archive.events(record):
        if event.role != "tool" or event.copied or event.from_memory:
            continue
        if not event.call:
            if event.answers in waiting:
                yield waiting.pop(event.answers), "failed" if event.failed else "passed"
            continue
        totals.calls += 1
        given = input_of(event)
        text = first_look.text_of(given, cwd, None)
        if all(word in text for word in words):
            call = of_tool(event.tool or "", given, shell=shell_of(record.session.host, cwd))
            call.cwd, call.top = cwd, top
            if matches(when, call):
                waiting[event.name] = _shown(when, call, event)
    yield from ((shown, "unfinished") for shown in waiting.values())


def input_of(call: Event) -> object:
    """Return an archived call's input, or as much of it as can be found if it was cut or is not JSON."""
    try:
        return json.loads(call.text, strict=False)
    except (ValueError, RecursionError):
        return {"command": calls.command(call) or call.text, "path": calls.path(call)}


def _shown(when: When, call: Call, event: Event) -> str:
    """Show the command that matched, since it may lie far into a long line."""
    if when.command and (command := matching_command(when, call.commands)):
        return one_line(shlex.join([command.program, *command.arguments]), 160)
    return one_line(call.line or " ".join([event.tool or "", *call.written, *call.read]), 160)
