"""The Annotators page: how good one annotator is, and at what."""

from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from cmpa_core.analysis.summaries.headlines import annotator_finding
from cmpa_core.kinds.candidates.reasons import VALIDATION_KINDS
from cmpa_core.review.rulings import workloads
from cmpa_core.ui.annotators import profile
from cmpa_core.ui.annotators.rulings import show_ruling
from cmpa_core.ui.annotators.tables import show_annotators, show_worst_answers
from cmpa_core.ui.app.shell import enter_page
from cmpa_core.ui.app.view import View
from cmpa_core.ui.machines.switches import offer_marking
from cmpa_core.widgets import links
from cmpa_core.widgets.text import heading, lead, show_fit_warnings


def choose_annotator(view: View) -> "pd.Series[Any]":
    people = view.annotators.set_index("annotator", drop=False)
    short = dict(zip(people["annotator"], people["short"], strict=True))
    left_out = (name for name in view.analysis.settings.exclude if name in workloads(view.corpus))
    short |= {name: f"{name} · left out" for name in left_out}
    chosen = links.linked_choice(
        "Annotator, busiest first", "annotator", list(short), short.__getitem__
    )
    return people.loc[[chosen]].iloc[0]


def with_left_out(view: View, annotator: str) -> View:
    """The view of a fit that takes this annotator back in. That fit is not stored."""
    settings = view.analysis.settings
    others = tuple(name for name in settings.exclude if name != annotator)
    return replace(view, analysis=view.opened.try_fit(replace(settings, exclude=others)))


view = enter_page()
heading("Annotators")
show_fit_warnings(view.analysis)
linked = st.query_params.get("annotator", "")
if linked in view.corpus.machine_names and linked not in workloads(view.corpus):
    links.go("machines", machine=linked)
if left_out := linked in view.analysis.settings.exclude:
    view = with_left_out(view, linked)
top = st.container()
person = choose_annotator(view)
annotator = person["annotator"]
with top:
    lead(annotator_finding(person))
    if left_out and annotator == linked:
        st.info(
            "This annotator is left out of the fit. So that you can check the ruling, this page "
            "shows a separate fit that includes them.",
            icon=":material/block:",
        )
profile.show_standing(view, person)
profile.show_suspicions(view, person)
with st.card("Your ruling", caption="It is kept with its note, and can be undone."):
    show_ruling(view, annotator)
    offer_marking(view, annotator)
profile.show_abilities(view, annotator)
if len(view.legend):
    left, right = st.columns([3, 2])
    with left:
        profile.show_confusion(view, annotator)
    with right:
        profile.show_memberships(view, annotator)
else:
    profile.show_confusion(view, annotator)
profile.show_timeline(view, person)
with st.card(
    "Their worst answers",
    caption="The answers that other people's judgments contradict most strongly.",
):
    show_worst_answers(view, annotator, validations_first=person["kind"] in VALIDATION_KINDS)
with st.card("All annotators"):
    shown = ["community_name", "judgments", "accuracy", "informedness", "standing"]
    show_annotators(view, view.live(lambda now: now.annotators), "annotators", shown)
