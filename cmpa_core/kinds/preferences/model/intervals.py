"""How far each score may be from what endless prompts and answers would give.

Answers to one pair go together, and so do those to one prompt. So the interval is the widest of
three: the model's own, and the cluster-robust ones (Liang and Zeger 1986) by item and by prompt.
"""

import numpy as np
from scipy.sparse import csr_array, diags_array, eye_array, hstack
from scipy.special import ndtri, stdtrit

from cmpa_core.kinds.preferences.model.bradley_terry import (
    SCORE_PRECISION,
    Strengths,
    centred,
    information,
)
from cmpa_core.kinds.preferences.model.comparisons import Comparisons
from cmpa_core.model.arrays import Floats, Ints

LEVEL = 0.95
MOST_EXACT = 1000
"""With more things, no K × K table is made, and variances are estimated from random draws."""
_DRAWS, _AT_ONCE = 192, 16  # an error of 5% in an interval's width
_MOST_STEPS = 500


def reach(data: Comparisons, fit: Strengths) -> Floats:
    """(K,) half the width of each score's interval."""
    prior = np.sqrt(SCORE_PRECISION) * eye_array(data.n_things)
    model = hstack([data.design.T @ diags_array(np.sqrt(fit.curvature)), prior], format="csr")
    sources = [model, *(_by_cluster(data, each, fit.slope) for each in (data.item, data.prompt))]
    own, by_item, by_prompt = _errors(information(data, fit.curvature), sources, data.groups)
    met = csr_array((np.ones(len(data.prompt)), (np.arange(len(data.prompt)), data.prompt)))
    prompts = np.diff(csr_array(abs(data.design).T @ met).indptr)
    freedom, tail = (prompts - 1).clip(1), (1 + LEVEL) / 2
    few_prompts = stdtrit(freedom, tail) * np.sqrt(prompts / freedom) * (prompts > 1)
    return np.asarray(np.maximum(ndtri(tail) * np.maximum(own, by_item), few_prompts * by_prompt))


def _by_cluster(data: Comparisons, cluster: Ints, slope: Floats) -> csr_array:
    """K × clusters, how each pulls at each score."""
    return csr_array(data.design.T @ csr_array((slope, (np.arange(len(slope)), cluster))))


def _errors(precision: csr_array, sources: list[csr_array], groups: Ints) -> list[Floats]:
    """The standard errors of the centred scores, if each column of a source is independent."""
    if len(groups) <= MOST_EXACT:
        inverse = centred(np.linalg.inv(precision.toarray()), groups)
        variances = [
            np.sum(inverse @ (each @ each.T).toarray() * inverse, axis=1) for each in sources
        ]
        return [np.sqrt(each.clip(0)) for each in variances]
    rng, errors = np.random.default_rng(0), []
    for source in sources:
        squares = np.zeros(len(groups))
        for _ in range(_DRAWS // _AT_ONCE):
            pulls = source @ rng.choice([-1.0, 1.0], (source.shape[1], _AT_ONCE))
            squares += np.sum(centred(_solve(precision, pulls), groups) ** 2, axis=1)
        errors.append(np.sqrt(squares / _DRAWS))
    return errors


def _solve(matrix: csr_array, targets: Floats) -> Floats:
    """Conjugate gradients on many columns at once, which SciPy's cannot do."""
    diagonal, found, rest = matrix.diagonal()[:, None], np.zeros_like(targets), targets.copy()
    direction = rest / diagonal
    size = start = np.sum(rest * direction, axis=0)
    for _ in range(_MOST_STEPS):
        if (size <= 1e-6 * start).all():
            break
        pushed = matrix @ direction
        length = size / np.sum(direction * pushed, axis=0).clip(1e-300)
        found += length * direction
        rest -= length * pushed
        size, before = np.sum(rest**2 / diagonal, axis=0), size
        direction = rest / diagonal + size / before.clip(1e-300) * direction
    return found
