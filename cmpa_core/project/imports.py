"""The list of a project's imports in its database, each with its parts and its questions."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from sqlite3 import Connection
from typing import Any, Literal

from cmpa_core.core.findings import Finding
from cmpa_core.corpus import Corpus
from cmpa_core.project.contents import Part
from cmpa_core.project.database import Database, digest_of
from cmpa_core.project.sources import Originals, Source, is_digest

Mode = Literal["replace", "add", "cumulative"]
"""A `cumulative` import was added, and turned out to hold every judgment before it."""

_LINEAGE = "id >= (SELECT max(id) FROM imports WHERE mode = 'replace')"


@dataclass(frozen=True)
class ImportRecord:
    """One change of what a project was read from.

    Attributes:
        time: ISO 8601 in UTC.
        action: Such as "started", "added", "replaced" or "gold removed".
        files: The names of the files and folders that it brought.
        markables: How many markables the corpus had afterwards.
        annotators: How many annotators it had.
        judgments: How many judgments it had.
        stamp: `Project.stamp` just after this import.
        person: Who made it; "" for someone who did not sign in.
    """

    time: str
    action: str
    files: tuple[str, ...]
    markables: int
    annotators: int
    judgments: int
    stamp: str
    person: str = ""


@dataclass(frozen=True)
class Account:
    """What an import did.

    Attributes:
        dropped: How many judgments were lost by replacing the corpus.
        doubts: Signs of another task, if nobody was asked about them.
    """

    action: str
    files: Sequence[str] = ()
    dropped: int = 0
    doubts: Sequence[Finding] = ()


@dataclass(frozen=True)
class Import:
    """An import as it is stored.

    Attributes:
        content: `Originals.content` of the last export.
        counts: The corpus's `markables`, `annotators` and `judgments` afterwards.
        options: The JSON of what the user has said about reading.
    """

    id: int
    time: str
    person: str
    task: int
    mode: Mode
    content: str
    counts: dict[str, int]
    options: str
    account: Account

    @property
    def stamp(self) -> str:
        return digest_of([self.id, self.time, self.content])

    def record(self) -> ImportRecord:
        action, files = self.account.action, tuple(self.account.files)
        return ImportRecord(
            self.time, action, files, **self.counts, stamp=self.stamp, person=self.person
        )


def counts_of(corpus: Corpus) -> dict[str, int]:
    return {
        "markables": len(corpus.markables),
        "annotators": int(corpus.judgments["annotator"].nunique()),
        "judgments": len(corpus.judgments),
    }


def account_of(before: Originals | None, after: Originals, mode: Mode) -> Account:
    """What an import did, by the files and options before and after it."""
    changed = after.changed_from(before) if before else list(after.attached)
    known = before.attached if before else {}
    files = [
        each
        for role in changed
        for each in after.attached.get(role, ())
        if each not in known.get(role, ())
    ]
    if before is None or before.content != after.content:
        files = [*after.inputs, *files]
        action = "started" if before is None else "replaced" if mode == "replace" else "added"
    elif changed and before.options == after.options:
        done = (f"{role} {'added' if role in after.attached else 'removed'}" for role in changed)
        action = ", ".join(done)
    elif (was := {*before.options.mark_machines}) != (marked := {*after.options.mark_machines}):
        action = "machines marked" if marked - was else "machines unmarked"
    else:  # the last export by itself, or with other columns
        action = "replaced" if before.options == after.options else "read again"
    return Account(action, [each.name for each in files])


def every_import(database: Database) -> list[Import]:
    """The imports that were not undone, the oldest first."""
    return _select(database, "1")


def lineage(database: Database) -> list[Import]:
    """The last import that replaced the corpus, and those since."""
    return _select(database, _LINEAGE)


def last_import(database: Database) -> Import:
    return _select(database, "id = (SELECT max(id) FROM imports)")[0]


def last_export(database: Database) -> Import:
    """The last import that brought judgments or read them anew, and did not only attach files."""
    actions = ("started", "added", "replaced", "read again")
    return [each for each in every_import(database) if each.account.action in actions][-1]


def parts_after(database: Database, number: int) -> list[Part]:
    """The parts that made up the corpus after an import, the oldest first."""
    return parts_where(database, "added <= :id AND coalesce(removed > :id, 1)", number)


def parts_where(database: Database, where: str, number: int = 0) -> list[Part]:
    """The parts that meet a condition, in which `:id` stands for `number`."""
    with database.transaction() as connection, database.reading_rows():
        return list(_parts(connection, where, number).values())


def questions_after(database: Database, number: int) -> list[dict[str, Any]]:
    """Each question as `Question.to_dict` gave it."""
    query = "SELECT definition FROM questions WHERE import = ? ORDER BY rowid"
    with database.transaction() as connection, database.reading_rows():
        return [json.loads(text) for (text,) in connection.execute(query, (number,))]


def known_inputs(connection: Connection) -> tuple[set[str], set[str]]:
    """The `origin` and the `content` of each export since the corpus was last replaced."""
    query = f"""SELECT origin, content FROM imports LEFT JOIN origins ON import = id
        WHERE {_LINEAGE}"""
    rows = connection.execute(query).fetchall()
    return {origin for origin, _ in rows if origin}, {content for _, content in rows}


def insert(
    connection: Connection,
    taken: Import,
    person: int,
    parts: Sequence[Part],
    questions: Sequence[dict[str, Any]],
) -> None:
    """Record an import after which the corpus has these parts. Their files must be on disk."""
    head = taken.id, taken.time, person, taken.task, taken.mode, taken.content
    texts = json.dumps(taken.counts), taken.options, json.dumps(asdict(taken.account))
    connection.execute("INSERT INTO imports VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", (*head, *texts))
    for each in questions:
        values = taken.id, each["name"], json.dumps(each)
        connection.execute("INSERT INTO questions VALUES (?, ?, ?)", values)
    present = _parts(connection, "removed IS NULL")
    gone = [(taken.id, number) for number, each in present.items() if each not in parts]
    connection.executemany("UPDATE parts SET removed = ? WHERE id = ?", gone)
    for part in (each for each in parts if each not in present.values()):
        files = json.dumps([asdict(each) for each in part.files])
        connection.execute(
            "INSERT INTO parts (added, role, files, recipe, rows) VALUES (?, ?, ?, ?, ?)",
            (taken.id, part.role, files, part.recipe, part.rows),
        )


def _select(database: Database, where: str) -> list[Import]:
    query = f"""SELECT id, time, (SELECT name FROM people WHERE people.id = person), task, mode,
        content, counts, options, account FROM imports WHERE {where} ORDER BY id"""
    with database.transaction() as connection:
        rows = connection.execute(query).fetchall()
    if not rows:
        raise database.damaged("it lists no import")
    with database.reading_rows():
        return [_import(*row) for row in rows]


def _import(*row: Any) -> Import:
    number, time, person, task, mode, content, counts, options, account = row
    said = json.loads(account)
    account = Account(**said | {"doubts": [Finding(**each) for each in said["doubts"]]})
    return Import(number, time, person, task, mode, content, json.loads(counts), options, account)


def _parts(connection: Connection, where: str, number: int = 0) -> dict[int, Part]:
    query = f"SELECT id, role, files, recipe, rows FROM parts WHERE {where} ORDER BY id"
    parts = {}
    for key, role, files, recipe, rows in connection.execute(query, {"id": number}):
        if rows and not is_digest(rows):
            raise ValueError("not a digest")
        sources = tuple(Source(**each).check() for each in json.loads(files))
        parts[key] = Part(role, sources, recipe, rows)
    return parts
