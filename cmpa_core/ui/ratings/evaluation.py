"""The Evaluation page for ratings."""

import streamlit as st

from cmpa_core.evaluation.result import Evaluation
from cmpa_core.kinds.ratings import evaluation as ratings
from cmpa_core.kinds.ratings.plots import diagonal_figure
from cmpa_core.kinds.ratings.scores import beside_gold
from cmpa_core.plots.blocks import decimal, whole
from cmpa_core.ui.app.view import View
from cmpa_core.ui.evaluation import live_table
from cmpa_core.ui.tables import show_table
from cmpa_core.widgets.charts import chart
from cmpa_core.widgets.text import empty_state, literal

_ERRORS = {
    "error": decimal("Mean error", "The mean distance, in the scale's own numbers."),
    "rmse": decimal("RMSE", "The root mean squared error, in which large misses count for more."),
}


def show_evaluation(view: View, evaluation: Evaluation, model: str) -> None:
    if evaluation.ratings.empty:
        empty_state(
            "To score the values, have experts rate some items chosen at random, and load their "
            "ratings, or the mean of them, as gold on the Data page."
        )
    else:
        _show_gold(view, evaluation, model)
    question = evaluation.questions["held_out"]
    with st.card(question.title, caption=question.method):
        st.markdown(literal(str(evaluation.finding("held_out", model))))


def _show_gold(view: View, evaluation: Evaluation, model: str) -> None:
    columns = {
        "model": "Method",
        "markables": whole("Items"),
        "correlation": st.column_config.NumberColumn("Correlation", format="%.3f"),
        "rank_correlation": st.column_config.NumberColumn("Rank correlation", format="%.3f"),
    }
    with st.card("Values against gold", caption="Your own verdicts never count in a score."):
        table = live_table(view, evaluation, lambda it: ratings.in_words(it.ratings))
        show_table(table, "rating-scores", columns | _ERRORS)
        both = beside_gold(evaluation.analyses[model].estimate)
        chart(diagonal_figure(both, {"gold": "Gold", "value": "Value"}), "Values against gold")
