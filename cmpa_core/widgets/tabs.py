"""The tabs of a page. Only the open one is drawn, and it is in the URL."""

from collections.abc import Callable, Mapping

import streamlit as st

from cmpa_core.widgets.text import literal

_WANTED = "tab to open"


def open_tab(name: str) -> None:
    """Show another tab of this page from the next run on."""
    st.session_state[_WANTED] = name


def show_tabs(panels: Mapping[str, Callable[[], object]], key: str = "tab") -> None:
    """Call the function of the open tab. A single panel needs no tab."""
    if len(panels) < 2:
        for show in panels.values():
            show()
        return
    if st.session_state.get(_WANTED) in panels:
        st.session_state[key] = st.session_state.pop(_WANTED)
    tabs = st.tabs([*map(literal, panels)], key=key, on_change="rerun", bind="query-params")
    for tab, show in zip(tabs, panels.values(), strict=True):
        if tab.open:
            with tab:
                show()
