"""`cmpa inspect`, and what other commands do where it is not sure. All data is made up."""

import json
from pathlib import Path

import pandas as pd
import pytest

ROWS = [(item, who, "xy"[item % 2]) for item in range(1, 5) for who in ("ann", "bob", "cy")]
LONG = "".join(f"{item},{who},{label}\n" for item, who, label in ROWS)


def test_a_plain_file_has_one_sure_reading(cmpa):
    Path("plain.csv").write_text("item,annotator,label\n" + LONG)
    question = {"name": "", "kind": "class", "items": 4, "annotators": 3, "judgments": 12}
    found = json.loads(cmpa("inspect plain.csv --json").out)
    assert found == {"sure": True, "readings": [{"flags": [], "questions": [question]}]}
    assert "3 people labelled 4 items" in cmpa("inspect plain.csv").out


@pytest.mark.parametrize(
    "content",
    [
        "Tasse,Wer war's?,-Getränk\n" + LONG,
        "id,text,label\n1,One,x\n2,Two,y\n",
        "0,1,,1\n1,1,1,0\n0,1,1,\n",
    ],
)
def test_every_offer_is_listed_by_fit_and_its_flags_give_its_counts(cmpa, content):
    Path("odd.csv").write_text(content, encoding="utf-8")
    found, refused = json.loads(cmpa("inspect odd.csv --json").out), cmpa("fit odd.csv --out out")
    assert not found["sure"] and refused.code == 2
    assert cmpa("inspect odd.csv").out.split("\n", 1)[1].strip() in refused.err
    for reading in found["readings"]:
        again = json.loads(cmpa("inspect odd.csv --json", *reading["flags"]).out)
        assert again["sure"] and again["readings"][0]["questions"] == reading["questions"]
    assert cmpa("fit odd.csv --out out", *found["readings"][0]["flags"]).code == 0
    assert (
        len(pd.read_csv("out/annotators.csv")) == found["readings"][0]["questions"][0]["annotators"]
    )
