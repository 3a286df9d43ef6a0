"""Every page, and the desk, for every registered kind of label. The crowds are simulated."""

import pytest

from cmpa_core.kinds import KINDS
from tests.kinds.crowds import crowd_of

pytestmark = pytest.mark.parametrize("kind", KINDS)


def test_every_page_opens(kind, open_page, every_page):
    app = open_page(every_page, crowd_of(kind))
    assert app.title and not app.error


def test_the_desk_stores_a_decision(kind, open_page):
    app = open_page("ambiguity", crowd_of(kind))
    next(button for button in app.button if button.label.startswith("Accept")).click().run()
    assert not app.exception
    assert any(bar.proto.text.startswith("1 of ") for bar in app.get("progress"))


def test_the_sidebar_offers_dawid_skene_for_classes_only(kind, open_page):
    app = open_page("overview", crowd_of(kind), model="Dawid-Skene (iBCC)")
    menu = app.sidebar.selectbox(key="model")
    assert any("BCC" in name for name in menu.options) == (kind == "class")
    assert menu.value == ("ibcc" if kind == "class" else "community")


def test_an_audit_is_blind_and_ends_in_a_figure(kind, open_page):
    app = open_page("quality", crowd_of(kind), tab="Audit")
    app.number_input(key="audit size").set_value(2)
    next(button for button in app.button if button.label == "Draw a sample").click().run()
    for checked in range(2):
        assert app.get("progress")[0].proto.text == f"{checked} of 2 checked"
        shown = " ".join(each.value for each in [*app.caption, *app.markdown])
        assert "Gold, which" not in shown and "Confidence" not in shown and not app.dataframe
        offers = (each for each in app.button if (each.key or "").startswith("decide audit"))
        next(each for each in offers if "undo" not in each.key).click().run()
    assert app.session_state["opened"].journal.count() == 0
    app.switch_page("pages/overview.py").run()
    assert not app.exception and any("2 checked" in each.value for each in app.markdown)
