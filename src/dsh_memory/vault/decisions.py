"""What became of each piece of evidence. This, not a cursor, is why nothing is learned twice or comes back."""

import platform
from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from ..base.text import digest, now
from ..language.sentences import overlap
from .layout import Vault, children
from .memory import Citation

Outcome = Literal["saved", "proposed", "rejected", "lapsed", "undone", "deleted"]
LOG_LINE = "log line "


class Decision(Struct, frozen=True):
    """What became of some words of a message. It holds only their span, which a longer or shorter quote overlaps."""

    message: str
    span: tuple[int, int]
    outcome: str
    at: int

    @classmethod
    def on(cls, citation: Citation, outcome: Outcome) -> "Decision":
        return cls(citation.message, citation.span, outcome, now())


def own_file(vault: Vault) -> Path:
    """Return this machine's file of decisions. Each machine has its own, so that syncing never has to merge one."""
    return vault.decisions / f"{digest(platform.node(), str(Path.home()))[:12]}.jsonl"


def log_line_key(line: bytes) -> str:
    """Return the key under which it is recorded that a line of a `_distill.log` was masked or removed."""
    return f"{LOG_LINE}{digest(line.strip())}"


class Decisions:
    """The decisions of every machine, as they stood when they were last read."""

    def __init__(self, vault: Vault, *, without_undone: bool = False) -> None:
        """Read them. With `without_undone`, words whose last outcome was an undo count as undecided."""
        self._folder, self._without_undone = vault.decisions, without_undone
        self._read: dict[Path, bytes] = {}
        self._by_message: dict[str, list[Decision]] = {}
        self.refresh()

    def refresh(self) -> None:
        """Take in what was decided since. Only new lines are parsed, unless a file has changed in another way."""
        current = {path: path.read_bytes() for path in children(self._folder, ".jsonl")}
        for path, known in self._read.items():
            data = current.get(path, b"")
            if data != known and not (known.endswith(b"\n") and data.startswith(known)):
                self._read, self._by_message = {}, {}
                break
        for path, data in current.items():
            self.take_in(data[len(self._read.get(path, b"")) :])
        self._read = current

    def take_in(self, lines: bytes) -> None:
        """Add the decisions in some lines of such a file."""
        for line in lines.splitlines():
            with suppress(ValueError, msgspec.DecodeError):
                decision = msgspec.json.decode(line.decode("utf-8-sig"), type=Decision)
                self._by_message.setdefault(decision.message, []).append(decision)

    def on(self, message: str) -> list[Decision]:
        """Return the decisions on any words of a message."""
        made = self._by_message.get(message, [])
        if not self._without_undone:
            return made
        latest = {one.span: one.outcome for one in sorted(made, key=lambda one: one.at)}
        return [one for one in made if latest[one.span] != "undone" or one.outcome == "deleted"]

    def cover(self, citation: Citation) -> bool:
        """Tell whether any of a citation's words have been decided on."""
        return any(overlap(citation.span, made.span) for made in self.on(citation.message))

    def deleted(self) -> dict[str, list[tuple[int, int]]]:
        """Return the spans of the words that were deleted, by message."""
        spans = {key: [one.span for one in made if one.outcome == "deleted"] for key, made in self._by_message.items()}
        return {key: found for key, found in spans.items() if found}
