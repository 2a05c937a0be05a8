"""This module joins a new reading of a log with what the archive has, so that reading again loses nothing."""

from collections import deque
from collections.abc import Hashable
from typing import NamedTuple

from msgspec.structs import replace

from ..base.text import BLOCK
from .session import Event

# Raise this when the same log would be archived differently, because a reader or the rules of redaction have changed.
# The next `learn` then reads each log again, and redacts again the sessions whose logs are gone.
READING = 5


class Read(NamedTuple):
    """An event of the new reading."""

    event: Event
    is_wanted: bool  # Host text and a fork's copies are not archived, but they can correct what was.


def joined(old: list[Event], new: list[Read]) -> list[Event]:
    """Return the events of a new reading, with those that only the archive still has in their old places."""
    partners = _partners(old, [each.event for each in new])
    paired = {*partners.values()}
    lost = deque(number for number in range(len(old)) if number not in paired)
    is_cut = bool(lost)
    events: list[Event] = []
    unplaced: list[Event] = []  # What is new comes after what was lost at the same place.
    for number, (event, is_wanted) in enumerate(new):
        if number in partners:
            while lost and lost[0] < partners[number]:
                events.append(old[lost.popleft()])
            events += [*unplaced, _corrected(old[partners[number]], event, is_cut=is_cut)]
            unplaced = []
        elif is_wanted:
            carrier = old[partners[number - 1]] if event.carrier and number - 1 in partners else None
            unplaced.append(_masked_as_in(carrier, event) if carrier and BLOCK in carrier.text else event)
    return [*events, *(old[number] for number in lost), *unplaced]


def set_aside(event: Event) -> Event:
    """Return what the archive keeps of words that turned out not to be a person's: their place and their key."""
    return replace(event.with_text(""), role="host")


def nothing_new_in(old: list[Event], new: list[Event]) -> int:
    """Return how many events at the start are in their old places and have nothing new to learn from."""
    for number, (before, after) in enumerate(zip(old, new, strict=False)):
        if identity(before) != identity(after) or (after.role == "human" and before.role != "human"):
            return number
    return min(len(old), len(new))


def _partners(old: list[Event], new: list[Event]) -> dict[int, int]:
    """Return the number of the old event that each new one stands for. The surest signs are tried first."""
    partners: dict[int, int] = {}
    for sign in (_same_place_and_words, identity, _same_id):
        paired = {*partners.values()}
        waiting: dict[Hashable, list[int]] = {}
        for number, event in enumerate(old):
            if number not in paired and (key := sign(event)):
                waiting.setdefault(key, []).append(number)
        # From the end, because a log that is cut short loses its start.
        for number in reversed(range(len(new))):
            if number not in partners and (numbers := waiting.get(sign(new[number]))):
                partners[number] = numbers.pop()
    return partners


def identity(event: Event) -> Hashable:
    """Return what an event is known by in every reading of its log."""
    return event.id, event.logged_time, event.text_hash


def _same_place_and_words(event: Event) -> Hashable:
    return event.seq, identity(event)


def _same_id(event: Event) -> Hashable:
    return (event.id, event.logged_time, event.role) if event.id else None


def _masked_like(masked: str, text: str) -> str | None:
    """Return a text with the masks of its old copy, or None if the two do not line up."""
    pairs = [*zip(masked, text, strict=False)]
    if any(old not in (new, BLOCK) and new not in (" ", BLOCK) for old, new in pairs):
        return None
    return "".join(BLOCK if old == BLOCK else new for old, new in pairs) + text[len(pairs) :]


def _masked_as_in(result: Event, said: Event) -> Event:
    """Mask in a person's words what was deleted from the result that carried them. In doubt, mask all of a piece."""
    text = said.text
    for left, right, start, end in said.carrier.places if said.carrier else ():
        there, piece = result.text[left:right], text[start:end]
        masked = _masked_like(there, piece) if len(there) == len(piece) else None
        text = text[:start] + (masked or BLOCK * len(piece)) + text[end:]
    return said.with_text(text)


def _corrected(old: Event, new: Event, *, is_cut: bool) -> Event:
    """Return the event that takes an old one's place."""
    if new.role == "host":
        return set_aside(old)
    if new.text_hash != old.text_hash:
        return new
    if is_cut:
        # The rest of a log may not say which tool gave a result, who sent a prompt, or that it was rewound.
        role = new.role if old.role == "human" else old.role
        return replace(old, role=role, scripted=old.scripted or new.scripted)
    if BLOCK in old.text:
        # Decisions are not enough: they have no spans for a tool's gist, and new redaction may move the others.
        masked = _masked_like(old.text[old.index_of(new.offset) :], new.text)
        kept = replace(new.with_text(old.text), offset=old.offset, shifts=old.shifts)
        new = new.with_text(masked) if masked else kept
    seq = new.seq if new.id else old.seq  # Without an id, the number is part of the message's key.
    return replace(new, seq=seq, time=old.time, claimed_time=old.claimed_time, copied=False)
