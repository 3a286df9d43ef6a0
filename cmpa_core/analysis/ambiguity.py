"""Markables with no reading, one or several, and those that are contested, at any threshold."""

from typing import Literal

import numpy as np
import pandas as pd

from cmpa_core.analysis.fitted import Fitted
from cmpa_core.analysis.labels import (
    DEFAULT_THRESHOLD,
    candidate_table,
    count_readings,
    labels_at,
)
from cmpa_core.core.errors import InputError
from cmpa_core.core.memo import once
from cmpa_core.kinds.candidates.support import DEFAULT_SUPPORT, contested
from cmpa_core.kinds.ticks.options import contested_option_table, option_table
from cmpa_core.variants import scale_variant

READING_COUNTS = ("no likely label", "one reading", "several readings")

Basis = Literal["probability", "support"]


class _NotGiven(float):
    """A default threshold that can be told from the same number given by a caller."""


USUAL_THRESHOLD = _NotGiven(DEFAULT_THRESHOLD)


@scale_variant("kinds.ratings.items")
def ambiguous(fitted: Fitted, threshold: float, by: Basis = "probability") -> pd.DataFrame:
    """The labels of markables with several readings, or of the contested ones, in review order.

    `labels` lists those above the threshold, and `readings` counts them.
    """
    if by == "support":
        threshold = DEFAULT_SUPPORT if threshold is USUAL_THRESHOLD else threshold
        listed = contested(fitted, threshold)
    elif by == "probability":
        listed = count_readings(fitted, threshold) > 1
    else:
        raise InputError(f"Ambiguity cannot go by {by!r}.", 'Choose "probability" or "support".')
    several = labels_at(fitted, threshold)[listed].sort_values("review_rank", ignore_index=True)
    candidates = option_table(fitted) if fitted.corpus.kind.by_option else candidate_table(fitted)
    above = candidates[
        (candidates[by] > threshold) & candidates["item"].isin(several["item"])
    ].sort_values(by, ascending=False, kind="stable")
    joined = (above["label"] + " | ").groupby(above["item"]).sum().str.removesuffix(" | ")
    return several.assign(
        readings=above.groupby("item").size().reindex(several["item"]).array,
        labels=joined.reindex(several["item"]).array,
    )


@scale_variant("kinds.ratings.items")
def contested_table(fitted: Fitted, threshold: float) -> pd.DataFrame:
    """The contested markables, the most evenly split first: the `answer` with the most `support`,
    and its `rival` with `rival_support`."""
    if fitted.corpus.kind.by_option:
        return contested_option_table(fitted, threshold)
    candidates = candidate_table(fitted)
    listed = contested(fitted, threshold)[fitted.encoding.decisions.candidates.item]
    ranked = candidates[listed].sort_values("support", ascending=False, kind="stable")
    place = ranked.groupby("item").cumcount()
    leader = ranked[place == 0].rename(columns={"label": "answer"})
    rival = ranked[place == 1].rename(columns={"label": "rival", "support": "rival_support"})
    both = rival[["item", "rival", "rival_support"]].merge(leader)
    return both[["item", "document", "markable", "answer", "support", "rival", "rival_support"]]


def reading_counts(fitted: Fitted, threshold: float) -> dict[str, int]:
    """How many markables have no reading, one and several."""
    counts = np.bincount(np.minimum(count_readings(fitted, threshold), 2), minlength=3)
    return dict(zip(READING_COUNTS, counts.tolist(), strict=True))


@once
def threshold_curve(fitted: Fitted) -> pd.DataFrame:
    """`reading_counts` from a threshold of 0.05 to 0.95."""
    thresholds = np.arange(5, 96, 5) / 100
    rows = [reading_counts(fitted, threshold) for threshold in thresholds]
    return pd.DataFrame(rows).assign(threshold=thresholds)


@once
def contested_curve(fitted: Fitted) -> pd.DataFrame:
    """How many markables are `contested`, from a threshold of 0.05 to 0.45."""
    thresholds = np.arange(5, 46, 5) / 100
    counts = [int(contested(fitted, threshold).sum()) for threshold in thresholds]
    return pd.DataFrame({"contested": counts, "threshold": thresholds})
