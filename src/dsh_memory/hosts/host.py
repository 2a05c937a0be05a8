"""This module defines what the rest of the program may know of a host."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..sessions.session import Position, Reader
    from .installer import Installer

FULL_BUDGET = 14_000
HOST_VARIABLE = "DSH_MEMORY_HOST"  # It names the host to an MCP server that one of our plugins has started.


def folder_of(variable: str, usual: str) -> Path:
    """Return the folder that an environment variable names, or the usual one if that is unset or blank."""
    return Path(os.environ.get(variable, "").strip() or usual).expanduser().absolute()


class Host:
    """This is the record of a host. Its defaults describe an agent of which nothing is known.

    Every packet reads a record. So a record imports its reader and its installer only when they are asked for.
    """

    name = "mcp"
    title = "an agent"
    home_variable = ""  # The environment variable that moves the host's own folder.
    log_variables: tuple[str, ...] = ()  # These move its logs out of that folder.
    program = ""  # Its command, which prints its version for `--version`.
    oldest = ""  # The oldest version that we support.
    budget = FULL_BUDGET  # The bytes of a hot packet that reach the model whole.
    resumes_with_packet = True  # Whether a resumed session still has the hot packet that it was given.
    instruction_files: tuple[str, ...] = ()  # It reads these in each folder from the checkout's top down.
    advises_instruction_sizes = False  # Whether the hot packet reports how large those files are.
    finds_sessions_quickly = False  # Whether `logs_of` can do without walking through every log.
    inbox_command = "`dsh-memory inbox`"
    # An MCP server learns which session calls it from this key of the call's `_meta`, or from this variable.
    session_meta_key = ""
    session_variable = ""
    session_argument = ""  # Or else our plugin adds an argument of this name to each call.
    shell_variables: tuple[str, ...] = ()  # It sets at least one of these in the shells that its model runs.
    # The tags around its own words to the model. `_` stands for any separator, and `*` for some words.
    wrappers: tuple[str, ...] = ()

    def is_its_shell(self) -> bool:
        """Tell whether this process was started from a shell of the host's model.

        The host's hooks and MCP servers may have the same variables, so they must not ask.
        """
        return any(os.environ.get(name, "").strip() not in ("", "0") for name in self.shell_variables)

    def is_run_by_script(self, log: Path | None) -> bool:
        """Tell a prompt's hook whether a program may have sent the prompt, which is not in the log yet."""
        return False

    def global_instructions(self) -> Path | None:
        """Return the instruction file that the host reads in every project."""
        return None

    def logs(self) -> list[Path]:
        """Return the current log of every session."""
        return []

    def logs_of(self, session_id: str) -> list[Path]:
        """Return the files that may hold one session."""
        return []

    def logs_in(self, file: Path) -> list[Path]:
        """Return a log for each session in a file, if that is the host's database."""
        return []

    def log_for_hook(self, named: str, session_id: str) -> str:
        """Return the log of a hook's session. Most hosts have named it in the hook's input."""
        return named

    def live_log(self, session_id: str, cwd: str) -> Path | None:
        """Return the log that a running session writes to, or is about to."""
        logs = self.logs_of(session_id)
        return logs[-1] if logs else None

    def log_format(self, log: Path) -> int | None:
        """Return the format that a log's name declares, for a host that keeps a session's old formats side by side."""
        return None

    def reader(self, log: Path, line: bytes, number: int, position: "Position") -> "Reader | None":
        """Return a reader if this line of the log, which is counted from 0, shows that the host wrote it."""
        return None

    def installer(self) -> "Installer":
        raise NotImplementedError(f"{self.title} has no installer")
