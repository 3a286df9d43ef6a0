"""Reading a project's own copy of its export again, with other columns or for another question."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import Any

from cmpa_core.core.errors import InputError
from cmpa_core.core.progress import Progress, silent
from cmpa_core.project.project import Project
from cmpa_core.project.sources.copies import laid_out
from cmpa_core.project.sources.manifest import Manifest
from cmpa_core.project.sources.originals import Originals
from cmpa_core.project.sources.store import SourceStore
from cmpa_core.project.workspace import Workspace
from cmpa_core.readers import Upload


def stored_manifest(project: Project) -> Manifest:
    """The files and options of the one export that makes up the corpus."""
    if (manifest := SourceStore(project.folder).sole_manifest()) is None:
        cause = "The project was built up from several exports."
        raise InputError(cause, "To read them another way, open them together as a new project.")
    return manifest


def stored_inputs(
    project: Project, manifest: Manifest
) -> AbstractContextManager[tuple[list[Path | Upload], dict[str, Any]]]:
    """The arguments of `load`, valid while the context lasts."""
    return laid_out(manifest, SourceStore(project.folder).open_copy)


def read_again(
    project: Project, options: Mapping[str, Any], progress: Progress = silent
) -> Project:
    """The project with these options; for another question, a project of that question's own."""
    source_store, workspace = SourceStore(project.folder), project.folder.parent
    with source_store.locked(progress):
        before = stored_manifest(project)
        wanted = replace(before, options={**before.options, **options})
        with stored_inputs(project, wanted) as (inputs, reading):
            originals = Originals(inputs, reading, workspace)
            if originals.manifest.question != before.question:
                return Workspace(workspace).adopt(*inputs, progress=progress, **reading)
            originals.forget_paths()
            source_store.replace(originals, progress)
    return project
