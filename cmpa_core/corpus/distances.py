"""How far apart two labels are, for the coefficients of agreement."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Codes = NDArray[np.integer]
Floats = NDArray[np.float64]


class Distance(ABC):
    """A symmetric distance between label codes: 0 for equal labels, and at most 1.

    One minus the distance is the weight of a weighted kappa.
    """

    typical: float = 1.0
    """The usual size of a disagreement, so that intervals can tell how many were seen."""

    declared: tuple[int, float] | None = None
    """If the user said which labels are possible: their number, and the sum of the distances from
    each to each. Gwet's coefficient counts those, and otherwise the labels in use."""

    @abstractmethod
    def between(self, one: Codes, other: Codes) -> Floats:
        """The distance from each label of `one` to the label in the same place of `other`."""

    def totals(self, group: Codes, label: Codes, weight: Floats) -> Floats:
        """For each row, the weighted sum of its distances to the rows of its group.

        No label occurs twice in a group. This visits each pair of a group's labels, so a distance
        for very many labels should override it with a closed form.
        """
        rows = pd.DataFrame({"group": group, "row": np.arange(len(group))})
        one, other = rows.merge(rows, on="group")[["row_x", "row_y"]].to_numpy().T
        apart = self.between(label[one], label[other]) * weight[other]
        return np.bincount(one, apart, len(group)).astype(np.float64)


class Nominal(Distance):
    """Labels are the same or they differ. `possible` is their number, if the user said it."""

    def __init__(self, possible: int = 0) -> None:
        self.declared = (possible, possible * (possible - 1)) if possible else None

    def between(self, one: Codes, other: Codes) -> Floats:
        differ: Floats = (one != other).astype(np.float64)
        return differ

    def totals(self, group: Codes, label: Codes, weight: Floats) -> Floats:
        others: Floats = np.bincount(group, weight)[group] - weight
        return others


NOMINAL = Nominal()


class Squared(Distance):
    """The squared difference between the labels' `positions`, over the largest one possible.

    With the labels' numbers, this is Krippendorff's interval distance and kappa's quadratic weight.
    """

    def __init__(self, positions: Floats, uses: Codes, possible: Sequence[float] = ()) -> None:
        both = np.append(positions, possible)
        low = both.min(initial=np.inf)
        span = (both - low).max(initial=0) or 1
        self.positions = (positions - low) / span
        if possible:
            self.declared = (
                len(possible),
                float(2 * len(possible) ** 2 * np.var(possible) / span**2),
            )
        one_group, labels = np.zeros(len(uses), np.int64), np.arange(len(uses))
        weight = uses.astype(np.float64)
        apart, differ = (weight @ d.totals(one_group, labels, weight) for d in (self, NOMINAL))
        self.typical = float(apart / differ) if differ else 1.0

    def between(self, one: Codes, other: Codes) -> Floats:
        apart: Floats = (self.positions[one] - self.positions[other]) ** 2
        return apart

    def totals(self, group: Codes, label: Codes, weight: Floats) -> Floats:
        total = np.bincount(group, weight)
        mean = np.bincount(group, weight * self.positions[label]) / np.where(total > 0, total, 1)
        apart = (self.positions[label] - mean[group]) ** 2
        sums: Floats = total[group] * apart + np.bincount(group, weight * apart)[group]
        return sums


def ordinal(values: Floats, uses: Codes) -> Distance:
    """Krippendorff's ordinal distance: the squared difference between the labels' middle ranks."""
    order, ranks = np.argsort(values), np.empty(len(values))
    ranks[order] = np.cumsum(uses[order]) - uses[order] / 2
    return Squared(ranks, uses)
