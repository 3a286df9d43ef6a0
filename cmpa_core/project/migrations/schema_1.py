"""From schema 1, which kept files and options, to schema 2, which keeps the rows that they give.

The rows are written first, as new files that schema 1 ignores. One transaction then changes the
database, so a kill at any point leaves a whole project of one schema or the other.
"""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

from cmpa_core.core.errors import InputError
from cmpa_core.core.findings import Finding
from cmpa_core.core.settings import Settings
from cmpa_core.project import imports
from cmpa_core.project.atomic import writing
from cmpa_core.project.contents import EXPORT, Contents, Part
from cmpa_core.project.database import SCHEMA, Database, digest_of, locked, person_number
from cmpa_core.project.fits import fit_key
from cmpa_core.project.imports import Import
from cmpa_core.project.migrations.rereading import OldImport, old_imports, read_again
from cmpa_core.project.rows import write_rows

_TABLES = ("fits", "origins", "imports", "entries")
_DOUBTS = json.dumps(["doubts about the last import"])
_DEFAULTS = {
    "model": "community",
    "preset": "default",
    "seed": 0,
    "repeats": "last",
    "validations": True,
    "max_workload": None,
    "max_sweeps": 2000,
    "machines_vote": False,
}
_USUAL_CHOICES: dict[str, Any] = {
    "model": ("community", "mpa", "majority"),
    "preset": ("default", "paper"),
    "repeats": ("last", "first", "all"),
    "validations": (True, False),
    "machines_vote": (False, True),
    "seed": range(10),
}

_State = tuple[list[Part], list[dict[str, Any]], dict[str, int]]
"""The parts, questions and counts after an import."""


def migrate(database: Database, path: Path) -> None:
    """Back up the database of a project, or of a demo's decisions, and change it to schema 2."""
    with locked(path):
        with database.transaction() as connection, database.reading_rows():
            if database.version_in(connection) > 1:  # another process was first
                return
            olds = old_imports(connection, path.parent)
        database.check()
        states = list(_states(olds, path.parent))
        with database.transaction(write=True) as connection, database.reading_rows():
            _back_up(connection, path)
            for table in _TABLES:
                connection.execute(f"ALTER TABLE {table} RENAME TO old_{table}")
            for statement in SCHEMA:
                connection.execute(statement)
            tasks = {"": 0}
            _carry_imports(connection, olds, states, tasks)
            _carry_entries(connection, tasks)
            _carry_fits(connection, olds)
            for table in _TABLES:
                connection.execute(f"DROP TABLE old_{table}")


def count_verdicts(connection: sqlite3.Connection) -> int:
    """The verdicts in force in schema 1, so that listing a project need not migrate it."""
    task = "SELECT json_extract(counts, '$.task') FROM imports ORDER BY id DESC LIMIT 1"
    query = f"""SELECT count(DISTINCT subject) FROM entries
        WHERE topic = 'verdict' || coalesce(({task}), '')
            AND id NOT IN (SELECT undoes FROM entries WHERE undoes IS NOT NULL)"""
    return int(connection.execute(query).fetchone()[0])


def _back_up(connection: sqlite3.Connection, path: Path) -> None:
    with writing(path.with_name(f"{path.name}.schema-1"), durable=True) as file:
        file.write(connection.serialize())


def _states(olds: list[OldImport], folder: Path) -> Iterator[_State]:
    """Read each import's files once more, and store their rows.

    Schema 1 deleted the files that a later export held whole. Such an import stays listed, without
    rows. Only the present corpus must be readable.
    """
    contents: Contents | None = None
    first_needed = max((old.id for old in olds if old.mode != "add"), default=0)
    for old in olds:
        try:
            contents = read_again(old, contents)
        except InputError as error:
            if old.id >= first_needed:
                remedy = f"{error.remedy} The project has not been changed."
                cause = f"The project cannot be upgraded: {error.cause}"
                raise InputError(cause, remedy, error.source, error.line) from error
            files, contents = {EXPORT: old.originals.inputs, **old.originals.attached}, None
            yield [Part(role, each) for role, each in files.items()], [], old.counts
            continue
        parts = [
            replace(each, rows=write_rows(folder, each.new), new=None) if each.new else each
            for each in contents.parts
        ]
        contents = replace(contents, parts=tuple(parts))
        questions = [each.to_dict() for each in contents.corpus.questions]
        yield parts, questions, old.counts


def _carry_imports(
    connection: sqlite3.Connection,
    olds: list[OldImport],
    states: list[_State],
    tasks: dict[str, int],
) -> None:
    query = "SELECT body FROM old_entries WHERE topic = 'memory' AND subject = ? ORDER BY id DESC"
    doubts = json.loads((connection.execute(query, (_DOUBTS,)).fetchone() or ["{}"])[0])
    before = None
    for old, (parts, questions, counts) in zip(olds, states, strict=True):
        said = doubts.get(digest_of([old.id, old.time, old.content]), ())
        account = replace(
            imports.account_of(before, old.originals, old.mode),
            dropped=old.dropped,
            doubts=[Finding("earlier_doubt", each, "warning") for each in said],
        )
        task, options = tasks.setdefault(old.task, len(tasks)), old.originals.options.to_json()
        taken = Import(old.id, old.time, "", task, old.mode, old.content, counts, options, account)
        imports.insert(connection, taken, person_number(connection, ""), parts, questions)
        before = old.originals
    connection.execute(
        "INSERT INTO origins SELECT * FROM old_origins WHERE import IN (SELECT id FROM imports)"
    )


def _carry_entries(connection: sqlite3.Connection, tasks: dict[str, int]) -> None:
    """In schema 1 the topic of a decision ended in the name of its task."""
    query = "SELECT id, time, topic, subject, body, undoes FROM old_entries ORDER BY id"
    for number, time, old, subject, body, undoes in connection.execute(query).fetchall():
        topic = next((each for each in ("verdict", "ruling") if old.startswith(each)), old)
        task = tasks.setdefault(old.removeprefix(topic), len(tasks))
        reviewer = json.loads(body)["reviewer"] if topic in ("verdict", "ruling") else ""
        person = person_number(connection, str(reviewer))
        connection.execute(
            "INSERT INTO entries VALUES (?, ?, ?, ?, ?, '', ?, ?, ?)",
            (number, time, person, task, topic, subject, body, undoes),
        )


def _carry_fits(connection: sqlite3.Connection, olds: list[OldImport]) -> None:
    connection.execute(
        "INSERT INTO fits SELECT * FROM old_fits WHERE import IN (SELECT id FROM imports)"
    )
    left_out = {number: names for old in olds for number, names in old.left_out.items()}
    query = "SELECT id, time, method, settings FROM fits"
    for number, time, method, old_key in connection.execute(query).fetchall():
        learned = _lessons_at(connection, time)
        if key := _translated(method, old_key, left_out.get(number, ()), learned):
            connection.execute("UPDATE fits SET settings = ? WHERE id = ?", (key, number))


def _lessons_at(connection: sqlite3.Connection, time: str) -> list[tuple[str, str, str]]:
    """What a fit at that time would have learned from."""
    query = """SELECT body FROM entries WHERE id IN (
        SELECT max(id) FROM entries WHERE topic = 'verdict' AND time <= :time
            AND task = (SELECT task FROM imports WHERE time <= :time ORDER BY id DESC LIMIT 1)
            AND id NOT IN (SELECT undoes FROM entries WHERE undoes IS NOT NULL AND time <= :time)
        GROUP BY subject)"""
    with closing(connection.execute(query, {"time": time})) as rows:
        verdicts = [json.loads(body) for (body,) in rows]
    decided = (each for each in verdicts if each["kind"] in ("accept", "choose"))
    return sorted((each["document"], each["markable"], each["labels"][0]) for each in decided)


def _translated(
    method: str, old_key: str, left_out: tuple[str, ...], learned: list[tuple[str, str, str]]
) -> str | None:
    """The present key of a fit, found by trying the usual settings against its old digest.

    A fit with rarer settings keeps its old key. It is still compared with, as one that may have
    left out other annotators.
    """
    for values in product(*_USUAL_CHOICES.values()):
        chosen = {k: v for k, v in zip(_USUAL_CHOICES, values, strict=True) if v != _DEFAULTS[k]}
        if digest_of(chosen)[:16] != method:
            continue
        for exclude, lessons in product(((), left_out), ([], learned)):
            whole = {**_DEFAULTS, **chosen, "exclude": exclude}
            recorded = {key: it for key, it in whole.items() if it or key != "machines_vote"}
            if digest_of([recorded, lessons] if lessons else recorded) == old_key:
                return fit_key(Settings(**chosen, exclude=exclude), lessons)
    return None
