"""What a hit shows: the part of a passage, or the parts of a turn, most likely to hold the answer."""

import re
from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

from ..base.text import printable
from ..language import sentences
from ..language.terms import terms
from .candidates import Candidate
from .rows import Row

MAX_BYTES = 760
TURN_BYTES = (1400, 800, 560, 400)  # By a hit's place: the likelier it is to answer, the more room it gets.
_KEPT_BYTES = MAX_BYTES - 8  # The rest is for an ellipsis at each end.
_MAX_PIECE = 200  # Characters.
_SPEAKERS = {"human": "User: ", "assistant": "Agent: ", "tool": "Tool: "}
_OVERHEAD = 6  # Bytes that a piece may need for a line break and an ellipsis.
# It starts with a plain choice of characters, which is much the quickest thing to look for.
_BREAK = re.compile(r"[\n.!?。！？](?:(?<=\n)\s*|(?<=[a-z)`][.!?]) +(?=[A-Z`*])|(?<=[。！？])(?!\n))")


class _Piece(NamedTuple):
    row: Row
    start: int
    end: int
    worth: float


def of_text(text: str, weights: dict[str, float]) -> str:
    """Cut a text to size, starting at the sentence in which the query's terms weigh most."""
    text = printable(text)
    if len(text.encode()) <= MAX_BYTES:
        return text

    def worth(piece: sentences.Span) -> float:
        return sum(weights.get(term, 0) for term in {*terms(text[slice(*piece)], for_search=True)})

    pieces = [*_sentences(text)]
    best = max(pieces, key=worth, default=None)
    start = best[0] if best and best != pieces[0] else 0
    start = min(start, len(text) - len(text.encode()[-_KEPT_BYTES:].decode("utf-8", "ignore")))
    kept = text[start:].encode()[:_KEPT_BYTES].decode("utf-8", "ignore")
    before = "… " if start else ""
    after = " …" if start + len(kept) < len(text) else ""
    return before + kept.strip() + after


def of_turn(parts: list[Candidate], best: Candidate, weights: dict[str, float], place: int, *, commands: bool) -> str:
    """Fill a hit's room with a turn's likeliest sentences, in their order.

    `best` is the row that ranked the turn. With `commands`, those are what the query asks for.
    """
    parts = [each for each in parts if each.row.is_talk or each is best or (commands and each.row.is_command)]
    room = limit = TURN_BYTES[min(place, len(TURN_BYTES) - 1)]
    if len(parts) == 1:  # A message that stands alone is not cut shorter than a note's passage.
        room = limit = max(limit, MAX_BYTES)
    if place:  # With little room, a row that neither matches nor closes the turn has no chance.
        closing = max(each.row.line for each in parts)
        likely = sorted(parts, key=lambda each: -each.words)[:3]
        parts = [
            each for each in parts if each is best or each.row.line == closing or any(each is one for one in likely)
        ]
    pieces = _pieces(sorted(parts, key=lambda each: (each.row.line, each.row.id)), best, weights, commands=commands)
    kept, seen = [], set()
    for piece in sorted(pieces, key=attrgetter("worth"), reverse=True):
        if piece.end - piece.start > room:
            continue
        text = piece.row.text[piece.start : piece.end]
        if (size := len(text.encode()) + _OVERHEAD) <= room and (len(text) < 20 or text not in seen):
            kept.append(piece)
            seen.add(text)
            room -= size
    while len((text := _joined(kept)).encode()) > limit:  # The speakers' names take room too.
        kept.pop()
    return text


def _pieces(parts: list[Candidate], best: Candidate, weights: dict[str, float], *, commands: bool) -> list[_Piece]:
    """Give each sentence its worth. An answer seldom repeats the question: it follows it, or opens the reply."""
    closing = max((each.row.line for each in parts if each.row.role == "assistant"), default=-1)
    top = max(each.words for each in parts) or 1
    asked = max((each.words for each in parts if each.row.role == "human"), default=0) / top
    matched = [_matches(each, weights) for each in parts]
    most = max((match for found in matched for _, _, match in found), default=0) or 1
    pieces, after, offset, line = [], 0.0, 0, -1
    for each, found in zip(parts, matched, strict=True):
        row = each.row
        if row.line != line:
            after, offset, line = after / 2, 0, row.line
        of_row = 0.4 * each.words / top + (0.8 if row.line == closing else 0) - (0.3 if row.role == "human" else 0)
        of_row += 0.5 if each is best else 0
        of_row += 2 if (commands and row.is_command) or (each is best and row.role == "tool") else 0
        opening = (0.6 + (1.8 * asked if row.line == closing else 0)) if row.role == "assistant" else 0
        for start, end, match in found:
            worth = of_row + 2 * match / most + 0.6 * after + opening / (1 + offset / 300)
            pieces.append(_Piece(row, start, end, worth - 0.7 if end - start < 30 else worth))
            after, offset = max(match / most, 0.7 * after), offset + end - start
    return pieces


def _matches(each: Candidate, weights: dict[str, float]) -> list[tuple[int, int, float]]:
    """Return where each sentence of a row starts and ends, and the weight of the query's terms in it."""
    text, sought = each.row.text, [(start_of(term), weights[term]) for term in each.found]
    lowered = ((start, end, text[start:end].lower()) for start, end in _sentences(text))
    return [(start, end, sum([weight for part, weight in sought if part in piece])) for start, end, piece in lowered]


def start_of(term: str) -> str:
    """Return how the words of a term begin. To look for that is a guess, but far quicker than cutting into terms."""
    # A stem is nearly always the start of its word, except for an "i" that stands for a "y".
    return term.removesuffix("i") if term[3:] else term


def _sentences(text: str) -> Iterator[sentences.Span]:
    """Cut a text roughly into lines and sentences, none of them long. The exact splitter is slower than the search."""
    start = 0
    breaks = [(found.start() + (found[0][0] != "\n"), found.end()) for found in _BREAK.finditer(text)]
    for end, following in [*breaks, (len(text), 0)]:
        while end - start > _MAX_PIECE // 2 and len(text[start : min(end, start + 400)].encode()) > 1.5 * _MAX_PIECE:
            cut = text.rfind(" ", start + _MAX_PIECE // 2, min(end, start + _MAX_PIECE)) + 1
            cut = cut or min(end, start + _MAX_PIECE // 2)
            yield start, cut
            start = cut
        if end > start:
            yield start, end
        start = following


def _joined(pieces: list[_Piece]) -> str:
    """Join pieces in their order, with an ellipsis where words are left out. Several speakers are each named."""
    is_mixed = len({piece.row.role for piece in pieces}) > 1
    text, last = "", None
    for piece in sorted(pieces, key=lambda each: (each.row.line, each.row.id, each.start)):
        row = piece.row
        if last and last.row is row and not row.text[last.end : piece.start].strip():
            text += row.text[last.end : piece.start][:2]
        elif last and last.row.line == row.line:
            is_next = last.row.id + 1 == row.id and last.end == len(last.row.text) and not piece.start
            text += "\n" if is_next else " …\n"
        else:
            text += "\n" if last else ""
            text += _SPEAKERS.get(row.role, "") if is_mixed and not (last and last.row.role == row.role) else ""
            text += "… " if piece.start else ""
        text, last = text + row.text[piece.start : piece.end], piece
    return printable(text + (" …" if last and last.end < len(last.row.text) else ""))
