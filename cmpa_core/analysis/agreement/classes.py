"""Each class against the rest, and which classes are taken for each other."""

import numpy as np
import pandas as pd
from scipy import sparse

from cmpa_core.analysis.agreement.coefficients import Crossed, Tally
from cmpa_core.model.arrays import Floats, Ints, group_sum


def each_against_the_rest(counts: Tally, classes: int, size: Floats | None = None) -> Tally:
    """From a tally of items by class, one with a group for each class and the labels yes and no.

    Items with the same numbers of yes and no become one unit, so nothing is items × classes.
    `size` is each item's number of answers, where an answer may have several classes or none.
    """
    size = group_sum(counts.unit, counts.answers, len(counts.group)) if size is None else size
    sizes, of_item, items = np.unique(size, return_inverse=True, return_counts=True)
    cells = pd.DataFrame(
        {"class": counts.label, "size": of_item[counts.unit], "yes": counts.answers}
    )
    given = cells.groupby(["class", "size", "yes"]).size().reset_index(name="times")
    never = np.tile(items, (classes, 1))
    np.subtract.at(never, (given["class"], given["size"]), given["times"].to_numpy())
    kind, place = np.nonzero(never)
    yes = np.concatenate([given["yes"], np.zeros(len(kind))])
    both = np.column_stack([sizes[np.concatenate([given["size"], place])] - yes, yes])
    unit, label = np.nonzero(both)
    times = np.concatenate([given["times"], never[kind, place]]).astype(np.float64)
    group = np.concatenate([given["class"], kind])
    return Tally(unit, label, both[unit, label], group, times, classes)


def pair_against_the_rest(one: Ints, other: Ints, classes: int) -> Crossed:
    """From two annotators' classes for the same items, a table of yes and no for each class."""
    both, first, second = (
        np.bincount(given, minlength=classes) for given in (one[one == other], one, other)
    )
    return yes_and_no(len(one), both, first, second)


def yes_and_no(items: int, both: Ints, first: Ints, second: Ints) -> Crossed:
    """Each class's table for a pair: how often `both`, the `first` and the `second` gave it."""
    times = np.array([[items - first - second + both, second - both], [first - both, both]])
    one, other, group = np.nonzero(times)
    return Crossed(one, other, group, times[one, other, group].astype(np.float64), len(both))


class Confusion:
    """Which classes meet on an item, from a tally of items by class."""

    def __init__(self, counts: Tally, classes: int) -> None:
        self._size = group_sum(counts.unit, counts.answers, len(counts.group))
        paired = self._size[counts.unit] > 1
        cells = counts.answers[paired], (counts.unit[paired], counts.label[paired])
        self._answers = sparse.csc_array(cells, shape=(len(self._size), classes))

    def coincidences(self) -> pd.DataFrame:
        """Krippendorff's coincidence matrix without its empty cells: `given`, `other`, `count`,
        and its `share` of the row. Each answer is divided among the others on its item."""
        answers, weight = self._answers.tocoo(), 1 / np.maximum(self._size - 1, 1)
        unit, kind = answers.coords
        weighted = sparse.csc_array((answers.data * weight[unit], (unit, kind)), answers.shape)
        met = sparse.triu(weighted.T @ answers.tocsc(), k=1).tocoo()
        classes = answers.shape[1]
        same: Floats = group_sum(kind, answers.data * (answers.data - 1) * weight[unit], classes)
        table = pd.DataFrame(
            {
                "given": np.concatenate([met.row, met.col, np.arange(classes)]),
                "other": np.concatenate([met.col, met.row, np.arange(classes)]),
                "count": np.concatenate([met.data, met.data, same]),
            }
        )
        table = table[table["count"] > 0].sort_values(["given", "other"], ignore_index=True)
        return table.assign(share=table["count"] / table.groupby("given")["count"].transform("sum"))

    def split_between(self, first: int, second: int) -> tuple[Ints, Ints, Ints]:
        """The units that were given both classes, and how often each. Those come first on which
        the smaller side is largest, and then those with the fewest other answers."""
        one, other = self._answers[:, [first]], self._answers[:, [second]]
        units, here, there = np.intersect1d(one.indices, other.indices, return_indices=True)
        votes = np.array([one.data[here], other.data[there]], np.int64)
        order = np.lexsort((self._size[units], -votes.min(axis=0)))
        return units[order], votes[0, order], votes[1, order]
