"""What a hooked host is told before a tool call, and after one that failed.

Nearly always that is nothing. Each step here imports only what it needs, so that silence costs the least.
"""

import os

from ..hosts import REMINDED_AFTERWARDS
from ..state import reminders as caches
from ..state.given import Given
from ..state.reminders import HookSettings, Reminder, Table
from ..when import first_look

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


class ToolEvent:
    """A tool call, before it runs or after it has."""

    def __init__(self, host: str, cwd: str, tool: str, given: object, output: str | None = None) -> None:
        """`given` is the tool's input. `output` is None unless the call has run, and has failed or may have."""
        self.host, self.cwd, self.tool, self.given, self.output = host, cwd, tool, given, output


class HookEvent(ToolEvent):
    """A tool call as a hook's input describes it."""

    def __init__(self, host: str, fields: dict[str, object]) -> None:
        def text(key: str) -> str:
            value = fields.get(key) or ""
            if not isinstance(value, str):
                raise ValueError(f"its input has an unknown shape: {key} is not a text")
            return value

        super().__init__(host, text("cwd") or os.getcwd(), text("tool_name"), fields.get("tool_input"))
        self.session, self.agent = text("session_id"), text("agent_id")
        self.log, self.call_id = text("transcript_path"), text("tool_use_id")
        event, response = fields["hook_event_name"], fields.get("tool_response")
        self.may_stop = event == "PreToolUse"
        self.may_remind = not (self.may_stop and host in REMINDED_AFTERWARDS)
        self.may_have_passed = event == "PostToolUse" and host not in REMINDED_AFTERWARDS
        if event == "PostToolUseFailure":
            self.output = text("error")
        elif self.may_have_passed:
            self.output = response if isinstance(response, str) else ""


def answer(event: HookEvent, options: dict[str, str]) -> tuple[str, bool]:
    """Return the text for the model, and whether it is a guard's reason for stopping the call."""
    settings, table = _caches(event.cwd, options)
    given = Given(event.host, event.session, event.agent)
    due = due_at(event, table, lambda each: settings.reminds and not given.has(each.line)) if table else []
    due = [each for each in due if (event.may_stop if each.stops else event.may_remind)]
    if not due or _has_passed(event) or (mode := _mode(event, settings)) == "off":
        return "", False
    if guard := next((each for each in due if each.stops), None):
        _count(event, settings, mode, "stopped", [guard], guard.stops)
        return guard.stops, True
    from ..packets import reminders as packet

    due = packet.fitting(due)
    claimed = given.claim([each.line for each in due])
    due = [each for each in due if each.line in claimed]
    _count(event, settings, mode, "reminded", due, packet.text(due))
    return packet.text(due), False


def due_at(event: ToolEvent, table: Table, is_new: "Callable[[Reminder], bool]") -> list[Reminder]:
    """Return the guards and the new reminders for a call, the most important first. Every host's calls come here."""
    candidates = table.candidates(first_look.text_of(event.given, event.cwd, event.output))
    due = [each for each in candidates if each.stops or is_new(each)]
    if due:
        from ..packets.reminders import matching
        from ..when.calls import of_tool, shell_of

        call = of_tool(event.tool, event.given, event.output, shell=shell_of(event.host, event.cwd, os.environ))
        call.cwd, call.top = event.cwd, table.top
        due = matching(due, call)
    # The rest of what is known about a failure, such as what fixed it before, belongs at the end of this list.
    return due


def _caches(cwd: str, options: dict[str, str]) -> tuple[HookSettings, Table | None]:
    """Return the settings and the reminders of a working directory. Where memory is off there is no table."""
    settings = caches.read_settings(cwd, options)
    if settings and settings.mode == "off":
        return settings, None
    if settings and (table := caches.read_table(settings.state, cwd)):
        return settings, table
    from ..packets import reminder_table
    from ..vault.scope import Scope

    loaded, settings = reminder_table.load_settings(cwd, options)
    return settings, None if settings.mode == "off" else reminder_table.table(Scope(loaded, cwd))


def _has_passed(event: HookEvent) -> bool:
    if not event.may_have_passed:
        return False
    from ..hosts.codex import exits

    return exits.has_passed(event.output or "", event.log, event.call_id)


def _mode(event: HookEvent, settings: HookSettings) -> str:
    from ..state import mode_files

    recorded = mode_files.read(mode_files.name_of(event.host, event.session, event.cwd), mode_files.on_this_machine())
    return settings.mode if recorded == "on" else recorded


def _count(event: HookEvent, settings: HookSettings, mode: str, how: str, given: list[Reminder], text: str) -> None:
    from ..base.text import tokens
    from ..state import usage_log

    if given and event.session and mode == "on":
        usage_log.append(settings.state, event.session, how, [each.key for each in given if each.key], tokens(text))
