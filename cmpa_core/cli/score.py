"""`cmpa score`: coreference scores of one file of chains against another."""

import json
import warnings
from pathlib import Path
from typing import Annotated

import typer

from cmpa_core.cli import terminal
from cmpa_core.cli.tabulate import report_table
from cmpa_core.kinds.anaphora import file_scores
from cmpa_core.kinds.anaphora.metrics import METRIC_NAMES, METRICS


def score(
    key: Annotated[
        Path, typer.Argument(metavar="KEY", help="The gold chains: a file, folder or zip.")
    ],
    response: Annotated[Path, typer.Argument(metavar="RESPONSE", help="The chains to score.")],
    *,
    singletons: Annotated[bool, typer.Option(help="Whether entities of one mention count.")] = True,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the four metrics as JSON, from 0 to 1.")
    ] = False,
) -> None:
    """Score coreference chains: MUC, B-cubed, CEAF-e and LEA."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        scores = file_scores.score(key, response, singletons=singletons)
    for warning in caught:
        terminal.tell(f"Warning: {warning.message}")
    if as_json:
        terminal.report(json.dumps(scores.set_index("metric").loc[list(METRICS)].to_dict("index")))
        return
    report_table(scores.assign(metric=scores["metric"].map(METRIC_NAMES)))
    terminal.report(f"Singletons are {'kept' if singletons else 'left out'}.")
