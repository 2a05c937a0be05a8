"""All that a hook needs to find out that it has nothing to add. That is the usual case, so little is imported."""

import os

from ..hosts import HOOKED
from ..state.hook_runs import EVENTS, TOOL_EVENTS, UNKNOWN, record

__all__ = ["EVENTS", "HOOKED", "TOOL_EVENTS", "UNKNOWN", "last_good_packet", "may_add_to", "may_recall", "record"]


def last_good_packet(host: str, fields: dict[str, object], options: dict[str, str]) -> str:
    """Return what a session may start with when its hot packet is late, or an empty text."""
    # A resumed session has a packet already, and a subagent gets none.
    if fields.get("hook_event_name") != "SessionStart" or fields.get("source") == "resume" or fields.get("agent_id"):
        return ""
    from ..state import last_good

    cwd = str(fields.get("cwd") or os.getcwd())  # noqa: PTH109
    return last_good.for_session(host, str(fields.get("session_id") or ""), cwd, options)


def may_add_to(prompt: object) -> bool:
    """Take a first look at whether a prompt calls for recall, or for an invitation to save what it says."""
    from ..language.first_look import may_hold_something_lasting

    return may_recall(prompt) or (isinstance(prompt, str) and may_hold_something_lasting(prompt))


def may_recall(prompt: object) -> bool:
    """Take a first look at whether a prompt calls for recall. It may say yes too often, but never no."""
    from ..language import marks
    from ..language.first_look import may_have_signal

    text = prompt if isinstance(prompt, str) else ""
    text = f"{text[:2000]}\n{text[-2000:]}" if len(text) > 4000 else text
    if marks.error_lines(text) or marks.identifiers(text):
        return True
    if not text.isascii():
        import unicodedata

        text = unicodedata.normalize("NFKC", text).replace("’", "'")
    if not may_have_signal(text.casefold()):
        return False
    from ..language import signals

    return signals.may_call_for_recall(text.casefold())
