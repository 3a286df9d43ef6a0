"""Known answers: how they reach a fit, and that no score counts them."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import cmpa_core as cmpa
from cmpa_core import evaluate
from cmpa_core.api.simulating import simulate
from cmpa_core.evaluation.gold import same_labels
from cmpa_core.exports.label_tables import soft_label_rows
from cmpa_core.kinds.anaphora.evaluation import chain_scores
from cmpa_core.review.queue import Filters, review_queue
from cmpa_core.review.what_if import WhatIf

MODELS = ["community", "mpa", "majority"]


def crowd(*answers):
    rows = [(f"i{n}", f"w{w}", a) for n, row in enumerate(answers) for w, a in enumerate(row)]
    return pd.DataFrame(rows, columns=["item", "annotator", "label"])


@pytest.mark.parametrize("preset", ["paper", cmpa.Settings().preset])
@pytest.mark.parametrize("label", ["b", "c", "a new class"])
def test_a_control_is_a_known_candidate_whoever_gave_its_label(preset, label):
    corpus = cmpa.load(crowd("aab", "bba", "cca"))
    corpus = replace(corpus, controls=pd.DataFrame({"item": [0, 2], "label": [label, "c"]}))
    encoding = cmpa.fit(corpus, preset=preset).encoding
    candidates, known = encoding.decisions.candidates, encoding.decisions.known
    assert candidates.item[known].tolist() == [0, 2]
    assert encoding.labels[candidates.label[known]].tolist() == [label, "c"]
    assert len(encoding.decisions.votes.agree) == 9


@pytest.fixture(scope="module")
def simulated():
    """A simulated crowd's judgments and gold. The first 20 gold labels serve as controls."""
    corpus = simulate(markables=90, annotators=9, classes=3).corpus
    return corpus.judgments[["markable", "annotator", "label"]], corpus.gold[["markable", "label"]]


@pytest.mark.parametrize("model", MODELS)
def test_gold_never_reaches_a_fit(model, simulated):
    judgments, gold = simulated
    keys = [None, gold, gold.assign(label=["a class that nobody gave", "class-1"] * 45)]
    fits = [cmpa.fit(cmpa.load(judgments, gold=k, controls=gold[:20]), model=model) for k in keys]
    for other in fits[1:]:
        assert np.array_equal(
            other.estimate.posterior.probability, fits[0].estimate.posterior.probability
        )
        pd.testing.assert_frame_equal(other.annotators, fits[0].annotators)
    assert cmpa.fit(cmpa.load(judgments, gold=gold), model=model).summary()["controls"] == 0


def test_no_score_counts_a_control(simulated):
    judgments, gold = simulated
    falsified = gold.assign(label=gold["label"].mask(gold.index < 20, "never right"))
    with_them, without = (
        evaluate(cmpa.load(judgments, gold=key, controls=gold[:20]))
        for key in (falsified, gold[20:])
    )
    for table in ("accuracy", "classes", "confusions", "calibration"):
        pd.testing.assert_frame_equal(getattr(with_them, table), getattr(without, table))
    fitted = with_them.analyses["mpa"]
    summary = fitted.summary()
    assert (summary["gold_markables"], summary["controls"]) == (70, 20)
    assert summary["receipt"]["controls"] == 20
    assert WhatIf(fitted, fitted).accuracy[0] == summary["accuracy"]


def test_one_file_as_gold_and_controls_leaves_nothing_to_score(simulated):
    judgments, gold = simulated
    evaluation = evaluate(cmpa.load(judgments, gold=gold, controls=gold))
    summary = evaluation.analyses["community"].summary()
    assert evaluation.accuracy.empty
    assert "accuracy" not in summary
    assert "no score counts" in summary["receipt"]["notes"][0]
    assert evaluation.finding("headline", "mpa").code == "gold_used_as_controls"
    with pytest.raises(cmpa.InputError, match="Every item is a control"):
        evaluation.study("seeds")


def test_the_tests_that_refit_pass_over_controls():
    controls = pd.DataFrame({"item": ["i0"], "label": ["a"]})
    evaluation = evaluate(cmpa.load(crowd("aab", "bba", "aaa"), controls=controls))
    assert set(evaluation.study("held_out")["annotations"]) == {6}
    assert len(same_labels(evaluation.analyses["mpa"], evaluation.analyses["majority"])) == 2


def test_a_control_is_no_mention_in_the_chain_scores():
    judgments = crowd(["DN"] * 2, ["DO(i0)"] * 2, ["DO(i1)"] * 2, ["DN"] * 2)
    gold = pd.DataFrame({"item": ["i0", "i1", "i2", "i3"]})
    gold["label"] = ["DN", "DO(i0)", "DO(i1)", "DO(i2)"]
    controls = pd.DataFrame({"item": ["i1", "i3"], "label": ["DO(i0)", "DN"]})
    plain, controlled = (
        chain_scores(cmpa.fit(cmpa.load(judgments, gold=gold, controls=each), model="majority"))
        .query("metric == 'conll'")["f1"]
        .tolist()
        for each in (None, controls)
    )
    assert max(plain) < 1
    assert controlled == [1, 1]


def test_a_control_needs_no_review_and_is_exported_as_one(simulated):
    judgments, gold = simulated
    curation = cmpa.Curation(cmpa.fit(cmpa.load(judgments, controls=gold[:20]), model="mpa"))
    queue = review_queue(curation, 0.5, Filters(state="all"))
    assert sorted(queue.table()["markable"]) == sorted(gold["markable"][20:])
    for table in (curation.labels, soft_label_rows(curation)):
        assert set(table.loc[table["source"] == "control", "markable"]) == {*gold["markable"][:20]}


@pytest.mark.parametrize("preset", ["default", "paper"])
@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(
    ("answers", "label"),
    [
        (["aaa", "bba", "aab"], "b"),
        (["aaa", "bba", "ccb"], "c"),
        ([["DN"] * 3, ["DO(i0)"] * 3, ["NR", "DN", "NR"]], "PR"),
    ],
)
def test_a_control_is_certain_even_against_everyone(answers, label, model, preset):
    controls = pd.DataFrame({"item": ["i0"], "label": [label]})
    analysis = cmpa.fit(cmpa.load(crowd(*answers), controls=controls), model=model, preset=preset)
    shown = ["label", "probability", "confidence", "readings"]
    assert analysis.labels[shown].iloc[0].tolist() == [label, 1, 1, 1]
