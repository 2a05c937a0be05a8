"""How the installation stands, as plain text."""

from ..base.text import count, when
from ..checks.status import Status
from ..hosts.installer import HostStatus


def text(found: Status) -> str:
    off = "; memory is off here, because `exclude` covers this folder" if found.excluded else ""
    rows = {
        "Store": found.vault if found.mode == "on" else f"{found.vault} (memory is {found.mode})",
        "Project": f"{found.project}: {found.memories_here:,} of {count(found.memories, 'memory', 'memories')}{off}",
        **{host.title: _host(name, host) for name, host in found.hosts.items()},
        "Learning": f"last ran {when(found.last_learned)}" if found.last_learned else "has not run yet",
        "Model": found.model,
        "Tokens": f"{found.tokens_today:,} of {found.daily_tokens:,} today; {found.tokens_in_30_days:,} in 30 days",
        "Disk": f"store {_size(found.vault_bytes)}; archive of {count(found.sessions, 'session')} "
        f"{_size(found.state_bytes)}, in {found.state}",
        "Inbox": f"{found.inbox:,} waiting: run `dsh-memory inbox`" if found.inbox else "empty",
    }
    lines = [f"{label:<13}{value}" for label, value in rows.items()]
    return "\n".join([*lines, "", *([f"Problem: {problem}" for problem in found.problems] or ["No problems."])])


def _host(name: str, host: HostStatus) -> str:
    if not (host.installed or host.present or host.last_ran):
        return "not hooked up: it was not found on this machine"
    if not host.installed:
        ran = f"; last ran {when(host.last_ran)}" if host.last_ran else ""
        return f"not hooked up: run `dsh-memory setup {name}`{ran}"
    if host.hooks and not host.last_ran:
        return "hooked up; its hooks have not run yet"
    if host.hooks:
        return "; ".join(
            f"{event} {f'last ran {when(at)}' if at else 'has not run'}" for event, at in host.hooks.items()
        )
    started = f"last started {when(host.last_started)}" if host.last_started else "not started yet"
    return f"in {', '.join(host.profiles)}; {started}"


def _size(size: int) -> str:
    return f"{size / 1e6:,.1f} MB" if size >= 1e6 else f"{size / 1e3:.0f} kB"
