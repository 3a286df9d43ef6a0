"""An admin's corrections to markables."""

import pytest
from streamlit.testing.v1 import AppTest

from cmpa_core import InputError, Project, Workspace, export, load
from cmpa_core.api.documents import read_documents
from cmpa_core.project.answers import Answer
from cmpa_core.project.contents import with_items
from cmpa_core.project.database import NotAllowed


def write_tale(folder, words="Ann saw the old <b> . She ran ."):
    text = "".join(
        f'<W id="w{at}">{word.replace("<", "&lt;")}</W>' for at, word in enumerate(words.split())
    )
    markables = {"m1": (0, 0, "DN"), "m2": (2, 3, "DN"), "m3": (6, 6, 'DO" ante="m1')}
    for name, (start, end, label) in markables.items():
        anchors = "".join(f'<anchor mode="a" type="{label}" user_id="{who}"/>' for who in "abc")
        text += f'<nh head="w{end}"><am id="{name}" span="w{start}..w{end}"/></nh>'
        text += f'<PDante id="{name}">{anchors}</PDante>'
    file = folder / "tale-game.xml"
    file.write_text(f"<dalidoc><s>{text}</s></dalidoc>")
    return file


@pytest.fixture
def project(tmp_path):
    return Workspace(tmp_path / "projects").create("tales", write_tale(tmp_path))


def texts(project):
    rows = project.corpus().markables.query("not hidden")
    return dict(zip(rows["markable"], rows["text"], strict=True))


def labelled(project):
    return project.fit().labels["markable"].tolist()


def test_changes_last_and_lose_no_judgment(project, tmp_path):
    added = project.markables.add("tale", 0, 4)
    project.answer(Answer(document="tale", markable=added, label="NR", annotator="d"))
    project.markables.correct("tale", "m2", 2, 4)
    project.markables.hide("tale", "m2")
    assert labelled(project) == [added, "m1", "m3"]
    project.markables.hide("tale", "m2", False)
    again = Project(project.folder)
    assert texts(again)["m2"] == "the old <b>"
    assert labelled(again) == [added, "m1", "m2", "m3"]
    assert again.corpus().judgments["item"].value_counts().sort_index().tolist() == [1, 3, 3, 3]
    export(again.curation(), tmp_path / "out", "masxml")
    assert load(tmp_path / "out/masxml.zip").markables.equals(again.corpus().markables)


def test_a_head_stays_only_inside_its_markable(project):
    project.markables.correct("tale", "m2", 2, 4)
    assert project.corpus().markables["head_start"][1] == 3
    project.markables.correct("tale", "m2", 4, 4)
    assert project.corpus().markables["head_start"][1] == -1


def test_only_admins_change_markables_and_each_is_named(project):
    project.set_role("ada", "admin")
    project.set_role("cy", "curator")
    with pytest.raises(NotAllowed):
        project.acting_as("cy").markables.hide("tale", "m1")
    for _ in range(2):
        project.acting_as("ada").markables.hide("tale", "m1", signed="someone else")
    project.markables.add("tale", 4, 4, signed="lou")
    history = project.markables.history()[["person", "action", "words"]]
    assert history.to_numpy().tolist() == [["ada", "hidden", "Ann"], ["lou", "added", "<b>"]]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("tale", "m2", 4, 2), "not a run"),
        (("tale", "m2", 2, 9), "not a run"),
        (("tale", "m2", 0, 0), "are the markable 'm1'"),
        (("tale", "m9", 1, 1), "no markable"),
    ],
)
def test_a_wrong_correction_stores_nothing(project, arguments, cause):
    with pytest.raises(InputError, match=cause):
        project.markables.correct(*arguments)
    assert project.markables.history().empty


def test_a_correction_outlasts_an_export_but_not_its_text(project, tmp_path):
    project.markables.correct("tale", "m2", 2, 4)
    file = write_tale(tmp_path)
    file.write_text(file.read_text().replace('user_id="c"', 'user_id="d"'))
    project.update(file)
    assert texts(project)["m2"] == "the old <b>"
    project.update(write_tale(tmp_path, "Ann saw the dog bark . She ran ."), replace=True)
    assert texts(project)["m2"] == "the dog"


def test_new_items_cannot_replace_a_text(project, tmp_path):
    contents = project.store.contents(lambda *_: None)
    same = with_items(contents, read_documents([write_tale(tmp_path)]))
    assert same.corpus.markables.equals(contents.corpus.markables)
    with pytest.raises(InputError, match="another text"):
        with_items(contents, read_documents([write_tale(tmp_path, "a b c d e f g")]))


def panel(folder):
    from cmpa_core import Project
    from cmpa_core.ui.markables import show_markables

    show_markables(Project(folder))


def test_the_panel_corrects_hides_and_adds(project):
    page = AppTest.from_function(panel, args=[project.folder], default_timeout=60)
    page.query_params.update(document="tale", markable="m2")

    def choose(label, value):
        next(it for it in page.selectbox if it.label == label).set_value(value).run()

    page.run()
    assert "&lt;b&gt;" in page.get("html")[0].proto.body
    choose("Last word", 4)
    page.button(key="markables Correct").click().run()
    assert texts(project)["m2"] == "the old <b>"
    page.button(key="markables Hide").click().run()
    choose("Markable", "")
    choose("First word", 2)
    choose("Last word", 4)
    page.button(key="markables Add").click().run()
    assert "show it again" in page.error[0].value
    choose("First word", 3)
    page.button(key="markables Add").click().run()
    assert texts(project) == {"m1": "Ann", "added1": "old <b>", "m3": "She"}
    assert not page.exception
