"""The slow scan for what has rotted. It only reads; a person decides what is done about each finding."""

from collections import Counter
from collections.abc import Iterator
from datetime import date
from typing import Any

from msgspec import Struct

from ...errors import Error, Unreadable
from ...redact import redact
from ...text import count, one_line
from ...vault import notes
from ...vault.decisions import Decisions
from ...vault.draft import Draft
from ...vault.layout import Vault
from ...vault.proposals import Proposal
from ...vault.scope import Scope
from ...vault.transaction import transaction
from .. import days, writes
from . import of_days, of_files, of_memories, of_rules
from .finding import SEVERITIES, Finding

RECENT_DAYS, ARCHIVE_DAYS, MAX_ITEMS = 60, 120, 30


class Report(Struct):
    vault: str
    findings: list[Finding]

    def data(self, max_items: int) -> dict[str, Any]:
        """In the vault plugin's shape."""
        categories = dict(sorted(Counter(each.category for each in self.findings).items()))
        summary = {"mode": "dry-run/read-only", "vault": self.vault, "total": len(self.findings)}
        candidates = [
            {
                "category": each.category,
                "severity": each.severity,
                "evidence": each.evidence,
                "detail": each.detail,
                "suggested_action": each.action,
                "automatic": False,
                "ready": bool(each.change),
            }
            for each in self.findings[:max_items]
        ]
        return {"summary": summary | {"categories": categories, "automatic_changes": 0}, "candidates": candidates}

    def text(self, max_items: int) -> str:
        lines = [f"# Governance: {count(len(self.findings), 'finding')} in {self.vault}"]
        for number, each in enumerate(self.findings[:max_items], 1):
            lines += ["", f"## {number}. [{each.severity}] {each.category}", f"- Evidence: {each.evidence}"]
            lines += [f"- {each.detail}", f"- {each.action}" + " (A change is ready.)" * bool(each.change)]
        return "\n".join(
            lines + [f"\n{len(self.findings) - max_items} more not shown."] * (len(self.findings) > max_items)
        )


def scan(
    scope: Scope, recent_days: int = RECENT_DAYS, archive_days: int = ARCHIVE_DAYS, today: date | None = None
) -> Report:
    """Of the whole store, whichever project asks; the gravest first."""
    findings = [*_findings(scope, recent_days, archive_days, today or date.today())]
    for each in findings:
        each.evidence, each.detail = one_line(each.evidence), one_line(redact(each.detail))
    findings.sort(key=lambda each: ([*SEVERITIES].index(each.severity), each.category, each.evidence.casefold()))
    return Report(str(scope.vault.root), findings)


def propose(vault: Vault, findings: list[Finding], most: int) -> list[str]:
    """Put ready changes in the inbox, but none that is there already or that the person has rejected."""
    decisions = Decisions(vault, without_undone=True)
    chosen: dict[str, Proposal] = {}
    for each in (each for each in findings if each.change):
        reason = f"govern found {each.category}: {each.detail.removesuffix('.')}"
        proposal = writes.proposal(each.change, reason, 0.2 if each.severity == "low" else 0.4)
        if len(chosen) < most and not decisions.on(proposal.key) and _can_be_made(vault, each):
            chosen[proposal.id] = proposal
    if not chosen:
        return []
    with transaction(vault, "govern") as staged:
        draft = Draft(staged)
        waiting = {each.id: each.operations for each in draft.inbox if not each.lapsed}
        new = [each for each in chosen.values() if waiting.get(each.id) != each.operations]
        for proposal in new:
            draft.propose(proposal)
    return [each.id for each in new]


def _can_be_made(vault: Vault, finding: Finding) -> bool:
    vault.require_writable()
    try:
        writes.preview(vault, writes.again(finding.change))
    except Error:
        return False
    return True


def _findings(scope: Scope, recent_days: int, archive_days: int, today: date) -> Iterator[Finding]:
    vault = scope.vault
    names = sorted(name for name, _ in notes.scan(vault))

    def read(name: str) -> str | None:
        try:
            return notes.read(vault, name)
        except Unreadable:
            return None

    yield from of_files.of_lock(vault)
    yield from of_files.of_transactions(vault)
    for name in names:
        try:
            yield from of_files.of_text(name, notes.read(vault, name))
        except Unreadable as error:
            yield Finding("file-unreadable", name, f"{error}.", "Until it is mended, it is not searched.")
    yield from of_rules.find(vault, read(notes.RULES) or "")
    yield from of_days.of_entries(days.pair(names), read)
    yield from of_days.of_notes(names, read, today, recent_days, archive_days)
    yield from of_memories.find(scope, archive_days)
