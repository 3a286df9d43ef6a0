"""Files of another task start another project, whatever ids they reuse."""

import pandas as pd
import pytest

from cmpa_core import InputError, Ruling, Settings, Verdict, load
from cmpa_core.api.simulating import simulate
from cmpa_core.cli import main
from cmpa_core.corpus.doubts import same_task

QUICK = Settings(model="majority")


@pytest.fixture
def other(crowd, save):
    """Another task with the same ids and classes."""
    judgments = simulate(markables=60, annotators=12, classes=3, seed=9).corpus.judgments
    return save(judgments[["markable", "annotator", "label"]], "other.csv")


def decide(project, row, note):
    verdict = Verdict(
        document="", markable=row.markable, kind="choose", labels=row.label, note=note
    )
    project.journal.record(verdict)
    project.journal.record(Ruling(row.annotator, "confirm", note))


def in_force(project):
    curation = project.curation(QUICK)
    return [*curation.decided["note"], *(each.note for each in curation.rulings.values())]


@pytest.fixture
def decided(project, crowd):
    decide(project, crowd.iloc[0], "first")
    return project


@pytest.mark.parametrize("name", ["pets", None], ids=["by name", "at a known path"])
def test_another_task_gets_a_project_of_its_own(name, decided, workspace, crowd, other, save):
    stamp, told = decided.stamp, []
    other = other if name else other.replace(other.with_name("crowd.csv"))
    apart = workspace.adopt(other, name=name, notify=told.append)
    assert (apart.name, [each.code for each in told]) == (other.stem, ["another_task"])
    assert (in_force(apart), in_force(decided), decided.stamp) == ([], ["first", "first"], stamp)
    assert workspace.adopt(other, name=name).name == apart.name
    assert workspace.adopt(save(crowd[:-5])).name == "pets"
    assert len(workspace.projects()) == 2


def test_another_task_cannot_replace_the_corpus(decided, other):
    stamp = decided.stamp
    with pytest.raises(InputError, match="Start another project"):
        decided.update(other, replace=True, settings=QUICK)
    assert decided.stamp == stamp


CORRECTIONS = {
    "fewer rows": lambda rows: rows[::3],
    "other times": lambda rows: rows.assign(time=rows["time"] + pd.Timedelta(hours=1)),
    "renamed classes": lambda rows: rows.assign(label="class " + rows["label"]),
    "other annotators": lambda rows: rows.assign(annotator="x" + rows["annotator"]),
    "a rare new class": lambda rows: rows.assign(label=rows["label"].mask(rows.index < 9, "new")),
}


@pytest.mark.parametrize("correction", CORRECTIONS)
def test_a_corrected_export_keeps_them_in_force(correction, decided, crowd, save):
    corrected = save(CORRECTIONS[correction](crowd), "corrected.csv")
    decided.update(corrected, replace=True, settings=QUICK)
    assert in_force(decided) == ["first", "first"]


def test_the_user_can_say_that_it_is_another_task(decided, workspace, crowd, save):
    batch = save(crowd[:3].assign(annotator=list("xyz")), "x.csv")
    assert workspace.adopt(batch, name="pets", keep=False).name == "x"
    assert workspace.adopt(batch, name="pets").name == "pets"


def run(capsys, project, *arguments):
    place = ["--project", project.name, "--workspace", project.folder.parent, "--model", "majority"]
    with pytest.raises(SystemExit):
        main([str(each) for each in (*arguments, *place)])
    return capsys.readouterr()


def test_an_export_of_other_files_does_not_get_them(decided, other, capsys, tmp_path):
    assert "from people: 0" in run(capsys, decided, "export", other, "--out", tmp_path / "out").out


def test_the_command_says_what_a_replacement_dropped(decided, crowd, save, capsys):
    said = run(capsys, decided, "update", save(crowd[10:], "fewer.csv"), "--replace")
    assert "With 10 judgments dropped and 0 added" in said.out
    assert "dropped 10 judgments" in said.err
    assert "cmpa projects undo pets" in said.err
    assert "dropped" not in "".join(run(capsys, decided, "update"))


def test_real_tasks_that_share_ids_are_told_apart(shared_data):
    valence, ms = (load(shared_data / "crowd" / name / "labels.csv") for name in ("valence", "MS"))
    assert (same_task(valence, ms), same_task(ms, valence)) == (False, False)
