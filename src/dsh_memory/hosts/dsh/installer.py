"""This module hooks DSH up, checks that it worked, and says how the hook-up stands."""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from ...base import programs
from ...base.errors import Error, NotFound
from ...base.settings import Settings, dsh_home
from ...base.text import now, one_line
from ..installer import HostStatus, Step
from . import last_start
from .profiles import Profile

_USUAL_PROFILES = ("web", "headless", "sdk")
_AGAIN = "run `dsh-memory setup dsh`"


class DshInstaller:
    lends_its_model = True

    def is_present(self) -> bool:
        return bool(_program() or Profile.all())

    def check(self, profiles: Sequence[str]) -> None:
        _chosen(profiles)

    def install(self, profiles: Sequence[str], *, dry_run: bool) -> Iterator[Step]:
        for profile in _chosen(profiles):
            try:
                yield from _install(profile, _program(), dry_run)
            except (Error, OSError) as error:
                yield Step(f"Profile {profile.name}: {error}", failed=True)

    def remove(self, profiles: Sequence[str], *, dry_run: bool) -> Iterator[Step]:
        chosen = map(Profile, profiles) if profiles else Profile.all()
        for profile in chosen:
            try:
                was_installed = profile.is_installed
                if not dry_run:
                    profile.remove()
                done = "would remove the bundle" if dry_run else "removed"
                yield Step(f"Profile {profile.name}: {done if was_installed else 'not installed'}.")
            except (Error, OSError) as error:
                yield Step(f"Profile {profile.name}: {error}", failed=True)

    def status(self, settings: Settings) -> tuple[HostStatus, list[str]]:
        found, problems = HostStatus(), []
        for profile in Profile.all():
            try:
                if profile.is_installed:
                    found.installed = True
                    found.profiles.append(profile.name)
                    if fault := profile.fault():
                        problems.append(f"DSH profile {profile.name}: {fault}; {_AGAIN}")
                    problems += _collisions(profile)
            except (Error, OSError) as error:
                problems.append(str(error))
        if start := last_start.read():
            found.last_started = start.at
            problems += start.problems
            if (
                found.profiles
                and start.vault
                and (start.vault, start.home) != (str(settings.vault_path), str(settings.home_path))
            ):
                problems.append(
                    f'DSH last used another store; to see it, pass --vault "{start.vault}" --home "{start.home}"'
                )
        return found, problems


def _chosen(names: Sequence[str]) -> list[Profile]:
    """Return the named profiles, or else all of them, with the usual ones if DSH is at hand to make them."""
    names = names or sorted({*(each.name for each in Profile.all()), *(_USUAL_PROFILES if _program() else ())})
    if not names:
        raise NotFound(f"found no `dsh` on the PATH and no profile in {dsh_home()}; start DSH once, or set DSH_HOME")
    return [*map(Profile, names)]


def _install(profile: Profile, program: str | None, dry_run: bool) -> Iterator[Step]:
    exists = profile.manifest.exists()
    if not exists and not program:
        raise NotFound("it does not exist, and no `dsh` is on the PATH to make it; start DSH with it once")
    if not exists and program and not dry_run:
        output = _dsh(program, profile, "--dump-default-config")
        if not profile.manifest.exists():
            raise NotFound(f"there is no such profile, and DSH could not make it ({output})")
    if profile.manifest.exists():
        for warning in _collisions(profile):
            yield Step(f"Warning: {warning}.")
    if dry_run:
        yield Step(f"Profile {profile.name}: would copy the bundle to {profile.folder} and add it to package.json.")
        return
    profile.install()
    if not program:
        yield Step(f"Profile {profile.name}: installed. There is no `dsh` on the PATH, so loading was not checked.")
        return
    # DSH only warns of a plugin that it cannot load, so the proof is that our child was started.
    before = now()
    output = _dsh(program, profile, "--help")
    start = last_start.read()
    if start and start.at >= before and not start.problems:
        yield Step(f"Profile {profile.name}: installed, and DSH loads it.")
    else:
        cause = "; ".join(start.problems) if start and start.at >= before else f"DSH did not load it: {output}"
        yield Step(f"Profile {profile.name}: installed, but {cause}", failed=True)


def _collisions(profile: Profile) -> list[str]:
    return [
        f"DSH profile {profile.name} also has {old}, whose tool names collide with ours; "
        f"run `dsh plugin --profile {profile.name} remove {old}`"
        for old in profile.old_plugins()
    ]


def _program() -> str | None:
    return programs.find("dsh") or programs.find("dsh", [str(Path(sys.executable).parent)])


def _dsh(program: str, profile: Profile, flag: str) -> str:
    """Start DSH so that it loads the profile and exits, with no model call, and return what it complained of."""
    with tempfile.TemporaryFile() as errors:
        try:
            subprocess.run(
                [program, "--profile", profile.name, flag],
                env={**os.environ, "DSH_HOME": str(dsh_home())},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=errors,
                timeout=90,
                check=False,
            )
        except subprocess.TimeoutExpired:
            return "it did not exit in 90 s"
        errors.seek(0)
        said = errors.read().decode("utf-8", "replace")
        # Node prints the source and the stack around the one line that explains.
        return one_line(next(iter(re.findall(r"(?m)^\w*Error: (.+)", said)), said), 400) or "it gave no reason"
