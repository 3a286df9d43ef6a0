import os
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from cmpa_core import InputError, Settings, Verdict, Workspace, load
from cmpa_core.cli import main
from cmpa_core.readers import Upload


def overrule(project, markable):
    project.journal.record(Verdict(document="", markable=markable, kind="choose", labels=["mine"]))


def from_people(curation):
    labels = curation.labels
    return labels.loc[labels["source"] == "person", ["markable", "label"]].to_numpy().tolist()


def execute(project, statement):
    with closing(sqlite3.connect(project.folder / "project.sqlite")) as connection, connection:
        connection.execute(statement)


def test_a_verdict_survives_reopening_and_refitting(project, workspace, crowd):
    markable = crowd["markable"][0]
    overrule(project, markable)
    for settings in (Settings(), Settings(model="majority"), Settings(seed=3)):
        curation = Workspace(workspace.folder).open("pets").curation(settings)
        assert from_people(curation) == [[markable, "mine"]]
        assert "mine" not in set(curation.analysis.labels["label"])


def test_a_verdict_whose_markable_has_gone_is_listed_and_can_return(
    project, workspace, crowd, save
):
    gone, *_, kept = crowd["markable"].unique()
    overrule(project, gone)
    overrule(project, kept)
    assert workspace.adopt(save(crowd[crowd["markable"] != gone])).name == "pets"
    assert from_people(project.curation()) == [[kept, "mine"]]
    assert project.curation().orphans["markable"].tolist() == [gone]
    workspace.adopt(save(crowd))
    assert sorted(from_people(project.curation())) == sorted([[gone, "mine"], [kept, "mine"]])


@pytest.mark.parametrize("kind", ["file", "folder", "zip", "upload"])
def test_a_moved_project_opens_without_its_originals_or_its_cache(kind, crowd, save, tmp_path):
    file = save(crowd.rename(columns={"annotator": "Who"}), "in/crowd.csv")
    given = {
        "file": file,
        "folder": file.parent,
        "zip": shutil.make_archive(tmp_path / "crowd", "zip", file.parent),
        "upload": Upload("crowd.csv", file.read_bytes()),
    }[kind]
    gold = save(crowd[["markable", "label"]].drop_duplicates("markable"), "gold.csv")
    reading = {"gold": gold, "columns": {"annotator": "Who"}}
    expected = load(given, **reading).digest
    folder = Workspace(tmp_path / "old").create("pets", given, **reading).folder
    for original in (file, gold, tmp_path / "crowd.zip"):
        original.unlink()
    shutil.rmtree(folder / "cache")
    folder.parent.rename(tmp_path / "new")
    assert Workspace(tmp_path / "new").open("pets").corpus().digest == expected


def test_the_real_documents_come_back_whole(workspace, shared_data, real_corpus):
    folder = workspace.adopt(shared_data / "phrase-detectives").folder
    assert workspace.open("phrase-detectives").corpus().digest == real_corpus.digest
    shutil.rmtree(folder / "cache")
    assert workspace.open("phrase-detectives").corpus().digest == real_corpus.digest


def test_inputs_find_their_project_by_content_or_by_path(project, workspace, crowd, save):
    assert workspace.adopt(save(crowd, "copy.csv")).name == "pets"
    assert workspace.find(save(crowd[:-1], "copy.csv")).name == "pets"
    assert workspace.find(save(crowd[:-1], "other.csv")) is None
    assert workspace.adopt(save(crowd[:-1], "a/pets.csv")).name == "pets-2"


def test_threads_that_open_the_same_input_at_once_share_one_project(workspace, crowd, save):
    file = save(crowd)
    with ThreadPoolExecutor(3) as pool:
        names = set(pool.map(lambda _: Workspace(workspace.folder).adopt(file).name, range(3)))
    assert names == {path.name for path in workspace.folder.iterdir()} == {"crowd"}


def test_a_bad_export_changes_nothing(project, workspace, tmp_path):
    before = project.corpus().digest
    (tmp_path / "crowd.csv").write_text("markable,annotator,label\n")
    for name in (None, "fresh"):
        with pytest.raises(InputError):
            workspace.adopt(tmp_path / "crowd.csv", name=name)
    assert [path.name for path in workspace.folder.iterdir()] == ["pets"]
    assert workspace.open("pets").corpus().digest == before


@pytest.mark.parametrize("name", ["pets", "fresh"])
def test_a_kill_while_sources_are_copied_leaves_the_workspace_as_it_was(
    name, project, workspace, crowd, save
):
    code = """
import os, sys
from cmpa_core import Workspace
os.fsync = lambda _: (print("copying", flush=True), input())
Workspace(sys.argv[1]).adopt(sys.argv[2], name=sys.argv[3])
"""
    overrule(project, "m1")
    before, newer = workspace.projects(), save(crowd[:-5], "newer.csv")
    command = [sys.executable, "-c", code, workspace.folder, newer, name]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        assert writer.stdout.readline().strip() == b"copying"
        writer.kill()
    assert workspace.projects() == before
    drafts = list(workspace.folder.rglob(".unfinished-*"))
    assert drafts
    for draft in drafts:
        os.utime(draft, (0, 0))
    assert len(workspace.adopt(newer, name=name).corpus().judgments) == len(crowd) - 5
    assert not list(workspace.folder.rglob(".unfinished-*"))


def test_a_newer_schema_is_refused_and_left_untouched(project, workspace, tmp_path):
    execute(project, "PRAGMA user_version = 3")
    content = (project.folder / "project.sqlite").read_bytes()
    attempts = [
        lambda: workspace.open("pets"),
        lambda: workspace.adopt(tmp_path / "crowd.csv", name="pets"),
        lambda: overrule(project, "m1"),
    ]
    for attempt in attempts:
        with pytest.raises(InputError, match=r"pets/project.sqlite: .*newer version.* Upgrade"):
            attempt()
    assert "newer version" in workspace.projects()[0].problem
    assert (project.folder / "project.sqlite").read_bytes() == content


@pytest.mark.parametrize("length", [0, 50, 5000])
def test_a_damaged_database_is_named_and_not_replaced(length, workspace, crowd, save):
    database = workspace.adopt(save(crowd)).folder / "project.sqlite"
    database.write_bytes(content := database.read_bytes()[:length])
    with pytest.raises(InputError, match="damaged"):
        workspace.adopt(save(crowd))
    assert database.read_bytes() == content


def test_damaged_rows_are_noticed_and_mended_from_the_original(project, workspace, crowd, save):
    (rows,) = (project.folder / "rows").iterdir()
    rows.write_bytes(rows.read_bytes()[:-100])
    shutil.rmtree(project.folder / "cache")
    with pytest.raises(InputError, match="stored rows are damaged"):
        workspace.open("pets").corpus()
    workspace.adopt(save(crowd))
    shutil.rmtree(project.folder / "cache")
    assert len(workspace.open("pets").corpus().judgments) == len(crowd)


def test_no_source_is_read_to_open_mark_detach_or_undo(project, workspace, crowd, save, forbid):
    project.attach(gold=save(crowd[["markable", "label"]][:1], "gold.csv"))
    project.update(save(crowd[:3].assign(annotator=list("xyz")), "late.csv"))
    digest = project.corpus().digest
    forbid("parse")
    for folder in ("cache", "sources"):
        shutil.rmtree(project.folder / folder)
    project = workspace.open("pets")
    project.mark_machine("x")
    project.detach("gold")
    assert (project.corpus().machine_names, len(project.corpus().gold)) == (("x",), 0)
    project.undo_import()
    project.undo_import()
    assert project.corpus().digest == digest


@pytest.mark.parametrize("name", ["", "..", "../out", "a/b", ".hidden", "nul", "x" * 61, "pets"])
def test_a_name_must_be_plain_and_free(name, project, workspace, tmp_path):
    with pytest.raises(InputError, match="name"):
        workspace.create(name, tmp_path / "crowd.csv")


def test_an_unknown_name_lists_the_projects(project, workspace):
    with pytest.raises(InputError, match=r"no project named 'pest'. It has: pets"):
        workspace.open("pest")


def test_the_command_lists_projects_and_those_that_cannot_open(
    project, workspace, crowd, save, capsys
):
    overrule(project, "m1")
    execute(workspace.create("future", save(crowd)), "PRAGMA user_version = 3")
    with pytest.raises(SystemExit, match="0"):
        main(["projects", "--workspace", str(workspace.folder)])
    _, pets, future = capsys.readouterr().out.splitlines()
    assert pets.split()[3:] == ["60", str(crowd["annotator"].nunique()), str(len(crowd)), "1"]
    assert future.startswith("future") and "newer version" in future


def test_names_that_differ_only_in_case_are_one_name(workspace, project, crowd, save):
    other = save(crowd[5:], "PETS.csv")
    assert workspace.adopt(other).name == "PETS-2"
    for take in (
        lambda: workspace.create("Pets", other),
        lambda: workspace.adopt(other, name="Pets"),
        lambda: workspace.rename("PETS-2", "Pets"),
    ):
        with pytest.raises(InputError, match="'pets' is taken"):
            take()
    workspace.rename("pets", "Pets")
    assert workspace.now_called("pets") == "Pets"


def test_opening_a_renamed_or_deleted_project_says_where_it_went(workspace, project):
    workspace.rename("pets", "cats")
    with pytest.raises(InputError, match="is called 'cats' now"):
        workspace.open("pets")
    workspace.delete("cats")
    with pytest.raises(InputError, match="cmpa projects restore cats"):
        workspace.open("pets")
