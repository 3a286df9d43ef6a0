"""The steps of a fit of ratings, and its result."""

from dataclasses import dataclass, replace

import numpy as np

from cmpa_core.kinds.ratings.model.screening import Screening, screen
from cmpa_core.kinds.ratings.model.sheet import RatingSheet
from cmpa_core.kinds.ratings.model.values import Habits, Values, estimate
from cmpa_core.model.arrays import Flags, Floats, Ints


@dataclass(frozen=True)
class RatingFit:
    """What a fit of ratings concludes, on a scale from 0 to 1.

    Attributes:
        trusted: (J,) whose ratings count in the values.
    """

    sheet: RatingSheet
    values: Values
    habits: Habits
    screening: Screening
    trusted: Flags


def fit_ratings(sheet: RatingSheet, *, plain: bool) -> RatingFit:
    """Screen the raters, and estimate the values. With `plain`, those are the mean of all."""
    screening = screen(sheet)
    trusted = ~screening.tells_nothing
    values, habits = estimate(sheet, trusted, adjust=True)
    if plain:
        trusted = np.ones(sheet.n_raters, bool)
        values, _ = estimate(sheet, trusted, adjust=False)
    return RatingFit(sheet, values, habits, screening, trusted)


def with_known(fit: RatingFit, items: Ints, known: Floats) -> RatingFit:
    """The fit with these items' values fixed, and beyond doubt."""

    def fixed(estimates: Floats, to: Floats | float) -> Floats:
        estimates = estimates.copy()
        estimates[items] = to
        return estimates

    old = fit.values
    value, low, high = (fixed(each, known) for each in (old.value, old.low, old.high))
    values = replace(old, value=value, low=low, high=high, error=fixed(old.error, 1e-9))
    return replace(fit, values=values)
