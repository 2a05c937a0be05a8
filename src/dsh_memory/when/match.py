"""This module tells whether a tool call is the occasion that a `When` describes."""

from . import errors, globs
from .calls import Call
from .commands import Command, is_variable, name_of, program_of
from .shell import phrases

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .when import When

# A program in one of these is the one that its bare name means. One in `.venv/bin` is another.
_SYSTEM_FOLDERS = ("/bin/", "/usr/bin/", "/usr/local/bin/", "/opt/homebrew/bin/")
_MAX_CLUSTER = 3  # `-rf` is two flags, but `-cover` is one.
# These have no long flag with one dash, so any number of letters may stand together.
_CLUSTERING = frozenset("chmod chown cp curl git grep ln ls mv rm rsync tar".split())
_WITH_MESSAGE = frozenset(("commit", "merge", "stash", "tag"))  # The subcommands of git whose `-m` takes a text.


def matches(when: "When", call: Call) -> bool:
    """Tell whether a call has all that a `when` asks for. Only a call that has failed has an error."""
    if when.error and not errors.occurs(when.error, call.error_text):
        return False
    if when.command and matching_command(when, call.commands) is None:
        return False
    if when.path and not any(globs.covers(when.path, path) for path in call.paths(only_written=when.writing)):
        return False
    return bool(when.command or when.path or when.error)


def matching_command(when: "When", commands: list[Command]) -> Command | None:
    """Return the first of a line's commands that has the shape that a `when` asks for."""
    shape, excuses = words_of(when.command), [*map(words_of, when.unless_after)]
    for command in commands:
        if (
            _has_shape(command, shape)
            and all(_has(command, word) for word in when.having)
            and not any(_has(command, word) for word in when.unless)
            and (not when.unquoted or any(char in command.unquoted for char in when.unquoted))
        ):
            return command
        if any(_has_shape(command, excuse) for excuse in excuses):
            break
    return None


def words_of(shape: str) -> list[str]:
    """Return the words of a shape. Quotes keep a word together, and a backslash is an ordinary character."""
    if not any(quote in shape for quote in "'\""):
        return shape.split()
    return [word.text for phrase in phrases(shape, powershell=True) for word in phrase.words]


def _has_shape(command: Command, shape: list[str]) -> bool:
    """Tell whether a command has a shape's program, then its subcommands in order, and its flags anywhere."""
    if not shape or not _is_program(command, shape[0]):
        return False
    subcommands = []
    for before, word in zip(shape, shape[1:], strict=False):  # noqa: RUF007  A hook has no time for itertools.
        if _is_flag(word):
            if not _has_flag(command, word):
                return False
        elif _may_take_value(before):
            if not _has_value(command, before, word):
                return False
        else:
            subcommands.append(word)
    for before, argument in zip(["", *command.arguments], command.arguments, strict=False):
        if not subcommands:
            break
        if _fits(command, subcommands[0], argument):
            del subcommands[0]
        elif not (_is_flag(argument) or _may_take_value(before)):  # `git -C app push` is a push, `git stash push` not.
            return False
    return not subcommands


def _is_program(command: Command, wanted: str) -> bool:
    program, wanted = command.program, program_of(wanted)
    if command.powershell:
        program, wanted = program.lower(), wanted.lower()
    if "/" not in wanted and program.removesuffix(name_of(program)) in _SYSTEM_FOLDERS:
        program = name_of(program)
    if "/" in wanted.removeprefix("./"):  # `./gradlew` is not `gradlew`, but `./bin/test` is `bin/test`.
        program, wanted = program.removeprefix("./"), wanted.removeprefix("./")
    return bool(program) and globs.fits(wanted, program)


def _has(command: Command, word: str) -> bool:
    """Tell whether a command has a flag, a variable (`NAME=` for any value) or another word, anywhere."""
    if _is_flag(word):
        return _has_flag(command, word)
    if is_variable(word):
        pattern = f"{word}*" if word.endswith("=") else word
        return any(_fits(command, pattern, each) for each in command.variables + command.arguments)
    return any(_fits(command, word, each) for each in (command.program, *command.arguments))


def _has_flag(command: Command, flag: str) -> bool:
    flags = _flags(command)
    if any(_fits(command, flag, each) or _fits(command, flag, each.partition("=")[0]) for each in flags):
        return True
    name, _, value = flag.partition("=")
    if value:
        return _has_value(command, name, value)
    letters = {letter for each in flags if _is_cluster(command, each) for letter in each}
    return _is_cluster(command, flag) and {*flag} <= letters


def _flags(command: Command) -> list[str]:
    """Return a command's flags. A message for git is none, even if it reads like one."""
    if name_of(command.program) != "git" or _WITH_MESSAGE.isdisjoint(command.arguments):
        return [each for each in command.arguments if _is_flag(each)]
    flags = []
    arguments = iter(command.arguments)
    for argument in filter(_is_flag, arguments):
        start, letter, message = argument.partition("m")
        is_short = bool(letter) and _is_cluster(command, start + letter)
        flags.append(start + letter if is_short else argument)
        if argument == "--message" or (is_short and not message):
            next(arguments, None)
    return flags


def _has_value(command: Command, flag: str, value: str) -> bool:
    for before, argument in zip(["", *command.arguments], command.arguments, strict=False):
        # The letters of `rm -rf build` may come in any order, and `_has_flag` looks for each.
        is_after_flag = _fits(command, flag, before) or (
            _is_cluster(command, flag) and _is_cluster(command, before) and before[-1] in flag
        )
        if _fits(command, f"{flag}={value}", argument) or (is_after_flag and _fits(command, value, argument)):
            return True
    return False


def _fits(command: Command, pattern: str, word: str) -> bool:
    if command.powershell:
        pattern, word = pattern.lower().replace("\\", "/"), word.lower().replace("\\", "/")
    return globs.fits(pattern.removeprefix("./").rstrip("/"), word.removeprefix("./").rstrip("/"))


def _is_flag(word: str) -> bool:
    return word.startswith("-") and len(word) > 1


def _may_take_value(word: str) -> bool:
    return _is_flag(word) and "=" not in word


def _is_cluster(command: Command, word: str) -> bool:
    # In PowerShell `rm` and `ls` are other programs, with flags such as `-Force`.
    has_no_limit = name_of(command.program) in _CLUSTERING and (command.program == "git" or not command.powershell)
    return _is_flag(word) and word[1:].isalpha() and (has_no_limit or len(word) <= _MAX_CLUSTER + 1)
