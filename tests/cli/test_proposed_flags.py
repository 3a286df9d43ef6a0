"""What an error or a note proposes is run as it stands. All data is made up."""

import re
import shlex
from pathlib import Path

import pandas as pd
import pytest

from cmpa_core import Workspace

ROWS = [(item, who, "xy"[item % 2]) for item in range(1, 5) for who in ("ann", "bob", "cy")]
LONG = "".join(f"{item},{who},{label}\n" for item, who, label in ROWS)


def answers():
    labels = pd.read_csv("out/annotators.csv")
    return sorted(labels["annotator"])


@pytest.mark.parametrize(
    ("content", "people"),
    [
        ("Tasse,Wer war's?,-Getränk\n" + LONG, 3),
        ("task,worker,rater,label\n" + LONG.replace(",x", ",r,x").replace(",y", ",r,y"), 3),
        ("row,rater,label1,time\n" + LONG.replace("\n", ",2.5\n"), 3),
        ("item,rater,label,time\n" + LONG.replace("\n", ",2.5\n"), 3),
        ("Tasse,ann,bob\n1,x,x\n2,y,x\n3,y,y\n4,y,y\n", 2),
        ("id,text,label\n1,One,x\n2,Two,y\n", 1),
        ("item,worker,question,label\n1,a,the mood,sad\n1,a,topic,food\n", 1),
    ],
)
def test_the_flags_that_an_error_proposes_work(cmpa, content, people):
    Path("odd.csv").write_text(content, encoding="utf-8")
    error = cmpa("fit odd.csv --out out").err
    flags = shlex.split(re.findall(r"(?:add|as in): (--.*)", error)[-1])
    assert cmpa("fit odd.csv --out out", *flags).code == 0
    assert len(answers()) == people


def test_a_project_keeps_its_marks_and_knows_a_later_file_for_one_persons(cmpa):
    def write(who, header, labels):
        rows = "".join(f"Text {place},{label},{place}\n" for place, label in enumerate(labels))
        Path(f"{who}.csv").write_text(f"text,{header},size\n{rows}")

    write("ann", "mood", "xyx?")
    write("bob", "mood", "xyyx")
    write("cy", "mood", "?xxx")
    assert cmpa("update ann.csv bob.csv --create --project team --missing ?").code == 0
    assert cmpa("update cy.csv --project team").code == 0
    project = Workspace().open("team")
    for path in (project.folder / "cache").iterdir():
        path.unlink()
    judgments = project.corpus().judgments
    assert judgments["annotator"].value_counts().to_dict() == {"bob": 4, "ann": 3, "cy": 3}
    assert judgments["markable"].nunique() == 4


def test_a_project_that_took_in_gold_in_other_codes_still_opens(cmpa, monkeypatch):
    Path("key.csv").write_text("item,label\n000,a\n001,b\n")
    line = "update crowd.csv --create --project old --gold key.csv"
    assert "shares no label" in cmpa(line).err
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr(
            "cmpa_core.project.importing.refuse_foreign_gold", lambda *_, **__: None
        )
        assert cmpa(line).code == 0
    project = Workspace().open("old")
    for path in (project.folder / "cache").iterdir():
        path.unlink()
    assert len(project.corpus().gold) == 2
