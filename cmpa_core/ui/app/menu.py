"""The menu of pages. It lists those that apply to the open corpus, and every URL still opens."""

from collections.abc import Callable, Mapping
from functools import partial

import streamlit as st

from cmpa_core import Corpus
from cmpa_core.api.showing import blocks_for
from cmpa_core.kinds import KINDS
from cmpa_core.plots.places import Page
from cmpa_core.resources import app_root
from cmpa_core.ui.app.public_mode import is_public
from cmpa_core.ui.app.shell import HAS_GROUPS, enter_page
from cmpa_core.ui.blocks import draw
from cmpa_core.widgets.links import page_file
from cmpa_core.widgets.text import empty_state, heading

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
    supplied = _supplied_pages()
    hidden = st.session_state.get(_HIDDEN, {*_NEEDS, *supplied, "collect"})

    def entry(name: str, icon: str, source: str | Callable[[], None]) -> st.Page:
        return st.Page(
            source,
            title=name.capitalize(),
            icon=f":material/{icon}:",
            url_path=name,
            visibility="hidden" if name in hidden else "visible",
        )

    listed = {
        section: [entry(name, icon, page_file(name)) for name, icon in pages.items()]
        for section, pages in sections.items()
    }
    for name, page in supplied.items():
        # Only a page with a file can be the first that a server opens.
        filed = (app_root() / page_file(name)).exists()
        source = page_file(name) if filed else partial(show_supplied, name)
        listed[page.section].append(entry(name, page.icon, source))
    return st.navigation(listed, expanded=True)


def adapt(sections: Sections, corpus: Corpus) -> None:
    """Draw the menu again if other pages apply to this corpus.

    Args:
        sections: As for `show`.
        corpus: The one that is open now.
    """
    hidden = {name for name, applies in _NEEDS.items() if not applies(corpus)}
    hidden |= _supplied_pages().keys() - blocks_for(corpus.kind.name).pages.keys()
    if is_public():
        hidden.add("collect")
    if not st.session_state.get(HAS_GROUPS, True):
        hidden.add("communities")
    if hidden != st.session_state.get(_HIDDEN):
        st.session_state[_HIDDEN] = hidden
        show(sections)


def _supplied_pages() -> dict[str, Page]:
    """The pages that any kind of label adds."""
    return {name: page for kind in KINDS for name, page in blocks_for(kind).pages.items()}


def show_supplied(name: str) -> None:
    """Draw a page that a kind of label adds."""
    view = enter_page()
    heading(name.capitalize())
    if page := view.blocks.pages.get(name):
        draw(view, page.blocks(view.blocks))
    else:
        empty_state("This page does not apply to this kind of label.")
