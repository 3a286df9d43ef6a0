"""Answers that people give one at a time. Each is an entry, and a judgment of the corpus."""

import json
from dataclasses import dataclass
from typing import Any

import pandas as pd

from cmpa_core.core.errors import InputError
from cmpa_core.corpus import Corpus, RawCorpus, Receipt, SourceRead
from cmpa_core.corpus.receipt import ANSWERED_HERE
from cmpa_core.corpus.stacking import question_in
from cmpa_core.project.database import PRESENT_TASK, UNDONE, Database, person_number
from cmpa_core.project.markables import CORRECTION
from cmpa_core.review.verdicts import Verdict, checked

ANSWER, WITHDRAWAL = "answer", "withdrawal"  # the topics of an answer, and of undoing one
REPORT = "report"  # a player's, that an item is wrong
_ROWS_AT_ONCE = 1000  # nobody can write while they are read


@dataclass(frozen=True, kw_only=True)
class Answer:
    """One person's answer on one item.

    Attributes:
        document: The document's id, or "" if the corpus has no documents.
        markable: The item's id.
        label: As a file would have it.
        annotator: Who answered. Someone who has signed in always answers under their own name.
        agree: For a validation, whether they agree with the `label` that was shown to them.
        seconds: How long it took, if known.
        question: Which it answers, where there are several.
    """

    document: str = ""
    markable: str
    label: str
    annotator: str = ""
    agree: bool | None = None
    seconds: float | None = None
    question: str = ""


def record_answer(database: Database, corpus: Corpus, answer: Answer) -> int:
    """Store an answer and return its entry's id. A person's last one is not stored twice."""
    annotator = (database.person or answer.annotator).strip()
    if not annotator:
        raise InputError("The answer has no annotator.", "Say who gave it.")
    subject = str(answer.document), str(answer.markable)
    _check(question_in(corpus, answer.question), *subject, answer)
    question = answer.question if corpus.parts else ""
    agree = None if answer.agree is None else bool(answer.agree)
    seconds = None if answer.seconds is None else float(answer.seconds)
    body = {"label": answer.label, "agree": agree, "seconds": seconds}
    query = f"""SELECT id, body FROM entries WHERE topic = ? AND subject = ? AND person = ?
        AND question = ? AND task = {PRESENT_TASK} AND NOT {UNDONE} ORDER BY id DESC LIMIT 1"""
    with database.writing("player") as connection:
        values = ANSWER, json.dumps(subject), person_number(connection, annotator), question
        for number, stored in connection.execute(query, values).fetchall():
            if json.loads(stored) | {"seconds": seconds} == body:
                return int(number)
        return database.append(
            connection, ANSWER, subject, body, signed=annotator, question=question
        )


def last_answer(database: Database) -> int:
    """The id of the last answer, withdrawal, report or correction of a markable; or 0."""
    query = "SELECT max(id) FROM entries WHERE topic = ?"
    with database.transaction() as connection:
        topics = ANSWER, WITHDRAWAL, REPORT, CORRECTION
        found = (connection.execute(query, (each,)).fetchone()[0] for each in topics)
        return max(int(each or 0) for each in found)


def answer_rows(database: Database, task: int) -> RawCorpus:
    """The answers that stand, as a reader would hand them over. A `line` is an entry's id."""
    query = f"""SELECT json_extract(subject, '$[0]') AS document,
            json_extract(subject, '$[1]') AS markable, json_extract(body, '$.label') AS label,
            json_extract(body, '$.agree') AS agree, json_extract(body, '$.seconds') AS seconds,
            name AS annotator, time, entries.id AS line, question
        FROM entries JOIN people ON people.id = person
        WHERE topic = ? AND task = ? AND entries.id > ? AND NOT {UNDONE}
        ORDER BY entries.id LIMIT {_ROWS_AT_ONCE}"""
    found: list[tuple[Any, ...]] = []
    while len(found) % _ROWS_AT_ONCE == 0:
        with database.transaction() as connection:
            cursor = connection.execute(query, (ANSWER, task, found[-1][-2] if found else 0))
            names, more = [each[0] for each in cursor.description], cursor.fetchall()
        if not more:
            break
        found += more
    rows, reports = pd.DataFrame(found, columns=names), _reports(database, task)
    if rows.empty:
        return RawCorpus(comments=reports)
    judgments = rows.assign(
        validation=rows["agree"].notna(),
        agree=rows["agree"] != 0,
        seconds=rows["seconds"].astype(float),
        time=pd.to_datetime(rows["time"]).dt.tz_localize(None),
        source=ANSWERED_HERE,
    )
    counts = rows["question"].value_counts(sort=False).items()
    sources = tuple(
        SourceRead(ANSWERED_HERE, "answers", count, str(name)) for name, count in counts
    )
    if not rows["question"].any():
        judgments = judgments.drop(columns="question")
    return RawCorpus(judgments, comments=reports, receipt=Receipt(sources))


def _reports(database: Database, task: int) -> pd.DataFrame:
    query = """SELECT json_extract(subject, '$[0]') AS document,
            json_extract(subject, '$[1]') AS markable, name AS annotator, 'parse_error' AS kind,
            json_extract(body, '$.comment') AS text, time
        FROM entries JOIN people ON people.id = person WHERE topic = ? AND task = ?"""
    with database.transaction() as connection, database.reading_rows():
        rows = pd.read_sql(query, connection, params=(REPORT, task))
    return rows.assign(time=pd.to_datetime(rows["time"]).dt.tz_localize(None))


def _check(corpus: Corpus, document: str, markable: str, answer: Answer) -> None:
    """Refuse an answer with which the corpus could not be built, or that would not count."""
    if corpus.find_item(document, markable) is None:
        raise InputError(f"There is no {corpus.kind.noun} {markable!r}.", "Add it first.")
    labels = (answer.label.strip(),)
    checked(Verdict(document=document, markable=markable, kind="choose", labels=labels), corpus)
    mode = "annotation" if answer.agree is None else "validation"
    row = {"label": pd.Categorical(labels), "mode": mode, "source": "", "line": 0}
    corpus.kind.parse_answers(pd.DataFrame(row), None)
