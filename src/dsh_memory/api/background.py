"""Learning beside a running host: when it is worth a model call, and catching up on what earlier runs left."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..base import files
from ..base.errors import Error
from ..base.model import Model
from ..base.settings import Settings
from ..base.text import tokens
from ..checks import gate
from ..learn import cues, retention
from ..learn.report import Report
from ..learn.run import Run, Watcher
from ..recall.index import Index
from ..state import contexts
from ..state.activity import SETUP, Activity
from ..vault.layout import Vault
from ..vault.scope import Scope
from .unfinished import finish_erasing

# Small turns are saved up for one call, until the person pauses or has said this much.
QUIET_SECONDS = 120
ENOUGH_TOKENS = 1500


class Background:
    def __init__(self, settings: Settings, model: Model | None, started_at: int, host: str) -> None:
        self._topic = f"learning in {host}"
        self._settings, self._model, self._started_at = settings, model, started_at
        self._activity = Activity(settings.state_path)
        self._timers: dict[Path, threading.Timer] = {}
        self._working = threading.Lock()  # One model call at a time, so that the daily cap holds.
        self._backlog: threading.Thread | None = None

    def idle(self, log: Path, cwd: str) -> threading.Thread:
        """Start the work that is due when a turn has ended, and return the thread that does it."""
        return _start(lambda: self._idle(log, cwd))

    def finish(self, log: Path, cwd: str) -> Report:
        """Learn all that a session has said, now."""
        self._renew_reminder(cwd)
        with self._guard(), self._working:
            run = self._run(cwd)
            run.learn(run.archive(log), run.setup_time, Watcher(), unasked=True)
            return run.report
        return Report()

    def catch_up(self, find: Callable[[], list[Path]], cwd: str, wait: float | None) -> None:
        """Learn what other sessions left. After `wait` seconds it goes on behind the turn."""
        _start(lambda: self._catch_up(find, cwd)).join(wait)

    def join(self) -> None:
        """Wait for the backlog before the process ends. Turns that were being saved up are left to a later one."""
        if self._backlog:
            self._backlog.join()

    def _idle(self, log: Path, cwd: str) -> None:
        if timer := self._timers.pop(log, None):
            timer.cancel()
        with self._guard():
            run = self._run(cwd)
            floor = run.setup_time
            records = [each for each in run.archive(log) if run.backlog.has_work(each, floor, unasked=True)]
            said = [event for each in records for event in run.backlog.unlearned(each, floor) if event.role == "human"]
            enough = sum(tokens(event.text) for event in said) >= ENOUGH_TOKENS
            if said and (self._model is None or enough or any(map(cues.facts, said))):
                self.finish(log, cwd)
            elif said:
                self._timers[log] = timer = threading.Timer(QUIET_SECONDS, self.finish, (log, cwd))
                timer.daemon = True
                timer.start()
            self._renew_reminder(cwd)
            self._index()

    def _catch_up(self, find: Callable[[], list[Path]], cwd: str) -> None:
        with self._guard():
            run = self._run(cwd)
            floor = run.setup_time
            logs = find()
            recent = [log for log in logs if files.modified(log) >= floor]
            with self._working:
                run.learn([record for log in recent for record in run.archive(log)], floor, Watcher(), unasked=True)
            Index(Vault(self._settings)).view()  # Without the vectors: a session's first request waits for this.
            if self._backlog is None:
                self._backlog = _start(lambda: self._archive_all(sorted({*logs} - {*recent}), cwd))

    def _archive_all(self, logs: list[Path], cwd: str) -> None:
        with self._guard():
            run = self._run(cwd)
            run.allow_rereading()
            for log in logs:
                run.archive(log)
            run.renew()
            contexts.prune()
            retention.trim(Vault(self._settings))
            self._index()

    def _renew_reminder(self, cwd: str) -> None:
        """Renew the gate's reminder, as the vault plugin does. Otherwise one that it left would be shown for ever."""
        with suppress(Error, OSError):
            if gate.reminder_path().exists():
                scope = Scope(self._settings, cwd)
                gate.remind(scope, gate.check(scope, "closing"))

    def _index(self) -> None:
        """Bring the index up to date now, so that no prompt has to wait for it."""
        index = Index(Vault(self._settings))
        index.view()
        index.by_meaning.update(index.sources)

    def _run(self, cwd: str) -> Run:
        finish_erasing(Vault(self._settings))
        run = Run(Scope(self._settings, cwd), self._model)
        if self._activity.last(SETUP) is None:  # It was hooked up without `setup`, or the store is new.
            self._activity.mark(SETUP, self._started_at)
        return run

    @contextmanager
    def _guard(self) -> Iterator[None]:
        """Catch any failure and keep it for `status`, since nobody is waiting for this work."""
        self._activity.succeed(self._topic)
        try:
            yield
        except Exception as error:  # noqa: BLE001
            cause = error if isinstance(error, Error | OSError) else repr(error)
            self._activity.fail(self._topic, f"{self._topic} failed: {cause}; `dsh-memory learn` tries it again")


def _start(work: Callable[[], object]) -> threading.Thread:
    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    return thread
