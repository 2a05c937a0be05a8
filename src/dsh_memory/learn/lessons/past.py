"""This module keeps the shell calls of recent sessions in one file, so that only a changed session is read again."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property

from msgspec import Struct

from ...base import files
from ...sessions.archive import Archive
from ...sessions.session import Session
from ...state import kinds
from ...state.stamps import stamp_of
from ...when.calls import Call
from ...when.commands import name_of, program_of
from ...when.match import matching_command, words_of
from ...when.when import When
from .findings import Use, uses_in
from .steps import is_name

MAX_SESSIONS = 2000  # The newest that have a shell call.

_VERSION = 7  # Raise it when the same events would give other uses.


class Seen(Struct, array_like=True):
    """What lessons need of one session."""

    session: Session
    project: str
    ended: int
    uses: list[Use]

    @property
    def key(self) -> str:
        return self.session.key


class _Stored(Struct):
    version: int = _VERSION
    stamps: dict[str, int] = {}  # Of every archived session, also one that is not kept.
    sessions: dict[str, Seen] = {}


class Past:
    """The shell calls of the archive's recent sessions, the oldest session first."""

    def __init__(self, sessions: list[Seen]) -> None:
        self.sessions = sessions
        self._calls: dict[tuple[str, bool], Call] = {}

    def matching(self, when: When) -> Iterator[tuple[Seen, Use]]:
        """Yield in order the calls that have the command of a `when`."""
        program, *rest = words_of(when.command)
        words = [word for word in (name_of(program_of(program)), *rest) if is_name(word)]
        places = min((self._places.get(word.lower(), []) for word in words), key=len, default=None)
        if places is None:
            places = [(seen, use) for seen in self.sessions for use in seen.uses]
        return ((seen, use) for seen, use in places if matching_command(when, self.call(use).commands))

    def call(self, use: Use) -> Call:
        key = use.line, use.powershell
        if key not in self._calls:
            self._calls[key] = Call(use.line, powershell=use.powershell)
        return self._calls[key]

    @cached_property
    def _places(self) -> dict[str, list[tuple[Seen, Use]]]:
        """The calls in which each word stands."""
        places: dict[str, list[tuple[Seen, Use]]] = {}
        for seen in self.sessions:
            for use in seen.uses:
                for word in {*re.findall(r"[\w:-]+", use.line.lower())}:
                    places.setdefault(word, []).append((seen, use))
        return places


def past_of(archive: Archive, admits: Callable[[Session], bool]) -> Past:
    """Return the calls as the archive has them now. `admits` tells whether a session may still be learned from."""
    kept = sorted(_updated(archive).values(), key=lambda seen: (seen.ended, seen.key))
    # Asking costs a look at the disk, and only of a failure is anything ever repeated.
    return Past([seen for seen in kept if not any(use.failure for use in seen.uses) or admits(seen.session)])


def _updated(archive: Archive) -> dict[str, Seen]:
    path = kinds.SHELL_CALLS.within(archive.state)
    stored = files.read_cache(path, _Stored)
    if stored is None or stored.version != _VERSION:
        stored = _Stored()
    # A session's record is written again whenever its events or its project change.
    stamps = {each.stem: hash(stamp_of(each) or ()) for each in kinds.ARCHIVE.within(archive.state).glob("*.json")}
    if stamps == stored.stamps:
        return stored.sessions
    changed = [key for key, stamp in stamps.items() if stamp != stored.stamps.get(key)]
    sessions = {key: seen for key, seen in stored.sessions.items() if stamps.get(key) == stored.stamps.get(key)}
    room = MAX_SESSIONS
    for record in sorted(filter(None, map(archive.record, changed)), key=lambda record: -record.ended):
        if room and (uses := uses_in(record.session, archive.events(record))):
            sessions[record.session.key] = Seen(record.session, record.project, record.ended, uses)
            room -= 1
    sessions = dict(sorted(sessions.items(), key=lambda item: item[1].ended)[-MAX_SESSIONS:])
    files.write_cache(path, _Stored(_VERSION, stamps, sessions))
    return sessions
