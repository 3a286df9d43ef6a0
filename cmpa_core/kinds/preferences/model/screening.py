"""Which raters follow the things, which ignore them, and which lean to one side.

Each answer is compared with what the other raters would lead one to expect. An honest rater follows
that more or less sharply, with some lean and some liking for ties; a contrary one follows its
mirror image; and one who ignores the things has only a habit.
"""

from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln, logsumexp

from cmpa_core.kinds.preferences.model.comparisons import Comparisons
from cmpa_core.model.arrays import Floats

_SHARPNESS = (0.5, 1, 1.6)
_LEANS = {-1.5: 0.05, -0.7: 0.2, 0: 0.5, 0.7: 0.2, 1.5: 0.05}  # in log-odds, with their priors
_TIE_LIKINGS = {-4: 0.1, -2: 0.1, -1: 0.2, 0: 0.3, 0.8: 0.2, 1.6: 0.1}
# Dirichlet priors on left, tie and right: any habit, guessing with and without ties, one answer.
_HABITS = np.array([[1, 1, 1], [50, 50, 50], [50, 0.1, 50], *(0.1 + 20 * np.eye(3))])
_SPAMMERS = 0.1  # the prior odds of each way to be one


class Screening(NamedTuple):
    """(J,) what the answers show of each rater.

    Attributes:
        ignores, contrary: The log-odds of that against honest work.
        given: J × 3, how often they said left, tie and right.
        leaning: By how many standard errors they say left more than right, both outright and beyond
            what the others would; negative for right.
        correlation: Of their verdicts with those expected.
    """

    ignores: Floats
    contrary: Floats
    given: Floats
    leaning: Floats
    correlation: Floats


def screen(data: Comparisons, expected: Floats) -> Screening:
    """Weigh each rater's answers against the R × 3 `expected` shares."""
    expected, lefts = data.in_order_shown(expected), data.outcome * data.side
    given = np.column_stack([data.by_rater(lefts == each) for each in (1, 0, -1)])
    honest, contrary = (_following(data, each, given) for each in (expected, expected[:, ::-1]))
    habits = _log_beta(given[:, None] + _HABITS) - _log_beta(_HABITS)
    ignores = logsumexp(habits, axis=1) - np.log(len(_HABITS))

    left = expected[:, 0] / (expected[:, 0] + expected[:, 2])
    excess = data.by_rater((lefts == 1) - abs(lefts) * left)
    beyond = excess / np.sqrt(data.by_rater(abs(lefts) * left * (1 - left)) + 1e-9)
    outright = side_excess(given)
    return Screening(
        ignores - honest + np.log(_SPAMMERS),
        contrary - np.logaddexp(honest, ignores) + np.log(_SPAMMERS),
        given,
        np.median([beyond, outright, np.zeros(data.n_raters)], axis=0),
        _correlation(data, lefts.astype(np.float64), expected[:, 0] - expected[:, 2]),
    )


def side_excess(given: Floats) -> Floats:
    """(J,) lefts less rights, in standard errors of a fair coin."""
    return np.asarray((given[:, 0] - given[:, 2]) / np.sqrt((given[:, 0] + given[:, 2]).clip(1)))


def _following(data: Comparisons, expected: Floats, given: Floats) -> Floats:
    """(J,) the log-likelihood of following these shares, averaged over the ways to do so."""
    said = expected[np.arange(len(expected)), 1 - data.outcome * data.side]
    logs, ways = data.by_rater(np.log(said)), []
    for sharpness in _SHARPNESS:
        sharpened = expected**sharpness
        for lean, liking in product(_LEANS, _TIE_LIKINGS):
            habit = np.array([lean / 2, liking, -lean / 2])
            totals = data.by_rater(np.log(sharpened @ np.exp(habit)))
            prior = np.log(_LEANS[lean] * _TIE_LIKINGS[liking] / len(_SHARPNESS))
            ways.append(sharpness * logs + given @ habit - totals + prior)
    return np.asarray(logsumexp(ways, axis=0))


def _log_beta(counts: Floats) -> Floats:
    return np.asarray(gammaln(counts).sum(axis=-1) - gammaln(counts.sum(axis=-1)))


def _correlation(data: Comparisons, one: Floats, other: Floats) -> Floats:
    count = data.by_rater().clip(1)
    one, other = (each - (data.by_rater(each) / count)[data.rater] for each in (one, other))
    return np.asarray(
        data.by_rater(one * other) / np.sqrt(data.by_rater(one**2) * data.by_rater(other**2) + 1e-9)
    )
