"""The panel on what goes with facts about annotators, such as their team or age."""

import streamlit as st

from cmpa_core.analysis.facts import wording
from cmpa_core.ui.app.view import View
from cmpa_core.ui.tables import download
from cmpa_core.widgets import links
from cmpa_core.widgets.text import literal

_ROW_PIXELS = 35
_VISIBLE_ROWS = 8


def show_facts(view: View) -> None:
    """Nothing, unless the corpus has facts."""
    analysis = view.analysis
    if view.corpus.facts.empty:
        return
    with st.card("Annotator facts", caption=literal(wording.facts_finding(analysis))):
        fact = links.linked_choice("Fact", "fact", wording.facts_in_order(analysis), str)
        for section in wording.sections(analysis, fact):
            st.markdown(f"**{section.title}.** {literal(section.finding)}")
            st.dataframe(
                section.cells,
                hide_index=True,
                height=_ROW_PIXELS * (1 + min(len(section.cells), _VISIBLE_ROWS)),
                row_height=_ROW_PIXELS,
                alt=f"{section.title} by group",
            )
            st.caption(section.note)
        if note := wording.left_out_note(analysis, fact):
            st.caption(note)
        with st.container(horizontal=True):
            download(
                view.live(lambda now: now.analysis.fact_agreement), "fact-agreement", "Agreement"
            )
            download(view.live(lambda now: now.analysis.fact_members), "fact-members", "Members")
            download(view.live(lambda now: now.analysis.fact_links), "fact-links", "Comparisons")
