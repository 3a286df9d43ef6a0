"""What people decided, in order. No verdict or ruling is ever erased: an undo is an entry too."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from sqlite3 import Connection
from types import EllipsisType
from typing import Any, Literal, Self, cast
from uuid import uuid4

from cmpa_core.core.errors import InputError
from cmpa_core.corpus import Corpus
from cmpa_core.corpus.stacking import question_in
from cmpa_core.project.answers import ANSWER, WITHDRAWAL
from cmpa_core.project.audits import Audits
from cmpa_core.project.database import LOCAL_ADMIN, PRESENT_TASK, UNDONE, Database
from cmpa_core.project.migrations import opened
from cmpa_core.review.rulings import about_person, by_person, names_a_part
from cmpa_core.review.verdicts import Ruling, Verdict, checked

Topic = Literal["verdict", "ruling"]

_TYPES = {"verdict": Verdict, "ruling": Ruling}
_FINAL = "('memory', 'role', 'import undone')"  # topics that cannot be undone
_OF_TASK = f"topic = :topic AND task = {PRESENT_TASK}"
_OF_QUESTION = "(topic != 'verdict' OR question = coalesce(:question, question))"
_LATEST = f"""SELECT max(id) FROM entries WHERE {{}} AND NOT {UNDONE}
    GROUP BY task, question, subject"""
_COPY = "copy"
IN_FORCE = _LATEST.format(_OF_TASK)


@dataclass(frozen=True)
class Entry:
    """A verdict or ruling as it was recorded.

    Attributes:
        id: The number that `Journal.undo` takes.
        record: The verdict or ruling.
        undone: Whether it has since been undone.
    """

    id: int
    record: Verdict | Ruling
    undone: bool


class ConflictError(InputError):
    """Someone else has recorded a verdict or ruling since the writer last looked.

    Attributes:
        standing: The entry that is in force. Pass its `id` as `replaces` to overrule it.
    """

    standing: Entry


class Journal:
    """The stored history of a project's verdicts and rulings, found at `Project.journal`.

    It also keeps small values, such as the project's switches. Any number of threads and processes
    may share one. Every method raises `InputError` if the file cannot be read or written.

    Args:
        path: The SQLite file, which is made if it does not exist.
        corpus: A function that gives the corpus against which labels are checked.
        person: Who has signed in. Their role must cover each write, and their name is its reviewer.
    """

    _question: str | None = None

    def __init__(
        self,
        path: str | Path,
        corpus: Callable[[], Corpus] | None = None,
        person: str = LOCAL_ADMIN,
    ) -> None:
        self._corpus = corpus
        self.database = opened(Path(path), create=True, person=person)

    @classmethod
    def in_memory(cls) -> Self:
        """Start a journal that is not stored.

        Returns:
            An empty journal that nobody else sees, and that ends with this object.
        """
        journal = cls.__new__(cls)
        journal._corpus = None
        journal.database = Database(None, create=True)
        return journal

    def only(self, question: str) -> Self:
        """Narrow the journal to one of several questions. Rulings and stored values are shared.

        Args:
            question: The question's name.

        Returns:
            A journal that lists and records only that question's verdicts.
        """
        journal = copy(self)
        journal._question = question
        return journal

    def whole(self) -> Self:
        """Undo `only`.

        Returns:
            The journal with the verdicts on all questions.
        """
        journal = copy(self)
        journal._question, journal.audits = None, self.audits
        return journal

    @cached_property
    def audits(self) -> Audits:
        """Internal. The samples that were drawn for audits, and their checks."""
        return Audits(self.database)

    @property
    def revision(self) -> int:
        """A number that rises with every write, by any process."""
        with self.database.transaction() as connection:
            return int(connection.execute("SELECT max(id) FROM entries").fetchone()[0] or 0)

    @property
    def scope(self) -> str:
        """An id for the project whose ids decisions name. A rename keeps it; "" without one."""
        query = f"SELECT min(time) || {PRESENT_TASK} FROM imports WHERE id = 1"
        with self.database.transaction() as connection:
            started = str(connection.execute(query).fetchone()[0] or "")
            return started + (remembered(connection, _COPY) or "").strip('"')

    def set_apart(self) -> None:
        """Give a copy of a project its own `scope`."""
        self.remember(_COPY, uuid4().hex)

    def record(self, record: Verdict | Ruling, *, replaces: int | EllipsisType | None = ...) -> int:
        """Store a verdict or ruling, with the present time.

        Args:
            record: The decision. A project's journal checks its labels, and spells them as the
                corpus does.
            replaces: The id of the entry that the writer saw in force, or None if they saw none.
                Without it, whatever is in force is replaced.

        Returns:
            The entry's id. Repeating the decision in force stores nothing, and returns its id.

        Raises:
            ConflictError: If an entry other than `replaces` is in force. Nothing is stored.
            InputError: If a label is not possible for this markable.
        """
        record = self._checked(record)
        with self.database.writing("curator") as connection:
            return self._store(connection, record, replaces)

    def record_together(self, verdicts: Sequence[Verdict]) -> list[int]:
        """Store verdicts as one step, all or none. Undoing any of them undoes them all.

        Args:
            verdicts: One on a markable that already has a verdict is skipped.

        Returns:
            The ids of the new entries.
        """
        records, entries = [self._checked(verdict) for verdict in verdicts], []
        with self.database.writing("curator") as connection:
            newest = connection.execute("SELECT max(id) FROM entries").fetchone()[0] or 0
            for record in records:
                with suppress(ConflictError):
                    entries.append(self._store(connection, record, None))
            if entries := sorted({entry for entry in entries if entry > newest}):
                self.database.append(connection, "together", [], entries)
        return entries

    def join(self, entries: Sequence[int]) -> None:
        """Make one step of some entries, so that undoing any of them undoes them all.

        Args:
            entries: Their ids.
        """
        with self.database.writing("curator") as connection:
            self.database.append(connection, "together", [], sorted(entries))

    def _checked(self, record: Verdict | Ruling) -> Verdict | Ruling:
        record = replace(record, reviewer=self.database.person or record.reviewer)
        if isinstance(record, Verdict):
            return self._checked_verdict(record)
        if self._corpus and names_a_part(record.annotator):
            return about_person(record, self._corpus())
        return record

    def _store(
        self, connection: Connection, record: Verdict | Ruling, replaces: int | EllipsisType | None
    ) -> int:
        if isinstance(record, Verdict):
            topic, subject = "verdict", [record.document, record.markable]
        else:
            topic, subject = "ruling", [record.annotator]
        body = asdict(record)
        del body["time"]
        question = body.pop("question", "")
        where = f"{_OF_TASK} AND subject = :subject AND NOT {UNDONE} ORDER BY id DESC LIMIT 1"
        own = self.only(question)
        for standing in own._read(connection, topic, where, subject=json.dumps(subject)):
            if replace(standing.record, time=record.time) == record:
                return standing.id
            if replaces is not ... and replaces != standing.id:
                raise _conflict(standing)
        return self.database.append(
            connection, topic, subject, body, signed=record.reviewer, question=question
        )

    def _checked_verdict(self, verdict: Verdict) -> Verdict:
        """The verdict with its question, which a project of one question does not store."""
        verdict = replace(verdict, question=verdict.question or self._question or "")
        if not (self._corpus and (verdict.labels or verdict.question or self._has_several())):
            return verdict
        corpus = question_in(self._corpus(), verdict.question)
        question = verdict.question if self._has_several() else ""
        return replace(checked(verdict, corpus), question=question)

    def _has_several(self) -> bool:
        query = "SELECT count(*) FROM questions WHERE import = (SELECT max(id) FROM imports)"
        with self.database.transaction() as connection:
            return bool(connection.execute(query).fetchone()[0] > 1)

    def undo(self, entry: int) -> None:
        """Take back an entry, which puts the one before it back in force.

        Args:
            entry: The entry's id. Undoing it a second time does nothing.

        Raises:
            InputError: If no verdict, ruling or answer has this id. A player can take back only
                their own answers.
        """
        query = f"""SELECT {UNDONE}, topic, (SELECT name FROM people WHERE people.id = person)
            FROM entries WHERE id = ? AND undoes IS NULL AND topic NOT IN {_FINAL}"""
        with self.database.writing("player") as connection:
            found = connection.execute(query, (int(entry),)).fetchone()
            if found is None:
                raise InputError(f"There is no entry {entry}.", "Give an id from the history.")
            undone, topic, author = found
            if (topic, author) != (ANSWER, self.database.person):
                self.database.require(connection, "curator")
            if not undone:
                topic = WITHDRAWAL if topic == ANSWER else "undo"
                for each in _recorded_with(connection, int(entry)):
                    self.database.append(connection, topic, [], None, undoes=each)

    def verdicts(self) -> tuple[Verdict, ...]:
        """List the verdicts in force.

        Returns:
            At most one for each markable, the oldest first.
        """
        entries = self._entries("verdict", f"id IN ({IN_FORCE}) ORDER BY id")
        return tuple(cast(Verdict, entry.record) for entry in entries)

    def set_aside(self) -> tuple[Verdict, ...]:
        """List the verdicts on a corpus that an earlier release replaced with another task's.

        Returns:
            Those that would be in force if that import were undone, the oldest first.
        """
        others = _LATEST.format(f"topic = :topic AND task != {PRESENT_TASK}")
        where = f"id IN ({others}) ORDER BY id"
        return tuple(cast(Verdict, entry.record) for entry in self._entries("verdict", where))

    def rulings(self) -> dict[str, Ruling]:
        """List the rulings in force.

        Returns:
            Each ruling under its annotator's id, the oldest first.
        """
        entries = self._entries("ruling", f"id IN ({IN_FORCE}) ORDER BY id")
        rulings = [cast(Ruling, entry.record) for entry in entries]
        named = {ruling.annotator: ruling for ruling in rulings}
        if self._corpus and any(map(names_a_part, named)):
            return by_person(named, self._corpus())
        if self._corpus and any("-" in name for name in named):  # perhaps a Prodigy session
            with suppress(InputError):  # rulings can be listed even if the corpus cannot be read
                return by_person(named, self._corpus())
        return named

    def history(self, topic: Topic = "verdict") -> tuple[Entry, ...]:
        """List every decision, including those that were replaced, undone or set aside.

        Args:
            topic: "verdict" or "ruling".

        Returns:
            The entries, the oldest first, each with its `id`, `record` and `undone`.
        """
        return tuple(self._entries(topic, "topic = :topic ORDER BY id"))

    def last_entry(
        self,
        topic: Topic = "verdict",
        *,
        reviewer: str | None = None,
        about: tuple[str, str] | str | None = None,
        among: Sequence[int] | None = None,
    ) -> Entry | None:
        """Find the newest entry that is not undone: what an Undo button takes back.

        Args:
            topic: "verdict" or "ruling".
            reviewer: Consider only this person's entries.
            about: Consider only those on this (document, markable), or on this annotator.
            among: Consider only the entries with these ids.

        Returns:
            The entry, or None if none matches.
        """
        subject = json.dumps([about] if isinstance(about, str) else about)
        where = f"{_OF_TASK} AND NOT {UNDONE}"
        if about is not None:
            where += " AND subject = :subject"
        if reviewer is not None:
            where += " AND json_extract(body, '$.reviewer') = :reviewer"
        if among is not None:
            where += " AND id IN (SELECT value FROM json_each(:among))"
        where += " ORDER BY id DESC LIMIT 1"
        values = {"subject": subject, "reviewer": reviewer, "among": json.dumps(among)}
        return next(iter(self._entries(topic, where, **values)), None)

    def count(self, topic: Topic = "verdict") -> int:
        """Count the decisions in force.

        Args:
            topic: "verdict" or "ruling".

        Returns:
            How many markables have a verdict, or how many annotators a ruling.
        """
        query = f"SELECT count(*) FROM entries WHERE {_OF_QUESTION} AND id IN ({IN_FORCE})"
        with self.database.transaction() as connection:
            values = {"topic": topic, "question": self._question}
            return int(connection.execute(query, values).fetchone()[0])

    def remember(self, key: str, value: Any) -> None:
        """Store a small value. Repeating the current value writes nothing.

        Args:
            key: The name to store it under.
            value: Anything that JSON can hold.
        """
        self.revise(key, lambda _: value)

    def revise(self, key: str, change: Callable[[Any], Any]) -> Any:
        """Change a stored value in one transaction, so that no other write comes between.

        Args:
            key: The value's name.
            change: Called with the current value, or None if there is none; returns the new one.

        Returns:
            The new value.
        """
        with self.database.writing("curator") as connection:
            body = remembered(connection, key)
            with self.database.reading_rows():
                current = None if body is None else json.loads(body)
            value = change(current)
            if json.dumps(value) != body:
                newest = self.database.append(connection, "memory", [key], value)
                connection.execute(
                    "DELETE FROM entries WHERE topic = 'memory' AND subject = ? AND id < ?",
                    (json.dumps([key]), newest),
                )
        return value

    def recall(self, key: str, default: Any = None) -> Any:
        """Read a stored value.

        Args:
            key: The value's name.
            default: What to return if nothing is stored under it.

        Returns:
            The value as JSON gives it back, so a tuple comes back as a list.
        """
        with self.database.transaction() as connection:
            body = remembered(connection, key)
        with self.database.reading_rows():
            return default if body is None else json.loads(body)

    def _entries(self, topic: Topic, where: str, **values: str | None) -> list[Entry]:
        with self.database.transaction() as connection:
            return self._read(connection, topic, where, **values)

    def _read(
        self, connection: Connection, topic: str, where: str, **values: str | None
    ) -> list[Entry]:
        kind = _TYPES[topic]
        query = f"""SELECT id, time, body, {UNDONE}, question FROM entries
            WHERE {_OF_QUESTION} AND {where}"""
        values |= {"topic": topic, "question": self._question}
        rows = connection.execute(query, values).fetchall()
        with self.database.reading_rows():
            return [
                Entry(number, kind(**json.loads(body), time=time, **asked), bool(undone))
                for number, time, body, undone, question in rows
                for asked in [{"question": question} if question else {}]
            ]


def _recorded_with(connection: Connection, entry: int) -> list[int]:
    """The entry, with any that were recorded together with it."""
    query = "SELECT body FROM entries WHERE topic = 'together' AND id > ? ORDER BY id LIMIT 1"
    (body,) = connection.execute(query, (entry,)).fetchone() or ("[]",)
    return together if entry in (together := json.loads(body)) else [entry]


def _conflict(standing: Entry) -> ConflictError:
    error = ConflictError(
        f"{standing.record.reviewer or 'Someone'} has decided this in the meantime.",
        f"To replace their decision, record yours with replaces={standing.id}.",
    )
    error.standing = standing
    return error


def remembered(connection: Connection, key: str) -> str | None:
    query = "SELECT body FROM entries WHERE topic = 'memory' AND subject = ? ORDER BY id DESC"
    found = connection.execute(f"{query} LIMIT 1", (json.dumps([key]),)).fetchone()
    return str(found[0]) if found else None
