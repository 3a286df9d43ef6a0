"""Several questions in a project, and in each command. The crowds are simulated."""

import json
import shutil

import pandas as pd
import pytest

import cmpa_core as cmpa
from cmpa_core.cli import main
from cmpa_core.project.answers import Answer
from tests.questions.crowds import saved, survey

MONDAY, TUESDAY = survey(40, 5), survey(20, 6, seed=1, start=40)
QUICK = cmpa.Settings(model="mpa")


@pytest.fixture
def project(tmp_path):
    return cmpa.Workspace(tmp_path / "ws").create("p", saved(MONDAY, tmp_path / "monday.csv"))


@pytest.fixture
def run(project, capsys):
    def command(*words, stored=True, code=0):
        place = ["--project", "p", "--workspace", project.folder.parent] * stored
        with pytest.raises(SystemExit) as stop:
            main([str(word) for word in (*words, *place)])
        printed = capsys.readouterr()
        assert stop.value.code == code, printed.err
        return printed.err if code else printed.out

    return command


def reopened(project):
    shutil.rmtree(project.folder / "cache")
    return cmpa.Project(project.folder)


def verdict(label, question=""):
    return cmpa.Verdict(
        document="", markable="s1", kind="choose", labels=[label], question=question
    )


def test_a_project_opens_with_its_questions_and_its_fit(project):
    labels = project.fit(QUICK).labels
    assert cmpa.Project(project.folder).fit(QUICK).labels.equals(labels)
    assert reopened(project).corpus().digest == project.corpus().digest


def test_verdicts_go_by_question(project):
    project.journal.record(verdict("A", "topic"))
    project.only("abusive").journal.record(verdict("yes"), replaces=None)
    assert [it.labels for it in project.only("topic").journal.verdicts()] == [("a",)]
    people = project.curation(QUICK).labels.query("source == 'person'")
    assert people[["question", "label"]].to_numpy().tolist() == [["abusive", "yes"], ["topic", "a"]]
    with pytest.raises(cmpa.InputError, match="several"):
        project.journal.record(verdict("a"))
    project.learn_from_decisions()
    controls = project.fit(QUICK).corpus.controls
    assert controls[["question", "label"]].equals(
        people[["question", "label"]]
        .astype(controls.dtypes[["question", "label"]])
        .reset_index(drop=True)
    )


@pytest.mark.parametrize("repeated", [MONDAY[:0], MONDAY, MONDAY.query("question == 'topic'")])
def test_an_update_counts_each_answer_once(project, tmp_path, repeated):
    changes = project.update(
        saved(pd.concat([repeated, TUESDAY]), tmp_path / "b.csv"), settings=QUICK
    )
    assert (changes.new_judgments, changes.new_markables) == (len(TUESDAY), 20)
    assert changes.new_annotators["annotator"].tolist() == ["p5"]
    assert project.only("topic").changes(QUICK).new_judgments == 20 * 6
    corpus = reopened(project).corpus()
    assert corpus.digest == project.corpus().digest
    assert corpus.only("topic").receipt.kept == 40 * 5 + 20 * 6


def test_an_export_may_answer_one_question_or_a_new_one(project, tmp_path):
    topic = TUESDAY.query("question == 'topic'")
    project.update(saved(topic.drop(columns="question"), tmp_path / "b.csv"), settings=QUICK)
    both = pd.concat([topic, topic.assign(question="genre")])
    project.update(saved(both, tmp_path / "c.csv"), settings=QUICK)
    counts = reopened(project).corpus().judgments["question"].value_counts()
    assert (counts["topic"], counts["genre"]) == (40 * 5 + len(topic), len(topic))


def test_a_corrected_follow_up_lasts_until_it_is_undone(project, run, tmp_path):
    run("update", "--follow-up", "target=", "--model", "mpa")
    project.update(saved(TUESDAY, tmp_path / "b.csv"), settings=QUICK)
    assert reopened(project).corpus().only("target").condition is None
    project.undo_import()
    project.undo_import()
    assert str(project.corpus().only("target").condition) == "abusive is yes"


def test_an_answer_names_its_question(project):
    project.answer(Answer(markable="s1", label="b", annotator="new", question="topic"))
    rows = project.corpus().judgments
    assert rows.loc[rows["annotator"] == "new", "question"].tolist() == ["topic"]


def test_fit_and_agreement_take_the_file_as_it_is(run, tmp_path):
    run("fit", tmp_path / "monday.csv", "--out", tmp_path / "out", stored=False)
    for name in ("labels", "candidates", "abilities", "communities"):
        assert pd.read_csv(tmp_path / "out" / f"{name}.csv").columns[0] == "question"
    assert len(pd.read_csv(tmp_path / "out" / "annotators.csv")) == 5
    assert "If abusive is yes" in run("agreement", tmp_path / "monday.csv", stored=False)
    found = json.loads(run("agreement", tmp_path / "monday.csv", "--json", stored=False))
    assert {each["question"] for each in found["questions"]} == {*MONDAY["question"]}


def test_the_commands_on_a_project_take_all_questions_or_one(project, run, tmp_path):
    answers = MONDAY.query("annotator == 'p0' and question in ('topic', 'abusive')")
    answers = saved(answers.drop(columns="annotator"), tmp_path / "robot.csv")
    project.attach(machines=answers)
    project.attach(gold=shutil.copy(answers, tmp_path / "gold.csv"))
    assert "Question: topic" in run("compare")
    scored = json.loads(run("evaluate", "--json"))["accuracy"]
    assert {row["question"] for row in scored} == {"topic", "abusive"}
    assert "10 judgments" in run("ask", "--budget", 10, "--out", tmp_path / "batch")
    run("export", "--question", "topic", "--out", tmp_path / "topic")
    assert "question" not in pd.read_csv(tmp_path / "topic" / "labels.csv")
    assert "--question" in run("audit", "--out", tmp_path / "sample.csv", code=2)
    run("audit", "--question", "topic", "--size", 5, "--out", tmp_path / "sample.csv")
    assert len(pd.read_csv(tmp_path / "sample.csv")) == 5
