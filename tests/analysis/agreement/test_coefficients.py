"""Against published examples, and values computed with irrCAC 0.4.4 and statsmodels."""

import numpy as np
import pytest

from cmpa_core.analysis.agreement.coefficients import (
    crossed,
    crowd_coefficients,
    pair_coefficients,
    tally,
)
from cmpa_core.corpus.distances import NOMINAL, Distance
from cmpa_core.kinds.classes.labels import Classes
from tests.analysis.agreement.crowds import WORKED_EXAMPLE, measure, simulate_answers

CROWD = ["alpha", "fleiss_kappa", "gwet_ac1"]
ERRORS = [f"{name}_se" for name in CROWD]
# Made up, with two to four answers an item.
UNEQUAL = {
    "A": "1123312.21131.1211321113",
    "B": "11233.2121131112.1221.13",
    "C": "1.2231212.11111311.21113",
    "D": "..23.12.3.1.2..2...2.1..",
}


class Squared(Distance):
    def __init__(self, places):
        self.places = np.asarray(places) / np.ptp(places)

    def between(self, one, other):
        return (self.places[one] - self.places[other]) ** 2


@pytest.fixture
def on_a_scale(monkeypatch):
    monkeypatch.setattr(Classes, "distance", lambda _, labels, uses: Squared(labels.astype(int)))


def from_table(counts):
    """Two annotators' answers, from their contingency table."""
    cells = np.repeat(np.arange(np.size(counts)), np.ravel(counts))
    one, other = np.divmod(cells, len(counts))
    return measure({"A": "".join(map(str, one)), "B": "".join(map(str, other))})


def test_the_example_published_with_irrcac():
    overall = measure(WORKED_EXAMPLE).overall  # missing answers, and an item with only one
    assert overall[CROWD].tolist() == pytest.approx([0.74342, 0.76117, 0.77544], abs=5e-6)


def test_the_textbook_example_of_fleiss_kappa():
    counts = [
        *([0, 0, 0, 0, 14], [0, 2, 6, 4, 2], [0, 0, 3, 5, 6], [0, 3, 9, 2, 0], [2, 2, 8, 1, 1]),
        *([7, 7, 0, 0, 0], [3, 2, 6, 3, 0], [2, 5, 3, 2, 2], [6, 5, 2, 1, 0], [0, 2, 2, 3, 7]),
    ]
    raters = np.array([np.repeat([*"abcde"], item) for item in counts]).T
    overall = measure({f"r{n}": "".join(labels) for n, labels in enumerate(raters)}).overall
    assert overall["fleiss_kappa"] == pytest.approx(0.20993, abs=5e-6)


def test_the_textbook_example_of_cohens_kappa():
    assert from_table([[20, 5], [10, 15]]).overall["cohen_kappa"] == pytest.approx(0.4)


def test_unequal_numbers_of_answers_equal_irrcac():
    overall = measure(UNEQUAL).overall
    assert overall[CROWD].tolist() == pytest.approx([0.735986, 0.731628, 0.786433], abs=1e-6)
    assert overall[ERRORS].tolist() == pytest.approx([0.085547, 0.090558, 0.087732], abs=2e-5)


def test_a_class_against_the_rest_equals_irrcac():
    third = measure(UNEQUAL).by_class.set_index("class").loc["3"]
    assert third[CROWD].tolist() == pytest.approx([0.565476, 0.560658, 0.811421], abs=1e-6)
    assert third[ERRORS].tolist() == pytest.approx([0.158199, 0.172006, 0.094101], abs=5e-5)


def test_cohens_kappa_equals_statsmodels():
    found = from_table([[22, 10, 2], [6, 27, 11], [2, 5, 17]])
    sample = np.sqrt(102 / 101)  # statsmodels divides the variance by n, and we by n - 1
    for row, kappa, error in [
        (found.overall, 0.461268, 0.072721),
        (found.pairs.iloc[0], 0.461268, 0.072721),
        (found.by_class.iloc[0], 0.545455, 0.089191),
    ]:
        assert row["cohen_kappa"] == pytest.approx(kappa, abs=1e-6)
        assert row["cohen_kappa_se"] == pytest.approx(error * sample, abs=1e-6)


def test_the_kind_of_label_supplies_the_distance(on_a_scale):
    assert measure(WORKED_EXAMPLE).overall["alpha"] == pytest.approx(0.849, abs=5e-4)  # published
    overall = measure(UNEQUAL).overall  # irrCAC, with quadratic weights
    assert overall[CROWD].tolist() == pytest.approx([0.800728, 0.806022, 0.862957], abs=1e-6)
    assert overall[ERRORS].tolist() == pytest.approx([0.08841, 0.089283, 0.080065], abs=5e-5)
    pair = from_table([[22, 10, 2], [6, 27, 11], [2, 5, 17]]).overall  # statsmodels, likewise
    assert pair["cohen_kappa"] == pytest.approx(0.593220, abs=1e-6)
    assert pair["cohen_kappa_se"] == pytest.approx(0.074339 * np.sqrt(102 / 101), abs=1e-6)


def test_on_skewed_data_kappa_falls_and_ac1_does_not():
    overall = from_table([[118, 5], [2, 0]]).overall
    assert overall["cohen_kappa"] < 0 < 0.94 < overall["gwet_ac1"] < overall["agreement"]


def test_a_few_agreements_prove_little_and_many_do():
    few, many = (measure({"A": "ab" * n, "B": "ab" * n}).overall for n in (2, 200))
    assert few["alpha"] == many["alpha"] == 1
    assert few["alpha_low"] < 0.5 < 0.97 < many["alpha_low"] < 1


@pytest.mark.parametrize(
    ("items", "annotators", "shares", "skill", "at_most"),
    [
        (500, 4, [0.6, 0.3, 0.1], 0.7, 0.975),
        (30, 2, [0.5, 0.5], 0.8, 0.99),
        (30, 3, [0.5, 0.5], 0.99, 1),
        (50, 5, [0.5, 0.3, 0.2], 0, 1),
        (100, 2, [0.97, 0.03], 0.5, 1),
        (100, 10, [0.98, 0.02], 0.7, 1),
    ],
)
def test_intervals_cover_the_truth_of_simulated_crowds(items, annotators, shares, skill, at_most):
    crowds, random = 1000, np.random.default_rng(0)
    answers = simulate_answers(random, crowds * items, annotators, shares, skill)
    if annotators == 2:
        pairs = crossed(crowd.T for crowd in answers.reshape(crowds, items, 2))
        table = pair_coefficients(pairs, NOMINAL)
    else:
        given = random.random(answers.shape) < 0.7
        counts = tally(given.nonzero()[0], answers[given], np.arange(len(answers)) // items, crowds)
        table = crowd_coefficients(counts, NOMINAL)
    spread = 1 - np.sum(np.square(shares))
    truth = dict.fromkeys(["alpha", "fleiss_kappa", "cohen_kappa"], skill**2)
    truth["gwet_ac1"] = 1 - spread * (1 - skill**2) / (1 - spread / (len(shares) - 1))
    for name in table.columns.intersection(list(truth)):
        defined = table.dropna(subset=name)
        covered = (defined[f"{name}_low"] <= truth[name]) & (truth[name] <= defined[f"{name}_high"])
        print(f"{name}: {covered.mean():.1%}")
        assert 0.935 <= covered.mean() <= at_most  # 95%, less two standard errors of this check
