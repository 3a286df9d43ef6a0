"""Support and contested items. Every crowd here is simulated, but for the real documents."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.support import crowd_with_hard_items
from cmpa_core import InputError, evaluate, fit, load
from cmpa_core.exports.label_tables import soft_label_rows
from cmpa_core.review.curation import Curation
from cmpa_core.review.queue import Filters, review_queue


def answers(item, **counts):
    labels = [label for label, count in counts.items() for _ in range(count)]
    return [(item, f"w{number}", label) for number, label in enumerate(labels)]


def fitted(rows, **settings):
    return fit(load(pd.DataFrame(rows, columns=["item", "annotator", "label"])), **settings)


def support(analysis, markable, label):
    return analysis.candidates.set_index(["markable", "label"])["support"][markable, label]


def clear_items(people=6):
    return [row for n in range(60) for row in answers(f"c{n}", **{("yes", "no")[n % 2]: people})]


@pytest.fixture(scope="module")
def two_views():
    split = [row for n in range(20) for row in answers(f"s{n}", yes=3, no=3)]
    thin = [("thin", "w0", "yes"), ("thin", "w5", "no")]
    return fitted(clear_items() + split + thin)


def test_an_even_split_has_even_support_however_sure_the_model_is(two_views):
    assert 0.4 < support(two_views, "s0", "yes") < 0.6
    assert support(two_views, "c0", "yes") > 0.85


def test_no_confidence_is_claimed_on_an_even_split(two_views):
    confidence = two_views.labels.set_index("markable")["confidence"]
    assert 0.5 <= confidence["s0"] < 0.6
    surest = two_views.estimate.posterior.confidence.max()
    assert confidence["c0"] == pytest.approx(surest, abs=1e-12)  # a clear item loses none


def test_one_answer_marks_nobody_as_careless():
    table, _ = crowd_with_hard_items(0, accuracy=0.9, answers=5, hard=0, items=100)
    poll = [("poll", f"p{n}", f"class {n % 2}") for n in range(3000)]
    analysis = fitted(table.to_numpy().tolist() + poll)
    assert support(analysis, "poll", "class 0") == pytest.approx(0.5, abs=0.01)


def test_a_real_split_is_contested_and_two_answers_are_too_few(two_views):
    split = {f"s{n}" for n in range(20)}
    assert min(support(two_views, "thin", label) for label in ("yes", "no")) > 0.25
    for listed in (two_views.ambiguous(by="support"), two_views.ambiguous(0.35, by="support")):
        assert set(listed["markable"]) == split
        assert set(listed["readings"]) == {2}
    assert two_views.ambiguous(0.5, by="support").empty
    assert two_views.ambiguous().empty
    assert two_views.summary()["contested"] == 20
    table = two_views.estimate.contested_table(0.25)
    assert set(table["markable"]) == split
    assert np.allclose(table["support"] + table["rival_support"], 1)


def test_the_queue_has_the_contested_items_at_its_own_threshold(two_views):
    curation = Curation(two_views, [])
    assert len(review_queue(curation, 0.5, Filters(kind="contested")).slots) == 20
    assert not len(review_queue(curation, 0.5, Filters(kind="contested", support=0.5)).slots)


def test_soft_labels_weigh_by_support(two_views):
    both = soft_label_rows(Curation(two_views, [])).merge(
        two_views.candidates, on=["markable", "label"]
    )
    assert len(both) == len(two_views.candidates)
    assert both["weight"].equals(both["support"])


@pytest.mark.parametrize(("threshold", "by"), [(0.3, "votes"), (2, "support")])
def test_a_bad_question_is_refused(two_views, threshold, by):
    with pytest.raises(InputError):
        two_views.ambiguous(threshold, by=by)


def test_support_tends_to_the_items_own_votes():
    table, _ = crowd_with_hard_items(0, accuracy=0.95, answers=5, hard=0, items=200)
    rows = table.to_numpy().tolist()
    for times in (1, 5, 30):
        rows += answers(f"x{times}", **{"class 0": 8 * times, "class 1": 2 * times})
    analysis = fitted(rows)
    gaps = [abs(support(analysis, f"x{times}", "class 0") - 0.8) for times in (1, 5, 30)]
    assert gaps[2] < 0.01
    assert gaps[2] < gaps[1] < gaps[0]


def test_spammers_add_no_support_and_contest_nothing():
    honest = clear_items(4)
    spam = [(f"c{n}", f"spammer {each}", "no") for n in range(60) for each in range(3)]
    analysis = fitted(honest + spam)
    assert support(analysis, "c0", "yes") == pytest.approx(
        support(fitted(honest), "c0", "yes"), abs=0.05
    )
    assert analysis.ambiguous(by="support").empty


@pytest.mark.parametrize("seed", range(3))
def test_independent_errors_contest_nothing_however_many_ties_they_make(seed):
    table, _ = crowd_with_hard_items(seed, accuracy=0.7, answers=10, hard=0)
    analysis = fit(load(table))
    assert (analysis.candidates["annotations"] == 5).sum() > 50
    assert analysis.ambiguous(by="support").empty


@pytest.mark.parametrize("classes", [2, 4])
def test_hard_items_are_found_among_noise(classes):
    table, hard = crowd_with_hard_items(5, accuracy=0.88, answers=14, hard=0.15, classes=classes)
    listed = set(fit(load(table)).ambiguous(by="support")["markable"])
    assert len(listed & hard) > 0.65 * len(hard)
    assert len(listed - hard) < 0.25 * len(listed)


@pytest.mark.parametrize("settings", [{}, {"model": "majority"}, {"preset": "paper"}])
def test_an_items_support_adds_up_to_one_in_any_order_of_rows(settings):
    table, _ = crowd_with_hard_items(1, accuracy=0.8, answers=4, hard=0.1, classes=25, items=150)
    one, other = (
        fit(load(rows), **settings).candidates.set_index(["markable", "label"])["support"]
        for rows in (table, table.sample(frac=1, random_state=0))
    )
    assert np.allclose(one.groupby("markable").sum(), 1)
    assert np.allclose(one, other.reindex(one.index), atol=0.01)


def test_anaphora_has_support_too(real_analysis):
    candidates = real_analysis.candidates
    assert np.allclose(candidates.groupby("item")["support"].sum(), 1)
    assert candidates["support"].corr(candidates["probability"]) > 0.9


def test_support_predicts_further_answers_better_than_shares_do():
    table, _ = crowd_with_hard_items(2, accuracy=0.8, answers=8, hard=0.1, classes=3, items=200)
    evaluation = evaluate(load(table))
    row = evaluation.study("support").set_index("model").loc["community"]
    assert row["annotations"] == 1000
    assert row["ratio"] < 0.95
    assert evaluation.finding("support", "community").code == "support_helps"


def test_a_school_that_parts_on_nearly_half_of_the_items_keeps_its_whole_voice():
    sides = ({"yes": 4, "no": 3}, {"no": 4, "yes": 3})
    split = [row for n in range(50) for row in answers(f"s{n}", **sides[n % 2])]
    analysis = fitted(clear_items(7) + split)
    assert analysis.annotators["school"].nunique() == 2
    assert support(analysis, "s0", "no") == pytest.approx(3 / 7, abs=0.04)
    assert len(analysis.ambiguous(by="support")) == 50
