"""Put a repeated request in the inbox, unless the person has decided on it or the store says so already."""

from collections.abc import Callable, Iterable, Iterator, Sequence, Set

from msgspec.structs import replace

from ...base.redact import MARK
from ...base.text import BLOCK, count, digest, now, one_line, printable
from ...evidence import cite
from ...evidence.cite import Found
from ...hosts.instructions import Instructions
from ...language.cues import has_project_details
from ...language.names import name_for
from ...language.requests import Claims, claims_of, is_same_request, stands_by_itself
from ...sessions.archive import Archive, Record
from ...sessions.session import Session, message_key
from ...vault import privacy
from ...vault.decisions import Decisions
from ...vault.draft import wording_hash
from ...vault.layout import USER, Vault
from ...vault.memory import MAX_DESCRIPTION, Citation, Memory, Type, fold
from ...vault.operations import Evidence, Forget, Save
from ...vault.proposals import Proposal
from .. import log
from ..known import Known
from ..report import Report
from ..trust import MAX_CITATIONS
from .groups import REPEATS, Group, Mention, Mentions, best_first, sessions

SOURCE = "requests"

_REFUSALS = ("rejected", "undone", "deleted")
_SCORE = 0.9


def repeated(vault: Vault, heard: Sequence[Mention], new: Sequence[Mention]) -> list[Group]:
    """Return the repeated requests that a new one belongs to. A private project's meet only each other."""
    private = privacy.projects(vault)

    def circle(mention: Mention) -> str:
        return fold(mention.project) if fold(mention.project) in private else ""

    found: list[Group] = []
    for name in sorted({*map(circle, new)}):
        found += Mentions(each for each in heard if circle(each) == name).groups(
            each for each in new if circle(each) == name
        )
    return found


class Proposer:
    """Stages the proposals for some groups, and says so in `report`."""

    def __init__(
        self, known: Known, decisions: Decisions, archives: Sequence[Archive], admits: Callable[[Session], bool]
    ) -> None:
        self.report = Report()
        self._known, self._decisions, self._archives, self._admits = known, decisions, archives, admits

    def consider(self, group: Group) -> None:
        outcomes = {mention: self._outcomes(mention) for mention in group.mentions}
        waiting = [each for each in self._known.draft.inbox if _is_for(each, group)]
        if not waiting and any(each in _REFUSALS for made in outcomes.values() for each in made):
            return
        if any(_widens(each, group) for each in self._known.draft.inbox):
            return
        settled = {mention.project for mention, made in outcomes.items() if "saved" in made}
        fresh = [each for each in group.mentions if not outcomes[each] and each.project not in settled]
        for project in {each.project for each in fresh}:
            if self._is_remembered(group, project):
                fresh = [each for each in fresh if each.project != project]
        if waiting or sessions(fresh) >= REPEATS:
            cited = dict(self._cite(fresh[-MAX_CITATIONS:], group.best.request.claims))
            if waiting:
                self._extend(waiting, cited)
            else:
                self._open(cited, group, settled)

    def _open(self, cited: dict[Mention, Evidence], group: Group, settled: Set[str] = frozenset()) -> None:
        """Propose a request for every project if it was made in several, and else for the one.

        The projects in `settled` have a memory of it already. One for every project takes the place of those.
        """
        if sessions(cited) < REPEATS or not (best := next(iter(best_first([*cited])), None)):
            return
        citation, projects = cited[best].citation, sorted({each.project for each in cited})
        if len(projects) > 1 and has_project_details(citation.quote):
            for project in projects:
                self._open({each: evidence for each, evidence in cited.items() if each.project == project}, group)
            return
        narrow = [] if has_project_details(citation.quote) else self._made_of(group, settled)
        earlier = [each for each in group.mentions if any(each.project == memory.folder for memory in narrow)]
        cited = dict(self._cite(earlier[: MAX_CITATIONS - len(cited)], best.request.claims)) | cited
        is_for_one = len(projects) == 1 and not narrow
        words = printable(citation.quote)
        # By itself, "add a test" would read as an order for the session that is shown it.
        description = words if stands_by_itself(best.request, words) else f"Often asked for: {words}"
        kind: Type = "feedback" if is_for_one else "user"
        folder = projects[0] if is_for_one else USER
        save = Save(folder, name_for(words), kind, one_line(description, MAX_DESCRIPTION), words, (*cited.values(),))
        name = digest(SOURCE, citation.message, citation.quote)[:10]
        forgets = (Forget(each.folder, each.name, wording_hash(each), each.limits) for each in narrow)
        self._propose(Proposal(name, "", (save, *forgets), now()), save, best)

    def _made_of(self, group: Group, projects: Set[str]) -> list[Memory]:
        """Return the memories of some projects that are a group's request and no more, as they were approved."""
        return [
            memory
            for project in sorted(projects)
            for memory in self._known.draft.memories(project)
            if all(_cites([each], group) for each in memory.citations)
            and any(memory.body == printable(each.quote) for each in memory.citations)
            and not (memory.pinned or memory.when or any(memory.limits))
        ]

    def _extend(self, waiting: list[Proposal], cited: dict[Mention, Evidence]) -> None:
        """Give a waiting proposal the new citations, and those of any other that waits for the same request."""
        first, *others = sorted(waiting, key=lambda each: (not each.reworded, -len(each.citations), each.id))
        save = first.fact
        assert save is not None
        vault = self._known.draft.staged.vault
        may_widen = not (first.reworded or has_project_details(save.body))

        def is_in_reach(folder: str) -> bool:
            is_global = may_widen or save.folder == USER
            return folder == save.folder or (is_global and not privacy.is_private(vault, folder))

        others = [each for each in others if is_in_reach(each.folder) and not each.reworded]
        cited = {each: evidence for each, evidence in cited.items() if is_in_reach(each.project)}
        if not (others or cited):
            return
        for other in others:
            self._known.close(other, "saved")
        evidence = [one for each in (first, *others) if each.fact for one in each.fact.evidence] + [*cited.values()]
        evidence = sorted(evidence[:MAX_CITATIONS], key=lambda each: each.citation.said_at)
        wider = replace(save, evidence=(*evidence,))
        if {save.folder, *(each.folder for each in others), *(each.project for each in cited)} != {save.folder}:
            wider = replace(wider, folder=USER, type="user")
        self._propose(first, wider, next(iter(cited), None))

    def _propose(self, proposal: Proposal, save: Save, mention: Mention | None) -> None:
        asked = len({each.citation.session_id for each in save.evidence})
        reason = f"you asked for this in {count(asked, 'session')}"
        changes = {"reason": reason, "created_at": now(), "score": _SCORE, "wants_repeat": False}
        self._known.propose(replace(proposal, operations=(save, *proposal.operations[1:]), **changes))
        self.report.proposed.append(proposal.id)
        if found := mention and self._record(mention.session):
            log.add(self._known.draft.staged, found[1], SOURCE, log.outcome(Report(proposed=[proposal.id])))

    def _outcomes(self, mention: Mention) -> set[str]:
        return {made.outcome for made in self._decisions.on(mention.message) if mention.overlaps(made.span)}

    def _is_remembered(self, group: Group, project: str) -> bool:
        memories = [each for folder in (project, USER) for each in self._known.draft.memories(folder)]
        if any(_cites(memory.citations, group) for memory in memories):
            return True
        return _is_said_by((each.summary for each in memories if not any(each.limits)), group.best.request.claims)

    def _cite(self, mentions: list[Mention], claims: Claims) -> Iterator[tuple[Mention, Evidence]]:
        """Cite requests from the archive as it is now. Since they were heard, their words may have been erased."""
        is_instructed: dict[str | None, bool] = {None: False}
        for key in dict.fromkeys(each.session for each in mentions):
            if (found := self._record(key)) is None or not self._admits(found[1].session):
                continue
            archive, record = found
            session = record.session
            if session.cwd and session.cwd not in is_instructed:
                is_instructed[session.cwd] = _is_said_by(Instructions(session.cwd).statements, claims)
            if is_instructed.get(session.cwd):
                continue
            events = {message_key(session.id, each): each for each in archive.events(record) if each.role == "human"}
            for mention in (each for each in mentions if each.session == key and each.message in events):
                place = Found(events[mention.message], mention.request.span)
                is_whole = BLOCK not in place.quote and MARK not in place.quote
                if is_whole and claims_of(place.quote) == mention.request.claims:
                    yield mention, cite.cite(session, record.source, place)

    def _record(self, key: str) -> tuple[Archive, Record] | None:
        return next(((archive, record) for archive in self._archives if (record := archive.record(key))), None)


def _is_for(proposal: Proposal, group: Group) -> bool:
    """Tell whether a proposal would make a new memory of a group's request, whichever source made it."""
    save = proposal.fact
    if save is None or save.revises or save.when or any(save.limits) or not _cites(proposal.citations, group):
        return False
    return any(is_same_request(claims_of(each.quote), group.best.request.claims) for each in proposal.citations)


def _widens(proposal: Proposal, group: Group) -> bool:
    """Tell whether a proposal would put a memory for every project in the place of a group's narrower ones."""
    return any(isinstance(each, Forget) for each in proposal.operations) and _cites(proposal.citations, group)


def _cites(citations: Iterable[Citation], group: Group) -> bool:
    return any(each.overlaps(one.span) for one in citations for each in group.by_message.get(one.message, ()))


def _is_said_by(statements: Iterable[str], claims: Claims) -> bool:
    return any(claims <= said or is_same_request(said, claims) for said in map(claims_of, statements))
