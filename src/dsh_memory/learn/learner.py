"""Take what is new in one archived session to the store: each source offers facts, and the judge decides on them."""

from collections.abc import Sequence
from contextlib import nullcontext

from msgspec.structs import replace

from ..base import files
from ..base.errors import Conflict, ModelFailed
from ..evidence import cite
from ..language.sentences import overlap
from ..sessions.archive import Record
from ..state import kinds
from ..state.activity import Activity
from ..vault import erasure
from ..vault.memory import Citation
from . import log, model_corrections
from .backlog import MAX_FAILURES, Backlog, failures
from .common import Common
from .cursor import Cursor, Progress
from .fact import Fact
from .report import Skipped
from .source import Batch, Postponed, Source, Unread
from .trust import Judge


class Learner:
    """It learns from one session at a time."""

    def __init__(self, common: Common, backlog: Backlog) -> None:
        self._common, self._backlog = common, backlog
        self._vault, self._archive, self._report = common.vault, common.archive, common.report
        self._cursors, self._dry_run = common.cursors, common.dry_run
        self._activity = Activity(self._vault.settings.state_path)
        self._since_start = erasure.Guard(self._vault)

    def learn(self, record: Record, floor: int) -> None:
        """Take each source through what is new in a session. Raises Busy or Conflict."""
        try:
            self._learn(record, floor)
        except erasure.ErasedMeanwhile:  # What a source had read, or a model had been sent, may be erased by now.
            self._learn(record, floor)

    def _learn(self, record: Record, floor: int) -> None:
        lock = kinds.LOCKS.within(self._vault.settings.state_path) / f"{record.session.key}.lock"
        with nullcontext() if self._dry_run else files.locked(lock, "learning"), erasure.guarded(self._vault):
            erasure.check()
            if self._since_start.is_outdated:
                if (current := self._archive.record(record.session.key)) is None:
                    return  # It has been purged.
                record = current
            cursor = self._cursors.get(record, floor)  # Another process may just have moved it.
            taken: list[Citation] = []  # The words that the sources so far have saved or proposed.
            is_finished = True
            for source, unread in self._backlog.work(record, cursor):
                # Not after each batch: one sentence may hold two facts, and the first must not rule out the second.
                self._common.decisions.refresh()
                try:
                    self._follow(source, unread, cursor, taken)
                except Postponed:
                    self._report.waiting += 1
                    is_finished = False
                except ModelFailed as error:
                    self._fail(source, record, cursor, error)
                    is_finished = False
            if is_finished and not self._dry_run:
                self._activity.succeed(record.session.key)

    def _follow(self, source: Source, unread: Unread, cursor: Cursor, taken: list[Citation]) -> None:
        record, by_others = unread.record, [*taken]
        for found in source.batches(unread):
            batch = replace(found, facts=[fact for fact in found.facts if not _is_among(fact, record, by_others)])
            if not batch.is_empty:
                try:
                    taken += self._judge(source, record, batch)
                except Conflict:  # A memory was edited since this run read it. The second try reads it again.
                    taken += self._judge(source, record, batch)
            cursor.sources[source.name] = Progress(batch.end)
            self._cursors.save(record, cursor)

    def _judge(self, source: Source, record: Record, batch: Batch) -> list[Citation]:
        """Judge and write a batch, and return the citations of what was saved or proposed."""
        with self._common.transactions.next() as known:
            judge = Judge(known, record, self._common.decisions)
            for problem in batch.problems:
                judge.refuse(problem)
            for fact in batch.facts:
                judge.consider(fact, batch.events)
            known.close_lapsed()
            log.add(known.draft.staged, record, source.name, batch.log_fields | log.outcome(judge.report))
            if not self._dry_run:  # Under the lock, so that an erasure finds them.
                model_corrections.add(self._archive.state, record.session, batch.corrections, batch.events)
        self._common.include(judge.report, known)
        return [each.evidence[0].citation for each in judge.planned]

    def _fail(self, source: Source, record: Record, cursor: Cursor, error: ModelFailed) -> None:
        erasure.check()
        progress = cursor.of(source.name)
        progress.failures, progress.failed_at = failures(progress, record) + 1, record.said
        self._cursors.save(record, cursor)
        self._report.failed.append(Skipped(record.source, str(error)))
        then = "run `dsh-memory learn`" if progress.failures >= MAX_FAILURES else "it will be tried again"
        self._activity.fail(record.session.key, f"session {record.session.id} was not learned: {error}; {then}")
        with self._common.transactions.next() as known:
            log.add(known.draft.staged, record, source.name, {"error": str(error)})


def _is_among(fact: Fact, record: Record, citations: Sequence[Citation]) -> bool:
    """Tell whether a fact's quote shares words with any of some citations."""
    if fact.found is None or not citations:
        return False
    own = cite.cite(record.session, record.source, fact.found).citation
    return any(each.message == own.message and overlap(each.span, own.span) for each in citations)
