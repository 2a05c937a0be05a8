"""The command that searches."""

from datetime import date
from typing import Any

import click

from ..api import projects
from ..api import recall as recalling
from ..api.recall import MAX_BYTES, MAX_TOP
from ..api.store import Store
from .shared import output, print_json, tell, today_option, with_store


# A query such as --no-verify is text, not an option.
@click.command(
    context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]},
    epilog="JSON: {trigger, reasons, trace, hits, timeline, history, hand_off}. "
    "With --decide-only: {trigger, reasons, has_subject}",
)
@click.argument("text", metavar="QUERY", required=False)
@click.option("--query", help="The query, if it is not given as the argument.")
@click.option("--top", type=click.IntRange(1, MAX_TOP, clamp=True), default=8, show_default=True, help="The most hits.")
@today_option
@click.option("--all-projects", is_flag=True, help="Search other projects and branches too.")
@click.option(
    "--max-bytes", type=int, default=MAX_BYTES, show_default=True, help="The size of the text. JSON is not cut."
)
@click.option("--decide-only", is_flag=True, help="Only say whether this prompt would bring a recall unasked.")
@click.option(
    "--force",
    "--include-raw",
    "ignored",
    is_flag=True,
    help="These change nothing: a recall always searches, raw entries included.",
)
@with_store
def recall(store: Store, text: str | None, query: str | None, as_json: bool, **how: Any) -> None:
    """Search memories, notes and past sessions.

    A date alone lists the sessions of those days, and a path alone lists the turns that changed the file.
    `expand REF` opens a hit. Example: dsh-memory recall "why did we drop Redis last week"
    """
    asked = text if query is None else query
    if asked is None or None not in (text, query) or not asked.strip():
        raise click.UsageError("give one query, as the argument or with --query")
    today = how["today"].date() if how["today"] else date.today()
    decision = recalling.decide(asked, today)
    if how["decide_only"]:
        print_json({"trigger": decision.trigger, "reasons": decision.reasons, "has_subject": decision.has_subject})
        return
    result = store.recall(asked, how["top"], today, all_projects=how["all_projects"])
    data = {"trigger": True, "reasons": decision.reasons or ["explicit"], "trace": result.trace, "hits": result.hits}
    data |= {"timeline": result.timeline, "history": result.history, "hand_off": result.hand_off}
    output(as_json, data, recalling.packet(asked, result, how["max_bytes"]))
    is_empty = not (as_json or how["all_projects"] or result.hits or result.hand_off)
    if is_empty and store.recall(asked, 1, today, all_projects=True).hits:
        tell(f"That was project {projects.current(store)}. There are matches elsewhere: add --all-projects.")
