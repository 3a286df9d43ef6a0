"""Warnings that a fit of ratings may mislead. None of these checks needs gold."""

from collections.abc import Iterator

import numpy as np

from cmpa_core.core.findings import Finding
from cmpa_core.kinds.ratings.labels import stray_ratings
from cmpa_core.kinds.ratings.model.fit import RatingFit

_MOSTLY_NOISE = 0.6  # of the variance among the values
_MANY_ASIDE = 1 / 3
_FEWEST_ITEMS = 10


def check_ratings(fit: RatingFit, *, overlap: bool) -> Iterator[Finding]:
    """What a user must know before trusting the values. `overlap` is whether any raters met."""
    if not overlap:
        yield Finding(
            "no_overlap",
            "No item was rated by more than one person, so each value is one rating, it has no "
            "interval, and nobody is flagged.",
            "warning",
            "Have three people rate some of the same items.",
        )
        return
    if fit.sheet.n_raters == 2:
        yield Finding(
            "two_annotators",
            "There are only two raters. Where they differ, the data cannot say who is wrong, so "
            "neither can be called a spammer.",
            "warning",
            "Have a third person rate the same items.",
        )
    values = fit.values
    noise = np.mean(values.scatter.sum() / max(np.sum(values.count - 1), 1) / values.count)
    if fit.sheet.n_items >= _FEWEST_ITEMS and noise > _MOSTLY_NOISE * values.value.var() + 1e-12:
        yield Finding(
            "mostly_noise",
            "The raters agree so little that the differences between the values are mostly noise.",
            "warning",
            "First remove the few ratings that lie far outside the rest, with --missing or --scale."
            if stray_ratings(*np.unique(fit.sheet.rating, return_counts=True))
            else "Check that everyone reads the scale the same way round, or collect more ratings.",
        )
    if (aside := fit.screening.spammer.mean()) > _MANY_ASIDE:
        yield Finding(
            "many_flagged",
            f"{aside:.0%} of the raters are flagged for not following the rest.",
            "warning",
            "Agreement cannot show which side is right, so read some items before you act on a "
            "flag.",
        )
