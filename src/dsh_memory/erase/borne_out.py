"""This module tells whether a memory that was drawn from several sessions can do without some of them."""

import re

from ..base.text import one_line
from ..vault.memory import Citation, Memory

# What a lesson takes from sessions: commands, errors and a note. The rest of its words are ours.
_TAKEN = re.compile(r"`([^`]+)`|“([^”]+)”|\d sessions?: (.+)")


def is_borne_out(memory: Memory, citations: list[Citation], *, is_lesson: bool) -> bool:
    """Tell whether all that a memory takes from sessions stands, word for word, in the quotes of these citations."""
    if memory.earlier:
        return False
    if is_lesson:
        taken = ["".join(each) for each in _TAKEN.findall(f"{memory.description}\n{memory.body}")]
    else:
        taken = [memory.body] if memory.description.endswith(one_line(memory.body)) else []
    quotes = [one_line(each.quote).casefold() for each in citations]
    return bool(taken) and all(any(one_line(text).casefold() in quote for quote in quotes) for text in taken)
