"""`cmpa ask`: spend a budget of further judgments, and write the next batch."""

from pathlib import Path
from typing import Annotated

import typer

from cmpa_core.cli import inputs, terminal
from cmpa_core.cli.options import Fitting, OptionalPaths, Place, Reading
from cmpa_core.exports.folder import check_destination, check_not_overwritten
from cmpa_core.exports.next_batch import WHOLE, batch_files, write_batch
from cmpa_core.review.budget import USUAL_MOST, check_budget, plan_batch, plan_in_words


def ask(
    paths: OptionalPaths = None,
    *,
    budget: Annotated[int, typer.Option(metavar="N", help="How many more judgments to spend.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the files.")],
    most: Annotated[int, typer.Option(metavar="N", help="The most for one item.")] = USUAL_MOST,
    place: Place,
    fitting: Fitting,
    reading: Reading,
) -> None:
    """Choose what to ask again within a budget, and write the next batch."""
    check_budget(budget, most)
    out = inputs.expanded(out)
    check_destination(out, [WHOLE])
    curation = inputs.open_curation(paths, reading, fitting, place)
    plan = plan_batch(curation, budget, most)
    files = batch_files(plan, curation.corpus)
    read = inputs.files_read(paths, reading, fitting, curation.corpus)
    check_not_overwritten(out, list(files), read, curation.is_input)
    write_batch(files, out)
    terminal.report(plan_in_words(plan, budget, curation.analysis))
    for name in files:
        terminal.report(name)
    terminal.report(f"Files are in {out}")
