"""Commands on the installation: hooking hosts up, and how things stand."""

import sys
from collections.abc import Iterator
from typing import Any

import click
import msgspec

from .. import settings
from ..activity import Activity
from ..errors import Error
from ..hosts import adopt
from ..hosts.dsh import setup as dsh
from ..hosts.dsh.profiles import BUNDLE
from ..learn.run import SETUP
from ..project import identify
from ..text import count, when
from ..upkeep.status import Status
from ..upkeep.status import status as store_status
from ..vault.layout import Vault
from ..vault.scope import Scope
from ..vault.transaction import transaction
from .shared import json_option, open_scope, output, scoped, store_options


@click.command()
@click.argument("host", type=click.Choice(["dsh"], case_sensitive=False), required=False)
@click.option("--profile", "profiles", multiple=True, metavar="P", help="A DSH profile; repeats. [default: all]")
@click.option("--remove", is_flag=True, help="Unhook the host. Memories stay.")
@click.option("--dry-run", is_flag=True, help="Say what would be done.")
@click.option("--bundle-path", is_flag=True, help="Only print where the bundle is, for `dsh plugin add`.")
@click.option("--vault", metavar="DIR", help="Record this as the store.")
@click.option("--home", metavar="DIR", help="Record this as the folder of the memories.")
@json_option
def setup(
    profiles: tuple[str, ...], remove: bool, dry_run: bool, bundle_path: bool, as_json: bool, **more: Any
) -> None:
    """Hook dsh-memory up to DeepSeek Harness, and check that it loads.

    Example: dsh-memory setup dsh --profile web
    """
    if bundle_path:
        output(as_json, {"bundle": str(BUNDLE)}, str(BUNDLE))
        return
    steps = []
    chosen = {key: more[key] for key in ("vault", "home") if more[key]}
    for step in dsh.remove(profiles, dry_run=dry_run) if remove else _install(profiles, chosen, dry_run):
        steps.append(step)
        output(False, None, "" if as_json else step.text)
    output(as_json, {"steps": steps}, "" if steps else "There is no DSH profile to take it out of.")
    if any(step.failed for step in steps):
        sys.exit(1)


@click.command()
@store_options
def status(as_json: bool, **options: str | None) -> None:
    """Show whether memory is working, what it has cost, and what needs you."""
    try:
        scope, problems = open_scope(**options)
    except Error as error:
        output(as_json, {"problems": [str(error)]}, f"Problem: {error}")
        sys.exit(1)
    found = store_status(scope)
    host, host_problems = dsh.status(scope.settings)
    found.problems = [*problems, *found.problems, *host_problems, *adopt.unused(scope.settings)]
    output(as_json, msgspec.structs.asdict(found) | {"hosts": {"dsh": host}}, _status_text(found, host))


@click.command()
@scoped
def project(scope: Scope, as_json: bool) -> None:
    """Show which project this folder belongs to."""
    checkout, place = identify(scope.cwd), scope.place
    data = {"name": place.project, "identity": checkout.identity, "root": checkout.root, "branch": place.branch}
    output(as_json, data, place.project)


@click.command(hidden=True)
def bridge() -> None:
    """Serve the DSH bundle, which starts this itself."""
    from ..hosts.dsh.bridge import serve

    serve()


def _install(names: tuple[str, ...], chosen: dict[str, str], dry_run: bool) -> Iterator[dsh.Step]:
    profiles = dsh.choose(names)
    yield from map(dsh.Step, adopt.adopt(settings.load(chosen)[0], chosen, dry_run=dry_run))
    current = settings.load(chosen)[0]
    yield from dsh.install(profiles, dry_run=dry_run)
    if dry_run or not any(each.manifest.exists() for each in profiles):
        return
    if current.mode == "on":
        with transaction(Vault(current), "setup"):
            pass  # The first transaction lays the store out.
    activity = Activity(current.state_path)
    if activity.last(SETUP) is None:
        activity.mark(SETUP)
    distill = current.distill
    if distill.enabled and distill.provider != "none":
        model = f"{distill.model} at {distill.url}" if distill.url else distill.model or "each session's own model"
        yield dsh.Step(
            f"Learning sends new events, with secrets redacted, to {model}: at most {distill.daily_tokens:,} tokens a "
            f'day. To learn without a model, set provider = "none" under [distill] in {settings.config_path()}.'
        )
    yield dsh.Step(f"Memories are kept in {current.home_path}. Restart DSH if it is running.")


def _status_text(found: Status, host: dsh.HostStatus) -> str:
    started = f"last started {when(host.last_started)}" if host.last_started else "not started yet"
    rows = {
        "Store": found.vault + f" (memory is {found.mode})" * (found.mode != "on"),
        "Project": f"{found.project}: {found.memories_here:,} of {count(found.memories, 'memory', 'memories')}",
        "DSH": f"in {', '.join(host.profiles)}; {started}"
        if host.profiles
        else "not hooked up: run `dsh-memory setup dsh`",
        "Learning": f"last ran {when(found.last_learned)}" if found.last_learned else "has not run yet",
        "Model": found.model,
        "Tokens": f"{found.tokens_today:,} of {found.daily_tokens:,} today; {found.tokens_in_30_days:,} in 30 days",
        "Disk": f"store {_size(found.vault_bytes)}; archive of {count(found.sessions, 'session')} "
        f"{_size(found.state_bytes)}, in {found.state}",
        "Inbox": f"{found.inbox:,} waiting: run `dsh-memory inbox`" if found.inbox else "empty",
    }
    lines = [f"{label:<10}{value}" for label, value in rows.items()]
    return "\n".join([*lines, "", *([f"Problem: {problem}" for problem in found.problems] or ["No problems."])])


def _size(size: int) -> str:
    return f"{size / 1e6:,.1f} MB" if size >= 1e6 else f"{size / 1e3:.0f} kB"
