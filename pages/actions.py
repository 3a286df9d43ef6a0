"""The Actions page: rule on spammers, see whom to retrain, and what to ask again."""

from functools import partial

import streamlit as st

from cmpa_core.analysis.summaries.headlines import annotator_finding
from cmpa_core.exports.block_lists import PLATFORMS
from cmpa_core.plots.blocks import percent, prose, whole
from cmpa_core.review import rulings, work_lists
from cmpa_core.ui.annotators.rulings import show_leave_out, show_ruling
from cmpa_core.ui.annotators.what_if import show_what_if
from cmpa_core.ui.app.shell import enter_page
from cmpa_core.ui.app.view import View
from cmpa_core.ui.blocks import draw, offer_export
from cmpa_core.ui.review.next_batch import show_next_batch
from cmpa_core.ui.tables import show_table
from cmpa_core.widgets import links
from cmpa_core.widgets.text import heading, literal, show_fit_warnings


def show_next(view: View) -> None:
    if (waiting := rulings.awaiting(view.annotators)).empty:
        return
    suspect = waiting.iloc[0]
    with st.card(
        "Next to rule on", caption="Check the evidence first: a flag can be wrong."
    ) as card:
        st.markdown(literal(annotator_finding(suspect)))
        show_ruling(view, suspect["annotator"])
    with card.header_extras:
        links.link("annotators", "See the evidence", annotator=suspect["annotator"])


def show_rulings(view: View) -> None:
    show_next(view)
    table = view.live(lambda now: rulings.ruling_table(now.opened.journal.rulings(), now.corpus))
    with st.card("Rulings", caption="Nobody is banned here. The block list is yours to act on."):
        show_leave_out(view)
        if table.shown.empty:
            st.caption("There are none yet. Any annotator's page has the same buttons.")
            return
        columns = {"annotator": "Annotator", "ruling": "Ruling", "judgments": whole("Judgments")}
        columns |= {"note": prose("Note", 260), "reviewer": "Reviewer", "time": "When (UTC)"}
        show_table(table, "rulings", columns, describe=rulings.rulings_in_words, visible=6)
        offer_block_lists(view)
    # Is shown in the card above.
    suspect = list(rulings.awaiting(view.annotators)["annotator"].head(1))
    if others := [name for name in table.shown["annotator"] if name not in suspect]:
        with st.card("Change or undo a ruling"):
            chosen = st.selectbox("Annotator", others, label_visibility="collapsed")
            show_ruling(view, chosen, ask_name=not suspect)


def offer_block_lists(view: View) -> None:
    blocked = rulings.confirmed(view.curation.rulings)
    with st.container(horizontal=True):
        offer_export(view, "block-list")
        for platform in PLATFORMS if blocked else ():
            offer_export(view, platform.format, f"For {platform.name}")
    if blocked and not any(platform.issued(blocked) for platform in PLATFORMS):
        _, left_out = PLATFORMS[0].write(blocked)
        st.caption(
            "Some of these ids do not look like a platform's, and it will not know them."
            + " Those with spaces, commas or a leading sign are only in block-list.csv."
            * bool(left_out)
        )


def show_supplied(view: View, name: str) -> None:
    draw(view, view.blocks.actions()[name]())


def show_asking(view: View) -> None:
    show_next_batch(view)
    caption = "Starting with those that a few more judgments could settle."
    with st.card("All doubtful labels", caption=caption):
        table = view.live(
            lambda now: work_lists.ask_again(now.analysis, now.curation.decided["item"])
        )
        if table.shown.empty:
            st.caption("Every label is sure, or decided.")
            return
        columns = {
            "words": view.blocks.item_link(),
            "label": "Label so far",
            "confidence": percent("Confidence"),
            "judgments": whole("Judgments"),
        }
        show_table(table, "ask-again", columns, describe=view.blocks.in_words, visible=15)
        offer_export(view, "ask-again")


view = enter_page()
heading("Actions", rulings.ruling_finding(view.annotators, view.curation.rulings))
show_fit_warnings(view.analysis)
panels = {
    "Rule": partial(show_rulings, view),
    "What if": partial(show_what_if, view),
    **{name: partial(show_supplied, view, name) for name in view.blocks.actions()},
    "Ask again": partial(show_asking, view),
}
tabs = st.tabs(list(panels), key="action", on_change="rerun", bind="query-params")
for tab, show in zip(tabs, panels.values(), strict=True):
    if tab.open:
        with tab:
            show()
