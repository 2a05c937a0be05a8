"""This module judges how a tool call ended, before the result is cut to its gist."""

import re

from msgspec.structs import replace

from ..when.calls import SHELLS, STOPPED
from .session import Event

CLASSES = ("flagged", "exit", "sandbox", "exception", "refused")
POLLING_TOOL = "write_stdin"  # Codex gives with it the end of a command that outlasted its own call.

_EXIT = re.compile(r"\[exit code: -?[1-9]\d*\]\s*$")
_SANDBOX = re.compile(r"(?m)^(?:Error: )?\[sandbox:")
_THROWN = re.compile(r"(?m)^(?:Traceback \(most recent call last\)|(?:Uncaught )?(?:Type|Reference|Syntax)Error:)")
_NAMED = re.compile(r"Traceback \(most recent call last\)|(?:Type|Reference|Syntax)Error:|\bE(?:INVAL|PERM)\b")
_REFUSED = re.compile(r"\buser (?:rejected|denied|declined|doesn't want to proceed)|\brejected by (?:the )?user", re.I)
_STOPPED = re.compile(rf"(?:[\w :]{{1,60}}: )?{re.escape(STOPPED)}")  # Each host puts its own few words first.
# A block that is cut off counts only at the start of a line: source code may well mention the tag.
_REMINDER = re.compile(
    r"(?ms)<system-reminder>(?:(?!<system-reminder>).)*?</system-reminder>|^<system-reminder>(?!.*<system-reminder>).*"
)


def judged(result: Event, *, flagged: bool, exited: bool = False, refused: bool = False) -> Event:
    """Return a tool's result with `failed` and `errors` filled in, and without the host's reminders.

    `flagged` says that the host marked it as an error, which DSH does not do for a command that exits with one.
    `refused` says that a person did not allow the call, where the host has words of its own for that.
    """
    if stopped := _STOPPED.match(result.text):  # The rest only repeats a memory, which may yet be deleted.
        return replace(result.with_text(stopped[0]), failed=True, errors=("flagged", "refused"))
    if "<system-reminder>" in result.text:
        result = result.without([found.span() for found in _REMINDER.finditer(result.text)])
    text, is_shell = result.text, (result.tool or "").lower() in SHELLS
    exited = exited or bool(_EXIT.search(text[-60:]))
    failed = flagged or exited
    # Words such as these count only in a failure or a shell's output: a file that is being read may well hold them.
    in_sandbox = (failed or is_shell) and "[sandbox:" in text and _SANDBOX.search(text)
    if failed:
        has_thrown = bool(_NAMED.search(text))
    else:
        has_thrown = is_shell and ("Error:" in text or "Traceback" in text) and bool(_THROWN.search(text))
    was_refused = refused or (flagged and _REFUSED.search(text, 0, 300))
    found = zip(CLASSES, (flagged, exited, in_sandbox, has_thrown, was_refused), strict=True)
    return replace(result, failed=failed, errors=tuple(name for name, applies in found if applies))
