"""The Documents page: a document's text with its chains."""

from functools import partial

import streamlit as st

from cmpa_core.analysis import wording
from cmpa_core.plots.documents import Colouring, MarkedText, readable_documents
from cmpa_core.ui.app.shell import enter_page
from cmpa_core.ui.app.view import View
from cmpa_core.ui.blocks import draw
from cmpa_core.ui.review import verdict_controls
from cmpa_core.ui.review.document_viewer import show_document_viewer
from cmpa_core.ui.review.markable import show_item_beside_text
from cmpa_core.widgets import links
from cmpa_core.widgets.text import empty_state, heading, literal, told_apart


def choose_document(view: View, names: list[str]) -> str:
    """The document in the URL. Choosing another clears the selected markable."""

    def turn() -> None:
        st.query_params["document"] = st.session_state["choose_document"]
        st.query_params.pop("markable", None)

    wanted = st.query_params.get("document", names[0])
    if wanted not in names:
        st.toast("The link names a document that has no text here.", icon=":material/link_off:")
        st.query_params.pop("markable", None)
        wanted = names[0]
    st.session_state["choose_document"] = wanted
    st.selectbox(
        "Document",
        names,
        format_func=told_apart(wording.document_titles(view.corpus)).__getitem__,
        key="choose_document",
        on_change=turn,
        label_visibility="collapsed",
    )
    return wanted


def choose_colouring(document: MarkedText) -> Colouring:
    colourings = document.colourings()
    ways = list(colourings)
    st.caption("Colour by", width="content")
    way = st.segmented_control(
        "Colour by",
        ways,
        default=ways[0],
        required=True,
        key="colour",
        bind="query-params",
        label_visibility="collapsed",
    )
    return colourings[way]()


def choose_machine(machines: list[str]) -> str | None:
    """The machine whose chains stand beside the crowd's. The choice is in the URL."""

    def turn() -> None:
        if chosen := st.session_state["choose_machine"]:
            st.query_params["beside"] = chosen
        else:
            st.query_params.pop("beside", None)

    wanted = st.query_params.get("beside")
    st.session_state["choose_machine"] = wanted if wanted in machines else None
    return st.selectbox(
        "A machine's chains",
        machines,
        index=None,
        placeholder="Show a machine's chains beside these",
        key="choose_machine",
        on_change=turn,
        label_visibility="collapsed",
    )


def show_panel(view: View, item: int) -> None:
    (said,) = wording.markable_words(view.corpus, [item], 60)
    desk = verdict_controls.Desk(view, item, None, None)  # no queue, so a decision stays here
    verdict_controls.close_stray_dialog(desk)
    with st.card(literal(f"“{said}”"), height="content") as card:
        show_item_beside_text(view, item, partial(verdict_controls.show_editor, desk))
    with card.header_extras:
        verdict_controls.show_undo(view)


def show_suggestions(view: View, document: MarkedText) -> None:
    with st.card(f"Click a {view.noun}", caption=document.on_click, height="content"):
        if suggestions := document.suggestions():
            st.markdown(document.before_suggestions)
        buttons = st.container(gap=None)
        for item, words, label, reason in suggestions:
            buttons.button(
                f"**{literal(words)}** {literal(label)} :gray[· {literal(reason)}]",
                key=f"suggestion {item}",
                icon=":material/link:",
                type="tertiary",
                on_click=st.query_params.update,
                args=(view.blocks.ids_of(item),),
            )


def show_page(view: View, names: list[str]) -> None:
    top = st.container()
    left, right = st.columns(2 if "beside" in st.query_params else [11, 8])
    with left.container(horizontal=True, vertical_alignment="center"):
        document = view.blocks.document(choose_document(view, names))
        colouring = choose_colouring(document)
    with right:
        item = links.linked_item(view.corpus)
        machine = choose_machine(list(machines)) if (machines := document.machines()) else None
    beside = machines[machine] if machine else None
    with top:
        heading("Documents", document.finding() + (f" {beside.finding()}" if beside else ""))
    with left:
        show_document_viewer(document, colouring, item)
    if beside:
        with right:
            usual, *_ = beside.colourings().values()
            show_document_viewer(beside, usual(), item, "machine_viewer")
    with st.container() if beside else right:
        if item is None:
            show_suggestions(view, document)
        else:
            show_panel(view, item)
    draw(view, document.cards())


view = enter_page(reviewing=True)
if names := readable_documents(view.corpus):
    show_page(view, names)
else:
    heading("Documents")
    empty_state(f"This page does not apply: the {view.noun}s here are not part of a running text.")
    links.link("ambiguity", f"Read the {view.noun}s one by one")
    links.link("data", "Open another corpus")
