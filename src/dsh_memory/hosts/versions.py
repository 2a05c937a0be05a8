"""This module finds out whether a host is older than what we need."""

import os
import re
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from ..base import files, programs
from ..base.settings import dsh_home
from ..base.text import now
from ..state import kinds
from ..state.stamps import Stamp, stamp_of
from .host import Host

_WAIT = 10  # Seconds.
# A launcher may stay as it is while the program behind it is updated, so an answer that is not good is not kept long.
_DOUBTED_FOR = 3_600_000


class _Answer(Struct):
    stamp: Stamp
    version: str  # It is empty if the program did not say.
    at: int


def too_old(host: Host, *, keep: bool = True) -> list[str]:
    """Say so if the host on the PATH is too old. It is started only if it has changed since it was last asked."""
    program = programs.find(host.program) or programs.find(host.program, [str(Path(sys.executable).parent)])
    if not (program and (stamp := stamp_of(Path(program).resolve()))):
        return []
    path = kinds.VERSIONS.on_this_machine()
    answers = files.read_cache(path, dict[str, _Answer]) or {}
    known = answers.get(host.name)
    if not (known and known.stamp == stamp and (_suffices(known, host) or now() - known.at < _DOUBTED_FOR)):
        known = answers[host.name] = _Answer(stamp, _ask(program), now())
        if keep:
            with suppress(OSError):
                files.write_cache(path, answers)
    if not known.version or _suffices(known, host):
        return []
    return [f"{host.title} {known.version} is older than dsh-memory supports; update it to {host.oldest} or later"]


def _suffices(answer: _Answer, host: Host) -> bool:
    return _numbers(answer.version) >= _numbers(host.oldest)


def _numbers(version: str) -> list[int]:
    return [*map(int, re.findall(r"\d+", version))]


def _ask(program: str) -> str:
    # With a pipe, a child that the program leaves behind would keep us waiting beyond the timeout.
    with suppress(OSError, subprocess.SubprocessError), tempfile.TemporaryFile() as output:
        subprocess.run(
            [program, "--version"],
            env={**os.environ, "DSH_HOME": str(dsh_home())},  # The `dsh` from PyPI does nothing without it.
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.DEVNULL,
            timeout=_WAIT,
            check=True,
        )
        output.seek(0)
        found = re.search(rb"\d{1,9}\.\d{1,9}\.\d{1,9}", output.read(1000))
        if found and found[0] != b"0.0.0":  # That is a build from source.
            return found[0].decode()
    return ""
