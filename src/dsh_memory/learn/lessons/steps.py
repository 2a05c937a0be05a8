"""This module cuts a shell line into steps, and says what sort of thing each one does."""

import re
from functools import cache, cached_property
from itertools import takewhile

from ...language.lexicon import Lexicon
from ...when.commands import is_variable, name_of, program_of
from ...when.shell import Phrase, Word, phrases

LEXICON = Lexicon("lessons.toml")

MAX_STEPS = 30

_KEYWORDS = frozenset("if then elif else while until do ! { } fi done time".split())
_NOWHERE = ("/dev/null", "$null", "nul")
_GIT_SHOWS = frozenset("status diff log show branch remote rev-parse ls-files blame grep tag config".split())


class Step:
    """A step is one program with its arguments, and what the line did before it."""

    def __init__(self, words: list[Word], phrase: Phrase, variables: list[str], folder: str) -> None:
        self.words = [_plain(word) for word in words]
        self.sources = [word.source for word in words]
        self.unquoted = [word.unquoted for word in words]
        self.program = program_of(self.words[0])
        self.name = name_of(self.program).lower()
        self.variables = variables  # Each is NAME=value.
        self.folder = folder  # Where a `cd` of the same line has led.
        self.ending = phrase.ending
        self.writes = any(path.lower() not in _NOWHERE for path in phrase.written)
        self.is_filter = False  # Whether it reads from a pipe.
        self.is_hidden = False  # Whether the line can pass although this fails.

    @cached_property
    def text(self) -> str:
        return " ".join(self.sources)

    @cached_property
    def operands(self) -> list[str]:
        return [word for word in self.words[1:] if not is_flag(word)]

    @cached_property
    def flags(self) -> list[str]:
        return [word for word in self.words[1:] if is_flag(word)]

    @cached_property
    def subcommands(self) -> list[str]:
        """The names that directly follow its program, as in `gh pr diff` or `python -m pytest`."""
        words = [] if self.shows or self.moves or self.name in listed("changing files") else self.words[1:4]
        return [*takewhile(is_name, words[words[:1] == ["-m"] :])]

    @cached_property
    def settings(self) -> list[str]:
        """Its variables, without those that change only how much is printed."""
        return [each for each in self.variables if not LEXICON["loudness variable"].search(each)]

    @cached_property
    def job(self) -> list[str]:
        """Its operands in a form that does not depend on the folder, or on the program that passes them on."""
        named = (leaf(word) for word in self.operands if word not in listed("passing on"))
        return ["install" if word in listed("installing") else word for word in named]

    @property
    def moves(self) -> bool:
        return self.name in listed("changing folder")

    @cached_property
    def is_probe(self) -> bool:
        return bool(LEXICON["probe"].search(" ".join(self.words[:6])))

    @property
    def is_idle(self) -> bool:
        return self.name in listed("idle") or self.is_probe

    @property
    def shows(self) -> bool:
        if self.name == "sed":
            return not self.edits
        return self.name in listed("showing")

    @cached_property
    def edits(self) -> bool:
        """Whether it changes the files that a later command works on."""
        if self.name in ("sed", "gsed", "perl"):
            return any(re.match(r"-p?i|--in-place", flag) for flag in self.flags)
        if self.name == "git":
            return _GIT_SHOWS.isdisjoint(self.operands[:2]) and "submodule" not in self.operands
        is_redirected = self.writes and self.name in ("cat", "echo", "printf")
        is_mending = not {"--fix", "--write", "fmt", "format"}.isdisjoint(self.words[1:])
        return is_redirected or is_mending or self.name in listed("changing files")

    @property
    def prepares(self) -> bool:
        is_other = self.edits or self.shows or self.is_idle or self.moves
        return not is_other and bool(LEXICON["preparing"].search(self.text))

    @property
    def is_script(self) -> bool:
        """Whether it runs a file of the project, which may do anything."""
        is_shell = self.name in ("sh", "bash", "zsh")
        return not self.is_idle and (self.program.startswith("./") or self.name.endswith((".sh", ".ps1")) or is_shell)

    @property
    def changes_path(self) -> bool:
        """Whether it may change which program a name stands for."""
        sets_path = any(each.upper().startswith("PATH=") for each in self.variables)
        return sets_path or self.name in ("source", ".", "eval") or "activate" in self.text.lower()

    @property
    def works(self) -> bool:
        """Whether it is what a line is run for."""
        return not (self.moves or self.is_idle or self.is_filter)


def steps_of(line: str, *, powershell: bool = False) -> list[Step]:
    """Return the steps of a line, without those that only give another its arguments."""
    found: list[Step] = []
    exported: list[str] = []
    folder = ""
    for phrase in [each for each in phrases(line, powershell=powershell) if not each.is_substituted][:MAX_STEPS]:
        words = [*phrase.words]
        own: list[str] = []
        if words and words[0].source.lower().startswith("$env:"):
            exported = [*exported, "".join(word.text for word in words)[5:]]
            continue
        while words and (words[0].text in (*_KEYWORDS, "export", "env") or is_variable(words[0].text)):
            if [word.text for word in words[:2]] == ["env", "-u"]:
                break  # It takes a variable away, and so counts as a wrapper.
            word = words.pop(0).text
            own += [word] if is_variable(word) else []
        if len(words) > 1 and words[0].text == "command" and not is_flag(words[1].text):
            del words[0]  # It runs what follows. With a flag it only asks about that.
        if not words or not words[0].text:
            exported = exported + own
            continue
        step = Step(words, phrase, exported + own, folder)
        step.is_filter = bool(found) and found[-1].ending == "|"
        if step.moves and step.operands:
            folder = step.operands[-1]
        found.append(step)
    is_hidden = bool(found) and found[-1].ending == "&"
    for step in reversed(found):
        is_hidden = step.is_hidden = is_hidden or (step is not found[-1] and step.ending != "&&")
    return found


def common_start(steps: list[Step]) -> list[str]:
    """Return the subcommands that all of some steps have."""
    shared = takewhile(lambda words: len({*words}) == 1, zip(*(step.subcommands for step in steps), strict=False))
    words = [each[0] for each in shared][:2]
    return ["-m", *words[:1]] if words and steps[0].words[1] == "-m" else words


@cache
def listed(name: str) -> frozenset[str]:
    return frozenset(LEXICON.words[name])


def spelled(variable: str) -> str:
    """Return NAME=value with the quotes that a value of several words needs."""
    name, _, value = variable.partition("=")
    return f'{name}="{value}"' if " " in value and not value.startswith("$(") else variable


def is_flag(word: str) -> bool:
    return word.startswith("-") and len(word) > 1


def is_path(word: str) -> bool:
    return bool(re.search(r"[/\\]|(?<!\.)\.[A-Za-z]\w{0,4}$|^\.+$", word)) and "\n" not in word and "://" not in word


def is_name(word: str) -> bool:
    """Tell whether a word could be a subcommand, a script or a module."""
    return bool(re.fullmatch(r"[A-Za-z][\w:-]{0,39}", word))


def leaf(word: str) -> str:
    """Return the last name of a path, and any other word as it is."""
    return re.split(r"[/\\]", word.rstrip("/\\"))[-1] if is_path(word) else word


def bare(path: str) -> str:
    """Return a path without the marks at its ends that do not change its meaning."""
    return path.removeprefix("./").removeprefix(".\\").rstrip("/\\")


def root_of(path: str) -> str:
    """Return the first name of a relative path, and all of any other."""
    return re.split(r"[/\\]", bare(path))[0] if re.match(r"[\w.-]{3}|\./", path) else bare(path)


def _plain(word: Word) -> str:
    """Return a word without its quotes. A shell drops the backslashes of a Windows path, but they were meant."""
    return word.source.strip("'\"") if re.search(r"^[\w.:\"']*\\\w", word.source) else word.text
