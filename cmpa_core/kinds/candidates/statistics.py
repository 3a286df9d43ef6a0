"""How many labels the items have, as in the Phrase Detectives corpus paper (Poesio et al. 2019)."""

import numpy as np
import pandas as pd

from cmpa_core.analysis.agreement.result import Figure
from cmpa_core.analysis.fitted import Fitted
from cmpa_core.analysis.summaries.statistics import WHOLE, documents_of_items
from cmpa_core.core.findings import Finding
from cmpa_core.core.memo import once
from cmpa_core.corpus import Corpus
from cmpa_core.model.arrays import Ints, group_sum

_MOST_INTERPRETATIONS = 7
_HIGHEST_THRESHOLD = 30


@once
def interpretations(fitted: Fitted) -> pd.DataFrame:
    """Table 3: the items by how many different labels their annotators gave."""
    decisions = fitted.encoding.decisions
    proposed = np.bincount(decisions.candidates.item[decisions.annotations > 0])
    names = [*map(str, range(1, _MOST_INTERPRETATIONS)), f"{_MOST_INTERPRETATIONS} or more"]
    return _spread(fitted, proposed - 1, names[: proposed.max()])


def readings(fitted: Fitted, threshold: float) -> pd.DataFrame:
    """Table 8: the items by how many labels have a probability above the threshold."""
    return _spread(
        fitted, fitted.estimate.count_readings(threshold), ["None", "One", "Two", "More"]
    )


def validated(fitted: Fitted, threshold: int) -> pd.DataFrame:
    """Section 4.3: the items by how many of their interpretations have a validation score
    (annotations + agreements − disagreements) above the threshold."""
    starts = fitted.encoding.decisions.candidates.bounds[:-1]
    proposed = fitted.encoding.decisions.annotations > 0
    kept = np.add.reduceat(proposed & (_scores(fitted) > threshold), starts, dtype=np.int64)
    return _spread(fitted, kept, ["None", "One", "Two", "More"])


def score_thresholds(fitted: Fitted) -> tuple[int, int]:
    """The lowest and highest thresholds worth trying on the validation score."""
    lowest = np.clip(_scores(fitted).min() - 1, -_HIGHEST_THRESHOLD, 0)
    return int(lowest), int(np.clip(_scores(fitted).max(), 1, _HIGHEST_THRESHOLD))


def share_of(spread: pd.DataFrame, *counts: str) -> float:
    """From one of the tables above, the share of the whole corpus with any of these counts."""
    whole = spread[spread["part"] == WHOLE]
    return float(whole["share"][whole["count"].isin(counts)].sum())


def disputed(fitted: Fitted) -> Figure:
    """The share of items on which the annotators differ at all."""
    share = 1 - share_of(interpretations(fitted), "1")
    meaning = f"The share of {fitted.corpus.kind.noun}s that were given more than one label."
    return Figure("Disputed", f"{abs(share):.0%}", meaning)


def spread_finding(corpus: Corpus, spread: pd.DataFrame, condition: str) -> Finding:
    """A sentence on the table of `readings` or `validated`.

    The condition is a phrase such as "a score above 0".
    """
    several, none = share_of(spread, "Two", "More"), share_of(spread, "None")
    return Finding(
        "labels_per_item",
        f"{several:.1%} of {corpus.kind.noun}s have several labels with {condition}, "
        f"and {none:.1%} have none.",
    )


@once
def _scores(fitted: Fitted) -> Ints:
    votes = fitted.scoring.counted_judgments(fitted.estimate).decisions.votes
    size = len(fitted.encoding.decisions.candidates)
    points = np.where(votes.validation & ~votes.agree, -1.0, 1.0)
    return group_sum(votes.candidate, points, size).astype(np.int64)


def _spread(fitted: Fitted, place: Ints, names: list[str]) -> pd.DataFrame:
    """How items are spread over counts: `part`, `count`, `markables` and `share`.

    There are rows for the whole corpus, and for each subset if there are several. `place` is each
    slot's index into `names`; larger values go to the last name.
    """
    of_document, subsets = pd.factorize(fitted.corpus.documents["subset"], sort=True)
    of_slot = of_document[documents_of_items(fitted.corpus)[fitted.encoding.items]]
    cell = of_slot * len(names) + np.minimum(place, len(names) - 1)
    counts = np.bincount(cell, minlength=len(subsets) * len(names)).reshape(-1, len(names))
    parts = [(name or "Other", row) for name, row in zip(subsets, counts, strict=True) if row.any()]
    return pd.concat(
        [
            pd.DataFrame({"part": part, "count": names, "markables": row, "share": row / row.sum()})
            for part, row in [(WHOLE, counts.sum(axis=0)), *(parts if len(parts) > 1 else [])]
        ],
        ignore_index=True,
    )
