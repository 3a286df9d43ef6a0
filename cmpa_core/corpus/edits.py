"""What a newer export changes in earlier judgments, where no time says so."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cmpa_core.corpus.columns import column, recode, text_column, time_column
from cmpa_core.corpus.raw import RawCorpus

JUDGMENT_ID = "judgment_id"
"""The raw column with a platform's own id for each judgment, if it gives one."""

_PAIR = ["document", "markable", "annotator"]
_WIDE = "(column)"  # the annotator's header, where each has a column


def with_known_names(export: RawCorpus, earlier: RawCorpus) -> RawCorpus:
    """The export with each person under the name that their earlier judgments have.

    Zooniverse names anonymous volunteers afresh in each export.
    """
    if not all(JUDGMENT_ID in each.judgments for each in (export, earlier)):
        return export
    old, new = (
        _texts(each.judgments, JUDGMENT_ID, "markable", "annotator") for each in (earlier, export)
    )
    both = new[new[JUDGMENT_ID] != ""].merge(old, on=[JUDGMENT_ID, "markable"])
    names = (
        both[both["annotator_x"] != both["annotator_y"]]
        .groupby("annotator_x")["annotator_y"]
        .first()
    )
    if names.empty:
        return export
    people = text_column(export.judgments, "annotator")
    spelled = pd.Series([names.get(each, each) for each in people.categories], dtype="str")
    return replace(
        export, judgments=export.judgments.assign(annotator=recode(people.codes, spelled))
    )


def find_edits(
    old: pd.DataFrame, absent: NDArray[np.bool_], export: RawCorpus
) -> NDArray[np.bool_]:
    """Which of the `old` judgments a newer version of their sheet has changed or cleared.

    An export is such a version if it repeats most of what its annotators gave. It then has the last
    word on each undated answer for which it has a cell.
    """
    rows = export.judgments
    undated = absent & np.isnat(time_column(old)) & (old["mode"] == "annotation").to_numpy()
    theirs = old["annotator"].isin(text_column(rows, "annotator").categories).to_numpy()
    if not undated.any() or 2 * absent[theirs].sum() >= theirs.sum():
        return np.zeros(len(old), bool)
    cells = _texts(rows, *_PAIR)[~column(rows, "validation", "bool", False)]
    judged = [each for each in export.receipt.sources if each.rows]
    # A wide table hands over no row for an empty cell.
    key = _PAIR[:2] if all(each.columns.get("annotator") == _WIDE for each in judged) else _PAIR
    has_cell = pd.MultiIndex.from_frame(old[key]).isin(pd.MultiIndex.from_frame(cells[key]))
    return np.asarray(undated & theirs & has_cell)


def _texts(rows: pd.DataFrame, *names: str) -> pd.DataFrame:
    return pd.DataFrame({name: text_column(rows, name) for name in names}).astype("str")
