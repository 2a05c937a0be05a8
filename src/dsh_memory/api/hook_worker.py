"""The work of the process that a hook leaves behind to learn. The process ends when its work does."""

import time
from contextlib import suppress
from pathlib import Path

from .. import hosts
from ..base import files, settings
from ..base.errors import Busy, Error
from ..base.text import digest, now
from ..hosts import discovery
from ..learn.model_choice import named_model
from ..state import hook_runs, kinds, last_good
from ..vault.scope import Scope
from .background import Background

_LAG = 0.5  # Seconds in which a host finishes writing its transcript.
_WAIT = 600


def learn(host: str, event: str, log: str, cwd: str, vault: str, home: str) -> None:
    try:
        loaded = settings.load({"vault": vault, "home": home})[0]
        background = Background(loaded, named_model(loaded.distill), now(), host)
        locks = kinds.LOCKS.within(loaded.state_path)
        if event == "SessionStart":
            # Each session's start would repeat the same work, so one at a time is enough.
            with suppress(Busy), files.locked(locks / "catching-up.lock", "catching up", wait=0):
                background.catch_up(discovery.host_logs, cwd, None)
                background.join()

        elif log:
            time.sleep(_LAG)
            with files.locked(locks / f"hook-{digest(log)[:2]}.lock", "learning", _WAIT):
                _learn(background, event, Path(log), cwd)
                _renew_last_good(loaded, host, cwd)
    except (Error, OSError) as error:
        hook_runs.record(host, event, f"learning failed: {error}")


def _learn(background: Background, event: str, log: Path, cwd: str) -> None:
    if log.is_file():
        if event == "SessionEnd":
            background.finish(log, cwd)
        background.idle(log, cwd).join()


def _renew_last_good(loaded: settings.Settings, host: str, cwd: str) -> None:
    """Make a last good packet here, where there is no deadline, if a session's start failed and there is none."""
    _, problem = hook_runs.last(host, "SessionStart") or (0, "")
    if problem and loaded.recall.enabled and not last_good.read(str(loaded.state_path), host, cwd):
        from ..packets.last_good import make

        make(Scope(loaded, cwd), hosts.get(host).budget, "", host)
