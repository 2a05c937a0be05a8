"""This module proposes what shows only across sessions: lessons and repeated requests."""

from collections.abc import Callable, Sequence

from ..sessions.archive import Archive, Record
from ..sessions.session import Session
from ..state import forget, kinds
from ..vault import erasure, privacy
from .common import Common
from .lessons import precedents
from .lessons.causes import causes
from .lessons.past import past_of
from .lessons.proposing import LessonProposer
from .requests.heard import Heard
from .requests.proposing import Proposer, repeated


class AcrossSessions:
    def __init__(self, common: Common, admits: Callable[[Session], bool]) -> None:
        """`admits` tells whether a session may be learned from."""
        self._common, self._admits = common, admits
        self._vault, self._archive = common.vault, common.archive

    def find_repeats(self, records: Sequence[Record], learned: Sequence[Record], floor: int) -> None:
        """Propose what has now been asked for in three sessions. Raises Busy or Conflict.

        `learned` are those of the `records` in which this run found something new.
        """
        if not records:
            return
        with erasure.guarded(self._vault):
            self._find_repeats(records, learned, floor)

    def _find_repeats(self, records: Sequence[Record], learned: Sequence[Record], floor: int) -> None:
        heard = Heard(self._vault, self._archive, self._common.cursors)
        # What is only read again after an erasure is not new, and must not bring back what was erased.
        new = heard.update(learned if heard.is_rebuilt else records, floor, again=self._common.again)
        if groups := repeated(self._vault, heard.mentions, new):
            with self._common.transactions.next() as known:
                self._common.decisions.refresh()
                archives = self._archive, Archive(self._vault.settings.state_path)
                proposer = Proposer(known, self._common.decisions, archives, self._admits)
                for group in groups:
                    proposer.consider(group)
            self._common.include(proposer.report, known)
        if not self._common.dry_run:
            heard.save()

    def find_lessons(self, records: Sequence[Record], floor: int) -> None:
        """Propose the lessons that these sessions bear on, and the end of any that they disprove.

        Every archived session counts as evidence, also one from before `floor`. Raises Busy or Conflict.
        """
        if not records:
            return
        with erasure.guarded(self._vault):
            self._find_lessons(records, floor)

    def _find_lessons(self, records: Sequence[Record], floor: int) -> None:
        watch = forget.Watch(self._archive.state)
        past = past_of(self._archive, self._admits)
        self._common.decisions.refresh()
        found = causes(past, privacy.projects(self._vault))
        precedents.write(self._archive.state, past, found, self._common.decisions)
        for kind in (kinds.SHELL_CALLS, kinds.PRECEDENTS):
            watch.drop_if_outdated(kind.within(self._archive.state))
        new = {record.session.key for record in records if record.ended >= floor}
        if any(seen.key in new for seen in past.sessions):
            with self._common.transactions.next() as known:
                self._common.decisions.refresh()
                proposer = LessonProposer(known, self._common.decisions, self._archive, past)
                proposer.consider([each for each in found if not new.isdisjoint(each.sessions)])
                proposer.retire(new)
            self._common.include(proposer.report, known)
