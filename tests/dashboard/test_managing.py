"""The Data page looks after the open project, and asks before it replaces a corpus."""

import pytest
import streamlit as st

from cmpa_core import Workspace
from tests.dashboard.test_data import drop, press

HEADER = "item,worker,label\n"
FILES = {
    "pets.csv": HEADER + "1,a,cat\n1,b,cat\n2,a,dog\n2,b,dog\n",
    "other.csv": HEADER + "1,a,cat\n1,c,dog\n",
    "gold.csv": "item,label\n1,cat\n2,dog\n",
    "texts.csv": "item,text\n1,Purrs\n2,Barks\n",
}


@pytest.fixture
def project(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    return Workspace().create("pets", tmp_path / "pets.csv", texts=tmp_path / "texts.csv")


@pytest.fixture
def app(project, open_page):
    return open_page("data", project="pets")


def load(app, path):
    press(app.text_input(key="path").set_value(str(path)).run(), "Load")


def ask(app, tmp_path):
    app.text_input(key="path").set_value(str(tmp_path / "other.csv")).run()
    press(app.text_input(key="files name 0").set_value("pets").run(), "Load")


def test_the_same_file_with_gold_keeps_the_texts(app, project, tmp_path):
    drop(app, {"gold.csv": FILES["gold.csv"]})
    load(app, tmp_path / "pets.csv")
    assert project.attachments() == {"gold": "gold.csv", "texts": "texts.csv"}


def test_gold_is_added_and_texts_are_removed_without_the_judgments(app, project, tmp_path):
    (tmp_path / "pets.csv").unlink()
    assert len(app.file_uploader) == 1
    drop(app, {"answers.csv": FILES["gold.csv"]})
    press(app, "Add to this project")
    press(app, "Remove texts")
    corpus = project.corpus()
    assert (len(corpus.gold), set(corpus.markables["text"])) == (2, {""})


def test_a_replacement_is_asked_about_and_undone(app, project, tmp_path):
    stamp = project.stamp
    ask(app, tmp_path)
    assert "Judgments dropped: 3 of 4" in app.main.warning[0].value
    assert "load files" not in [button.key for button in app.button]
    press(app, "Cancel")
    assert (project.stamp, len(app.main.warning)) == (stamp, 0)
    press(app, "Load")
    press(app, "Replace the corpus")
    assert len(project.corpus().judgments) == 2
    assert list(project.attachments()) == ["texts"]
    press(app, "Undo it")
    assert project.stamp == stamp


@pytest.mark.parametrize("evident", [False, True])
def test_files_of_another_task_start_another_project(evident, app, project, tmp_path):
    stamp = project.stamp
    if evident:
        (tmp_path / "other.csv").write_text(HEADER + "1,a,yes\n2,b,no\n")
    ask(app, tmp_path)
    if evident:
        assert "another task" in app.toast[0].value
    else:
        press(app, "Start another project")
    assert (app.selectbox(key="project").value, project.stamp) == ("other", stamp)
    assert Workspace().open("other").attachments() == {}


def test_a_yes_does_not_cover_what_came_in_since_the_question(app, project, tmp_path):
    ask(app, tmp_path)
    (tmp_path / "late.csv").write_text(HEADER + "2,late,dog\n")
    project.update(tmp_path / "late.csv")
    press(app, "Replace the corpus")
    assert len(project.corpus().judgments) == 5
    assert "Judgments dropped: 4 of 5" in app.main.warning[0].value


def test_undo_in_a_stale_tab_leaves_a_later_import(project, open_page, tmp_path):
    project.detach("texts")
    app = open_page("data", project="pets")
    project.attach(gold=tmp_path / "gold.csv")
    press(app, "Undo it")
    assert "nothing was undone" in app.toast[0].value
    assert list(project.attachments()) == ["gold"]


def test_a_project_is_renamed_deleted_and_restored(app, open_page):
    other_tab = open_page("data", project="pets")
    app.text_input(key="new name for pets").set_value("cats")
    press(app, "Rename")
    assert app.selectbox(key="project").value == "cats"
    press(other_tab, "Delete it")
    assert "is called 'cats' now" in other_tab.toast[0].value
    assert other_tab.selectbox(key="project").value == "cats"
    press(app, "Delete it")
    assert Workspace().projects() == []
    press(app, "Restore")
    assert app.selectbox(key="project").value == Workspace().projects()[0].name == "cats"


def test_an_undo_that_is_repeated_is_not_reported_as_failed(project, open_page, tmp_path):
    project.detach("texts")
    project.attach(gold=tmp_path / "gold.csv")
    app = open_page("data", project="pets")
    project.undo_import()  # as by the first click of a double click
    press(app, "Undo it")
    assert app.toast[0].value == "That import has been undone."
    assert len(project.imports()) == 2


def test_another_task_at_a_known_path_is_not_merged_in_silence(app, project, tmp_path):
    project.update(tmp_path / "other.csv")
    stamp = project.stamp
    (tmp_path / "pets.csv").write_text(HEADER + "1,a,yes\n2,b,no\n")
    load(app, tmp_path / "pets.csv")
    assert "classes that the corpus lacks" in app.error[0].value
    assert project.stamp == stamp


@pytest.mark.parametrize("column", ["label", "text"])
def test_a_file_that_names_no_item_is_refused(app, project, column):
    before = project.attachments()
    drop(app, {"expert.csv": f"item,{column}\nq1,cat\nq2,dog\n"})
    press(app, "Add to this project")
    assert "names nothing" in app.error[0].value
    assert (project.attachments(), len(app.toast)) == (before, 0)


def test_a_folders_facts_are_read_and_its_project_opens_after_a_restart(open_page, tmp_path):
    (tmp_path / "labels.csv").write_text(FILES["pets.csv"])
    (tmp_path / "annotators.csv").write_text("annotator,team\na,red\nb,blue\n")
    load(open_page("data"), tmp_path)
    (listing,) = Workspace().projects()
    receipt = Workspace().open(listing.name).corpus().receipt
    assert "annotator table" in [source.format for source in receipt.sources]
    assert "files_skipped" not in [finding.code for finding in receipt.findings]
    st.cache_resource.clear()
    assert open_page("overview").selectbox(key="project").value == listing.name


def test_the_demo_opens_again_after_a_restart(open_page):
    Workspace().folder.mkdir(parents=True, exist_ok=True)
    demo = open_page("overview").selectbox(key="project").value
    st.cache_resource.clear()
    assert open_page("overview").selectbox(key="project").value == demo
