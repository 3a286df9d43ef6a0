from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import cmpa_core as cmpa
from cmpa_core.evaluation import calibration
from cmpa_core.evaluation.gold import comparisons, interval, rows_of
from cmpa_core.evaluation.measures import Measures
from cmpa_core.kinds.anaphora.evaluation import chain_scores

GOLD = ["DN", "DO(m0)", "DO(m1)", "DN", "DO(m3)", "PR", "DO(m0 m3)"]


def unanimous(answers, gold):
    """Three annotators who all give these labels to m0, m1, ..."""
    rows = [(f"m{at}", name, label) for at, label in enumerate(answers) for name in "abc"]
    key = pd.DataFrame({"markable": [f"m{at}" for at in range(len(gold))], "label": gold})
    return cmpa.load(pd.DataFrame(rows, columns=["markable", "annotator", "label"]), gold=key)


def f1_of(corpus):
    table = chain_scores(cmpa.fit(corpus, model="majority")).query("singletons")
    return table.set_index("metric")["f1"]


def test_a_class_is_hit_only_by_the_whole_label():
    answers = ["DN", "DO(m0)", "DO(m0)", "DN", "DN", "NR", "DO(m3 m0)"]
    evaluation = cmpa.evaluate(unanimous(answers, GOLD))
    assert list(evaluation.accuracy["right"]) == [4, 4, 4]
    classes = rows_of(evaluation.classes, "mpa").set_index("class")
    expected = [[2 / 3, 1, 0.8], [2 / 3, 0.5, 4 / 7], [0, np.nan, 0], [np.nan, 0, 0]]
    np.testing.assert_allclose(classes[["precision", "recall", "f1"]], expected)
    wrong = rows_of(evaluation.confusions, "mpa").query("not right")
    assert list(wrong["gold_class"] + wrong["class"]) == ["DODN", "DODO", "PRNR"]
    chains = rows_of(evaluation.chains, "mpa").query("singletons").set_index("metric")
    assert list(chains.loc["muc", ["recall", "precision"]]) == pytest.approx([2 / 3, 1])
    assert chains.loc["non_referring", "f1"] == 1


def test_the_members_of_a_split_antecedent_are_not_coreference():
    assert (f1_of(unanimous([*GOLD[:-1], "DN"], GOLD)) == 1).all()
    assert f1_of(unanimous([*GOLD[:-1], "DO(m0)"], GOLD))["muc"] == pytest.approx(6 / 7)


def test_right_links_through_markables_without_gold_cost_nothing():
    answers = ["DN", "DO(m0)", "DO(m1)", "DO(m2)"]
    assert (f1_of(unanimous(answers, ["DN", "", "DO(m1)", "DO(m2)"])) == 1).all()


def test_chains_that_the_gold_names_outrank_its_links():
    corpus = unanimous(["DN", "DO(m0)", "DN", "DO(m2)"], ["DN", "DO(m0)", "DN", "DO(m2)"])
    named = replace(corpus, gold=corpus.gold.assign(chain=["x", "x", "x", ""]))
    assert f1_of(named)["muc"] == pytest.approx(0.8)


def test_the_interval_is_that_of_resampling_the_markables():
    hits = np.arange(400) < 340
    resampled = stats.bootstrap((hits,), np.mean, method="percentile", rng=1).confidence_interval
    assert interval(hits) == pytest.approx(tuple(resampled), abs=0.003)
    assert interval(np.ones(5, bool)) == pytest.approx(stats.binomtest(5, 5).proportion_ci())


def test_models_are_compared_where_only_one_is_right():
    place = np.arange(100)
    pair = comparisons({"a": place < 90, "b": (place >= 12) & (place < 93)}).iloc[0]
    assert (pair["model"], pair["wins"], pair["losses"]) == ("a", 12, 3)
    assert pair["p_value"] == pytest.approx(stats.binomtest(3, 15).pvalue)


def test_the_real_documents(real_corpus, real_analysis):
    evaluation = cmpa.evaluate(real_corpus)
    accuracy = evaluation.accuracy.set_index("model")["accuracy"]
    assert accuracy["community"] == real_analysis.summary()["accuracy"]
    assert evaluation.finding("comparison", "community").code == "model_better"
    assert evaluation.finding("comparison", "majority").code == "model_worse"
    conll = evaluation.chains.query("metric == 'conll' and model == 'majority'")["f1"]
    assert list(conll) == pytest.approx([0.823, 0.721], abs=0.001)
    differing = evaluation.differences
    gained = (differing["community"] == differing["gold"]).sum()
    lost = (differing["majority"] == differing["gold"]).sum()
    by_lot = evaluation.analyses["majority"].summary()["accuracy"]
    assert (gained - lost) / 914 == pytest.approx(accuracy["community"] - by_lot)
    assert (by_lot, accuracy["majority"]) == pytest.approx((0.8545, 0.8516), abs=1e-4)


def test_calibration_error_weighs_each_band_by_its_size():
    answers = ["aaa"] * 6 + ["aab"] * 4
    rows = [(f"m{at}", n, label) for at, row in enumerate(answers) for n, label in enumerate(row)]
    gold = pd.DataFrame({"markable": [f"m{at}" for at in range(10)], "label": list("aaabbbaaaa")})
    corpus = cmpa.load(pd.DataFrame(rows, columns=["markable", "annotator", "label"]), gold=gold)
    table = calibration.calibration(cmpa.fit(corpus, model="majority")).set_index("kind")
    assert list(table.index) == ["probability", "confidence"]
    assert table.loc["probability", "error"] == pytest.approx(0.6 * 0.5 + 0.4 / 3)
    assert table.loc["probability", "brier"] == pytest.approx((3 + 4 / 9) / 10)


def test_calibration_carries_over_to_labels_whose_gold_it_never_saw(shared_data):
    whole = cmpa.load(shared_data / "crowd" / "SP")
    analysis = cmpa.fit(replace(whole, gold=whole.gold.iloc[::5]), model="mpa", preset="paper")
    rows = analysis.labels.assign(calibrated=calibration.calibrated(analysis))
    rows = rows.merge(whole.gold.drop(whole.gold.index[::5]), on="item")
    right = rows["label_x"] == rows["label_y"]
    assert rows["probability"].mean() - right.mean() > 0.04
    assert rows["calibrated"].mean() == pytest.approx(right.mean(), abs=0.015)


def test_a_markables_own_gold_does_not_touch_its_calibrated_confidence():
    corpus = cmpa.simulate(markables=80, annotators=9, annotations_per_markable=3, classes=2).corpus
    other = corpus.gold.assign(label=corpus.gold["label"].mask(corpus.gold.index == 7, "other"))
    before, after = (
        calibration.calibrated(cmpa.fit(replace(corpus, gold=gold), model="majority"))
        for gold in (corpus.gold, other)
    )
    assert before[7] == after[7]
    assert (before != after).mean() > 0.8


def test_reliability_joins_thin_bands_and_loses_no_label(real_analysis):
    bands = calibration.reliability(real_analysis)
    assert bands["markables"].min() >= 20
    assert list(bands.groupby("kind")["markables"].sum()) == [914] * 3
    assert bands["confidence"].between(bands["low"], bands["high"]).all()


@pytest.mark.parametrize("truth", "ab")
def test_a_tied_vote_earns_its_share_whichever_label_is_first(truth):
    answers = ["ab", "abc", "aabbc", "cd", truth * 2, "ab"]
    rows = [(f"m{at}", n, label) for at, row in enumerate(answers) for n, label in enumerate(row)]
    gold = pd.DataFrame({"markable": [f"m{at}" for at in range(6)], "label": truth})
    corpus = cmpa.load(pd.DataFrame(rows, columns=["markable", "annotator", "label"]), gold=gold)
    analysis = cmpa.fit(corpus, model="majority")
    measures = Measures()
    credit = measures.marks(analysis).ravel()
    assert credit == pytest.approx([1 / 2, 1 / 3, 1 / 2, 0, 1, 1 / 2])
    assert measures.accuracy(analysis)["accuracy"].item() == pytest.approx(17 / 36)
    recall = measures.class_scores(analysis).set_index("class")["recall"]
    assert recall[truth] == pytest.approx(17 / 36)
    pair = comparisons({"a": np.ones(6, bool), "b": credit}).iloc[0]
    assert (pair["wins"], pair["losses"]) == (3, 0)


def test_each_finding_has_the_code_of_its_outcome():
    def codes(corpus, *topics):
        evaluation = cmpa.evaluate(corpus)
        return [evaluation.finding(topic, "majority").code for topic in topics]

    topics = "headline", "comparison", "weakest_class", "commonest_mistake", "correction"
    perfect = ["accuracy", "models_level", "every_class_right", "no_mistake"]
    assert codes(unanimous("abab", list("abab")), *topics) == [
        *perfect,
        "too_little_gold_to_calibrate",
    ]
    half_wrong = unanimous("ab" * 40, list("abba" * 20))
    assert codes(half_wrong, *topics[2:], "confidence", "differences") == [
        *("weakest_class", "commonest_mistake", "calibration_helps", "too_sure", "models_agree")
    ]
    assert codes(replace(half_wrong, gold=half_wrong.gold[:0]), "headline") == ["no_gold"]
