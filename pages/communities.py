"""The Communities page: the groups of annotators who behave alike."""

import pandas as pd
import streamlit as st

from cmpa_core.analysis.communities import firmness_finding, firmness_table
from cmpa_core.analysis.membership import FIRM_MEMBERSHIP
from cmpa_core.analysis.schools.membership import schools_finding
from cmpa_core.analysis.schools.tables import accuracy_caveat
from cmpa_core.analysis.summaries.headlines import community_finding
from cmpa_core.kinds.candidates.plots import map_figure, profiles_figure
from cmpa_core.kinds.candidates.profile import annotator_map, profiles_of
from cmpa_core.plots.blocks import prose, whole
from cmpa_core.ui.annotators.community_names import rename_communities
from cmpa_core.ui.annotators.facts import show_facts
from cmpa_core.ui.annotators.schools import show_schools
from cmpa_core.ui.annotators.tables import show_annotators
from cmpa_core.ui.app.shell import enter_page
from cmpa_core.ui.app.view import View
from cmpa_core.ui.tables import download, show_table
from cmpa_core.variants import hidden_on_a_scale, scale_variant
from cmpa_core.widgets import links
from cmpa_core.widgets.charts import annotator_chart, annotators_to_draw, chart
from cmpa_core.widgets.text import empty_state, explain_abilities, explain_classes, heading


@scale_variant("ui.ratings.crowd")
def show_profiles(view: View) -> None:
    profiles = view.live(lambda now: profiles_of(now.analysis, now.legend))
    caption = "A question mark stands where its members gave too little evidence."
    with st.card("What each community is good at", caption=caption) as card:
        explain_abilities()
        chart(profiles_figure(profiles.shown, view.class_colours), "Abilities of each community")
        explain_classes(view.corpus)
    with card.header_extras:
        download(profiles, "communities")


@hidden_on_a_scale
def show_firmness(view: View) -> None:
    sure = f"Those who belong here with a probability of {FIRM_MEMBERSHIP:.0%} or more."
    columns = {
        "name": "Community",
        "verdict": "Standing",
        "members": whole("Members"),
        "firm_members": whole("Firm members", sure),
        "reason": prose("Why", 430),
    }
    with st.card("How firm they are", caption=firmness_finding(view.analysis)):
        table = view.live(lambda now: firmness_table(now.analysis))
        show_table(table, "community-firmness", columns)


@scale_variant("ui.ratings.crowd")
def show_map(view: View) -> None:
    caption = (
        "Similar annotators lie close together. Busier ones are larger, and pale ones could belong "
        "to another community. Click to open one."
    )
    with st.card("Map of annotators", caption=caption):
        places, directions = annotator_map(view.analysis)
        placed = annotators_to_draw(view.annotators).join(places)
        annotator_chart(map_figure(placed, directions), "Map of annotators")


def members_of(view: View, community: int) -> pd.DataFrame:
    members = view.annotators[view.annotators["community"] == community]
    return members.assign(firm=members["membership"] >= FIRM_MEMBERSHIP)


def show_members(view: View) -> None:
    names = {
        str(row.community): f"{row.name} ({row.prevalence:.0%} of the crowd)"
        for row in view.legend.itertuples()
    }
    caption = accuracy_caveat(view.analysis)
    with st.card("Members", caption=caption or None):
        chosen = links.linked_choice("Community", "community", list(names), names.__getitem__)
        members = view.live(lambda now: members_of(now, int(chosen)))
        shown = ["membership", "firm", "judgments", "accuracy", "standing"]
        if len(view.analysis.schools):
            shown.insert(0, "school")
        show_annotators(view, members, "members", shown)


view = enter_page()
if view.legend.empty:
    heading("Communities", schools_finding(view.analysis.estimate))
    show_schools(view)
    empty_state("This model has no communities. Choose CommunityMPA under Model settings.")
else:
    heading(
        "Communities",
        f"{schools_finding(view.analysis.estimate)} {community_finding(view.legend)}".strip(),
    )
    show_schools(view)
    rename_communities(view)
    show_profiles(view)
    if len(view.legend) > 1:
        show_firmness(view)
    show_map(view)
    show_members(view)
show_facts(view)
