"""A review goes on through a rename, a delete, a replacement, and steps back and forth."""

import pytest

from cmpa_core import Workspace
from tests.dashboard.test_decisions_hold import press

ANSWERS = [
    (item, worker, (item + (worker > item % 2)) % 2) for item in range(6) for worker in range(4)
]


def save(path, names):
    rows = (f"{item},w{worker},{names[label]}\n" for item, worker, label in ANSWERS)
    path.write_text("item,worker,label\n" + "".join(rows))
    return path


@pytest.fixture
def project(tmp_path):
    return Workspace().create("pets", save(tmp_path / "pets.csv", ["cat", "dog"]))


@pytest.fixture
def desk(project, open_page):
    app = open_page("ambiguity", project="pets", markable="1")
    note(app).set_value("it barks")
    return app


def note(app):
    return next(each for each in app.text_input if each.label == "Note")


def test_a_decision_follows_a_rename(desk, open_page):
    Workspace().rename("pets", "cats")
    Workspace().rename("cats", "animals")
    press(desk, "Accept")
    (verdict,) = Workspace().open("animals").journal.verdicts()
    assert (verdict.markable, verdict.note) == ("1", "it barks")
    assert desk.selectbox(key="project").value == "animals"
    press(desk, "Back")
    assert note(desk).key == "note 1"
    assert open_page("data", project="pets").selectbox(key="project").value == "animals"


def test_after_a_delete_the_page_says_what_was_lost_and_restores(desk):
    Workspace().delete("pets")
    press(desk, "Accept")
    for words in ("Not stored", "it barks", "was deleted", "restore pets"):
        assert words in desk.error[0].value
    assert [button.label for button in desk.main.button] == ["Restore the project"]
    press(desk, "Restore the project")
    press(desk, "Accept")
    assert Workspace().open("pets").journal.verdicts()[0].note == "it barks"


def test_a_decision_is_not_stored_in_another_project_of_the_same_name(desk, tmp_path):
    Workspace().delete("pets")
    other = Workspace().create("pets", save(tmp_path / "other.csv", ["yes", "no"]))
    press(desk, "Accept")
    assert "another corpus" in desk.error[0].value
    assert other.journal.history() == ()
    assert note(desk).value == ""


def test_back_returns_to_the_item_just_decided(desk):
    press(desk, "Accept")
    assert note(desk).key != "note 1"
    press(desk, "Back")
    assert note(desk).key == "note 1"
    assert " · Label: **cat** · “it barks”" in desk.success[0].value


def test_a_typed_note_waits_through_a_skip(desk):
    press(desk, "Skip")
    assert note(desk).value == ""
    press(desk, "Back")
    assert note(desk).value == "it barks"
