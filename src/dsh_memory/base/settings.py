"""Settings come from the defaults, then `config.toml`, then the environment, then DSH's plugin config or flags."""

import os
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct, field

from . import files, folders
from .errors import BadInput, ReadOnly
from .text import digest

if TYPE_CHECKING:
    from .exclusions import Exclusions

Mode = Literal["on", "read-only", "off"]
_Amount = Annotated[int, Meta(ge=0)]


class Recall(Struct, frozen=True, rename="camel"):
    enabled: bool = True  # Whether sessions are given packets unasked.
    cache_ms: _Amount = 5000  # The least time between two looks for changes during a session.


class Distill(Struct, frozen=True, rename="camel"):
    enabled: bool = True  # False archives sessions and learns nothing from them.
    provider: str = ""  # A DSH provider; empty for the session's own; "none" to learn without any model.
    model: str = ""
    url: str = ""  # An OpenAI-compatible endpoint, which is used in place of DSH's model.
    api_key: str = ""
    command: str = ""  # `claude -p`, to ask the user's own Claude Code in place of an endpoint.
    timeout_seconds: Annotated[float, Meta(gt=0, le=86_400)] = 120  # For one call to an endpoint or a command.
    extra_fields: dict[str, Any] = {}  # They are added to each request to the endpoint.
    context_tokens: _Amount = 0  # The size of the model's context; 0 to find it out.
    max_tokens: Annotated[int, Meta(ge=1)] = 2048  # The most that one reply may have.
    temperature: Annotated[float, Meta(ge=0, le=2)] = 0.1
    max_transcript_tokens: Annotated[int, Meta(ge=100)] = 16_000  # The most of a session that one call is given.
    daily_tokens: _Amount = 200_000

    @property
    def title(self) -> str:
        """Return what to call the endpoint's or the command's model, or an empty text if neither is named."""
        if self.url:
            return f"{self.model} at {self.url}"
        if self.command and self.model:
            return f"{self.model} through `{self.command}`"
        return f"`{self.command}`" if self.command else ""


class Semantic(Struct, frozen=True, rename="camel"):
    model: str = ""  # "on" for the default; else a folder, a name on the hub, or the endpoint's name for it.
    url: str = ""  # An OpenAI-compatible endpoint.
    api_key: str = ""

    @property
    def is_on(self) -> bool:
        return self.model.lower() not in ("", "off", "0", "false")


class Settings(Struct, frozen=True, dict=True, rename="camel"):
    enabled: bool = True  # False is the same as mode "off".
    mode: Mode = "on"
    vault: str = "~/.dsh-memory"
    home: str = ""  # The folder of the memories; `cited` in the vault if empty.
    state: str = ""  # The folder of the archive and cursors; one in the user's state folder if empty.
    exclude: tuple[str, ...] = ()  # Globs of working directories where memory is off.
    auto_save: Literal["human", "verified", "none"] = field(default="human", name="auto_save")
    tools: tuple[str, ...] | None = None  # The names of the tools to offer; all of them if unset.
    retention_days: _Amount = field(default=0, name="retention_days")  # Days in the archive; 0 is for ever.
    approval_seconds: Annotated[int, Meta(ge=0, le=86_400)] = 120  # After it, an unanswered write goes to the inbox.
    max_index_tokens: _Amount = 800
    max_expand_bytes: Annotated[int, Meta(ge=1)] = 8192
    core_min: _Amount = 2  # The count at which a rule without a star is given to every session.
    recall: Recall = Recall()
    distill: Distill = Distill()
    semantic: Semantic = Semantic()

    @property
    def vault_path(self) -> Path:
        return Path(self.vault).expanduser().resolve()

    @property
    def home_path(self) -> Path:
        return Path(self.home).expanduser().resolve() if self.home else self.vault_path / "cited"

    @property
    def state_path(self) -> Path:
        """Return this store's state folder. It lies outside the vault, which a cloud drive may copy."""
        root = Path(self.state).expanduser().resolve() if self.state else state_root()
        return root / state_name(self.vault_path, self.home_path)

    @cached_property
    def exclusions(self) -> "Exclusions":
        from .exclusions import Exclusions  # Most users exclude nothing.

        return Exclusions(self.exclude)

    def excludes(self, cwd: str) -> bool:
        """Tell whether an `exclude` glob switches memory off in a folder."""
        return bool(self.exclude) and self.exclusions.cover(cwd)

    def require_writable(self) -> None:
        if self.mode != "on":
            cause = " (the default when CI is set)" if _in_ci() and not os.environ.get("DSH_MEMORY") else ""
            raise ReadOnly(f"memory is {self.mode}{cause}, so nothing was written; set DSH_MEMORY=on to write")


_ENVIRONMENT = {
    "DSH_MEMORY": "mode",
    "MEMORY_VAULT": "vault",
    "VAULT_CORE_MIN": "coreMin",
    "DSH_MEMORY_MODEL_URL": "distill.url",
    "DSH_MEMORY_MODEL": "distill.model",
    "DSH_MEMORY_MODEL_COMMAND": "distill.command",
    "DSH_MEMORY_MODEL_TIMEOUT": "distill.timeoutSeconds",
    "DSH_MEMORY_API_KEY": "distill.apiKey",
    "DSH_MEMORY_SEMANTIC": "semantic.model",
    "DSH_MEMORY_SEMANTIC_URL": "semantic.url",
    "DSH_MEMORY_SEMANTIC_API_KEY": "semantic.apiKey",
}


def config_path() -> Path:
    return Path(folders.config(), "config.toml")


def state_root() -> Path:
    return Path(folders.state(), "stores")


def state_name(vault: Path, home: Path) -> str:
    """Return the name of the state folder of the store at a place."""
    return digest(str(vault), str(home))[:12]


def dsh_home() -> Path:
    return Path(os.environ.get("DSH_HOME", "").strip() or "~/.dsh").expanduser().absolute()


def load(overrides: Mapping[str, Any] | None = None, origin: str = "the options") -> tuple[Settings, list[str]]:
    """Return the settings, and a problem for each unknown key. Raises BadInput for a value that cannot be used."""
    environment = {key: os.environ.get(name, "").strip() or None for name, key in _ENVIRONMENT.items()}
    if os.environ.get("DSH_MEMORY_AUTO_INJECT") == "false":
        environment["recall.enabled"] = "false"
    merged: dict[str, Any] = {"mode": "read-only"} if _in_ci() else {}
    problems = []
    for where, layer in ((config_path(), _config()), ("the environment", environment), (origin, overrides or {})):
        problems += [f"unknown setting `{key}` in {where}" for key in _merge(merged, layer, Settings())]
        try:
            settings = msgspec.convert(merged, Settings, strict=False)
        except msgspec.ValidationError as error:
            hint = " (use on, read-only or off)" if "$.mode" in str(error) else ""
            raise BadInput(f"bad setting in {where}: {str(error).replace('$.', '')}{hint}") from None
    if settings.semantic.url and not settings.semantic.model:
        problems.append("`semantic.url` does nothing until `semantic.model` names the endpoint's model")
    return settings if settings.enabled else msgspec.structs.replace(settings, mode="off"), problems


def _in_ci() -> bool:
    return os.environ.get("CI", "").lower() not in ("", "0", "false")


def _config() -> dict[str, Any]:
    path = config_path()
    data = files.read_bytes(path)
    if not data:
        return {}
    import tomllib  # It is slow to import, and many users have no such file.

    try:
        return tomllib.loads(files.decode(data, path))
    except tomllib.TOMLDecodeError as error:
        raise BadInput(f"{path} is not valid TOML: {error}. (Put Windows paths in 'single quotes'.)") from None


def _merge(into: dict[str, Any], layer: Mapping[str, Any], defaults: Struct) -> list[str]:
    """Lay one source over the others and return its unknown keys. `auto_save` and `autoSave` are the same key."""
    known = {info.name.replace("_", ""): info for info in msgspec.structs.fields(defaults)}
    unknown = []
    for dotted, value in layer.items():
        if value is None:
            continue
        key, _, rest = dotted.partition(".")
        value = {rest: value} if rest else value
        info = known.get(key.lower().replace("_", "").replace("-", ""))
        if info is None:
            unknown.append(dotted)
        elif isinstance(info.default, Struct) and isinstance(value, Mapping):
            unknown += [f"{key}.{name}" for name in _merge(into.setdefault(info.encode_name, {}), value, info.default)]
        elif isinstance(value, str) and info.name in ("mode", "auto_save"):
            into[info.encode_name] = value.lower()
        else:
            into[info.encode_name] = [value] if isinstance(value, str) and info.name in ("exclude", "tools") else value
    return unknown
