"""Ratings as arrays, and what the other raters of each item said."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from cmpa_core.model.arrays import Floats, Ints, group_sum

TINY = 1e-12
_SWEEPS, _SETTLED = 30, 1e-4


class Others(NamedTuple):
    """For each rating, how many other `raters` its item has, their `mean` (0 if there are
    none), and the sum of their `squares` about it."""

    raters: Floats
    mean: Floats
    squares: Floats


@dataclass(frozen=True, eq=False)
class RatingSheet:
    """One entry for each item and rater who met, sorted by both.

    `rating` runs from 0 to 1 over the scale, so that no constant depends on its unit.
    """

    item: Ints
    rater: Ints
    rating: Floats
    n_items: int
    n_raters: int

    @classmethod
    def of(cls, item: Ints, rater: Ints, rating: Floats) -> Self:
        """From judgments in any order. Repeated ratings of an item count as their mean."""
        raters = int(rater.max()) + 1
        keys, cell = np.unique(item.astype(np.int64) * raters + rater, return_inverse=True)
        mean = group_sum(cell, rating, len(keys)) / np.bincount(cell)
        return cls(keys // raters, keys % raters, mean, int(item.max()) + 1, raters)

    @cached_property
    def starts(self) -> Ints:
        """(I,) where each item's ratings begin."""
        return np.flatnonzero(np.diff(self.item, prepend=-1))

    def per_item(self, values: Floats) -> Floats:
        """(I,) sums."""
        return group_sum(self.item, values, self.n_items)

    def per_rater(self, values: Floats) -> Floats:
        """(J,) sums."""
        return group_sum(self.rater, values, self.n_raters)

    def offsets(self, counts: Floats, shrinkage: float) -> Floats:
        """(J,) offsets from the entries whose `counts` is 1, as if each rater had also given
        `shrinkage` ratings with none.

        Every item has a free value, so an offset rests only on comparisons within items, and never
        on which items someone happened to meet.
        """
        count = np.maximum(self.per_item(counts), 1)
        own = counts * (count > 1)[self.item]
        mean = self.per_item(own * self.rating) / count
        lead = self.per_rater(own * (self.rating - mean[self.item]))
        ratings, offset = self.per_rater(own) + shrinkage, np.zeros(self.n_raters)
        for _ in range(_SWEEPS):
            panel = self.per_item(own * offset[self.rater]) / count
            offset, before = (lead + self.per_rater(own * panel[self.item])) / ratings, offset
            if abs(offset - before).max() < _SETTLED:
                break
        return offset

    def others(self, values: Floats, counts: Floats) -> Others:
        """The others' `values`, of those entries whose `counts` is 1 rather than 0."""
        own = counts * values
        count, total, squares = (
            self.per_item(x)[self.item] - x for x in (counts, own, own * values)
        )
        mean = total / np.maximum(count, 1)
        return Others(count, mean, np.maximum(squares - total * mean, 0))
