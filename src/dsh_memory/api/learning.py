"""Learning from sessions, and reading them."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from ..base import files
from ..evidence.read import read_session
from ..hosts import discovery
from ..learn import run
from ..learn.model_choice import named_model
from ..learn.report import Finding, Report, Skipped
from ..learn.run import Watcher
from ..sessions.session import Event
from .redaction import redacting
from .store import Store

__all__ = [
    "Finding",
    "Report",
    "Skipped",
    "Transcript",
    "Watcher",
    "count_logs",
    "learn",
    "learn_history",
    "passes",
    "session",
]


class Transcript(Struct):
    host: str
    id: str
    cwd: str | None
    events: list[Event]
    notes: list[str]  # They say what is not shown.


@redacting
def learn(
    store: Store,
    paths: Sequence[Path] = (),
    *,
    since: int | None = None,
    index_only: bool = False,
    dry_run: bool = False,
    again: bool = False,
    watcher: Watcher | None = None,
) -> Report:
    """Learn from files and folders, or else from every host's logs. The user's model is used if one is set."""
    model = named_model(store._scope.settings.distill)
    return run.learn(
        store._scope, model, paths, since=since, index_only=index_only, dry_run=dry_run, again=again, watcher=watcher
    )


def count_logs(store: Store) -> int:
    """Count the logs that the hosts on this machine have kept, and the user's SpecStory histories of the project."""
    return len(discovery.usual_logs(store._scope.cwd))


@redacting
def learn_history(store: Store, watcher: Watcher) -> Report:
    """Learn from every host's logs, however old. It uses no model, so it is quick and costs nothing."""
    return run.learn(store._scope, None, since=0, watcher=watcher)


@redacting
def session(store: Store, source: str) -> Transcript:
    """Read a session by its log's path or by its id."""
    found, events, notes = read_session(store._vault, source)
    return Transcript(found.host, found.id, found.cwd, events, notes)


@redacting
def passes(store: Store) -> list[str]:
    """Return the lines of the project's record of learning passes."""
    path = store._vault.distill_log(store._scope.place.project)
    return [line.strip() for line in files.decode(files.read_bytes(path) or b"", path).split("\n") if line.strip()]
