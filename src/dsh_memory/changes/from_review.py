"""What a review has ready for the inbox: day notes, rules, and a brief."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date

from msgspec.structs import replace

from ..base.errors import BadInput, Unreadable
from ..base.text import count, digest, now, one_line
from ..review import survey as surveys
from ..review.findings import Findings, Recurring
from ..review.groups import REPEATS, Group
from ..review.impact import TAG, Impact
from ..review.results import Options
from ..review.survey import Survey
from ..vault import notes, privacy
from ..vault.operations import AddRule, Append, Operation
from ..vault.proposals import Proposal
from ..vault.scope import Scope
from . import writes

_QUOTED = 5


def propose(scope: Scope, survey: Survey, findings: Findings) -> list[str]:
    ruled = {each.correction.key for rule in Impact(scope, survey, None).rules() for each in rule.members}
    with suppress(Unreadable):  # A rule that was retired is not wanted back.
        retired = TAG.findall(notes.read(scope.vault, notes.RETIRED_RULES))
        ruled |= {each.correction.key for each in survey.members if each.correction.key[:8] in retired}
    if privacy.is_private(scope.vault, scope.place.project):  # Day notes and rules are global.
        return []
    ready = [
        *(_rule(each) for each in findings.groups if each.is_ripe and ruled.isdisjoint(_keys(each))),
        *(proposal for each in findings.groups for proposal in _group_note(scope, each)),
        *(proposal for each in findings.failures if len(each.cases) > 1 for proposal in _failure_note(scope, each)),
    ]
    return writes.offer(scope.vault, "review", ready, len(ready))[0]


def brief(scope: Scope) -> list[str]:
    """Draft a brief's purpose, success criteria, plan, roles and constraints from what recurs."""
    findings = Findings(scope, surveys.take(scope), Options(max_items=8))
    steps = [f"Prevent this: {_precaution(each)}" for each in findings.groups if each.sessions > 1]
    steps += [
        f"Stop `{_call(each)}` failing with “{each.example.error}”. {each.plan}".strip() for each in findings.failures
    ]
    if not steps:
        raise BadInput("the review finds nothing that recurs; give the brief a purpose, success criteria and a plan")
    return [
        f"Remove the causes of {count(len(steps), 'recurring problem')} in {findings.project}.",
        "Each has a change, check or note that prevents it, and the lead has seen it work.",
        "\n".join(f"{number}. {step}" for number, step in enumerate(steps, 1)),
        "One subagent for each step. The lead checks and accepts.",
        "Each task changes only its own files. Changes to memory go through approval.",
    ]


def title(text: str) -> str:
    line = one_line(text, 90)
    return line if len(line.encode()) <= notes.MAX_TITLE else one_line(text, notes.MAX_TITLE // 4)


def inert(text: str) -> str:
    """Make a text one line, in which nothing can open a heading, a fence or a comment."""
    line = one_line(text).replace("<!--", "<\\!--")
    return f"\\{line}" if line.startswith(("#", "```", "~~~", "<")) else line


def _rule(group: Group) -> Proposal:
    projects = {member.project for member in group.members}
    # Rules hold in every project, and what was only ever corrected in one need not.
    where = f"In {one_line(min(projects), 60)}: " if len(projects) == 1 else ""
    why = f"corrected in {group.sessions} sessions (review {group.id})."
    quotes = "; ".join(f"“{one_line(each.correction.message, 80)}”" for each in group.members[-REPEATS:])
    rule = AddRule(inert(where + _precaution(group)), why)
    proposal = _proposal(f"rule {group.id}", rule, f"you corrected this in {group.sessions} sessions: {quotes}", 0.9)
    return replace(proposal, origin=group.members[-1].project, sessions=_sessions(group))


def _precaution(group: Group) -> str:
    diagnosis = group.diagnosis
    said = max(group.members, key=lambda member: len(member.topic)).correction.message
    return diagnosis.precaution or f"Do not repeat {diagnosis.mistake or 'the mistake'}; the user said “{said}”"


def _group_note(scope: Scope, group: Group) -> Iterator[Proposal]:
    diagnosis, last = group.diagnosis, group.members[-1]
    parts = {
        "Scene": diagnosis.scene,
        "Mistake": diagnosis.mistake,
        "Cause": diagnosis.cause,
        "Precaution": diagnosis.precaution,
    }
    lines = [f"- **{label}:** {inert(text)}".rstrip() for label, text in parts.items()]
    lines += [
        f"- Session {inert(each.session.id)}, event {each.correction.seq}: “{inert(each.correction.message)}”"
        for each in group.members[-_QUOTED:]
    ]
    heading = f"Corrected in {last.project}: {diagnosis.precaution or last.correction.message}"
    reason = f"review found {count(len(group.members), 'correction')}"
    if group.drafted:
        reason += ", and a model drafted this"
    for proposal in _note(scope, group.id, last.correction.key[:8], last.correction.at, heading, lines, reason):
        yield replace(proposal, sessions=_sessions(group))


def _failure_note(scope: Scope, failure: Recurring) -> Iterator[Proposal]:
    seen, example = failure.cases[0][0], failure.example
    lines = [f"- **Call:** {inert(_call(failure))}", f"- **Error:** {inert(example.error)}"]
    lines += [f"- **Plan:** {inert(failure.plan)}".rstrip()]
    lines += [f"- Session {inert(each.session.id)}, event {case.seq}" for each, case in failure.cases[:_QUOTED]]
    name, reason = digest(failure.signature)[:8], f"it failed {failure.times} times in {len(failure.cases)} sessions"
    heading = f"Recurring failure in {seen.project}: {_call(failure)}"
    for proposal in _note(scope, name, name, seen.ended, heading, lines, reason):
        yield replace(proposal, sessions=tuple(each.session.key for each, _ in failure.cases[:_QUOTED]))


def _note(
    scope: Scope, name: str, tag: str, at: int, heading: str, lines: list[str], reason: str
) -> Iterator[Proposal]:
    """Propose a section for a day note, unless the note has its `tag` already.

    `name` stays the same as the finding grows, so that a later proposal replaces an earlier one.
    """
    day = date.today()
    with suppress(OSError, OverflowError, ValueError):
        day = date.fromtimestamp(at / 1000) if at else day
    target, mark = f"{notes.EVENTS}/{day}.md", f"(review {tag})"
    with suppress(Unreadable):
        if mark not in notes.read(scope.vault, target):
            text = "\n".join([f"## {inert(title(heading))}", "", *lines, "", mark])
            yield _proposal(f"note {name}", Append(target, text), reason, 0.3)


def _proposal(name: str, operation: Operation, reason: str, score: float) -> Proposal:
    return Proposal(digest("review", name)[:10], reason, (operation,), now(), score)


def _sessions(group: Group) -> tuple[str, ...]:
    return tuple(dict.fromkeys(member.session.key for member in group.members))


def _keys(group: Group) -> Iterator[str]:
    return (member.correction.key for member in group.members)


def _call(failure: Recurring) -> str:
    return f"{failure.example.tool} {failure.example.call}".strip()
