"""The panels about one annotator."""

from typing import Any

import pandas as pd
import streamlit as st

from cmpa_core.analysis import wording
from cmpa_core.analysis.communities import memberships_of
from cmpa_core.analysis.spam.flags import KIND_NAMES, odds_in_words
from cmpa_core.analysis.spam.speed import speed_of
from cmpa_core.kinds.candidates import profile
from cmpa_core.kinds.candidates.plots import abilities_figure, confusion_figure, timeline_figure
from cmpa_core.kinds.candidates.profile import abilities_beside_community, partners_of
from cmpa_core.plots.annotators import membership_figure
from cmpa_core.ui.annotators.tables import ACCURACY_HELP, DAMAGE_HELP, SWAYED_HELP
from cmpa_core.ui.app.view import View
from cmpa_core.ui.tables import download
from cmpa_core.variants import hidden_on_a_scale, scale_variant
from cmpa_core.widgets import links
from cmpa_core.widgets.charts import chart
from cmpa_core.widgets.text import empty_state, explain_abilities, explain_classes, literal

_MOST_PARTNERS = 3


@scale_variant("ui.ratings.rater")
def show_standing(view: View, person: "pd.Series[Any]") -> None:
    known = profile.credentials_of(view.analysis, person["annotator"])
    accuracy = f"{person['accuracy']:.0%}" if pd.notna(person["accuracy"]) else "–"
    judged = "Annotations and validations." if view.corpus.has_validations else "Answers they gave."
    facts = [
        ("Flag", person["standing"], "A flag suggests checking their work; it does not ban them."),
        ("Judgments", f"{person['judgments']:,}", judged),
        ("Wrong", f"{person['damage']:,}", DAMAGE_HELP),
        ("Labels swayed", f"{person['swayed']:,}", SWAYED_HELP),
        ("Accuracy", accuracy, ACCURACY_HELP),
    ]
    if known.on_gold:
        help = (
            f"Their accuracy on {wording.counted(known.on_gold, 'annotation')} with a gold label."
        )
        facts.append(("On gold", f"{known.accuracy:.0%}", help))
    if pd.notna(known.rating):
        facts.append(
            ("Rating", f"{known.rating:.4g}", "Their latest rating from the annotation platform.")
        )
    with st.container(horizontal=True):
        for label, value, help in facts:
            st.metric(label, value, help=help, border=True, width="stretch")


def show_suspicions(view: View, person: "pd.Series[Any]") -> None:
    """The strength of a flag, and any accounts that make the same mistakes."""
    if person["model_flag"] == "spammer" and person["flag"] == "spammer":
        advice = "" if person["ruling"] else " Read their worst answers below before you act."
        st.warning(
            f"**{KIND_NAMES[person['kind']]}.** {odds_in_words(person['odds'])}{advice}",
            icon=":material/flag:",
        )
    short = view.annotators.set_index("annotator")["short"]
    partners = partners_of(view.analysis, person["annotator"])
    for pair in partners.head(_MOST_PARTNERS).to_dict("records"):
        label = (
            f"Gave {pair['same_wrong']:,} of the same wrong answers as "
            f"**{literal(short[pair['partner']])}**; chance would give {pair['expected']:,.0f}"
        )
        links.link("annotators", label, annotator=pair["partner"])


@scale_variant("ui.ratings.rater")
def show_abilities(view: View, annotator: str) -> None:
    if not view.analysis.model.abilities:
        empty_state("Majority vote estimates no abilities. Choose another model in Model settings.")
        return
    abilities = abilities_beside_community(view.analysis, annotator)
    lender = "their community" if len(view.legend) else "the model's starting guess of 50%"
    caption = (
        f"Lines are 90% intervals. Where their own answers say little, the estimate is borrowed "
        f"from {lender}; a hollow dot means that none of their own answers informs it."
    )
    with st.card("Abilities by class", caption=caption) as card:
        explain_abilities()
        chart(abilities_figure(abilities, view.class_colours), "Abilities by class")
        if differing := profile.counts_in_words(view.analysis, annotator):
            st.caption(differing)
        explain_classes(view.corpus)
    with card.header_extras:
        download(view.live(lambda now: now.analysis.abilities), "abilities", "CSV, all annotators")


@scale_variant("ui.ratings.rater")
def show_confusion(view: View, annotator: str) -> None:
    counts = profile.confusion_of(view.analysis, annotator)
    with st.card("What they answer", caption="A row for each of the model's labels."):
        if counts.empty:
            st.caption("They gave validations only.")
        else:
            chart(confusion_figure(counts), "Their answers by label")
            st.caption(profile.matches_in_words(view.analysis, annotator))


def show_memberships(view: View, annotator: str) -> None:
    memberships = memberships_of(view.analysis, view.legend, annotator)
    with st.card(
        "Where they belong", caption="Nobody is flagged just for belonging to a community."
    ):
        chart(membership_figure(memberships), "The probability of each community")
        home = memberships.iloc[0]
        links.link("communities", literal(home["name"]), community=str(home["community"]))


@hidden_on_a_scale
def show_timeline(view: View, person: "pd.Series[Any]") -> None:
    timeline = profile.timeline_of(view.analysis, person["annotator"])
    with st.card("Over time"):
        if len(timeline) < 2:
            st.caption("This needs 20 of their annotations with the time at which each was given.")
            return
        fall = None
        if person["kind"] == "went_bad":
            fall = profile.answers_before_fall(view.analysis, person["annotator"])
        figure = timeline_figure(timeline, speed_of(view.analysis).typical, fall)
        chart(figure, "Agreement and speed over time")
