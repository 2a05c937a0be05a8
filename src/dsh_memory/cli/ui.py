"""The command that opens the local page."""

import sys
import threading
import webbrowser

import click

from ..vault.scope import Scope
from .shared import output, scoped, tell


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="[default: any that is free]")
@scoped
def ui(scope: Scope, port: int, as_json: bool) -> None:
    """Open a local page to see, check and approve what is remembered."""
    show(scope, port, as_json)


def show(scope: Scope, port: int, as_json: bool) -> None:
    from ..web.app import serve

    def announce(address: str) -> None:
        output(as_json, {"url": address}, address)
        tell("Whoever has this address can read and change your memory. Stop with Ctrl+C.")
        if sys.stdout.isatty():
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()

    serve(scope, port, announce)
