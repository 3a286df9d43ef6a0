"""Intraclass correlations, as Shrout and Fleiss (1979) define them."""

import numpy as np
import pandas as pd
from scipy.special import fdtri

from cmpa_core.analysis.agreement.coefficients import LEVEL
from cmpa_core.model.arrays import Floats, Ints

_COLUMNS = ["form", "single", "single_low", "single_high", "mean", "mean_low", "mean_high"]
_TINY = 1e-12


def intraclass(item: Ints, rater: Ints, rating: Floats) -> pd.DataFrame:
    """A row for each `form` that the ratings allow, for a `single` rater and for an item's `mean`,
    each with its 95% interval. Items with one rating play no part.

    `one_way`, ICC(1), suits any design. Where everyone rated every item, there are also
    `agreement`, ICC(2), and `consistency`, ICC(3), which forgives offsets.
    """
    paired = np.bincount(item)[item] > 1
    item, rater = (np.unique(codes[paired], return_inverse=True)[1] for codes in (item, rater))
    rating, sizes = rating[paired], np.bincount(item)
    n, total = len(sizes), len(rating)
    if n < 2 or not np.ptp(rating):
        return pd.DataFrame(columns=_COLUMNS)
    rating = (rating - rating.mean()) / rating.std()
    means = np.bincount(item, rating) / sizes
    between = float(sizes @ means**2 / (n - 1))
    within = float(np.sum((rating - means[item]) ** 2))
    k = float((total - sizes @ sizes / total) / (n - 1))  # the raters an item, if that varies
    rows = {"one_way": _by_f_ratio(between, within / (total - n), n, total - n, k)}
    if total == n * (rater.max() + 1):
        raters = float(np.sum(np.bincount(rater, rating) ** 2) / n)
        freedom = (n - 1) * (k - 1)
        error = max(within - raters, 0) / freedom
        rows["agreement"] = _absolute(between, raters / (k - 1), error, n, k)
        rows["consistency"] = _by_f_ratio(between, error, n, freedom, k)
    table = [(form, *one, *_of_mean(one, k)) for form, one in rows.items()]
    return pd.DataFrame(table, columns=_COLUMNS)


def _by_f_ratio(between: float, error: float, n: int, freedom: float, k: float) -> Floats:
    tail = (1 + LEVEL) / 2
    factors = np.array([1, 1 / fdtri(n - 1, freedom, tail), fdtri(freedom, n - 1, tail)])
    ratios = factors * between / max(error, _TINY**2)
    return np.asarray((ratios - 1) / (ratios + k - 1))


def _absolute(between: float, raters: float, error: float, n: int, k: float) -> Floats:
    """With Satterthwaite's degrees of freedom for the interval."""
    error, tail = max(error, _TINY), (1 + LEVEL) / 2
    rest = k * raters + (k * n - k - n) * error
    value = n * (between - error) / (rest + n * between)
    a, b = k * value * raters / error, n * (1 + (k - 1) * value) - k * value
    freedom = (k - 1) * (n - 1) * (a + b) ** 2 / ((n - 1) * a**2 + b**2 + _TINY)
    factors = np.array([1, 1 / fdtri(n - 1, freedom, tail), fdtri(freedom, n - 1, tail)])
    return np.asarray(n * (factors * between - error) / (rest + n * factors * between))


def _of_mean(single: Floats, k: float) -> Floats:
    """The Spearman-Brown formula. Below -1, where it soon breaks down, it stays at -1."""
    single = np.maximum(single, -1 / (2 * k - 1))
    return k * single / (1 + (k - 1) * single)
