"""One rater: their offset and noise, and their ratings beside the others'."""

from typing import Any

import pandas as pd
import streamlit as st

from cmpa_core.kinds.ratings.labels import scale_of
from cmpa_core.kinds.ratings.plots import diagonal_figure, raters_figure
from cmpa_core.kinds.ratings.raters import beside_the_others, correlation_with_gold
from cmpa_core.kinds.ratings.wording import NOISE, OFFSET
from cmpa_core.plots.blocks import decimal
from cmpa_core.ui.app.view import View
from cmpa_core.ui.ratings.crowd import INFORMEDNESS
from cmpa_core.ui.review.media import show_thumbnails
from cmpa_core.ui.tables import show_table
from cmpa_core.widgets.charts import annotators_to_draw, chart

_MOST_CASES = 20


def show_standing(view: View, person: "pd.Series[Any]") -> None:
    scale, informedness = scale_of(view.corpus.kind), person["informedness"]
    facts = [
        ("Flag", person["standing"], "A flag suggests checking their work; it does not ban them."),
        ("Judgments", f"{person['judgments']:,}", "Ratings they gave."),
        ("Offset", scale.written(person["offset"], "+"), OFFSET),
        ("Noise", scale.written(person["noise"]), NOISE),
        ("Informedness", "–" if pd.isna(informedness) else f"{informedness:z.2f}", INFORMEDNESS),
    ]
    if pd.notna(on_gold := correlation_with_gold(view.analysis, person["annotator"])):
        facts.append(("On gold", f"{on_gold:z.2f}", "Their correlation with the gold values."))
    with st.container(horizontal=True):
        for label, value, help in facts:
            st.metric(label, value, help=help, border=True, width="stretch")


def show_abilities(view: View, annotator: str) -> None:
    person = view.annotators[view.annotators["annotator"] == annotator].iloc[0]
    if pd.isna(person["offset"]):
        return
    caption = (
        "The diamond is this rater, and its line is the 90% interval of their offset. Nobody is "
        "flagged for an offset: it is taken out of the values."
    )
    with st.card("Offset and noise", caption=caption):
        figure = raters_figure(annotators_to_draw(view.annotators), person, height=300)
        chart(figure, "Their offset and noise among all raters")


def show_confusion(view: View, annotator: str) -> None:
    rows = beside_the_others(view.analysis, annotator)
    caption = "Each point is an item. Above the line, they rated it higher than the others did."
    with st.card("Their ratings beside the others'", caption=caption):
        if rows.empty:
            st.caption("Nobody else rated the same items.")
        else:
            titles = {"others": "The others' mean", "rating": "Their rating"}
            chart(diagonal_figure(rows.sort_values("item"), titles), "Their ratings")


def show_worst_answers(view: View, annotator: str, *, validations_first: bool) -> None:
    rows = beside_the_others(view.analysis, annotator).head(_MOST_CASES)
    if rows.empty:
        st.caption("Nobody else rated the same items.")
        return
    columns = {
        "words": view.markable_link(360),
        "rating": st.column_config.NumberColumn("Their rating"),
        "others": decimal("The others' mean"),
        "surprise": decimal("Beyond their usual gap"),
    }
    show_thumbnails(view, rows, annotator, "They gave {rating:g}, others {others:.1f}".format_map)
    show_table(
        rows, "worst-ratings", columns, describe=lambda page: view.in_words(page, 56), visible=5
    )
