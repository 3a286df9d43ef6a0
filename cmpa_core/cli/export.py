"""`cmpa export`: write labels and chains, with people's verdicts in place of the model's."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from cmpa_core.cli import inputs, terminal
from cmpa_core.cli.options import Fitting, OptionalPaths, Place, Reading
from cmpa_core.exports import release
from cmpa_core.exports.folder import check_destination, check_not_overwritten
from cmpa_core.exports.formats import FORMATS
from cmpa_core.exports.label_tables import count_sources
from cmpa_core.review.filling import filling_finding

_FORMAT_HELP = f"One of: {', '.join(FORMATS)}. May be repeated. Default: all that suit the corpus."


def export(
    paths: OptionalPaths = None,
    *,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the files.")],
    formats: Annotated[
        list[str] | None, typer.Option("--format", metavar="NAME", help=_FORMAT_HELP)
    ] = None,
    fill_from: Annotated[
        str | None,
        typer.Option(metavar="MACHINE", help="Label what no person judged with this machine."),
    ] = None,
    place: Place,
    fitting: Fitting,
    reading: Reading,
) -> None:
    """Write labels, soft labels, verdicts and chains."""
    out, formats = inputs.expanded(out), formats or None
    named = release.choose_formats(formats or [])
    check_destination(out, release.file_names(named))
    curation = inputs.open_curation(paths, reading, fitting, place)
    if fill_from is not None:
        curation = replace(curation, fill_from=fill_from)
    files = release.file_names(release.choose_formats(formats, curation.analysis))
    read = inputs.files_read(paths, reading, fitting, curation.corpus)
    check_not_overwritten(out, files, read, curation.is_input)
    terminal.tell("Writing the files")
    for file, losses in release.export(curation, out, formats).items():
        terminal.report(f"{file} could not hold:" if losses else file)
        for loss in losses:
            terminal.report(f"  {loss}")
    labels, from_people = count_sources(curation)
    terminal.report(f"Labels: {labels:,}, from people: {from_people:,}")
    if filled := filling_finding(curation):
        terminal.report(str(filled))
    for name, part in (curation.parts or {"": curation}).items():
        if audit := part.audit_result:
            terminal.report(f"Audit{name and f' of {name}'}: {audit.statement}")
            terminal.caution([], [str(each) for each in audit.findings if each.level == "warning"])
    terminal.report(f"Files are in {out}")
