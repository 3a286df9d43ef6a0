"""Comparing ratings by how near they come: values with gold values, and machines with values."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from cmpa_core.analysis.estimate import Estimate
from cmpa_core.analysis.scoring import Scoring
from cmpa_core.corpus import Corpus
from cmpa_core.kinds.ratings.agreement import ScaleAgreement
from cmpa_core.kinds.ratings.labels import scale_of
from cmpa_core.model.arrays import Flags, Floats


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


class ScaleScoring(Scoring):
    """A `Scoring` for ratings."""

    agreement = ScaleAgreement
    voting_obstacle = "Machines can vote on classes and on anaphora, but not on ratings or ticks."
    erring_alike = "err in the same direction"

    def credit(self, corpus: Corpus, rows: pd.DataFrame) -> Floats:
        """A label is right if it is the true one, or its value is within the scale's tolerance."""
        scale = scale_of(corpus.kind)
        label, truth = (scale.values_of(rows[name]) for name in ("label", "gold"))
        near = abs(truth - np.asarray(rows.get("value", label))) <= scale.tolerance
        return np.asarray((label == truth) | near, np.float64)

    def how_right(self, corpus: Corpus) -> str:
        return f" to within {scale_of(corpus.kind).tolerance:.3g} on the scale"

    def gold_summary(self, estimate: Estimate) -> dict[str, Any]:
        """The `scores`, with None for one that is undefined."""
        both = beside_gold(estimate)
        if both.empty:
            return {}
        found = scores(both["value"], both["gold"])
        defined = {name: None if np.isnan(score) else score for name, score in found.items()}
        return defined | {"gold_markables": len(both)}

    def gold_line(self, summary: Mapping[str, Any]) -> str:
        correlation = summary["correlation"]
        follows = "" if correlation is None else f"correlation {correlation:z.2f}, "
        error = f"mean error {summary['error']:.3g}"
        return f"Against gold: {follows}{error}, on {summary['gold_markables']:,}"

    def beside_crowd(self, estimate: Estimate, rows: pd.DataFrame) -> pd.DataFrame:
        """With the machine's `offset` from the item's value, whose side is the `mistake`.

        A rating is apart only if it is a whole step off, since a value may lie between two points.
        """
        scale = scale_of(estimate.corpus.kind)
        value = estimate.labels["value"].to_numpy()[rows["slot"]]
        offset = scale.values_of(rows["answer"]) - value
        agree = self.credit(estimate.corpus, rows.assign(value=value, gold=rows["answer"])) == 1
        apart = ~agree & (abs(offset) >= 2 * scale.tolerance)
        return rows.assign(offset=offset, agree=agree, apart=apart, mistake=offset > 0)

    def machine_columns(self, rows: pd.DataFrame) -> dict[str, pd.Series]:
        return {
            "offset": rows["offset"].groupby(rows["machine"]).mean(),
            "error": rows["offset"].abs().groupby(rows["machine"]).mean(),
        }

    def machine_remarks(self, corpus: Corpus, machine: Mapping[Any, Any]) -> list[str]:
        scale = scale_of(corpus.kind)
        return [
            f"Its ratings are {scale.written(machine['error'])} from the crowd's values on "
            f"average, with an offset of {scale.written(machine['offset'], '+')}."
        ]

    def strange_labels(self, corpus: Corpus, labels: "pd.Series[str]") -> tuple[Flags, str]:
        return ~_on_the_scale(corpus, labels), "are beyond the people's scale"

    def usable(self, estimate: Estimate, rows: pd.DataFrame) -> Flags:
        return _on_the_scale(estimate.corpus, rows["label"])


def _on_the_scale(corpus: Corpus, labels: "pd.Series[str]") -> Flags:
    scale = scale_of(corpus.kind)
    values = scale.values_of(labels)
    return (values >= scale.low) & (values <= scale.high)


SCORING = ScaleScoring
