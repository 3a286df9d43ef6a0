"""Two subtypes of item within each of two classes, for annotators whose errors go together.

Some annotators may all say yes to a kind of item that the others refuse. A model of independent
errors takes their agreement for skill, and follows them. Here each subtype has its own rate of yes
for each annotator, so their agreement counts once. The idea and the priors are those of EBCC (Li,
Rubinstein and Cohn 2019). S is the number of subtypes in a class.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import betaln, digamma, gammaln

from cmpa_core.model.arrays import Floats
from cmpa_core.model.inference.distributions import Beta

_RIGHT, _WRONG = 4.0, 1.0  # prior counts of an annotator's answers on any subtype
_SUBTYPE_PRIOR = 0.1  # Dirichlet; small, so that a subtype which is not needed empties
_CONVINCING = 15.0  # nats; a few random annotators move a small corpus's bound by nearly as much
_TOLERANCE_PER_ANSWER = 1e-6  # nats a sweep, so that size alone adds no sweeps
_PATIENCE = 50  # give up on a fit that could not catch up in this many sweeps at its present gain


class Mixture(NamedTuple):
    """(I,) log-odds of a yes being right, the bound after each sweep, and whether it settled."""

    log_odds: Floats
    trace: tuple[float, ...]
    converged: bool


def find_subtypes(answers: csr_array, max_sweeps: int) -> Mixture | None:
    """The fit with subtypes, if its bound is convincingly above that of the same model without.

    Args:
        answers: I × 2J, each annotator's yeses beside their noes. Every item has some.
        max_sweeps: Where a fit that has not settled stops.
    """
    yeses, noes = (answers @ np.tile(np.eye(2), (answers.shape[1] // 2, 1))).T
    tolerance = _TOLERANCE_PER_ANSWER * answers.sum()
    share = yeses / (yeses + noes)
    classes = np.stack([1 - share, share])[:, None]
    plain = _ascend(answers, classes, tolerance, max_sweeps, -np.inf)
    mark = plain.trace[-1] + _CONVINCING
    # Each class starts with one subtype for the items with many yeses, and one for those with few.
    mixed = _ascend(answers, classes * classes[:, 0], tolerance, max_sweeps, mark)
    return mixed if mixed.trace[-1] > mark else None


def _ascend(
    answers: csr_array, belief: Floats, tolerance: float, max_sweeps: int, mark: float
) -> Mixture:
    """Coordinate ascent from a 2 × S × I `belief`, given up once `mark` is out of reach."""
    trace: list[float] = []
    while True:
        scores, divergence = _subtype_scores(answers, belief)
        best = scores.max(axis=1, keepdims=True)
        belief = np.exp(scores - best)
        within = belief.sum(axis=1, keepdims=True)
        classes = best + np.log(within)
        evidence = np.logaddexp(*classes)
        belief *= np.exp(classes - evidence) / within
        trace.append(float(evidence.sum()) - divergence)
        gain = trace[-1] - trace[-2] if len(trace) > 1 else np.inf
        if gain < tolerance or len(trace) >= max_sweeps or trace[-1] + _PATIENCE * gain < mark:
            return Mixture((classes[1] - classes[0])[0], tuple(trace), gain < tolerance)


def _subtype_scores(answers: csr_array, belief: Floats) -> tuple[Floats, float]:
    """2 × S × I expected log-probabilities under the rates and sizes that suit `belief`, and the
    divergence of those from their priors."""
    rows = belief.reshape(-1, belief.shape[2])
    sums = np.stack([answers.T @ row for row in rows])
    yes, no = sums[:, ::2], sums[:, 1::2]
    prior_yes = np.repeat([_WRONG, _RIGHT], belief.shape[1])[:, None]
    rates = Beta(prior_yes + yes, _RIGHT + _WRONG - prior_yes + no)
    divergence = np.sum(
        yes * rates.mean_log
        + no * rates.mean_log_rest
        - betaln(rates.yes, rates.no)
        + betaln(_RIGHT, _WRONG)
    )
    sizes = belief.sum(axis=2)
    class_shares, class_divergence = _dirichlet(sizes.sum(axis=1), 1)
    shares, share_divergence = _dirichlet(sizes, _SUBTYPE_PRIOR)
    weights = np.stack([rates.mean_log, rates.mean_log_rest], axis=2)
    scores = np.stack([answers @ row.ravel() for row in weights]).reshape(belief.shape)
    scores += (class_shares[:, None] + shares)[..., None]
    return scores, float(divergence) + class_divergence + share_divergence


def _dirichlet(counts: Floats, prior: float) -> tuple[Floats, float]:
    """Expected log shares along the last axis, and the summed divergence from the prior."""
    shape, width = counts + prior, counts.shape[-1]
    total = shape.sum(axis=-1, keepdims=True)
    mean_log: Floats = digamma(shape) - digamma(total)
    own = np.sum(counts * mean_log - gammaln(shape) + gammaln(prior))
    return mean_log, float(own + np.sum(gammaln(total) - gammaln(width * prior)))
