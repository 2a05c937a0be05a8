"""This module hooks up a host that runs `dsh-memory hook`, and says how the hook-up stands."""

import codecs
import shutil
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ...base import files
from ...base.errors import Error, Unreadable
from ...base.settings import Settings
from ...base.text import digest, now, when
from ...state import hook_runs, kinds
from ...vault import diffs
from ..host import Host
from ..installer import HostStatus, Step
from . import entries
from .entries import Edit, Kept

_RECENT = 7 * 86_400_000  # Milliseconds for which a hook's failure is reported.


class HookInstaller(ABC):
    """It installs into a host that has a JSON file of hooks, and a file that lists its MCP servers."""

    lends_its_model = False
    tool_events: tuple[str, str]  # The events before a tool call and after one that failed.

    def __init__(self, host: Host, program: str, hooks_file: Path) -> None:
        self._host, self._program, self.hooks_file = host, program, hooks_file
        self._events = hook_runs.EVENTS + self.tool_events

    @abstractmethod
    def handler(self, arguments: list[str], timeout: int) -> dict[str, Any]:
        """Return the entry by which the host runs this Python with these arguments."""

    @abstractmethod
    def server_edit(self) -> tuple[Path, Edit]:
        """Return the file that lists the MCP servers, and the edit that puts ours in or takes it out."""

    def left_to_do(self) -> str:
        """Say what the user must still do before the hooks run, if anything."""
        return ""

    def is_present(self) -> bool:
        return self.hooks_file.parent.is_dir() or bool(shutil.which(self._program))

    def check(self, profiles: Sequence[str]) -> None:  # noqa: B027  The files are made if they are missing.
        pass

    def install(self, profiles: Sequence[str], *, dry_run: bool) -> Iterator[Step]:
        return self._apply(wanted=True, dry_run=dry_run)

    def remove(self, profiles: Sequence[str], *, dry_run: bool) -> Iterator[Step]:
        return self._apply(wanted=False, dry_run=dry_run)

    def status(self, settings: Settings) -> tuple[HostStatus, list[str]]:
        name, title = self._host.name, self._host.title
        found, problems = last_runs(self._host, self._events)
        try:
            text = read(self.hooks_file)
            found.installed = "dsh" in text and any(entries.our_hooks(text))
            ours = {event for event, *_ in entries.our_hooks(text)} if found.installed else set()
            if ours and (missing := [event for event in self.tool_events if event not in ours]):
                lack = f"{title} is missing the hooks for reminders and guards ({', '.join(missing)})"
                problems.append(f"{lack}; run `dsh-memory setup {name}`")
            elif found.installed and self._changes(wanted=True):
                problems.append(f"{title} is not hooked up to this dsh-memory in full; run `dsh-memory setup {name}`")
            if found.installed and (task := self.left_to_do()):
                problems.append(task)
            elif found.installed and not found.last_ran:
                problems += never_run(self._host, self.hooks_file)
        except (Error, OSError) as error:
            problems.append(f"{title}'s settings cannot be read: {error}")
        return found, problems

    def _apply(self, *, wanted: bool, dry_run: bool) -> Iterator[Step]:
        title = self._host.title
        try:
            changes = self._changes(wanted=wanted)  # Every file is checked before any is written.
            for path, (old, new) in changes.items():
                if dry_run:
                    yield Step(diffs.unified(old or None, new, str(path)))
                else:
                    _write(path, old, new)
                    _note_empty_holders(path, old if wanted else None)
        except (Error, OSError) as error:
            yield Step(f"{title}: {error}", failed=True)
            return
        if not changes:
            yield Step(f"{title}: {'already hooked up' if wanted else 'not hooked up'}; nothing was changed.")
        elif not dry_run:
            done = "added the hooks and the MCP server to" if wanted else "removed from"
            yield Step(f"{title}: {done} {' and '.join(map(str, changes))}.")
        if wanted and not dry_run and (task := self.left_to_do()):
            yield Step(f"{task}.")

    def _changes(self, *, wanted: bool) -> dict[Path, tuple[str, str]]:
        """Return the old and the new text of each file that must change."""
        found = {}
        for path, edit in ((self.hooks_file, self._with_hooks), self.server_edit()):
            old = read(path)
            try:
                new = edit(old if old.strip() else "", wanted, _kept(path))
            except Unreadable as error:
                raise Unreadable(f"{path} was left alone, because {error}; mend it, and run setup again") from None
            if new.strip() != old.strip():
                found[path] = old, new
        return found

    def _with_hooks(self, text: str, wanted: bool, kept: Kept) -> str:
        handlers = {}
        for event in self._events:
            start = entries.QUICKLY if event in self.tool_events else entries.MODULE
            handlers[event] = self.handler([*start, "hook", self._host.name], 3 if event == "SessionEnd" else 10)
        return entries.with_hooks(text, handlers if wanted else {}, kept)


def last_runs(host: Host, events: Sequence[str]) -> tuple[HostStatus, list[str]]:
    """Return when each of a host's hooks last ran, and their recent failures."""
    found, problems = HostStatus(), []
    for event in events:
        run = hook_runs.last(host.name, event)
        found.hooks[event] = run[0] if run else None
        problems += _failure(host.name, event, f"{host.title}'s {event} hook")
    return found, problems + _failure(host.name, hook_runs.UNKNOWN, f"a hook of {host.title}")


def never_run(host: Host, hooks_file: Path) -> list[str]:
    """Report hooks that have not run yet, if the host has logged a session since their file was written."""
    title, since = host.title, files.modified(hooks_file)
    if not any(files.modified(log) > since for log in host.logs()):
        return []
    return [
        f"{title} has been used since setup, but none of our hooks has ever run. Start a new session; "
        f"if this stays, check in {title} that hooks are on, and that the command in {hooks_file} runs"
    ]


def stray_calls() -> list[str]:
    """Report a recent call of the hook command that named no host."""
    return _failure(hook_runs.UNKNOWN, hook_runs.UNKNOWN, "a hook")


def _failure(host: str, event: str, subject: str) -> list[str]:
    at, problem = hook_runs.last(host, event) or (0, "")
    return [f"{when(at)}: {subject} failed: {problem}"] if problem and now() - at < _RECENT else []


def read(path: Path) -> str:
    return files.decode(files.read_bytes(path) or b"", path)


def _kept(path: Path) -> Kept:
    return files.read_cache(_kept_path(path), Kept) or []


def _kept_path(path: Path) -> Path:
    return kinds.MADE_BY_SETUP.on_this_machine() / digest(str(path), "kept")


def _note_empty_holders(path: Path, old: str | None) -> None:
    """Record what a file's `old` text had empty, so that `--remove` leaves it there. None says that we have left."""
    if old is None:
        files.unlink(_kept_path(path))
    elif path.suffix == ".json" and (found := entries.empty_holders(old.strip())):
        files.write_cache(_kept_path(path), _kept(path) + found)


def _write(path: Path, old: str, new: str) -> None:
    """Write a host's file. One that we made is removed when we leave, unless it has gained something since."""
    made, before = kinds.MADE_BY_SETUP.on_this_machine() / digest(str(path)), files.read_bytes(path)
    if read(path) != old:
        raise Error(f"{path} changed meanwhile; run setup again")
    if before is None:
        files.write(made, b"", sync=False)
    if made.exists() and new.strip() in ("", "{}"):
        path.unlink()
        made.unlink()
    else:
        bom = codecs.BOM_UTF8 if (before or b"").startswith(codecs.BOM_UTF8) else b""
        files.write(path.resolve(), bom + new.encode())
