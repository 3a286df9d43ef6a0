"""A table with the usual headers is read by them, whatever stands beside them."""

import pandas as pd
import pytest

import cmpa_core as cmpa

ROWS = [(f"t{item}", who, ("dog", "cat")[item % 2]) for item in range(12) for who in "abc"]
TABLE = pd.DataFrame(ROWS, columns=["item", "annotator", "label"])


@pytest.mark.parametrize(
    "table",
    [TABLE, TABLE.sort_values("label", kind="stable"), TABLE.set_axis(TABLE.index * 10)],
    ids=["as made", "sorted", "filtered"],
)
def test_a_saved_index_is_no_rating_though_everyone_agrees_on_the_label(table, tmp_path):
    table.to_csv(tmp_path / "a.csv")
    assert set(cmpa.load(tmp_path / "a.csv").judgments["label"]) == {"cat", "dog"}


def test_texts_are_no_ids_where_that_would_lose_a_persons_rows():
    told = TABLE.assign(text="Text " + TABLE["item"].str[1:])
    lazy = TABLE.drop_duplicates("item").assign(annotator="lazy", label="cat", text="")
    assert len(cmpa.load(pd.concat([told, lazy])).judgments) == 48


def test_annotators_may_have_names_as_long_as_a_sentence():
    names = "Maria de los Angeles de la Cruz y van der Berg " + TABLE["annotator"]
    assert cmpa.load(TABLE.assign(annotator=names)).judgments["annotator"].nunique() == 3
