"""A store that is thrown away, with example logs to learn from."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .. import hosts
from ..base.settings import Settings
from ..packets import reminder_table, reminders
from ..vault.scope import Scope
from .redaction import redacting
from .store import Store
from .tool_hook import ToolEvent, due_at

_EXAMPLES = Path(__file__).parents[1] / "examples"


@contextmanager
def example() -> Iterator[tuple[Store, Path]]:
    """Yield an empty store that uses no model, and a folder of example logs."""
    with tempfile.TemporaryDirectory(prefix="dsh-memory-demo-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        logs = Path(shutil.copytree(_EXAMPLES, folder / "logs"))
        settings = Settings(vault=str(folder / "store"), state=str(folder / "state"))
        with _without_hosts(folder):
            yield Store(Scope(settings, name, "library")), logs


@redacting
def told_at(store: Store, command: str) -> str:
    """Return what a new session's agent is told when it runs a shell command."""
    event = ToolEvent("claude-code", store._scope.cwd, "Bash", {"command": command})
    return reminders.text(reminders.fitting(due_at(event, reminder_table.table(store._scope), lambda _: True)))


@contextmanager
def _without_hosts(folder: Path) -> Iterator[None]:
    """Hide the hosts' folders, or the page's review would read the person's real logs into the example store."""
    before = dict(os.environ)
    names = (name for host in hosts.every() for name in (host.home_variable, *host.log_variables))
    os.environ.update(dict.fromkeys(names, str(folder / "no agent")))
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)
