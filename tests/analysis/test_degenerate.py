"""Corpora with next to nothing in them still give whole tables."""

import json
from contextlib import nullcontext

import numpy as np
import pytest

from cmpa_core import ConvergenceWarning, fit
from cmpa_core.analysis.ambiguity import threshold_curve
from cmpa_core.analysis.communities import community_sizes
from tests.analysis.corpora import RECIPES, corpus_of, crowd_lines, tables_of, warning_codes

pytestmark = pytest.mark.filterwarnings("error")

ITEMS = range(30)
CORPORA = {
    "one judgment": ["m1 ann cat"],
    "one anaphoric judgment": ["m2 ann DO(m1)"],
    "one annotator": crowd_lines({"ann": 1}, items=30),
    "one judgment per item": [f"m{i} p{i % 4} c{i % 3}" for i in ITEMS],
    "one judgment per annotator": [f"m{i % 5} p{i} c{i % 3}" for i in ITEMS],
    "one item": [f"m1 p{i} c{i % 2}" for i in ITEMS],
    "one label": [f"m{i} p{j} cat" for i in ITEMS for j in range(3)],
    "only DN": [f"m{i} p{j} DN" for i in ITEMS for j in range(3)],
    "only DO": [f"m{i + 1} p{j} DO(m{i})" for i in ITEMS for j in range(3)],
    "no agreement": [f"m{i} p{j} c{(i + j) % 3}" for i in ITEMS for j in range(3)],
    "a validator": crowd_lines({"a": 0.9, "b": 0.9}) + [f"m{i} val c0 yes" for i in ITEMS],
    "checked only by validators": [f"m{i + 1} ann DO(m{i})" for i in ITEMS]
    + [f"m{i + 1} val DO(m{i}) no" for i in ITEMS],
    "a habit checked only by validators": crowd_lines({"a": 0.9, "b": 0.9})
    + [f"x{i} ann c0" for i in ITEMS]
    + [f"x{i} {name} c{i % 3} yes" for i in ITEMS for name in "ab"],
    "a huge crowd": [f"m{i} p{j} c{i}" for i in range(3) for j in range(400)],
    "many classes": crowd_lines({"a": 0.9, "b": 0.9, "c": 0.5}, classes=30),
}


@pytest.mark.parametrize("recipe", RECIPES)
@pytest.mark.parametrize("name", CORPORA)
def test_every_number_that_is_due_is_there(name, recipe):
    slow = (name, recipe) == ("a huge crowd", "community-paper")
    with pytest.warns(ConvergenceWarning) if slow else nullcontext():
        analysis = fit(corpus_of(*CORPORA[name]), **RECIPES[recipe])
    tables = tables_of(analysis)
    annotators = tables["annotators"]
    model = analysis.settings.model
    tables["annotators"] = annotators.drop(columns=["accuracy", "informedness", "school"])
    if model != "community":
        tables["annotators"] = tables["annotators"].drop(columns=["community", "membership"])
    if model == "majority":
        assert tables.pop("abilities").iloc[:, 2:].isna().all(axis=None)
    tables |= {"curve": threshold_curve(analysis), "sizes": community_sizes(analysis)}
    for title, table in tables.items():
        assert table.notna().all(axis=None), title
        numbers = table.select_dtypes("number").to_numpy(float)
        assert np.isfinite(numbers).all() and (numbers >= 0).all(), title

    assert tables["labels"]["confidence"].between(0, 1).all()
    assert tables["communities"].empty == (model != "community")
    assert annotators["accuracy"].between(0, 1).equals(annotators["annotations"] > 0)
    flagged = annotators[annotators["flag"] != "too_little_data"]
    assert flagged["informedness"].between(-1, 1).all()
    assert not annotators["reason"].str.contains("nan").any()
    json.dumps(analysis.summary(), allow_nan=False)


@pytest.mark.parametrize("recipe", RECIPES)
@pytest.mark.parametrize("name", ["one annotator", "one judgment per item"])
def test_unchecked_answers_stand_and_nobody_is_flagged(name, recipe):
    analysis = fit(corpus_of(*CORPORA[name]), **RECIPES[recipe])
    given = {line.split()[0]: line.split()[2] for line in CORPORA[name]}
    assert analysis.labels.set_index("markable")["label"].to_dict() == given
    assert set(analysis.annotators["flag"]) == {"too_little_data"}
    assert "no_overlap" in warning_codes(analysis)


@pytest.mark.parametrize("recipe", RECIPES)
@pytest.mark.parametrize("name", ["one label", "only DN", "only DO"])
def test_a_unanimous_crowd_is_believed(name, recipe):
    analysis = fit(corpus_of(*CORPORA[name]), **RECIPES[recipe])
    assert (analysis.labels["probability"] > 0.9).all()
    assert not analysis.annotators["flag"].isin(["spammer", "watch"]).any()


def test_someone_who_only_validates_has_abilities_but_no_accuracy():
    analysis = fit(corpus_of(*CORPORA["a validator"]))
    row = analysis.annotators.set_index("annotator").loc["val"]
    assert (row["judgments"], row["annotations"], row["flag"]) == (30, 0, "spammer")
    assert row["kind"] == "agrees_always"
    assert np.isnan(row["accuracy"])
    counts = analysis.abilities.query("annotator == 'val'")[["sensitivity_n", "specificity_n"]]
    assert counts.sum(axis=1).tolist() == pytest.approx([30, 0, 0])
