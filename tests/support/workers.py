"""The processes that hooks leave behind to learn."""

from contextlib import suppress

import psutil


def workers(home):
    """Return those that are still at work in a home."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):  # Wine gives an OSError for a process that is just ending.
            if "--learn" in process.cmdline() and process.environ().get("USERPROFILE") == str(home):
                found.append(process)
    return found
