"""The user's own Claude Code as the model that learning asks. It gets no tools, runs no hooks and keeps no log."""

import os

import msgspec
from msgspec import Struct

from ...base import programs
from ...base.errors import BadInput, ModelFailed
from ...base.model import Completion, Route
from ...base.settings import Distill
from ...base.text import one_line

COMMAND = "claude -p"
_ONLY_ANSWER = (
    *("--tools", "", "--strict-mcp-config", "--disable-slash-commands", "--no-session-persistence"),
    *("--output-format", "json"),
)


class _Usage(Struct):
    input_tokens: int = 0
    cache_creation_input_tokens: int = 0
    cache_read_input_tokens: int = 0
    output_tokens: int = 0


class _Result(Struct):
    result: str = ""
    is_error: bool = False
    usage: _Usage = msgspec.field(default_factory=_Usage)


class ClaudeCommand:
    def __init__(self, settings: Distill) -> None:
        if settings.command.split() != COMMAND.split():
            raise BadInput(f"distill.command can only be `{COMMAND}`; name its model in distill.model")
        self._settings = settings

    def name(self, route: Route | None) -> str:
        return self._settings.title

    def own(self) -> None:
        return None

    def complete(self, system: str, prompt: str, route: Route | None) -> Completion:
        import subprocess
        import tempfile
        from pathlib import Path

        program, settings = programs.find("claude"), self._settings
        if program is None:
            raise ModelFailed("distill.command is set, but there is no `claude` on the PATH")
        # An empty folder has no project's instructions or settings. No text is an argument, which a shell could read.
        with tempfile.TemporaryDirectory(prefix="dsh-memory-", ignore_cleanup_errors=True) as folder:
            Path(folder, "system.md").write_text(system, "utf-8")
            Path(folder, "off.json").write_text('{"disableAllHooks": true}', "utf-8")
            command = [program, "-p", *_ONLY_ANSWER, "--system-prompt-file", "system.md", "--settings", "off.json"]
            if settings.model:
                command.append(f"--model={settings.model}")
            try:
                done = subprocess.run(
                    command,
                    input=prompt.encode(),
                    capture_output=True,
                    cwd=folder,
                    env={**os.environ, "DSH_MEMORY": "off"},
                    timeout=settings.timeout_seconds,
                )
            except subprocess.TimeoutExpired:
                raise ModelFailed(f"`{COMMAND}` gave no answer in time; raise distill.timeoutSeconds") from None
            except OSError as error:
                raise ModelFailed(f"`{COMMAND}` could not be started: {error}") from None
        try:
            # If the user has set Claude Code to be verbose, it prints every message, and the result last.
            printed = msgspec.json.decode(done.stdout)
            answer = msgspec.convert(printed[-1] if isinstance(printed, list) else printed, _Result)
        except (msgspec.DecodeError, IndexError):
            answer = _Result((done.stderr or done.stdout).decode("utf-8", "replace"), is_error=True)
        if answer.is_error or done.returncode:
            raise ModelFailed(f"`{COMMAND}` failed: {one_line(answer.result, 200)}")
        return Completion(answer.result, sum(msgspec.structs.astuple(answer.usage)))
