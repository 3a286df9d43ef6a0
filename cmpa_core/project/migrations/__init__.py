"""Bringing what an earlier release stored up to the present schema."""

from pathlib import Path

from cmpa_core.project.database import LOCAL_ADMIN, VERSION, Database


def opened(path: Path, *, create: bool = False, person: str = LOCAL_ADMIN) -> Database:
    """The database at a path, which is migrated first if an earlier release wrote it."""
    database = Database(path, create=create, person=person)
    with database.transaction() as connection:
        version = database.version_in(connection)
    if version < VERSION:
        from cmpa_core.project.migrations.schema_1 import migrate  # most projects never need it

        migrate(database, path)
    return database
