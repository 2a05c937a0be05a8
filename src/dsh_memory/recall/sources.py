"""What the index is made from, for whatever else must be kept in step with it."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from .rows import Row


class Source(NamedTuple):
    name: str
    project: str
    stamp: str  # While it stays, rows are only added.
    size: int
    rows: Callable[[], Iterable[Row]]
