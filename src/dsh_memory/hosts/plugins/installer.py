"""This module hooks up a host by one file, in a folder from which the host loads plugins. No settings are edited."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from ...base import files
from ...base.errors import Error
from ...base.settings import Settings
from ...state import hook_runs
from ...vault import diffs
from ..hooks.entries import SERVER
from ..hooks.installer import last_runs, never_run, read
from ..host import Host
from ..installer import HostStatus, Step
from . import MARK

EVENTS = (*hook_runs.EVENTS, "PreToolUse", "PostToolUseFailure")


class PluginInstaller:
    lends_its_model = False

    def __init__(self, host: Host, folder: Path, name: str, text: str, events: Sequence[str] = EVENTS) -> None:
        """The file has this `name` within the host's `folder`. The `text` must have `MARK` in it."""
        self._host, self._folder, self._path, self._text, self._events = host, folder, folder / name, text, events

    def is_present(self) -> bool:
        return self._folder.is_dir() or bool(shutil.which(self._host.program))

    def check(self, profiles: Sequence[str]) -> None:
        pass  # The folder is made if it is missing.

    def install(self, profiles: Sequence[str], *, dry_run: bool) -> Iterator[Step]:
        yield self._apply(self._text, dry_run=dry_run)

    def remove(self, profiles: Sequence[str], *, dry_run: bool) -> Iterator[Step]:
        yield self._apply("", dry_run=dry_run)

    def status(self, settings: Settings) -> tuple[HostStatus, list[str]]:
        name, title = self._host.name, self._host.title
        found, problems = last_runs(self._host, self._events)
        try:
            text = self._read()
            found.installed = MARK in text
            if found.installed and text != self._text:
                problems.append(f"{title} is not hooked up to this dsh-memory in full; run `dsh-memory setup {name}`")
            elif found.installed and not found.last_ran:
                problems += never_run(self._host, self._path)
        except (Error, OSError) as error:
            problems.append(f"{title}'s settings cannot be read: {error}")
        return found, problems

    def _read(self) -> str:
        return read(self._path).replace("\r\n", "\n")  # Git may have checked the user's folder out with CRLF.

    def _apply(self, new: str, *, dry_run: bool) -> Step:
        title, path = self._host.title, self._path
        try:
            old = self._read()
            if new and old.strip() and MARK not in old:
                raise Error(f"{path} was left alone, because setup did not write it; move it, and run setup again")
            if old == new or not (new or MARK in old):
                return Step(f"{title}: {'already hooked up' if new else 'not hooked up'}; nothing was changed.")
            if dry_run:
                return Step(diffs.unified(old or None, new or None, str(path)))
            if new:
                files.write(path.resolve(), new.encode())
                return Step(f"{title}: added the hooks and the MCP server as {path}.")
            path.unlink()
        except (Error, OSError) as error:
            return Step(f"{title}: {error}", failed=True)
        if path.parent.name == SERVER:
            with suppress(OSError):
                path.parent.rmdir()
        return Step(f"{title}: removed {path}.")
