"""This module opens OpenCode's database, only ever to read it, and keeps a pointer to each session in it.

Everything else in the program knows a log as a file that changes when its session does. A pointer is such a file. It
names the database and the session, has the time of the session's last change, and holds no words.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import msgspec
from msgspec import Struct

from ...base import files
from ...base.text import digest
from ...state import kinds

_WAIT = 2  # Seconds. A reader waits only while OpenCode recovers or migrates the database.
_CHANGES = """SELECT id, max(time_updated, coalesce((SELECT max(time_updated) FROM message WHERE session_id = s.id), 0))
FROM session s"""


class Pointer(Struct):
    opencode_database: str
    session: str


@contextmanager
def opened(database: Path) -> Iterator[sqlite3.Connection]:
    """Open a database for reading, which does not hold up its writer. Raises sqlite3.Error."""
    address = database.absolute().as_uri()
    if not address.startswith("file:///"):  # SQLite takes a network share only as a path.
        address = address.replace("file://", "file:////", 1)
    with closing(sqlite3.connect(f"{address}?mode=ro", uri=True, timeout=_WAIT)) as connection:
        connection.text_factory = lambda data: data.decode("utf-8", "replace")
        connection.execute("BEGIN")  # All queries then see the same moment.
        yield connection


def tables(connection: sqlite3.Connection) -> set[str]:
    return {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}


def has_newer_sessions(database: Path) -> bool:
    """Tell whether OpenCode 2 has written to a database, in tables that we do not read. Raises sqlite3.Error."""
    with opened(database) as connection:
        return "session_v2" in tables(connection) and bool(connection.execute("SELECT 1 FROM session_v2").fetchone())


def database_of(log: Path) -> Path | None:
    """Return the database that a log points to, if it is one of our pointers."""
    pointer = files.read_cache(log, Pointer) if log.is_relative_to(kinds.POINTERS.on_this_machine()) else None
    return Path(pointer.opencode_database) if pointer else None


def pointers(database: Path, session_id: str | None = None) -> list[Path]:
    """Bring the pointers to all sessions, or to one, up to date and return them. Raises sqlite3.Error or OSError."""
    database = database.resolve()  # Or a link to it would give each session a second pointer.
    with opened(database) as connection:
        only = (" WHERE id = ?", [session_id]) if session_id is not None else ("", [])
        rows = connection.execute(_CHANGES + only[0], only[1]).fetchall()
    folder = kinds.POINTERS.on_this_machine() / digest(str(database))
    # Two ids may differ only in letter case, which file names on Windows cannot.
    found = {folder / f"{digest(str(name))}.jsonl": (str(name), changed) for name, changed in rows}
    for path, (name, changed) in found.items():
        if not path.exists():
            files.write(path, msgspec.json.encode(Pointer(str(database), name)) + b"\n", sync=False)
        if isinstance(changed, int) and path.stat().st_mtime_ns != changed * 1_000_000:
            os.utime(path, ns=(changed * 1_000_000,) * 2)
    if session_id is None:
        for path in {*folder.glob("*.jsonl")} - found.keys():
            path.unlink(missing_ok=True)
    return [*found]
