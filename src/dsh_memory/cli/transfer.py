"""Commands by which a person takes their memory elsewhere, or brings it in."""

import json
from pathlib import Path
from typing import BinaryIO

import click

from ..api import transfer
from ..api.store import Store
from ..render import transfer as view
from ..render.data import as_data
from ..render.text import count
from .shared import output, tell, with_store


@click.command(epilog="JSON: {remote, pulled, pushed, proposed, skipped, erased}")
@click.option("--remote", metavar="URL", help="A git repository; it is remembered. [default: the vault's origin]")
@click.option("--allow", multiple=True, metavar="FILE", help="Push this file though it seems to hold a secret.")
@with_store
def sync(store: Store, remote: str | None, allow: tuple[str, ...], as_json: bool) -> None:
    """Merge with your other machines, through git.

    Example: dsh-memory sync --remote git@example.org:me/memory.git
    """
    done = transfer.sync(store, remote, allow)
    for reason in done.skipped:
        tell(f"Not synced: {reason}")
    output(as_json, done, view.synced(done))


@click.command("import", epilog="JSON: {proposed, known, skipped}")
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(exists=True, path_type=Path))
@with_store
def import_facts(store: Store, paths: tuple[Path, ...], as_json: bool) -> None:
    """Propose the facts in Markdown files, Cursor's .mdc rules or an export.

    Without a PATH it reads Claude Code's own memory of this project.
    """
    done = transfer.bring_in(store, paths)
    for reason in done.skipped:
        tell(f"Skipped {reason}")
    then = " See `dsh-memory inbox`; `dsh-memory approve --all` takes every one." if done.proposed else ""
    output(as_json, done, f"Proposed {count(len(done.proposed), 'fact')}; {done.known:,} known already.{then}")


@click.command(epilog="JSON: [{name, description, type, body, citations}]")
@click.option("--all-projects", is_flag=True, help="Every project but other private ones.")
@click.option("--output", "-o", "file", type=click.File("wb", lazy=True), help="Write it to this file, as UTF-8.")
@with_store
def export(store: Store, all_projects: bool, file: BinaryIO | None, as_json: bool) -> None:
    """Print the current facts as text for an AGENTS.md, or as JSON.

    In Windows PowerShell use --output, since `>` changes the encoding.
    """
    facts = transfer.export(store, all_projects=all_projects)
    if file is None:
        output(as_json, facts, view.markdown(facts))
        return
    text = json.dumps(as_data(facts), ensure_ascii=False, indent=2) if as_json else view.markdown(facts)
    data = f"{text}\n".encode()
    if copy := transfer.keep_a_copy(Path(file.name), data):
        tell(f"What {file.name} held before is now in {copy}.")
    file.write(data)
