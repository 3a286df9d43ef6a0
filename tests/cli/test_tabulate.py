import pandas as pd

from cmpa_core.cli.tabulate import report_table


def test_names_stay_text_and_columns_line_up(capsys):
    names = ["[bold]:cat:", "猫", "a\x1b\nb"]
    report_table(pd.DataFrame({"[class]": names, "share": [0.5, None, 1.0]}))
    assert capsys.readouterr().out.splitlines() == [
        "  [class]       share",
        "  [bold]:cat:   50.0%",
        "  猫                -",
        r"  a\x1b\nb     100.0%",
    ]


def test_a_long_name_is_not_wrapped(capsys):
    report_table(pd.DataFrame({"class": ["long " * 100 + "name"]}))
    assert capsys.readouterr().out.splitlines()[1:] == ["  " + "long " * 100 + "name"]
