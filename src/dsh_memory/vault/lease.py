"""A write holds two locks: ours, which the system frees at a crash, and within it the vault plugin's lease file.

That plugin knows only the lease, so we honour it, hold it, and check before each rename that it is still ours.
"""

import json
import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec import Struct

from ..base import files
from ..base.errors import Busy, Conflict
from ..base.text import one_line, random_hex
from ..state import kinds
from .layout import Vault

if TYPE_CHECKING:
    from threading import Event

SCHEMA = "dsh-vault-lock-v2"
WAIT = 15.0  # All times here are in seconds, as in the file.
LEASE, SHORTEST_LEASE = 30.0, 5.0
HEARTBEAT = 5.0

_LEGACY_LIFE = 600
_FILLING = 5  # How long an empty or broken file may be one that is still being written.


class Lease(Struct):
    schema: str | None = None
    holder: str | None = None
    token: str | None = None
    transaction_id: str | None = None
    pid: int | None = None
    process_start: str | None = None
    purpose: str | None = None
    targets: list[str] | None = None
    acquired_at: float | None = None
    heartbeat_at: float | None = None
    lease_seconds: float | None = None
    lease_until: float | None = None
    at: float | msgspec.UnsetType | None = msgspec.UNSET  # The older schema's name for `acquired_at`.
    os_lock: bool = False  # Its holder has our lock as well.


class Found(Struct):
    """This is the lease file as it was found on the disk."""

    data: bytes
    lease: Lease | None  # None if it cannot be understood.
    age: float

    @property
    def holder(self) -> str:
        lease = self.lease
        if lease is None:
            return "an unknown process"
        name = "" if lease.holder in (None, f"pid-{lease.pid}") else f", {lease.holder}"
        return one_line(f"process {lease.pid or 'unknown'} ({lease.purpose or 'a write'}{name})", 200)

    @property
    def held_for(self) -> float:
        return max(0, time.time() - (self.lease.acquired_at or self.lease.at or 0) if self.lease else self.age)

    @property
    def stale(self) -> str:
        """Return why the lease may be removed, in the vault plugin's words, or an empty text if it must be honoured."""
        lease, now = self.lease, time.time()
        if lease is None:
            return "corrupt-lock" if abs(self.age) >= _FILLING else ""
        if lease.schema != SCHEMA:
            return "legacy-stale" if now - (lease.at or lease.acquired_at or 0) >= _LEGACY_LIFE else ""
        if lease.pid and not is_alive(lease.pid):
            return "owner-process-dead"
        if self.pid_reused:
            return "owner-pid-reused"
        is_silent = now - (lease.heartbeat_at or 0) > (lease.lease_seconds or LEASE)
        return "lease-expired" if is_silent and now > (lease.lease_until or 0) else ""

    @property
    def pid_reused(self) -> bool:
        recorded = self.lease and self.lease.process_start
        return bool(self.lease and recorded and _process_start(self.lease.pid or 0) not in (None, recorded))


def look(vault: Vault) -> Found | None:
    try:
        age, data = time.time() - vault.lease.stat().st_mtime, files.read_bytes(vault.lease)
    except (FileNotFoundError, NotADirectoryError):
        return None
    if data is None:
        return None
    try:
        return Found(data, msgspec.convert(json.loads(data), Lease, strict=False), age)
    except (ValueError, RecursionError, msgspec.ValidationError):
        return Found(data, None, age)


def new(holder: str, purpose: str, pid: int, seconds: float = LEASE) -> Lease:
    token, seconds = random_hex(16), max(seconds, SHORTEST_LEASE)
    return Lease(SCHEMA, holder, token, token, pid, _process_start(pid), purpose, [], lease_seconds=seconds)


@contextmanager
def held(vault: Vault, purpose: str) -> Iterator[Callable[[], None]]:
    """Hold both locks, and yield a check that raises Conflict if the lease has passed to another. Raises Busy."""
    import threading  # Readers import this module too, and hold no lock.

    deadline = time.monotonic() + WAIT
    with _os_lock(vault, purpose, WAIT):
        if not vault.lease.parent.is_dir():  # That plugin has never been here.
            yield lambda: None
            return
        lease = new(os.environ.get("DSH_SESSION_ID") or f"pid-{os.getpid()}", purpose, os.getpid())
        lease.os_lock = True
        _take(vault, lease, deadline)

        def check() -> None:
            if not _is_held(vault, lease):
                raise Conflict("this write was paused and lost the lock to another, so nothing was written; try again")

        done = threading.Event()
        heartbeat = threading.Thread(target=_keep_alive, args=(vault, lease, done), daemon=True)
        heartbeat.start()
        try:
            yield check
        finally:
            done.set()
            heartbeat.join()
            with suppress(OSError):
                if _is_held(vault, lease):
                    files.unlink(vault.lease)


def acquire(vault: Vault, lease: Lease, wait: float, *, force: bool) -> None:
    """Take the lease for longer than this process lives. `force` does not wait for a broken file to be filled."""
    vault.require_writable()
    deadline = time.monotonic() + wait
    with _os_lock(vault, lease.purpose or "", wait):
        files.make_folder(vault.lease.parent)
        _take(vault, lease, deadline, force=force)


def release(vault: Vault, holder: str) -> bool:
    found = look(vault)
    if not (found and found.lease and found.lease.holder == holder):
        return False
    files.unlink(vault.lease)
    return True


def status(vault: Vault) -> dict[str, Any]:
    found, now = look(vault), time.time()
    if found is None:
        return {"state": "free"}
    if (lease := found.lease) is None:
        return {"state": "corrupt", "age_seconds": found.held_for}
    return {
        **json.loads(found.data),
        "state": "locked",
        "age_seconds": found.held_for,
        "lease_remaining_seconds": lease.lease_until and lease.lease_until - now,
        "owner_alive": is_alive(lease.pid or 0),
        "pid_reused": found.pid_reused,
        "reclaimable": found.stale or None,
    }


def is_alive(pid: int) -> bool:
    import psutil  # Needed only when there is a lease to judge.

    try:
        return pid > 0 and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except (psutil.NoSuchProcess, OverflowError):
        return False
    except psutil.AccessDenied:
        return True


@contextmanager
def _os_lock(vault: Vault, purpose: str, wait: float) -> Iterator[None]:
    with ExitStack() as stack:
        try:
            stack.enter_context(files.locked(kinds.WRITE_LOCK.within(vault.local), purpose, wait))
        except Busy:
            if found := look(vault):  # Whoever has our lock may only be waiting for this one.
                raise _busy(vault, found) from None
            raise
        yield


def _take(vault: Vault, lease: Lease, deadline: float, *, force: bool = False) -> None:
    """Create the lease file, removing a stale one and waiting for a live one. Our own lock must be held."""
    while True:
        lease.acquired_at = time.time()
        with suppress(FileExistsError):
            files.create(vault.lease, _renewed(lease), sync=False, exclusive=True)
            return
        found = look(vault)
        if found and found.lease and found.lease.os_lock:  # Its holder is gone, or we could not hold our lock.
            _reclaim(vault, found)
        elif found and (reason := _why_removable(found, force=force)):
            _reclaim(vault, found)
            previous = json.loads(found.data) if found.lease else None
            record = {"at": time.time(), "previous": previous, "reason": reason, "schema": "dsh-vault-lock-recovery-v1"}
            name = f"lock-{int(time.time())}-{random_hex(4)}.json"
            files.write(vault.old_journal / "recoveries" / name, json.dumps(record, indent=2).encode(), sync=False)
        elif time.monotonic() >= deadline:
            raise _busy(vault, found or Found(b"", None, 0))
        else:
            time.sleep(0.05)


def _why_removable(found: Found, *, force: bool) -> str:
    return "corrupt-lock" if force and not found.lease else found.stale


def _reclaim(vault: Vault, found: Found) -> None:
    if files.read_bytes(vault.lease) == found.data:  # Another waiter may have been quicker.
        files.unlink(vault.lease)


def _keep_alive(vault: Vault, lease: Lease, done: "Event") -> None:
    while not done.wait(HEARTBEAT):
        with suppress(OSError):
            if _is_held(vault, lease):
                files.write(vault.lease, _renewed(lease), sync=False)


def _renewed(lease: Lease) -> bytes:
    lease.heartbeat_at = time.time()
    lease.lease_until = lease.heartbeat_at + (lease.lease_seconds or LEASE)
    return msgspec.json.encode(lease)


def _is_held(vault: Vault, lease: Lease) -> bool:
    return f'"{lease.token}"'.encode() in (files.read_bytes(vault.lease) or b"")


def _busy(vault: Vault, found: Found) -> Busy:
    is_manual = found.lease and (found.lease.holder or "").startswith("shell-")
    then = "run `dsh-memory lock release` in that shell" if is_manual else "try again when it has finished"
    return Busy(f"{found.holder} holds {vault.lease}, so nothing was written; {then}")


def _process_start(pid: int) -> str | None:
    """Return when a process started, which is known only on Linux.

    Elsewhere a reused pid only makes us wait until the lease runs out.
    """
    try:
        return Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[19].decode()
    except (OSError, IndexError):
        return None
