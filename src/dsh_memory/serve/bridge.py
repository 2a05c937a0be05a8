"""The Python child of the DSH bundle, which answers each of the bundle's requests."""

import os
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from .. import BadInput, Error, tools
from ..api.caller import Answer, Caller
from ..api.plugin import Completion, DshSession, ModelCall, ModelFailed, Plugin, Step, ToolCall
from ..render.text import defused
from . import slash
from .wire import Unanswered, Wire

PROTOCOL = 1
_MODEL_SECONDS = 130


class _Hello(Struct, rename="camel"):
    protocol: int
    config: Any = None
    started_at: int = 0
    cwd: str = "."
    crash: str = ""


class Bridge:
    def __init__(self, wire: Wire) -> None:
        self._wire = wire

    def handle(self, method: str, params: dict[str, Any]) -> object:
        if method == "hello":
            return self._hello(msgspec.convert(params, _Hello))
        session = msgspec.convert(params["session"], DshSession)
        try:
            return self._answer(method, session, params)
        except Exception as error:
            # Nobody sees the failure of a step, so `status` must show it.
            if method in ("step", "idle", "before", "after") or not isinstance(error, Error):
                self._plugin.report(f"a request of DSH's ({method}) failed: {error}")
            raise

    def _answer(self, method: str, session: DshSession, params: dict[str, Any]) -> object:
        match method:
            case "step":
                return self._plugin.step(session, _step(params))
            case "before":
                return self._plugin.before_call(session, msgspec.convert(params, ToolCall))
            case "after":
                self._plugin.after_call(session, msgspec.convert(params, ToolCall))
                return None
            case "idle":
                report = self._plugin.turn_ended(session, finish=params["finish"])
                failure = "some of this session was not learned; see `dsh-memory status`" if report.failed else ""
                return "; ".join(filter(None, (report.line(), failure)))
            case "command" if params["input"].strip().lower() == "off":
                self._plugin.switch_off(session)
                return "Memory is off for the rest of this session: nothing more is read or learned."
        log = Path(session.log) if session.log else None
        caller = Caller(self._plugin.store_for(session), session.id, log, is_subagent=session.is_subagent)
        caller.require_on()
        if method == "command":
            return defused(slash.run(caller.store, params["input"]))
        caller.ask = partial(self._ask, params["call"])
        return tools.call(caller, params["name"], params.get("arguments") or {})

    def _hello(self, hello: _Hello) -> dict[str, Any]:
        self._plugin = Plugin(hello.crash)
        with self._plugin.starting():
            if hello.protocol != PROTOCOL:
                raise BadInput("the DSH bundle is from another release; run `dsh-memory setup dsh` again")
            if not isinstance(hello.config, dict):
                raise BadInput("DSH's plugin config must be a mapping")
            settings = self._plugin.configure(hello.config, hello.cwd, hello.started_at, self._call_model)
            offered = tools.offered(settings.tools)
        self._approval_seconds, enabled = settings.approval_seconds, settings.mode != "off"
        table = [
            {"name": each.name, "description": each.description, "parameters": each.schema, "writes": each.writes}
            for each in offered
        ]
        return {"enabled": enabled, "tools": table if enabled else [], "askMs": 1000 * self._approval_seconds}

    def _call_model(self, call: ModelCall) -> Completion:
        try:
            return msgspec.convert(self._wire.ask("complete", msgspec.to_builtins(call), _MODEL_SECONDS), Completion)
        except Unanswered as error:
            raise ModelFailed(f"DSH's model failed: {error}") from None

    def _ask(self, call: str, question: str) -> Answer:
        with suppress(Unanswered):
            match self._wire.ask("approve", {"call": call, "reason": question}, self._approval_seconds + 10):
                case "allowed-once":
                    return "approved"
                case "rejected":
                    return "rejected"
        return "absent"


def _step(params: dict[str, Any]) -> Step:
    step = msgspec.convert(params, Step)
    # The bundle gives each of the model's own recalls inside the tool's reply.
    step.recalled = [text.removeprefix('{"ok":true,"text":"').removesuffix('"}') for text in step.recalled]
    return step


def serve() -> None:
    wire = Wire(sys.stdin.buffer, sys.stdout.buffer)
    sys.stdout = sys.stderr  # A stray print must not reach the wire.
    with suppress(KeyboardInterrupt, OSError):
        wire.serve(Bridge(wire).handle)
    # Work under way is dropped, not awaited: transactions are recoverable and the next start catches up.
    os._exit(0)
