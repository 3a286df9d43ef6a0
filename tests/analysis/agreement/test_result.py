import json
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cmpa_core import agreement, fit, load
from cmpa_core.analysis.agreement import display
from tests.analysis.agreement.crowds import WORKED_EXAMPLE, measure, rows_of


def test_confusion_is_the_published_coincidence_matrix():
    cells = measure(WORKED_EXAMPLE).confusion
    counts = cells.pivot(index="given", columns="other", values="count").fillna(0)
    thirds = [[21, 4, 1, 1, 0], [4, 30, 4, 1, 0], [1, 4, 24, 1, 0], [1, 1, 1, 12, 0], [0] * 4 + [9]]
    assert counts.to_numpy() * 3 == pytest.approx(np.array(thirds))
    assert cells["share"][0] == pytest.approx(7 / 9)


def test_the_most_confused_pair_comes_first_with_its_most_split_items():
    found = measure({"A": "xaaaca", "B": ".aaaca", "C": ".abaca", "D": ".bbcca"})
    assert found.confused.to_numpy().tolist() == [
        ["a", "b", pytest.approx(0.7), 2],
        ["a", "c", pytest.approx(0.3), 1],
    ]
    examples = found.examples[["second", "markable", "first_votes", "second_votes"]]
    expected = [["b", "i002", 2, 2], ["b", "i001", 3, 1], ["c", "i003", 3, 1]]
    assert examples.to_numpy().tolist() == expected


@pytest.mark.filterwarnings("error")
@given(st.lists(st.text("abc..", min_size=3, max_size=3), min_size=1, max_size=3))
def test_every_null_has_a_reason_and_every_figure_lies_in_its_interval(answers):
    found = measure({"first": "a"} | {f"p{n}": labels for n, labels in enumerate(answers)})
    summary = json.loads(json.dumps(found.summary(), allow_nan=False))
    for row in [summary, summary["on_class"], *summary["by_class"], *summary["pairs"]]:
        assert {key for key in row if row[key] is None} == set(row["why_undefined"])
        assert all(row["why_undefined"].values())
        for name in ("alpha", "fleiss_kappa", "gwet_ac1", "cohen_kappa"):
            if row[f"{name}_low"] is not None:
                assert row[f"{name}_low"] <= row[name] <= row[f"{name}_high"] + 1e-12


@pytest.mark.parametrize("grid", [{"A": "ab"}, {"A": "aa", "B": "aa"}, {"A": "aab", "B": "aa."}])
def test_a_single_label_or_annotator_gives_no_kappa(grid):
    summary = measure(grid).summary()
    assert summary["fleiss_kappa"] is summary["cohen_kappa"] is None
    assert summary["confused"] == []


def test_a_fit_gives_the_same_figures_with_the_same_exclusions():
    corpus = load(rows_of(WORKED_EXAMPLE))
    alone = agreement(corpus, exclude=["C"]).summary()
    assert alone["annotators"] == 3
    assert fit(corpus, model="majority", exclude=["C"]).agreement.summary() == alone


def test_a_large_crowd_with_many_classes_needs_no_square_array():
    item = np.repeat(np.arange(10_000), 2)
    label = (item + np.arange(len(item)) % 2 * (item % 3 == 0)) % 1000
    annotator = np.arange(len(item)) % 2000
    table = pd.DataFrame({"item": item, "annotator": annotator, "label": label})
    corpus = load(table, label_type="class")
    tracemalloc.start()
    found = agreement(corpus)
    summary, matrix = found.summary(), display.confusion_matrix(found, 12)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (len(summary["by_class"]), len(summary["pairs"]), matrix.shape) == (1000, 190, (12, 12))
    assert peak < 8 * 1000 * 1000  # one array of classes × classes
