import json
from pathlib import Path

from cmpa_core import Verdict, Workspace


def test_a_projects_verdicts_reach_the_files(cmpa):
    project = Workspace(Path("space")).adopt("crowd.csv", name="pets")
    project.journal.record(Verdict(document="", markable="000", kind="choose", labels=("-1",)))
    run = cmpa("export --project pets --workspace space --out out")
    assert run.code == 0
    assert "Labels: 12, from people: 1" in run.out
    first = json.loads(Path("out/labels.jsonl").read_text().splitlines()[0])
    assert (first["markable"], first["label"], first["source"]) == ("000", "-1", "person")


def test_formats_are_chosen_by_name_and_losses_printed(cmpa, shared_data):
    line = "export --workspace space --out out --model mpa --format conll-2012 --format labels-csv"
    run = cmpa(line, shared_data / "phrase-detectives")
    assert {path.name for path in Path("out").iterdir()} == {
        "chains.conll",
        "labels.csv",
        "release.json",
    }
    assert "chains.conll could not hold:" in run.out
    assert "non-referring markables: left out." in run.out


def test_an_unknown_format_is_refused_before_anything_is_read(cmpa):
    run = cmpa("export missing.csv --workspace space --out out --format conll")
    assert run.code == 2
    assert "'conll' is not a format" in run.err


def test_chains_of_classes_are_refused(cmpa):
    run = cmpa("export crowd.csv --workspace space --out out --format corefud")
    assert run.code == 2
    assert "These labels make no chains" in run.err
    assert not Path("out").exists()


def test_an_input_is_never_overwritten(cmpa):
    before = Path("crowd.csv").rename("labels.csv").read_text()
    run = cmpa("export labels.csv --workspace space --out .")
    assert run.code == 2
    assert Path("labels.csv").read_text() == before


def test_an_input_gets_the_controls_of_its_project(cmpa):
    Path("known.csv").write_text("task,label\n000,-1\n")
    Workspace(Path("space")).adopt("crowd.csv", controls="known.csv")
    assert cmpa("export crowd.csv --workspace space --out out").code == 0
    first = json.loads(Path("out/labels.jsonl").read_text().splitlines()[0])
    assert (first["markable"], first["label"], first["source"]) == ("000", "-1", "control")
