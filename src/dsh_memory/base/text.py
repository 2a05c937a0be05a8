"""This module has the small ways to hash, measure and cut text that every layer needs."""

import hashlib
import os
import re
import time
from collections.abc import Sequence
from datetime import datetime

from . import invisible
from .errors import BadInput

_CONTROL = re.compile(r"\x1b\[[0-9;?]{0,40}[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_SURROGATE = "[\ud800-\udfff]"  # It is slow to compile, so that is left until it is used.
# One block replaces each deleted character, so that the spans of other quotes in the same message stay right.
BLOCK = "█"


def digest(*parts: str | bytes) -> str:
    """Return a 128-bit hash of some content. Stored files hold these, so the recipe must not change."""
    sha = hashlib.sha256()
    for part in parts:
        sha.update(part.encode("utf-8", "replace") if isinstance(part, str) else part)
        sha.update(b"\0")
    return sha.hexdigest()[:32]


def random_hex(size: int) -> str:
    """Return that many random bytes in hexadecimal, as `secrets.token_hex` does, whose module is slow to import."""
    return os.urandom(size).hex()


def tokens(text: str) -> int:
    """Estimate a text's tokens cautiously: four ASCII characters, or one other character, make a token."""
    plain = len(text.encode("ascii", "ignore"))
    return (plain + 3) // 4 + len(text) - plain


def one_line(text: str, limit: int = 10_000) -> str:
    line = " ".join(printable(text).split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def clip(text: str, limit: int) -> str:
    """Cut a text to a length by dropping its middle: commands say most at their start, and results at their end."""
    if len(text) <= limit:
        return text
    half = (limit - 3) // 2
    return f"{text[:half]} … {text[-half:]}"


def is_clipped(text: str) -> bool:
    """Tell whether a text has the mark that `clip` leaves in its middle."""
    return text.startswith(" … ", (len(text) - 3) // 2)


def printable(text: str) -> str:
    """Remove colour codes, and the characters by which stored text could drive a terminal or hide its words."""
    return invisible.replaced(_CONTROL.sub("", text), lambda run: "")


def revealed(text: str) -> str:
    """Make a text printable for someone who must approve it: each invisible character is shown, as <U+202E>."""
    return invisible.replaced(_CONTROL.sub("", text), lambda run: "".join(f"<U+{ord(char):04X}>" for char in run))


def escaped_json(text: str) -> str:
    """Write the invisible characters of a JSON text as escapes, which mean the same and hide nothing."""
    return invisible.replaced(text, lambda run: "".join(f"\\u{unit}" for unit in _utf16_units(run)))


def _utf16_units(text: str) -> list[str]:
    return text.encode("utf-16-be").hex(" ", 2).split()


def well_formed(text: str) -> str:
    """Replace each lone half of an emoji, which JavaScript hosts leave when they cut text and UTF-8 cannot hold."""
    return re.sub(_SURROGATE, "\ufffd", text)


def require_unicode(text: str) -> None:
    if re.search(_SURROGATE, text):
        raise BadInput("the text is not valid Unicode; check the terminal's encoding, or set PYTHONUTF8=1")


def count(number: int, one: str, many: str = "") -> str:
    """Return a number with its noun, such as "1 file" or "2 files". `many` is an irregular plural."""
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def in_a_row(names: Sequence[str], last: str = "and") -> str:
    """Join some names as a sentence does: "a, b and c"."""
    return f" {last} ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def now() -> int:
    """Return the time in epoch milliseconds, the unit of every stored time."""
    return time.time_ns() // 1_000_000


def when(moment: int) -> str:
    """Return a time in epoch milliseconds as a local date and time for a person to read."""
    try:
        return f"{datetime.fromtimestamp(moment / 1000):%Y-%m-%d %H:%M}" if moment else "an unknown time"
    except (OverflowError, OSError, ValueError):
        return "an unknown time"


def common_ends(old: Sequence[str], new: Sequence[str]) -> tuple[int, int]:
    """Return how many lines or words two texts share at their start, and how many at their end."""

    def shared(one: Sequence[str], other: Sequence[str]) -> int:
        pairs = enumerate(zip(one, other, strict=False))
        return next((number for number, (a, b) in pairs if a != b), min(len(one), len(other)))

    head = shared(old, new)
    return head, shared(old[head:][::-1], new[head:][::-1])
