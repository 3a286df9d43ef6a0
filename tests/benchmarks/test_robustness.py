"""A quick part of the robustness benchmark: a real set and simulated crowds, held to its floors."""

import pandas as pd
import pytest

from benchmarks.robustness import crowds, trials


def missed(name, crowd, wanted):
    changes = [each for each in trials.changes(crowd, 1) if wanted(each)]
    rows = [trials.run_trial(name, crowd, each) for each in [trials.UNCHANGED, *changes]]
    results = trials.with_floors(pd.DataFrame(rows))
    return results.loc[results["missed"], ["change", "detail"]].to_numpy().tolist()


@pytest.mark.parametrize("classes", [2, 5])
def test_a_simulated_crowd_keeps_every_floor(classes):
    crowd = crowds.simulated_crowd(trials.seeded(classes), classes=classes, items=300, answers=5)

    def wanted(change):
        return change.kind not in trials.SPAM or change.detail in ("30% #0", "40% c0 #0")

    assert missed("simulated", crowd, wanted) == []


@pytest.mark.parametrize("name", ["product", "ZC_all"])
def test_a_stray_label_costs_a_real_set_little(shared_data, name):
    crowd = crowds.real_crowd(shared_data / "crowd" / name)
    assert missed(name, crowd, lambda change: change.kind == "stray label") == []


@pytest.mark.parametrize("label", ["0", "1"])
def test_no_draw_of_constant_workers_breaks_a_real_set(shared_data, label):
    crowd = crowds.real_crowd(shared_data / "crowd" / "temp")
    label = sorted(crowd.classes)[int(label)]
    for draw in range(8):
        spammed = crowds.constant_workers(crowd, trials.seeded(draw), 0.4, label)
        assert trials.fitted(spammed).right > max(trials.majority_right(spammed) - 1.5, 75)


def test_random_workers_do_not_pass_for_subtypes_of_item(shared_data):
    crowd = crowds.real_crowd(shared_data / "crowd" / "bluebird")
    assert missed("bluebird", crowd, lambda change: change.kind == "random workers") == []


@pytest.mark.parametrize("classes", [20, 21, 400])
def test_there_is_no_cliff_in_the_number_of_classes(classes):
    crowd = crowds.simulated_crowd(trials.seeded(classes), classes=classes)
    outcome = trials.fitted(crowd)
    assert outcome.right > trials.majority_right(crowd)
    assert outcome.warnings == []


@pytest.mark.parametrize("classes", [2, 5])
def test_twenty_controls_overturn_a_colluding_majority(classes):
    crowd = crowds.simulated_crowd(trials.seeded("ring"), classes=classes, items=400, answers=5)
    result = trials.ring_trial("simulated", crowd)
    assert result["few accounts"] > result["no ring"] - 3
    assert result["no controls"] < 100 / classes + 10
    assert result["20 controls"] > result["no ring"] - 3


def test_a_reviewers_decisions_cost_a_real_set_little(shared_data):
    result = trials.review_trial("dog", crowds.real_crowd(shared_data / "crowd" / "dog"))
    assert min(result["first of the queue"], result["corrections"]) > -1.5


def test_a_tie_earns_majority_vote_its_share():
    answers = pd.DataFrame({"task": list("aabbb"), "worker": list("xyxyz"), "label": list("01001")})
    crowd = crowds.Crowd(answers, pd.Series({"a": "0", "b": "0"}))
    assert trials.majority_right(crowd) == 75


def test_a_floor_can_be_missed():
    row = {"set": "s", "items": 1000, "majority": 80, "mpa": None, "default F1": 70, "mpa F1": None}
    rows = [row | {"change": "unchanged", "default": 90}, row | {"change": "team", "default": 78}]
    rows += [row | {"change": "stray label", "default": 88.9}]
    rows += [row | {"change": "random workers", "default": 85, "mpa": 87.1}]
    rows += [row | {"change": "unchanged", "default": 90, "mpa F1": 72.1}]
    missed = trials.with_floors(pd.DataFrame(rows))["missed"]
    assert missed.tolist() == [False, True, True, True, True]


def test_rare_classes_are_scored_by_f1():
    gold = pd.Series(list("ooooab"), list("123456"))
    labels = pd.DataFrame({"task": list("123456"), "label": list("oooaao")})
    assert trials.scored(labels, gold) == pytest.approx((400 / 6, 50))


@pytest.mark.parametrize(
    ("change", "warned", "count", "reason"),
    [
        ("unchanged", True, 1, "An unchanged set"),
        ("team", True, trials.MOST_MISSED + 1, "floors are missed"),
        ("team", False, trials.MOST_SILENT + 1, "without a warning"),
    ],
)
def test_the_benchmark_fails_for_a_stated_reason(change, warned, count, reason):
    rows = pd.DataFrame([{"set": "s", "change": change, "missed": True, "warned": warned}] * count)
    assert reason in trials.failure(rows, draws=1)
    assert trials.failure(rows[1:], draws=1) is None
