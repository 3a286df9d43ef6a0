"""A decision counts only in the task in which it was made, whatever ids another task reuses."""

import pandas as pd
import pytest

from cmpa_core import Ruling, Settings, Verdict, load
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


@pytest.mark.parametrize("way", ["update", "adopt"])
def test_each_task_keeps_its_own_decisions(way, decided, workspace, crowd, other):
    def replace():
        if way == "update":
            decided.update(other, replace=True, settings=QUICK)
        else:
            workspace.adopt(other, name="pets")

    replace()
    assert in_force(decided) == []
    assert list(decided.curation(QUICK).orphans["note"]) == ["first"]
    decide(decided, crowd.iloc[0], "second")
    decided.undo_import()
    assert in_force(decided) == ["first", "first"]
    replace()
    assert in_force(decided) == ["second", "second"]
    assert len(decided.journal.history()) == 2


def test_the_question_counts_what_is_set_aside(decided, workspace, other):
    asked = []
    workspace.adopt(other, name="pets", confirm=lambda each: not asked.append(each))
    assert "1 decision and 1 ruling" in " ".join(asked[0].sentences())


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


def test_they_count_again_with_a_later_export_of_their_task(decided, crowd, other, save):
    decided.update(other, replace=True, settings=QUICK)
    decided.update(save(crowd[:-5], "later.csv"), replace=True, settings=QUICK)
    assert in_force(decided) == ["first", "first"]


def test_a_corpus_in_between_does_not_carry_them_over(decided, crowd, other, save):
    strangers = crowd.assign(markable="x" + crowd["markable"], annotator="x" + crowd["annotator"])
    decided.update(save(strangers, "strangers.csv"), replace=True, settings=QUICK)
    decided.update(other, replace=True, settings=QUICK)
    assert in_force(decided) == []


def test_the_user_can_say_that_it_is_another_task(decided, workspace, crowd, save):
    workspace.adopt(save(crowd[:3].assign(annotator=list("xyz")), "x.csv"), name="pets", keep=False)
    assert in_force(decided) == []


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


def test_the_command_warns_of_another_task(decided, other, capsys):
    said = run(capsys, decided, "update", other, "--replace")
    for words in ("another task", "It lacks", "1 decision and 1 ruling", "projects undo pets"):
        assert words in said.err


def test_real_tasks_that_share_ids_are_told_apart(shared_data):
    valence, ms = (load(shared_data / "crowd" / name / "labels.csv") for name in ("valence", "MS"))
    assert (same_task(valence, ms), same_task(ms, valence)) == (False, False)
