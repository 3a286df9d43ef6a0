"""The fast code against the paper's equations, written out decision by decision."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import logit

from cmpa_core.model.data.decisions import FEW_CLASSES
from cmpa_core.model.inference.ascent import ascend
from cmpa_core.model.inference.distributions import Beta
from cmpa_core.model.methods.published import PublishedCrowd
from tests.model.literal import Literal, spell_out
from tests.model.random_decisions import random_decisions


@pytest.mark.parametrize(("seed", "classes"), [(0, 1), (1, 4), (2, FEW_CLASSES + 1)])
def test_every_parameter_and_the_bound_agree_with_the_literal_equations(seed, classes):
    decisions = random_decisions(seed, classes=classes)
    candidates, votes = decisions.candidates, decisions.votes
    rng = np.random.default_rng(seed)
    abilities = rng.uniform(0.3, 0.95, (votes.n_annotators, 2 * classes))
    start = PublishedCrowd.start(abilities, rng)
    rows = zip(votes.annotator, votes.candidate, votes.validation, votes.agree, strict=True)
    means = logit(abilities).reshape(-1, 2, classes)
    slow = Literal(spell_out(candidates.item, rows), candidates.kind, means, start.memberships)
    bounds = []
    for _ in range(4):
        slow.sweep()
        bounds.append(slow.bound())

    uniform = Beta(np.ones(classes), np.ones(classes))
    fast = ascend(decisions, start, uniform, tolerance=0, max_sweeps=4)

    crowd, communities = fast.crowd, fast.crowd.communities
    pairs = {
        "1": (fast.truth.prevalence.yes, slow.lam),
        "2": (fast.truth.prevalence.no, slow.eta),
        "3 to 6": (fast.truth.probability, slow.phi),
        "7, 9": (crowd.abilities.variance, slow.var),
        "8, 10": (crowd.abilities.mean, slow.mean),
        "11": (crowd.memberships, slow.kappa),
        "12, 16": (communities.centres.variance, slow.tau_var),
        "13, 17": (communities.centres.mean, slow.tau_mu),
        "14, 18": (communities.precisions.shape, slow.sigma_a),
        "15, 19": (communities.precisions.rate, slow.sigma_b),
        "20": (communities.sizes.sticks.yes, slow.f),
        "21": (communities.sizes.sticks.no, slow.g),
        "22": (communities.sizes.scale.shape, slow.b_a),
        "23": (communities.sizes.scale.rate, slow.b_b),
        "the bound": (fast.trace, bounds),
    }
    for equations, (ours, theirs) in pairs.items():
        assert_allclose(np.ravel(ours), np.ravel(theirs), 1e-9, 1e-12, err_msg=equations)
