"""Write docs/commands.md from the commands' own help. A test fails when that page is out of date."""

import inspect
from collections.abc import Iterator
from pathlib import Path

import click

from dsh_memory.cli import GROUPS, cli
from dsh_memory.cli.shared import store_options

PAGE = Path(__file__).parents[1] / "docs" / "commands.md"
SHARED = click.command()(store_options(lambda: None))
OPENING = """# Commands

<!-- Made by scripts/command_reference.py from the commands' own help. Change the help, not this page. -->

Data goes to stdout; progress, warnings and errors go to stderr. The exit code is 0 for success, 1 for a refusal or a
failure, and 2 for bad usage. JSON may gain keys, and is escaped to ASCII unless stdout is UTF-8.

Every command that works on a store takes these options, after its name:
"""


def options(command: click.Command, *, leave_out: list[tuple[str, str]]) -> list[tuple[str, str]]:
    context = click.Context(command, **cli.context_settings)
    records = (each.get_help_record(context) for each in command.params if isinstance(each, click.Option))
    return [each for each in records if each and each not in leave_out]


def table(rows: list[tuple[str, str]]) -> str:
    cells = [(f"`{flag}`".replace("|", "\\|"), " ".join(text.split())) for flag, text in rows]
    return "\n".join(["| Option | Meaning |", "|---|---|", *(f"| {flag} | {text} |" for flag, text in cells)])


def described(name: str, command: click.Command) -> Iterator[str]:
    """Yield the paragraphs about a command, and then those about its subcommands."""
    context = click.Context(command, **cli.context_settings)
    pieces = (each for each in command.collect_usage_pieces(context) if each != "[OPTIONS]")
    arguments = [
        each.replace("[[", "[").replace("]]", "]") for each in pieces
    ]  # Click 8.2 doubles a choice's brackets.
    yield f"### `{' '.join([name, *arguments])}`"
    for paragraph in inspect.cleandoc(command.help or "").split("\n\n"):
        yield f"```{paragraph[1:]}\n```" if paragraph.startswith("\b") else paragraph
    if rows := options(command, leave_out=options(SHARED, leave_out=[])):
        yield table(rows)
    if command.epilog:
        yield f"```\n{command.epilog}\n```"
    if isinstance(command, click.Group):
        for subcommand, each in command.commands.items():
            yield from described(f"{name} {subcommand}", each)


def page() -> str:
    paragraphs = [OPENING.rstrip(), table(options(SHARED, leave_out=[]))]
    for heading, names in GROUPS.items():
        paragraphs.append(f"## {heading}")
        for name in names:
            if not (command := cli.get_command(None, name)).hidden:
                paragraphs += described(name, command)
    return "\n\n".join(paragraphs) + "\n"


if __name__ == "__main__":
    PAGE.write_bytes(page().encode())
