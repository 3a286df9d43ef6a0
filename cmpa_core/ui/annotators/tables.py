"""Tables of annotators, and their answers in context."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import streamlit as st

from cmpa_core.analysis.spam.flags import KIND_NAMES
from cmpa_core.kinds.candidates.profile import worst_answers, worst_validations
from cmpa_core.plots.blocks import Column, decimal, percent, prose, whole
from cmpa_core.ui.app.view import View
from cmpa_core.ui.review.markable import place_of, show_passage
from cmpa_core.ui.review.media import shows_media
from cmpa_core.ui.tables import Live, choose_page, show_table
from cmpa_core.variants import scale_variant
from cmpa_core.widgets import links
from cmpa_core.widgets.text import literal

ACCURACY_HELP = "The share of their annotations that are right, estimated without gold."
INFORMEDNESS_HELP = "0 for answers that ignore the question, and 1 for perfect ones."
DAMAGE_HELP = (
    "The estimated number of their judgments that are wrong, based on other people's judgments."
)
SWAYED_HELP = "How many labels follow their answer and would change if they were left out."
_CASES_A_PAGE = 4


def show_annotators(
    view: View, annotators: Live[pd.DataFrame], name: str, shown: Sequence[str]
) -> None:
    """Rows of the roster, as links, with the `shown` columns."""
    columns = {
        "community_name": "Community",
        "school": whole("School"),
        "membership": percent("Belongs", "The probability that they are in this community."),
        "firm": Column("Firm", "They almost surely belong here.", "tick"),
        "judgments": whole("Judgments"),
        "accuracy": percent("Accuracy", ACCURACY_HELP),
        "informedness": decimal("Informedness", INFORMEDNESS_HELP),
        "standing": "Flag",
        "kind": "Kind",
        "damage": whole("Wrong", DAMAGE_HELP),
        "reason": prose("Why", 440),
    }
    show_table(
        annotators,
        name,
        {"short": view.annotator_link()} | chosen_columns(view, columns, shown),
        describe=lambda rows: rows.assign(kind=rows["kind"].map(KIND_NAMES)),
    )


@scale_variant("ui.ratings.crowd")
def chosen_columns(view: View, columns: dict[str, Any], shown: Sequence[str]) -> dict[str, Any]:
    return {key: columns[key] for key in shown}


def show_cases(view: View, cases: pd.DataFrame, name: str, who: str = "They") -> None:
    """Judgments from `evidence`, each in its text, a few at a time; without texts, a table."""
    has_texts = view.corpus.markables["text"].take(cases["item"].to_numpy()).any()
    if cases.empty or not (has_texts or shows_media(view)):
        columns = {"words": view.markable_link(), "act": who, "answer": "Answer", "label": "Label"}
        show_table(cases, name, columns, describe=view.in_words, visible=5)
        return
    first, second = (
        ("1 · ", "2 · ") if view.corpus.kind.has_chains else ("", "")
    )  # as in the passage
    body = st.container()
    rows = choose_page(cases, name, _CASES_A_PAGE, f" from {cases['item'].iloc[0]}")
    for case, said in zip(
        rows.to_dict("records"), view.in_words(rows).to_dict("records"), strict=True
    ):
        with body.container(border=True):
            text, facts = st.columns([3, 2], gap="medium")
            with text:
                show_passage(view, case["item"], [case["answer"], case["label"]])
            with facts:
                st.markdown(
                    f":gray[{first}{who} {case['act']}] **{literal(said['answer'])}**  \n"
                    f":gray[{second}The label is] **{literal(said['label'])}**"
                )
                params = links.markable_params(view.corpus, case["item"])
                links.link("ambiguity", place_of(view, case["item"]), **params)


@scale_variant("ui.ratings.rater")
def show_worst_answers(view: View, annotator: str, *, validations_first: bool) -> None:
    worst = {
        "Annotations": worst_answers(view.analysis, annotator),
        "Validations": worst_validations(view.analysis, annotator),
    }
    modes = sorted((mode for mode in worst if len(worst[mode])), reverse=validations_first)
    if not modes:
        st.caption("None of their judgments goes against the label that the model chose.")
        return
    mode = modes[0]
    if len(modes) > 1:
        mode = st.segmented_control(
            "Judgments",
            modes,
            default=mode,
            required=True,
            key=f"worst of {annotator}",
            label_visibility="collapsed",
        )
    show_cases(view, worst[mode], f"worst-{mode.lower()}")
