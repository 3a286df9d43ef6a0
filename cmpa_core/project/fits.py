"""Snapshots of a project's recent fits. Unlike the cache, they outlast an upgrade."""

import io
from collections.abc import Sequence
from dataclasses import asdict, replace

import pandas as pd

from cmpa_core.core.settings import Settings
from cmpa_core.project import cache
from cmpa_core.project.database import Database, digest_of, now
from cmpa_core.review.snapshots import Snapshot

Lessons = Sequence[Sequence[str]]

_MOST_IMPORTS = 3
_MOST_EXPORTS = 5  # each keeps its last fit, however many files are attached after it
_MOST_FOR_AN_IMPORT = 4
# Comparing two fits that differ only in their judgments shows the effect of those judgments.
_REPEATED_LATER = "settings IN (SELECT settings FROM fits WHERE import = :import + 1)"
_REPEATS_EARLIER = "settings IN (SELECT settings FROM fits WHERE import = :import - 1)"

_Key = dict[str, int | str]


class Fits:
    """The stored snapshots, keyed by the import, the settings, and the verdicts that the fit
    learned from."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def has(self, taken: int, stamp: str, settings: Settings, lessons: Lessons) -> bool:
        """Whether a snapshot of exactly this fit, of the corpus with this stamp, is stored."""
        values = _key(taken, settings, lessons) | {"code": digest_of([cache.CODE, stamp])}
        query = (
            "SELECT 1 FROM fits WHERE import = :import AND settings = :settings AND code = :code"
        )
        with self._database.transaction() as connection:
            return bool(connection.execute(query, values).fetchone())

    def put(
        self, taken: int, stamp: str, settings: Settings, lessons: Lessons, snapshot: Snapshot
    ) -> None:
        """Store a snapshot and drop old ones. Those with the default settings are kept longest."""
        tables = {name: _bytes(getattr(snapshot, name)) for name in ("labels", "annotators")}
        values = _key(taken, settings, lessons) | tables | {"code": digest_of([cache.CODE, stamp])}
        values |= {"time": now(), "usual": method_key(Settings())}
        with self._database.transaction(write=True) as connection:
            for statement in (
                """REPLACE INTO fits (time, import, method, settings, code, labels, annotators)
                VALUES (:time, :import, :method, :settings, :code, :labels, :annotators)""",
                f"""DELETE FROM fits WHERE import = :import AND id NOT IN (
                    SELECT id FROM fits WHERE import = :import
                    ORDER BY settings = :settings DESC, method = :usual DESC,
                        {_REPEATS_EARLIER} DESC, id DESC
                    LIMIT {_MOST_FOR_AN_IMPORT})""",
                f"""DELETE FROM fits WHERE import NOT IN (
                    SELECT DISTINCT import FROM fits ORDER BY import DESC LIMIT {_MOST_IMPORTS})
                AND import NOT IN (
                    SELECT max(import) FROM fits JOIN imports ON imports.id = import
                    GROUP BY content ORDER BY 1 DESC LIMIT {_MOST_EXPORTS})""",
            ):
                connection.execute(statement, values)

    def last(self, taken: int, settings: Settings, lessons: Lessons) -> Snapshot | None:
        """Of the fits of this import or an earlier one, the best to compare these settings with."""
        order = f"alike DESC, import DESC, same DESC, {_REPEATED_LATER} DESC, id DESC"
        return self._first("import <= :import", order, _key(taken, settings, lessons))

    def oldest(self, taken: int, settings: Settings, lessons: Lessons) -> Snapshot | None:
        """Like `last`, for the earliest import of which a fit is kept."""
        order = "import, alike DESC, same DESC, id DESC"
        return self._first("import <= :import", order, _key(taken, settings, lessons))

    def made_like(self, earlier: Snapshot, taken: int) -> Snapshot | None:
        """The fit of this import with exactly the settings, rulings and lessons of `earlier`."""
        key: _Key = {"import": taken, "settings": earlier.settings, "method": ""}
        return self._first("import = :import AND same", "id", key)

    def _first(self, where: str, order: str, key: _Key) -> Snapshot | None:
        query = f"""SELECT labels, annotators, time, settings,
                method = :method AS alike, settings = :settings AS same
            FROM fits WHERE {where} ORDER BY {order} LIMIT 1"""
        with self._database.transaction() as connection:
            row = connection.execute(query, key).fetchone()
        if row is None:
            return None
        with self._database.reading_rows():
            labels, annotators = (pd.read_parquet(io.BytesIO(table)) for table in row[:2])
        return Snapshot(labels, annotators, row[2], bool(row[4]), bool(row[5]), row[3])


def method_key(settings: Settings) -> str:
    """A key for the settings apart from who is left out. Fits with one key can be compared."""
    return digest_of(_not_default(replace(settings, exclude=())))[:16]


def fit_key(settings: Settings, lessons: Lessons) -> str:
    """A key for everything besides the corpus that a fit depends on."""
    # Stored keys have no question where a project has only one.
    return digest_of([_not_default(settings), [[*it[:3], *filter(None, it[3:])] for it in lessons]])


def _not_default(settings: Settings) -> dict[str, object]:
    """Keys list only these, so that they stay valid when a release adds a setting."""
    defaults = asdict(Settings())
    return {name: value for name, value in asdict(settings).items() if value != defaults[name]}


def _key(taken: int, settings: Settings, lessons: Lessons) -> _Key:
    return {"import": taken, "method": method_key(settings), "settings": fit_key(settings, lessons)}


def _bytes(table: pd.DataFrame) -> bytes:
    return table.to_parquet(index=False, compression="zstd")
