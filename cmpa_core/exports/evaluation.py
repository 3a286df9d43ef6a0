"""The tables of `cmpa evaluate`, as JSON and as files."""

import json
from pathlib import Path
from typing import Any

import pandas as pd

from cmpa_core.analysis.stacked import stack
from cmpa_core.api.evaluating import Evaluations
from cmpa_core.evaluation.result import STUDIES, Evaluation
from cmpa_core.exports.delimited import write_csv
from cmpa_core.exports.folder import all_or_nothing

_SCORES = (
    *("accuracy", "comparisons", "classes", "confusions"),
    *("chains", "calibration", "reliability", "convergence"),
)
_BY_ITEM = ("differences", "calibrated")


def evaluation_files(kind: type[Evaluation]) -> list[str]:
    """The names of the files that this type of evaluation may write."""
    return [f"{name}.csv" for name in (*_SCORES, *_BY_ITEM, *kind.further_tables, *STUDIES)]


def figures_of(evaluation: Evaluation) -> dict[str, Any]:
    """The scores and the studies so far, each a list of rows. A missing value is None."""
    return {
        name: json.loads(table.to_json(orient="records", double_precision=15))
        for name, table in _tables(evaluation, _SCORES).items()
    }


def write_evaluation(evaluation: Evaluation, folder: Path) -> None:
    """Write every table and the studies so far, all or none."""
    with all_or_nothing(folder) as draft:
        for name, table in _tables(evaluation, _SCORES + _BY_ITEM).items():
            with (draft / f"{name}.csv").open("wb") as file:
                write_csv(table.drop(columns="item", errors="ignore"), file)


def _tables(evaluation: Evaluation, names: tuple[str, ...]) -> dict[str, pd.DataFrame]:
    if isinstance(evaluation, Evaluations):
        own = {question: _tables(part, names) for question, part in evaluation.parts.items()}
        every = dict.fromkeys(name for tables in own.values() for name in tables)
        return {
            name: stack({question: it[name] for question, it in own.items() if name in it})
            for name in every
        }
    names += evaluation.further_tables
    return {name: getattr(evaluation, name) for name in names} | evaluation.studies
