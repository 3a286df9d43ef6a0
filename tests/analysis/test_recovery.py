"""What was planted in a simulated crowd is found again."""

import pandas as pd
import pytest
from scipy.special import comb

from cmpa_core import fit
from cmpa_core.api.simulating import simulate

CROWDS = {"anaphora": {}, "classification": {"classes": 4, "validations": False}}


def simulated(kind, seed=0):
    simulation = simulate(markables=6000, annotators=150, seed=seed, **CROWDS[kind])
    return simulation, fit(simulation.corpus)


@pytest.fixture(scope="module", params=CROWDS)
def crowd(request):
    return simulated(request.param)


def adjusted_rand(one, other):
    table = pd.crosstab(one, other).to_numpy()
    both, rows, columns = (comb(n, 2).sum() for n in (table, table.sum(1), table.sum(0)))
    chance = rows * columns / comb(table.sum(), 2)
    return (both - chance) / ((rows + columns) / 2 - chance)


def busy_players(simulation, analysis):
    planted = simulation.annotators.set_index("annotator")[["community", "spammer"]]
    planted = planted.rename(columns={"community": "community_planted"})
    table = analysis.annotators.join(planted, on="annotator")
    return table.query("annotations >= 50")


def sensitivities(simulation, analysis):
    planted = simulation.annotators.set_index("annotator").filter(like="accuracy_")
    planted = planted.rename(columns=lambda name: name.removeprefix("accuracy_")).stack()
    return analysis.abilities.join(planted.rename("planted"), on=["annotator", "class"])


def test_planted_communities_are_recovered(crowd):
    players = busy_players(*crowd)
    assert adjusted_rand(players["community"], players["community_planted"]) > 0.85
    assert 4 <= crowd[1].communities["community"].nunique() <= 6


def test_another_seed_finds_the_same_communities(crowd):
    simulation, _ = crowd
    again = busy_players(simulation, fit(simulation.corpus, seed=1))
    assert adjusted_rand(busy_players(*crowd)["community"], again["community"]) > 0.9


def test_planted_abilities_are_recovered(crowd):
    table = sensitivities(*crowd).query("sensitivity_n >= 50")
    assert len(table) > 100
    assert (table["sensitivity"] - table["planted"]).abs().mean() < 0.05


def test_planted_spammers_are_flagged_and_nobody_else(crowd):
    players = busy_players(*crowd)
    assert players["spammer"].sum() >= 5
    assert (players["flag"] == "spammer").tolist() == players["spammer"].tolist()


def test_the_model_beats_majority_vote(crowd):
    simulation, analysis = crowd
    majority = fit(simulation.corpus, model="majority")
    assert analysis.summary()["accuracy"] > majority.summary()["accuracy"]


def test_intervals_cover_about_nine_in_ten_planted_sensitivities(crowd):
    table = sensitivities(*crowd)
    covered = table["planted"].between(table["sensitivity_low"], table["sensitivity_high"])
    assert 0.85 < covered.mean() < 0.97
