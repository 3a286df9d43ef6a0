"""Items that nobody has judged, single answers, and who may write what."""

import shutil

import pandas as pd
import pytest

from cmpa_core import InputError, Project, Ruling, Settings, Verdict
from cmpa_core.project import Answer
from cmpa_core.project.database import NotAllowed

QUICK = Settings(model="majority")


def labels(project):
    return project.fit(QUICK).labels.set_index("markable")["label"]


def test_an_item_exists_before_anyone_has_judged_it(project, workspace, crowd, save):
    items = pd.DataFrame({"markable": ["new"], "text": ["Not seen yet"]})
    project.add_items(items)
    project.add_items(items)
    assert [(each.action, each.markables) for each in project.imports()[1:]] == [
        ("items added", 61)
    ]
    project.update(save(crowd[5:], "fewer.csv"), replace=True, settings=QUICK)
    shutil.rmtree(project.folder / "cache")
    corpus = workspace.open("pets").corpus()
    assert corpus.markables["text"][corpus.find_item("", "new")] == "Not seen yet"
    assert "new" not in set(corpus.judgments["markable"])


def test_an_answer_is_a_judgment_until_it_is_undone(project, workspace, crowd, save):
    project.add_items(pd.DataFrame({"markable": ["new"]}))
    stamp, answer = (
        project.stamp,
        Answer(markable="new", label="Class-2", annotator="ann", seconds=3),
    )
    entry = project.answer(answer)
    assert project.answer(answer) == entry and project.stamp != stamp
    row = workspace.open("pets").corpus().judgments.iloc[-1]
    assert list(row[["annotator", "label", "mode", "seconds"]]) == [
        "ann",
        "class-2",
        "annotation",
        3,
    ]
    assert pd.notna(row["time"]) and labels(project)["new"] == "class-2"
    late = crowd[:1].assign(annotator="late")
    for export in (late, pd.concat([crowd, late, late.assign(annotator="later")])):
        assert project.update(save(export, "more.csv"), settings=QUICK).new_judgments == 1
    project.undo_import(project.stamp)
    assert labels(project)["new"] == "class-2"
    project.journal.undo(entry)
    assert len(project.corpus().judgments) == len(crowd) + 1


def test_a_validation_keeps_its_side(project):
    for name, agree in (("ann", True), ("bob", False)):
        project.answer(Answer(markable="m1", label="class-1", annotator=name, agree=agree))
    rows = project.corpus().judgments[-2:]
    assert (set(rows["mode"]), list(rows["agree"])) == ({"validation"}, [True, False])


@pytest.mark.parametrize(
    "wrong",
    [{"markable": "9"}, {"label": "many"}, {"label": " "}, {"annotator": ""}, {"agree": True}],
)
def test_an_answer_that_could_not_count_is_refused(wrong, workspace, save):
    rows = pd.DataFrame({"item": [1, 1], "annotator": ["a", "b"], "label": [1, 3]})
    project = workspace.create("stars", save(rows), scale="1,2,3")
    with pytest.raises(InputError):
        project.answer(Answer(**{"markable": "1", "label": "2", "annotator": "c"} | wrong))
    assert len(project.corpus().judgments) == 2


WRITES = {
    "player": lambda project: project.answer(Answer(markable="m1", label="class-1")),
    "curator": lambda project: project.journal.record(Ruling("player-001", "clear")),
    "admin": lambda project: project.mark_machine("player-001"),
}


@pytest.mark.parametrize("role", [None, *WRITES])
def test_a_role_covers_its_own_writes_and_those_below(role, project):
    project.set_role("ann", "admin")
    hers = Project(project.folder, "ann")
    project.set_role("ann", role)
    covered = [None, *WRITES].index(role)
    for write in [*WRITES.values()][:covered]:
        write(hers)
    before = project.stamp, project.journal.revision
    for write in [*WRITES.values()][covered:]:
        with pytest.raises(NotAllowed):
            write(hers)
    assert (project.stamp, project.journal.revision) == before


def test_a_write_stands_under_the_name_of_who_made_it(project):
    project.set_role("ann", "admin")
    hers = Project(project.folder, "ann")
    hers.journal.record(Verdict(document="", markable="m1", kind="problem", reviewer="bob"))
    hers.answer(Answer(markable="m1", label="class-1", annotator="bob"))
    hers.mark_machine("player-001")
    project.journal.record(Verdict(document="", markable="m2", kind="problem", reviewer="cyd"))
    assert [each.reviewer for each in project.journal.verdicts()] == ["ann", "cyd"]
    assert project.corpus().judgments["annotator"].iloc[-1] == "ann"
    assert [each.person for each in project.imports()] == ["", "ann"]
    roles = {each.name: each.role for each in project.people()}
    assert roles == {"": "admin", "ann": "admin", "cyd": None}


def test_a_player_takes_back_only_their_own_answer(project):
    project.set_role("ann", "player")
    hers = Project(project.folder, "ann")
    own, other = (
        each.answer(Answer(markable="m1", label="class-1", annotator="bob"))
        for each in (hers, project)
    )
    with pytest.raises(NotAllowed):
        hers.journal.undo(other)
    with pytest.raises(NotAllowed):
        hers.set_role("ann", "admin")
    hers.journal.undo(own)
    assert {"ann", "bob"} & set(project.corpus().judgments["annotator"]) == {"bob"}
