import pytest

from cmpa_core import Workspace
from tests.readers import exports

ODD = "Cup,Taster,Drink,Size\n1,a,tea,big\n1,b,tea,big\n2,a,milk,small\n"
TWO = exports.table(
    [row | {"OUTPUT:topic": "days"} for row in exports.toloka_rows()], delimiter="\t"
)


@pytest.fixture
def look_at(open_page, tmp_path):
    """The Data page, given the path of a file with this content, or of a folder of such."""

    def enter(content):
        files = content if isinstance(content, dict) else {"votes.csv": content}
        for name, text in files.items():
            (tmp_path / name).write_text(text, encoding="utf-8")
        path = tmp_path if len(files) > 1 else tmp_path / "votes.csv"
        return open_page("data").text_input(key="path").set_value(str(path)).run()

    return enter


def box(app, label):
    return [each for each in app.main.selectbox if each.label == label][-1]


def press(app, label):
    [each for each in app.button if each.label == label][-1].click().run()
    assert not app.exception, app.exception[0].stack_trace


def drop(app, files):
    uploads = [(name, text.encode(), "text/csv") for name, text in files.items()]
    app.file_uploader[0].set_value(uploads).run()


def correct(app):
    app.session_state["tab"] = "As read"
    next(each for each in app.run().toggle if "Correct" in each.label).set_value(True).run()


def stored():
    """The newest project's corpus, read from its copies and not from its cache."""
    project = Workspace().open(Workspace().projects()[0].name)
    for path in (project.folder / "cache").iterdir():
        path.unlink()
    return project.corpus()


def test_columns_are_corrected_before_loading_and_again_afterwards(look_at, tmp_path):
    app = look_at(ODD)
    assert list(app.dataframe[0].value.columns) == ["Cup", "Taster", "Drink", "Size"]
    assert "item, annotator, label" in app.warning[0].value
    for role, header in {"Item": "Cup", "Annotator": "Taster", "Label": "Drink"}.items():
        box(app, role).select(header)
    press(app, "Load")
    assert exports.votes(stored())[-1] == ("2", "a", "milk")
    assert app.text_input(key="path").value == ""

    (tmp_path / "votes.csv").unlink()
    correct(app)
    assert box(app, "Annotator").value == "Taster"
    box(app, "Item").select("Size")
    press(app, "Read again")
    assert exports.votes(stored())[-1] == ("small", "a", "milk")
    assert len(Workspace().projects()) == 1
    (tmp_path / "votes.csv").write_text(ODD + "3,b,tea,big\n")
    assert Workspace().find(tmp_path / "votes.csv", columns={"label": "Drink"})


def test_each_question_that_is_picked_is_a_project(look_at):
    app = look_at(TWO)
    assert (box(app, "Question").options, box(app, "Question").value) == (["mood", "topic"], None)
    box(app, "Question").select("mood").run()
    assert box(app, "Annotator").value == "ASSIGNMENT:worker_id"
    press(app, "Load")
    assert exports.votes(stored()) == exports.VOTES
    correct(app)
    box(app, "Question").select("topic").run()
    press(app, "Read again")
    read = [Workspace().open(each.name).corpus() for each in Workspace().projects()]
    assert {corpus.receipt.sources[0].question for corpus in read} == {"mood", "topic"}


def test_a_question_that_only_a_later_file_has_is_offered(look_at):
    app = look_at({"a.tsv": exports.toloka(), "b.tsv": exports.toloka().replace("mood", "tone")})
    press(app, "Load")
    box(app, "Question").select("tone").run()
    press(app, "Load")
    assert [each.name for each in stored().receipt.sources] == ["b.tsv"]


def test_the_wide_layout_is_chosen(look_at):
    app = look_at("item,ann,bob\n1,glad,glad\n2,sad,glad\n3,sad,sad\n")
    next(each for each in app.radio if each.label == "Layout").set_value("wide").run()
    assert not app.warning
    press(app, "Load")
    assert exports.votes(stored()) == exports.VOTES


def test_marks_for_no_answer_are_chosen_and_kept(look_at):
    app = look_at("item,worker,label\n1,a,x\n1,b,?\n2,b,y\n")
    next(each for each in app.multiselect if each.label == "No answer").set_value(["?"]).run()
    press(app, "Load")
    assert stored().receipt.reasons == {"marked as missing": 1}


def test_a_file_for_each_annotator_needs_no_choice(look_at):
    app = look_at({"ann.csv": "id,mood\n1,x\n2,y\n3,y\n", "bob.csv": "id,mood\n1,x\n2,x\n3,y\n"})
    assert not app.warning and any("one annotator" in each.value for each in app.caption)
    press(app, "Load")
    assert {*stored().judgments["annotator"]} == {"ann", "bob"}


def test_a_lone_file_can_be_called_one_annotators(look_at):
    app = look_at("id,label\n1,x\n2,y\n")
    next(each for each in app.checkbox if "one annotator" in each.label).check().run()
    assert not app.warning
    press(app, "Load")
    assert {*stored().judgments["annotator"]} == {"votes"}


def test_the_user_can_go_on_without_a_broken_file(look_at):
    header = "item,worker,label\n"
    app = look_at({"a.csv": header + "1,a,y\n", "b.csv": header + '1,b,"y\n'})
    press(app, "Load")
    assert "b.csv, line 2" in app.error[0].value
    press(app, "Go on without broken files")
    assert exports.votes(stored()) == [("1", "a", "y")]


def test_the_preview_proposes_ticks_and_the_choice_can_be_changed_later(look_at):
    app = look_at("item,annotator,label\n1,a,x;y\n1,b,y;x\n2,a,x\n2,b,y\n")
    press(app, "Load")
    assert stored().kind.options == ("x", "y")

    correct(app)
    (kind,) = [each for each in app.radio if each.label == "Each answer is"]
    assert kind.value == "multi"
    kind.set_value("class").run()
    press(app, "Read again")
    assert stored().kind.name == "class"
    assert stored().other_kind is None
