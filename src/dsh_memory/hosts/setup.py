"""This module hooks hosts up and unhooks them, and reports each step."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ..base import folders, settings
from ..base.errors import NotFound
from ..base.text import in_a_row
from ..state.activity import SETUP, Activity
from ..vault.layout import Vault
from ..vault.transaction import transaction
from . import adopt, every, versions
from .host import Host
from .installer import Step


def present(*, required: bool) -> list[Host]:
    """Return the hosts that are on this machine. Raises NotFound if there is none and one is `required`."""
    found = [host for host in every() if host.installer().is_present()]
    if required and not found:
        others = in_a_row([host.title for host in every()[1:]], "or")
        raise NotFound(
            f"found no `dsh` on the PATH and no profile in {settings.dsh_home()}, nor {others}; start your "
            "agent once, or name it: dsh-memory setup claude-code"
        )
    return found


def install(hosts: Sequence[Host], profiles: Sequence[str], chosen: dict[str, str], dry_run: bool) -> Iterator[Step]:
    """Hook up hosts. `chosen` has the folders that the user named for the store and the memories."""
    for host in hosts:
        host.installer().check(profiles)
    yield from map(Step, adopt.adopt(settings.load(chosen)[0], chosen, dry_run=dry_run))
    current = settings.load(chosen)[0]
    for host in hosts:
        yield from host.installer().install(profiles, dry_run=dry_run)
        yield from (Step(f"Warning: {problem}.") for problem in versions.too_old(host, keep=not dry_run))
    done = [host for host in hosts if host.installer().status(current)[0].installed]
    if dry_run or not done:
        return
    if current.mode == "on":
        with transaction(Vault(current), "setup"):
            pass  # The first transaction lays the store out.
    activity = Activity(current.state_path)
    if activity.last(SETUP) is None:
        activity.mark(SETUP)
    distill = current.distill
    has_model = distill.url or any(host.installer().lends_its_model for host in done)
    if distill.enabled and distill.provider != "none" and has_model:
        model = f"{distill.model} at {distill.url}" if distill.url else distill.model or "each session's own model"
        yield Step(
            f"Learning sends new events, with secrets redacted, to {model}: at most {distill.daily_tokens:,} tokens a "
            f'day. To learn without a model, set provider = "none" under [distill] in {settings.config_path()}.'
        )
    titles = in_a_row([host.title for host in done])
    yield Step(f"Memories are kept in {current.home_path}. Restart {titles} if running.")


def remove(hosts: Sequence[Host], profiles: Sequence[str], dry_run: bool) -> Iterator[Step]:
    """Unhook hosts, and then list the data that stays."""
    for host in hosts:
        yield from host.installer().remove(profiles, dry_run=dry_run)
    current = settings.load()[0]
    memories, state = [current.vault_path], [Path(folders.state())]
    if current.home:
        memories.append(current.home_path)
    if current.state:
        state.append(current.state_path)
    kept = {
        "your memories and notes": memories,
        "the archive of sessions and the index": state,
        "the settings": [settings.config_path()],
    }
    lines = [f"  {path}: {what}" for what, paths in kept.items() for path in paths if path.exists()]
    yield Step("\n".join(["These stay, for you to keep or delete:", *lines]) if lines else "No data of ours is left.")
