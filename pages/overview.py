"""The Overview page: what is in the corpus, and what needs attention."""

import streamlit as st

from cmpa_core.analysis.annotators import flag_counts
from cmpa_core.analysis.summaries.headlines import corpus_finding
from cmpa_core.review.queue import Filters, kinds_in, review_queue
from cmpa_core.ui.app.shell import enter_page
from cmpa_core.ui.app.tour import show_tour
from cmpa_core.ui.app.view import View
from cmpa_core.ui.blocks import draw
from cmpa_core.widgets import links
from cmpa_core.widgets.text import heading, literal, show_fit_warnings


def show_headlines(view: View) -> None:
    kinds = review_queue(
        view.curation, view.threshold, Filters(state="all", support=view.support)
    ).counts
    tiles = [
        ("Communities", len(view.legend), "communities", "Meet them"),
        ("Likely spammers", flag_counts(view.annotators)["spammer"], "spammers", "See why"),
        *(
            (kinds_in(view.analysis)[kind], kinds[kind], "ambiguity", "Review them")
            for kind in view.analysis.estimate.headline_doubts
        ),
    ]
    for column, (label, count, page, action) in zip(
        st.columns(len(tiles), border=True), tiles, strict=True
    ):
        with column:
            st.metric(label, f"{count:,}")
            if count:
                links.link(page, action, **({"kind": label} if page == "ambiguity" else {}))


view = enter_page()
heading("Overview", corpus_finding(view.analysis))
show_fit_warnings(view.analysis)
if procedure := view.analysis.summary().get("procedure"):
    st.caption(f"**{literal(procedure['name'])}** · {literal(procedure['reason'])}")
show_headlines(view)
show_tour(view)
with st.grid(2, min_column_width=380):
    draw(view, view.blocks.overview())
