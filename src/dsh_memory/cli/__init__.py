"""The `dsh-memory` command."""

import io
import sys
from typing import Any

import click

from ..errors import Error
from ..text import printable
from . import changes, demo, hosts, learning, memories


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (Error, OSError) as error:
            raise click.ClickException(printable(str(error))) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="dsh-memory")
def cli() -> None:
    """Memory for coding agents in which every fact can show its evidence.

    Start with `dsh-memory demo`, then `dsh-memory setup dsh`.
    """


for module in (demo, hosts, learning, memories, changes):
    for command in vars(module).values():
        if isinstance(command, click.Command):
            cli.add_command(command)


def main() -> None:
    # A console that cannot show a character gets its escape, not a crash.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # On Windows click would expand `*` and `%NAME%` in what a person asks to be remembered.
    cli(prog_name="dsh-memory", windows_expand_args=False)
