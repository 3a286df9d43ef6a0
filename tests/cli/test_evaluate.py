import json
from pathlib import Path

import pandas as pd
import pytest

from cmpa_core import Verdict, Workspace


@pytest.fixture
def gold(cmpa):
    rows = [f"{item:03},{('NA', '-1')[item % 2] if item > 2 else 'other'}" for item in range(12)]
    Path("key.csv").write_text("\n".join(["task,label", *rows]))


def test_scores_come_as_sentences_and_tables(cmpa, gold):
    result = cmpa("evaluate crowd.csv --gold key.csv --model mpa")
    assert result.out.startswith("MPA gives the gold label to 75.0% of 12 items.")
    assert "weakest on “other”: it finds 0 of the 3" in result.out
    assert "Chains" not in result.out


def test_json_and_files_hold_the_same_scores(cmpa, gold):
    figures = json.loads(cmpa("evaluate crowd.csv --gold key.csv --seeds --json --out made").out)
    assert [row["accuracy"] for row in figures["accuracy"]] == [0.75] * 3
    assert list(pd.read_csv("made/accuracy.csv")["accuracy"]) == [0.75] * 3
    assert len(figures["seeds"]) == len(pd.read_csv("made/seeds.csv")) == 5
    assert "sparsity" not in figures and figures["chains"] == []


def test_every_study_runs_without_gold(cmpa):
    result = cmpa("evaluate crowd.csv --all --out made")
    assert result.code == 0 and result.out.startswith("There are no known right answers")
    assert result.out.count("?\n") == 5


def test_verdicts_do_not_count(cmpa, gold):
    project = Workspace().adopt("crowd.csv", gold="key.csv", name="mine")
    project.journal.record(Verdict(document="", markable="000", kind="choose", labels=("other",)))
    assert project.curation().labels["label"][0] == "other"
    assert "75.0% of 12" in cmpa("evaluate --project mine").out


def test_an_input_is_not_overwritten(cmpa):
    Path("crowd.csv").rename("classes.csv")
    result = cmpa("evaluate classes.csv --out .")
    assert result.code == 2 and "overwrite" in result.err


def test_score_prints_json_and_keeps_singletons(cmpa, shared_data):
    files = [shared_data / "scorer-cases" / name for name in ("TC-A.key", "TC-A-7.response")]
    result = cmpa("score --json", *files)
    scores = json.loads(result.out)
    assert list(scores) == ["muc", "bcub", "ceafe", "lea"]
    assert scores["ceafe"] == pytest.approx({"recall": 11 / 15, "precision": 0.55, "f1": 22 / 35})
    assert "repeats 1 mention" in result.err
    without = json.loads(cmpa("score --json --no-singletons", *files).out)
    assert without["ceafe"]["recall"] == pytest.approx(0.6)
    assert "CoNLL average   54.1%      42.9%  47.7%" in cmpa("score", *files).out
    assert cmpa("score crowd.csv", files[1]).code == 2
