"""A learning run: logs into the archive, then each session that has something new to the learner."""

import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from msgspec.structs import replace

from .. import hosts
from ..base.errors import Busy, Conflict
from ..base.model import Model
from ..base.project import identify
from ..base.text import now
from ..evidence.mask import Erased
from ..hosts import discovery
from ..hosts.specstory import files as specstory
from ..recall.index import Index
from ..sessions import latest, modes
from ..sessions.archive import Archive, Intake, Record
from ..sessions.parts import Parts
from ..sessions.session import Session, with_unique_id
from ..state.activity import LEARNED, SETUP, Activity
from ..vault import bindings, privacy
from ..vault.recognise import Logged
from ..vault.scope import Scope
from . import remasking, retention
from .across import AcrossSessions
from .backlog import Backlog
from .common import Common
from .cues import CueSource
from .cursor import NEVER
from .learner import Learner
from .model_source import ModelSource
from .report import Report, Skipped
from .source import Source

T = TypeVar("T")


class Watcher:
    """How a caller follows a run. This one shows nothing and agrees to any cost."""

    def track(self, items: Sequence[T], doing: str) -> Iterable[T]:
        """Give the items back one by one, perhaps showing progress."""
        return items

    def agree(self, sessions: int, tokens: Callable[[], int]) -> bool:
        """Say whether some sessions may be sent to a model. Calling `tokens` works out the cost."""
        return True


class Run:
    def __init__(self, scope: Scope, model: Model | None, *, scratch: Path | None = None, again: bool = False) -> None:
        """Start a run. With a `scratch` folder for its archive, it is a dry run."""
        if scratch is None:
            scope.vault.require_writable()
        self.report = Report()
        self._scope, self._dry_run = scope, scratch is not None
        self._activity = Activity(scope.settings.state_path)
        self._archive = Archive(scratch or scope.settings.state_path)
        self._erased = erased = Erased(scope.vault)
        parts = Parts(scope.vault, self._project)
        self._intake = Intake(
            discovery.reader, self._admits, self._project, erased.mask, parts.of, is_purged=erased.is_purged
        )
        self._projects: dict[tuple[str, str, bool], str] = {}
        self._originals: dict[str, str] = {}
        self._written_at = 0  # When the log that is being read last changed, in epoch nanoseconds.
        self._model_source = ModelSource(scope.vault, model, self.report, dry_run=self._dry_run) if model else None
        self.common = Common(scope.vault, self._archive, self.report, dry_run=self._dry_run, again=again)
        self.backlog = Backlog(self.common, self._sources_for)
        self._learner = Learner(self.common, self.backlog)
        self._across = AcrossSessions(self.common, self._admits)

    @property
    def setup_time(self) -> int:
        """When `setup` was run. What was said before that is learned only when asked for."""
        at = self._activity.last(SETUP)
        return NEVER if at is None else at

    def allow_rereading(self) -> None:
        """Let this run read logs again where our reading has changed. Nobody must be waiting on a deadline."""
        self._intake = self._intake._replace(rereads=True)

    def renew(self) -> None:
        """Bring the rest of the archive up to date with our reading."""
        self.allow_rereading()
        self._archive.renew(self._intake)
        remasking.finish(self._scope.vault)
        bindings.renew(self._scope.vault)
        modes.renew(self._scope.settings)

    def archive(self, log: Path) -> list[Record]:
        """Bring in a log, and return those of its sessions that may be learned from."""
        self.report.logs += 1
        try:
            self._written_at = log.stat().st_mtime_ns
            cursor, records, was_read = self._archive.update(log, self._intake)
        except OSError as error:
            if error.filename != str(log):  # Trouble with our own files is not the log's, and would recur for each.
                raise
            self.report.skipped.append(Skipped(str(log), f"it cannot be read: {error.strerror}"))
            return []
        self.report.read += was_read
        allowed = [record for record in records if self._admits(record.session)]
        if cursor.position.problem:
            self.report.skipped.append(Skipped(str(log), cursor.position.problem))
        elif original := next(filter(None, map(self._original_of, cursor.left_out)), ""):
            self.report.skipped.append(Skipped(str(log), f"it copies a session whose own log is {original}"))
        elif cursor.left_out or len(allowed) < len(records):
            why = "memory is off or read-only for a session in it, or it was purged"
            if allowed:
                why += "; its other sessions were read"
            self.report.skipped.append(Skipped(str(log), why))
        if was_read and not self._dry_run:
            for cwd in {record.session.cwd for record in allowed}:
                here = [record for record in allowed if record.session.cwd == cwd]
                latest.note(self._scope.settings.state_path, cwd or self._scope.cwd, here)
        return [*map(self._in_named_project, allowed)] if self._scope.named_project else allowed

    def learn(self, records: list[Record], floor: int, watcher: Watcher, *, unasked: bool = False) -> None:
        """Learn what was said in some sessions since the time `floor`, the oldest session first."""
        if not self._scope.settings.distill.enabled:
            return
        try:  # First, since they cost no tokens and need nobody to agree.
            self._across.find_lessons(records, floor)
        except (Busy, Conflict) as error:
            self.report.failed.append(Skipped("the lessons", str(error)))
        todo = [record for record in records if self.backlog.has_work(record, floor, unasked=unasked)]
        todo.sort(key=lambda record: record.said_at)
        estimates = (self.backlog.estimate(record, floor) for record in todo)
        if self._model_source and todo and not watcher.agree(len(todo), lambda: sum(estimates)):
            self.report.waiting += len(todo)
            self._model_source = None  # The cues cost nothing, so they still run.
        for record in watcher.track(todo, "Learning"):
            try:
                self._learner.learn(record, floor)
            except (Busy, Conflict) as error:
                self.report.failed.append(Skipped(record.source, str(error)))
                self._activity.fail(record.session.key, f"session {record.session.id} was not learned: {error}")
        try:
            self._across.find_repeats(records, todo, floor)
        except (Busy, Conflict) as error:
            self.report.failed.append(Skipped("the repeated requests", str(error)))
        if not self._dry_run:
            self._activity.mark(LEARNED, now())

    def _sources_for(self, record: Record) -> list[Source]:
        """Choose the sources that read a session: the cues, and before them the model if it may.

        The model goes first because its wording stands alone better. The cues then add what it did not take.
        """
        if self._model_source and self._model_source.may_read(record):
            return [self._model_source, CueSource()]
        return [CueSource()]

    def _admits(self, session: Session) -> bool:
        settings = self._scope.settings
        if self._erased.is_purged(session):
            return False
        if session.copy_of and (self._original_of(session) or not self._admits(_copied(session))):
            return False
        if self._dry_run and settings.mode == "read-only":
            settings = replace(settings, mode="on")
        return modes.mode_of(session if session.cwd else replace(session, cwd=self._scope.cwd), settings) == "on"

    def _original_of(self, session: Session) -> str:
        """Return the log of the session that this one copies, if it has been archived or is on this machine."""
        if not session.copy_of:
            return ""
        if session.key not in self._originals:
            known = Archive(self._scope.settings.state_path).record(_copied(session).key)
            known = known or self._archive.record(_copied(session).key)  # A dry run has an archive of its own.
            logs = [known.source] if known else hosts.get(session.copy_of).logs_of(session.id)
            self._originals[session.key] = str(logs[0]) if logs else ""
        return self._originals[session.key]

    def _in_named_project(self, record: Record) -> Record:
        """Move a session to the project that the user has named, unless that would take it out of a private one."""
        named = self._scope.named_project or record.project
        if record.project == named or record.session.part_of:
            return record
        if privacy.is_private(self._scope.vault, record.project):
            why = f"it stays in the private project {record.project}, and is learned there"
            self.report.skipped.append(Skipped(record.source, why))
            return record
        return self._archive.move(record, named)

    def _project(self, session: Session) -> str:
        cwd, vault = session.cwd or self._scope.cwd, self._scope.vault
        # A log that names no folder is learned in the caller's, however old it is.
        logged = Logged(session.origin, session.commit, self._written_at if session.cwd else 0)
        named = None if session.part_of else self._scope.named_project
        if named and not (session.cwd and privacy.is_private(vault, bindings.resolve(vault, cwd, logged))):
            return named
        key = cwd, session.origin, logged.is_older_than(identify(cwd))
        if key not in self._projects:
            resolve = bindings.resolve if self._dry_run else bindings.ensure
            self._projects[key] = resolve(vault, cwd, logged)
        return self._projects[key]


def _copied(copy: Session) -> Session:
    return with_unique_id(copy.copy_of, copy.id, copy.cwd)


def learn(
    scope: Scope,
    model: Model | None,
    paths: Sequence[Path] = (),
    *,
    since: int | None = None,
    index_only: bool = False,
    dry_run: bool = False,
    again: bool = False,
    watcher: Watcher | None = None,
) -> Report:
    """Learn from files and folders, or else from every host's logs and the project's SpecStory histories."""
    watcher = watcher or Watcher()
    logs = discovery.named_logs(paths) if paths else discovery.usual_logs(scope.cwd)
    with _scratch(dry_run) as scratch:
        run = Run(scope, model, scratch=scratch, again=again)
        run.allow_rereading()
        run.report.skipped += _without_logs(paths, logs) if paths else _of_others(scope.cwd)
        # A session that lies in two logs is known by the later one.
        found = {record.session.key: record for log in watcher.track(logs, "Reading") for record in run.archive(log)}
        if not index_only:
            floor = since or 0
            if not paths and since is None:
                floor = run.setup_time
                run.report.before_setup = sum(0 < record.said_at < floor for record in found.values())
            run.learn([*found.values()], floor, watcher)
            run.common.describe_proposals()
        if not dry_run:
            run.renew()
            retention.trim(scope.vault)
            index = Index(scope.vault)
            index.view(track=lambda records: watcher.track(records, "Indexing"))
            if problem := index.by_meaning.update(index.sources, lambda sources: watcher.track(sources, "Embedding")):
                run.report.skipped.append(Skipped("the vectors", problem))
    return run.report


def _without_logs(paths: Sequence[Path], logs: list[Path]) -> list[Skipped]:
    folders = {folder for log in logs for folder in log.parents}
    empty = (path for path in paths if path.is_dir() and path.resolve() not in folders)
    return [Skipped(str(path), "it holds no .jsonl or .jsonl.zstd file, and no SpecStory history") for path in empty]


def _of_others(cwd: str) -> list[Skipped]:
    """Say which SpecStory histories of the project are read only if they are named."""
    folders = Counter(path.parent for path in specstory.in_project(cwd)[1])
    return [
        Skipped(str(folder), f"somebody else may have committed {number:,} of its files; name the folder to read those")
        for folder, number in folders.items()
    ]


@contextmanager
def _scratch(wanted: bool) -> Iterator[Path | None]:
    if not wanted:
        yield None
        return
    with tempfile.TemporaryDirectory(prefix="dsh-memory-") as folder:
        yield Path(folder)
