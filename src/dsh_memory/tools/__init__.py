"""The one table of the tools that an agent is offered."""

from collections.abc import Collection
from typing import Any

import msgspec

from .. import BadInput, Error, NotFound
from ..api.caller import Caller
from ..api.store import settings_of
from ..render.text import defused, error_text
from . import checking, reading, reviewing, writing
from .tool import Reply, Tool, failure

__all__ = ["TOOLS", "Caller", "call", "offered"]

TOOLS: tuple[Tool[Any], ...] = (*reading.TOOLS, *writing.TOOLS, *checking.TOOLS, *reviewing.TOOLS)


def offered(chosen: Collection[str] | None) -> list[Tool[Any]]:
    """Return the tools that the setting `tools` names, or all of them. Each costs context in every session."""
    if unknown := {*(chosen or ())} - {tool.name for tool in TOOLS}:
        raise BadInput(f"the setting `tools` names {', '.join(sorted(unknown))}, and there is no such tool")
    return [tool for tool in TOOLS if chosen is None or tool.name in chosen]


def call(caller: Caller, name: str, arguments: object) -> str | dict[str, Any]:
    """Check a model's arguments, which hosts do not, and run the tool. Return its text or its JSON object."""
    tool = next((each for each in offered(settings_of(caller.store).tools) if each.name == name), None)
    if tool is None:
        raise NotFound(f"there is no tool {name}")
    try:
        checked = msgspec.convert(arguments, tool.arguments, strict=False)
    except msgspec.ValidationError as error:
        raise BadInput(f"bad arguments for {name}: {str(error).replace('$.', '')}") from None
    try:
        reply = tool.handler(caller.where_it_is_now(to_write=tool.writes), checked)
    except (Error, OSError) as error:
        if not tool.answers_json:
            raise
        reply = failure(error=error_text(error))
        reply.saved = False if tool.writes else None
    if isinstance(reply, str) and tool.answers_json:
        reply = Reply(True, text=reply)
    data: str | dict[str, Any] = _defused(msgspec.to_builtins(reply))
    return data


def _defused(value: Any) -> Any:
    match value:
        case str():
            return defused(value)
        case list() | tuple():
            return [*map(_defused, value)]
        case dict():
            return {_defused(key): _defused(item) for key, item in value.items()}
    return value
