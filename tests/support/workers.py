"""The processes that hooks leave behind to learn."""

from contextlib import suppress

import psutil


def workers(home):
    """Return those that are still at work in a home."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):  # Wine gives an OSError for a process that is just ending.
            is_worker = "python" in process.name().lower() and "--learn" in process.cmdline()
            if is_worker and process.environ().get("USERPROFILE") == str(home):
                found.append(process)
    return found
