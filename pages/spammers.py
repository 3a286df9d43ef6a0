"""The Spammers page: which annotators to check, and why."""

import streamlit as st

from cmpa_core.analysis.annotators import lookalikes_in_words, suspects
from cmpa_core.analysis.spam.rules import DEFAULT_STRICTNESS, ODDS_NEEDED, explain_strictness
from cmpa_core.analysis.summaries.headlines import spam_finding
from cmpa_core.kinds.candidates.profile import shared_answers
from cmpa_core.plots.annotators import informedness_figure
from cmpa_core.plots.blocks import Link, whole
from cmpa_core.ui.annotators.tables import INFORMEDNESS_HELP, show_annotators, show_cases
from cmpa_core.ui.app.shell import enter_page
from cmpa_core.ui.app.view import View
from cmpa_core.ui.tables import show_table
from cmpa_core.variants import hidden_on_a_scale
from cmpa_core.widgets.charts import annotator_chart, annotators_to_draw
from cmpa_core.widgets.text import empty_state, heading, show_fit_warnings

MOST_PAIRS_TO_OPEN = 100


def choose_strictness(view: View) -> None:
    control, meaning = st.columns([1, 3], vertical_alignment="bottom")
    control.segmented_control(
        "Strictness",
        list(ODDS_NEEDED),
        default=DEFAULT_STRICTNESS,
        required=True,
        format_func=str.capitalize,
        key="strictness",
        bind="query-params",
        persist_state="session",
    )
    meaning.caption(explain_strictness(view.strictness))


def show_suspects(view: View) -> None:
    flagged = view.live(lambda now: suspects(now.annotators))
    if len(flagged.shown):
        caption = (
            "The most damaging first. A flag suggests checking someone's work; it does not "
            "ban them."
        )
        with st.card("Whom to look at", caption=caption):
            show_annotators(view, flagged, "suspects", ["standing", "kind", "damage", "reason"])


@hidden_on_a_scale
def show_lookalikes(view: View) -> None:
    pairs = lookalikes_in_words(view.analysis)
    with st.card("Accounts that make the same mistakes"):
        if pairs.empty:
            st.caption("No two accounts share far more wrong answers than chance allows.")
            return
        st.caption(
            "One may copy the other, or both may be one person. They may also have misread the "
            "guidelines in the same way, so read their answers."
        )
        columns = {
            "short": view.annotator_link(),
            "partner_short": Link(
                "Partner", "person", "annotators", lambda row: {"annotator": row["partner"]}
            ),
            "shared": whole("Both answered"),
            "identical": whole("Same answer"),
            "same_wrong": whole("Same wrong answer"),
            "expected": whole(
                "By chance",
                "How many identical mistakes to expect if they had worked independently.",
            ),
        }
        table = view.live(lambda now: lookalikes_in_words(now.analysis).drop(columns="pair"))
        show_table(table, "lookalikes", columns, visible=5)
        names = pairs["pair"].head(MOST_PAIRS_TO_OPEN)
        chosen = st.selectbox(
            "Read the mistakes of", names.index, format_func=list(names).__getitem__
        )
        pair = pairs.iloc[chosen]
        cases = shared_answers(view.analysis, pair["annotator"], pair["partner"])
        show_cases(view, cases, "shared-mistakes", "Both")


view = enter_page()
heading("Spammers", spam_finding(view.annotators))
show_fit_warnings(view.analysis)
if view.annotators["informedness"].notna().any():
    choose_strictness(view)
    show_suspects(view)
    caption = f"Informedness is {INFORMEDNESS_HELP} Click a point to open that annotator."
    with st.card("How informative their answers are", caption=caption):
        annotator_chart(
            informedness_figure(annotators_to_draw(view.annotators)),
            "Informedness against workload",
        )
    show_lookalikes(view)
else:
    empty_state(
        "To detect spammers, the labels must vary, and several annotators must judge the same "
        "things."
    )
