"""Each item's value, and each rater's offset and noise.

    rating = item's value + rater's offset + noise

Offsets are shrunk towards 0 by as much as the crowd's own figures ask. Every rater who counts has
the same weight: where most answers are 0, whoever always says 0 would look the most precise.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, stdtrit

from cmpa_core.kinds.ratings.model.sheet import TINY, RatingSheet
from cmpa_core.model.arrays import Flags, Floats, ratio
from cmpa_core.model.inference.crowd import INTERVAL

_PRIOR_RATINGS = 4  # the crowd's variance counts as so many in an item's or a rater's own
_LEAST_SHRINKAGE = 0.2  # ratings at an offset of 0; it makes the solution unique
_LEAST_ERROR = 1e-9


@dataclass(frozen=True)
class Values:
    """What the ratings say of each item, on a scale from 0 to 1; every array is (I,).

    Attributes:
        value: The mean that very many such raters would give.
        error: Its standard error, widened so that a normal interval is Student's. NaN if no item
            has two raters.
        low, high: Its 90% interval.
        spread: The standard deviation of the ratings that count; NaN for a single one.
        count: How many count.
        scatter: The sum of their squared distances from the value, offsets aside.
    """

    value: Floats
    error: Floats
    low: Floats
    high: Floats
    spread: Floats
    count: Floats
    scatter: Floats


@dataclass(frozen=True)
class Habits:
    """How each rater rates; every array is (J,).

    Attributes:
        offset: How far above the median rater they rate the same items.
        offset_error: Its standard error.
        noise: The standard deviation of their ratings about the value plus their offset.
        median_offset: How far above the values the median rater rates.
    """

    offset: Floats
    offset_error: Floats
    noise: Floats
    median_offset: float


class _Variances(NamedTuple):
    noise: float
    offsets: float


def counting(sheet: RatingSheet, trusted: Flags) -> Floats:
    """1 for each rating that counts. An item that no trusted rater met keeps what it has."""
    counts = trusted[sheet.rater].astype(np.float64)
    return np.where((sheet.per_item(counts) == 0)[sheet.item], 1.0, counts)


def estimate(sheet: RatingSheet, trusted: Flags, *, adjust: bool) -> tuple[Values, Habits]:
    """The values from the (J,) `trusted` raters, with their offsets taken out if `adjust`."""
    counts, own = counting(sheet, trusted), trusted[sheet.rater].astype(np.float64)
    count = sheet.per_item(counts)
    mean = sheet.per_item(counts * sheet.rating) / count
    departure = counts * (sheet.rating - mean[sheet.item])
    squares = sheet.per_item(departure**2)
    leverage = own * (1 - 1 / count)[sheet.item]
    variances = _variances(sheet, own * departure, leverage)
    shrinkage = max(variances.noise / (variances.offsets + TINY), _LEAST_SHRINKAGE)
    offset = sheet.offsets(own, shrinkage)
    offset_variance = variances.noise / (sheet.per_rater(leverage) + shrinkage)

    adjusted = sheet.rating - offset[sheet.rater]
    centre = sheet.per_item(counts * adjusted) / count
    left = sheet.per_item(counts * (adjusted - centre[sheet.item]) ** 2)
    freedom = count - 1 + _PRIOR_RATINGS
    if adjust:
        variance = (left + _PRIOR_RATINGS * variances.noise) / freedom / count
        variance += sheet.per_item(counts * offset_variance[sheet.rater]) / count**2
        variance += variances.offsets / max(trusted.sum(), 1)  # the whole team may lean one way
    else:
        centre, variance = mean, (squares + _PRIOR_RATINGS * sum(variances)) / freedom / count
    error = np.maximum(np.sqrt(variance), _LEAST_ERROR if count.max() > 1 else np.nan)
    sizes, size = np.unique(freedom, return_inverse=True)
    reach = stdtrit(sizes, INTERVAL[1])[size] * error

    # Offsets must not lift an item that everyone gave 0, so a value stays among its ratings.
    lowest = np.minimum.reduceat(np.where(counts, sheet.rating, np.inf), sheet.starts)
    highest = np.maximum.reduceat(np.where(counts, sheet.rating, -np.inf), sheet.starts)
    value = np.clip(centre, lowest, highest)
    values = Values(
        value=value,
        error=reach / ndtri(INTERVAL[1]),
        low=np.minimum(np.clip(centre - reach, 0, 1), value),
        high=np.maximum(np.clip(centre + reach, 0, 1), value),
        spread=np.sqrt(ratio(squares, count - 1)),
        count=count,
        scatter=left,
    )
    return values, _habits(sheet, trusted, offset, offset_variance, variances.noise)


def _variances(sheet: RatingSheet, departure: Floats, leverage: Floats) -> _Variances:
    """By moments: two departures of one rater have only that rater's offset in common."""
    freedom, total = sheet.per_rater(leverage), sheet.per_rater(departure)
    squares = sheet.per_rater(departure**2)
    both = float(squares.sum() / max(freedom.sum(), TINY))
    ratings = sheet.per_rater((leverage > 0).astype(np.float64))
    shared = np.sum((total**2 - squares) / np.maximum(ratings, 1))
    pairs = np.sum(freedom * (ratings - 1) / np.maximum(ratings, 1))
    offsets = float(np.clip(shared / max(pairs, TINY), 0, both))
    return _Variances(both - offsets, offsets)


def _habits(
    sheet: RatingSheet, trusted: Flags, offset: Floats, offset_variance: Floats, usual: float
) -> Habits:
    """Everyone's offset and noise against the trusted others. Those set aside borrow nothing."""
    others = sheet.others(sheet.rating - offset[sheet.rater], trusted[sheet.rater].astype(float))
    seen = (others.raters > 0).astype(np.float64)
    compared, gap = sheet.per_rater(seen), seen * (sheet.rating - others.mean)
    offset = np.where(trusted, offset, sheet.per_rater(gap) / np.maximum(compared, 1))
    scatter = sheet.per_rater(seen * (gap - offset[sheet.rater]) ** 2)
    theirs = usual * sheet.per_rater(seen / np.maximum(others.raters, 1))
    # The others' noise is in the scatter too. It cannot be most of it, or a rater would be perfect.
    own = np.maximum(scatter - theirs, scatter / 4)
    noise = np.sqrt((own + _PRIOR_RATINGS * usual) / (compared + _PRIOR_RATINGS))
    variance = np.where(trusted, offset_variance, noise**2 / np.maximum(compared, 1))
    standard = trusted & (compared > 0)
    median = float(np.median(offset[standard])) if standard.any() else 0.0
    error = np.sqrt(variance * (1 + np.pi / 2 / max(standard.sum(), 1)))  # the median's is in it
    unknown = np.where(compared > 0, 0, np.nan)
    return Habits(offset - median + unknown, error + unknown, noise + unknown, median)
