"""The Machines page: whether a model can replace an annotator, and where it cannot."""

import streamlit as st

from cmpa_core.analysis.machines.caveats import caveats
from cmpa_core.analysis.machines.replacement import compare_fit, comparison_finding
from cmpa_core.ui.app.shell import enter_page
from cmpa_core.ui.machines import findings, switches
from cmpa_core.widgets import links
from cmpa_core.widgets.text import empty_state, heading, lead, literal, show_fit_warnings

view = enter_page()
heading("Machines")
if not view.corpus.machine_names:
    empty_state(
        "This page does not apply: the corpus has no labels by a machine. Add a file of them on "
        "the Data page, or mark an annotator as a machine on their page."
    )
    st.stop()
top = st.container()
with st.card("Can it replace an annotator?", caption=findings.HOW_TESTED):
    found = compare_fit(view.analysis, findings.choose_epsilon())
    findings.show_verdicts(view, found)
with top:
    lead(str(comparison_finding(found, view.noun)))
    for doubt in caveats(view.corpus, view.analysis.scoring, found):
        st.warning(literal(str(doubt)), icon=":material/warning:")
    show_fit_warnings(view.analysis)
names = list(found.machines["machine"])
machine = links.linked_choice("Machine", "machine", names, str) if len(names) > 1 else names[0]
findings.show_profile(view, found, machine)
findings.show_disputes(view, machine)
if len(names) > 1:
    findings.show_mistakes(view)
with st.card("Use their labels", caption="Until you choose here, machines change no result."):
    switches.show_filling(view)
    switches.show_voting(view)
    switches.offer_unmarking(view, machine)
