"""This module checks how every host's hook-up stands."""

from typing import NamedTuple

from msgspec.structs import replace

from ..base.settings import Settings
from . import adopt, every, versions
from .hooks.installer import stray_calls
from .installer import HostStatus


class Health(NamedTuple):
    hosts: dict[str, HostStatus]
    problems: list[str]


def check(settings: Settings) -> Health:
    hosts, problems = {}, []
    for host in every():
        installer = host.installer()
        status, found = installer.status(settings)
        hosts[host.name] = replace(status, title=host.title, present=installer.is_present())
        problems += found + (versions.too_old(host) if status.installed else [])
    return Health(hosts, [*problems, *stray_calls(), *adopt.unused(settings)])
