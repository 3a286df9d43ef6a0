"""Comparisons as integers. Shapes: R comparisons, K things, J raters, I items."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from cmpa_core.model.arrays import Flags, Floats, Ints

FIRST, TIE, SECOND = range(3)


@dataclass(frozen=True, eq=False)
class Comparisons:
    """(R,) who compared which things, on which item and prompt, and with what `verdict`.

    Attributes:
        side: 1 where the first thing was shown on the left, and -1 where on the right.
    """

    first: Ints
    second: Ints
    verdict: Ints
    side: Ints
    rater: Ints
    item: Ints
    prompt: Ints
    n_things: int
    n_raters: int

    def where(self, keep: Flags) -> "Comparisons":
        names = ("first", "second", "verdict", "side", "rater", "item", "prompt")
        return replace(self, **{name: getattr(self, name)[keep] for name in names})

    @cached_property
    def outcome(self) -> Ints:
        """(R,) 1 if the first thing won, -1 if the second did, and 0 for a tie."""
        return 1 - self.verdict

    @cached_property
    def design(self) -> csr_array:
        """R × K, which turns scores into each comparison's first score less its second."""
        count = len(self.first)
        things = np.column_stack([self.first, self.second]).ravel()
        cells = (np.tile([1.0, -1.0], count), things, np.arange(count + 1) * 2)
        return csr_array(cells, shape=(count, self.n_things))

    @cached_property
    def groups(self) -> Ints:
        """(K,) the same number for things that a chain of comparisons connects, largest first."""
        links = (np.ones(len(self.first)), (self.first, self.second))
        _, group = connected_components(csr_array(links, (self.n_things,) * 2), directed=False)
        return np.asarray(np.argsort(np.argsort(-np.bincount(group), kind="stable"))[group])

    def by_rater(self, values: Floats | Flags | Ints | None = None) -> Floats:
        return np.asarray(np.bincount(self.rater, values, self.n_raters), np.float64)

    def by_thing(self, values: Floats | None = None) -> Floats:
        sums = [np.bincount(each, values, self.n_things) for each in (self.first, self.second)]
        return np.asarray(np.add(*sums), np.float64)

    def in_order_shown(self, shares: Floats) -> Floats:
        """R × 3 for first, tie and second, as left, tie and right."""
        return np.where(self.side[:, None] > 0, shares, shares[:, ::-1])
