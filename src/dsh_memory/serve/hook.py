"""`dsh-memory hook HOST`. Whatever happens it exits 0, in time, with valid output or none.

Most prompts and tool calls need nothing from us, and that is found out with hardly anything imported.
"""

import _thread
import gc
import os
import sys
import time

import jiter

from ..api import idle_hook

DEADLINE = 5  # Seconds.
_GRACE = 2  # Seconds more, in which to find the last good packet.
MAX_INPUT = 32 << 20
WORKER = "--learn"


def run(arguments: list[str]) -> None:
    host = arguments[0] if arguments[:1] and arguments[0] in idle_hook.HOOKED else idle_hook.UNKNOWN
    if arguments[1:2] == [WORKER]:
        from ..api.hook_worker import learn

        learn(host, *arguments[2:])
        return
    event, ending = idle_hook.UNKNOWN, _thread.allocate_lock()
    fields: dict[str, object] = {}
    options: dict[str, str] = {}

    def end(problem: str = "", context: str = "", stops: bool = False) -> None:
        ending.acquire()
        idle_hook.record(host, event, problem)
        try:
            if context:
                import json

                # The only decision that we ever give is "deny", so no hook of ours grants a permission.
                denial = {"permissionDecision": "deny", "permissionDecisionReason": context}
                output = denial if stops else {"additionalContext": context}
                sys.stdout.write(json.dumps({"hookSpecificOutput": {"hookEventName": event, **output}}))
                sys.stdout.flush()
        finally:
            os._exit(0)  # Also saves the time of taking the interpreter down.

    def watch() -> None:
        time.sleep(DEADLINE)
        problem, packet = f"it was stopped after {DEADLINE} s", ""
        try:
            _thread.start_new_thread(give_up, (problem,))
            sys.setswitchinterval(1e-5)  # Or this thread would wait 5 ms for the other at every file it looks at.
            packet = idle_hook.last_good_packet(host, fields, options)
        finally:
            end(f"{problem}, and gave the last good packet" if packet else problem, packet)

    def give_up(problem: str) -> None:
        time.sleep(_GRACE)
        end(problem)

    gc.disable()  # Collecting would only slow the imports of a process that is about to end.
    _thread.start_new_thread(watch, ())
    try:
        options = _options(host, arguments)
        fields = _input()
        if fields.get("hook_event_name") not in idle_hook.EVENTS + idle_hook.TOOL_EVENTS:
            os._exit(0)  # An event that we have no use for.
        event = str(fields["hook_event_name"])
        if event in idle_hook.TOOL_EVENTS:
            from ..api import tool_hook

            end("", *tool_hook.answer(tool_hook.HookEvent(host, fields), options))
        if event == "UserPromptSubmit" and not idle_hook.may_add_to(fields.get("prompt")):
            end()
        from . import hook_events as events

        end(context=events.handle(host, event, fields, options))
    except Exception as error:  # noqa: BLE001  An entry point: the turn goes on, and `status` gives the cause.
        from ..render.text import error_text

        end(error_text(error))


def _options(host: str, arguments: list[str]) -> dict[str, str]:
    if host == idle_hook.UNKNOWN:
        raise ValueError(f"it needs a host: {' or '.join(idle_hook.HOOKED)}")
    words = [part for each in arguments[1:] for part in (each.split("=", 1) if each[:2] == "--" else [each])]
    options = dict(zip(words[::2], words[1::2], strict=False))
    if len(words) % 2 or options.keys() - {"--vault", "--home"}:
        raise ValueError(f"it takes only --vault DIR and --home DIR, and was given {' '.join(arguments[1:])[:200]}")
    return {name[2:]: value for name, value in options.items()}


def _input() -> dict[str, object]:
    data = sys.stdin.buffer.read(MAX_INPUT + 1)
    if len(data) > MAX_INPUT:
        raise ValueError(f"its input is larger than {MAX_INPUT >> 20} MiB")
    fields = _parsed(data)
    if not isinstance(fields, dict) or "hook_event_name" not in fields:
        raise ValueError(
            "its input is " + ("not a whole JSON object with a hook_event_name" if data.strip() else "empty")
        )
    return fields


def _parsed(data: bytes) -> object:
    """Parse JSON, or return None. The standard library is slow to import, so it gets only what jiter refuses."""
    try:
        return jiter.from_json(data)
    except ValueError:
        import json
    try:
        return json.loads(data)  # It accepts a BOM, and the half of an emoji that a JavaScript host may send.
    except (ValueError, RecursionError):
        return None
