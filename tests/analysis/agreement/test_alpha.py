import tracemalloc

import krippendorff
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cmpa_core import fit, load
from cmpa_core.analysis.agreement.result import alpha_in_words
from tests.analysis.agreement.crowds import WORKED_EXAMPLE


def fit_rows(rows, columns=("markable", "annotator", "label"), **settings):
    return fit(load(pd.DataFrame(rows, columns=list(columns))), model="majority", **settings)


def fit_grid(grid):
    """From a string for each annotator: a label for each item, or a dot for none."""
    return fit_rows(
        (f"i{item}", name, label)
        for name, labels in grid.items()
        for item, label in enumerate(labels)
        if label != "."
    )


def independent_alpha(rows):
    """By the krippendorff package, from a table of `markable`, `annotator` and `label`."""
    counts = pd.crosstab(rows["markable"].astype(str), rows["label"].astype(str))
    return krippendorff.alpha(value_counts=counts.to_numpy(), level_of_measurement="nominal")


def test_alpha_of_the_published_worked_example():
    overall = fit_grid(WORKED_EXAMPLE).agreement.overall
    assert round(overall["alpha"], 3) == 0.743
    assert overall["compared"] == 11
    assert overall["agreement"] == pytest.approx((8 + 0.5 + 0.5 + 0) / 11)


@given(st.lists(st.text("abc.", min_size=6, max_size=6), min_size=2, max_size=4))
def test_alpha_equals_an_independent_implementation(answers):
    analysis = fit_grid({f"p{n}": "ab" + labels for n, labels in enumerate(answers)})
    rows = analysis.corpus.judgments
    assert analysis.agreement.overall["alpha"] == pytest.approx(independent_alpha(rows))
    for pair in analysis.agreement.pairs.itertuples():
        both = rows[rows["annotator"].isin([pair.first, pair.second])]
        assert pair.alpha == pytest.approx(independent_alpha(both))


def test_alpha_of_a_real_document_equals_an_independent_implementation(real_analysis):
    used = real_analysis.corpus.judgments.take(real_analysis.encoding.rows)
    rows = used[(used["mode"] == "annotation") & (used["document"] == "aesopa10cy")]
    table = real_analysis.agreement.by_document.set_index("document")
    assert table.loc["aesopa10cy", "alpha"] == pytest.approx(independent_alpha(rows))


@pytest.mark.parametrize(
    ("grid", "reason"),
    [
        ({"A": "aa", "B": "aa"}, "only one label was used"),
        ({"A": "aab", "B": "aa."}, "only one label was used"),
        ({"A": "a.", "B": ".b"}, "no item has two annotators"),
        ({"A": "ab"}, "no item has two annotators"),
    ],
)
def test_an_undefined_alpha_says_why(grid, reason):
    overall = fit_grid(grid).agreement.overall
    assert np.isnan(overall["alpha"])
    told = alpha_in_words(overall["alpha"], overall["why_undefined"])
    assert told == f"undefined: {reason}"


def test_a_pair_that_shares_no_item_has_no_score():
    pairs = fit_grid({"A": "abab", "B": "ab..", "C": "..aa"}).agreement.pairs
    pairs = pairs.set_index(["first", "second"])
    assert pairs.loc[("A", "B"), ["compared", "agreement", "alpha"]].tolist() == [2, 1, 1]
    assert pairs.loc[("B", "C"), ["agreement", "alpha"]].isna().all()
    assert pairs.loc[("B", "C"), "why_undefined"] == "they share no item"


def test_nobody_agrees_with_themselves():
    rows = [("i", "A", "a")] * 5 + [("i", "B", "b")]
    assert fit_rows(rows, repeats="all").agreement.overall["agreement"] == 0


def test_links_in_two_documents_are_different_labels_of_one_class():
    rows = [(text, "m2", name, "DO(m1)") for text in "xy" for name in "AB"]
    analysis = fit_rows(rows, ("document", "markable", "annotator", "label"))
    assert analysis.agreement.overall["alpha"] == 1
    by_class = analysis.agreement.on_class
    assert by_class["why_undefined"] == "only one class was used"
    by_document = analysis.agreement.by_document
    assert list(by_document["why_undefined"]) == ["only one label was used"] * 2


def test_many_labels_need_no_square_array():
    analysis = fit_rows((f"m{n + 1}", name, f"DO(m{n})") for n in range(10_000) for name in "AB")
    tracemalloc.start()
    alphas = [analysis.agreement.overall["alpha"]]
    alphas += list(analysis.agreement.pairs["alpha"])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert alphas == [1, 1]
    assert peak < 10_000**2 / 5
