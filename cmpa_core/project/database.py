"""The SQLite file of a project: its schema, who may write to it, and safe use from many threads."""

import hashlib
import json
import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path, PurePath
from threading import Lock
from typing import Any, Literal, cast, get_args
from urllib.parse import quote

from cmpa_core.core.errors import InputError
from cmpa_core.core.progress import Progress, silent
from cmpa_core.project.atomic import explaining

Role = Literal["player", "curator", "admin"]
"""A player answers, a curator also decides, and an admin also manages data and people."""
ROLES: tuple[Role, ...] = get_args(Role)

LOCAL_ADMIN = ""
"""The name of whoever works on the project's own machine, without signing in."""

DATABASE = "project.sqlite"
VERSION = 2
# `task` is 0 throughout, unless schema 1 let another task's files replace the corpus. An entry
# counts only while the last import has its task. A `question` of "" is the project's first.
SCHEMA = (
    "CREATE TABLE people (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, role TEXT)",
    f"INSERT INTO people VALUES (1, '{LOCAL_ADMIN}', 'admin')",
    """CREATE TABLE entries (
        id INTEGER PRIMARY KEY,
        time TEXT NOT NULL,
        person INTEGER NOT NULL REFERENCES people,
        task INTEGER NOT NULL,
        topic TEXT NOT NULL,
        question TEXT NOT NULL DEFAULT '',
        subject TEXT NOT NULL,
        body TEXT NOT NULL,
        undoes INTEGER UNIQUE REFERENCES entries
    )""",
    "CREATE INDEX entries_on ON entries (topic, subject)",
    "CREATE INDEX entries_in_order ON entries (topic)",
    """CREATE TABLE imports (
        id INTEGER PRIMARY KEY,
        time TEXT NOT NULL,
        person INTEGER NOT NULL REFERENCES people,
        task INTEGER NOT NULL,
        mode TEXT NOT NULL,
        content TEXT NOT NULL,
        counts TEXT NOT NULL,
        options TEXT NOT NULL,
        account TEXT NOT NULL
    )""",
    """CREATE TABLE questions (
        import INTEGER NOT NULL REFERENCES imports ON DELETE CASCADE,
        name TEXT NOT NULL,
        definition TEXT NOT NULL,
        PRIMARY KEY (import, name)
    )""",
    """CREATE TABLE parts (
        id INTEGER PRIMARY KEY,
        added INTEGER NOT NULL REFERENCES imports ON DELETE CASCADE,
        removed INTEGER REFERENCES imports ON DELETE SET NULL,
        role TEXT NOT NULL,
        files TEXT NOT NULL,
        recipe TEXT NOT NULL,
        rows TEXT NOT NULL
    )""",
    """CREATE TABLE origins (
        import INTEGER NOT NULL REFERENCES imports ON DELETE CASCADE,
        origin TEXT NOT NULL,
        PRIMARY KEY (import, origin)
    )""",
    """CREATE TABLE fits (
        id INTEGER PRIMARY KEY,
        time TEXT NOT NULL,
        import INTEGER NOT NULL REFERENCES imports ON DELETE CASCADE,
        method TEXT NOT NULL,
        settings TEXT NOT NULL,
        code TEXT NOT NULL,
        labels BLOB NOT NULL,
        annotators BLOB NOT NULL,
        UNIQUE (import, settings)
    )""",
    f"PRAGMA user_version = {VERSION}",
)
PRESENT_TASK = "coalesce((SELECT task FROM imports ORDER BY id DESC LIMIT 1), 0)"
UNDONE = "EXISTS (SELECT 1 FROM entries AS later WHERE later.undoes = entries.id)"

# EXTRA is FULL, and also flushes the removal of the rollback journal, which is the commit itself.
_PRAGMAS = ("synchronous = EXTRA", "fullfsync = ON", "foreign_keys = ON")
_SECONDS_FOR_A_WRITE, _SECONDS_FOR_AN_IMPORT = 60, 1800


@dataclass(frozen=True)
class Person:
    """Someone whom a project knows.

    Attributes:
        name: Unique in the project; "" is whoever works on its own machine.
        role: None for someone who has no access, but whose work stands under their name.
    """

    name: str
    role: Role | None


class NotAllowed(InputError):
    """The person's role does not cover what they asked for."""


def covers(own: Role | None, needed: Role) -> bool:
    return own in ROLES[ROLES.index(needed) :]


def now() -> str:
    """The time as it is stored: ISO 8601 in UTC."""
    return datetime.now(UTC).isoformat(timespec="milliseconds")


def digest_of(value: Any) -> str:
    """SHA-256 of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def address_of(path: PurePath) -> str:
    """An absolute path as SQLite's URI, whose host must be empty even for a network share."""
    posix = path.as_posix()
    return "file://" + quote(os.fsencode(posix if posix.startswith("/") else f"/{posix}"), "/:")


def person_number(connection: sqlite3.Connection, name: str) -> int:
    """The row of the person with this name. A new name gets one, without a role."""
    name = name.encode(errors="backslashreplace").decode()
    connection.execute("INSERT OR IGNORE INTO people (name) VALUES (?)", (name,))
    return int(connection.execute("SELECT id FROM people WHERE name = ?", (name,)).fetchone()[0])


class Database:
    """Transactions on one file, or in memory if there is no path, in the name of one person.

    A file gets a connection for each transaction, so nothing needs closing. It keeps SQLite's
    rollback journal rather than WAL: at rest it is then one file, which can be copied.
    `migrations.opened` gives one whose schema is the present one.
    """

    def __init__(
        self, path: Path | None, *, create: bool = False, person: str = LOCAL_ADMIN
    ) -> None:
        self.person = person
        self._path = path and path.absolute()
        self._name = f"{self._path.parent.name}/{self._path.name}" if self._path else "journal"
        self._lock = Lock()
        self._memory = None if path else sqlite3.connect(":memory:", check_same_thread=False)
        with self._connected("rwc" if create else "rw") as connection:
            if create and _is_blank(connection):
                connection.execute("BEGIN IMMEDIATE")
                if _is_blank(connection):  # another process may have been first
                    for statement in SCHEMA:
                        connection.execute(statement)
            self.version_in(connection)

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        """One consistent view. What is written is on disk, whole, when the block has ended.

        A write that a person makes uses `writing` instead.
        """
        with self._connected("rw") as connection:
            connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            self.version_in(connection)
            yield connection

    @contextmanager
    def writing(self, role: Role) -> Iterator[sqlite3.Connection]:
        """A transaction for a write that needs at least this role."""
        with self.transaction(write=True) as connection:
            self.require(connection, role)
            yield connection

    def role_in(self, connection: sqlite3.Connection) -> Role | None:
        """The person's role now. A project that is not migrated yet knows nobody."""
        if self.version_in(connection) < VERSION:
            return None
        query = "SELECT role FROM people WHERE name = ?"
        (role,) = connection.execute(query, (self.person,)).fetchone() or (None,)
        return cast(Role | None, role)

    def require(self, connection: sqlite3.Connection, role: Role) -> None:
        """Refuse a person who does not have at least this role now."""
        if not covers(self.role_in(connection), role):
            cause = f"This needs the role {role}, which {self.person!r} does not have."
            raise NotAllowed(cause, "Ask an admin of the project.")

    def append(
        self,
        connection: sqlite3.Connection,
        topic: str,
        subject: Sequence[str],
        body: Any,
        *,
        signed: str = "",
        question: str = "",
        undoes: int | None = None,
    ) -> int:
        """Store an entry and return its id. The local admin may have `signed` with any name."""
        person = person_number(connection, self.person or signed)
        cursor = connection.execute(
            f"""INSERT INTO entries (time, person, task, topic, question, subject, body, undoes)
            VALUES (?, ?, {PRESENT_TASK}, ?, ?, ?, ?, ?)""",
            (now(), person, topic, question, json.dumps(subject), json.dumps(body), undoes),
        )
        return cast(int, cursor.lastrowid)

    def people(self) -> list[Person]:
        """Everyone whom the project knows, in the order in which it met them."""
        with self.transaction() as connection:
            if self.version_in(connection) < VERSION:
                return []
            rows = connection.execute("SELECT name, role FROM people ORDER BY id")
            return [Person(*row) for row in rows]

    def set_role(self, name: str, role: Role | None) -> None:
        """Give someone a role, or with None take it away."""
        if name == LOCAL_ADMIN or role not in (*ROLES, None):
            raise InputError("A role needs a name.", f"Give one, and one of: {', '.join(ROLES)}.")
        with self.writing("admin") as connection:
            number = person_number(connection, name)
            connection.execute("UPDATE people SET role = ? WHERE id = ?", (role, number))
            self.append(connection, "role", [name], role)

    def check(self) -> None:
        """Look for damage in every page."""
        with self.transaction() as connection:
            if connection.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                raise self.damaged("its pages are inconsistent")

    def damaged(self, detail: object) -> InputError:
        cause = f"The database is damaged or is not a project's ({detail})."
        return InputError(cause, "Restore it from a backup; it has not been changed.", self._name)

    @contextmanager
    def reading_rows(self) -> Iterator[None]:
        """A context that reports undecodable JSON or Parquet as damage, which SQLite cannot see."""
        try:
            yield
        except InputError:
            raise
        except (ValueError, TypeError, LookupError, AttributeError, OSError) as error:
            raise self.damaged("a row cannot be read") from error

    def version_in(self, connection: sqlite3.Connection) -> int:
        """The version of the schema. One that this release does not know is refused."""
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if version > VERSION:
            cause = "It was written by a newer version of CommunityMPA."
            raise InputError(cause, "Upgrade to open it; it has not been changed.", self._name)
        if version < 1:
            raise self.damaged("it has no schema version")
        return int(version)

    @contextmanager
    def _connected(self, mode: str) -> Iterator[sqlite3.Connection]:
        try:
            if self._memory:
                with self._lock, self._memory:
                    yield self._memory
            elif self._path:
                address = f"{address_of(self._path)}?mode={mode}"
                connection = sqlite3.connect(address, _SECONDS_FOR_A_WRITE, uri=True)
                with closing(connection), connection:
                    for pragma in _PRAGMAS:
                        connection.execute(f"PRAGMA {pragma}")
                    yield connection
        except sqlite3.DatabaseError as error:
            if self._path and mode == "rw" and not os.path.lexists(self._path.parent):
                raise _gone(self._path.parent) from error
            fault = getattr(error, "sqlite_errorname", "")
            if any(word in fault for word in ("BUSY", "READONLY", "CANTOPEN", "FULL", "IOERR")):
                remedy = "Check its permissions, the free space, and that no program is holding it."
                raise InputError(f"It cannot be used ({error}).", remedy, self._name) from error
            raise self.damaged(error) from error


@contextmanager
def locked(database: Path, progress: Progress = silent) -> Iterator[None]:
    """Hold the lock on a project's files. The system lets go of it when its process is killed."""
    from filelock import FileLock, Timeout  # it brings in asyncio, which reading does not need

    folder = database.parent
    lock = FileLock(folder / ".lock")
    with explaining("The project cannot be written", folder.name):
        try:
            lock.acquire(blocking=False)
        except Timeout:
            progress("Waiting for another update of this project", 0)
            try:
                lock.acquire(_SECONDS_FOR_AN_IMPORT)
            except Timeout:
                cause = "Another update of the project has not finished."
                raise InputError(cause, "Try again later.", folder.name) from None
        try:
            if database.exists():
                yield
                return
        finally:
            lock.release()
    with suppress(OSError):  # taking the lock recreated the folder
        (folder / ".lock").unlink(missing_ok=True)
        folder.rmdir()
    raise _gone(folder)


def _gone(folder: Path) -> InputError:
    return InputError("The project was renamed or deleted.", "Open it again.", folder.name)


def _is_blank(connection: sqlite3.Connection) -> bool:
    query = "SELECT user_version, (SELECT count(*) FROM sqlite_master) FROM pragma_user_version"
    return bool(connection.execute(query).fetchone() == (0, 0))
