"""The small pieces of wording that every front end needs."""

from .. import hosts
from ..base.errors import Error
from ..base.files import explained
from ..base.redact import redact
from ..base.text import clip, count, escaped_json, one_line, printable, revealed, well_formed, when
from ..hosts.wrappers import defused

__all__ = [
    "clip",
    "count",
    "defused",
    "error_text",
    "escaped_json",
    "host_title",
    "one_line",
    "printable",
    "revealed",
    "well_formed",
    "when",
]


def host_title(name: str) -> str:
    return hosts.get(name).title


def error_text(error: BaseException) -> str:
    """Return an error's message without secrets. An error that nobody expected is given with its type."""
    is_expected = isinstance(error, Error | OSError | ValueError) and str(error)
    return defused(well_formed(redact(explained(error) if is_expected else repr(error))))
