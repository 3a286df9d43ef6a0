"""The corpus at a glance: how labels, interpretations and work are spread."""

import numpy as np
import pandas as pd

from cmpa_core.analysis.fitted import Fitted
from cmpa_core.core.memo import once
from cmpa_core.kinds.ticks.fit import TickEstimate

_MOST_INTERPRETATIONS = 7


@once
def interpretation_counts(fitted: Fitted) -> pd.DataFrame:
    """The markables by how many different labels their annotators gave."""
    decisions = fitted.encoding.decisions
    proposed = np.bincount(decisions.candidates.item[decisions.annotations > 0])
    counts = np.bincount(np.minimum(proposed, _MOST_INTERPRETATIONS))[1:]
    names = [*map(str, range(1, _MOST_INTERPRETATIONS)), f"{_MOST_INTERPRETATIONS} or more"]
    return pd.DataFrame(
        {
            "interpretations": names[: len(counts)],
            "markables": counts,
            "share": counts / counts.sum(),
        }
    )


@once
def class_counts(fitted: Fitted) -> pd.DataFrame:
    """The markables by the class of their label; a class that never wins has a count of 0.

    With ticks, an item counts for each option in its set.
    """
    if fitted.corpus.kind.by_option:
        chosen = TickEstimate.of(fitted.estimate).options.chosen
        columns = {"markables": chosen.sum(axis=0), "share": chosen.mean(axis=0)}
        return pd.DataFrame({"class": fitted.encoding.classes, **columns})
    counts = (
        fitted.estimate.labels["class"]
        .value_counts()
        .reindex(fitted.encoding.classes, fill_value=0)
    )
    table = counts.rename_axis("class").reset_index(name="markables")
    return table.assign(share=table["markables"] / counts.sum())


@once
def workload_curve(fitted: Fitted) -> pd.DataFrame:
    """For each number of `annotators`, the `share` of all judgments that the busiest that many
    gave."""
    loads = np.sort(np.bincount(fitted.encoding.decisions.votes.annotator))[::-1]
    done = np.concatenate([[0], np.cumsum(loads)]) / loads.sum()
    points = np.unique(np.linspace(0, len(loads), 400).astype(int))
    return pd.DataFrame({"annotators": points, "share": done[points]})


def half_the_work(fitted: Fitted) -> int:
    """The smallest number of annotators who together gave half of all judgments."""
    loads = np.sort(np.bincount(fitted.encoding.decisions.votes.annotator))[::-1]
    return int(np.searchsorted(np.cumsum(loads), loads.sum() / 2)) + 1
