import pandas as pd
import pytest

from cmpa_core.kinds.anaphora.labels import parse_anaphoric


@pytest.mark.parametrize(
    ("spelling", "label"),
    [
        *((f"DO(b{space}a)", "DO(a b)") for space in " \t\n\x0b\x1c\x85\xa0\u2003"),
        ("DO(\x1c)", "DO"),
        ("do\xa0( m(1) )", "DO(m(1))"),
        ("DO(a)|DO(b)", ""),
        ("DO(a) (b)", ""),
        ("DN() DO(a)", ""),
        ("DO((a)", ""),
        ("DO(m1(a ))", ""),
    ],
)
def test_a_label_has_one_spelling_or_is_not_anaphoric(spelling, label):
    assert parse_anaphoric(pd.Index([spelling], dtype="str"))["label"].tolist() == [label]
