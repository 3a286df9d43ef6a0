"""The Overview page: what is in the corpus, and what needs attention."""

from collections.abc import Mapping
from typing import NamedTuple

import streamlit as st

from cmpa_core.analysis.annotators import flag_counts
from cmpa_core.analysis.causes.sorting import CAUSES
from cmpa_core.analysis.causes.tables import cause_counts
from cmpa_core.analysis.summaries.headlines import corpus_finding
from cmpa_core.ui.app.shell import enter_page
from cmpa_core.ui.app.tour import show_tour
from cmpa_core.ui.app.view import View
from cmpa_core.ui.blocks import draw
from cmpa_core.ui.questions import show_questions
from cmpa_core.ui.review.audit import show_audit_result
from cmpa_core.widgets import links
from cmpa_core.widgets.text import heading, literal, show_fit_warnings


class Tile(NamedTuple):
    """A count, and the link to what it counts."""

    name: str
    number: int
    action: str
    page: str
    query: Mapping[str, str] = {}


def crowd_tiles(view: View) -> list[Tile]:
    spammers = flag_counts(view.annotators)["spammer"]
    tiles = [Tile("Likely spammers", spammers, "See why", "spammers")]
    if len(view.legend):
        tiles.insert(0, Tile("Communities", len(view.legend), "Meet them", "communities"))
    return tiles


def doubt_tiles(view: View) -> list[Tile]:
    counts = cause_counts(view.analysis.estimate).set_index("cause")["markables"]
    tiles = [Tile("Disputed", int(counts.sum()), "See the causes", "ambiguity")]
    if "open" in counts:
        name = CAUSES["open"]
        tiles.append(Tile(name, int(counts["open"]), "Review them", "ambiguity", {"cause": name}))
    return tiles


def show_headlines(view: View) -> None:
    tiles = crowd_tiles(view) + doubt_tiles(view)
    for column, tile in zip(st.columns(len(tiles), border=True), tiles, strict=True):
        with column:
            st.metric(tile.name, f"{tile.number:,}")
            if tile.number:
                links.link(tile.page, tile.action, **tile.query)
    with st.container(horizontal=True, gap="small"):
        links.link("ambiguity", "Which labels should I check?")
        links.link("spammers", "Whom should I distrust?")
        links.link("quality", "How good are the labels?")
        if view.analysis.model.abilities:
            busiest = view.annotators["annotator"].iloc[0]
            links.link("annotators", view.blocks.about_abilities, annotator=busiest)


view = enter_page()
heading("Overview", corpus_finding(view.whole.analysis))
show_questions(view)
show_fit_warnings(view.analysis)
show_headlines(view)
show_audit_result(view)
show_tour(view)
with st.grid(2, min_column_width=380):
    draw(view, view.blocks.overview())
with st.expander("How the labels were worked out"):
    if procedure := view.analysis.summary().get("procedure"):
        st.caption(f"**{literal(procedure['name'])}** · {literal(procedure['reason'])}")
    draw(view, view.blocks.fitting())
