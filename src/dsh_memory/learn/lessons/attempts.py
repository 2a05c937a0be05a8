"""This module reads the shell calls of a session, and finds how each one ended and which of its steps failed."""

import json
import re
import shlex
from collections.abc import Iterable
from functools import cached_property
from itertools import takewhile
from typing import Any, Literal

from ...base.text import one_line
from ...language.errors import MAX_LINE, error_line, is_error, is_refusal, output_lines
from ...sessions.outcomes import POLLING_TOOL
from ...sessions.session import Event, Session
from ...when.calls import SHELLS, WRITERS, shell_of
from .steps import LEXICON, Step, is_flag, is_name, is_path, listed, steps_of

# `hidden` is a failure whose exit code a pipe has lost, and `work` one in which a test or a lint found fault.
Outcome = Literal["passed", "unclear", "failed", "hidden", "work"]

_RUNNING = re.compile(r"(?m)^Process running with session ID (\d+)")
_EXIT_CODE = re.compile(r"(?i)(?:exit|exited with) code:? (\d{1,10})\b")
_ESCALATED = ("dangerouslyDisableSandbox", "with_escalated_permissions")
_EDGE = 3  # A hidden failure is looked for in this many lines at each end of an output.


class Attempt:
    """An attempt is a shell call with its result."""

    def __init__(self, call: Event, result: Event, session: Session, edits: int, said: list[str]) -> None:
        self.call, self.result = call, result
        self.edits = edits  # How often a file had been changed before it, other than by a step.
        self.said = said  # What the person has said since the last shell call.
        fields = _fields(call.text)
        is_windows = shell_of(session.host, session.cwd or "") != "posix"
        self.line, self.powershell = _line(fields, (call.tool or "").lower(), is_windows=is_windows)
        self.workdir = str(fields.get("workdir") or session.cwd or "")
        self.is_escalated = any(map(fields.get, _ESCALATED)) or fields.get("sandbox_permissions") == "require_escalated"
        self.steps = steps_of(self.line, powershell=self.powershell)
        self.output = output_lines(result.text)
        self.error = ""
        self.outcome = self._judge()

    @property
    def has_failed(self) -> bool:
        """Whether it failed in a way from which there may be something to learn."""
        return self.outcome in ("failed", "hidden")

    @cached_property
    def suspects(self) -> list[Step]:
        """The steps that may have failed: the one that the error names best, or else all that do some work."""
        scores = [self._blame(step) for step in self.steps]
        best = max(scores, default=0)
        if best:
            return [self.steps[scores.index(best)]]
        working = [step for step in self.steps if step.works]
        return [step for step in working if not (step.shows or step.edits)] or working

    @property
    def done(self) -> list[Step]:
        """The steps that ran and did not fail."""
        return self.steps[: self.steps.index(self.suspects[0])] if self.has_failed and self.suspects else self.steps

    def names(self, word: str) -> bool:
        """Tell whether the error has a word of the command in it. That holds in any language."""
        if is_flag(word):
            word = word.partition("=")[0]
            if word[1] != "-" and (letter := re.search(r"option -- ?['‘]?(\w)\b", self.error)):
                return letter[1] in word
            if re.search(rf"[\"'`]{re.escape(word[2:])}[\"'`]", self.error) and word.startswith("--"):
                return True
        # A shell may print a Windows path without its backslashes.
        forms = {word.rstrip("/\\"), word.removeprefix("./").rstrip("/"), word.replace("\\", "")} - {"", ".", ".."}
        return any(re.search(rf"(?a)(?<![\w-]){re.escape(form)}(?![\w-])", self.error) for form in forms)

    def lacks_program(self, step: Step) -> bool:
        """Tell whether the shell could not find a step's program."""
        if not self.names(step.words[0]):
            return False
        # A script or `make` names itself too when it lacks another program.
        if (missing := LEXICON["missing program"].search(self.error)) and missing["name"] != step.words[0]:
            return False
        is_gone = is_path(step.words[0]) and is_refusal(self.error) and self.is_from_shell
        has_code = (code := _EXIT_CODE.search(self.result.text)) and code[1] in ("127", "9009") and self.is_from_shell
        # These hold in any language, and when the text has been garbled by a code page.
        is_on_windows = self.error.startswith(f"'{step.words[0]}' ") or "CommandNotFoundException" in self.result.text
        return bool(is_gone or has_code or is_on_windows or LEXICON["no program"].search(self.error))

    def refused(self, step: Step) -> str:
        """Return the program, flag or subcommand of a step that the error calls missing or unknown, if there is one."""
        if self.lacks_program(step):
            return step.words[0]
        if not is_refusal(self.error) or self.lacks_file:
            return ""
        if (missing := LEXICON["missing program"].search(self.error)) and missing["name"] not in step.words:
            return ""
        # A subcommand may also follow a script or a flag, as in `python manage.py shell`.
        names = [*filter(is_name, step.operands[:4])] if self.lacks_command and not step.shows else step.subcommands
        names = [word for word in names if word not in listed("passing on") - {"compose"}]
        # An error about a subcommand may well repeat the ones before it.
        named = (word.partition("=")[0] for word in (*step.flags, *names[::-1]) if word != "-m" and self.names(word))
        # A script may only print the subcommands that it has.
        unlisted = (
            word
            for word in names[:1]
            if self.lacks_command and word not in re.findall(r"[\w:-]+", " ".join(self.output))
        )
        return next(named, next(unlisted, ""))

    @property
    def lacks_command(self) -> bool:
        """Whether the error is about a subcommand, a script or a task."""
        return is_refusal(self.error) and bool(LEXICON["about a command"].search(self.error))

    @property
    def lacks_file(self) -> bool:
        return bool(LEXICON["no file"].search(self.error))

    @property
    def is_from_shell(self) -> bool:
        return bool(LEXICON["from the shell"].search(self.error) or "ParserError" in self.result.text)

    def _blame(self, step: Step) -> int:
        if self.lacks_program(step):
            return 4
        if step.is_idle:
            return 0
        has_argument = any(len(word) > 1 and self.names(word) for word in step.words[1:12])
        # Every path within a folder has that folder's name in it, so a `cd` must be named itself.
        has_program = self.names(step.name) or (step.moves and self.names("Set-Location"))
        return 0 if step.moves and not has_program else 2 * has_program + has_argument

    def _judge(self) -> Outcome:
        text = "\n".join(self.output)
        was_run = "exit" in self.result.errors or not LEXICON["not run"].search(self.result.text)
        if not (self.steps and was_run) or "refused" in self.result.errors or _RUNNING.search(self.result.text):
            return "unclear"
        hidden = [step for step in self.steps if step.is_hidden and not step.is_idle]
        if not (self.result.failed or hidden):
            return "passed"
        is_checked = any(step.works and not step.shows for step in self.steps)
        if is_checked and LEXICON["verdict"].search(text):
            return "work"
        if self.result.failed:
            self.error = self._error()
            return "failed" if self.error else "unclear"
        if self._shows_failure(hidden):
            return "hidden"
        has_doubt = self.error or self._is_muffled(hidden) or (is_checked and LEXICON["sign of failure"].search(text))
        self.error = ""
        return "unclear" if has_doubt else "passed"

    def _is_muffled(self, hidden: list[Step]) -> bool:
        """Tell whether an error of some steps might not have reached the output."""
        if "||" in self.line or re.search(r"2> ?(?:/dev/null|\$null)", self.line):
            return True
        is_merged = "2>&1" in self.line or "&>" in self.line
        filters = {step.name for step in self.steps if step.is_filter} - listed("passing lines on")
        if filters and (not self.output or (is_merged and filters & listed("counting"))):
            return True
        return any(step.ending == "&" or (step.writes and is_merged and not step.is_filter) for step in hidden)

    def _error(self) -> str:
        """Return the line that names the cause. In a language that we cannot read, that is one that names a program."""
        line = error_line(self.result.text)
        if not line:  # To find nothing, or to be stopped, is no failure of the command's form.
            code = _EXIT_CODE.search(self.result.text)
            return code[0] if code and int(code[1]) > 2 and not 128 < int(code[1]) < 160 else ""
        if LEXICON["summing up"].search(line):
            earlier = [line, *takewhile(lambda each: not LEXICON["summing up"].search(each), self.output)]
            return one_line(earlier[-1], MAX_LINE)
        if is_error(line):
            return line
        programs = [step.words[0] for step in self.steps if step.works]
        return one_line(
            next((each for each in self.output[:_EDGE] if any(name in each for name in programs)), line), MAX_LINE
        )

    def _shows_failure(self, hidden: list[Step]) -> bool:
        """Tell whether the output shows that a step failed. A file that is being shown may speak of errors too."""
        for line in dict.fromkeys([*self.output[::-1][:_EDGE], *self.output[:_EDGE]]):
            is_thrown = re.match(r"(?i)[\w.]*error\b|fatal\b", line) and line in self.output[-_EDGE:]
            if LEXICON["plain failure"].search(line) and (is_thrown or is_refusal(line)):
                self.error = error_line(line)
                if self.is_from_shell or any(map(self.lacks_program, hidden)):
                    return True
                if any(line.startswith(f"{step.name}:") or any(map(self.names, step.flags)) for step in hidden):
                    return True
                if any(step.works and not step.shows for step in hidden):
                    self.error = error_line(self.result.text)
                    return True
        return False


def attempts_of(session: Session, events: Iterable[Event]) -> list[Attempt]:
    """Return a session's shell calls in the order in which they were made."""
    found: list[Attempt] = []
    waiting: dict[str, Event] = {}
    running: dict[str, Event] = {}  # The calls whose processes have outlasted them, by Codex's number for each.
    edits = 0
    said: list[str] = []
    for event in events:
        tool = (event.tool or "").lower()
        if event.role == "human":
            said.append(event.text)
        elif event.call:
            waiting[event.id] = event
        elif (call := waiting.pop(event.answers, None)) is None:
            continue
        elif tool in WRITERS:
            edits += not event.failed
        elif tool in (*SHELLS, POLLING_TOOL):
            first = running.pop(str(_fields(call.text).get("session_id")), None) if tool == POLLING_TOOL else call
            if first and (process := _RUNNING.search(event.text)):
                running[process[1]] = first
            elif first and (attempt := Attempt(first, event, session, edits, said)).steps:
                found.append(attempt)
                edits += bool(LEXICON["code that writes"].search(attempt.line))
                said = []
    return sorted(found, key=lambda each: each.call.seq)


def _fields(arguments: str) -> dict[str, Any]:
    """Return a call's arguments, or none if the archive has cut them in a place that leaves no JSON."""
    try:
        fields = json.loads(arguments, strict=False)
    except (ValueError, RecursionError):
        return {}
    return fields if isinstance(fields, dict) else {}


def _line(fields: dict[str, Any], tool: str, *, is_windows: bool) -> tuple[str, bool]:
    """Return a call's shell line, and whether PowerShell reads it."""
    command = fields.get("command") or fields.get("cmd") or ""
    if isinstance(command, list):  # Codex gives a program and its arguments, which are mostly a shell and its line.
        words = [*map(str, command)]
        if len(words) > 2 and words[-2].lower() in ("-c", "-lc", "-command", "/c"):
            return words[-1], words[-2].lower() in ("-command", "/c")
        return shlex.join(words), False
    return command if isinstance(command, str) else "", is_windows or tool in ("pwsh", "powershell")
