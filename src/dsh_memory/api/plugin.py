"""Memory inside a running DSH, which keeps one process of ours for all its sessions."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from ..base import settings
from ..base.errors import Error, ModelFailed
from ..base.model import Completion, Model, Route
from ..base.redact import redact
from ..base.settings import Distill, Settings
from ..base.text import now, tokens
from ..hosts.dsh import last_start
from ..hosts.dsh.last_start import LastStart
from ..hosts.dsh.record import HOST
from ..learn.model_choice import named_model
from ..learn.report import Report
from ..packets import cold, hot, notice, reminder_table, reminders
from ..packets.packet import Packet
from ..sessions import modes, outcomes
from ..sessions.session import Event, Session
from ..state import contexts, usage
from ..state.contexts import Shown
from ..state.reminders import Reminder
from ..vault.scope import Scope
from .background import Background
from .handing_off import after_compaction, on_prompt
from .redaction import redacting
from .store import Store
from .tool_hook import ToolEvent, due_at

__all__ = ["Completion", "DshSession", "ModelCall", "ModelFailed", "Plugin", "Step", "ToolCall"]

CATCH_UP_SECONDS = 8  # The longest that a session's first request waits for what earlier sessions said.


class DshSession(Struct):
    id: str
    cwd: str | None = None
    parent: str | None = None
    origin: str | None = None
    log: str | None = None

    @property
    def is_subagent(self) -> bool:
        return self.origin == "subagent"


class Step(Struct):
    """What the model can see before one of its steps."""

    sent: list[str]  # Our messages.
    recalled: list[str]  # The cold packets that the model asked for itself.
    prompted: bool  # Whether the step has new input, from anyone.
    prompt: str  # What the person has just said.
    ids: set[str]  # The ids of the other messages.


class ToolCall(Struct, rename="camel"):
    """A call of any tool but ours."""

    tool: str
    input: Any = None
    cwd: str | None = None  # The model may have moved since the session began.
    output: str = ""
    is_error: bool = False


class ModelCall(Struct, rename="camel"):
    provider: str
    model: str
    system: str
    prompt: str
    max_tokens: int
    temperature: float


class _HostModel:
    """DSH's own model."""

    def __init__(self, call: Callable[[ModelCall], Completion], distill: Distill) -> None:
        self._call, self._distill = call, distill

    def own(self) -> "_HostModel":
        return _HostModel(self._call, replace(self._distill, provider="", model=""))

    def name(self, route: Route | None) -> str:
        return "/".join(self._reached(route))

    def complete(self, system: str, prompt: str, route: Route | None) -> Completion:
        distill, (provider, model) = self._distill, self._reached(route)
        if not (provider and model):
            raise ModelFailed("its log names no model; set distill.provider and distill.model")
        return self._call(ModelCall(provider, model, system, prompt, distill.max_tokens, distill.temperature))

    def _reached(self, route: Route | None) -> tuple[str, str]:
        route = route or Route("", "")
        return self._distill.provider or route.provider, self._distill.model or route.model


class Plugin:
    def __init__(self, crash: str) -> None:
        """`crash` says why the process before this one stopped, if one did."""
        self._start = LastStart(now(), problems=[f"DSH's Python child stopped ({crash})"] if crash else [])
        self._checked: dict[str, float] = {}  # When each session's context was last compared with the store.
        self._due: dict[str, list[Reminder]] = {}  # What each session's calls have brought up since its last step.

    @contextmanager
    def starting(self) -> Iterator[None]:
        """Record how the start went, for `setup` and `status`."""
        try:
            yield
        except Error as error:
            self._start.problems.append(f"memory did not start in DSH: {error}")
            raise
        finally:
            last_start.write(self._start)

    def configure(
        self, config: Mapping[str, Any], cwd: str, started_at: int, call_model: Callable[[ModelCall], Completion]
    ) -> Settings:
        """Take DSH's plugin config. Its relative folders count from `cwd`, where DSH runs and this process does not."""
        loaded, problems = settings.load(config, "DSH's plugin config")
        folders = {key: getattr(loaded, key) for key in ("vault", "home", "state")}
        absolute = {key: str(Path(cwd, Path(value).expanduser())) for key, value in folders.items() if value}
        self._settings = loaded = replace(loaded, **absolute)
        self._start.problems += problems
        self._start.vault, self._start.home = str(loaded.vault_path), str(loaded.home_path)
        model: Model | None = None
        if loaded.distill.provider != "none":
            model = named_model(loaded.distill) or _HostModel(call_model, loaded.distill)
        self._background = Background(loaded, model, started_at, HOST.title)
        return loaded

    def report(self, problem: str) -> None:
        """Keep a failure for `status`."""
        self._start.problems = [*dict.fromkeys([*self._start.problems, redact(problem)])][-10:]
        last_start.write(self._start)

    def store_for(self, session: DshSession) -> Store:
        """See the store from a session's folder and in its mode, which is recorded."""
        mode = modes.mode_of(_session(session), self._settings)
        if mode != "on":
            modes.record(_session(session), mode, self._settings)
        return Store(Scope(replace(self._settings, mode=mode), session.cwd or str(Path.home())))

    def switch_off(self, session: DshSession) -> None:
        modes.record(_session(session), "off", self._settings)

    def step(self, session: DshSession, step: Step) -> list[str]:
        """Return the messages to add before a model step."""
        scope = self.store_for(session)._scope
        mode, recall = scope.settings.mode, scope.settings.recall
        checked = self._checked.get(session.id)
        if checked is None and mode == "on" and session.log and not session.is_subagent:
            root = Path(session.log).parents[2]
            self._background.catch_up(lambda: HOST.logs(root), scope.cwd, CATCH_UP_SECONDS if recall.enabled else 0)
        has_packet = any(text.startswith(hot.MARKER) for text in step.sent)
        is_due = checked is None or (step.prompted and time.monotonic() - checked >= recall.cache_ms / 1000)
        if is_due or not has_packet:
            self._checked[session.id] = time.monotonic()
        due = self._due.pop(session.id, [])
        if mode == "off" or not recall.enabled:
            return []
        texts = []
        if not has_packet:
            texts += _recorded(hot.packet(scope, session_id=session.id))
            if checked is not None and not session.is_subagent:  # It has had a packet, which compaction has removed.
                texts += filter(None, [after_compaction(scope, _session(session), session.log or "")])
        elif is_due:
            texts += _recorded(notice.notice(scope, _shown(step.sent), step.sent, session.id))
        prompt = "" if session.is_subagent else step.prompt
        if hand_off := on_prompt(scope, session.id, session.log or "", prompt):
            texts.append(hand_off)
        elif prompt:
            shown = _shown([*step.sent, *step.recalled, *texts]) or Shown()
            texts += _recorded(
                cold.unasked(scope, step.prompt, shown, lambda row: row.event in step.ids, date.today(), session.id)
            )
        in_context = {line for text in step.sent if text.startswith(reminders.MARKER) for line in text.split("\n")}
        if due := reminders.fitting([each for each in due if each.line not in in_context]):
            texts.append(reminders.text(due))
            usage.record(
                scope.settings, session.id, "reminded", [each.key for each in due if each.key], tokens(texts[-1])
            )
        return texts

    def before_call(self, session: DshSession, call: ToolCall) -> str:
        """Return a guard's reason for stopping a call, or an empty text."""
        scope = self.store_for(session)._scope
        for guard in _due_at(scope, call, None, reminds=False):
            usage.record(scope.settings, session.id, "stopped", [guard.key], tokens(guard.stops))
            return guard.stops
        return ""

    def after_call(self, session: DshSession, call: ToolCall) -> None:
        """Keep a call's reminders for the next step, which is the first that the model can read anything."""
        result = outcomes.judged(Event(0, "tool", call.output, tool=call.tool), flagged=call.is_error)
        if "refused" not in result.errors:
            found = _due_at(self.store_for(session)._scope, call, call.output if result.failed else None, reminds=True)
            self._due.setdefault(session.id, []).extend(each for each in found if not each.stops)

    @redacting
    def turn_ended(self, session: DshSession, *, finish: bool) -> Report:
        """Learn from a session in the background. With `finish`, learn it now and report what was done."""
        scope = self.store_for(session)._scope
        if scope.settings.mode == "on" and session.log:
            if finish:
                return self._background.finish(Path(session.log), scope.cwd)
            self._background.idle(Path(session.log), scope.cwd)
        return Report()


def _due_at(scope: Scope, call: ToolCall, error: str | None, *, reminds: bool) -> list[Reminder]:
    cwd = call.cwd or scope.cwd
    if scope.settings.mode == "off" or scope.settings.excludes(cwd):
        return []
    table = reminder_table.table(Scope(scope.settings, cwd))
    return due_at(ToolEvent(HOST.name, cwd, call.tool, call.input, error), table, lambda _: reminds)


def _session(session: DshSession) -> Session:
    return Session(HOST.name, session.id, "", session.cwd, parent=session.parent)


def _recorded(packet: Packet | None) -> list[str]:
    if packet is None:
        return []
    contexts.record_message(packet.text, packet.shown)
    return [packet.text]


def _shown(messages: list[str]) -> Shown | None:
    """Add up what these messages hold. Return None if there is no record of the hot packet or of any notice."""
    total, is_known = Shown(), False
    for text in messages:
        if shown := contexts.of_message(text):
            total.add(shown)
            is_known = is_known or text.startswith((hot.MARKER, notice.MARKER))
    return total if is_known else None
