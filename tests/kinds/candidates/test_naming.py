import numpy as np
import pytest

from cmpa_core import fit
from cmpa_core.kinds.candidates.community_names import name_communities
from tests.analysis.corpora import corpus_of, crowd_lines

TOP = [0.95] * 6


def names(*profiles):
    return name_communities(np.array(profiles), ["DN", "DO", "PR"], np.array([0.5, 0.4, 0.1]))


@pytest.mark.parametrize(
    ("sensitivity", "specificity", "name"),
    [
        ([0.9, 0.9, 0.9], [0.92, 0.92, 0.92], "Good annotators"),
        ([0.75, 0.75, 0.75], [0.85, 0.85, 0.85], "Average annotators"),
        ([0.55, 0.55, 0.55], [0.75, 0.75, 0.75], "Weak annotators"),
        ([0.9, 0.9, 0.3], [0.9, 0.9, 0.95], "Weak on PR"),
        ([0.95, 0.6, 0.6], [0.6, 0.95, 0.95], "Biased to DN"),
        ([0.85, 0.15, 0.15], [0.35, 0.9, 0.9], "Guessing, mostly DN"),
        ([0.99, 0.01, 0.01], [0.02, 0.99, 0.99], "Always DN"),
        ([0.33, 0.33, 0.33], [0.67, 0.67, 0.67], "Guessing"),
        ([0.05, 0.05, 0.05], [0.5, 0.5, 0.5], "Contrary"),
    ],
)
def test_a_name_follows_from_the_profile(sensitivity, specificity, name):
    assert names(TOP, sensitivity + specificity) == ["Top annotators", name]


def test_names_are_distinct():
    assert names(TOP, [0.5] * 6, [0.5] * 6)[1:] == ["Guessing", "Guessing (2)"]


def test_two_communities_of_one_name_are_told_apart_by_a_class():
    lazy, lazier = [0.95, 0.7, 0.7, 0.7, 0.95, 0.95], [0.95, 0.4, 0.6, 0.5, 0.95, 0.95]
    assert names(TOP, lazy, lazier)[1:] == ["Biased to DN", "Biased to DN, weaker on DO"]


def test_a_single_community_is_everyone():
    assert names(TOP) == ["All annotators"]


def test_a_class_that_a_community_never_met_does_not_name_it():
    top = {f"top{j}": 0.99 for j in range(8)}
    lines = crowd_lines(top | {f"fair{j}": 0.77 for j in range(8)}, items=900)
    lines += [f"x{i} {name} rare" for i in range(30) for name in top]
    found = fit(corpus_of(*lines)).communities["name"].unique().tolist()
    assert found == ["Top annotators", "Average annotators"]


@pytest.mark.parametrize(("seen", "name"), [(2, "Good annotators"), (200, "Weak on PR")])
def test_a_weakness_needs_decisions_behind_it(seen, name):
    profiles = np.array([TOP, [0.9, 0.9, 0.5, 0.92, 0.92, 0.92]])
    decisions = np.full((2, 6), 200.0)
    decisions[1, 2] = seen
    weights = np.array([0.5, 0.45, 0.05])
    assert name_communities(profiles, ["DN", "DO", "PR"], weights, decisions)[1] == name
