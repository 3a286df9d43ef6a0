"""Values against gold values: correlation and error."""

import numpy as np
import pandas as pd

from cmpa_core.analysis.estimate import Estimate
from cmpa_core.kinds.ratings.labels import scale_of


def beside_gold(estimate: Estimate) -> pd.DataFrame:
    """The rows of the label table that have a `gold` value, controls aside."""
    corpus = estimate.corpus
    gold = corpus.gold[~corpus.gold["item"].isin(corpus.controls["item"])]
    values = gold[["item"]].assign(gold=scale_of(corpus.kind).values_of(gold["label"]))
    return estimate.labels.merge(values.dropna(), on="item")


def scores(value: "pd.Series[float]", gold: "pd.Series[float]") -> dict[str, float]:
    """Pearson's `correlation`, Spearman's `rank_correlation`, and the mean absolute `error` and
    `rmse`. A correlation is NaN if either side never varies."""
    varies, gap = min(value.nunique(), gold.nunique()) > 1, value - gold
    return {
        "correlation": float(value.corr(gold)) if varies else np.nan,
        "rank_correlation": float(value.rank().corr(gold.rank())) if varies else np.nan,
        "error": float(gap.abs().mean()),
        "rmse": float(np.sqrt((gap**2).mean())),
    }


def gold_summary(estimate: Estimate) -> dict[str, float | None]:
    """The `scores` and `gold_markables` for JSON; nothing without gold."""
    both = beside_gold(estimate)
    if both.empty:
        return {}
    found = scores(both["value"], both["gold"])
    return {name: None if np.isnan(x) else x for name, x in found.items()} | {
        "gold_markables": len(both)
    }
