"""The last step of `setup`: a look through the sessions that the hosts have kept."""

import sys

import click

from ..api import learning
from ..api.learning import Report
from ..api.store import Store, settings_of
from ..render import learning as view
from ..render.text import count
from .progress import Progress
from .shared import output, tell
from .walk import walk


def offer(store: Store, wanted: bool | None, *, as_json: bool) -> Report | None:
    """Learn from earlier sessions if that is `wanted`. If the person has not said, ask, but only at a terminal."""
    settings = settings_of(store)
    can_ask = sys.stdin.isatty() and sys.stdout.isatty() and not as_json
    if wanted is None and settings.mode == "on" and settings.distill.enabled and (logs := learning.count_logs(store)):
        look = f"through {count(logs, 'earlier session')} for failures that recur and things that you keep asking for"
        if can_ask:
            wanted = click.confirm(f"Look {look}? Nothing is sent anywhere.", default=True, err=True)
        if not (wanted or as_json):
            tell(f"To {'do that later' if can_ask else f'look {look}'}, run `dsh-memory setup --history`.")
    if not wanted:
        return None
    report = learning.learn_history(store, Progress())
    if as_json:
        return report
    output(False, None, view.text(report, dry_run=False))
    for each in report.failed:
        tell(f"Failed on {each.path}: {each.reason}. Nothing is lost: run `setup --history` again.")
    if report.skipped:
        tell(f"Passed over all or part of {count(len(report.skipped), 'log')}; `dsh-memory learn` says why.")
    if not report.line():
        tell("Nothing new was worth keeping. From now on it learns as you work.")
    if settings.distill.title and report.logs:
        tell(f"The next `dsh-memory learn` also sends these sessions to {settings.distill.title}, after an estimate.")
    if report.found and can_ask and click.confirm("Go through the proposals now?", default=True, err=True):
        walk(store, [each.id for each in report.found])
    return report
