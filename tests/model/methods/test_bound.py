import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.special import log_expit, roots_hermitenorm

from cmpa_core import Settings
from cmpa_core.core.progress import silent
from cmpa_core.kinds.classes.model.fit import fit_classes
from cmpa_core.model.driver import fit_model
from cmpa_core.model.inference.ascent import ascend
from cmpa_core.model.inference.distributions import Normal
from cmpa_core.model.inference.truth import shared_prevalence, truth_from_probability
from cmpa_core.model.methods.community_level import TRUNCATION, WIDE_PRIORS
from cmpa_core.model.methods.mpa import UnpooledCrowd
from cmpa_core.model.methods.published import PublishedCrowd
from cmpa_core.model.methods.structured import Conditionals, StructuredCrowd, Tilted
from tests.model.random_decisions import random_classification, random_decisions

corpora = st.builds(
    random_decisions,
    seed=st.integers(0, 10_000),
    items=st.sampled_from([1, 3, 20, 400]),
    annotators=st.integers(1, 25),
    classes=st.sampled_from([1, 2, 4, 22]),
)


def unpooled(counts, rng):
    return UnpooledCrowd.slightly_able(len(counts.hit), counts.hit.shape[1] // 2)


def published(counts, rng):
    return PublishedCrowd.start(rng.uniform(0.01, 0.99, counts.hit.shape), rng)


def structured(counts, rng):
    memberships = rng.dirichlet(np.ones(rng.integers(TRUNCATION) + 1), len(counts.hit))
    parents = np.zeros(memberships.shape[1], int)
    return StructuredCrowd.start(counts, WIDE_PRIORS).regrouped(parents, memberships.T)


@pytest.mark.parametrize("start", [unpooled, published, structured])
@given(decisions=corpora, seed=st.integers(0, 100))
def test_the_bound_never_falls(start, decisions, seed):
    truth = truth_from_probability(decisions, decisions.shares)
    crowd = start(truth.counts, np.random.default_rng(seed))
    trace = ascend(decisions, crowd, truth.prevalence, tolerance=0, max_sweeps=25).trace
    assert np.diff(trace).min() > -1e-8
    assert trace[-1] < 0


@given(
    seed=st.integers(0, 10_000),
    items=st.sampled_from([1, 3, 200]),
    annotators=st.integers(1, 12),
    classes=st.sampled_from([2, 3, 6]),
)
def test_the_bound_never_falls_with_every_class_a_candidate(seed, items, annotators, classes):
    decisions = random_classification(seed, items, annotators, classes)
    fit = fit_model(decisions, Settings())
    assert np.diff(fit.trace).min() > -1e-8
    fit = fit_classes(decisions, Settings(), silent)
    assert fit.converged
    assert_allclose(fit.confidence.reshape(items, classes).sum(axis=1), 1)
    assert_allclose(fit.probability.reshape(items, classes).sum(axis=1), 1)


@given(true=st.lists(st.floats(0, 1000), min_size=2, max_size=8), seed=st.integers(0, 100))
def test_shared_prevalences_are_the_best_that_add_up_to_1(true, seed):
    true = np.array(true)
    prevalence, bound = shared_prevalence(true, 1000 - true)
    shares = np.exp(prevalence.mean_log)
    assert shares.sum() == pytest.approx(1)
    near = 0.99 * shares + 0.01 * np.random.default_rng(seed).dirichlet(np.ones(len(true)))
    assert (true + 1) @ np.log(near) + (1000 - true) @ np.log1p(-near) < bound + 1e-8


def test_the_default_reaches_a_higher_bound_than_the_published_recipe():
    decisions = random_decisions(0, items=400, annotators=20)
    default = fit_model(decisions, Settings())
    paper = fit_model(decisions, Settings(preset="paper"))
    assert default.trace[-1] > paper.trace[-1]


@given(mean=st.floats(-8, 8), variance=st.floats(0.001, 4), tilt=st.floats(0, 1))
def test_any_tilt_bounds_the_cost_of_a_miss(mean, variance, tilt):
    points, weights = roots_hermitenorm(80)
    exact = -log_expit(-mean - np.sqrt(variance) * points) @ weights / weights.sum()
    bound = Tilted.at(Normal(np.array([mean]), np.array([variance])), np.array([tilt]))
    assert bound.miss_cost[0] >= exact - 1e-9
    assert 0 <= bound.tilt[0] <= 1


def test_abilities_that_ignore_the_community_have_the_published_divergence():
    rng = np.random.default_rng(0)
    paper = PublishedCrowd.start(rng.uniform(0.1, 0.9, (6, 4)), rng)
    logits = Normal(paper.abilities.mean, rng.uniform(0.1, 2, (6, 4)))
    paper = PublishedCrowd(logits, paper.memberships, paper.communities)
    mean, variance = (np.tile(part.T, (TRUNCATION, 1, 1)) for part in logits)
    alike = Conditionals(mean, variance, lean=np.zeros_like(mean))
    tilted = Tilted.at(Normal(mean, variance), np.full_like(mean, 0.5))
    crowd = StructuredCrowd(alike, tilted, paper.memberships.T, paper.communities)
    assert crowd.divergence() == pytest.approx(paper.divergence(), abs=1e-9)
