from pathlib import Path

import pandas as pd
import pytest

from cmpa_core import load
from cmpa_core.api.simulating import simulate

KEY = ["document", "markable", "annotator", "mode", "label", "agree", "time", "seconds"]


def rows(corpus, columns=KEY):
    table = corpus.judgments[columns].astype("str")
    return table.sort_values(columns, ignore_index=True)


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("--markables 300 --annotators 30 --seed 2", {"seed": 2}),
        ("--markables 300 --annotators 30 --classes 12", {"classes": 12}),
        ("--markables 300 --annotators 30 --no-validations", {"validations": False}),
        (
            "--markables 1 --annotators 1 --classes 2",
            {"classes": 2, "markables": 1, "annotators": 1},
        ),
    ],
)
def test_the_tables_load_back_with_the_truth(cmpa, flags, options):
    assert cmpa(f"simulate --out made {flags}").code == 0
    made = simulate(**{"markables": 300, "annotators": 30} | options)
    loaded = load("made")
    assert loaded.anaphoric == made.corpus.anaphoric
    pd.testing.assert_frame_equal(rows(loaded), rows(made.corpus))
    truth = ["document", "markable", "label"]
    pd.testing.assert_frame_equal(loaded.gold[truth], made.corpus.gold[truth])
    planted = pd.read_csv("made/planted-annotators.csv")
    assert list(planted["community"]) == list(made.annotators["community"])


@pytest.mark.parametrize("markables", [1, 500])
def test_masxml_loads_back_with_text_and_chains(cmpa, markables):
    assert cmpa(f"simulate --out made --format masxml --markables {markables}").code == 0
    made, loaded = simulate(markables=markables, annotators=100).corpus, load("made")
    pd.testing.assert_frame_equal(rows(loaded, [*KEY, "rating"]), rows(made, [*KEY, "rating"]))
    for table in ("documents", "markables", "gold"):
        pd.testing.assert_frame_equal(getattr(loaded, table), getattr(made, table))


def test_only_an_earlier_simulation_is_replaced(cmpa):
    assert cmpa("simulate --out made --markables 20").code == 0
    assert cmpa("simulate --out made --markables 30").code == 0
    mixed = cmpa("simulate --out made --markables 40 --format masxml")
    assert mixed.code == 2 and "holds other files" in mixed.err
    assert len(load("made").markables) == 30

    Path("mine").mkdir()
    Path("mine/judgments.csv").write_text("precious")
    assert cmpa("simulate --out mine").code == 2
    assert Path("mine/judgments.csv").read_text() == "precious"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--markables 0", "markables = 0"),
        ("--markables 1000000000", "The limit is 20,000,000"),
        ("--classes 5000", "5,000 classes"),
        ("--classes 3 --format masxml", "only anaphora"),
    ],
)
def test_an_impossible_crowd_is_refused(cmpa, flags, cause):
    result = cmpa(f"simulate --out made {flags}")
    assert result.code == 2 and cause in result.err
    assert not Path("made").exists()


def test_the_demo_has_its_own_size(cmpa):
    refused = cmpa("simulate --demo --markables 50 --out tales")
    assert (refused.code, "fixed" in refused.err, Path("tales").exists()) == (2, True, False)
