"""Every page, and each of its tabs, on corpora with next to nothing in them and on chain files."""

import re

import pytest

from cmpa_core import load
from cmpa_core.readers import Upload
from tests.analysis.corpora import table_of
from tests.analysis.test_degenerate import CORPORA
from tests.kinds.anaphora.formats.teams import CAREFUL, conll


def on_each_tab(app):
    """The page as it is, and then with each of its other tabs open."""
    yield app
    strips = [each for each in app.get("tab_container") if each.proto.tab_container.id]
    for label in [tab.label for strip in strips for tab in strip.children.values()][1:]:
        app.session_state["tab"] = label
        yield app.run()


def with_gold(lines):
    """The first label stands as the only gold."""
    table = table_of(*lines)
    return load(table, gold=table[["markable", "label"]].head(1))


DEGENERATE = {
    "one judgment": lambda: load(table_of("m1 ann cat")),
    "one label": lambda: with_gold(CORPORA["one label"]),
    "one judgment per item": lambda: with_gold(CORPORA["one judgment per item"]),
    "one link to nowhere": lambda: with_gold(["m2 ann DO(m1)", "m2 bob DO(m1) no"]),
    "one mention, and gold that misses it": lambda: load(
        Upload("ann.conll", conll([[(2, 2)]]).encode()),
        gold=Upload("key.conll", conll(CAREFUL).encode()),
    ),
}


def assert_sound(app):
    assert not app.exception, app.exception[0].stack_trace
    assert app.title and not app.error
    shown = [each.value for each in (*app.metric, *app.markdown, *app.caption, *app.info)]
    shown += [each.proto.body for each in app.get("html")]
    assert not [text for text in shown if re.search(r"\b(nan|NaN|inf|NaT)\b|<NA>", text)]


def assert_page_renders(open_page, page, corpus):
    for app in on_each_tab(open_page(page, corpus)):
        assert_sound(app)


@pytest.fixture(scope="module", params=DEGENERATE)
def degenerate(request):
    return DEGENERATE[request.param]()


@pytest.fixture(scope="module")
def ezcoref(shared_data):
    return load(shared_data / "ezcoref-litbank")


def test_every_page_renders_on_a_degenerate_corpus(open_page, every_page, degenerate):
    assert_page_renders(open_page, every_page, degenerate)


def test_every_page_renders_on_a_real_crowds_chains(open_page, every_page, ezcoref):
    assert_page_renders(open_page, every_page, ezcoref)
