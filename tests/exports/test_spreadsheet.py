import csv
import io

import pandas as pd
import pytest

from cmpa_core.exports.delimited import spreadsheet_csv


def cells(table):
    text = spreadsheet_csv(table).decode("utf-8-sig")
    return list(csv.reader(io.StringIO(text, newline="")))


@pytest.mark.parametrize("dtype", ["str", "category", object])
@pytest.mark.parametrize(
    "text", ["=1+1", "+Sheet!A1", "-1+cmd|x", "@SUM(A1)", " =1", "\r=1", "-1\n+F(2)"]
)
def test_a_formula_is_made_inert_in_cells_and_headers(text, dtype):
    assert cells(pd.DataFrame({text: [text]}, dtype=dtype)) == [["'" + text], ["'" + text]]


@pytest.mark.parametrize(
    "text", ["@ann", "-ve", "-1", "+2", "-0.5", "-1e-3", "-", "007", "a=b", 'é, "x"\ny']
)
def test_other_text_stays(text):
    assert cells(pd.DataFrame({"label": [text]})) == [["label"], [text]]


def test_numbers_gaps_and_mixed_cells():
    table = pd.DataFrame({"a": [-1.5, None], "b": [None, "x"], "c": [-3, "=x"]}, index=[7, 7])
    assert cells(table) == [["a", "b", "c"], ["-1.5", "", "-3"], ["", "x", "'=x"]]
    assert table["c"].tolist() == [-3, "=x"]


def test_an_empty_table_keeps_its_header_and_tells_excel_the_encoding():
    assert spreadsheet_csv(pd.DataFrame(columns=["é"])) == '\ufeff"é"\n'.encode()
