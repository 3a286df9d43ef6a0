"""The list of a project's imports, and undoing the last. The crowd is simulated."""

import shutil
from pathlib import Path

import pytest

from cmpa_core import InputError, Settings, Verdict, load
from cmpa_core.readers import Upload

QUICK = Settings(model="majority")


def test_imports_are_listed_with_their_files_and_counts(workspace, crowd, save):
    gold = save(crowd[["markable", "label"]][:1], "gold.csv")
    project = workspace.create("pets", save(crowd[:100], "monday.csv"), gold=gold)
    project.update(save(crowd[100:150], "tuesday.csv"), settings=QUICK)
    project.update(save(crowd[:30], "few.csv"), replace=True, settings=QUICK)
    listed = project.imports()
    assert [(each.action, each.files, each.judgments) for each in listed] == [
        ("started", ("monday.csv", "gold.csv"), 100),
        ("added", ("tuesday.csv",), 150),
        ("replaced", ("few.csv",), 30),
    ]
    assert listed[0].time < listed[1].time < listed[2].time


@pytest.mark.parametrize(
    ("rows", "replace"),
    [(slice(200, 300), False), (slice(300), False), (slice(250, 300), True)],
    ids=["new days", "cumulative", "replacement"],
)
def test_the_last_import_is_undone_from_the_stored_rows(rows, replace, workspace, crowd, save):
    project = workspace.create("pets", save(crowd[:100]))
    project.update(save(crowd[100:200]), settings=QUICK)
    before = project.stamp, project.corpus().digest
    first = project.update(save(crowd[rows]), replace=replace, settings=QUICK)
    after = project.corpus().digest
    project.journal.record(Verdict(document="", markable=crowd["markable"][0], kind="problem"))
    shutil.rmtree(project.folder / "cache")
    assert project.undo_import().files == ("crowd.csv",)
    assert (project.stamp, workspace.open("pets").corpus().digest) == before
    assert project.journal.count() == 1

    (kept,) = project.folder.glob("undone/*/*/crowd.csv")
    again = project.update(kept, replace=replace, settings=QUICK)
    assert (project.corpus().digest, again.new_judgments) == (after, first.new_judgments)


def test_an_undone_upload_can_be_found_again(project, crowd):
    late = crowd[:5].assign(annotator="late").to_csv(index=False).encode()
    project.update(Upload("late?.csv", late), settings=QUICK)
    project.undo_import()
    (kept,) = project.folder.glob("undone/*/*/*.csv")
    assert len(load(kept).judgments) == 5


def test_an_undo_that_is_repeated_takes_back_no_more(workspace, crowd, save):
    project = workspace.create("pets", save(crowd[:100]))
    for start in (100, 200):
        project.update(save(crowd[start : start + 100]), settings=QUICK)
    seen = project.stamp
    project.undo_import(seen)
    with pytest.raises(InputError, match="no longer the project's last"):
        project.undo_import(seen)
    assert len(project.corpus().judgments) == 200


def test_what_cannot_be_undone_is_refused_and_stays(workspace, crowd, save):
    project = workspace.create("pets", save(crowd[:100]))
    with pytest.raises(InputError, match="only the import that started it"):
        project.undo_import()
    for end in (200, 300):
        project.update(save(crowd[:end]), settings=QUICK)
    project.undo_import()
    with pytest.raises(InputError, match="no longer kept"):
        project.undo_import()
    shutil.rmtree(project.folder / "cache")
    assert len(workspace.open("pets").corpus().judgments) == 200


def test_an_import_of_schema_1_is_listed_and_undone(workspace):
    shutil.unpack_archive(Path(__file__).parent / "migrations" / "version-1.zip", workspace.folder)
    project = workspace.open("simulated")
    assert [each.action for each in project.imports()] == ["started", "added", "added"]
    assert project.undo_import().judgments == 51
    assert (len(project.corpus().judgments), project.journal.count()) == (32, 3)
