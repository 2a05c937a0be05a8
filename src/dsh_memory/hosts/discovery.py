"""This module finds logs, and chooses the reader for one by its content."""

from collections.abc import Iterable
from contextlib import closing
from itertools import islice
from pathlib import Path

from ..base.errors import NotFound, Unreadable
from ..sessions.lines import lines, parse
from ..sessions.session import Position, Reader
from . import every, plain
from .specstory import files as specstory

_SUFFIXES = (".jsonl", ".jsonl.zstd", ".jsonl.zst")
_LINES_TRIED = 50


def reader(path: Path, position: Position | None = None) -> Reader:
    """Open a log. Raises Unreadable for a file that is no log of a known kind."""
    position = position or Position()
    if specstory.is_history(path):
        from .specstory.reader import SpecStoryReader  # It brings in two hosts' readers.

        return SpecStoryReader(path, position)
    probe, hosts = Position(), every()[::-1]  # A later host's log may resemble an earlier one's.
    resembles_plain = False
    with closing(lines(path, probe)) as rows:
        for number, line in enumerate(islice(rows, _LINES_TRIED)):
            for host in hosts:
                if found := host.reader(path, line, number, position):
                    return found
            if parse(line, plain.Row):
                return plain.PlainReader(path, position)
            resembles_plain |= plain.resembles(line)
    if resembles_plain:  # Its reader names each row's fault.
        return plain.PlainReader(path, position)
    if not path.stat().st_size:
        raise Unreadable("the file is empty")
    raise Unreadable(
        probe.problem
        or "unrecognised: no log of a known host, nor UTF-8 JSON lines of {session, id, date, speaker, text}"
    )


def host_logs() -> list[Path]:
    """Return the current log of every session of every host."""
    return [log for host in every() for log in host.logs()]


def usual_logs(cwd: str) -> list[Path]:
    """Return what `learn` reads when it is given no path: the hosts' logs, and the user's histories of a project."""
    return [*host_logs(), *specstory.in_project(cwd)[0]]


def named_logs(paths: Iterable[Path]) -> list[Path]:
    """Return the files among these paths, and the current logs in the folders among them."""
    found: list[Path] = []
    for path in paths:
        if path.is_dir():
            inside = [*path.resolve().rglob("*")]
            found += specstory.among(inside)
            logs = {log for log in inside if log.name.lower().endswith(_SUFFIXES) and log.is_file()}
            found += _current(log for log in logs if not (log.suffix == ".zst" and log.with_suffix("") in logs))
        elif path.is_file():
            found += [log for host in every() for log in host.logs_in(path.resolve())] or [path.resolve()]
        else:
            raise NotFound(f"there is no file or folder {path}")
    # A SpecStory history may copy another of these logs, which must then have been read.
    return sorted(dict.fromkeys(found), key=specstory.is_history)


def logs_of(session_id: str, last_seen: Iterable[str] = (), log_format: int | None = None) -> list[Path]:
    """Return the files that may hold a session: one of the given format first, then the newest."""
    found: list[Path] = []
    for path in map(Path, last_seen):
        found += [path, *specstory.other_names(path)]
        if _format_of(path) is not None:
            found += [sibling for sibling in path.parent.glob("*") if _format_of(sibling) is not None]
    for host in every():
        if host.finds_sessions_quickly or not any(map(Path.is_file, found)):
            found += host.logs_of(session_id)
    existing = [path for path in dict.fromkeys(found) if path.is_file()]
    return sorted(existing, key=lambda path: (_format_of(path) != log_format, -(_format_of(path) or 0)))


def _current(logs: Iterable[Path]) -> list[Path]:
    """Leave out the older files that a migration leaves beside a session's newest."""
    oldest_first = sorted(logs, key=lambda path: _format_of(path) or 0)
    return sorted({path if _format_of(path) is None else path.parent: path for path in oldest_first}.values())


def _format_of(log: Path) -> int | None:
    return next((found for host in every() if (found := host.log_format(log)) is not None), None)
