"""The files of `cmpa fit`: five tables and a summary."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pandas as pd

from cmpa_core.analysis.causes.sorting import cause_of
from cmpa_core.analysis.result import Analysis
from cmpa_core.analysis.spam.rules import Strictness
from cmpa_core.analysis.stacked import stack
from cmpa_core.corpus import Corpus
from cmpa_core.exports.delimited import write_csv
from cmpa_core.exports.folder import all_or_nothing

_TABLES = ("labels", "candidates", "annotators", "abilities", "communities")
_SUMMARY = "summary.json"
RESULT_FILES = (*(f"{name}.csv" for name in _TABLES), _SUMMARY)


def result_files(corpus: Corpus) -> list[str]:
    """`RESULT_FILES`, and the tables that the kinds of its questions add."""
    own = (f"{name}.csv" for each in corpus.questions for name in each.kind.own_tables)
    return [*RESULT_FILES, *dict.fromkeys(own)]


def write_results(
    analysis: Analysis, folder: Path, threshold: float, strictness: Strictness
) -> dict[str, Any]:
    """Write the `result_files` into `folder`, all or none, and return the summary as written."""
    with all_or_nothing(folder) as draft, ThreadPoolExecutor(1) as other_core:

        def write_labels() -> None:
            _write(draft, labels=_labels(analysis, threshold), candidates=analysis.candidates)

        labels_written = other_core.submit(write_labels)
        annotators = analysis.annotators_at(strictness)
        _write(draft, annotators=annotators, abilities=analysis.abilities)
        _write(draft, communities=analysis.communities, **_own_tables(analysis))
        summary = analysis.summary()
        labels_written.result()
        summary["settings"] |= {"threshold": threshold, "strictness": strictness}
        text = json.dumps(summary, indent=2, allow_nan=False)
        (draft / _SUMMARY).write_text(text + "\n", encoding="utf-8")
    return summary


def _labels(analysis: Analysis, threshold: float) -> pd.DataFrame:
    if analysis.parts:
        return stack({name: _labels(part, threshold) for name, part in analysis.parts.items()})
    return analysis.labels_at(threshold).assign(cause=cause_of(analysis.estimate))


def _own_tables(analysis: Analysis) -> dict[str, pd.DataFrame]:
    if not analysis.parts:
        return {name: analysis.estimate.tables[name] for name in analysis.corpus.kind.own_tables}
    parts = {question: _own_tables(part) for question, part in analysis.parts.items()}
    return {
        name: stack({question: own[name] for question, own in parts.items() if name in own})
        for name in {name for own in parts.values() for name in own}
    }


def _write(folder: Path, **tables: pd.DataFrame) -> None:
    for name, table in tables.items():
        with (folder / f"{name}.csv").open("wb") as file:
            write_csv(table.drop(columns="item", errors="ignore"), file)
