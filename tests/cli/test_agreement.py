import json
import subprocess
import sys
from pathlib import Path

import pytest

from cmpa_core import fit, load


def test_the_json_is_what_the_dashboard_shows(cmpa):
    printed = json.loads(cmpa("agreement crowd.csv --json").out)
    assert printed == fit(load("crowd.csv")).agreement.summary()
    assert printed["fleiss_kappa"] == pytest.approx(0.25)
    assert printed["cohen_kappa"] is None
    assert "two annotators" in printed["why_undefined"]["cohen_kappa"]


def test_the_text_has_coefficients_confusion_and_pairs(cmpa):
    printed = cmpa("agreement crowd.csv").out
    for part in (
        "alpha is 0.27",
        "Gwet’s AC1",
        "0.25 (",
        "-1 or NA",
        "2 for “-1”, 1 for “NA”",
        "=cy",
    ):
        assert part in printed
    assert printed.count("-1 or NA") == 1


def test_it_takes_reading_flags_and_exclusions(cmpa):
    Path("wide.csv").write_text("item,A,B,C\n1,x,x,y\n2,y,y,x\n")
    Path("out.txt").write_text("C\n")
    run = cmpa("agreement wide.csv --layout wide --exclude out.txt --json")
    assert json.loads(run.out)["cohen_kappa"] == 1
    assert "Left out 2 of 6 rows: by an excluded annotator" in run.err


def test_a_lone_annotator_is_told_why_there_is_no_figure(cmpa):
    Path("one.csv").write_text("item,annotator,label\n1,A,x\n2,A,y\n")
    run = cmpa("agreement one.csv")
    assert (run.code, run.out) == (0, "Agreement is undefined: no item has two annotators.\n")


def test_one_label_throughout_is_explained_once(cmpa):
    rows = (f"{item},{name},x\n" for item in range(3) for name in "ABCD")
    Path("same.csv").write_text("item,annotator,label\n" + "".join(rows))
    assert cmpa("agreement same.csv").out.count("undefined") == 1


def test_it_imports_no_model(cmpa):
    script = (
        "import atexit, sys; atexit.register(lambda: print(*sys.modules));"
        "from cmpa_core.cli import main; main()"
    )
    command = [sys.executable, "-c", script, "agreement", Path("crowd.csv").resolve()]
    root = Path(__file__).parents[2]
    printed = subprocess.run(command, capture_output=True, text=True, check=True, cwd=root).stdout
    models = {name for name in printed.splitlines()[-1].split() if "cmpa_core.model." in name}
    assert models == {"cmpa_core.model.arrays"}
