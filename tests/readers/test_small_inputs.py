"""Small files that trip aggregation tools up, each taken from its bytes to its result."""

import tracemalloc
from itertools import permutations

import numpy as np
import pytest

from cmpa_core import InputError, fit, load
from cmpa_core.analysis.agreement.result import alpha_in_words
from tests.corpus.findings import said
from tests.readers.exports import upload


def read(*rows):
    return load(upload("\n".join(["item,worker,label", *rows])))


def labels(analysis):
    return dict(zip(analysis.labels["markable"], analysis.labels["label"], strict=True))


def test_none_and_na_are_labels_and_007_is_not_7():
    analysis = fit(read("007,a,None", "007,b,None", "7,a,NA", "7,b,NA"))
    assert labels(analysis) == {"007": "None", "7": "NA"}


def test_a_row_three_times_over_is_one_vote():
    analysis = fit(read(*["1,a,cat"] * 3, "1,b,dog", "1,c,dog"), model="majority")
    assert labels(analysis) == {"1": "dog"}
    assert analysis.receipt.left_out()["line"].tolist() == [2, 3]


def test_1_and_1_point_0_are_one_label():
    assert set(read("1,a,1", "1,b,1", "1,c,1.0").judgments["label"]) == {"1"}


def test_spellings_of_yes_are_one_label_and_the_receipt_says_so():
    corpus = read("1,a,Yes", "1,b,yes", "1,c,yes ", "1,d,yes.", "1,e,ｙｅｓ")
    assert set(corpus.judgments["label"]) == {"yes"}
    assert "'Yes'" in said(corpus, "spellings_merged")


def test_a_tie_is_marked_and_has_the_same_winner_in_any_row_order():
    results = [fit(read(*rows)).labels for rows in permutations(["1,a,cat", "1,b,dog"])]
    assert [(table["label"][0], table["tie"][0]) for table in results] == [("cat", True)] * 2


@pytest.mark.parametrize("people", [1, 3], ids=["one annotator", "one judgment per item"])
def test_without_overlap_abilities_cannot_be_told_and_nobody_is_flagged(people):
    analysis = fit(read(*(f"{item},w{item % people},c{item % 2}" for item in range(60))))
    assert "more than one annotator" in analysis.summary()["warnings"][0]
    assert set(analysis.annotators["flag"]) == {"too_little_data"}


def test_agreement_on_a_single_label_is_undefined_with_the_reason():
    overall = fit(read("1,a,cat", "1,b,cat", "2,a,cat", "2,b,cat")).agreement.overall
    words = alpha_in_words(overall["alpha"], overall["why_undefined"])
    assert words == "undefined: only one label was used"


def test_two_annotators_who_share_no_item_have_no_score():
    pairs = fit(read("1,a,x", "1,c,x", "2,b,y", "2,c,y")).agreement.pairs
    apart = pairs[(pairs["first"] != "c") & (pairs["second"] != "c")]
    assert apart[["agreement", "alpha"]].isna().to_numpy().tolist() == [[True, True]]


def test_a_class_that_never_wins_or_is_never_met_stays_as_no_evidence():
    rows = [f"{item},{who},c{item % 2}" for item in range(20) for who in "abc"]
    analysis = fit(read(*rows, "0,d,rare", "1,d,c1", "0,e,c0"))
    assert "rare" not in labels(analysis).values()
    evidence = analysis.abilities.set_index(["annotator", "class"])["sensitivity_n"]
    np.testing.assert_allclose([evidence["a", "rare"], evidence["e", "c1"]], 0, atol=0.05)
    assert evidence["a", "c1"] > 9


def test_thousands_of_antecedents_need_no_square_array():
    count = 12_000
    corpus = read(*(f"m{n + 1},{who},DO(m{n})" for n in range(count) for who in "ab"))
    tracemalloc.start()
    try:
        analysis = fit(corpus, model="mpa")
        assert analysis.agreement.overall["alpha"] == 1
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < count**2  # even at one byte a cell


def test_free_text_as_the_label_is_refused():
    with pytest.raises(InputError, match="may hold free text"):
        read(*(f"{n},a,I thought number {n} was fine" for n in range(60)))


@pytest.mark.parametrize(
    ("content", "named"),
    [
        (b"%PDF-1.7\n", "a PDF"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "an old Excel file"),
        (b"SQLite format 3\0", "an SQLite database"),
        (b"\xfd7zXZ\0", "a kind of archive"),
        (b"<html></html>", "XML"),
    ],
)
def test_a_file_in_another_format_is_named_as_judgments_and_as_gold(content, named):
    with pytest.raises(InputError, match=named):
        load(upload(content))
    with pytest.raises(InputError, match=named):
        load(upload("item,worker,label\n1,a,x\n"), gold=upload(content, "key.csv"))
