import io

import pandas as pd

from cmpa_core.exports.delimited import write_csv


def written(table):
    file = io.BytesIO()
    write_csv(table, file)
    return file.getvalue().decode()


def test_text_is_quoted_and_a_missing_value_is_empty():
    table = pd.DataFrame({"id": ["007", 'é "x"', None], "share": [0.5, None, 1.0]}, index=[7, 8, 9])
    assert written(table) == '"id","share"\n"007",0.5\n"é ""x""",\n,1\n'


def test_a_table_without_rows_has_its_header():
    assert written(pd.DataFrame({"number": range(0)})) == '"number"\n'
