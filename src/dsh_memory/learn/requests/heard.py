"""The requests of every session that has been learned, kept so that a new session need not read the others again."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from ...base import files
from ...language.requests import requests_in
from ...language.terms import stemmer_mark
from ...sessions.archive import Archive, Record
from ...sessions.session import message_key
from ...state import forget, kinds
from ...vault.layout import Vault
from ..cursor import NEVER, Cursors
from .groups import Mention

_VERSION = 3  # Raise it when the same words would give other requests.
_LONG = 200  # Characters. A prompt of this length is not typed twice.


class _Session(Struct, array_like=True):
    stamp: str
    mentions: list[Mention]


class _Stored(Struct):
    version: int
    sessions: dict[str, _Session]
    stemmer: str = ""


class Heard:
    """The cache of requests. Two runs may write it at once: the session that is lost is read again by a later run."""

    def __init__(self, vault: Vault, archive: Archive, cursors: Cursors) -> None:
        """Read the cache, or make it again. The `archive` of a dry run is another than the store's."""
        self._archive, self._cursors = archive, cursors
        self._path = kinds.REQUESTS.within(vault.settings.state_path)
        self._watch = forget.Watch(vault.settings.state_path)
        stored = files.read_cache(self._path, _Stored)
        self.is_rebuilt = self._has_changed = stored is None or (stored.version, stored.stemmer) != (
            _VERSION,
            stemmer_mark(),
        )
        self._sessions = stored.sessions if stored and not self.is_rebuilt else {}
        self._kept = Archive(vault.settings.state_path)

    @property
    def mentions(self) -> list[Mention]:
        return [mention for session in self._sessions.values() for mention in session.mentions]

    def update(self, records: Sequence[Record], floor: int, *, again: bool) -> list[Mention]:
        """Read the sessions that have changed, and return the requests that are new. With `again` all of theirs are."""
        new = [mention for record in records for mention in self._read(self._archive, record, floor, again=again)]
        if self.is_rebuilt:
            for record in self._kept.records(but=self._sessions):
                self._read(self._kept, record, NEVER, again=False)
        return new

    def save(self) -> None:
        if self._has_changed:
            files.write_cache(self._path, _Stored(_VERSION, self._sessions, stemmer_mark()))
            self._watch.drop_if_outdated(self._path)

    def _read(self, archive: Archive, record: Record, floor: int, *, again: bool) -> list[Mention]:
        cursor = self._cursors.get(record, floor)  # Its floor is lower if more of the session was learned before.
        stamp = f"{cursor.generation} {cursor.floor} {record.said}"
        old = self._sessions.get(record.session.key)
        if record.said_at < cursor.floor or (old and old.stamp == stamp and not again):
            return []
        found = [*_mentions(archive, record, cursor.floor)]
        self._sessions[record.session.key], self._has_changed = _Session(stamp, found), True
        has_only_grown = old and not again and old.stamp.split()[:2] == stamp.split()[:2]
        return found[len(old.mentions) :] if old and has_only_grown else found


def _mentions(archive: Archive, record: Record, floor: int) -> Iterator[Mention]:
    session = record.session
    for event in archive.events(record):
        # A script says the same in every session, and means nothing by it.
        if event.role == "human" and event.is_evidence and not event.scripted and event.time >= floor:
            message = message_key(session.id, event)
            prompt = event.text_hash if len(event.text) > _LONG else message
            for request in requests_in(event.text):
                offset = event.place_of(request.span[0]) - request.span[0]
                yield Mention(session.key, record.project, message, prompt, event.time, offset, request)
