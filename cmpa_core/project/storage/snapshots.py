"""Snapshots of a project's recent fits. Unlike the cache, they outlast an upgrade."""

import io

import pandas as pd

from cmpa_core.core.settings import Settings
from cmpa_core.project.community_names import recipe_key
from cmpa_core.project.learned_controls import Lessons
from cmpa_core.project.sources.manifest import digest_of
from cmpa_core.project.storage import cache
from cmpa_core.project.storage.database import Database, now
from cmpa_core.review.snapshots import Snapshot

_MOST_IMPORTS = 3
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

    def has(self, taken: int, settings: Settings, lessons: Lessons) -> bool:
        """Whether a snapshot of exactly this fit is stored."""
        query = (
            "SELECT 1 FROM fits WHERE import = :import AND settings = :settings AND code = :code"
        )
        with self._database.transaction() as connection:
            return bool(connection.execute(query, _key(taken, settings, lessons)).fetchone())

    def put(self, taken: int, settings: Settings, lessons: Lessons, snapshot: Snapshot) -> None:
        """Store a snapshot and drop old ones. Those with the default settings are kept longest."""
        tables = {name: _bytes(getattr(snapshot, name)) for name in ("labels", "annotators")}
        values = (
            _key(taken, settings, lessons)
            | tables
            | {"time": now(), "usual": recipe_key(Settings())}
        )
        with self._database.transaction(write=True) as connection:
            for statement in (
                """REPLACE INTO fits (time, import, recipe, settings, code, labels, annotators)
                VALUES (:time, :import, :recipe, :settings, :code, :labels, :annotators)""",
                f"""DELETE FROM fits WHERE import = :import AND id NOT IN (
                    SELECT id FROM fits WHERE import = :import
                    ORDER BY settings = :settings DESC, recipe = :usual DESC,
                        {_REPEATS_EARLIER} DESC, id DESC
                    LIMIT {_MOST_FOR_AN_IMPORT})""",
                f"""DELETE FROM fits WHERE import NOT IN (
                    SELECT DISTINCT import FROM fits ORDER BY import DESC LIMIT {_MOST_IMPORTS})""",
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
        key: _Key = {"import": taken, "settings": earlier.settings, "recipe": ""}
        return self._first("import = :import AND same", "id", key)

    def _first(self, where: str, order: str, key: _Key) -> Snapshot | None:
        query = f"""SELECT labels, annotators, time, settings,
                recipe = :recipe AS alike, settings = :settings AS same
            FROM fits WHERE {where} ORDER BY {order} LIMIT 1"""
        with self._database.transaction() as connection:
            row = connection.execute(query, key).fetchone()
        if row is None:
            return None
        with self._database.reading_rows():
            labels, annotators = (pd.read_parquet(io.BytesIO(table)) for table in row[:2])
        return Snapshot(labels, annotators, row[2], bool(row[4]), bool(row[5]), row[3])


def _key(taken: int, settings: Settings, lessons: Lessons) -> _Key:
    whole = digest_of([settings.to_dict(), lessons] if lessons else settings.to_dict())
    return {"import": taken, "recipe": recipe_key(settings), "settings": whole, "code": cache.CODE}


def _bytes(table: pd.DataFrame) -> bytes:
    return table.to_parquet(index=False, compression="zstd")
