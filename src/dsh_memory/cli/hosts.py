"""Commands on the installation: hooking hosts up, and how things stand."""

import sys
from pathlib import Path
from typing import Any

import click

from .. import Error
from ..api import installation, projects
from ..api.installation import NAMES
from ..api.store import Store, open_with
from ..render import status as view
from ..render.text import error_text
from .shared import json_option, output, print_json, store_options, tell, with_store


@click.command(epilog="JSON: {steps: [{text, failed}], learned}")
@click.argument("host", type=click.Choice(NAMES, case_sensitive=False), required=False)
@click.option(
    "--profile",
    "profiles",
    multiple=True,
    metavar="P",
    help="A DSH profile; it may be given several times. [default: all]",
)
@click.option(
    "--history/--no-history", default=None, help="Look through earlier sessions, or not. [default: ask at a terminal]"
)
@click.option("--remove", is_flag=True, help="Unhook the host, and list the data that stays.")
@click.option("--dry-run", is_flag=True, help="Say what would be done.")
@click.option("--bundle-path", is_flag=True, help="Only print where the bundle is, for `dsh plugin add`.")
@click.option("--vault", metavar="DIR", help="Record this as the store.")
@click.option("--home", metavar="DIR", help="Record this as the folder of the memories.")
@json_option
def setup(
    profiles: tuple[str, ...], remove: bool, dry_run: bool, bundle_path: bool, as_json: bool, **more: Any
) -> None:
    """Hook dsh-memory up to your agents.

    Without a host's name, it hooks up each one that it finds. Then it offers to look through your earlier sessions.

    Example: dsh-memory setup dsh --profile web
    """
    if bundle_path:
        bundle = str(installation.bundle_path())
        output(as_json, {"bundle": bundle}, bundle)
        return
    host = more["host"] or ("dsh" if profiles else None)
    if profiles and host != "dsh":
        raise click.UsageError("--profile is for dsh")
    if more["history"] and (remove or dry_run):
        raise click.UsageError("--history does not go with --remove or --dry-run")
    hosts = [host] if host else _found(ask=not (remove or dry_run or as_json), required=not remove)
    if remove:
        work = installation.remove(hosts, profiles, dry_run=dry_run)
    else:
        folders = {key: more[key] for key in ("vault", "home") if more[key]}
        work = installation.install(hosts, profiles, folders, dry_run=dry_run)
    steps = []
    for step in work:
        steps.append(step)
        if not as_json:
            output(False, None, step.text)
    has_failed, learned = any(step.failed for step in steps), None
    if not (remove or dry_run or has_failed):
        from .earlier_sessions import offer  # Learning is slow to import, and `status` does without it.

        store, _ = open_with(more["vault"], more["home"], None, None)
        if checked := installation.check_model(store):  # The hooks work without it, so its failure is only reported.
            steps.append(checked)
            if not as_json:
                output(False, None, checked.text)
        learned = offer(store, more["history"], as_json=as_json)
    if as_json:
        print_json({"steps": steps, "learned": learned})
    if has_failed:
        sys.exit(1)


@click.command(epilog="JSON: {problems: [text], hosts}, with the figures that it shows")
@click.option("--check-model", is_flag=True, help="Also make one small call to the model that you have named.")
@store_options
def status(as_json: bool, check_model: bool, **options: str | None) -> None:
    """Show whether memory is working, what it has cost, and what needs you.

    It exits with 1 only if the settings cannot be read.
    """
    try:
        store, problems = open_with(**options)
    except Error as error:
        output(as_json, {"problems": [error_text(error)]}, f"Problem: {error_text(error)}")
        sys.exit(1)
    found = installation.status(store)
    found.problems = [*problems, *found.problems]
    if check_model:
        checked = installation.check_model(store)
        if checked and checked.failed:
            found.problems.append(checked.text)
        else:
            tell(checked.text if checked else "No endpoint or command is named, so there is no model to check.")
    output(as_json, found, view.text(found))


@click.command(epilog="JSON: {name, identity, root, branch, private, private_with, excluded}")
@click.option("--private/--no-private", default=None, help="Keep its words in it, and on this machine; or no longer.")
@click.option("--same-as", metavar="NAME", help="Move all that it holds into that project. This cannot be undone.")
@click.option("--apart-from", metavar="NAME", help="Say that this folder is not that project, nor private with it.")
@with_store
def project(store: Store, private: bool | None, same_as: str | None, apart_from: str | None, as_json: bool) -> None:
    """Show which project this folder belongs to, make it private, or say that it is or is not another."""
    if same_as is not None and apart_from is not None:
        raise click.UsageError("give --same-as or --apart-from, not both")
    before = projects.current(store)
    if same_as is not None:
        projects.join(store, same_as)
        tell(f"They are one project, named {projects.current(store)}.")
    if apart_from is not None:
        projects.tell_apart(store, apart_from)
        left = f" What was remembered and said so far stays in {before}." if projects.current(store) != before else ""
        tell(f"They are two projects.{left}")
    if private:
        _make_private(store)
    elif private is False:
        projects.set_private(store, False)
        tell("It is not private. Each of your machines will sync all that it holds of this project, from before too.")
    found = projects.describe(store)
    if found.excluded:
        tell("Memory is off in this folder, because the `exclude` setting covers it.")
    why = f", because {found.private_with} is" if found.private_with else ""
    output(as_json, found, f"{found.name} (private{why})" if found.private else found.name)


def _make_private(store: Store) -> None:
    outside, found = projects.set_private(store, True), projects.describe(store)
    if projects.named(store):
        reach = ""
    elif Path(found.root) == Path.home().resolve():
        reach = " That covers only the home folder itself, and no folder in it."
    else:
        reach = f" That covers all of {found.root}."
    tell(f"From now on it is private.{reach} What was synced before stays on the remote.")
    if outside.memories:
        tell(
            f"These memories quote it and still hold in every project: {', '.join(outside.memories)}. "
            f"`dsh-memory move NAME --to {found.name}` brings one back."
        )
    if outside.projects:
        tell(f"These projects share its first commit and are not private: {', '.join(outside.projects)}.")


def _found(*, ask: bool, required: bool) -> list[str]:
    found = installation.present(required=required)
    if ask and len(found) > 1 and sys.stdin.isatty():
        return [name for name, title in found.items() if click.confirm(f"Hook up {title}?", default=True, err=True)]
    return [*found]
