"""The SQLite file of a project: its schema, its version, and safe use from many threads."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from threading import Lock

from cmpa_core.core.errors import InputError

DATABASE = "project.sqlite"
VERSION = 1
_SECONDS_TO_WAIT = 60
_SCHEMA = (
    """CREATE TABLE entries (
        id INTEGER PRIMARY KEY,
        time TEXT NOT NULL,
        topic TEXT NOT NULL,
        subject TEXT NOT NULL,
        body TEXT NOT NULL,
        undoes INTEGER UNIQUE REFERENCES entries
    )""",
    "CREATE INDEX entries_by_subject ON entries (topic, subject)",
    """CREATE TABLE imports (
        id INTEGER PRIMARY KEY,
        time TEXT NOT NULL,
        mode TEXT NOT NULL CHECK (mode IN ('replace', 'add', 'cumulative')),
        content TEXT NOT NULL,
        manifest TEXT NOT NULL,
        counts TEXT NOT NULL
    )""",
    """CREATE TABLE origins (
        import INTEGER NOT NULL REFERENCES imports,
        origin TEXT NOT NULL,
        PRIMARY KEY (import, origin)
    )""",
    """CREATE TABLE fits (
        id INTEGER PRIMARY KEY,
        time TEXT NOT NULL,
        import INTEGER NOT NULL REFERENCES imports,
        recipe TEXT NOT NULL,
        settings TEXT NOT NULL,
        code TEXT NOT NULL,
        labels BLOB NOT NULL,
        annotators BLOB NOT NULL,
        UNIQUE (import, settings)
    )""",
    f"PRAGMA user_version = {VERSION}",
)


def now() -> str:
    """The time as it is stored: ISO 8601 in UTC."""
    return datetime.now(UTC).isoformat(timespec="milliseconds")


def present_task(connection: sqlite3.Connection) -> str:
    """The task of the last import; "" for a project's first task, and where there is no import."""
    query = "SELECT json_extract(counts, '$.task') FROM imports ORDER BY id DESC LIMIT 1"
    found = connection.execute(query).fetchone()
    return str(found[0]) if found and found[0] else ""


def gone(folder: Path) -> InputError:
    """The error for a project whose folder was renamed or deleted while it was open."""
    return InputError("The project was renamed or deleted.", "Open it again.", folder.name)


class Database:
    """Transactions on one file, or in memory if there is no path.

    A file gets a connection for each transaction, so nothing needs closing. It keeps SQLite's
    rollback journal rather than WAL: at rest it is then one file, which can be copied.
    """

    def __init__(self, path: Path | None, *, create: bool = False) -> None:
        self._path = path and path.absolute()
        self._name = f"{self._path.parent.name}/{self._path.name}" if self._path else "journal"
        self._lock = Lock()
        self._memory = None if path else sqlite3.connect(":memory:", check_same_thread=False)
        with self._connected("rwc" if create else "rw") as connection:
            if create and _is_blank(connection):
                connection.execute("BEGIN IMMEDIATE")
                if _is_blank(connection):  # another process may have been first
                    for statement in _SCHEMA:
                        connection.execute(statement)
            self._check_version(connection)

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        """One consistent view. What is written is on disk, whole, when the block has ended."""
        with self._connected("rw") as connection:
            connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            self._check_version(connection)
            yield connection

    def check(self) -> None:
        """Look for damage in every page."""
        with self.transaction() as connection:
            if connection.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                raise self.damaged("its pages are inconsistent")

    def damaged(self, detail: object) -> InputError:
        cause = f"The database is damaged or is not a project's ({detail})."
        return InputError(cause, "Restore it from a backup; it has not been changed.", self._name)

    def too_new(self) -> InputError:
        cause = "It was written by a newer version of CommunityMPA."
        return InputError(cause, "Upgrade to open it; it has not been changed.", self._name)

    @contextmanager
    def reading_rows(self) -> Iterator[None]:
        """A context that reports undecodable JSON or Parquet as damage, since SQLite does not check
        those."""
        try:
            yield
        except (ValueError, TypeError, LookupError, AttributeError, OSError) as error:
            raise self.damaged("a row cannot be read") from error

    def _check_version(self, connection: sqlite3.Connection) -> None:
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if version > VERSION:
            raise self.too_new()
        if version < 1:
            raise self.damaged("it has no schema version")

    @contextmanager
    def _connected(self, mode: str) -> Iterator[sqlite3.Connection]:
        try:
            if self._memory:
                with self._lock, self._memory:
                    yield self._memory
            elif self._path:
                address = f"{self._path.as_uri()}?mode={mode}"
                connection = sqlite3.connect(address, _SECONDS_TO_WAIT, uri=True)
                with closing(connection), connection:
                    yield connection
        except sqlite3.DatabaseError as error:
            if self._path and mode == "rw" and not os.path.lexists(self._path.parent):
                raise gone(self._path.parent) from error
            fault = getattr(error, "sqlite_errorname", "")
            if any(word in fault for word in ("BUSY", "READONLY", "CANTOPEN", "FULL", "IOERR")):
                remedy = "Check its permissions, the free space, and that no program is holding it."
                raise InputError(f"It cannot be used ({error}).", remedy, self._name) from error
            raise self.damaged(error) from error


def _is_blank(connection: sqlite3.Connection) -> bool:
    query = "SELECT user_version, (SELECT count(*) FROM sqlite_master) FROM pragma_user_version"
    return bool(connection.execute(query).fetchone() == (0, 0))
