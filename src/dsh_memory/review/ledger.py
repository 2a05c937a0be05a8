"""Each tool's calls, errors and cost, added up from the sessions."""

import re
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import asdict

from ..base import files
from ..base.errors import Unreadable
from ..base.settings import dsh_home
from ..base.text import now
from ..sessions.outcomes import CLASSES
from ..sessions.session import SPECSTORY
from .results import (
    Busiest,
    Calls,
    Counts,
    LedgerSnapshot,
    NewCalls,
    Since,
    Telemetry,
    ToolCounts,
    Totals,
    Unattributed,
)
from .trajectories import Reviewed
from .trajectory import Tally

UNKNOWN = "unknown"
HIGH_UNKNOWN = 30  # Per cent of calls, from which one project's figures say too little.

_DSH_OWNERS = {
    tool: f"core/{owner}"
    for owner, tools in {
        "shell": "bash pwsh working_directory",
        "fs": "read write edit glob grep read_image",
        "web": "web_search web_fetch",
        "skill": "skill",
        "subagent": "subagent subagent_fork send_message interrupt_agent list_agents",
        "workflow": "workflow ralph",
        "todo": "todo_write",
        "goal": "create_goal get_goal update_goal",
        "user-questions": "ask_user_question",
        "plan": "exit_plan_mode",
        "jobs": "job_list job_output job_kill",
    }.items()
    for tool in tools.split()
}


class _Errors(Struct):
    total: int = 0


class _Counted(Struct):
    calls: int = 0
    errors: int | _Errors = 0

    @property
    def failed(self) -> int:
        return self.errors if isinstance(self.errors, int) else self.errors.total


class _Saved(Struct):
    """The part that we read of a snapshot, or of the vault plugin's own ledger."""

    tools: dict[str, _Counted]
    plugins: dict[str, str] = {}
    taken_at: Any = None


class Ledger:
    def __init__(self) -> None:
        self.projects: dict[str, dict[str, Tally]] = {}
        self.problems: list[str] = []
        self._hosts: dict[str, str] = {}
        self._telemetry_path = dsh_home() / "storages" / "tool-telemetry.json"
        try:
            self._telemetry = files.read_json(self._telemetry_path, _Saved) if self._telemetry_path.exists() else None
        except (OSError, Unreadable) as error:
            self._telemetry, self.problems = None, [str(error)]

    def add(self, each: Reviewed) -> None:
        record = each.record
        if record.session.host == SPECSTORY:  # It does not say which calls failed, so it would lower every rate.
            return
        for tool, tally in each.trajectory.tools.items():
            project = record.project if record.session.cwd else UNKNOWN
            self.projects.setdefault(project, {}).setdefault(tool, Tally()).add(tally)
            self._hosts[tool] = record.session.host

    @property
    def unknown(self) -> Unattributed:
        calls = _sum(self.projects.get(UNKNOWN, {}).values()).calls
        return Unattributed(calls, _rate(calls, _sum(self.tallies(None).values()).calls))

    @property
    def warning(self) -> str:
        share = self.unknown.pct
        text = f"{share:g}% of calls belong to no known project, so all projects are compared."
        return text if share >= HIGH_UNKNOWN else ""

    def tallies(self, project: str | None) -> dict[str, Tally]:
        found: dict[str, Tally] = {}
        for name, tools in self.projects.items():
            if project not in (None, name):
                continue
            for tool, tally in tools.items():
                found.setdefault(tool, Tally()).add(tally)
        return found

    def rows(self, project: str | None) -> list[ToolCounts]:
        """Return each tool's counts in one project or in all, the tool with the most errors first."""
        rows = [
            ToolCounts(**asdict(_counts(tally)), tool=tool, plugin=self.owner(tool))
            for tool, tally in self.tallies(project).items()
        ]
        return sorted(rows, key=lambda row: (-row.errors, -row.rate, -row.cost, row.tool))

    def owner(self, tool: str) -> str:
        if re.match(r"(?:mcp__dsh.memory__)?memory_", tool):
            return "dsh-memory"
        if server := re.match(r"mcp__(.+?)__", tool):
            return f"mcp/{server[1]}"
        if self._hosts.get(tool, "dsh") != "dsh":
            return f"core/{self._hosts[tool]}"
        known: dict[str, str] = self._telemetry.plugins | _DSH_OWNERS if self._telemetry else _DSH_OWNERS
        return known.get(tool, UNKNOWN)

    def snapshot(self) -> LedgerSnapshot:
        tools = self.tallies(None)
        total = _sum(tools.values())
        calls = {name: _sum(each.values()).calls for name, each in self.projects.items() if name != UNKNOWN}
        busiest = max(calls, key=lambda name: calls[name], default=None)
        return LedgerSnapshot(
            taken_at=time.strftime("%Y-%m-%dT%H:%M:%S"),
            updated_ts=now(),
            totals=Totals(total.calls, total.errors),
            workspace=Busiest(busiest, calls.get(busiest or "", 0)),
            unknown=self.unknown,
            tools={row.tool: row for row in self.rows(None)},
            plugins={
                owner: _counts(_sum(tally for tool, tally in tools.items() if self.owner(tool) == owner))
                for owner in sorted({*map(self.owner, tools)})
            },
            projects={name: {row.tool: row for row in self.rows(name)} for name in sorted(self.projects)},
        )

    def since(self, snapshot: Path) -> Since:
        """Count what has been added since a snapshot, which may be ours or the vault plugin's."""
        old = _read_snapshot(snapshot)
        changes = {}
        for tool, new in self.tallies(None).items():
            was = old.tools.get(tool, _Counted())
            if calls := new.calls - was.calls:
                errors, rate_before = new.errors - was.failed, _rate(was.failed, was.calls) if was.calls else None
                changes[tool] = NewCalls(calls, errors, _rate(errors, calls), rate_before)
        return Since(old.taken_at, changes)

    def telemetry(self) -> Telemetry | None:
        """Return the vault plugin's own counts, if any. They are of the same calls as ours, so they are never added."""
        if self._telemetry is None:
            return None
        counts = {name: Calls(each.calls, each.failed) for name, each in self._telemetry.tools.items()}
        return Telemetry(str(self._telemetry_path), counts)


def _read_snapshot(path: Path) -> _Saved:
    # In a snapshot of ours, `plugins` has another shape.
    fields: dict[str, Any] = files.read_json(path, dict[str, Any]) | {"plugins": {}}
    try:
        return msgspec.convert(fields, _Saved)
    except msgspec.ValidationError as error:
        raise Unreadable(f"{path} is not a snapshot of the ledger: {error}") from None


def _sum(tallies: Iterable[Tally]) -> Tally:
    total = Tally()
    for tally in tallies:
        total.add(tally)
    return total


def _counts(tally: Tally) -> Counts:
    classes = {name: tally.classes.get(name, 0) for name in CLASSES}
    return Counts(tally.calls, tally.errors, _rate(tally.errors, tally.calls), tally.cost, classes)


def _rate(part: int, whole: int) -> float:
    return round(100 * part / whole, 1) if whole > 0 else 0.0
