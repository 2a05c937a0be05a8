"""When a session gets a hand-off: after its compaction, and when its first prompt says to go on."""

import re
import threading
from contextlib import suppress
from pathlib import Path

from ..base.errors import Error
from ..language.signals import says_go_on
from ..language.terms import normalise
from ..sessions import latest
from ..sessions.archive import Archive
from ..sessions.session import Session
from ..vault.scope import Scope

_WAIT = 1.5  # Seconds that a hook can spare for archiving the end of a log.


def after_compaction(scope: Scope, session: Session, log: str) -> str:
    """Return the hand-off of a session's own work, or an empty text."""
    from ..learn.run import Run  # Slow to import, and most prompts have no use for it.
    from ..packets import hand_off

    def archive() -> None:
        with suppress(Error, OSError):  # The work at the end of the turn meets the same trouble, and reports it.
            Run(scope, None).archive(Path(log))

    # Compaction mostly comes in the middle of a turn, which the archive does not have yet.
    if log and scope.settings.mode == "on":
        thread = threading.Thread(target=archive, daemon=True)
        thread.start()
        thread.join(_WAIT)
    state = scope.settings.state_path
    # What a session does after moving to another project is archived as a part of its own.
    parts = (each for each in latest.sessions(state, scope.cwd) if each.session.part_of == session.key)
    own = (each for each in (*parts, Archive(state).record(session.key)) if each)
    record = next((each for each in own if each.project == scope.place.project), None)
    return hand_off.packet(scope, record) if record else ""


def on_prompt(scope: Scope, session_id: str, log: str, prompt: str) -> str:
    """Return the last session's hand-off if a prompt says to go on, and its own session has done nothing yet."""
    if not says_go_on(normalise(prompt)) or _has_replied(log):
        return ""
    from ..packets import hand_off, recent

    # The host that the prompt names comes first. A session in which nothing was done has no hand-off.
    named = re.findall("[a-z]+", normalise(prompt))
    records = sorted(
        recent.last_records(scope, session_id), key=lambda each: each.session.host.split("-")[0] not in named
    )
    return next(filter(None, (hand_off.packet(scope, record) for record in records)), "")


def _has_replied(log: str) -> bool:
    """Ask the log, since a turn that was interrupted has not been archived."""
    from ..hosts import discovery

    with suppress(Error, OSError):
        events = discovery.reader(Path(log)).events() if log else ()
        return any(event.role in ("assistant", "tool") for _, event in events)
    return False
