"""A `When` describes the tool calls at which a memory is given. It is data: nothing in it is run or compiled."""

from msgspec import Struct

from ..base.text import one_line

MAX_PART = 300  # Characters.
MAX_WORDS = 20  # In each list.


class When(Struct, frozen=True, rename="camel", omit_defaults=True, forbid_unknown_fields=True):
    """All the parts that are given must hold. Making one that cannot match raises ValueError, which says why."""

    # A program, then its subcommands and flags: `python`, `git push --force`, `python -m pytest`. A word after a flag
    # is that flag's value. In any word, `*` stands for any characters.
    command: str = ""
    having: tuple[str, ...] = ()  # Words, flags or variables (`NAME=`) that the command must also have, anywhere.
    unquoted: str = ""  # One of these characters must stand outside quotes in the command's arguments.
    unless: tuple[str, ...] = ()  # Words, flags or variables (`NAME=`), any of which marks a form that passes.
    unless_after: tuple[str, ...] = ()  # Shapes such as `cd web`, any of which excuses the rest of its line.
    path: str = ""  # A file, folder or glob that the call names, as in .gitignore.
    writing: bool = False  # The path counts only where a tool or a redirection writes to it.
    error: str = ""  # Words in the output of a call that failed, literal or as `errors.comparable` gives them.

    def __post_init__(self) -> None:
        lists = self.having, self.unless, self.unless_after
        texts = [self.command, self.unquoted, self.path, self.error, *(word for each in lists for word in each)]
        if not (self.command.strip() or self.path.strip() or self.error.strip()):
            raise ValueError("a `when` needs a command, a path or an error")
        if max(map(len, texts)) > MAX_PART or max(map(len, lists)) > MAX_WORDS:
            raise ValueError(f"each part of a `when` may have {MAX_PART} characters, and each list {MAX_WORDS} words")
        if not self.command and (any(lists) or self.unquoted):
            raise ValueError("`having`, `unquoted`, `unless` and `unlessAfter` need a command")
        if self.writing and not self.path:
            raise ValueError("`writing` needs a path")
        for shape in filter(None, (self.command, *self.unless_after)):
            _check_shape(shape)

    def in_words(self) -> str:
        """Describe the occasion so that it can follow the word "when"."""
        runs = "any command runs" if self.command == "*" else f"a command runs {_listed((self.command,))}"
        parts = [runs] if self.command else []
        if self.having:
            parts[0] += f" with {_listed(self.having, 'and')}"
        if self.unquoted:
            parts[0] += f" with an unquoted {_listed(tuple(self.unquoted))}"
        if self.unless:
            parts[0] += f" without {_listed(self.unless)}"
        if self.unless_after:
            parts[0] += f" and not after {_listed(self.unless_after)}"
        if self.path:
            parts.append(f"a call {'writes' if self.writing else 'names'} {_listed((self.path,))}")
        if self.error:
            parts.append(f"a call fails with {_listed((self.error,))}")
        return " and ".join(parts)


def _check_shape(shape: str) -> None:
    from .commands import commands, is_variable  # Most stores have no reminder, and need not wait for these.
    from .match import words_of

    words = words_of(shape)
    if not words or words[0].startswith("-") or is_variable(words[0]) or not commands(shape):
        raise ValueError(f"the command of a `when` begins with a program, and {one_line(shape, 80)!r} does not")
    if any(word in ("&&", "||", "|", ";", ">", ">>") for word in shape.split()):
        raise ValueError(f"the command of a `when` is a single one, and {one_line(shape, 80)!r} is a chain")


def _listed(words: tuple[str, ...], joiner: str = "or") -> str:
    return f" {joiner} ".join(f"`{one_line(word) or chr(39) * 2}`" for word in words)
