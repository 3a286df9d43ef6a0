"""One item at the desk: its value, its ratings, and the points that a curator can choose."""

from collections.abc import Callable
from html import escape

import pandas as pd
import streamlit as st

from cmpa_core.kinds.ratings import items
from cmpa_core.kinds.ratings.plots import histogram_figure
from cmpa_core.kinds.ratings.raters import raters_of
from cmpa_core.review.tally import plain_readings
from cmpa_core.ui.app.view import View
from cmpa_core.ui.review.markable import show_passage, show_remarks
from cmpa_core.ui.review.verdict_controls import Offer
from cmpa_core.ui.tables import show_table
from cmpa_core.widgets.charts import chart
from cmpa_core.widgets.text import literal

_MOST_KEYS = 9


def show_markable(
    view: View,
    item: int,
    threshold: float,
    *,
    in_text: bool = True,
    controls: Callable[[pd.DataFrame], None] | None = None,
) -> None:
    readings = view.analysis.estimate.readings_of(item)
    if in_text:
        show_passage(view, item, [])
    label = "".join(f"<b>Label {escape(each)}.</b> " for each in readings["label"].head(1))
    st.html(f"<p>{label}{escape(items.value_in_words(view.analysis, item))}</p>")
    if len(readings):
        counts = items.rating_counts(view.analysis, item)
        chart(histogram_figure(counts, "", height=120), "The ratings that count")
    if controls:
        controls(readings)
    show_remarks(view, item)
    if len(readings):
        columns = {
            "short": view.annotator_link(),
            "label": "Rating",
            "offset": st.column_config.NumberColumn("Their offset", format="%+.2f"),
            "counted": st.column_config.CheckboxColumn("Counts"),
        }
        show_table(raters_of(view.analysis, item, view.annotators), "voters", columns, visible=6)


def label_offers(view: View, item: int, readings: pd.DataFrame) -> list[Offer]:
    """Accept, and each point of a short scale: on its own digit if it is one, or else in turn."""
    own = list(readings["label"].head(1))
    offers = [Offer("Accept", "A", "accept", own, f"Set the value to {literal(x)}.") for x in own]
    points = plain_readings(view.analysis)
    if len(points) <= _MOST_KEYS:
        digits = all(len(point) == 1 and point.isdigit() for point in points)
        offers += [
            Offer(
                "Rate" if digits else literal(point),
                point if digits else str(place),
                "accept" if [point] == own else "choose",
                [point],
                f"Set the value to {literal(point)}.",
            )
            for place, point in enumerate(points, 1)
        ]
    return offers
