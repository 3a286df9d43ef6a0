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
