"""Array types, and operations on values that lie in consecutive groups."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer]
Flags = NDArray[np.bool_]


def group_sum(groups: Ints, values: Floats | Flags, size: int) -> Floats:
    """The sum of `values` for each group number below `size`."""
    return np.bincount(groups, weights=values, minlength=size).astype(np.float64, copy=False)


def sort_grouped(keys: Ints) -> Ints:
    """Sort in place.

    Files are mostly ordered by item already, which a stable sort handles quickly.
    """
    keys.sort(kind="stable")
    return keys


def run_softmax(scores: Floats, bounds: Ints) -> Floats:
    """Softmax within each run `bounds[i]:bounds[i + 1]`; no run is empty."""
    starts, lengths = bounds[:-1], np.diff(bounds)
    weights: Floats = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), lengths))
    weights /= np.repeat(np.add.reduceat(weights, starts), lengths)
    return weights


def expand_runs(bounds: Ints, runs: Ints) -> tuple[Ints, Ints]:
    """The positions inside each of `runs`, one run after another, and their new bounds."""
    lengths = np.diff(bounds)[runs]
    new_bounds = np.concatenate([[0], np.cumsum(lengths)])
    positions = np.arange(new_bounds[-1]) + np.repeat(bounds[runs] - new_bounds[:-1], lengths)
    return positions, new_bounds


def ratio(above: Floats | Ints, below: Floats | Ints) -> Floats:
    """`above / below`, with NaN where `below` is 0."""
    out = np.full(np.broadcast_shapes(above.shape, below.shape), np.nan)
    np.divide(above, below, out=out, where=below > 0)
    return out
