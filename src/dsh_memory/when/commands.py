"""This module finds the simple commands that a shell line would run."""

from .shell import Phrase, Word, phrases

MAX_LINE = 200_000  # Characters. The rest of a longer line is not looked at.

_MAX_SHELLS = 4  # Within one another.
_KEYWORDS = frozenset("if then elif else while until do ! { } fi done esac".split())
_NOT_COMMANDS = frozenset("for case select function foreach [[".split())
_POSIX_SHELLS = frozenset("sh bash zsh dash ksh".split())
_POWERSHELLS = frozenset(("pwsh", "powershell"))
_ENDINGS = (".exe", ".cmd", ".bat")
# Programs that run the rest of their line, each with those of its flags that take a value.
_WRAPPERS = {
    "builtin": "",
    "command": "",
    "env": "-u -C",
    "exec": "-a",
    "nice": "-n",
    "nohup": "",
    "sudo": "-u -g",
    "time": "-f -o",
    "timeout": "-k -s",
    "xargs": "-I -L -P -d -n",
}


class Command:
    """A command is one program with its arguments."""

    def __init__(self, words: list[Word], variables: list[str], phrase: Phrase, powershell: bool) -> None:
        self.program = program_of(words[0].text) if words else ""  # Empty for a bare redirection.
        self.arguments = [word.text for word in words[1:]]
        self.unquoted = "".join(word.unquoted for word in words[1:])  # The arguments' characters outside quotes.
        self.variables = variables  # Each is NAME=value, and was set before the program or earlier in the line.
        self.read, self.written = phrase.read, phrase.written
        self.powershell = powershell

    def __repr__(self) -> str:
        return " ".join([*self.variables, self.program, *self.arguments])


def commands(line: str, *, powershell: bool = False) -> list[Command]:
    """Return the simple commands of a line, in order. A wrapper, such as `sudo`, comes before what it runs."""
    return _commands(line[:MAX_LINE], powershell, [], 0)


def from_cmd(line: str) -> str:
    """Return a line for Windows' cmd in a form that is read by PowerShell's rules."""
    from .cmd import as_powershell  # It needs `re`, for which no other line should wait.

    return as_powershell(line[:MAX_LINE])


def program_of(word: str) -> str:
    """Return a program as it is compared: with forward slashes, and without an ending such as `.exe`."""
    word = word.replace("\\", "/")
    return word[:-4].lower() if word.lower().endswith(_ENDINGS) else word


def name_of(program: str) -> str:
    """Return a program's name without its folder."""
    return program.rpartition("/")[2]


def is_variable(word: str) -> bool:
    name, equals, _ = word.partition("=")
    return bool(equals) and name.isidentifier()


def _commands(line: str, powershell: bool, inherited: list[str], depth: int) -> list[Command]:
    found: list[Command] = []
    exported = inherited
    for phrase in phrases(line, powershell=powershell):
        words, own = _after_assignment(phrase.words) if powershell else _after_variables(phrase.words)
        if words and words[0].text == "export":
            own += [word.text for word in words if is_variable(word.text)]
        if own and (not words or words[0].text == "export"):
            exported = [*exported[-100:], *own]
            own = []
        variables = [*exported, *own]
        if not words and phrase.written:
            found.append(Command([], variables, phrase, powershell))
        for _ in _WRAPPERS:  # No real line has more wrappers in a row than there are kinds.
            if not words or words[0].text in _NOT_COMMANDS:
                break
            found.append(command := Command(words, variables, phrase, powershell))
            if depth < _MAX_SHELLS and (script := _script(command)):
                found += _commands(script[0], script[1], variables, depth + 1)
            words, own = _after_variables(_wrapped(command, words[1:]))
            variables = [*variables, *own]
    return found


def _after_variables(words: list[Word]) -> tuple[list[Word], list[str]]:
    """Return the words from the program on, and the variables that stand before it."""
    start = 0
    while start < len(words) and (words[start].text in _KEYWORDS or is_variable(words[start].text)):
        start += 1
    return words[start:], [word.text for word in words[:start] if is_variable(word.text)]


def _after_assignment(words: list[Word]) -> tuple[list[Word], list[str]]:
    """Do the same for PowerShell, in which `$env:NAME = 'x'` sets a variable and `$name = npm ls` runs a command."""
    if not words or not words[0].unquoted.startswith("$"):
        return words, []
    if words[0].text.lower().startswith("$env:"):
        variable = "".join(word.text for word in words)[5:]
        return [], [variable] if is_variable(variable) else []
    runs = len(words) > 2 and words[1].text == "=" and words[2].unquoted[:1].isalpha()
    return words[2:] if runs else [], []


def _wrapped(command: Command, rest: list[Word]) -> list[Word]:
    """Return the words of what a wrapper runs, or none if the command is not a wrapper."""
    name = name_of(command.program)
    if name not in _WRAPPERS or (name == "command" and command.arguments[:1] in (["-v"], ["-V"])):
        return []
    start = 0
    while start < len(rest) and rest[start].text.startswith("-"):
        start += 2 if rest[start].text in _WRAPPERS[name].split() else 1
    return rest[start + 1 :] if name == "timeout" else rest[start:]


def _script(command: Command) -> tuple[str, bool] | None:
    """Return the line that a command hands to a shell, and whether that shell reads it as PowerShell does."""
    name, arguments = name_of(command.program).lower(), command.arguments
    if name == "eval":
        return " ".join(arguments), False
    for place, argument in enumerate(arguments[:-1]):
        if name in _POSIX_SHELLS and argument.startswith("-") and argument[1:].isalpha() and "c" in argument:
            return arguments[place + 1], False
        if name in _POSIX_SHELLS and argument.endswith(".sh"):  # The flags that follow are the script's own.
            break
        if name in _POWERSHELLS and argument.lower() in ("-c", "-command"):
            return " ".join(arguments[place + 1 :]), True
        if name == "cmd" and argument.lower() in ("/c", "//c", "/k"):  # Git Bash needs the slash doubled.
            return from_cmd(" ".join(arguments[place + 1 :])), True
    return None
