from pathlib import Path

import pandas as pd

from cmpa_core import Workspace
from tests.readers import exports

ROWS = [row | {"OUTPUT:topic": "days"} for row in exports.toloka_rows()]


def written():
    labels = pd.read_csv("out/labels.csv", dtype=str)
    return dict(zip(labels["markable"], labels["label"], strict=True))


def test_the_command_lists_the_questions_and_reads_the_one_picked(cmpa):
    Path("pool.tsv").write_text(exports.table(ROWS, delimiter="\t"), encoding="utf-8")
    both = cmpa("fit pool.tsv --out both")
    assert both.code == 0 and "Question: mood" in both.out and "Question: topic" in both.out
    assert cmpa("fit pool.tsv --question topic --out out").code == 0
    assert written() == dict.fromkeys("123", "days")


def test_the_command_reads_maces_layout(cmpa):
    Path("mace.csv").write_text("x,x,\n\n,y,y\n")
    assert cmpa("fit mace.csv --layout mace --out out").code == 0
    assert written() == {"1": "x", "3": "y"}


def test_a_project_reads_a_later_export_with_its_question_and_columns():
    first, later = (exports.upload(exports.table(part)) for part in (ROWS[:4], ROWS[4:]))
    name = Workspace().adopt(first, question="mood", columns={"markable": "INPUT:text"}).name
    project = Workspace().open(name)
    project.update(later)
    expected = [(exports.TEXTS[item], who, label) for item, who, label in exports.VOTES]
    assert exports.votes(project.corpus()) == expected
