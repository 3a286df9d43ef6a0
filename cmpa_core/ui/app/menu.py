"""The menu of pages. It lists those that apply to the open corpus, and every URL still opens."""

from collections.abc import Callable, Mapping

import streamlit as st

from cmpa_core import Corpus
from cmpa_core.widgets.links import page_file

Sections = Mapping[str, Mapping[str, str]]

_NEEDS: dict[str, Callable[[Corpus], bool]] = {
    "documents": lambda corpus: corpus.has_text,
    "machines": lambda corpus: bool(corpus.machine_names),
}
_HIDDEN = "pages that do not apply"


def show(sections: Sections) -> st.Page:
    """Draw the menu as it last was, so that it is there while a corpus loads.

    Args:
        sections: For each heading, its pages' names with their Material icons.

    Returns:
        The page that the URL asks for, listed or not.
    """
    hidden = st.session_state.get(_HIDDEN, set(_NEEDS))
    return st.navigation(
        {
            section: [
                st.Page(
                    page_file(name),
                    title=name.capitalize(),
                    icon=f":material/{icon}:",
                    visibility="hidden" if name in hidden else "visible",
                )
                for name, icon in pages.items()
            ]
            for section, pages in sections.items()
        },
        expanded=True,
    )


def adapt(sections: Sections, corpus: Corpus) -> None:
    """Draw the menu again if other pages apply to this corpus.

    Args:
        sections: As for `show`.
        corpus: The one that is open now.
    """
    hidden = {name for name, applies in _NEEDS.items() if not applies(corpus)}
    if hidden != st.session_state.get(_HIDDEN):
        st.session_state[_HIDDEN] = hidden
        show(sections)
