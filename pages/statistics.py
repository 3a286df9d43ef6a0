"""The Statistics page: the corpus's counts, and how far its annotators agree."""

import streamlit as st

from cmpa_core.analysis.summaries.statistics import contents_headings, explanations
from cmpa_core.plots.blocks import whole
from cmpa_core.ui import agreement
from cmpa_core.ui.app.shell import enter_page
from cmpa_core.ui.app.view import View
from cmpa_core.ui.blocks import draw
from cmpa_core.ui.tables import show_table
from cmpa_core.widgets.text import heading


def show_figures(view: View) -> None:
    figures = view.blocks.figures()
    for column, figure in zip(st.columns(len(figures), border=True), figures, strict=True):
        column.metric(figure.name, figure.value)
        column.caption(figure.meaning)


def show_contents(view: View) -> None:
    table = view.live(lambda now: now.blocks.contents())
    headings = contents_headings(view.corpus)
    counts = {name: whole(headings[name]) for name in table.shown.columns[1:]}
    with st.card("Contents", caption=view.blocks.about_contents()):
        show_table(table, "contents", {"part": "Part", **counts})


view = enter_page()
heading("Statistics", view.analysis.agreement.finding)
show_figures(view)
agreement.show_coefficients(view)
agreement.show_confusion(view)
show_contents(view)
draw(view, view.blocks.label_statistics())
agreement.show_documents(view, explanations(view.corpus)["documents"])
agreement.show_pairs(view)
