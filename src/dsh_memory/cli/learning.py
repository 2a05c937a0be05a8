"""Commands on sessions, and learning from them."""

import json
import sys
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any

import click

from ..api import learning, projects
from ..api.store import Store, settings_of
from ..render import learning as view
from ..render.text import count
from .progress import Progress
from .shared import output, tell, with_store

_ASK_ABOVE = 50_000  # Tokens.


class _Terminal(Progress):
    def __init__(self, store: Store, yes: bool) -> None:
        self._distill, self._yes = settings_of(store).distill, yes

    def agree(self, sessions: int, tokens: Callable[[], int]) -> bool:
        estimate = tokens()
        tell(
            f"Estimate: about {estimate:,} tokens of {count(sessions, 'session')} go to {self._distill.title} "
            f"(at most {self._distill.daily_tokens:,} a day)."
        )
        return self._yes or estimate < _ASK_ABOVE or not sys.stdin.isatty() or click.confirm("Go on?", err=True)


@click.command(epilog="JSON: {added, updated, proposed, found, refused: [{reason}], skipped: [{path, reason}], failed}")
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(path_type=Path, readable=False))
@click.option("--since", type=click.DateTime(), metavar="DATE", help="Learn what was said from this date on.")
@click.option("--index-only", is_flag=True, help="Archive and index the sessions, and learn nothing.")
@click.option("--dry-run", is_flag=True, help="Show what would be learned. A model, if one is set, is still called.")
@click.option("--again", is_flag=True, help="Go over sessions once more, and relearn what was undone.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask before sending over 50,000 tokens to a model.")
@with_store
def learn(store: Store, paths: tuple[Path, ...], since: datetime | None, yes: bool, as_json: bool, **how: bool) -> None:
    """Learn from log files or folders, or else from every host's logs and this project's .specstory/history.

    Without a PATH or --since, every log is archived, but only what was said after `setup` is learned. With --project,
    everything but a private project's sessions is learned into that project. It exits with 0 if it skipped files, and
    with 1 if a model call failed.

    Example: dsh-memory learn --since 2026-01-31
    """
    floor = None if since is None else int(max(since, datetime(1970, 1, 3)).timestamp() * 1000)
    report = learning.learn(store, paths, since=floor, watcher=_Terminal(store, yes), **how)
    for line in view.skipped(report):
        tell(line)
    for each in report.failed:
        tell(f"Failed on {each.path}: {each.reason}. Nothing is lost: run `learn` again.")
    output(as_json, report, view.text(report, dry_run=how["dry_run"]))
    if paths and not (as_json or report.read or report.line() or how["index_only"] or how["again"]):
        tell("These logs were read before. --again goes over them once more, and relearns what was undone.")
    if report.failed:
        sys.exit(1)


@click.command(epilog="JSON: {host, id, cwd, events: [{seq, role, text, tool, failed}]}")
@click.argument("source", metavar="FILE_OR_ID")
@with_store
def session(store: Store, source: str, as_json: bool) -> None:
    """Show a session's events, and who wrote each."""
    found = learning.session(store, source)
    for note in found.notes:
        tell(note)
    output(as_json, found, view.session(found))


@click.command("distill-log", epilog="JSON: a list with one item to a line")
@with_store
def distill_log(store: Store, as_json: bool) -> None:
    """Show the record of this project's learning passes."""
    lines = learning.passes(store)
    output(as_json, [*map(_parsed, lines)], "\n".join(lines))
    if not lines and not as_json:
        tell(f"Nothing has been learned for project {projects.current(store)} yet.")


def _parsed(line: str) -> Any:
    """Parse a line if it is JSON. Those that cited memory wrote may be anything."""
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        return line
