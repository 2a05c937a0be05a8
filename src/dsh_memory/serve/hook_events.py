"""What each of a host's events calls for."""

import sys
from pathlib import Path

import msgspec
from msgspec import Struct

from .. import BadInput
from ..api.hooked import HookedSession
from ..api.idle_hook import may_recall
from ..render.text import well_formed
from .hook import WORKER

_SAME_PROCESS = ("clear", "resume")  # For these reasons one session ends, and another starts in its process.


class _Input(Struct):
    session_id: str | None = None
    transcript_path: str | None = None
    cwd: str | None = None
    source: str | None = None
    reason: str | None = None
    prompt: str | None = None
    agent_id: str | None = None


def handle(host: str, event: str, fields: dict[str, object], folders: dict[str, str]) -> str:
    """Answer an event, and return the text to add to the session."""
    given = _parsed(fields)
    session = HookedSession(host, given.session_id or "", given.cwd or str(Path.cwd()), folders)
    if event == "SessionEnd" and given.reason in _SAME_PROCESS:
        session.give_way()
    if event == "SessionStart" and given.source in _SAME_PROCESS:
        session.take_over()
    if event == "SessionStart" and given.source in ("compact", "clear"):
        session.forget_reminders()
    log = session.log(given.transcript_path or "")
    try:
        if not session.gets_packets or given.agent_id:
            return ""
        session.require_readable()
        if event == "SessionStart":
            return session.start(resumed=given.source == "resume", compacted=given.source == "compact", log=log)
        if event != "UserPromptSubmit" or not given.prompt:
            return ""
        recalled = session.prompt(given.prompt, log) if may_recall(given.prompt) else ""
        return "\n\n".join(filter(None, (recalled, session.invitation(given.prompt, log))))
    finally:
        if session.learns and event != "UserPromptSubmit" and given.source != "compact":
            _start_worker(host, event, log, session)


def _parsed(fields: dict[str, object]) -> _Input:
    cleaned = {key: well_formed(each) if isinstance(each, str) else each for key, each in fields.items()}
    try:
        return msgspec.convert(cleaned, _Input)
    except msgspec.ValidationError as error:
        raise BadInput(f"its input has an unknown shape: {error}") from None


def _start_worker(host: str, event: str, log: str, session: HookedSession) -> None:
    """Go on learning in a process that outlives the hook, and holds none of the host's pipes."""
    import subprocess

    work = [event, log and str(Path(log).absolute()), session.cwd, session.vault, session.home]
    subprocess.Popen(
        [sys.executable, "-P", "-m", "dsh_memory", "hook", host, WORKER, *work],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0) | getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )
