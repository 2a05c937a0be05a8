"""A running session of a host that calls us through hooks."""

from datetime import date
from pathlib import Path

from msgspec.structs import replace

from .. import hosts
from ..base import settings
from ..base.text import digest, now
from ..sessions import modes
from ..sessions.session import with_unique_id
from ..state import contexts
from ..state.contexts import Context
from ..state.given import Given
from ..vault.scope import Scope
from .handing_off import after_compaction, on_prompt
from .unfinished import finish_erasing


class HookedSession:
    def __init__(self, host: str, session_id: str, cwd: str, folders: dict[str, str]) -> None:
        """Record the session's mode. `folders` may name a `vault` and a `home` in place of those in the settings."""
        loaded = settings.load(folders)[0]
        self._host, self._session = host, with_unique_id(host, session_id, cwd)
        self._folders = folders
        mode = modes.mode_of(self._session, loaded)
        if mode != "on" and session_id:
            modes.record(self._session, mode, loaded)
        self._scope = Scope(replace(loaded, mode=mode), cwd)
        finish_erasing(self._scope.vault)
        self.learns, self.gets_packets = mode == "on", mode != "off" and loaded.recall.enabled
        self.cwd, self.vault, self.home = cwd, str(self._scope.vault.root), str(self._scope.vault.home)

    def log(self, named: str) -> str:
        """Return the path of the session's log, given the one that the hook's input names."""
        return hosts.get(self._host).log_for_hook(named, self._session.id) if self.learns or self.gets_packets else ""

    def give_way(self) -> None:
        """Note that another session is about to take this one's place in the same process."""
        contexts.ended(self._host, self._session.id, self.cwd)

    def take_over(self) -> None:
        """Note that this session has taken the place of the one that last gave way here."""
        contexts.succeed(self._host, self._session.id, self.cwd)

    def forget_reminders(self) -> None:
        """Note that the session's context no longer has the reminders that it was given."""
        Given(self._host, self._session.id).clear()

    def require_readable(self) -> None:
        self._scope.vault.require_readable()

    def invitation(self, prompt: str, log: str) -> str:
        """Return the line that invites the agent to save what a prompt says, or an empty text."""
        from ..learn import invitation

        chosen = self._scope.settings
        has_tool = chosen.tools is None or "memory_write" in chosen.tools
        if not (self.learns and chosen.distill.enabled and has_tool and invitation.is_called_for(prompt)):
            return ""
        return "" if hosts.get(self._host).is_run_by_script(Path(log) if log else None) else invitation.LINE

    def start(self, *, resumed: bool, compacted: bool, log: str = "") -> str:
        """Return the hot packet, unless a resumed session has that very one. After compaction a hand-off follows."""
        from ..packets import last_good

        last_good.point_to(self._scope, self._folders)
        host, session_id = self._host, self._session.id
        context = contexts.read(host, session_id) if resumed else Context(since=now() if compacted else 0)
        hand_off = f"\n\n{text}" if compacted and (text := after_compaction(self._scope, self._session, log)) else ""
        packet = last_good.make(self._scope, hosts.get(host).budget - len(hand_off.encode()), session_id, host)
        is_there = context.packet == digest(packet.text) and hosts.get(host).resumes_with_packet
        context.packet, context.successor = digest(packet.text), ""
        context.shown.add(packet.shown)
        contexts.write(host, session_id, context)
        return "" if is_there else packet.text + hand_off

    def prompt(self, text: str, log: str = "") -> str:
        """Return the hand-off or the cold packet that a prompt calls for, or an empty text."""
        if hand_off := on_prompt(self._scope, self._session.id, log, text):
            return hand_off
        from ..packets import cold

        session = self._session
        context = contexts.read(self._host, session.id)
        packet = cold.unasked(
            self._scope,
            text,
            context.shown,
            lambda row: row.source == session.key and row.time >= context.since,
            date.today(),
            session.id,
        )
        if packet is None:
            return ""
        context.shown.add(packet.shown)
        contexts.write(self._host, session.id, context)
        return packet.text
