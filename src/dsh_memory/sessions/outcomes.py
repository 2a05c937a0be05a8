"""How a tool call ended. It is judged before the result is cut to its gist."""

import re

from msgspec.structs import replace

from .session import Event

CLASSES = ("flagged", "exit", "sandbox", "exception", "refused")
SHELLS = frozenset("bash pwsh powershell shell shell_command exec_command local_shell".split())

_EXIT = re.compile(r"\[exit code: -?[1-9]\d*\]\s*$")
_SANDBOX = re.compile(r"(?m)^(?:Error: )?\[sandbox:")
_THROWN = re.compile(r"(?m)^(?:Traceback \(most recent call last\)|(?:Uncaught )?(?:Type|Reference|Syntax)Error:)")
_NAMED = re.compile(r"Traceback \(most recent call last\)|(?:Type|Reference|Syntax)Error:|\bE(?:INVAL|PERM)\b")
_REFUSED = re.compile(r"\buser (?:rejected|denied|declined|doesn't want to proceed)|\brejected by (?:the )?user", re.I)


def judged(result: Event, *, flagged: bool, exited: bool = False) -> Event:
    """`flagged` is the host's own word. DSH does not give it for a command that exits with an error."""
    text, is_shell = result.text, (result.tool or "").lower() in SHELLS
    exited = exited or bool(_EXIT.search(text[-60:]))
    failed = flagged or exited
    # A file that is only being read may well hold such words.
    found = (
        flagged,
        exited,
        (failed or is_shell) and "[sandbox:" in text and _SANDBOX.search(text),
        _NAMED.search(text)
        if failed
        else is_shell and ("Error:" in text or "Traceback" in text) and _THROWN.search(text),
        flagged and _REFUSED.search(text, 0, 300),
    )
    return replace(result, failed=failed, errors=tuple(name for name, it in zip(CLASSES, found, strict=True) if it))
