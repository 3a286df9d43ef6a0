"""Who did what in a project: its entries and its imports, as one list."""

import json
from dataclasses import dataclass
from typing import Any

from cmpa_core.project.database import Database

_LONGEST_DETAILS = 300
_EVENTS = """
    SELECT own.time, own.person, coalesce('undo of ' || undone.topic, own.topic) AS what,
        coalesce(undone.subject, own.subject) AS about, own.body, own.id
    FROM entries AS own LEFT JOIN entries AS undone ON undone.id = own.undoes
    WHERE own.topic NOT IN ('memory', 'answer', 'withdrawal', 'player', 'skip', 'retry')
    UNION ALL
    SELECT time, person, 'import', json_extract(account, '$.files'),
        json_quote(json_extract(account, '$.action')), id
    FROM imports"""


@dataclass(frozen=True)
class Event:
    """A decision, ruling, import, undo or change of role. `person` is "" without sign-in."""

    time: str
    person: str
    what: str
    about: str
    details: str


def history(database: Database, offset: int, limit: int) -> tuple[list[Event], int]:
    """Some events, the latest first, and how many there are. Only an admin may read them."""
    query = f"""SELECT time, name, what, about, body FROM ({_EVENTS}) AS events
        JOIN people ON people.id = person ORDER BY time DESC, events.id DESC LIMIT ? OFFSET ?"""
    with database.transaction() as connection, database.reading_rows():
        database.require(connection, "admin")
        (total,) = connection.execute(f"SELECT count(*) FROM ({_EVENTS})").fetchone()
        events = [
            Event(time, name, what, _words(json.loads(about)), _words(json.loads(body)))
            for time, name, what, about, body in connection.execute(query, (limit, offset))
        ]
    return events, total


def _words(value: Any) -> str:
    if isinstance(value, dict):
        said = ("document", "markable", "annotator", "reviewer")  # in the other columns
        value = [f"{key}: {_words(it)}" for key, it in value.items() if it and key not in said]
    text = (
        ", ".join(filter(None, map(_words, value))) if isinstance(value, list) else str(value or "")
    )
    return text[:_LONGEST_DETAILS].encode(errors="replace").decode()
