"""The whole crowd: how it uses the scale, and its kinds of rater."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from cmpa_core.analysis.summaries import overview
from cmpa_core.analysis.wording import counted
from cmpa_core.kinds.ratings import items
from cmpa_core.kinds.ratings.plots import histogram_figure, raters_figure
from cmpa_core.kinds.ratings.raters import community_profiles
from cmpa_core.kinds.ratings.wording import KINDS_OF_RATER, NOISE, OFFSET
from cmpa_core.plots.annotators import workload_figure
from cmpa_core.plots.blocks import decimal, whole
from cmpa_core.ui.app.view import View
from cmpa_core.ui.tables import show_table
from cmpa_core.widgets.charts import annotator_chart, annotators_to_draw, chart

INFORMEDNESS = "Their correlation with the mean of the other raters of the same items."
_HABITS = {
    "offset": st.column_config.NumberColumn("Offset", help=OFFSET, format="%+.2f"),
    "noise": decimal("Noise", NOISE),
    "informedness": decimal("Informedness", INFORMEDNESS),
}


def chosen_columns(view: View, columns: dict[str, Any], shown: Sequence[str]) -> dict[str, Any]:
    """Offset and noise stand in for accuracy, and nothing counts wrong answers."""
    instead = {"accuracy": ["offset", "noise"], "damage": []}
    return {key: (columns | _HABITS)[key] for name in shown for key in instead.get(name, [name])}


def show_pictures(view: View) -> None:
    grid, analysis = st.grid(2, min_column_width=380), view.analysis
    with grid.card("Ratings", caption="How the raters used the scale"):
        chart(histogram_figure(items.rating_counts(analysis), "Rating"), "Ratings given")
    with grid.card("Values", caption="Where the model puts the items"):
        chart(histogram_figure(items.value_counts(analysis), "Value"), "Items by value")
    busiest = counted(overview.half_the_work(analysis), "annotator")
    with grid.card("Workload", caption=f"{busiest} gave half of all judgments"):
        chart(workload_figure(overview.workload_curve(analysis)), "Workload")
    if view.annotators["offset"].notna().any():
        with grid.card("Raters", caption="How high each one rates, and how steadily"):
            annotator_chart(
                raters_figure(annotators_to_draw(view.annotators), height=240), "Raters"
            )


def show_profiles(view: View) -> None:
    columns = {"name": "Community", "members": whole("Members"), "judgments": whole("Judgments")}
    with st.card("Kinds of rater", caption=KINDS_OF_RATER):
        table = view.live(lambda now: community_profiles(now.analysis))
        show_table(table, "communities", columns | _HABITS)


def show_map(view: View) -> None:
    caption = (
        f"**Offset**: {OFFSET} **Noise**: {NOISE} Busier raters are larger. Click to open one."
    )
    if view.annotators["offset"].notna().any():
        with st.card("Map of annotators", caption=caption):
            annotator_chart(raters_figure(annotators_to_draw(view.annotators)), "Map of annotators")
