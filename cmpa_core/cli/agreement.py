"""`cmpa agreement`: how far the annotators agree, without fitting or importing a model."""

import json
from pathlib import Path
from typing import Annotated

import pandas as pd
import typer

from cmpa_core.analysis.agreement import display
from cmpa_core.analysis.agreement.questions import ABOUT, Agreements
from cmpa_core.analysis.agreement.result import MOST_PAIRED, Agreement
from cmpa_core.api import agreeing
from cmpa_core.api.loading import load
from cmpa_core.cli import terminal
from cmpa_core.cli.options import Fitting, Paths, Reading
from cmpa_core.cli.tabulate import report_table
from cmpa_core.core.settings import Repeats, Settings


def agreement(
    paths: Paths,
    *,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print every figure as JSON; an undefined one is null.")
    ] = False,
    repeats: Annotated[
        Repeats, typer.Option(help="Which of one annotator's repeated answers counts; all is last.")
    ] = Settings.repeats,
    exclude: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Annotators to leave out, one id a line.")
    ] = None,
    reading: Reading,
) -> None:
    """Print alpha, kappa, AC1 and the confused classes, without fitting a model."""
    settings = Fitting(repeats=repeats, exclude=exclude).settings(reading)
    with terminal.showing_progress() as progress:
        corpus = load(*paths, **reading.keywords(), progress=progress)
    found = agreeing.agreement(corpus, exclude=settings.exclude, repeats=settings.repeats)
    receipt = found.receipt
    for reason, rows in receipt.reasons.items():
        terminal.tell(f"Left out {rows:,} of {receipt.read:,} rows: {reason}")
    terminal.caution(receipt.notes, [str(each) for each in corpus.kind_warnings])
    if as_json:
        terminal.report(json.dumps(found.summary(), allow_nan=False))
        return
    terminal.report(str(found.finding))
    if isinstance(found, Agreements):
        _section(ABOUT, display.questions_in_words(found), display.QUESTION_HEADINGS)
        terminal.tell("For one question's classes and pairs of annotators, add --question NAME.")
    elif found.overall["compared"] and not found.overall["why_undefined"]:
        _describe(found)


def _describe(found: Agreement) -> None:
    most = found.most_printed_classes
    lines = found.captions(most)
    table = found.coefficients
    names = {"on": "", "annotations": "Annotations"} | display.coefficient_names(table)
    _section(lines["coefficients"], display.in_words(table), names)
    if len(found.confused):
        if most:
            matrix = display.confusion_matrix(found, most).rename_axis(index="")
            _paragraph(lines["confusion"])
            report_table(matrix.reset_index())
        names = {"pair": "Classes", "share": "Share", "document": "Document"}
        names |= {"markable": found.corpus.kind.noun.capitalize(), "votes": "Votes"}
        confused = display.each_pair_once(display.confused_table(found))
        if not confused["document"].any():
            del names["document"]
        _section(lines["confused"], confused, names)
    if found.annotator_count > 2:
        pairs = found.pairs[found.pairs["compared"] > 0]
        pairs = pairs.sort_values("compared", ascending=False, kind="stable")
        crowd = f" These are among the {MOST_PAIRED} busiest of {found.annotator_count:,}."
        names = {"first_short": "First", "second_short": "Second", "compared": "Shared"}
        _section(
            lines["pairs"] + (crowd if found.annotator_count > MOST_PAIRED else ""),
            display.in_words(pairs),
            names | dict([display.pair_coefficient(pairs)]),
        )


def _paragraph(line: str) -> None:
    terminal.report("")
    terminal.report(line)


def _section(line: str, table: pd.DataFrame, headings: dict[str, str]) -> None:
    _paragraph(line)
    report_table(table[list(headings)].rename(columns=headings))
