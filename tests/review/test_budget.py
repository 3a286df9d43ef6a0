import pandas as pd
import pytest

import cmpa_core as cmpa
from benchmarks.budget import replay
from benchmarks.support import crowd_with_hard_items
from cmpa_core.review.budget import plan_in_words


@pytest.fixture(scope="module")
def analysis():
    table, _ = crowd_with_hard_items(0, accuracy=0.8, answers=3, hard=0, items=120)
    return cmpa.fit(cmpa.load(table))


@pytest.mark.parametrize("budget", [1, 37, 360])
def test_the_budget_is_spent_exactly_and_within_the_cap(analysis, budget):
    plan = cmpa.plan_batch(analysis, budget, most=3)
    assert plan["more"].sum() == budget and plan["more"].between(1, 3).all()
    assert plan["item"].is_unique


def test_a_budget_that_is_too_large_says_so(analysis):
    plan = cmpa.plan_batch(analysis, 10**30, most=2)
    assert plan["more"].sum() == 240
    assert "760 are left over" in plan_in_words(plan, 1000, analysis)


@pytest.mark.parametrize(("budget", "most"), [(0, 5), (2.5, 5), ("9", 5), (9, 0), (9, 21)])
def test_bad_numbers_are_refused(analysis, budget, most):
    with pytest.raises(cmpa.InputError, match="whole number"):
        cmpa.plan_batch(analysis, budget, most)


def test_decided_items_and_blocked_people_are_not_asked(analysis):
    first = cmpa.plan_batch(analysis, 1)["markable"][0]
    verdict = cmpa.Verdict(document="", markable=first, kind="choose", labels=["class 0"])
    plan = cmpa.plan_batch(
        cmpa.Curation(analysis, [verdict], {"w1": cmpa.Ruling("w1", "confirm")}), 50
    )
    assert first not in set(plan["markable"])
    judges = analysis.corpus.judgments.groupby("item")["annotator"].apply(set)
    assert [set(each) for each in plan["exclude"]] == [judges[i] | {"w1"} for i in plan["item"]]


def test_nothing_is_planned_when_all_is_decided():
    fitted = cmpa.fit(cmpa.load(pd.DataFrame({"item": "a", "annotator": ["p", "q"], "label": "x"})))
    verdict = cmpa.Verdict(document="", markable="a", kind="choose", labels=["x"])
    plan = cmpa.plan_batch(cmpa.Curation(fitted, [verdict]), 5)
    assert plan.empty and plan_in_words(plan, 5, fitted).startswith("0 judgments")


def test_an_item_that_few_have_seen_comes_before_a_real_split():
    table, _ = crowd_with_hard_items(0, accuracy=0.9, answers=20, hard=0.1, items=150)
    rows = [("split", f"w{n}", f"class {n % 2}") for n in range(40)]
    rows += [("thin", "w0", "class 0")]
    fitted = cmpa.fit(cmpa.load(pd.concat([table, pd.DataFrame(rows, columns=table.columns)])))
    confidence = fitted.labels.set_index("markable")["confidence"]
    assert confidence["split"] < confidence["thin"]
    assert list(cmpa.plan_batch(fitted, 1)["markable"]) == ["thin"]


def test_planning_beats_even_spending_on_a_real_set(shared_data):
    folder = shared_data / "crowd" / "rte"
    scores = replay(cmpa.load(folder / "labels.csv", gold=folder / "gold.csv"), seed=0)
    assert scores["planned"] > scores["evenly"]


def test_ratings_go_to_the_value_that_is_least_known():
    rows = [(n, f"w{k}", 1 + n % 4 + (k + n) % 2) for n in range(20) for k in range(8)]
    table = pd.DataFrame([*rows, ("thin", "w0", 3)], columns=["item", "annotator", "label"])
    plan = cmpa.plan_batch(cmpa.fit(cmpa.load(table, label_type="rating")), 2)
    assert plan[["markable", "more"]].to_numpy().tolist() == [["thin", 2]]


def test_ticks_go_to_the_item_in_doubt():
    rows = [(n, f"w{k}", ["a|b", "b", "c"][n % 3]) for n in range(20) for k in range(4)]
    rows += [("torn", "w0", "a|b"), ("torn", "w1", "c")]
    table = pd.DataFrame(rows, columns=["item", "annotator", "label"])
    plan = cmpa.plan_batch(cmpa.fit(cmpa.load(table, label_type="multi")), 1)
    assert list(plan["markable"]) == ["torn"]
