"""A project's imports as a person sees them, and undoing the last."""

from dataclasses import dataclass

from cmpa_core.core.errors import InputError
from cmpa_core.core.progress import Progress
from cmpa_core.project.sources import imports
from cmpa_core.project.sources.imports import Import
from cmpa_core.project.sources.manifest import Manifest, Stored
from cmpa_core.project.sources.originals import COMPANIONS
from cmpa_core.project.sources.store import SourceStore


@dataclass(frozen=True)
class ImportRecord:
    """One change of a project's sources.

    Attributes:
        time: ISO 8601 in UTC.
        action: Such as "started", "added", "replaced" or "gold removed".
        files: The names of the files and folders that it brought.
        markables: How many markables the corpus had afterwards.
        annotators: How many annotators it had.
        judgments: How many judgments it had.
        stamp: `Project.stamp` for as long as this import is the last.
    """

    time: str
    action: str
    files: tuple[str, ...]
    markables: int
    annotators: int
    judgments: int
    stamp: str


def list_imports(source_store: SourceStore) -> list[ImportRecord]:
    """Every import that was not undone, the oldest first."""
    records, before = [], None
    for taken in imports.all_imports(source_store.database):
        manifest = imports.manifest_of(source_store.database, taken)
        records.append(_record(taken, manifest, before))
        before = manifest
    return records


def undo_last(source_store: SourceStore, expected: str | None, progress: Progress) -> ImportRecord:
    """Take back the last import, provided that its stamp is the `expected` one."""
    with source_store.locked(progress):
        last = list_imports(source_store)[-1]
        if expected not in (None, last.stamp):
            cause = "That import is no longer the project's last, so nothing was undone."
            raise InputError(cause, "Look at the list of imports again.")
        source_store.drop_last(progress)
    return last


def _new_parts(stored: Stored, known: list[Stored]) -> list[Stored]:
    return [part for part in stored.parts if part not in known] or [stored]


def _record(taken: Import, manifest: Manifest, before: Manifest | None) -> ImportRecord:
    changed = [
        key
        for key in COMPANIONS
        if manifest.files_of(key) != (before.files_of(key) if before else {})
    ]
    files = [manifest.companions[key] for key in changed if key in manifest.companions]
    if before is None or before.content != manifest.content:
        files = [*manifest.inputs, *files]
        action = "replaced" if taken.mode == "replace" else "added"
    elif changed and before.options == manifest.options:
        done = (f"{key} {'added' if key in manifest.companions else 'removed'}" for key in changed)
        action = ", ".join(done)
    elif before.marked != manifest.marked:
        action = "machines marked" if {*manifest.marked} - {*before.marked} else "machines unmarked"
    else:  # the last export by itself, or with other columns
        action = "replaced" if before.options == manifest.options else "read again"
    known = [*before.everything()] if before else []
    names = tuple(one.name for each in files for one in _new_parts(each, known))
    action = action if before else "started"
    return ImportRecord(taken.time, action, names, **taken.counts, stamp=taken.stamp)
