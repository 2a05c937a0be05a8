"""This module tells what each source has yet to read of a session."""

from collections.abc import Callable, Iterator, Sequence

from ..sessions.archive import Record
from ..sessions.session import Event
from .common import Common
from .cursor import Cursor, Progress
from .source import Source, Unread

MAX_FAILURES = 3

SourcesFor = Callable[[Record], Sequence[Source]]


class Backlog:
    def __init__(self, common: Common, sources_for: SourcesFor) -> None:
        self._archive, self._cursors, self._sources_for = common.archive, common.cursors, sources_for

    def has_work(self, record: Record, floor: int, *, unasked: bool = False) -> bool:
        """Tell whether a person has said anything new. With `unasked`, a source that keeps failing is given up."""
        cursor = self._cursors.get(record, floor)
        counts = [failures(cursor.of(source.name), record) for source, _ in self.work(record, cursor)]
        return record.said_at >= cursor.floor and any(count < MAX_FAILURES or not unasked for count in counts)

    def unlearned(self, record: Record, floor: int) -> Iterator[Event]:
        """Give the events that some source has yet to read."""
        parts = [unread for _, unread in self.work(record, self._cursors.get(record, floor))]
        if parts:
            yield from (event for _, event in min(parts, key=lambda unread: unread.start).events())

    def estimate(self, record: Record, floor: int) -> int:
        """Return how many tokens would be sent to a model."""
        return sum(source.estimate(unread) for source, unread in self.work(record, self._cursors.get(record, floor)))

    def work(self, record: Record, cursor: Cursor) -> list[tuple[Source, Unread]]:
        """List the sources that have not read all that the person said, each with what it has left."""
        starts = ((source, source.start(cursor)) for source in self._sources_for(record))
        return [
            (source, Unread(self._archive, record, start, cursor.floor))
            for source, start in starts
            if record.said > start.events
        ]


def failures(progress: Progress, record: Record) -> int:
    """Count a source's failures since the person last said anything in a session."""
    return progress.failures if progress.failed_at == record.said else 0
