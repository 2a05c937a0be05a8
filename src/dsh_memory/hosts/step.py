"""One line of what `setup` did."""

from msgspec import Struct


class Step(Struct):
    text: str
    failed: bool = False
