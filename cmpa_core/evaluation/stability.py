"""Whether CommunityMPA finds the same labels and communities from other seeds."""

from collections.abc import Mapping
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd

from cmpa_core.analysis.result import Analysis
from cmpa_core.core.progress import Progress
from cmpa_core.evaluation.labels import inferred_labels
from cmpa_core.evaluation.refitting import refit, steps

SEEDS = 5
LEAST_ANNOTATIONS = 20
"""Annotators with fewer have shown too little for their community to be compared."""


def stability(analyses: Mapping[str, Analysis], progress: Progress) -> pd.DataFrame:
    """A row for each `seed`, the fit's own first, with `communities`, `sweeps` and `converged`.

    `label_agreement` is the share of labels in common with another seed, and
    `community_agreement` the adjusted Rand index over the `annotators` who are busy enough. Both
    are means over the other seeds.
    """
    first = analyses["community"]
    seeds = range(first.settings.seed + 1, first.settings.seed + SEEDS)
    found = [_findings(first)]
    found += [_findings(refit(first, part, seed=seed)) for seed, part in steps(seeds, progress)]
    pairs = pd.DataFrame(
        {
            "seed": one["seed"],
            "label_agreement": (one["labels"] == other["labels"]).mean(),
            "community_agreement": adjusted_rand(one["homes"], other["homes"]),
        }
        for one, other in permutations(found, 2)
    )
    table = pd.DataFrame(found).drop(columns=["labels", "homes"])
    return table.join(pairs.groupby("seed").mean(), on="seed")


def _findings(analysis: Analysis) -> dict[str, Any]:
    annotators = analysis.annotators
    homes = annotators.loc[annotators["annotations"] >= LEAST_ANNOTATIONS, "community"]
    return {
        "seed": analysis.settings.seed,
        "communities": annotators["community"].nunique(),
        "sweeps": len(analysis.estimate.ending.trace),
        "converged": analysis.estimate.ending.converged,
        "annotators": len(homes),
        "labels": inferred_labels(analysis),
        "homes": homes.fillna(0).to_numpy(),
    }


def adjusted_rand(one: np.ndarray, other: np.ndarray) -> float:
    """Hubert and Arabie (1985): 1 for equal groupings, about 0 by chance, NaN without a pair."""
    if len(one) < 2:
        return np.nan
    groupings = pd.DataFrame({"one": one, "other": other})
    both, first, second = (
        float((counts * (counts - 1) / 2).sum())
        for counts in map(groupings.value_counts, (["one", "other"], ["one"], ["other"]))
    )
    expected, most = first * second / (len(one) * (len(one) - 1) / 2), (first + second) / 2
    return 1.0 if both == most else (both - expected) / (most - expected)
