"""`cmpa update`: add a newer export to a project, fit, and say what has changed."""

import json
import sys
import warnings
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any

import typer

from cmpa_core.analysis.spam.rules import DEFAULT_STRICTNESS
from cmpa_core.cli import terminal
from cmpa_core.cli.options import Fitting, OptionalPaths, Place, Reading, SpamStrictness
from cmpa_core.core.errors import ConvergenceWarning, InputError
from cmpa_core.core.progress import Progress, silent
from cmpa_core.corpus.doubts import MergePreview
from cmpa_core.project import Project, Workspace
from cmpa_core.review.changes import Changes, change_finding

_NEW_FLAGS = 3
_MOST_LINES = 20


def update(
    paths: OptionalPaths = None,
    *,
    as_json: Annotated[bool, typer.Option("--json", help="Print one line of JSON.")] = False,
    alert: Annotated[
        bool,
        typer.Option("--alert", help=f"Exit {_NEW_FLAGS} if a flag is new since the last alert."),
    ] = False,
    replace: Annotated[
        bool, typer.Option("--replace", help="Drop the judgments that INPUT does not hold.")
    ] = False,
    yes: Annotated[
        bool, typer.Option("--yes", help="Add the export even if it contradicts the project.")
    ] = False,
    create: Annotated[
        bool, typer.Option("--create", help="Start the project if there is none.")
    ] = False,
    strictness: SpamStrictness = DEFAULT_STRICTNESS,
    place: Place,
    fitting: Fitting,
    reading: Reading,
) -> None:
    """Add a newer export to a project, and list what changed.

    INPUT may hold everything so far or only the new judgments; none is counted twice.
    """
    # Cron mails whatever is printed, so progress is for terminals alone.
    showing = terminal.showing_progress() if sys.stderr.isatty() else nullcontext(silent)
    try:
        settings, given, keywords = fitting.settings(reading), paths or [], reading.keywords()
        with showing as progress, warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # the summary repeats it
            project = _existing(given, keywords, place, create)
            if project is None:
                project, given, keywords = _started(given, keywords, place, progress), [], {}
            changes = project.update(
                *given,
                replace=replace,
                settings=settings,
                strictness=strictness,
                progress=progress,
                confirm=_confirmed if yes else None,
                alert=alert,
                **keywords,
            )
    except InputError as error:
        if as_json:
            terminal.report(json.dumps({"project": place.project, "error": str(error)}))
        raise
    summary = {"project": project.name, **changes.summary()}
    if as_json:
        terminal.report(json.dumps(summary, allow_nan=False))
    else:
        _describe(changes, summary)
    if alert:
        # Last, so that a run that dies before reporting alerts again next time.
        project.mark_alerted(changes)
        if summary["new_flags"]:
            raise typer.Exit(_NEW_FLAGS)


def _confirmed(preview: MergePreview) -> bool:
    terminal.caution([], preview.doubts)
    return True


def _existing(
    paths: list[Path], keywords: dict[str, Any], place: Place, create: bool
) -> Project | None:
    """The project to update, or None if it is to be started."""
    workspace, name = Workspace(place.workspace), place.project
    if name is not None:
        is_new = create and paths and all(each.name != name for each in workspace.projects())
        return None if is_new else workspace.open(name)
    if not paths:
        raise InputError("There is nothing to update.", "Name an INPUT, or give --project NAME.")
    project = workspace.find(*paths, **keywords)
    if project is None and not create:
        remedy = "Give --project NAME, or --create to start one."
        if workspace.deleted():
            remedy += " If it was deleted, use: cmpa projects restore NAME"
        raise InputError("No project was read from these paths.", remedy)
    return project


def _started(
    paths: list[Path], keywords: dict[str, Any], place: Place, progress: Progress
) -> Project:
    workspace = Workspace(place.workspace)
    if place.project is None:
        return workspace.adopt(*paths, progress=progress, **keywords)
    return workspace.create(place.project, *paths, progress=progress, **keywords)


def _describe(changes: Changes, summary: dict[str, Any]) -> None:
    terminal.caution(summary["notes"], summary["warnings"])
    terminal.report(f"Project {summary['project']}. {change_finding(changes)}")
    flags = summary["new_flags"]
    for row in flags[:_MOST_LINES]:
        terminal.report(f"  {row['flag']}: {row['annotator']} {row['reason']}")
    if len(flags) > _MOST_LINES:
        terminal.report(f"  and {len(flags) - _MOST_LINES:,} more; --json lists them all")
