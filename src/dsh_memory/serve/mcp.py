"""The tool table over MCP, on standard input and output."""

import asyncio
import json
import secrets
import threading
from concurrent.futures import Future
from contextlib import suppress
from importlib.metadata import version
from typing import Any

from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from .. import tools
from ..api.caller import Answer, Caller, over_mcp
from ..api.store import Store, settings_of
from ..render.text import error_text, well_formed

# Some hosts show the model nothing else of us at first, and keep only the first 512 characters.
INSTRUCTIONS = (
    "The user's lasting memory, shared by all their agents. Call memory_recall before you answer about earlier work, "
    "decisions or preferences, or when asked to continue. When the user states a lasting preference, convention, "
    "decision or correction, call memory_write with op remember, apply true, the fact as body and their exact words as "
    "quote. memory_expand shows the words that a memory came from. Call memory_bootstrap once if you have not been "
    "given a [vault-bootstrap] message. Say that something is saved only if the reply has saved true."
)

_ROUND_TRIPS = "2026-07-28"  # From this protocol on, a server asks by answering, and the client calls again.
_FORM: dict[str, Any] = {
    "type": "object",
    "properties": {"approve": {"type": "boolean", "title": "Approve", "default": False}},
    "required": ["approve"],
}

_Context = ServerRequestContext[Any]
_Reply = types.CallToolResult | types.InputRequiredResult


class _Call:
    """A tool at work in a thread of its own, which may stop once for a person's answer."""

    def __init__(self, caller: Caller, name: str, arguments: object, *, can_ask: bool) -> None:
        self.question, self.answer = Future[str](), Future[Answer]()
        self.result = Future[types.CallToolResult]()
        self._wait = settings_of(caller.store).approval_seconds
        caller.ask = self._ask if can_ask and self._wait else caller.ask
        threading.Thread(target=self._run, args=(caller, name, arguments), daemon=True).start()

    async def asked(self) -> str:
        """Wait for the tool's question. Return an empty text if it finishes without one."""
        return await asyncio.shield(asyncio.wrap_future(self.question))

    async def finished(self, reply: object = None) -> types.CallToolResult:
        self.answer.set_result(_answer(reply))
        return await asyncio.shield(asyncio.wrap_future(self.result))

    def _ask(self, question: str) -> Answer:
        self.question.set_result(question)
        try:
            return self.answer.result(self._wait)
        except TimeoutError:
            return "absent"

    def _run(self, caller: Caller, name: str, arguments: object) -> None:
        try:
            caller.require_on()
            value = tools.call(caller, name, arguments)
            text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            # A gate that fails has done its job.
            is_error = not isinstance(value, str) and "error" in value
        except Exception as error:  # noqa: BLE001  An entry point: the client must get an answer.
            text, is_error = error_text(error), True
        content: list[Any] = [types.TextContent(type="text", text=well_formed(text))]
        self.result.set_result(types.CallToolResult(content=content, is_error=is_error))
        if not self.question.done():
            self.question.set_result("")


class _Tools:
    def __init__(self, store: Store) -> None:
        self._store, self._settings = store, settings_of(store)
        self._offered = tools.offered(self._settings.tools) if self._settings.mode != "off" else []
        self._waiting: dict[str, _Call] = {}

    async def list(self, ctx: _Context, params: object) -> types.ListToolsResult:
        listed = [
            types.Tool(
                name=tool.name,
                description=tool.description,
                input_schema=tool.schema,
                # Nothing that a tool does is beyond `undo`.
                annotations=types.ToolAnnotations(
                    read_only_hint=not tool.writes, destructive_hint=False, open_world_hint=False
                ),
            )
            for tool in self._offered
        ]
        return types.ListToolsResult(tools=listed)

    async def call(self, ctx: _Context, params: types.CallToolRequestParams) -> _Reply:
        if call := self._waiting.pop(params.request_state or "", None):
            return await call.finished((params.input_responses or {}).get("approval"))
        asks = ctx.session.client_capabilities and ctx.session.client_capabilities.elicitation
        can_ask = bool(asks and (asks.form is not None or asks.url is None))
        arguments = dict(params.arguments or {})
        call = _Call(over_mcp(self._store, dict(ctx.meta or {}), arguments), params.name, arguments, can_ask=can_ask)
        if not (question := await call.asked()):
            return await call.finished()
        if ctx.protocol_version >= _ROUND_TRIPS:
            self._waiting[state := secrets.token_hex(16)] = call
            form = types.ElicitRequest(params=types.ElicitRequestFormParams(message=question, requested_schema=_FORM))
            return types.InputRequiredResult(input_requests={"approval": form}, request_state=state)
        reply = None
        with suppress(MCPError, TimeoutError):
            async with asyncio.timeout(self._settings.approval_seconds):
                reply = await ctx.session.elicit_form(question, _FORM, ctx.request_id)
        return await call.finished(reply)


def _answer(reply: object) -> Answer:
    """Read the answer from the form's field, since a client may accept a form that it never showed."""
    if not isinstance(reply, types.ElicitResult) or reply.action == "cancel":
        return "absent"
    field = (reply.content or {}).get("approve")
    if reply.action == "decline" or field is False:
        return "rejected"
    return "approved" if field is True else "absent"


def serve(store: Store) -> None:
    table = _Tools(store)
    server: Server[Any] = Server(
        "dsh-memory",
        version=version("dsh-memory"),
        instructions=INSTRUCTIONS,
        on_list_tools=table.list,
        on_call_tool=table.call,
    )

    async def run() -> None:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    asyncio.run(run())
