"""Values, offsets and flags. Every crowd here is simulated, but for the five shared sets."""

import json

import numpy as np
import pandas as pd
import pytest

from benchmarks.ratings import (
    DESIGNS,
    Design,
    correlations,
    honest_crowd,
    trial,
    with_random_raters,
)
from cmpa_core import Curation, Verdict, evaluate, fit, load
from cmpa_core.exports.formats import FORMATS
from cmpa_core.exports.report import report_html
from tests.analysis.corpora import warning_codes


def fitted(table, **more):
    return fit(load(table, label_type="rating", **more))


def by_rater(analysis):
    return analysis.annotators.set_index("annotator")


def from_rows(rows):
    """A row of ratings for each item."""
    cells = [(str(i), f"r{j}", x) for i, row in enumerate(rows) for j, x in enumerate(row)]
    return pd.DataFrame(cells, columns=["task", "worker", "label"])


def test_the_shared_sets_stay_near_the_mean_even_with_random_raters(shared_data):
    found = []
    for path in (shared_data / "ratings").glob("*/gold.csv"):
        table = pd.read_csv(path.with_name("labels.csv"), dtype={"task": str})
        gold = pd.read_csv(path, dtype={"task": str}).set_index("task")["label"]
        found.append(
            [*correlations(table, gold), *correlations(with_random_raters(table, 0), gold)]
        )
    mean, ours, mean_with_random, ours_with_random = np.mean(found, axis=0)
    assert len(found) == 5
    assert ours > mean - 0.01
    assert ours_with_random > ours - 0.02 > mean_with_random


def test_honest_crowds_lose_nothing_raise_no_flag_and_get_honest_intervals():
    """One small team's misses go together, so coverage is judged over all the crowds."""
    found = pd.DataFrame([trial(design, seed) for design in DESIGNS.values() for seed in (0, 1)])
    assert found["gain"].min() > -0.005
    assert 0.87 < found["coverage"].mean() < 0.96
    assert found["flagged"].max() == 0


@pytest.mark.parametrize("seed", [4, 15])
def test_colleagues_who_agree_by_luck_on_like_items_get_nobody_flagged(seed):
    assert trial(DESIGNS["sorted batches"], seed)["flagged"] == 0


def test_offsets_pay_where_raters_differ_and_see_different_items():
    assert trial(DESIGNS["large offsets"], 0)["gain"] > 0.015


@pytest.mark.parametrize("shift", [2, -2])
def test_a_rater_with_an_offset_is_measured_and_not_flagged(shift):
    table, _ = honest_crowd(Design(80, 5, 5, offsets=0), 0)
    table["label"] += shift * (table["worker"] == "0")
    analysis = fitted(table)
    own = by_rater(analysis).loc["0"]
    assert own["offset"] == pytest.approx(shift, abs=0.2)
    assert 0.2 < own["offset_high"] - own["offset_low"] < 0.5
    assert set(analysis.annotators["flag"]) == {"ok"}
    names = analysis.communities.set_index("community")["name"]
    assert names[own["community"]] == ("Generous raters" if shift > 0 else "Harsh raters")


@pytest.mark.parametrize("design", [Design(60, 4, 4), Design(200, 3, 2), Design(300, 20, 5)])
@pytest.mark.parametrize("kind", ["constant", "random", "contrary"])
def test_a_rater_who_tells_nothing_is_flagged_alone_and_left_out(design, kind):
    table, _ = honest_crowd(design, 1)
    random = np.random.default_rng(0).integers(1, 6, len(table))
    instead = {"constant": 3, "random": random, "contrary": 6 - table["label"]}[kind]
    table["label"] = table["label"].mask(table["worker"] == "0", instead)
    analysis = fitted(table)
    flagged = analysis.annotators.query("flag in ('spammer', 'watch')")
    assert flagged[["annotator", "flag", "kind"]].to_numpy().tolist() == [["0", "spammer", kind]]
    without = fitted(table[table["worker"] != "0"])
    assert analysis.labels["value"].to_numpy() == pytest.approx(without.labels["value"])


def test_of_two_raters_neither_is_a_spammer():
    table, _ = honest_crowd(Design(100, 2, 2), 0)
    analysis = fitted(table.assign(label=table["label"].mask(table["worker"] == "0", 3)))
    assert list(analysis.annotators["flag"]) == ["watch", "too_little_data"]
    assert "two_annotators" in warning_codes(analysis)


def test_a_crowd_that_agrees_on_nothing_is_warned_of_and_nobody_is_blamed():
    analysis = fitted(from_rows(np.random.default_rng(0).integers(1, 6, (100, 5))))
    assert set(analysis.annotators["flag"]) == {"too_little_data"}
    assert "mostly_noise" in warning_codes(analysis)


def test_an_item_that_everyone_gave_the_same_keeps_that_value():
    table, _ = honest_crowd(DESIGNS["mostly the lowest point"], 0)
    highest = table.groupby("task")["label"].max()
    labels = fitted(table).labels.set_index("markable")
    assert set(labels.loc[highest.index[highest == 1], "value"]) == {1}


def test_the_order_of_rows_changes_nothing():
    table = with_random_raters(honest_crowd(DESIGNS["crowd"], 0)[0], 0)
    one, other = fitted(table), fitted(table.sample(frac=1, random_state=0))
    for name in ("labels", "candidates", "annotators", "communities"):
        pd.testing.assert_frame_equal(getattr(one, name), getattr(other, name), check_exact=True)


def test_majority_vote_is_the_plain_mean_and_a_control_fixes_the_value():
    table, _ = honest_crowd(DESIGNS["crowd"], 0)
    corpus = load(
        table, label_type="rating", controls=pd.DataFrame({"task": ["0"], "label": [4.5]})
    )
    labels = fit(corpus, model="majority").labels.set_index("markable")
    assert labels.loc["0", ["label", "value", "value_low", "confidence"]].tolist() == [
        "4.5",
        4.5,
        4.5,
        1,
    ]
    plain = table.groupby("task")["label"].agg(["mean", "std"]).drop("0")
    assert labels.loc[plain.index, ["value", "spread"]].to_numpy() == pytest.approx(
        plain.to_numpy()
    )


def test_a_polarised_item_is_contested_and_a_middling_one_is_not():
    calm = [[x, x, x, x, x, min(x + 1, 5)] for x in [1, 2, 3, 4, 5] * 4]
    analysis = fitted(from_rows([[1, 5, 1, 5, 1, 5], [3, 3, 2, 4, 3, 3], *calm]))
    listed = analysis.ambiguous(by="support")
    assert listed[["markable", "label", "labels"]].to_numpy().tolist() == [
        ["0", "3", "1 to 2 | 4 to 5"]
    ]
    own = analysis.candidates.query("markable == '0'")
    assert dict(zip(own["label"], own["support"], strict=True)) == {"1": 0.5, "3": 0, "5": 0.5}


def test_a_split_that_offsets_explain_is_not_contested():
    rng = np.random.default_rng(0)
    given = rng.uniform(3, 7, (60, 1)) + np.repeat([-2.5, 2.5], 2) + rng.normal(0, 0.3, (60, 4))
    assert fitted(from_rows(given.round(1))).summary()["contested"] <= 3


@pytest.mark.parametrize(
    "rows",
    [[[3]], [[3, 3], [3, 3]], [[1], [2], [5]], [[1, 5]], [[0.123456, 1e6], [-4, 2], [7]]],
)
def test_the_smallest_corpora_give_every_table_and_file(rows):
    corpus = load(
        from_rows(rows), label_type="rating", gold=pd.DataFrame({"task": ["0"], "label": [2]})
    )
    analysis = fit(corpus)
    assert len(analysis.labels.dropna(subset=["value", "confidence"])) == len(rows)
    json.dumps([analysis.summary(), analysis.agreement.summary()], allow_nan=False)
    assert len(evaluate(corpus).study("held_out")) == 2 * (len(rows[0]) > 1)
    curation = Curation(analysis, [Verdict(document="", markable="0", kind="choose", labels=["3"])])
    assert curation.labels.loc[0, ["value", "source"]].tolist() == [3, "person"]
    assert all(
        each.render(curation).content for each in FORMATS.values() if each.family.title == "Labels"
    )
    assert "Values" in report_html(curation)
