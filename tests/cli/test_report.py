from pathlib import Path

import pytest

from cmpa_core import Workspace
from cmpa_core.review.verdicts import Verdict


def test_a_report_from_files(cmpa):
    result = cmpa("report crowd.csv --model mpa --out new/report.html")
    assert (result.code, result.out.strip()) == (0, f"Wrote {Path('new/report.html')}")
    html = Path("new/report.html").read_text("utf-8")
    assert "3 annotators gave 36 judgments on 12 items. The labels come from MPA." in html


def test_a_report_from_a_project_counts_its_verdicts(cmpa):
    project = Workspace().adopt("crowd.csv", name="tales")
    project.journal.record(Verdict(document="", markable="001", kind="choose", labels=("NA",)))
    assert cmpa("report --project tales --out report.html").code == 0
    assert "<b>1</b>Corrected" in Path("report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("crowd.csv --out crowd.csv", "ends in .html"),
        ("crowd.csv --out .", "It is a folder"),
        ("crowd.csv --out crowd.csv/report.html", "not a folder"),
        ("--out report.html", "nothing to load"),
    ],
)
def test_a_report_that_cannot_be_made_changes_nothing(cmpa, line, cause):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = cmpa(f"report {line}")
    assert result.code == 2
    assert cause in result.err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
