"""What pages are made from, kept until the store changes, so that a page does not cost more as the store grows."""

import os
import threading
import time
from collections.abc import Callable, Hashable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import watchfiles

from ..vault.layout import Vault

T = TypeVar("T")

_LIFE = 60  # Seconds. Some pages depend on more than the store: a repository, the hosts' logs, the date.
_MOST = 200


class Cache:
    def __init__(self, vault: Vault) -> None:
        self._vault, self._edits, self._is_watching = vault, 0, False
        self._kept: dict[Hashable, tuple[object, float, Any]] = {}
        self._done = threading.Event()
        self._watcher = threading.Thread(target=self._watch, daemon=True)
        self._watcher.start()

    def get(self, key: Hashable, work_out: Callable[[], T]) -> T:
        version, known = self._version(), self._kept.get(key)
        if known and known[0] == version and time.monotonic() < known[1] and self._is_watching:
            return known[2]  # type: ignore[no-any-return]
        value = work_out()
        if len(self._kept) >= _MOST:
            self._kept.clear()
        self._kept[key] = version, time.monotonic() + _LIFE, value
        return value

    def clear(self) -> None:
        self._edits += 1

    def close(self) -> None:
        self._done.set()
        self._watcher.join()

    def _version(self) -> object:
        """Every transaction and every archived turn changes one of these at once; the watcher is for hand edits."""
        stamps = []
        for folder in (self._vault.local, self._vault.settings.state_path / "archive"):
            with suppress(OSError):
                stamps.append(folder.stat().st_mtime_ns)
        return self._edits, stamps

    def _watch(self) -> None:
        """Where watching fails, nothing is kept."""
        vault = self._vault
        folders = [vault.root, *[vault.home] * (not vault.home.is_relative_to(vault.root))]
        while not self._done.is_set():
            with suppress(OSError, RuntimeError):
                options: dict[str, Any] = {
                    "step": 5,
                    "rust_timeout": 200,
                    "yield_on_timeout": True,
                    "watch_filter": None,
                }
                for changes in watchfiles.watch(*folders, stop_event=self._done, **options):
                    is_edit = any(
                        not Path(path).is_relative_to(vault.local) and f"{os.sep}.git" not in path
                        for _, path in changes
                    )
                    self._edits += is_edit or not self._is_watching
                    self._is_watching = True
            self._is_watching = False
            self._done.wait(2)
