"""What a kind supplies is drawn as it is, and what it does not supply has a default."""

import pandas as pd
import pytest
from streamlit.util import calc_hash

import cmpa_core as cmpa
from cmpa_core.exports.report_blocks import MOST_ROWS, Printer
from cmpa_core.kinds.candidates.blocks import CandidateBlocks
from cmpa_core.plots.blocks import (
    Bar,
    Bars,
    Card,
    Choice,
    Column,
    Markdown,
    Metric,
    Row,
    Table,
    Text,
    decimal,
    percent,
    whole,
)
from cmpa_core.plots.places import Blocks, Page
from cmpa_core.widgets.editor import Editor
from cmpa_core.widgets.text import literal
from tests.dashboard.test_degenerate_pages import assert_page_renders

MARKUP = "<img src=x.png> ![a](x.png) **b**"


@pytest.fixture(scope="module")
def corpus():
    return cmpa.simulate(markables=40, annotators=8, classes=3).corpus


@pytest.fixture
def printed(corpus):
    return Printer(Blocks(cmpa.Curation(cmpa.fit(corpus, model="majority"))))


def full_of(text):
    """Blocks with this text in every field that is shown."""
    table = Table("table", pd.DataFrame({"cell": [text]}), {"cell": Column(text)})
    texts = [Text(text, style, lead=text) for style in ("body", "caption", "heading", "notice")]
    bars = Bars([Bar(text, text, 0.5, text, "red", text)], text, text)
    return [Row([Card(text, [*texts, Text(text), Metric(text, text, text), table, bars], text)])]


@pytest.fixture
def supply(monkeypatch):
    """Give classes other blocks for the length of a test."""
    return lambda blocks: monkeypatch.setattr("cmpa_core.kinds.classes.blocks.BLOCKS", blocks)


def test_users_text_stays_text_on_a_page(open_page, corpus, supply):
    class Marked(CandidateBlocks):
        def overview(self):
            return [*full_of(MARKUP), Text(Markdown("**ours**"))]

    supply(Marked)
    app = open_page("overview", corpus)
    markdown = [each.value for each in (*app.markdown, *app.caption, *app.info)]
    markdown += [app.metric[-1].label, app.metric[-1].value, app.metric[-1].help]
    assert sum(literal(MARKUP) in text for text in markdown) == 7
    assert not any(MARKUP in text for text in markdown)
    assert "**ours**" in markdown
    html = [each.proto.body for each in app.get("html") if "x.png" in each.proto.body]
    assert len(html) == 2 and not any("<img" in each for each in html)


def test_users_text_stays_text_in_the_report(printed):
    html = printed([*full_of(MARKUP), Text(Markdown("**ours** <i>"))])
    assert html.count("&lt;img src=x.png&gt; ![a](x.png) **b**") == 20
    assert "<img" not in html
    assert "<p><b>ours</b> &lt;i&gt;</p>" in html


def test_the_report_prints_the_first_rows_of_a_table_in_their_formats(printed):
    rows = pd.DataFrame({"count": 1234, "share": 0.256, "gap": [0.5] + [None] * MOST_ROWS})
    columns = {"count": whole("N"), "share": percent("P"), "gap": decimal("G", format="%+.2f")}
    html = printed([Table("table", lambda now: rows, columns)])
    assert '<td class="n">1,234</td><td class="n">26%</td><td class="n">+0.50</td>' in html
    assert html.count("–") == MOST_ROWS - 1
    assert f"The first {MOST_ROWS} of {MOST_ROWS + 1}." in html


def test_only_the_chosen_panel_is_made(open_page, corpus, supply):
    made = []

    def panel(name):
        return lambda: made.append(name) or [Text(f"Panel {name}")]

    class Choosing(CandidateBlocks):
        def overview(self):
            return [Choice("Which", {name: panel(name) for name in "ab"}, "list", "which")]

    supply(Choosing)
    app = open_page("overview", corpus).selectbox("which").select("b").run()
    assert made == ["a", "b"]
    assert "Panel b" in [each.value for each in app.markdown]


def test_the_defaults_fill_every_page(open_page, every_page, corpus, supply, monkeypatch):
    supply(Blocks)
    monkeypatch.setattr("cmpa_core.kinds.classes.editor.EDITOR", Editor)
    assert_page_renders(open_page, every_page, corpus)


def test_the_defaults_fill_the_report(corpus, supply):
    supply(Blocks)
    html = cmpa.report_html(cmpa.Curation(cmpa.fit(corpus)))
    assert 'data-figure="workload"' in html and 'data-figure="classes"' not in html


def test_a_page_that_a_kind_supplies_is_listed_only_for_that_kind(
    open_page, corpus, supply, monkeypatch
):
    class Ranked(CandidateBlocks):
        pages = {"podium": Page("Results", "sort", lambda shown: [Text(f"Of {shown.noun}s")])}  # noqa: RUF012

    supply(Ranked)
    hidden = "pages that do not apply"
    assert "podium" in open_page("overview").session_state[hidden]
    app = open_page("overview", corpus)
    assert "podium" not in app.session_state[hidden]
    app._page_hash = calc_hash("podium")  # AppTest switches only to pages that are files
    app.run()
    assert app.title[0].value == "Podium"
    assert "Of items" in [each.value for each in app.markdown]
