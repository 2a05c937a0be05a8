"""The `dsh-memory` command."""

import importlib
from collections.abc import Iterable, Mapping
from typing import Any

import click

from .. import Error
from . import streams
from .help import WholeHelp

# The commands under each heading of the help, and the module of each. A module is imported only when one of its
# commands is wanted, so that `recall` does not pay for `learn`.
GROUPS = {
    "Every day": {
        "status": "hosts",
        "recall": "recalling",
        "remember": "edits",
        "inbox": "changes",
        "list": "memories",
        "undo": "changes",
        "ui": "ui",
    },
    "Getting started": {"demo": "demo", "setup": "hosts", "learn": "learning", "project": "hosts"},
    "One memory": {
        "show": "memories",
        "expand": "memories",
        "edit": "edits",
        "pin": "edits",
        "move": "edits",
        "delete": "erasing",
    },
    "Changes": {"approve": "changes", "reject": "changes", "history": "changes", "write": "writing", "rule": "writing"},
    "Looking back": {
        "review": "reviewing",
        "impact": "reviewing",
        "ledger": "reviewing",
        "dispatch": "dispatching",
        "session": "learning",
        "distill-log": "learning",
    },
    "Checking the store": {
        "bootstrap": "bootstrap",
        "gate": "checking",
        "govern": "checking",
        "lock": "by_hand",
        "probe": "by_hand",
    },
    "Your data": {"sync": "transfer", "import": "transfer", "export": "transfer", "purge": "erasing"},
    "For agents to run": {"mcp": "serving", "hook": "serving", "bridge": "serving"},
}
_MODULES = {name: module for commands in GROUPS.values() for name, module in commands.items()}


class _Commands(WholeHelp):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*_MODULES]

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        if name not in _MODULES:
            return None
        values = vars(importlib.import_module(f".{_MODULES[name]}", __name__)).values()
        return next(each for each in values if isinstance(each, click.Command) and each.name == name)

    def headings(self, ctx: click.Context) -> Mapping[str, Iterable[str]]:
        return GROUPS

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (Error, OSError) as error:
            from ..render.text import error_text, printable

            raise click.ClickException(printable(error_text(error))) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="dsh-memory")
def cli() -> None:
    """Memory for coding agents in which every fact can show its evidence.

    Start with `dsh-memory demo`, then `dsh-memory setup`.
    """


def main() -> None:
    streams.prepare()
    # On Windows click would expand `*` and `%NAME%` in what a person asks to be remembered.
    cli(prog_name="dsh-memory", windows_expand_args=False)
