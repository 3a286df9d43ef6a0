"""Checks that every registered model must pass, on simulated crowds of both kinds."""

from dataclasses import replace
from functools import cache
from itertools import product

import pandas as pd
import pytest

import cmpa_core as cmpa
from cmpa_core.core.models import MODELS, Model, general_models
from cmpa_core.model.driver import METHODS
from cmpa_core.model.methods import mpa


@cache
def simulated(classes):
    return cmpa.simulate(markables=150, annotators=12, classes=classes).corpus


@pytest.fixture(scope="module", params=[None, 3], ids=["anaphora", "classes"])
def corpus(request):
    return simulated(request.param)


@pytest.fixture(
    scope="module", params=[*product([None], general_models()), *product([3], MODELS)], ids=str
)
def analysis(request):
    classes, model = request.param
    return cmpa.fit(simulated(classes), model=model)


def test_every_markable_gets_one_label_and_figures_between_0_and_1(analysis):
    assert analysis.labels["item"].is_unique
    assert len(analysis.labels) == analysis.corpus.judgments["item"].nunique()
    assert analysis.candidates["probability"].between(0, 1).all()
    assert analysis.labels["confidence"].between(0, 1).all()


def test_it_beats_the_average_annotator(analysis):
    corpus = analysis.corpus
    answers = corpus.judgments.query("mode == 'annotation'").merge(corpus.gold_labels, on="item")
    average = (answers["label_x"].astype("str") == answers["label_y"]).mean()
    assert analysis.summary()["accuracy"] > average + 0.05


def test_it_estimates_what_its_entry_says(analysis):
    model = MODELS[analysis.settings.model]
    assert set(analysis.abilities["sensitivity"].notna()) == {model.abilities}
    assert analysis.communities.empty != model.communities


def test_it_is_repeatable_and_never_sees_gold(analysis):
    blind = replace(analysis.corpus, gold=analysis.corpus.gold.head(0))
    again = cmpa.fit(blind, analysis.settings)
    pd.testing.assert_frame_equal(again.candidates, analysis.candidates, check_exact=True)


def test_the_order_of_the_rows_changes_no_label(analysis):
    rows = analysis.corpus.judgments.sample(frac=1, random_state=0, ignore_index=True)
    shuffled = cmpa.fit(replace(analysis.corpus, judgments=rows), analysis.settings)
    assert shuffled.labels["label"].equals(analysis.labels["label"])


def test_it_takes_a_control_as_true(analysis):
    loser = analysis.candidates.sort_values("probability").head(1)
    controls = loser[["item", "label"]].astype({"item": "int32"})
    labels = cmpa.fit(replace(analysis.corpus, controls=controls), analysis.settings).labels
    assert labels.set_index("item")["label"][loser["item"].item()] == loser["label"].item()


def test_a_new_model_is_one_function_and_one_entry(corpus, monkeypatch):
    monkeypatch.setitem(METHODS, "new", mpa.fit)
    monkeypatch.setitem(MODELS, "new", Model("the new model", "it is MPA again"))
    evaluation = cmpa.evaluate(corpus)
    assert list(evaluation.accuracy["model"]) == ["majority", "mpa", "community", "new"]
    assert evaluation.analyses["new"].summary()["procedure"] == {
        "name": "The new model",
        "reason": "The new model was asked for, so it is MPA again.",
    }
