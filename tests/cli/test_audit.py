import json
from pathlib import Path

import pandas as pd

AUDIT = "audit --project crowd --workspace ws"


def test_a_sample_is_drawn_filled_in_and_scored(cmpa):
    assert cmpa("update crowd.csv --project crowd --workspace ws --create").code == 0
    assert "No label has been checked" in cmpa(AUDIT).err
    assert cmpa(f"{AUDIT} --size 8 --out sample.csv").code == 0
    sheet = pd.read_csv("sample.csv", dtype="str", keep_default_na=False)
    assert list(sheet) == ["markable", "text", "label"] and set(sheet["label"]) == {""}
    sheet["label"] = [("NA", "-1")[int(name) % 2] for name in sheet["markable"]]
    sheet.to_csv("sample.csv", index=False)

    work = Path("sample.csv").read_bytes()
    assert cmpa(f"{AUDIT} --out sample.csv").code == 2
    assert cmpa(f"{AUDIT} --out crowd.csv").code == 2
    assert Path("sample.csv").read_bytes() == work

    result = json.loads(cmpa(f"{AUDIT} --answers sample.csv --json").out)
    assert result["low"] < result["accuracy"] == result["high"] == 1 and result["checked"] == 8
    assert result["statement"] in cmpa(AUDIT).out
    assert result["statement"] in cmpa("export crowd.csv --workspace ws --out release").out
    assert "stale" not in Path("release/release.json").read_text().replace('"stale": false', "")
    assert "to check: 4" in cmpa(f"{AUDIT} --out sample.csv").out
