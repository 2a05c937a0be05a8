"""The packet for a prompt with an error that has been met before: what mended it then."""

from collections.abc import Callable
from itertools import islice

from ..base.redact import redact
from ..base.text import one_line
from ..language.errors import LEXICON
from ..recall import by_content, outdated
from ..recall.fixes import Fix, fix_in
from ..recall.rows import Row, iso_day
from ..recall.view import View
from ..recall.visibility import Visibility
from ..state.contexts import Shown
from ..vault.scope import Scope
from .packet import Packet, id_of

_HEADING = "\n## 1. This error has come up before"
_TRIED = 10  # The earlier cases whose turns are read.
_COMMANDS = 8  # Those of a prompt that are looked up.


def precedent(scope: Scope, prompt: str) -> Packet | None:
    """Return what a tool hook would say if a command in the prompt had just failed with the prompt's error."""
    pasted = islice(LEXICON["pasted command"].finditer(prompt), _COMMANDS)
    lines = [found["line"] or found["quoted"] for found in pasted]
    if not lines:
        return None
    # Slow to import, and most prompts have no command.
    from ..learn.lessons.wording import NO_FIX
    from ..when.calls import Call
    from ..when.match import matches
    from .reminder_table import history_in

    call = Call("\n".join(lines), error=prompt)
    known = (text for when, text in history_in(scope, []).items() if NO_FIX not in text and matches(when, call))
    text = next(known, None)
    if text is None:
        return None
    return Packet(
        redact(f"{_HEADING}\nfrom earlier commands\n> {one_line(text, 600)}"), Shown(statements={id_of(text)})
    )


def earlier_fix(scope: Scope, view: View, prompt: str, allows: Callable[[Row], bool]) -> Packet | None:
    """Return what the latest turn did that got past one of the prompt's errors."""
    visibility = Visibility(scope, view)
    for row, line in islice(by_content.same_errors(view, visibility, prompt, allows), _TRIED):
        record = visibility.record(row)
        turns = visibility.turns(record) if record else []
        at = next((place for place, each in enumerate(turns) if each.ref == row.turn), None)
        fix = None if at is None else fix_in(turns[at:], row.line, line)
        talk = view.lookup("ref", [row.turn, fix.ref]) if fix else []
        if fix and all(allows(each) and not outdated.successor(view, visibility, each) for each in talk):
            return Packet(_block(row, line, fix), Shown(refs={row.turn, fix.ref}))
    return None


def _block(row: Row, line: str, fix: Fix) -> str:
    facts = ["session", iso_day(row.time), f"ref {fix.ref}"]
    parts = [
        ("Error", one_line(line, 160)),
        *(("The agent said", text) for text in fix.said),
        ("It changed", one_line(", ".join(fix.files), 200)),
        ("It wrote", fix.added),
        ("It ran", fix.ran),
        ("Then this passed" if fix.has_passed else "Then this no longer had that error", fix.command),
    ]
    quoted = (f"> {label}: {text}" for label, text in parts if text)
    return redact("\n".join([_HEADING, "; ".join(filter(None, facts)), *quoted]))
