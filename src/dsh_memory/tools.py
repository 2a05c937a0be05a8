"""The one table of the tools that an agent is offered."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

import msgspec
from msgspec import Struct

from .errors import BadInput, NotFound, ReadOnly
from .evidence.expand import expand
from .packets import cold, hot, views
from .project import as_path
from .recall.index import Index
from .recall.search import Options, search
from .settings import Settings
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


class _Recall(Struct, forbid_unknown_fields=True, rename="camel"):
    query: str
    top: int | None = None
    all_projects: bool | None = None
    cwd: str | None = None
    force: bool | None = None  # The vault plugin's. A call always searches.


class _Bootstrap(Struct, forbid_unknown_fields=True, rename="camel"):
    cwd: str | None = None
    max_bytes: int | None = None


def _recall(scope: Scope, arguments: _Recall) -> str:
    scope = _at(scope, arguments.cwd)
    options = Options(max(1, min(arguments.top or 8, 20)), all_projects=bool(arguments.all_projects))
    return cold.packet(arguments.query, search(scope, Index(scope.vault), arguments.query, options))


def _bootstrap(scope: Scope, arguments: _Bootstrap) -> str:
    return hot.packet(_at(scope, arguments.cwd), min(arguments.max_bytes or hot.MAX_BYTES, 4 * hot.MAX_BYTES))


def _at(scope: Scope, cwd: str | None) -> Scope:
    if not cwd:
        return scope
    folder = str(as_path(scope.cwd) / cwd)
    if scope.settings.excludes(folder):
        raise ReadOnly("memory is off in that folder")
    return Scope(scope.settings, folder)


def _read(scope: Scope, arguments: _Read) -> str:
    return views.memory_text(scope.find(arguments.name))


def _expand(scope: Scope, arguments: _Expand) -> str:
    memory = scope.find(arguments.name)
    expansion = expand(scope.vault, memory, arguments.citation_index, arguments.around or 0)
    return views.expansion_text(memory.name, expansion, scope.settings.max_expand_bytes)


_NAME = {"type": "string", "description": "A name from the memory index."}
_CWD = {"type": "string", "description": "Another project's folder. Default: this session's."}

TOOLS: tuple[Tool[Any], ...] = (
    Tool(
        "memory_recall",
        "Search memories, notes and past sessions. Use it before answering about earlier work, decisions or "
        "preferences. It matches words, so use the terms and the language likely used then; a date narrows it.",
        {
            "query": {"type": "string"},
            "top": {"type": "integer", "description": "The most hits, 1 to 20. Default: 8."},
            "allProjects": {"type": "boolean", "description": "Only if the user asks about other projects."},
            "cwd": _CWD,
        },
        _Recall,
        _recall,
    ),
    Tool(
        "memory_bootstrap",
        "Get the profile, core rules, memory index and project note. A session normally has them already.",
        {"cwd": _CWD, "maxBytes": {"type": "integer"}},
        _Bootstrap,
        _bootstrap,
    ),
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


def offered(settings: Settings) -> list[Tool[Any]]:
    """Each costs context in every session, so a setting may choose among them."""
    if unknown := {*(settings.tools or ())} - {tool.name for tool in TOOLS}:
        raise BadInput(f"the setting `tools` names {', '.join(sorted(unknown))}, and there is no such tool")
    return [tool for tool in TOOLS if settings.tools is None or tool.name in settings.tools]


def call(scope: Scope, name: str, arguments: object) -> str:
    """Hosts do not check a model's arguments, so that is done here."""
    tool = next((each for each in offered(scope.settings) if each.name == name), None)
    if tool is None:
        raise NotFound(f"there is no tool {name}")
    try:
        checked = msgspec.convert(arguments, tool.arguments, strict=False)
    except msgspec.ValidationError as error:
        raise BadInput(f"bad arguments for {name}: {str(error).replace('$.', '')}") from None
    return tool.handler(scope, checked)
