"""The dashboard on a simulated corpus of several questions."""

import pytest

import cmpa_core as cmpa
from cmpa_core.demo import load_demo
from tests.questions.crowds import corpus_from, survey

PAGES = ["overview", "data", "communities", "annotators", "spammers", "ambiguity", "export"]
CORPUS = corpus_from(survey(40, 5, random={"p1": ["topic"]}), topic="multi")


def labelled(app, kind, start):
    return [each for each in app.get(kind) if each.label.startswith(start)]


def press(app, label):
    labelled(app, "button", label)[0].click().run()
    assert not app.exception, app.exception[0].stack_trace


def decided(app):
    verdicts = app.session_state["opened"].journal.verdicts()
    return {each.question: (each.kind, *each.labels) for each in verdicts}


@pytest.fixture
def abusive():
    labels = cmpa.fit(CORPUS).only("abusive").labels
    return labels.loc[labels["label"] == "yes", "markable"].iloc[0]


@pytest.mark.parametrize("page", [*PAGES, "quality"])
def test_each_page_shows_a_follow_up(open_page, page):
    app = open_page(page, CORPUS, question="target")
    assert app.selectbox(key="question").value == "target"


def test_overview_has_the_questions_side_by_side(open_page):
    table = open_page("overview", CORPUS).dataframe[0].value
    assert table["question"].tolist() == list(CORPUS.parts)
    assert "If abusive is yes" in table["asked"].tolist()


def test_one_question_has_no_picker(open_page):
    assert not labelled(open_page("overview", load_demo()), "selectbox", "Question")


def test_the_desk_decides_and_undoes_all_questions_at_once(open_page, abusive):
    app = open_page("ambiguity", CORPUS, markable=abusive)
    press(app, "Accept all")
    assert decided(app).keys() == CORPUS.parts.keys()
    assert {kind for kind, _ in decided(app).values()} == {"accept"}
    press(app, "Undo")
    assert not decided(app)


def test_a_follow_up_leaves_the_desk_with_the_answer_that_led_to_it(open_page, abusive):
    app = open_page("ambiguity", CORPUS, markable=abusive)
    labelled(app, "button_group", "**abusive**")[0].set_value("no").run()
    assert not labelled(app, "button_group", "**target**")
    press(app, "Accept all")
    assert (decided(app)["abusive"], "target" in decided(app)) == (("choose", "no"), False)
