"""What careful raters would say of each pair.

The ranking holds on average, but on one prompt the weaker thing may well be better. So an item's
shares of first, tie and second have a Dirichlet prior, centred on what the other items predict, to
which its own answers are added. The prior's weight is the one that best predicts held-out answers.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, softmax

from cmpa_core.kinds.preferences.model.bradley_terry import Strengths, held_out, shares
from cmpa_core.kinds.preferences.model.comparisons import Comparisons
from cmpa_core.model.arrays import Floats, group_sum

_PRIOR_WEIGHTS = (2, 0.5, 1, 4, 8, 16)  # in answers; the first, if no item has two
_NODES = 16


class Tallies(NamedTuple):
    """I × 3, the weighted `answers` to each item, and the `prior` that they are added to."""

    answers: Floats
    prior: Floats


def tally(data: Comparisons, fit: Strengths, weight: Floats) -> Tallies:
    """Add up each item's answers, each with its (R,) weight."""
    gap = np.bincount(data.item, held_out(data, fit, item=True)) / np.bincount(data.item)
    predicted = shares(gap, fit.usual_ties)
    answers = group_sum(data.item * 3 + data.verdict, weight, predicted.size).reshape(-1, 3)
    same, others = (
        answers[data.item, data.verdict] - weight,
        answers.sum(axis=1)[data.item] - weight,
    )
    own = predicted[data.item, data.verdict]
    fits = [weight @ np.log((same + each * own) / (others + each)) for each in _PRIOR_WEIGHTS]
    return Tallies(answers, _PRIOR_WEIGHTS[int(np.argmax(np.round(fits, 6)))] * predicted)


def by_the_others(data: Comparisons, fit: Strengths, weight: Floats) -> Floats:
    """R × 3, the shares that everyone but its rater would lead one to expect of each answer."""
    answers, prior = tally(data, fit, weight)
    predicted = shares(held_out(data, fit, item=True, rater=True), fit.usual_ties)
    others = (answers[data.item] - weight[:, None] * np.eye(3)[data.verdict]).clip(0)
    counts = others + prior[0].sum() * predicted
    return np.asarray(counts / counts.sum(axis=1, keepdims=True))


def chance_of_leading(counts: Floats) -> Floats:
    """I × 3, the chance that each share of a Dirichlet distribution is the largest.

    The root of a gamma variable is nearly normal, with a standard deviation of a half. A verdict
    with next to no count cannot lead.
    """
    nodes, weights = np.polynomial.hermite_e.hermegauss(_NODES)
    place, chances = 2 * np.sqrt(counts), np.empty_like(counts)
    for own in range(3):
        leads = place[:, [own]] - np.delete(place, own, axis=1)
        chances[:, own] = ndtr(leads[..., None] + nodes).prod(axis=1) @ weights
    return np.asarray(softmax(np.log((chances * (4 * counts).clip(max=1)).clip(1e-300)), axis=1))
