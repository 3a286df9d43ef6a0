"""`cmpa audit`: draw a sample of labels to check blind, and score it."""

import json
from pathlib import Path
from typing import Annotated

import typer

from cmpa_core.cli import inputs, terminal
from cmpa_core.cli.options import Fitting, Place, Reading
from cmpa_core.core.errors import InputError
from cmpa_core.core.settings import Settings
from cmpa_core.exports.delimited import spreadsheet_csv
from cmpa_core.exports.folder import all_or_nothing, check_destination, check_not_overwritten
from cmpa_core.project import Project, Workspace
from cmpa_core.review.audit import USUAL_SIZE, AuditResult
from cmpa_core.review.audit_sheet import filled_rows, read_checks


def audit(
    *,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw a sample, and write it to this CSV.")
    ] = None,
    size: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help=f"How many items to write. Default: {USUAL_SIZE}."),
    ] = None,
    new: Annotated[
        bool, typer.Option("--new", help="Start another audit, and do not add to the last.")
    ] = False,
    answers: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Score a sample with its labels filled in.")
    ] = None,
    new_classes: Annotated[
        bool, typer.Option("--new-classes", help="Allow answers that no annotator used.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
    question: Annotated[
        str | None, typer.Option(metavar="NAME", help="Which to audit, of several questions.")
    ] = None,
    place: Place,
    fitting: Fitting,
) -> None:
    """Find how many labels are right, by checking a random sample blind.

    With neither --out nor --answers, it prints the last result.
    """
    if place.project is None:
        raise InputError("An audit is kept in a project.", "Give --project NAME.")
    if out is None and (size or new):
        raise InputError("The sample needs a file.", "Add --out sample.csv.")
    if out is not None and (answers or as_json):
        raise InputError("--out draws a sample, and has no result.", "Score it in another command.")
    project = Workspace(place.workspace).open(place.project).only(question or "")
    settings = fitting.settings(Reading())
    if out is not None:
        _draw(project, inputs.expanded(out), size or USUAL_SIZE, settings, new)
        return
    with terminal.showing_progress() as progress:
        if answers is None:
            result = project.curation(settings, progress).audit_result
        else:
            result = project.score_audit(answers, settings, progress, new_classes=new_classes)
    if result is None:
        raise InputError("No label has been checked yet.", "Draw a sample with --out sample.csv.")
    _report(result, as_json)


def _draw(project: Project, out: Path, size: int, settings: Settings, new: bool) -> None:
    if out.suffix.lower() != ".csv":
        raise InputError("The sample is a CSV file.", "Give a name that ends in .csv.", str(out))
    check_destination(out.parent, [out.name])
    check_not_overwritten(out.parent, [out.name], is_input=project.was_read_from)
    if out.is_file() and out.stat().st_size and not _is_spent(out, project):
        cause = "It holds something other than a sample whose labels are stored."
        raise InputError(cause, "Score it with --answers first, or name another file.", str(out))
    with terminal.showing_progress() as progress:
        sheet = project.draw_audit(size, settings, progress, new=new)
    with all_or_nothing(out.parent) as draft:
        (draft / out.name).write_bytes(spreadsheet_csv(sheet))
    corpus = project.corpus()
    latest, *earlier = project.journal.audits.of(corpus)
    if latest.checks:
        terminal.report(f"These add to the {len(latest.checks):,} that are checked.")
    elif earlier:
        terminal.report("This is a new audit, of the labels as they are now.")
    terminal.report(f"Wrote {out}. {corpus.kind.noun.capitalize()}s to check: {len(sheet):,}")
    if not (sheet["text"] != "").any():
        terminal.tell("They have no texts. Add some with: cmpa projects attach NAME --texts FILE")
    terminal.report("Fill in label without looking at the results. Then score it with --answers.")


def _is_spent(file: Path, project: Project) -> bool:
    """Whether a file is a sample in which nobody's work would be lost."""
    corpus = project.corpus()
    try:
        if (rows := filled_rows(file)).empty:
            return True
        filled = read_checks(rows, project.journal.audits.of(corpus), corpus)
    except InputError:
        return False
    return not filled.findings and filled.checks.items() <= filled.audit.checks.items()


def _report(result: AuditResult, as_json: bool) -> None:
    if as_json:
        typer.echo(json.dumps(result.to_dict(), indent=2))
        terminal.caution([], [str(each) for each in result.findings if each.level == "warning"])
        return
    terminal.report(result.statement)
    for finding in result.findings:
        terminal.report(str(finding))
