"""This module tells a session at Qwen Code's terminal from one that a script or an editor ran.

The logs of the two look alike. But only the terminal interface leaves a status file beside the log, and only it keeps
a history of what was typed, for the arrow keys.
"""

import hashlib
import re
from contextlib import suppress
from pathlib import Path


def was_at_terminal(log: Path, cwd: str) -> bool:
    project = hashlib.sha256((cwd.lower() if re.match(r"[A-Za-z]:|\\\\", cwd) else cwd).encode(errors="replace"))
    projects = next((folder for folder in log.parents if folder.name == "projects"), log.parent)
    with suppress(OSError):
        if log.with_suffix(".runtime.json").exists():
            return True
        history = (projects.parent / "tmp" / project.hexdigest() / "logs.json").read_bytes()
        return bool(re.search(rb'"sessionId":\s*"%b"' % re.escape(log.stem.encode()), history))
    return False
