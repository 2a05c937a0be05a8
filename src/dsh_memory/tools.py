"""The one table of the tools that an agent is offered."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

import msgspec
from msgspec import Struct

from .errors import BadInput, NotFound
from .evidence.expand import expand
from .packets import views
from .vault.scope import Scope

A = TypeVar("A", bound=Struct)


class Tool(Struct, Generic[A]):
    name: str
    description: str
    properties: dict[str, Any]
    arguments: type[A]
    handler: Callable[[Scope, A], str]
    read_only: bool = True

    @property
    def schema(self) -> dict[str, Any]:
        required = [field.encode_name for field in msgspec.structs.fields(self.arguments) if field.required]
        return {"type": "object", "properties": self.properties, "required": required}


class _Read(Struct, forbid_unknown_fields=True):
    name: str


class _Expand(Struct, forbid_unknown_fields=True):
    name: str
    citation_index: int | None = None
    around: int | None = None


def _read(scope: Scope, arguments: _Read) -> str:
    return views.memory_text(scope.find(arguments.name))


def _expand(scope: Scope, arguments: _Expand) -> str:
    memory = scope.find(arguments.name)
    expansion = expand(scope.vault, memory, arguments.citation_index, arguments.around or 0)
    return views.expansion_text(memory.name, expansion, scope.settings.max_expand_bytes)


_NAME = {"type": "string", "description": "A name from the memory index."}

TOOLS: tuple[Tool[Any], ...] = (
    Tool("memory_read", "Read one memory in full, with a list of its citations.", {"name": _NAME}, _Read, _read),
    Tool(
        "memory_expand",
        "Show the original session events that a memory came from, and whether they still check out. "
        "Use it when the exact words matter, or when the user asks how you know.",
        {
            "name": _NAME,
            "citation_index": {"type": "integer", "description": "Counts from 0. Default: the newest."},
            "around": {"type": "integer", "description": "Events to add before and after. Default: 0."},
        },
        _Expand,
        _expand,
    ),
)


def call(scope: Scope, name: str, arguments: object) -> str:
    """Hosts do not check a model's arguments, so that is done here."""
    tool = next((each for each in TOOLS if each.name == name), None)
    if tool is None:
        raise NotFound(f"there is no tool {name}")
    try:
        checked = msgspec.convert(arguments, tool.arguments, strict=False)
    except msgspec.ValidationError as error:
        raise BadInput(f"bad arguments for {name}: {str(error).replace('$.', '')}") from None
    return tool.handler(scope, checked)
