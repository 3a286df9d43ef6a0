"""The Documents page: a document's text with its chains."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from cmpa_core.analysis import wording
from cmpa_core.kinds.anaphora.documents import ReviewedDocument, readable_documents
from cmpa_core.kinds.anaphora.machine_documents import MachineDocument, machines_of
from cmpa_core.plots import document_colours
from cmpa_core.plots.blocks import Link, percent, prose, whole
from cmpa_core.ui.app.shell import enter_page
from cmpa_core.ui.app.view import View
from cmpa_core.ui.review.document_viewer import show_document_viewer, show_machine_viewer
from cmpa_core.ui.review.markable import show_markable
from cmpa_core.ui.tables import Live, show_table
from cmpa_core.widgets import links
from cmpa_core.widgets.text import empty_state, heading, literal

SUGGESTIONS = 6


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
        format_func=wording.document_titles(view.corpus).__getitem__,
        key="choose_document",
        on_change=turn,
        label_visibility="collapsed",
    )
    return wanted


def choose_colouring(view: View, document: ReviewedDocument) -> document_colours.Colouring:
    ways = ["Chain", "Class", "Doubt"] if view.corpus.kind.has_chains else ["Class", "Doubt"]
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
    if way == "Class":
        return document_colours.by_class(document, view.class_colours)
    return (
        document_colours.by_chain(document)
        if way == "Chain"
        else document_colours.by_doubt(document)
    )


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
    with st.card(literal(f"“{said}”"), height="content") as card:
        show_markable(view, item, view.threshold, in_text=False)
    with card.header_extras:
        links.link("ambiguity", "Review this", **links.markable_params(view.corpus, item))


def show_suggestions(view: View, document: ReviewedDocument) -> None:
    also = ", and highlight its chain" if view.corpus.kind.has_chains else ""
    caption = f"See its readings and who gave them{also}."
    with st.card(f"Click a {view.noun}", caption=caption, height="content"):
        weakest = view.in_words(document.weak_links.head(SUGGESTIONS))
        if len(weakest):
            st.markdown("Or start with the links that put most mentions at risk:")
        buttons = st.container(gap=None)
        for _, row in weakest.iterrows():
            risk = f"{row['doubt']:.0%} doubt, {wording.counted(row['affected'], 'mention')}"
            buttons.button(
                f"**{literal(row['words'])}** {literal(row['label'])} :gray[· {risk}]",
                key=f"suggestion {row['item']}",
                icon=":material/link:",
                type="tertiary",
                on_click=st.query_params.update,
                args=(links.markable_params(view.corpus, row["item"]),),
            )


def live(
    view: View, document: ReviewedDocument, table: Callable[[ReviewedDocument], pd.DataFrame]
) -> Live[pd.DataFrame]:
    return view.live(
        lambda now: table(ReviewedDocument(now.curation, document.name)), table(document)
    )


def show_chains(view: View, document: ReviewedDocument) -> None:
    columns = {
        "words": Link(
            "First mention",
            "highlight",
            None,
            lambda row: links.markable_params(view.corpus, int(row["item"])),
            width=210,
        ),
        "mentions": whole("Mentions"),
        "weak": whole("Weak links"),
        "later": prose("Goes on", 330),
        "set": prose("Stands for", 190, "The parts of a split antecedent."),
    }
    caption = "The mentions of one entity. Click a chain to highlight it in the text above."
    with st.card("Chains", caption=caption):
        if document.chains.empty:
            st.caption("Nothing in this document is mentioned twice.")
        else:
            table = live(view, document, lambda now: now.chains)
            show_table(table, "chains", columns, describe=document.describe_chains, visible=8)


def show_weak_links(view: View, document: ReviewedDocument) -> None:
    columns = {
        "words": view.markable_link(),
        "label": "Its link",
        "doubt": percent("Doubt", "The chance that it belongs in another chain, or in none."),
        "affected": whole(
            "Mentions at risk",
            "How many mentions are in the smaller of the two parts that the link joins.",
        ),
    }
    caption = "Doubtful links that hold two parts of a chain together. Click one to review it."
    with st.card("Weak links", caption=caption):
        if document.weak_links.empty:
            st.caption("No link in this document is in doubt.")
        else:
            table = live(view, document, lambda now: now.weak_links)
            show_table(table, "weak-links", columns, describe=view.in_words, visible=8)


def show_faults(view: View, document: ReviewedDocument) -> None:
    columns = {
        "words": view.markable_link(),
        "label": "Its link",
        "fault": "Fault",
        "rule": prose("What is done", 320),
    }
    caption = "Cycles, and links to itself, forwards, or to something that cannot be an antecedent."
    with st.card("Links that break a rule", caption=caption):
        if document.faults.empty:
            st.caption("There are none in this document.")
        else:
            table = live(view, document, lambda now: now.faults)
            show_table(table, "faults", columns, describe=view.in_words, visible=6)


def show_page(view: View, names: list[str]) -> None:
    top = st.container()
    left, right = st.columns(2 if "beside" in st.query_params else [11, 8])
    with left.container(horizontal=True, vertical_alignment="center"):
        document = ReviewedDocument(view.curation, choose_document(view, names))
        colouring = choose_colouring(view, document)
    with right:
        item = links.linked_item(view.corpus)
        machine = choose_machine(machines) if (machines := machines_of(document)) else None
    beside = MachineDocument(document, machine) if machine else None
    with top:
        heading("Documents", document.finding() + (f" {beside.finding()}" if beside else ""))
    with left:
        show_document_viewer(document, colouring, item)
    if beside:
        with right:
            show_machine_viewer(beside, document_colours.by_machine_chain(beside), item)
    with st.container() if beside else right:
        if item is None:
            show_suggestions(view, document)
        else:
            show_panel(view, item)
    if view.corpus.kind.has_chains:
        show_chains(view, document)
        show_weak_links(view, document)
        show_faults(view, document)


view = enter_page()
if names := readable_documents(view.corpus):
    show_page(view, names)
else:
    heading("Documents")
    empty_state(f"This page does not apply: the {view.noun}s here are not part of a running text.")
    links.link("ambiguity", f"Read the {view.noun}s one by one")
    links.link("data", "Open another corpus")
