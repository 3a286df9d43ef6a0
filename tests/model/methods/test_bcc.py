"""Dawid-Skene (iBCC), cBCC and hcBCC, on simulated crowds and on the sets of the paper's table."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import digamma, softmax

import cmpa_core as cmpa
from benchmarks.other_models import MOST_APART, measure
from cmpa_core.kinds import KINDS

FAMILY = ["ibcc", "cbcc", "hcbcc"]
CAREFUL = 0.1 + 0.7 * np.eye(3)
SHIFTED = np.roll(0.025 + 0.925 * np.eye(3), 1, axis=1)  # they have the buttons mixed up


def crowd(matrices, items=300):
    """Everyone answers every item by their own confusion matrix. Also gives the true classes."""
    rng = np.random.default_rng(0)
    truth = rng.integers(3, size=items)
    rows = [
        (f"i{item:03}", f"w{worker:02}", "abc"[rng.choice(3, p=matrix[true])])
        for item, true in enumerate(truth)
        for worker, matrix in enumerate(matrices)
    ]
    return pd.DataFrame(rows, columns=["item", "annotator", "label"]), truth


@pytest.fixture(scope="module")
def two_groups():
    table, truth = crowd([CAREFUL] * 9 + [SHIFTED] * 4)
    return cmpa.load(table), truth


def test_ibcc_follows_the_textbook_updates():
    table, _ = crowd([CAREFUL] * 3, items=40)
    said = pd.get_dummies(table["label"]).to_numpy(float).reshape(40, 3, 3)
    belief = said.mean(axis=1)
    for _ in range(4):
        counts = 1 + 2 * np.eye(3) + np.einsum("it,ija->jta", belief, said)
        log_rates = digamma(counts) - digamma(counts.sum(axis=2, keepdims=True))
        scores = digamma(1 + belief.sum(axis=0)) + np.einsum("ija,jta->it", said, log_rates)
        belief = softmax(scores, axis=1)
    with pytest.warns(cmpa.ConvergenceWarning):
        found = cmpa.fit(cmpa.load(table), model="ibcc", max_sweeps=4)
    assert found.candidates["probability"].to_numpy() == pytest.approx(belief.ravel())


@pytest.mark.parametrize("model", FAMILY)
def test_consistent_mistakes_are_evidence_and_the_bound_rises(two_groups, model):
    corpus, truth = two_groups
    found = cmpa.fit(corpus, model=model)
    assert found.labels["label"].tolist() == ["abc"[true] for true in truth]
    assert (np.diff(found.estimate.ending.trace) > -1e-6).all()
    careful = found.abilities.query("annotator < 'w09'")
    assert careful["sensitivity"].mean() == pytest.approx(0.8, abs=0.03)
    assert careful["specificity"].mean() == pytest.approx(0.9, abs=0.02)
    assert (careful["sensitivity_low"] < careful["sensitivity_high"]).all()


@pytest.mark.parametrize("model", ["cbcc", "hcbcc"])
def test_planted_communities_are_found_and_only_cbcc_makes_members_alike(two_groups, model):
    found = cmpa.fit(two_groups[0], model=model)
    assert found.annotators.sort_values("annotator")["community"].tolist() == [1] * 9 + [2] * 4
    assert found.communities["firm"].all()
    spread = found.abilities.query("annotator < 'w09' and `class` == 'a'")["sensitivity"].std()
    assert (spread < 1e-6) == (model == "cbcc")


def test_an_answer_is_checked_without_any_of_its_annotators_say():
    table, _ = crowd([CAREFUL, CAREFUL, SHIFTED], items=60)
    estimate = cmpa.fit(cmpa.load(table), model="ibcc").estimate
    answers, fit = estimate.records.answers, estimate.posterior
    said = fit.log_confusions[answers.annotator, :, answers.kind]
    others = softmax(fit.score.reshape(-1, 3)[answers.slot] - said, axis=1)
    assert answers.right == pytest.approx(others[np.arange(len(others)), answers.kind])


@pytest.mark.parametrize("name", ["bluebird", "rte", "valence", "temp"])
def test_they_match_the_papers_table(shared_data, name):
    for row in measure(shared_data / "crowd" / name):
        assert abs(row["right"] - row["Table 1"]) <= MOST_APART


def test_dawid_skene_is_found_by_its_name(two_groups):
    summary = cmpa.fit(two_groups[0], model="dawid-skene").summary()
    assert summary["settings"]["model"] == "ibcc"
    assert "Dawid-Skene" in summary["procedure"]["name"]


@pytest.mark.parametrize("kind", sorted(set(KINDS) - {"class"}))
@pytest.mark.parametrize("call", [cmpa.fit, cmpa.evaluate])
def test_other_kinds_refuse_them(kind, call):
    corpus = cmpa.simulate(markables=30, annotators=8, label_type=kind).corpus
    with pytest.raises(cmpa.InputError, match="for classification only"):
        call(corpus, model="cbcc")


def test_an_evaluation_takes_one_in_only_when_asked(two_groups):
    usual = ["majority", "mpa", "community"]
    assert list(cmpa.evaluate(two_groups[0]).analyses) == usual
    assert list(cmpa.evaluate(two_groups[0], model="cbcc").analyses) == [*usual, "cbcc"]


def test_matrices_too_large_to_hold_are_refused():
    numbers = np.arange(3000)
    table = pd.DataFrame({"item": numbers // 3, "annotator": numbers % 300})
    corpus = cmpa.load(table.assign(label=[f"c{each // 3 % 300}" for each in numbers]))
    with pytest.raises(cmpa.InputError, match="annotators × classes × classes"):
        cmpa.fit(corpus, model="ibcc")
