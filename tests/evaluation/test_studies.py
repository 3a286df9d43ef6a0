from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import cmpa_core as cmpa
from cmpa_core.evaluation import prediction
from cmpa_core.evaluation.refitting import used_judgments
from cmpa_core.evaluation.result import STUDIES
from cmpa_core.evaluation.stability import adjusted_rand


def crowd(rows):
    return cmpa.load(pd.DataFrame(rows, columns=["item", "annotator", "label"]))


@pytest.fixture(scope="module")
def evaluation():
    made = cmpa.simulate(
        markables=120, annotators=14, annotations_per_markable=5, validations=False
    )
    return cmpa.evaluate(made.corpus)


def test_sparsity_is_the_fit_with_that_workload(evaluation):
    done = []
    table = evaluation.study("sparsity", progress=lambda _, share: done.append(share))
    assert list(table.query("model == 'community'")["max_workload"].dropna()) == [5, 10, 20, 40]
    row = table.query("model == 'mpa' and max_workload == 5").iloc[0]
    capped = cmpa.fit(evaluation.corpus, model="mpa", max_workload=5)
    assert row["accuracy"] == capped.summary()["accuracy"]
    assert {"conll", "conll_no_singletons", "f1_DO"} <= set(table)
    assert done == sorted(done) and done[-1] == 1
    again = evaluation.study("sparsity", progress=lambda *_: pytest.fail("it ran again"))
    assert again.equals(table) and again is not table


def test_more_judgments_give_better_labels(evaluation):
    own = evaluation.study("subsampling").query("model == 'community'")
    assert list(own["judgments"]) == [1, 2, 3, 4, 5]
    assert own["accuracy"].iloc[0] < own["accuracy"].iloc[-1] - 0.1
    assert own["accuracy"].iloc[-1] == evaluation.analyses["community"].summary()["accuracy"]


def test_held_out_answers_reward_knowing_the_annotators():
    truth = np.random.default_rng(0).choice(["x", "y"], 150)
    honest = [(item, name, label) for item, label in enumerate(truth) for name in "abcd"]
    evaluation = cmpa.evaluate(crowd(honest + [(item, "lazy", "x") for item in range(150)]))
    table = evaluation.study("held_out").set_index("model")
    assert list(table["annotations"]) == [750] * 3
    assert table.loc["majority", "predicted"] == pytest.approx(1 - (truth == "y").mean() / 5)
    assert table.loc["community", "predicted"] > 0.99
    assert table.loc["community", "brier"] < table.loc["majority", "brier"]
    assert evaluation.finding("held_out", "community").code == "model_predicts_better"


def test_random_answers_cannot_be_guessed_even_when_repeated():
    rng = np.random.default_rng(0)
    rows = [(item, name, rng.choice(["x", "y"])) for item in range(250) for name in "abc"]
    table = cmpa.evaluate(crowd(rows * 2), repeats="all", max_sweeps=30).study("held_out")
    assert table["predicted"].between(0.42, 0.58).all()


def test_a_fold_leaves_every_markable_an_annotation(real_analysis):
    judgments = used_judgments(real_analysis, real_analysis.corpus).judgments
    judgments["fold"] = prediction.deal_folds(judgments, np.random.default_rng(0))
    assert judgments.groupby(["item", "annotator"])["fold"].nunique().max() == 1
    annotations = judgments.query("mode == 'annotation'")
    for fold in range(10):
        assert annotations.query(f"fold != {fold}")["item"].nunique() == len(real_analysis.labels)


def test_seeds_start_with_the_fits_own(evaluation):
    table = evaluation.study("seeds")
    assert list(table["seed"]) == [0, 1, 2, 3, 4]
    others = [cmpa.fit(evaluation.corpus, seed=seed).labels["label"] for seed in range(1, 5)]
    own = evaluation.analyses["community"].labels["label"]
    assert table["label_agreement"][0] == pytest.approx(np.mean([own == each for each in others]))


def test_the_adjusted_rand_index():
    assert adjusted_rand(np.array([0, 0, 1, 2]), np.array([5, 5, 3, 3])) == pytest.approx(4 / 7)
    assert adjusted_rand(np.array([0, 1, 0, 1]), np.array([0, 0, 1, 1])) == pytest.approx(-0.5)
    assert adjusted_rand(np.zeros(3), np.ones(3)) == 1


def test_without_gold_a_study_finds_the_same_labels(evaluation):
    bare = cmpa.evaluate(replace(evaluation.corpus, gold=evaluation.corpus.gold.iloc[:0]))
    assert bare.accuracy.empty and bare.chains.empty and bare.calibrated.empty
    table = bare.study("sparsity")
    assert "accuracy" not in table
    assert table["agreement"].equals(evaluation.study("sparsity")["agreement"])


def test_one_judgment_leaves_nothing_to_test():
    evaluation = cmpa.evaluate(crowd([("i", "a", "x")]))
    said = {name: evaluation.finding(name, "community").code for name in STUDIES}
    assert said["subsampling"] == said["held_out"] == said["support"] == "nothing_to_hide"
    assert said["seeds"] == "communities_not_compared"
    with pytest.raises(cmpa.InputError, match="not a study"):
        evaluation.study("luck")


def test_a_model_is_not_credited_with_anothers_win_over_majority_vote():
    rows = [("majority", 0.8, np.nan), ("mpa", 0.9, 0.001), ("community", 0.7, 0.001)]
    table = pd.DataFrame(rows, columns=["model", "predicted", "p_value"])
    assert prediction.against_votes(table, "mpa").code == "model_predicts_better"
    assert prediction.against_votes(table, "community").code == "votes_predict_better"
