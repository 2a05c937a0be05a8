"""This is the list of hosts. Each has a package here, whose `record.py` holds all that others need to know of it.

An idle hook reads this list, so a record is imported only when it is asked for.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .host import Host

HOOKED = ("claude-code", "codex", "qwen-code", "pi", "opencode")  # These run `dsh-memory hook`.
REMINDED_AFTERWARDS = ("qwen-code",)  # These drop whatever a hook adds before a call, unless it stops the call.
NAMES = ("dsh", *HOOKED)


def get(name: str) -> "Host":
    """Return the record of a host. Any other agent, such as one that has only the tools, gets the defaults."""
    from importlib import import_module

    from .host import Host

    if name not in NAMES:
        return Host()
    host: Host = import_module(f".{name.replace('-', '_')}.record", __name__).HOST
    return host


def every() -> list["Host"]:
    return [get(name) for name in NAMES]


def of_this_shell() -> str:
    """Return the name of the host whose model has started this process, or an empty text if none has."""
    return next((host.name for host in every() if host.is_its_shell()), "")
