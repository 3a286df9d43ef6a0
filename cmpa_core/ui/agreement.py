"""The cards of the Quality page that show agreement."""

import streamlit as st

from cmpa_core.analysis.agreement import display
from cmpa_core.analysis.agreement.result import MOST_PAIRED
from cmpa_core.plots.agreement import confusion_figure, pairs_figure
from cmpa_core.plots.base import MOST_CLASSES
from cmpa_core.plots.blocks import Column, Link, percent, whole
from cmpa_core.ui.app.view import View
from cmpa_core.ui.blocks import draw
from cmpa_core.ui.tables import download, show_table
from cmpa_core.widgets.charts import chart


def _caption(view: View, card: str) -> str:
    return view.analysis.agreement.captions(MOST_CLASSES)[card]


def show_coefficients(view: View) -> None:
    if not view.analysis.agreement.overall["compared"]:
        return
    table = view.live(lambda now: now.analysis.agreement.coefficients)
    columns = {"on": "Agreement on", "annotations": whole("Annotations")}
    columns |= display.coefficient_names(table.shown)
    with st.card(display.title_of(table.shown), caption=_caption(view, "coefficients")):
        show_table(table, "agreement", columns, describe=display.in_words)


def show_confusion(view: View) -> None:
    found = view.analysis.agreement
    if found.confused.empty:
        return
    with st.card("Confusion between classes", caption=_caption(view, "confusion")) as card:
        chart(confusion_figure(display.confusion_matrix(found, MOST_CLASSES)), "Confusion matrix")
        draw(view, view.blocks.class_key())
    with card.header_extras:
        download(view.live(lambda now: now.analysis.agreement.confusion), "confusion")
    example = Link(
        "Example",
        "rate_review",
        "ambiguity",
        lambda row: view.blocks.ids_of(row["item"]),
        width=260,
    )
    columns = {
        "pair": "Classes",
        "share": "Share",
        "items": Column(f"{view.noun.capitalize()}s", help="Those that were given both classes."),
        "text": example,
        "votes": "Its votes",
    }
    with st.card("Most confused classes", caption=_caption(view, "confused")):
        table = view.live(lambda now: display.confused_table(now.analysis.agreement))
        show_table(table, "confused-classes", columns, describe=display.each_pair_once, visible=9)


def show_documents(view: View, caption: str) -> None:
    if len(view.corpus.documents) < 2:
        return
    title = Link("Document", "article", "documents", lambda row: {"document": row["document"]})
    columns = {
        "title": title if view.corpus.has_text else "Document",
        "compared": whole(f"{view.noun.capitalize()}s", "Those with two annotators or more."),
        "agreement": percent("Raw agreement"),
        "alpha": "Alpha",
    }
    with st.card("Agreement in each document", caption=caption):
        table = view.live(lambda now: now.analysis.agreement.by_document)
        show_table(table, "agreement-by-document", columns, describe=display.in_words)


def show_pairs(view: View) -> None:
    pairs, people = view.analysis.agreement.pairs, view.analysis.agreement.annotator_count
    if pairs.empty:
        return
    title = "Agreement between annotators"
    if people > MOST_PAIRED:
        title = f"Agreement between the {MOST_PAIRED} busiest of {people:,} annotators"
    with st.card(title, caption=_caption(view, "pairs")) as card:
        chart(pairs_figure(pairs), "Agreement between pairs of annotators")
        if pairs[display.pair_coefficient(pairs)[0]].isna().any():
            st.caption(
                f"A dash: the two share no {view.noun}, or used only one label between them."
            )
    with card.header_extras:
        short = ["first_short", "second_short"]
        table = view.live(lambda now: now.analysis.agreement.pairs.drop(columns=short))
        download(table, "agreement-by-pair")
