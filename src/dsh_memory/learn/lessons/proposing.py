"""This module puts lessons in the inbox and keeps them up to date."""

from collections.abc import Collection, Iterable
from functools import partial

from msgspec.structs import replace

from ...base import machine
from ...base.text import count, digest, now, one_line
from ...sessions.archive import Archive
from ...vault.decisions import Decision, Decisions
from ...vault.draft import wording_hash
from ...vault.layout import USER
from ...vault.memory import MAX_DESCRIPTION, Limits, Memory, Type
from ...vault.operations import Save
from ...vault.proposals import Proposal
from ...when.when import When
from .. import log
from ..known import Known
from ..report import Report
from . import occasions, wording
from .causes import Cause
from .citing import evidence_for
from .marks import cause_mark, cites, is_refused, mark_of, outcomes
from .past import Past
from .retiring import retire

SOURCE = "lessons"

_MISSED_SESSIONS = 2  # A reminder is widened once it has missed its failure in so many sessions.
_NOISY_SHARE = 0.4  # It is narrowed once fewer than this share of the sessions that get it fail.
_SCORE = 0.95


class LessonProposer:
    """Stages the proposals that follow from the past, and says so in `report`."""

    def __init__(self, known: Known, decisions: Decisions, archive: Archive, past: Past) -> None:
        self.report = Report()
        self._known, self._decisions, self._archive, self._past = known, decisions, archive, past
        self._draft = known.draft

    def consider(self, causes: Iterable[Cause]) -> None:
        for whole in causes:
            cause, when = self._standing(whole)
            if when is None:
                continue
            messages = {case.failure.message for case in cause.own}
            decided = outcomes(cause, self._decisions)
            memory = next((each for each in self._draft.memories(cause.folder) if cites(each, messages)), None)
            waiting = next((each for each in self._draft.inbox if each.fact and cites(each, messages)), None)
            if memory:
                self._revise(memory, cause, when)
            elif waiting:
                self._renew(waiting, cause, when)
            elif not ("saved" in decided or is_refused(cause, self._decisions) or self._is_known(cause)):
                # A proposal that has lapsed comes back only with a failure that it did not know of.
                last = max((made.at for each in messages for made in self._decisions.on(each)), default=0)
                if cause.cases[-1].seen.ended > last or not decided:
                    self._open(cause, when)

    def retire(self, new: Collection[str]) -> None:
        for proposal_id, session_key in retire(self._known, self._decisions, self._past, new):
            self._announce(proposal_id, session_key)

    def _standing(self, cause: Cause) -> tuple[Cause, When | None]:
        """Return what is left of a cause since its form last began to pass, and a `when` if that is enough."""
        shape = occasions.shape_of(cause)
        if shape is None:
            return cause, None
        tried = occasions.trials(
            shape, self._past, cause.covers, {case.failure.message for case in cause.cases}, is_proof=True
        )
        if occasions.tells_apart(shape, cause):
            if occasions.has_recovered(tried, is_certain=cause.is_certain):
                return cause, None
            if cause.is_certain:
                cause = cause.since(occasions.recovered_at(tried, is_certain=True))
        return cause, occasions.when_for(cause, self._past) if cause.own and cause.is_recurring else None

    def _open(self, cause: Cause, when: When) -> None:
        """Propose a new lesson. It takes the place of one that knew no fix for the same failures."""
        failures = {case.failure.message for case in cause.cases}
        for each in [*self._draft.inbox]:
            if each.fact and wording.NO_FIX in each.fact.body and cites(each, failures):
                self._known.close(each, "lapsed")
        unfixed = (each for each in self._draft.memories(cause.folder) if wording.NO_FIX in each.body)
        old = next((each for each in unfixed if cites(each, failures) and not (each.hand_edited or each.guard)), None)
        self._propose(cause, when, digest(SOURCE, cause.folder, cause.own[0].failure.message)[:10], old)

    def _is_known(self, cause: Cause) -> bool:
        """Tell whether a reminder that is there already comes at these failures, and names what fixed them."""
        memories = (each for folder in {cause.folder, USER} for each in self._draft.memories(folder))
        word = (cause.change.new or cause.change.old) if cause.change else ""
        return any(
            each.when
            and each.machine in ("", machine.this())
            and word in each.statement
            and all(map(partial(occasions.gives, each.when), cause.own))
            for each in memories
        )

    def _revise(self, memory: Memory, cause: Cause, when: When) -> None:
        """Propose a better `when` for a lesson, unless a person has shaped it."""
        old = memory.when
        if (
            old is None
            or old == when
            or memory.guard
            or memory.hand_edited
            or memory.machine not in ("", machine.this())
        ):
            return
        if not self._decisions.on(mark_of(memory.folder, repr(old))) or self._decisions.on(
            mark_of(cause.folder, repr(when))
        ):
            return
        missed = {case.seen.key for case in cause.own if occasions.gives(when, case) and not occasions.gives(old, case)}
        tried = occasions.trials_of_reminder(old, memory.folder, self._past, is_proof=False)
        is_noisy = bool(tried) and occasions.failing_share(tried) < _NOISY_SHARE
        # A run of failures may only look like a form that always fails, so what waits for an error goes on waiting.
        if is_noisy or (len(missed) >= _MISSED_SESSIONS and bool(old.error) == bool(when.error)):
            self._propose(cause, when, digest(SOURCE, memory.folder, memory.file)[:10], memory)

    def _renew(self, waiting: Proposal, cause: Cause, when: When) -> None:
        save = waiting.fact
        assert save is not None
        if save.folder != cause.folder or waiting.failed_in >= len(cause.sessions):
            return
        if waiting.reworded or (save.when, save.body) == (when, _words(cause, when)[1]):
            renewed = replace(waiting, reason=_reason(cause), failed_in=len(cause.sessions), created_at=now())
            self._known.propose(renewed)
        else:
            self._propose(cause, when, waiting.id)

    def _propose(self, cause: Cause, when: When, name: str, old: Memory | None = None) -> None:
        cited = {citation.message for citation in old.citations} if old else set()
        evidence = [*evidence_for(self._archive, cause, cited)]
        if not evidence:
            return
        description, body = _words(cause, when)
        kind: Type = "user" if cause.folder == USER else "project"
        is_local = cause.is_of_machine or (cause.change and cause.change.names_a_place)
        limits = Limits(machine=machine.this() if is_local else "")
        words = one_line(description, MAX_DESCRIPTION), body
        save = Save(cause.folder, wording.name(cause), kind, *words, (*evidence,), limits=limits, when=when)
        if old:
            save = replace(save, name=old.name, type=old.type, revises=wording_hash(old), limits=old.limits)
        reason = _reason(cause) + (", and it now fits those calls better" if old else "")
        is_new = all(each.id != name for each in self._draft.inbox)
        self._known.propose(Proposal(name, reason, (save,), now(), _SCORE, failed_in=len(cause.sessions)))
        # These marks tell later runs that the memory is a lesson, and that no person chose its `when`.
        for key in (mark_of(evidence[0].citation.message), mark_of(cause.folder, repr(when)), cause_mark(cause)):
            self._draft.staged.decide(Decision(key, (0, 0), "proposed", now()))
        if is_new:
            self._announce(name, cause.cases[-1].seen.key)

    def _announce(self, proposal_id: str, session_key: str) -> None:
        self.report.proposed.append(proposal_id)
        if record := self._archive.record(session_key):
            log.add(self._draft.staged, record, SOURCE, log.outcome(Report(proposed=[proposal_id])))


def _words(cause: Cause, when: When) -> tuple[str, str]:
    return wording.lesson(cause, is_occasional=occasions.is_occasional(cause, when))


def _reason(cause: Cause) -> str:
    return f"it is a lesson from a command that failed in {count(len(cause.sessions), 'session')}"
