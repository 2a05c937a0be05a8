"""Real processes that write to the store, and die or fail at a chosen step on the disk.

Run as a script, this serves one JSON request to a line. Each is carried out in a fork, which saves the start-up time.
"""

import errno
import gc
import importlib
import json
import os
import signal
import subprocess
import sys
import traceback
from pathlib import Path

FINISHED, REFUSED, KILLED = 0, 1, 9
_UNUSED = {"semantic", "serve", "web"}  # No writer here needs these folders, and they are slow to import.


class Writers:
    def __init__(self, *modules):
        """The `modules` are imported ahead, besides those that every writer needs."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self._server = subprocess.Popen([sys.executable, __file__, *modules], encoding="utf-8", **pipes)

    def start(self, *commands, step=-1, fault="kill", log=None, output=None, prelude=""):
        """Returns the pid. The number of each command that succeeded is added to the file `log`.

        What the commands print goes to the file `output`. The Python code `prelude` is run before them.
        """
        request = {"commands": [[*map(str, each)] for each in commands], "step": step, "fault": fault}
        request |= {"output": output and str(output), "prelude": prelude}
        print(json.dumps(request | {"log": log and str(log)}), file=self._server.stdin, flush=True)
        pid = int(self._server.stdout.readline())
        assert pid > 1  # It may be sent a signal.
        return pid

    def wait(self):
        return abs(int(self._server.stdout.readline()))

    def run(self, *commands, **how):
        self.start(*commands, **how)
        return self.wait()

    def close(self):
        self._server.communicate()


def _sabotage(step, fault):
    """A step is any call that changes the disk. An append is two: it can be cut in the middle."""
    left = step

    def strike(can_fail=True):
        nonlocal left
        left -= 1
        if left == -1 and fault == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        if left < 0 and fault == "full" and can_fail:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def hook(event, args):
        if event == "open" and isinstance(args[2], int) and args[2] & (os.O_WRONLY | os.O_RDWR):
            strike()
        elif event in ("os.rename", "os.remove", "os.rmdir", "os.mkdir", "os.truncate"):
            strike(can_fail=event == "os.mkdir")

    from dsh_memory.base import files

    append, fsync = files.append, os.fsync

    def torn(path, data, **how):
        append(path, data[: len(data) // 2], **how)
        append(path, data[len(data) // 2 :], **how)

    def synced(handle):
        strike()
        fsync(handle)

    files.append, os.fsync = torn, synced
    sys.addaudithook(hook)


def _write(commands, step, fault, log, output, prelude):
    from dsh_memory.cli import cli

    acknowledged = os.open(log or os.devnull, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    sys.stdout = sys.stderr = Path(output or os.devnull).open("w", 1, encoding="utf-8")  # noqa: SIM115
    exec(prelude, {})
    if step >= 0:
        _sabotage(step, fault)
    for number, command in enumerate(commands):
        try:
            cli(command)
        except SystemExit as stop:
            if stop.code:
                return REFUSED
        os.write(acknowledged, b"%d\n" % number)
    return FINISHED


def _import_ahead():
    """Import what commands import late, which each of thousands of forks would otherwise do again."""
    import dsh_memory

    root = Path(dsh_memory.__file__).parent
    paths = (path.relative_to(root).with_suffix("").parts for path in sorted(root.rglob("[!_]*.py")))
    ours = [".".join(("dsh_memory", *parts)) for parts in paths if not _UNUSED.intersection(parts)]
    for name in ("encodings.utf_8_sig", "filelock", "markdown_it", "zstandard", *ours, *sys.argv[1:]):
        importlib.import_module(name)


def _serve():
    from dsh_memory.cli import cli

    for name in cli.list_commands(None):
        cli.get_command(None, name)
    _import_ahead()
    # A file of bytecode would count as a step.
    sys.dont_write_bytecode = True
    # Otherwise each fork's first collection would touch, and so copy, all of this process's memory.
    gc.freeze()
    for line in sys.stdin:
        if not (pid := os.fork()):
            code = 99
            try:
                code = _write(**json.loads(line))
            except Exception:  # noqa: BLE001
                traceback.print_exc()
            finally:
                os._exit(code)
        print(pid, flush=True)
        print(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), flush=True)


if __name__ == "__main__":
    _serve()
