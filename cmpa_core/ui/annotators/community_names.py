"""The control that gives communities names of the user's own."""

import streamlit as st

from cmpa_core import InputError
from cmpa_core.analysis.wording import counted
from cmpa_core.project.community_names import LONGEST_NAME, rename
from cmpa_core.ui.app.view import View
from cmpa_core.widgets.text import show_error


def rename_communities(view: View) -> None:
    """A button that opens a field for each community."""
    if st.button("Rename communities", icon=":material/edit:", type="tertiary"):
        _ask_names(view)


@st.dialog("Rename communities")
def _ask_names(view: View) -> None:
    st.caption(
        "A community keeps its name in later fits. Clear the field to restore the automatic name."
    )
    with st.form("community names", border=False):
        edited = {}
        for row in view.legend.to_dict("records"):
            label = f"Community {row['community']}, with {counted(row['members'], 'member')}"
            longest = max(LONGEST_NAME, len(row["name"]))
            if (name := st.text_input(label, row["name"], longest)) != row["name"]:
                edited[row["community"]] = name or ""
        if st.form_submit_button("Save", type="primary"):
            try:
                seen = dict(zip(view.legend["community"], view.legend["name"], strict=True))
                rename(view.analysis, view.opened.followed().journal, edited, seen)
            except InputError as error:
                show_error(error)
            else:
                st.rerun()
