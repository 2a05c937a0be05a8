"""An export and a sync as plain text."""

import json

from ..api.transfer import Exported, Synced
from ..base.text import count
from ..vault.memory import TYPES, Limits, limits_in_words
from .data import as_data

_TITLES = {"user": "About the user", "project": "About the project", "feedback": "Corrections"}


def markdown(facts: list[Exported]) -> str:
    """Write facts for an AGENTS.md. The comments are only for importing them again."""
    lines, last_heading = ["# Memory"], ""
    for fact in sorted(facts, key=lambda each: (each.project, TYPES.index(each.type), _limits(each))):
        heading = f"## {_TITLES[fact.type]}: {fact.project}" if fact.project else f"## {_TITLES[fact.type]}"
        if limits := _limits(fact):  # An agent does not read the comments.
            heading += f" ({limits})"
        if heading != last_heading:
            lines += ["", last_heading := heading, ""]
        tag = {key: value for key, value in as_data(fact).items() if key != "citations" and value != fact.body}
        comment = json.dumps(tag | {"name": fact.name, "type": fact.type}, ensure_ascii=False)
        body, comment = fact.body.replace("\n", "\n  "), comment.replace("-->", "--\\u003e")
        lines.append(f"- {body} <!-- dsh-fact: {comment} -->")
    return "\n".join(lines)


def _limits(fact: Exported) -> str:
    occasion = [f"when {fact.when.in_words()}"] if fact.when else []
    return ", ".join([*limits_in_words(Limits(fact.branch, fact.path, fact.os, fact.machine)), *occasion])


def synced(done: Synced) -> str:
    line = f"Pulled {count(len(done.pulled), 'file')} and pushed {len(done.pushed):,}, with {done.remote}."
    if done.proposed:
        line += f" {count(len(done.proposed), 'other version waits', 'other versions wait')} in the inbox."
    if done.erased:
        line += f" Erased on another machine, and now here too: {', '.join(done.erased)}."
    return line
