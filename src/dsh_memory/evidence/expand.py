"""Follow a citation to its events, and say whether they still are what was cited."""

import hashlib
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from ..base import files
from ..base.errors import NotFound, Unreadable
from ..base.redact import redact
from ..hosts import discovery
from ..sessions.archive import Archive, Record
from ..sessions.cleaning import cleaned
from ..sessions.parts import Parts
from ..sessions.session import Event, message_key, unless_withdrawn
from ..vault.draft import excerpt_path
from ..vault.layout import Vault
from ..vault.memory import Citation, Memory
from ..vault.notes import MAX_NOTE
from .cite import COMMAND, FILE, Excerpt, events_hash
from .mask import deleted_words

State = Literal["verified", "moved", "changed", "source-gone", "unchecked", "unconfirmed"]
Find = Callable[[str], list[Record]]

MAX_AROUND = 50
_MAX_EVENTS = 500
_LEADING = 2  # A lesson cites the failing call and its error, and then the call that worked.


class Expansion(Struct):
    state: State
    events: list[Event]  # The cited ones: from the log, or from the excerpt if the log no longer has them.
    citation: Citation
    index: int
    before: list[Event] = []
    after: list[Event] = []
    excerpt: list[Event] = []  # What was cited, if the log now says something else.
    outdated: bool = False  # The memory has been reworded since this was cited.


class _Passage(Struct):
    before: list[Event]
    cited: list[Event]
    after: list[Event]


def expand(
    vault: Vault, memory: Memory, index: int | None = None, around: int = 0, find: Find | None = None
) -> Expansion:
    """Return the events behind one of a memory's citations, by default the newest, with `around` neighbours.

    An old citation has only its session's id. A caller that can `find` records by that id spares reading them all.
    """
    total = len(memory.citations)
    index = total - 1 if index is None else index
    if not 0 <= index < total:
        raise NotFound(f"memory {memory.name} has {_citation_numbers(total)}")
    citation = memory.citations[index]
    excerpt = (files.read_cache(excerpt_path(vault, citation), Excerpt) if citation.excerpt else None) or Excerpt([])
    state, passage = _follow(vault, citation, excerpt, max(0, min(around, MAX_AROUND)), find)
    if state in ("verified", "moved") and (citation.run_by or citation.approved_by):
        state = "unconfirmed"
    mask = deleted_words(vault)

    def shown(events: list[Event]) -> list[Event]:
        return [mask(citation.session_id, cleaned(event)) for event in events]

    return Expansion(
        state,
        shown(passage.cited or excerpt.events),
        citation,
        index,
        shown(passage.before),
        shown(passage.after),
        shown(excerpt.events) if state == "changed" and passage.cited else [],
        outdated=memory.hand_edited or (index < total - 1 and any(citation.rev <= each.rev for each in memory.earlier)),
    )


def leading_to(vault: Vault, memory: Memory, last: Expansion) -> list[Expansion]:
    """Follow the citations that go with a cited tool call. A call that worked says nothing without the failure."""
    if not any(event.role == "tool" for event in last.events):
        return []
    places = range(max(0, last.index - _LEADING), last.index)
    return [expand(vault, memory, at) for at in places if memory.citations[at].session_id == last.citation.session_id]


def state_of(vault: Vault, citation: Citation, excerpt: Excerpt) -> State:
    return _follow(vault, citation, excerpt, 0)[0]


def _citation_numbers(total: int) -> str:
    if total > 1:
        return f"citations 0 to {total - 1}"
    return "only citation 0" if total else "no citations"


def _follow(
    vault: Vault, citation: Citation, excerpt: Excerpt, around: int, find: Find | None = None
) -> tuple[State, _Passage]:
    nothing = _Passage([], [], [])
    if citation.host == COMMAND:
        if events_hash(excerpt.events) == citation.hash:
            return "verified", nothing
        return "changed" if excerpt.events else "source-gone", nothing
    if citation.host == FILE:
        return _state_of_file(citation), nothing
    archive = Archive(vault.settings.state_path)
    if excerpt.key.isalnum():
        records = [*filter(None, [archive.record(excerpt.key)])]
    else:
        records = find(citation.session_id) if find else archive.records()
    record = next((each for each in records if each.session.id == citation.session_id), None)
    last_seen = filter(None, (record.source if record else "", excerpt.source))
    changed, in_its_place, is_of_a_part = None, [], bool(record and record.session.part_of)
    for log in discovery.logs_of(citation.session_id, last_seen, citation.format):
        events = partial(_events, Parts(vault), log, citation, excerpt.key, is_of_a_part=is_of_a_part)
        try:
            state, passage = _check(events, citation, around)
        except (OSError, Unreadable):
            continue
        if state != "changed":
            return state, _without_withdrawn(passage, record.withdrawn if record else [])
        if changed is None:
            changed = passage
            by_number = replace(citation, ids=())
            in_its_place = passage.cited or _passage(events(), by_number, 0, by_hash=False).cited
    kept = _passage(archive.events(record), citation, around, by_hash=False) if record else nothing
    is_kept = events_hash(kept.cited) == citation.hash
    if changed and not (record and is_kept and _was_cut(in_its_place, archive.events(record))):
        return "changed", changed
    return "source-gone", _Passage(kept.before, [] if excerpt.events else kept.cited, kept.after)


def _was_cut(in_its_place: list[Event], archived: Iterable[Event]) -> bool:
    """Tell whether a log has only lost the cited event: its place is empty, or a later event has moved up into it."""
    there = next((event for event in in_its_place if event.role != "host"), None)
    return there is None or any(each.text_hash == there.text_hash and each.seq > there.seq for each in archived)


def _without_withdrawn(passage: _Passage, withdrawn: list[str]) -> _Passage:
    parts = passage.before, passage.cited, passage.after
    before, cited, after = ([unless_withdrawn(event, withdrawn) for event in part] for part in parts)
    return _Passage([*filter(_is_conversation, before)], cited, [*filter(_is_conversation, after)])


def _state_of_file(citation: Citation) -> State:
    path = Path(citation.session_id)
    try:
        data = path.read_bytes() if path.is_file() and files.size_of(path) <= MAX_NOTE else None
    except OSError:
        data = None
    if data is None:
        return "source-gone"
    if hashlib.sha256(data).hexdigest() == citation.hash:
        return "verified"
    # A fact may join headings and lead-ins to an item, so each of its parts is looked for by itself.
    text = redact(data.decode("utf-8", "replace"))
    squeezed, parts = re.sub(r"[\s*_>]", "", text), re.split("[:：;]", re.sub(r"[\s*_>]", "", citation.quote))
    has_the_parts = all(part[-40:] in squeezed for part in parts)
    has_the_words = {*re.findall(r"\w+", citation.quote)} <= {*re.findall(r"\w+", text)}
    return "moved" if has_the_parts and has_the_words else "changed"


def _check(events: Callable[[], Iterator[Event]], citation: Citation, around: int) -> tuple[State, _Passage]:
    passage = _passage(events(), citation, around, by_hash=False)
    if not citation.hash:
        return "unchecked", passage
    if events_hash(passage.cited) != citation.hash:
        # Ids can be missing, repeated or reissued; the same words elsewhere in the session are still the evidence.
        elsewhere = _passage(events(), citation, around, by_hash=True)
        if not elsewhere.cited:
            return "changed", passage
        passage = elsewhere
    return "verified" if passage.cited[0].seq == citation.start else "moved", passage


def _events(parts: Parts, log: Path, citation: Citation, key: str, *, is_of_a_part: bool) -> Iterator[Event]:
    """Yield the cited session's events from a log, without those that happened in another project.

    Raises Unreadable if the log turns out not to hold the session, as when another has been given its id.
    """
    held, reader = False, discovery.reader(log)
    for session, event in reader.events():
        if session.id != citation.session_id:
            continue
        part = parts.of(session, reader.position.folders.get(session.id, ""))
        held = held or key in ("", session.key, part.key) or event.id in citation.ids
        is_ours = part.key == key or not (part.part_of or is_of_a_part)
        if held and (is_ours or event.id in citation.ids or events_hash([event]) == citation.hash):
            yield event
    if not held:
        raise Unreadable(f"{log} does not hold session {citation.session_id}")


def _passage(events: Iterable[Event], citation: Citation, around: int, *, by_hash: bool) -> _Passage:
    """Return the cited events and their neighbours, without holding more of the log in memory than that."""
    before: deque[Event] = deque(maxlen=around)
    cited: list[Event] = []
    stream = iter(events)
    for event in stream:
        if by_hash:
            wanted = not cited and _is_citable(event, citation) and events_hash([event]) == citation.hash
        elif citation.ids:
            wanted = not cited and event.id in citation.ids
        else:
            wanted = citation.start <= event.seq <= citation.end and len(cited) < _MAX_EVENTS
        if wanted:
            cited.append(event)
        elif cited:
            after = (each for part in ([event], stream) for each in part if _is_conversation(each))
            return _Passage([*before], cited, [*islice(after, around)])
        elif _is_conversation(event):
            before.append(event)
    return _Passage([*before] if cited else [], cited, [])


def _is_citable(event: Event, citation: Citation) -> bool:
    """Tell whether an event can be the cited one. Host text can only if it was once read as a person's."""
    return event.role != "host" or message_key(citation.session_id, event) == citation.message


def _is_conversation(event: Event) -> bool:
    return event.role != "host" and not event.from_memory
