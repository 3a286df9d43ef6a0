"""The choices about machines that a project stores: filling in, voting, and who is a machine."""

from typing import Any

import streamlit as st

from cmpa_core import InputError
from cmpa_core.analysis.machines.voting import voting_finding
from cmpa_core.project.switches import FILL_FROM, MACHINES_VOTE
from cmpa_core.review.filling import filling_finding, filling_obstacle
from cmpa_core.review.rulings import person_of
from cmpa_core.ui.app.cache import progress_in
from cmpa_core.ui.app.view import View
from cmpa_core.widgets import links
from cmpa_core.widgets.text import literal, show_error


def _stored(view: View, name: str, value: Any) -> dict[str, Any]:
    """The arguments of a widget that shows `value`, and stores a change in the journal."""
    key = f"stored {name}"

    def store() -> None:
        try:
            view.opened.followed().journal.remember(name, st.session_state[key] or None)
        except InputError as error:
            show_error(error)

    st.session_state[key] = value
    return {"key": key, "on_change": store}


def show_filling(view: View) -> None:
    able = [name for name in view.corpus.machine_names if not filling_obstacle(view.analysis, name)]
    st.selectbox(
        f"In exports, label the {view.noun}s that no person judged with",
        ["", *able],
        format_func=lambda name: name or "No machine",
        help="Their source is `machine`, and their confidence is how often it matched the crowd.",
        width=420,
        **_stored(view, FILL_FROM, view.curation.fill_from or ""),
    )
    if view.curation.fill_from:
        st.caption(literal(str(filling_finding(view.curation))))


def show_voting(view: View) -> None:
    if obstacle := view.analysis.scoring.voting_obstacle:
        st.caption(obstacle)
        return
    on = st.toggle(
        "Let machines vote",
        help="Every page and export then uses the labels with their votes. Machines that err "
        "together count about once. This page still measures them against people alone.",
        **_stored(view, MACHINES_VOTE, view.analysis.settings.machines_vote),
    )
    if on:
        st.caption(str(voting_finding(view.analysis)))


def offer_marking(view: View, annotator: str) -> None:
    """On an annotator's page, a way to say that they are a machine. It needs a project."""
    if view.opened.project is None:
        return
    person = person_of(annotator, view.corpus)
    with st.popover("This is a machine", icon=":material/smart_toy:", type="tertiary"):
        st.markdown(
            f"**{literal(person)}** will stop voting, and will be compared with people on the "
            "Machines page, where you can take this back."
        )
        if st.button("Mark as a machine", key=f"mark {person}") and _mark(view, person, on=True):
            links.go("machines", machine=person)


def offer_unmarking(view: View, machine: str) -> None:
    project = view.opened.project
    if project is None or machine not in project.marked_machines():
        return
    label = f"Count {literal(machine)} as a person again"
    if st.button(label, key=f"unmark {machine}", icon=":material/person:") and _mark(
        view, machine, on=False
    ):
        links.go("annotators", annotator=machine)


def _mark(view: View, annotator: str, *, on: bool) -> bool:
    try:
        if project := view.opened.followed().project:
            project.mark_machine(annotator, on, progress_in(st.empty()))
    except InputError as error:
        show_error(error)
        return False
    return True
