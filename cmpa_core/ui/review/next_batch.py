"""Asking again: the cards that spend a budget of further judgments."""

import pandas as pd
import streamlit as st

from cmpa_core.exports.next_batch import batch_download
from cmpa_core.plots.blocks import Column, percent, whole
from cmpa_core.review import work_lists
from cmpa_core.review.budget import HIGHEST_MOST, USUAL_MOST, plan_batch, plan_in_words
from cmpa_core.ui.app.view import View
from cmpa_core.ui.blocks import offer_export
from cmpa_core.ui.tables import Live, show_table
from cmpa_core.widgets.downloads import download_as_typed

_USUAL_BUDGET = 100


def _with_names(plan: pd.DataFrame) -> pd.DataFrame:
    return plan.assign(exclude=plan["exclude"].map(", ".join))


def _show_next_batch(view: View) -> None:
    caption = "Further judgments go where they are likeliest to mend a label."
    doubtful = len(work_lists.ask_again(view.analysis, view.curation.decided["item"]))
    with st.card("The next batch", caption=caption):
        bar = st.container(horizontal=True, vertical_alignment="bottom")
        first = min(_USUAL_BUDGET, max(doubtful, 1) * USUAL_MOST)
        key = f"budget of {view.opened.name}"
        budget = bar.number_input("Judgments to spend", 1, None, first, 10, key=key, width=190)
        most = bar.number_input(f"Most for one {view.noun}", 1, HIGHEST_MOST, USUAL_MOST, width=190)
        plan = view.live(lambda now: plan_batch(now.whole.curation, budget, most))
        if plan.shown.empty:
            st.caption(f"Every {view.noun} is decided.")
            return
        with bar:
            download_as_typed(
                "next-batch.zip",
                view.live(
                    lambda now: batch_download(
                        plan_batch(now.whole.curation, budget, most), now.corpus
                    )
                ),
                "Files to upload, with the original input columns and whom not to ask again.",
            )
        st.markdown(plan_in_words(plan.shown, budget, view.whole.analysis))
        columns = {
            "words": view.blocks.item_link(),
            "label": "Label so far",
            "confidence": percent("Confidence"),
            "judgments": whole("Judgments"),
            "more": whole("Ask for"),
            "exclude": Column("Do not ask", width=220),
        }
        table = Live(lambda: _with_names(plan.shown), lambda: _with_names(plan()))
        show_table(table, "plan", columns, describe=view.blocks.in_words, visible=7)


def show_asking(view: View) -> None:
    """The next batch, and every label that is worth asking about."""
    _show_next_batch(view)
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
