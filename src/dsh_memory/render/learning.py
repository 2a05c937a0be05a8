"""A learning run and a session as plain text."""

from ..api.learning import Finding, Report, Transcript
from ..base.text import count, one_line
from .memories import event

_SHOWN = 10


def text(report: Report, *, dry_run: bool) -> str:
    lines = [f"Looked at {count(report.logs, 'log')}; {report.read:,} had changed."]
    lines += [f"  {'to save' if dry_run else 'saved':<10}{name}" for name in report.added]
    lines += [f"  {'to update' if dry_run else 'updated':<10}{name}" for name in report.updated]
    lines += [f"  refused   {each.name or 'a memory'}: {each.reason}" for each in report.refused]
    if report.proposed:
        hint = "" if dry_run else "; see `dsh-memory inbox`"
        lines.append(f"  proposed  {len(report.proposed):,}{hint}")
    if report.waiting:
        lines.append(f"{count(report.waiting, 'session')} left for a later run; `dsh-memory status` says why.")
    if report.before_setup:
        sessions = count(report.before_setup, "session")
        lines.append(f"{sessions} from before setup: only archived. --since DATE learns them.")
    if report.tokens:
        lines.append(f"The model used {count(report.tokens, 'token')}.")
    if dry_run:
        lines.append("This was a dry run: nothing was written.")
    return "\n".join([*lines, *_findings(report.found)])


def skipped(report: Report) -> list[str]:
    """Name what was skipped. Every log of an excluded or purged project is, in each run, so many get one line."""
    by_reason: dict[str, list[str]] = {}
    for each in report.skipped:
        by_reason.setdefault(each.reason, []).append(each.path)
    return [
        f"Skipped {what}: {reason}"
        for reason, paths in by_reason.items()
        for what in (paths if len(paths) <= _SHOWN else [f"{len(paths):,} logs, which --json lists"])
    ]


def summary(report: Report) -> str:
    """Say in a line what changed, and then what was proposed."""
    return "\n".join([report.line(), *_findings(report.found)])


def _findings(found: list[Finding]) -> list[str]:
    """List the first proposals, each with what it has cost."""
    costs = [*map(_cost, found[:_SHOWN])]
    width = max(map(len, costs), default=0)
    lines = [
        f"  {each.id[:6]}  {cost:<{width}}  {one_line(each.text, 160)}"
        for cost, each in zip(costs, found, strict=False)
    ]
    if len(found) > _SHOWN:
        lines.append(f"  and {len(found) - _SHOWN:,} more")
    return ["", "Proposed, the best first:", *lines] if found else []


def _cost(found: Finding) -> str:
    return f"{'failed' if found.kind == 'lesson' else 'said'} in {count(found.sessions, 'session')}"


def session(found: Transcript) -> str:
    where = f" in {found.cwd}" if found.cwd else ""
    return "\n".join([f"Session {found.id} ({found.host}){where}", *map(event, found.events)])
