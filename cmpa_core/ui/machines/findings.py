"""What was found about the machines: verdicts, one machine's profile, and shared mistakes."""

import pandas as pd
import streamlit as st

from cmpa_core.analysis.machines import matching, profiles, replacement
from cmpa_core.analysis.machines.caveats import spammer_caveat
from cmpa_core.analysis.machines.matching import disputes
from cmpa_core.analysis.machines.replacement import DEFAULT_EPSILON, Comparison, compare_fit
from cmpa_core.analysis.wording import counted
from cmpa_core.plots.blocks import decimal, percent, prose, share, whole
from cmpa_core.plots.results import ANNOTATOR_LINK
from cmpa_core.review.queue import kinds_in
from cmpa_core.ui.app.view import View
from cmpa_core.ui.blocks import draw
from cmpa_core.ui.tables import show_table
from cmpa_core.widgets import links
from cmpa_core.widgets.text import literal

HOW_TESTED = (
    "Each person is left out in turn, to see who matches the other people better: they, or the "
    "machine. This is the alternative annotator test (Calderon, Reichart and Dror 2025)."
)


def choose_epsilon() -> float:
    return st.slider(
        "Allowance for a machine being cheaper (ε)",
        0.0,
        0.3,
        DEFAULT_EPSILON,
        0.01,
        key="epsilon",
        bind="query-params",
        persist_state="session",
        help=replacement.EPSILON,
        width=420,
    )


def show_verdicts(view: View, found: Comparison) -> None:
    def table(now: View) -> pd.DataFrame:
        return profiles.machines_in_words(now.analysis, compare_fit(now.analysis, found.epsilon))

    clear = f"How often it gives the crowd's label on {view.noun}s where the crowd is sure."
    columns = {
        "machine": "Machine",
        "verdict": "Verdict",
        **{
            column: percent(heading, replacement.MEANINGS[column])
            for column, heading in replacement.HEADINGS.items()
        },
        "people": whole("People tested"),
        "agreement_clear": share(f"Clear {view.noun}s", clear),
        "agreement_contested": share("Contested", "The same where careful annotators split."),
    }
    show_table(view.live(table), "machines", columns)
    for caveat in spammer_caveat(found, view.annotators):
        st.warning(str(caveat), icon=":material/warning:")


def show_profile(view: View, found: Comparison, machine: str) -> None:
    row = found.machines[found.machines["machine"] == machine].to_dict("records")[0]
    said = profiles.profile_sentences(view.analysis, machine)
    if len(found.machines) > 1:  # otherwise the page opens with this
        said.insert(0, str(replacement.verdict_finding(row, found.epsilon, view.noun)))
    with st.card(f"How {literal(machine)} does") as card:
        st.markdown("\n".join(f"- {literal(sentence)}" for sentence in said))
        draw(view, view.blocks.machine_abilities(machine), card=card)
        if row["people"]:
            _show_people(view, found, machine)


def _show_people(view: View, found: Comparison, machine: str) -> None:
    def table(now: View) -> pd.DataFrame:
        return replacement.people_in_words(compare_fit(now.analysis, found.epsilon), machine)

    tie = "Where both match the others equally well, both win."
    columns = {
        "short": ANNOTATOR_LINK,
        "items": whole(f"Shared {view.noun}s"),
        "machine_wins": share("Machine wins", tie),
        "person_wins": share("Person wins", tie),
        "beaten": "Can stand in",
    }
    with st.expander("Against each person"):
        show_table(view.live(table), "machine-against-people", columns)


def show_disputes(view: View, machine: str) -> None:
    table = view.live(lambda now: disputes(now.analysis, machine))
    count = len(table.shown)
    caption = f"{counted(count, view.noun)}. Either side may be wrong." if count else "Nowhere."
    with st.card(f"Where {literal(machine)} differs from a sure crowd", caption=caption):
        if count:
            columns = {
                "words": view.blocks.item_link(300),
                "answer": prose("Machine", 220),
                "label": prose("Crowd", 220),
                "confidence": share("Confidence", "In the crowd's label."),
            }
            show_table(
                table, "machine-differences", columns, describe=view.blocks.in_words, visible=5
            )
            doubt = kinds_in(view.analysis)["machine"]
            links.link("ambiguity", "Review these for all machines", kind=doubt)


def show_mistakes(view: View) -> None:
    columns = {
        "first": "Machine",
        "second": "With",
        "overlap": percent("Same mistakes", "Of those that either makes."),
        "same_mistake": whole("Count"),
        "by_chance": whole("By chance", "At most about so many, if they were unrelated."),
        "correlation": decimal("Correlation", "0 for unrelated mistakes, and 1 for the same."),
    }
    caption = literal(str(matching.mistakes_finding(view.analysis)))
    with st.card("Which make the same mistakes", caption=caption):
        table = view.live(lambda now: now.analysis.machine_mistakes)
        show_table(table, "machine-mistakes", columns, visible=6)
