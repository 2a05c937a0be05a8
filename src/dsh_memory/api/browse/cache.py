"""What pages are made from, kept until the store changes."""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, TypeVar

from ...base.errors import Error
from ...base.text import now
from .contents import Contents

T = TypeVar("T")

_LIFE = 60  # Seconds. Some pages depend on more than the store: a repository, the hosts' logs, the date.
_MOST = 200
_SMALL = 1000  # Memories, notes and sessions. Up to here a scan takes under a second, and the page waits for it.


class _Kept(NamedTuple):
    version: object
    removals: int
    expires: float
    at: int
    value: Any = None


class Scan(NamedTuple):
    value: Any  # None until the first one has ended.
    at: int
    is_renewing: bool


class Cache:
    def __init__(self, contents: Contents) -> None:
        self._contents, self._clearings = contents, 0
        self._kept: dict[Hashable, _Kept] = {}
        self._scans: dict[Hashable, _Kept] = {}
        self._running: dict[Hashable, subprocess.Popen[bytes] | None] = {}
        self._lock = threading.Lock()

    def get(self, key: Hashable, work_out: Callable[[], T]) -> T:
        known = self._kept.get(key)
        if not (known and self._holds(known)):
            if len(self._kept) >= _MOST:
                self._kept.clear()
            self._kept[key] = known = self._blank()._replace(value=work_out())
        return known.value  # type: ignore[no-any-return]

    def scan(self, key: Hashable, work_out: Callable[[], object]) -> Scan:
        """Get something that takes the whole store. For a large one, give the last result while a new one is made."""
        if self._contents.size <= _SMALL:
            return Scan(self.get(key, work_out), now(), False)
        with self._lock:
            known = self._scans.get(key)
            is_renewing = not (known and self._holds(known))
            if is_renewing and key not in self._running:
                self._running[key] = None
                threading.Thread(target=self._run, args=(key, work_out, self._blank()), daemon=True).start()
        # An older result would show words that have been deleted since.
        if known is None or known.removals != self._contents.removals:
            return Scan(None, 0, True)
        if isinstance(known.value, Exception):
            if is_renewing:
                return Scan(None, 0, True)
            raise known.value
        return Scan(known.value, known.at, is_renewing)

    def is_scanning(self, key: Hashable) -> bool:
        return key in self._running

    def clear(self) -> None:
        self._clearings += 1

    def close(self) -> None:
        for process in filter(None, [*self._running.values()]):
            process.kill()

    def _blank(self) -> _Kept:
        return _Kept(
            (self._contents.version, self._clearings), self._contents.removals, time.monotonic() + _LIFE, now()
        )

    def _holds(self, kept: _Kept) -> bool:
        return kept.version == (self._contents.version, self._clearings) and time.monotonic() < kept.expires

    def _run(self, key: Hashable, work_out: Callable[[], object], blank: _Kept) -> None:
        """Run a scan in a process of its own, since a busy thread would hold up every other page."""
        command, pipe = [sys.executable, "-P", "-m", f"{__package__}.scans"], subprocess.PIPE
        environment = {**os.environ, "PYTHONIOENCODING": "utf-8"}
        try:
            with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, env=environment) as process:
                self._running[key] = process
                result, complaint = process.communicate(pickle.dumps(work_out))
            reason = complaint.decode("utf-8", "replace").strip().rpartition("\n")[2]
            value = Error(f"the scan of the store failed: {reason}") if process.returncode else pickle.loads(result)
        except OSError as error:
            value = error
        with self._lock:
            self._scans[key] = blank._replace(value=value, expires=time.monotonic() + _LIFE)
            del self._running[key]
