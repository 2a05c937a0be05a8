"""Two aids to editing the store by hand: holding the write lock, and looking at what a file really holds."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import Struct

from ..base.text import one_line
from ..checks import probe as prober
from ..checks.probe import Character
from ..vault import lease
from .redaction import redacting
from .store import Store


class Lock(Struct):
    state: str  # It is "free", "corrupt" or "locked".
    fields: dict[str, Any]  # All that is known of it. The lease file may be the vault plugin's, with keys of its own.


class Probe(Struct):
    matches: list[list[Character]]
    invisible: list[Character]  # The first of them.
    invisible_total: int
    not_found: bool  # A text was looked for, and is not there.


@redacting
def lock(store: Store) -> Lock:
    fields = lease.status(store._vault)
    return Lock(fields["state"], fields)


def acquire(
    store: Store,
    holder: str | None,
    *,
    purpose: str,
    transaction_id: str | None,
    targets: Sequence[str],
    seconds: float,
    wait: float,
    force: bool,
) -> None:
    """Take the lock until it is released, `seconds` have passed, or the calling shell ends."""
    name = _holder(holder)
    wanted = lease.new(name, one_line(purpose, 200), _caller(), seconds)
    wanted.transaction_id, wanted.targets = transaction_id or name, [*map(os.path.abspath, targets)]
    lease.acquire(store._vault, wanted, wait, force=force)


def release(store: Store, holder: str | None) -> bool:
    """Give the lock up, and return whether this holder had it."""
    return lease.release(store._vault, _holder(holder))


def probe(file: Path, needle: str | None, needle_file: Path | None, context: int) -> Probe:
    """List a file's invisible characters, and the characters around each match of a text."""
    text = prober.read(file)
    if needle is None and needle_file:
        needle = prober.read(needle_file).removeprefix("\ufeff")
    matches = prober.matches(text, needle, context) if needle else []
    return Probe(matches, *prober.invisible(text), not_found=bool(needle and not matches))


def _holder(named: str | None) -> str:
    return one_line(named or os.environ.get("DSH_SESSION_ID") or f"shell-{_caller()}", 200)


def _caller() -> int:
    """Return the process that ran this command. On Windows launchers stand in between, which end when we do."""
    pid = os.getppid()
    if os.name == "nt":
        import psutil

        with suppress(psutil.Error, OSError):
            while _is_launcher((process := psutil.Process(pid)).cmdline()):
                pid = process.ppid()
    return pid


def _is_launcher(command: list[str]) -> bool:
    return "lock" in command[1:] and Path(command[0]).stem.lower() in ("python", "py", "dsh-memory")
