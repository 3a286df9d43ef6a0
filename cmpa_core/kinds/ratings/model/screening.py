"""Finding the raters whose ratings do not follow the items.

The evidence is each rater's correlation with the mean of the others on the same items. No offset
changes a correlation, so being generous or harsh is never held against anyone. It is compared with
the correlation to be expected *on those items*, from how well the others agree there. So someone
who met only items that are alike, or a crowd that agrees on nothing, raises no flag.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import log_ndtr

from cmpa_core.kinds.ratings.model.sheet import TINY, Others, RatingSheet
from cmpa_core.model.arrays import Flags, Floats, ratio

FEWEST_RATINGS = 10
"""Below this, bad luck cannot be told from no effort."""
LEAST_EXPECTED = 0.2
"""Where an honest rater would correlate less than this, nobody can be assessed."""

_FULL_RECORD = 40  # with n ratings, fewer than this, the evidence is divided by (40 / n)²
_ODDS_TO_SET_ASIDE = 5  # that of a flag at normal strictness
_SKILL_SPREAD = 0.27  # honest raters' Fisher z varies by about this share of the usual one
_HIGHEST_Z = 2.0  # a correlation of 0.96; beyond it, raters are simply all precise
_REVERSED = 0.3  # the share of those who tell nothing whose correlation is negative
_LUCK_FADES = 0.75  # between the 1/2 of one normal test and the 1 of two: several others agree
_FAR = 0.2  # of the scale: a constant rating misses an item whose other ratings are this far away
_WILD_DISTANCE, _WILD_SCATTER = 1.75, 1.2  # times the usual; see `_wild`
_BORROWED = 5  # ratings; see `_colleagues_noise`
_CLEAR = 5.0  # log-odds at which a case need not wait for clearer ones to go
_MOST_ROUNDS = 6


@dataclass(frozen=True)
class Screening:
    """What is known of each rater from the others; every array is (J,).

    Attributes:
        compared: How many of their items somebody else who counts has rated.
        correlation: With the others' mean; 0 if they never vary, and NaN if the others do not.
        expected: That of a usual rater on the same items; 0 where there is no telling.
        error: The standard error of the correlation, as Fisher's z.
        log_odds: For their ignoring or reversing the items, against their being honest.
        wild: Whether they hardly correlate, and also lie about twice as far away as is usual.
    """

    compared: Floats
    correlation: Floats
    expected: Floats
    error: Floats
    log_odds: Floats
    wild: Flags

    @property
    def spammer(self) -> Flags:
        """Who is flagged at normal strictness."""
        return np.asarray(self.log_odds > np.log(_ODDS_TO_SET_ASIDE))

    @property
    def tells_nothing(self) -> Flags:
        """Whose ratings are left out of the values."""
        return self.wild | self.spammer

    @property
    def weak(self) -> Flags:
        """Who clearly reaches under half the expected correlation."""
        best = np.tanh(_fisher(self.correlation) + 2 * self.error)
        return (self.expected >= LEAST_EXPECTED) & (best < self.expected / 2)


def screen(sheet: RatingSheet) -> Screening:
    """Assess everyone, again and again without those who were found to tell nothing.

    Several bad raters hide each other, so the first round also does without anyone doubtful. After
    that the clearest cases go first, because they make their honest colleagues look worse.
    """
    found = _assess(sheet, np.ones(sheet.n_raters, bool))
    aside = found.tells_nothing | _doubtful(found)
    for _ in range(_MOST_ROUNDS if aside.any() else 0):
        found = _assess(sheet, ~aside)
        if np.array_equal(found.tells_nothing, aside):
            break
        clearest = found.log_odds[found.tells_nothing & ~aside].max(initial=0)
        first = found.wild | (found.log_odds >= min(clearest / 2, _CLEAR))
        aside = found.tells_nothing & (aside | first)
    return found


def _doubtful(found: Screening) -> Flags:
    """Who correlates under half as well as a good rater of this crowd."""
    known = (found.compared >= FEWEST_RATINGS) & ~np.isnan(found.correlation)
    good = np.quantile(found.correlation[known], 0.75) if known.any() else 0
    return known & (found.correlation < good / 2)


def _assess(sheet: RatingSheet, trusted: Flags) -> Screening:
    counts = trusted[sheet.rater].astype(np.float64)
    plain = sheet.others(sheet.rating, counts)
    seen = (plain.raters > 0).astype(np.float64)
    compared = sheet.per_rater(seen)

    def mean(values: Floats) -> Floats:
        return sheet.per_rater(values * seen) / np.maximum(compared, 1)

    # With their offsets left in, a change of colleagues would look like a change in the items.
    adjusted = sheet.rating - sheet.offsets(counts, shrinkage=1)[sheet.rater]
    others = sheet.others(adjusted, counts)

    own, theirs = (x - mean(x)[sheet.rater] for x in (sheet.rating, others.mean))
    squared = theirs * theirs
    own_variance, variance, covariance = mean(own * own), mean(squared), mean(own * theirs)
    varies = variance > TINY
    correlation = covariance / np.sqrt(np.maximum(own_variance, TINY) * np.maximum(variance, TINY))
    correlation = np.where(varies, np.clip(correlation, -1, 1).round(9), np.nan)

    # Where most items are alike, as when most are 0, the few others carry the whole correlation.
    effective = compared * np.minimum(3 * variance**2 / (mean(squared * squared) + TINY**2), 1)
    error = 1 / np.sqrt(np.maximum(effective - 3, 1))

    noise = _colleagues_noise(sheet, others, adjusted, counts)
    signal = np.maximum(variance - noise * mean(1 / np.maximum(others.raters, 1)), 0)
    expected = signal / np.sqrt((signal + noise) * variance + TINY)
    expected = np.tanh(np.clip(_fisher(expected) - error / 2, 0, _HIGHEST_Z))
    expected *= varies & (compared >= FEWEST_RATINGS) & ~_has_one_partner(sheet, plain, counts)
    assessed = expected >= LEAST_EXPECTED

    log_odds = _log_odds(_fisher(correlation), _fisher(expected), error)
    gap = sheet.rating - plain.mean
    # A very harsh or generous rater is held at an end of the scale, so there the gap is doubled.
    missed = sheet.per_rater(seen * (abs(gap) > _FAR * (1 + (sheet.rating % 1 == 0))))
    log_odds += (own_variance <= TINY) * missed * np.log(2)
    log_odds -= 2 * np.log(_FULL_RECORD / np.clip(compared, 1, _FULL_RECORD))
    scatter = np.maximum(own_variance + variance - 2 * covariance, 0)
    wild = _wild(mean(gap * gap), scatter, trusted & (compared >= FEWEST_RATINGS))
    wild &= assessed & (compared >= _FULL_RECORD / 2)
    wild &= (correlation < expected / 2) & (correlation < error * 1.5)
    return Screening(
        compared, correlation, expected, error, np.where(assessed, log_odds, -np.inf), wild
    )


def _colleagues_noise(
    sheet: RatingSheet, others: Others, adjusted: Floats, counts: Floats
) -> Floats:
    """(J,) the variance among the others on each rater's items.

    That on the items which they did not rate counts as a few more ratings, and stands in where
    none of theirs has two others.
    """
    count = sheet.per_item(counts)
    total = sheet.per_item(counts * adjusted)
    squares = sheet.per_item(counts * adjusted**2) - total**2 / np.maximum(count, 1)
    away, freedom_away = (
        np.maximum(x.sum() - sheet.per_rater(x[sheet.item]), 0)
        for x in (squares, np.maximum(count - 1, 0))
    )
    share = np.minimum(_BORROWED / np.maximum(freedom_away, 1), 1)
    freedom = sheet.per_rater(np.maximum(others.raters - 1, 0)) + share * freedom_away
    return np.nan_to_num(ratio(sheet.per_rater(others.squares) + share * away, freedom), nan=1)


def _has_one_partner(sheet: RatingSheet, others: Others, counts: Floats) -> Flags:
    """Who was only ever compared with one person, so that either may be the one at fault."""
    partner = sheet.per_item(counts * sheet.rater)[sheet.item] - counts * sheet.rater
    pair = others.raters == 1
    some_partner = np.zeros(sheet.n_raters)
    some_partner[sheet.rater[pair]] = partner[pair]
    another = (others.raters > 1) | (pair & (partner != some_partner[sheet.rater]))
    return np.asarray(sheet.per_rater(another.astype(np.float64)) == 0)


def _log_odds(z: Floats, usual: Floats, error: Floats) -> Floats:
    """The likelihood ratio of a Fisher z: about 0 or anywhere below, against about `usual`."""

    def density(mean: Floats | float, variance: Floats) -> Floats:
        return np.asarray(-((z - mean) ** 2 / variance + np.log(2 * np.pi * variance)) / 2)

    ignores = np.log(1 - _REVERSED) + density(0.0, error**2)
    reverses = np.log(_REVERSED / _HIGHEST_Z) + log_ndtr(-z / error)
    honest = density(usual, error**2 + (_SKILL_SPREAD * usual) ** 2)
    # The others may agree only by luck, and then an honest rater correlates with nothing either.
    luck = -_LUCK_FADES * (usual / error) ** 2
    honest = np.logaddexp(honest, luck + density(0.0, error**2))
    return np.asarray(np.logaddexp(ignores, reverses) - honest)


def _wild(distance: Floats, scatter: Floats, standard: Flags) -> Flags:
    """Whose mean squared `distance` from the others is far beyond that of the `standard` raters,
    and not by an offset alone, which `scatter` leaves out."""
    if standard.sum() < 3:
        return np.zeros(len(standard), bool)
    far, loose = (ratio(x, np.median(x[standard]) + np.full(1, TINY)) for x in (distance, scatter))
    return (far > _WILD_DISTANCE**2) & (loose > _WILD_SCATTER**2)


def _fisher(correlation: Floats) -> Floats:
    return np.arctanh(np.clip(np.nan_to_num(correlation), -0.999, 0.999))
