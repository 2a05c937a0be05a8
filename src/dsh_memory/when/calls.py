"""This module reads from a tool call, in any host's form, what a `when` can ask about."""

from . import errors
from .commands import Command, commands, from_cmd, name_of, program_of
from .first_look import PATH_KEYS, TEXT_KEYS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

SHELLS = frozenset("bash pwsh powershell shell shell_command exec_command local_shell run_shell_command".split())
WRITERS = frozenset("write edit multiedit write_file notebookedit notebook_edit apply_patch str_replace_editor".split())
STOPPED = "[memory-guard] This call was not run"  # A guard's reason begins so, and a log is searched for it.

_RULES = {"pwsh": "powershell", "powershell": "powershell", "cmd": "cmd"}
_CHANGES_FOLDER = ("cd", "chdir", "pushd", "set-location", "push-location")
_PATCH_MARKS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")


class Call:
    """A call has the commands that it runs, the files that it names, and its output if it has failed."""

    def __init__(self, line: str = "", *, powershell: bool = False, error: str | None = None) -> None:
        """Make the call of a shell line. `error` is its output if it has failed."""
        self.line = line
        self.commands: list[Command] = commands(line, powershell=powershell)
        self.read: list[str] = []  # The files of a tool other than a shell.
        self.written: list[str] = []
        self.error = error
        self.error_text = errors.searchable(error or "")
        self.cwd = self.top = ""  # Where it ran, and the top folder of that worktree. Paths count from these.

    def paths(self, *, only_written: bool) -> list[str]:
        """Return the paths that it may name. Those within the worktree count from its top."""
        found = [self._placed(path, self.cwd) for path in self.written + ([] if only_written else self.read)]
        folder = self.cwd
        for command in self.commands:
            operands = [each for each in command.arguments if each and each[0] != "-" and "\n" not in each]
            named = command.written + ([] if only_written else command.read + operands)
            found += [self._placed(path, folder) for path in named]
            if command.program.lower() in _CHANGES_FOLDER and operands:
                folder = _joined(folder, operands[0])
        return found

    def _placed(self, path: str, folder: str) -> str:
        whole, top = _joined(folder, path), _joined("", self.top or self.cwd).rstrip("/") + "/"
        return whole[len(top) :] if top != "/" and whole.lower().startswith(top.lower()) else whole


def shell_of(host: str, cwd: str, variables: "Mapping[str, str] | None" = None) -> str:
    """Return the rules by which a host's shell tool reads a line, whatever its name: "posix", "powershell" or "cmd".

    Each host chooses by its environment `variables`. A log does not have them, and then the host's default is returned.
    """
    get, is_windows = (variables or {}).get, cwd[1:2] == ":" or cwd.startswith(("\\\\", "//"))
    program = "sh"
    if host == "codex" and is_windows:
        program = "powershell"
    elif host == "opencode":
        program = get("SHELL") or ("powershell" if is_windows else "sh")
    elif host == "qwen-code" and is_windows:
        terminal = get("TERM", "")
        in_git_bash = get("MSYSTEM", "").startswith(("MINGW", "MSYS")) or "msys" in terminal or "cygwin" in terminal
        program = "sh" if in_git_bash else get("COMSPEC") or "cmd"
    return _RULES.get(name_of(program_of(program)).lower(), "posix")


def of_tool(tool: str, given: object, error: str | None = None, *, shell: str = "posix") -> Call:
    """Return the call that a tool's name and input make. `shell` is what `shell_of` says of its host."""
    name = tool.lower()
    fields = given if isinstance(given, dict) else {"command": given}
    text = next(filter(None, map(fields.get, TEXT_KEYS)), "")
    if name in SHELLS or name == "monitor":  # That tool runs a line too, but its result does not say how it ended.
        if isinstance(text, list):  # Codex gives a program and its arguments.
            text, shell = " ".join(_quoted(str(word)) for word in text), "posix"
        line, shell = text if isinstance(text, str) else "", _RULES.get(name, shell)
        call = Call(from_cmd(line) if shell == "cmd" else line, powershell=shell != "posix", error=error)
        call.line = line
        return call
    call = Call(error=error)
    paths = [path for key in PATH_KEYS if isinstance(path := fields.get(key), str) and path]
    if name == "apply_patch" and isinstance(text, str):
        paths += [line.partition(": ")[2].strip() for line in text.splitlines() if line.startswith(_PATCH_MARKS)]
    (call.written if name in WRITERS and text != "view" else call.read).extend(paths)
    return call


def _quoted(word: str) -> str:
    return word if word.replace("-", "").isalnum() else "'" + word.replace("'", "'\\''") + "'"


def _joined(folder: str, path: str) -> str:
    """Join two paths of any system, with forward slashes and without `.` and `..`."""
    path = path.replace("\\", "/")
    if folder and not (path.startswith(("/", "~")) or path[1:3] == ":/"):
        path = folder.replace("\\", "/") + "/" + path
    names: list[str] = []
    for name in path.split("/"):
        if name == ".." and names:
            names.pop()
        elif name not in ("", "."):
            names.append(name)
    return ("/" if path.startswith("/") else "") + "/".join(names)
