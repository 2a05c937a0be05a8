"""This module makes, from the store, the caches from which tool calls are answered."""

import shlex
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec.structs import asdict

from ..base import files, settings
from ..base.project import git_files, identify
from ..base.redact import redact
from ..base.settings import Settings
from ..base.text import now, one_line
from ..hosts.wrappers import defused
from ..learn.lessons import precedents
from ..state import forget, kinds, quick, reminders
from ..state.reminders import HookSettings, Table
from ..state.stamps import SETTLED, stamp_of
from ..vault import privacy
from ..vault.layout import USER
from ..vault.memory import MAX_NAME, Memory, fold
from ..vault.scope import Scope
from ..when.calls import STOPPED, Call
from ..when.first_look import needed_words
from ..when.match import matches
from ..when.when import When
from .reminders import HISTORY, MAX_BYTES, MAX_LINE


def load_settings(cwd: str, options: dict[str, str]) -> tuple[Settings, HookSettings]:
    """Load the settings, and keep what a tool hook needs of them."""
    started = time.time_ns()
    loaded = settings.load(options)[0]
    needed = str(loaded.state_path), "off" if loaded.excludes(cwd) else loaded.mode, loaded.recall.enabled
    _keep(reminders.settings_path(cwd, options), msgspec.json.encode(needed), started, [settings.config_path()], [])
    return loaded, HookSettings(*needed)


def table(scope: Scope) -> Table:
    """Return the reminders that hold in a working directory, from the cache if that is current."""
    state = str(scope.settings.state_path)
    if cached := reminders.read_table(state, scope.cwd):
        return cached
    watch, path = forget.Watch(scope.settings.state_path), reminders.table_path(state, scope.cwd)
    made = _made(scope, path)
    watch.drop_if_outdated(Path(path))
    return made


def _made(scope: Scope, path: str) -> Table:
    started, vault = time.time_ns(), scope.vault
    vault.require_readable()
    project, checkout = scope.place.project, identify(scope.cwd)
    memories = sorted(scope.memories(), key=lambda each: (not each.pinned, each.folder == USER, -each.time))
    found = [(memory, memory.when) for memory in memories if memory.when]
    found.sort(key=lambda each: not each[1].error)  # After a failure, what is about the error comes first.
    history = history_in(scope, found)
    rows = [
        msgspec.json.encode([project, checkout.top]),
        " ".join(_rarest_words([*(when for _, when in found), *history])).encode(),
        b"\n".join([*(_row(memory, when) for memory, when in found), *map(_history_row, history.values(), history)]),
    ]
    content = b"\n".join(rows)
    watched = [vault.home / project, vault.home / USER, vault.bindings, vault.private]
    _keep(
        path,
        content,
        started,
        [vault.home, kinds.PRECEDENTS.within(vault.settings.state_path), *git_files(scope.cwd)],
        watched,
    )
    return Table(content)


def history_in(scope: Scope, found: list[tuple[Memory, When]]) -> dict[When, str]:
    """Return what followed each error before, as far as this project may know and no reminder says so."""
    project = fold(scope.place.project)
    hidden = privacy.hidden_from(scope.vault, project)
    history: dict[When, str] = {}
    for each in sorted(precedents.read(scope.settings.state_path), key=lambda each: fold(each.project) != project):
        text = each.text if fold(each.project) == project else each.elsewhere
        if text and fold(each.project) not in hidden and each.when not in history:
            call = Call(each.command, error=each.error)
            if not any(each.word in memory.body and matches(when, call) for memory, when in found):
                history[each.when] = text
    return history


def _history_row(text: str, when: When) -> bytes:
    return msgspec.json.encode(["", _cut(HISTORY + _safe(text), MAX_LINE), asdict(when), ""])


def _rarest_words(whens: list[When]) -> list[str]:
    """Choose for each `when` the word that will most seldom let it through the first look."""
    words = [needed_words(when) for when in whens]
    uses = Counter(word for each in words for word in set(each))
    return [min(each, key=lambda word: (uses[word], -len(word)), default="") for each in words]


def _row(memory: Memory, when: When) -> bytes:
    name, said = _safe(one_line(memory.name, MAX_NAME)), _safe(_statement(memory))
    stops = ""
    if memory.is_guard:
        head = f"{STOPPED}, because the user has set a guard against it: "
        tail = f"\nThe user can lift it with `dsh-memory edit {shlex.quote(name)} --no-guard`."
        stops = head + _cut(said, MAX_BYTES - len((head + tail).encode())) + tail
    return msgspec.json.encode([memory.key, _cut(f"- {name}: {said}", MAX_LINE), asdict(when), stops])


def _statement(memory: Memory) -> str:
    """Return a memory's summary, or its whole statement where the summary is only the start of that."""
    statement = one_line(memory.statement)
    if statement.startswith(memory.summary.rstrip("…")):
        return statement
    # A guard must say what to do instead, which may be only in its body.
    return f"{memory.summary} {statement}" if memory.is_guard and not memory.hand_edited else memory.summary


def _safe(text: str) -> str:
    return defused(redact(text))


def _cut(text: str, limit: int) -> str:
    data = text.encode()
    return text if len(data) <= limit else data[: limit - 3].decode("utf-8", "ignore") + "…"


def _keep(path: str, content: bytes, started: int, sources: list[Path], folders: list[Path]) -> None:
    """Write a cache, unless one of its sources may have changed since `started`, when they began to be read."""
    names = [__file__, *map(str, sources)], [*map(str, folders)]  # Another release may keep something else.
    stamp, newest = quick.stamp(*names)
    changes = [newest, *(found[1] for folder in folders if (found := stamp_of(folder)))]
    file = Path(path)
    with suppress(OSError, UnicodeError):
        for other in file.parent.glob("*"):
            if other == file or now() - files.modified(other) > 1000 * reminders.MAX_AGE:
                other.unlink(missing_ok=True)
        if not any(started - SETTLED < changed < time.time_ns() + SETTLED for changed in changes):
            head = msgspec.json.encode([time.time(), len(content), stamp, *names])
            files.write(file, head + b"\n" + content, sync=False)
            if quick.stamp(*names)[0] != stamp:  # A `delete` may have cleared the caches just before this was written.
                file.unlink()
