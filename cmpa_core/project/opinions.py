"""Second opinions: a reviewer asks for one, and another gives it without seeing any label."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from cmpa_core.core.errors import InputError
from cmpa_core.corpus import Corpus
from cmpa_core.project.database import PRESENT_TASK, UNDONE, Database
from cmpa_core.review.verdicts import Verdict, checked

_ASKED, _GIVEN = "second opinion asked", "second opinion"


@dataclass(frozen=True)
class Opinion:
    """A request for a second opinion on an item of the corpus. `giver` is None while it waits.

    `barred` are those who have decided the item, and so cannot be blind.
    """

    item: int
    asker: str
    barred: frozenset[str]
    giver: str | None = None
    labels: tuple[str, ...] = ()

    def waits_for(self, person: str) -> bool:
        return self.giver is None and person not in self.barred


def opinions(database: Database, corpus: Corpus) -> list[Opinion]:
    """The last request on each item of the corpus's question, the oldest first."""
    query = f"""SELECT topic, subject, name, body FROM entries JOIN people ON people.id = person
        WHERE topic IN (:asked, :given, 'verdict') AND task = {PRESENT_TASK} AND NOT {UNDONE}
            AND subject IN (SELECT subject FROM entries WHERE topic = :asked)
            AND (topic = 'verdict' OR question = :question)
        ORDER BY entries.id"""
    values = {"asked": _ASKED, "given": _GIVEN, "question": corpus.question_name}
    with database.transaction() as connection:
        rows = connection.execute(query, values).fetchall()
    found: dict[int, Opinion] = {}
    for topic, subject, name, body in rows:
        if (item := corpus.find_item(*json.loads(subject))) is None:
            continue
        if topic == _ASKED:
            barred = frozenset(row[2] for row in rows if row[1] == subject)
            found[item] = Opinion(item, name, barred)
        elif topic == _GIVEN and item in found:
            asked = found[item]
            found[item] = Opinion(item, asked.asker, asked.barred, name, tuple(json.loads(body)))
    return list(found.values())


def ask_opinion(database: Database, corpus: Corpus, item: int) -> None:
    """Send an item to the other reviewers, unless it waits for one already."""
    with database.writing("curator") as connection:
        if not any(it.item == item and it.giver is None for it in opinions(database, corpus)):
            subject = _subject(corpus, item)
            database.append(connection, _ASKED, subject, None, question=corpus.question_name)


def give_opinion(database: Database, corpus: Corpus, item: int, labels: Sequence[str]) -> None:
    """Store an opinion beside any verdict. It changes no label."""
    document, markable = subject = _subject(corpus, item)
    verdict = Verdict(document=document, markable=markable, kind="problem", labels=tuple(labels))
    labels = checked(verdict, corpus).labels
    with database.writing("curator") as connection:
        waiting = (it.item for it in opinions(database, corpus) if it.waits_for(database.person))
        if item not in waiting:
            raise InputError(
                "This item does not wait for your opinion.", "Another may have given one."
            )
        database.append(connection, _GIVEN, subject, labels, question=corpus.question_name)


def _subject(corpus: Corpus, item: int) -> list[str]:
    return [str(corpus.markables[name].iloc[item]) for name in ("document", "markable")]
