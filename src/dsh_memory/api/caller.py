"""The session that calls a tool."""

import os
from collections import deque
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from .. import hosts
from ..base.errors import ReadOnly, Unreadable
from ..base.text import tokens
from ..hosts.host import HOST_VARIABLE
from ..sessions import modes
from ..sessions.session import with_unique_id
from ..state import contexts, usage
from ..vault import privacy
from ..vault.scope import Scope
from .store import Store

Answer = Literal["approved", "rejected", "absent"]


def _nobody(question: str) -> Answer:
    return "absent"


class Caller(Struct):
    store: Store
    session_id: str = ""
    log: Path | None = None  # A quote is looked for in this.
    # Shows a text in the host's own prompt. The model has no part in the answer.
    ask: Callable[[str], Answer] = _nobody
    is_subagent: bool = False
    host: str = "dsh"

    @property
    def inbox_command(self) -> str:
        return hosts.get(self.host).inbox_command

    def require_on(self) -> None:
        if self.store._scope.settings.mode == "off":
            raise ReadOnly("memory is off in this session")

    def where_it_is_now(self, *, to_write: bool) -> "Caller":
        """Return the caller as seen from the project into which its session has moved. Raises ReadOnly."""
        scope, folder = self.store._scope, self._folder_apart()
        if folder is None:
            return self
        if scope.settings.excludes(folder):
            raise ReadOnly("memory is off in the folder that this session has moved into")
        there = Scope(scope.settings, folder, run_by=scope.vault.run_by)
        was_private, is_private = (privacy.is_private(each.vault, each.place.project) for each in (scope, there))
        if scope.named_project and not is_private:
            return self
        # What an agent writes down may come from anywhere in its context.
        return self if to_write and was_private and not is_private else replace(self, store=Store(there))

    def _folder_apart(self) -> str | None:
        """Return the folder that the log names last, if what happens there is kept apart from the session's start."""
        from ..hosts import discovery
        from ..sessions import intake
        from ..sessions.archive import Archive
        from ..sessions.parts import Parts

        if self.log is None:
            return None
        scope = self.store._scope
        try:
            reader = discovery.reader(self.log, intake.position_in(Archive(scope.settings.state_path), self.log))
            deque(reader.events(), maxlen=0)
        except (Unreadable, OSError):  # A host may not have written its log yet.
            return None
        whole = reader.session
        part = whole and Parts(scope.vault).of(whole, reader.position.folders.get(whole.id, ""))
        return part.cwd if part and part.part_of else None

    def count_use(self, how: usage.How, key: str, text: str, *, is_stale: bool = False) -> None:
        """Record that the session was given a memory, in this text."""
        usage.record(self.store._scope.settings, self.session_id, how, [key], tokens(text), [key] if is_stale else [])


def over_mcp(store: Store, meta: Mapping[str, object], arguments: dict[str, object]) -> Caller:
    """Work out which session makes an MCP call with this `_meta`, and see the store in that session's mode.

    If our plugin has named the session among the `arguments`, that name is taken out of them.
    """
    scope = store._scope
    host, session_id = _session_of(meta, arguments)
    session = with_unique_id(host, session_id, scope.cwd)
    mode = modes.mode_of(session, scope.settings)
    if mode != "on" and session_id:
        modes.record(session, mode, scope.settings)
    # The server has the variables of the host's shells, but the person answers its questions. So no `run_by`.
    seen = Store(Scope(replace(scope.settings, mode=mode), scope.cwd, scope.named_project))
    return Caller(seen, session_id, hosts.get(host).live_log(session_id, scope.cwd), host=host)


def _session_of(meta: Mapping[str, object], arguments: dict[str, object]) -> tuple[str, str]:
    named = os.environ.get(HOST_VARIABLE, "")
    if (key := hosts.get(named).session_argument) and isinstance(session_id := arguments.pop(key, None), str):
        return named, session_id
    candidates = [hosts.get(named)] if named in hosts.NAMES else hosts.every()
    # The call's own word comes first: a variable may have been inherited from another agent's shell.
    for host in candidates:
        if host.session_meta_key and isinstance(session_id := meta.get(host.session_meta_key), str):
            return host.name, session_id
    for host in candidates:
        if host.session_variable and (session_id := os.environ.get(host.session_variable)):
            return host.name, contexts.current(host.name, session_id)
    return "mcp", ""
