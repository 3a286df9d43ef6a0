"""Columns of a wide sheet that hold results or texts, and no person's answers."""

import pandas as pd
import pytest

import cmpa_core as cmpa
from tests.corpus.findings import said

ANSWERS = {"id": [*"abcd"], "Anna Gold": [*"0101"], "Ben": [*"0111"]}


@pytest.mark.parametrize(
    "header",
    ["Final Label", "majority_label", "adjudicated", "Agreement?", "is_retweet", "confidence 1"],
)
def test_a_result_is_no_annotator(header):
    corpus = cmpa.load(pd.DataFrame(ANSWERS | {header: [*"0101"]}), layout="wide")
    assert set(corpus.judgments["annotator"]) == {"Anna Gold", "Ben"}
    assert said(corpus, "unused_columns").endswith(f": {header!r}.")


def test_such_words_in_everyones_header_do_not_matter():
    sheet = pd.DataFrame({"id": [*"ab"], "ann final": [*"01"], "bob final": [*"01"]})
    assert len(cmpa.load(sheet, layout="wide").judgments) == 4


def test_gold_and_text_are_found_under_peoples_headers():
    tweets = [f"tweet {n}" for n in range(4)]
    sheet = pd.DataFrame(ANSWERS | {"Gold standard": [*"0101"], "Tweet": tweets})
    corpus = cmpa.load(sheet, layout="wide")
    assert (len(corpus.judgments), len(corpus.gold)) == (8, 4)
    assert corpus.markables["text"].tolist() == tweets


def test_a_file_of_machines_keeps_its_predictions():
    said = {name: [*"0101"] for name in ("large", "small", "bert prediction")}
    machines = pd.DataFrame({"id": [*"abcd"]} | said)
    corpus = cmpa.load(pd.DataFrame(ANSWERS), layout="wide", machines=machines)
    assert len(corpus.machines) == 12


def test_numbered_annotators_beside_a_label_are_read_as_wide():
    sheet = pd.DataFrame({"id": [*"ab"], "rater1": [*"01"], "rater2": [*"11"], "label": [*"01"]})
    assert set(cmpa.load(sheet).judgments["annotator"]) == {"rater1", "rater2"}
