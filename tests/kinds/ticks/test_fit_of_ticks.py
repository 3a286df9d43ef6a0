"""Labels, flags, agreement and scores for answers with several ticks."""

import json
from itertools import permutations

import numpy as np
import pandas as pd
import pytest

import cmpa_core as cmpa
from cmpa_core.exports.label_tables import soft_label_rows
from cmpa_core.kinds.ticks.evaluation import OptionMeasures
from cmpa_core.kinds.ticks.labels import Masi
from cmpa_core.kinds.ticks.options import option_split_chance

OPTIONS = np.array([*"abcd"])


def corpus_of(ticks, gold=None, **more):
    """From annotator: a table of items × options, in order of time."""
    rows = [
        (f"{item:03}", who, OPTIONS[row].tolist(), pd.Timestamp("2024") + pd.Timedelta(hours=item))
        for who, table in ticks.items()
        for item, row in enumerate(table)
    ]
    if gold is not None:
        more["gold"] = sets_table(gold)
    table = pd.DataFrame(rows, columns=["item", "annotator", "label", "time"])
    return cmpa.load(table, label_type="multi", **more)


def sets_table(truth):
    rows = [(f"{item:03}", OPTIONS[row].tolist()) for item, row in enumerate(truth)]
    return pd.DataFrame(rows, columns=["item", "label"])


def honest(truth, people, rng, hits=0.85, slips=0.04):
    rates = np.where(truth, hits, slips)
    return {f"honest{n}": rng.random(truth.shape) < rates for n in range(people)}


@pytest.fixture(scope="module")
def planted():
    rng = np.random.default_rng(0)
    truth = rng.random((120, 4)) < 0.3
    noise = rng.random(truth.shape) < 0.3
    crowd = honest(truth, 14, rng) | {
        "ticks_everything": np.ones_like(truth),
        "ticks_nothing": np.zeros_like(truth),
        "same_option": np.tile(OPTIONS == "b", (120, 1)),
        "random": rng.random(truth.shape) < 0.4,
        "contrary": ~truth & (rng.random(truth.shape) < 0.6),
        "went_bad": np.vstack([truth[:60], noise[60:]]),
        "sparing": truth & (rng.random(truth.shape) < 0.45),
        "generous": truth | noise,
    }
    return truth, cmpa.fit(corpus_of(crowd, truth))


def test_each_kind_of_spammer_is_named_and_no_honest_habit_is(planted):
    people = planted[1].annotators
    spammers = people[people["flag"] == "spammer"]
    assert len(spammers) == 6
    assert spammers["kind"].tolist() == spammers["annotator"].tolist()
    assert "ticked “b” on 100% of 120 items" in spammers.set_index("kind")["reason"]["same_option"]


def test_candidates_are_options_and_labels_their_sets(planted):
    truth, analysis = planted
    table = analysis.candidates
    assert table["label"].tolist() == [*OPTIONS] * 120
    chosen = table["probability"].to_numpy().reshape(-1, 4) > 0.5
    assert analysis.labels["label"].map(json.loads).tolist() == sets_table(chosen)["label"].tolist()
    assert analysis.summary()["accuracy"] == pytest.approx((chosen == truth).mean())
    assert (chosen == truth).mean() > 0.99
    assert not analysis.summary()["warnings"]
    assert analysis.summary()["contested"] < 0.03 * 120  # none is planted
    sparing = analysis.abilities.query("annotator == 'sparing'")
    assert sparing["sensitivity"].max() < 0.7 < 0.9 < sparing["specificity"].min()


def test_a_habit_on_a_batch_of_one_set_proves_nothing():
    rng = np.random.default_rng(1)
    truth = np.vstack([np.tile(OPTIONS == "a", (40, 1)), rng.random((80, 4)) < 0.3])
    analysis = cmpa.fit(corpus_of(honest(truth, 20, rng) | {"steady": truth[:40]}))
    assert analysis.estimate._ticking.record.narrow.tolist() == [False] * 20 + [True]
    assert analysis.annotators["flag"].iloc[-1] == "too_little_data"


@pytest.mark.parametrize("model", ["majority", "mpa", "community"])
def test_nothing_ticked_wins_and_a_set_that_nobody_gave_can(model):
    rng = np.random.default_rng(2)
    crowd = honest(rng.random((40, 4)) < 0.4, 4, rng)
    for n, table in enumerate(crowd.values()):
        table[0], table[1] = (n == 0) & (OPTIONS == "a"), np.arange(4) != n
    labels = cmpa.fit(corpus_of(crowd), model=model).labels["label"]
    assert labels[:2].tolist() == ["[]", '["a", "b", "c", "d"]']


def test_controls_and_verdicts_are_sets():
    rng = np.random.default_rng(3)
    truth = np.tile([True, False, True, False], (30, 1)) ^ (rng.random((30, 4)) < 0.2)
    controls = pd.DataFrame({"item": ["000", "001"], "label": ["[]", "[D] [b]"]})
    analysis = cmpa.fit(corpus_of(honest(truth, 4, rng), controls=controls))
    assert analysis.labels["label"][:2].tolist() == ["[]", '["b", "d"]']
    verdict = cmpa.Verdict(document="", markable="002", kind="choose", labels=["[d] [a]"])
    curation = cmpa.Curation(analysis, [verdict])
    assert curation.labels["label"][2] == '["a", "d"]'
    weights = soft_label_rows(curation).query("markable == '002'").set_index("label")["weight"]
    assert weights.to_dict() == {"a": 1, "b": 0, "c": 0, "d": 1}


def test_a_split_is_told_from_an_option_that_is_often_overlooked():
    rng = np.random.default_rng(4)
    rate = np.repeat([0.02, 0.65], [700, 300])
    yes = rng.binomial(12, rate).astype(float)
    assert (option_split_chance(yes, 12 - yes) > 0.5).sum() < 10
    yes = rng.binomial(12, np.repeat([0.02, 0.95, 0.5], [600, 300, 100])).astype(float)
    split = option_split_chance(yes, 12 - yes) > 0.5
    assert split[900:].mean() > 0.8 and split[:900].mean() < 0.02


def masi(one, other):
    if one == other:
        return 0
    nesting = 2 / 3 if one < other or other < one else 1 / 3
    return 1 - nesting * len(one & other) / len(one | other)


def alpha(items, distance):
    within = sum(distance(*pair) / (len(i) - 1) for i in items for pair in permutations(i, 2))
    answers = [answer for item in items for answer in item]
    return 1 - within * (len(answers) - 1) / sum(distance(*p) for p in permutations(answers, 2))


@pytest.mark.parametrize("people", [2, 3])
def test_alpha_matches_its_definition_for_sets_and_by_option(people):
    rng = np.random.default_rng(5)
    crowd = honest(rng.random((25, 4)) < 0.3, people, rng)
    found = cmpa.agreement(corpus_of(crowd))
    items = [[{*OPTIONS[table[item]]} for table in crowd.values()] for item in range(25)]
    assert found.overall["alpha"] == pytest.approx(alpha(items, masi))
    by_option = [alpha(items, lambda x, y, o=o: (o in x) != (o in y)) for o in OPTIONS]
    assert found.by_class["alpha"].tolist() == pytest.approx(by_option)


def test_the_distance_is_the_same_for_many_sets_as_for_few():
    rng = np.random.default_rng(6)
    ticked, weight = rng.random((100, 9)) < 0.3, rng.random(100)
    sets, group = [{*np.flatnonzero(row)} for row in ticked], np.arange(100) // 90
    expected = [
        sum(weight[j] * masi(sets[i], sets[j]) for j in np.flatnonzero(group == group[i]))
        for i in range(100)
    ]
    assert Masi(ticked).totals(group, np.arange(100), weight) == pytest.approx(expected)


def test_the_evaluation_scores_a_simulated_crowd_by_option():
    made = cmpa.simulate(
        markables=150, annotators=20, annotations_per_markable=4, label_type="multi"
    )
    evaluation = cmpa.evaluate(made.corpus)
    accuracy = evaluation.accuracy.set_index("model")["accuracy"]
    assert accuracy["community"] > accuracy["majority"] > 0.9
    assert evaluation.classes["class"].nunique() == 6
    mistakes = evaluation.confusions.query("model == 'community' and not right")["markables"].sum()
    assert mistakes == round((1 - accuracy["community"]) * 150 * 6)
    assert evaluation.study("support").set_index("model")["ratio"]["community"] < 1


def test_a_project_remembers_that_its_labels_are_ticks(tmp_path):
    first, second = tmp_path / "first.csv", tmp_path / "second.csv"
    first.write_text("item,annotator,label\n1,ann,a;b\n1,bob,b;a\n2,ann,\n")
    second.write_text("item,annotator,label\n1,ann,b;a\n2,bob,\n3,ann,c;a\n")
    cmpa.Workspace(tmp_path / "projects").create("pets", first, separator=";").update(second)
    project = cmpa.Workspace(tmp_path / "projects").open("pets")
    assert len(project.corpus().judgments) == 5
    assert project.curation().labels["label"].tolist() == ['["a", "b"]', "[]", '["a", "c"]']
    again = cmpa.Workspace(tmp_path / "projects").open("pets").curation().analysis
    assert len(again.candidates) == 9


def test_medical_relations_reach_crowdtruths_accuracy(shared_data):
    folder = shared_data / "medical-relations"
    found = cmpa.fit(cmpa.load(folder / "labels.csv", label_type="multi")).candidates
    experts = pd.read_csv(folder / "expert-options.csv", dtype={"task": str})
    both = experts.merge(found, left_on=["task", "option"], right_on=["markable", "label"])
    right = (both["probability"] > 0.5) == both["right"]
    assert right.groupby(both["option"]).mean().mean() >= 0.936


def test_mpa_warns_where_each_person_gave_few_answers():
    rng = np.random.default_rng(0)
    truth = rng.random((60, 4)) < 0.3
    rows = [
        (item, f"{who}{item // 5}", OPTIONS[ticks].tolist())
        for who, table in honest(truth, 4, rng).items()
        for item, ticks in enumerate(table)
    ]
    sparse = cmpa.load(pd.DataFrame(rows, columns=["item", "worker", "label"]), label_type="multi")
    (warning,) = cmpa.fit(sparse, model="mpa").findings
    assert warning.code == "few_answers_each"
    assert "at most 5." in warning.text and "--model community" in warning.remedy
    assert not cmpa.fit(sparse).summary()["warnings"]
    assert not cmpa.fit(corpus_of(honest(truth, 4, rng)), model="mpa").summary()["warnings"]


def test_right_counts_whole_sets_although_accuracy_is_by_option():
    given = np.tile(np.eye(4, dtype=bool), (2, 1))
    gold = given.copy()
    gold[:3, 3] = True
    row = (
        OptionMeasures()
        .accuracy(cmpa.fit(corpus_of(dict.fromkeys("xyz", given), gold), model="majority"))
        .iloc[0]
    )
    assert (row["right"], row["accuracy"]) == (5, 29 / 32)
