"""Which machines make the same mistakes. A mistake is a label that differs from the crowd's."""

import numpy as np
import pandas as pd

from cmpa_core.analysis.fitted import Fitted
from cmpa_core.analysis.machines.matching import matched
from cmpa_core.core.memo import once
from cmpa_core.model.arrays import ratio

_UNANSWERED, _RIGHT = -2, -1


@once
def mistake_table(fitted: Fitted) -> pd.DataFrame:
    """One row a pair of machines; `Analysis.machine_mistakes` describes the columns."""
    names = pd.Index(fitted.corpus.machine_names, dtype="str")
    rows = matched(fitted)
    rows = rows[~rows["tie"]]
    # On a scale, two machines err alike if both are too high, or both too low.
    answer = pd.factorize(rows["offset"] > 0 if "offset" in rows else rows["meaning"])[0]
    sheet = np.full((len(names), len(fitted.encoding.items)), _UNANSWERED, np.int32)
    sheet[names.get_indexer(pd.Index(rows["machine"])), rows["slot"]] = np.where(
        rows["agree"], _RIGHT, answer
    )
    first, second = np.triu_indices(len(names), 1)
    counts = np.zeros((5, len(first)), np.int64)
    for pair, (one, other) in enumerate(zip(first, second, strict=True)):
        a, b = sheet[[one, other]][:, (sheet[[one, other]] != _UNANSWERED).all(axis=0)]
        cases = (a >= 0, b >= 0, (a >= 0) | (b >= 0), (a >= 0) & (a == b))
        counts[:, pair] = [len(a), *(int(each.sum()) for each in cases)]
    items, of_first, of_second, either, same = counts
    one_errs, other_errs = ratio(of_first, items), ratio(of_second, items)
    spread = np.sqrt(one_errs * (1 - one_errs) * other_errs * (1 - other_errs))
    table = pd.DataFrame(
        {
            "first": names[first],
            "second": names[second],
            "items": items,
            "either_wrong": either,
            "same_mistake": same,
            "by_chance": one_errs * other_errs * items,
            "overlap": ratio(same, either),
            "correlation": ratio(ratio(same, items) - one_errs * other_errs, spread),
        }
    )
    return table.sort_values("overlap", ascending=False, kind="stable", ignore_index=True)
