"""The Statistics page: the corpus's counts, and how far its annotators agree."""

import streamlit as st

from cmpa_core.analysis.summaries import statistics
from cmpa_core.corpus import Corpus
from cmpa_core.kinds.anaphora import statistics as chains
from cmpa_core.kinds.candidates import statistics as counts
from cmpa_core.plots.blocks import whole
from cmpa_core.plots.labels import spread_figure
from cmpa_core.ui import agreement
from cmpa_core.ui.app.shell import enter_page
from cmpa_core.ui.app.view import View
from cmpa_core.ui.tables import download, show_table
from cmpa_core.variants import hidden_on_a_scale
from cmpa_core.widgets.charts import chart
from cmpa_core.widgets.text import heading


def _explanations(corpus: Corpus) -> dict[str, str]:
    lines = statistics.explanations(corpus)
    lines["contents"] += f" {chains.CONTENTS_NOTE}" * corpus.kind.has_chains
    return lines


def show_headlines(view: View) -> None:
    figures = [
        *view.analysis.agreement.figures,
        *([] if view.analysis.corpus.kind.scale else [counts.disputed(view.analysis)]),
    ]
    for column, figure in zip(st.columns(len(figures), border=True), figures, strict=True):
        column.metric(figure.name, figure.value)
        column.caption(figure.meaning)


def show_contents(view: View, caption: str) -> None:
    table = view.live(
        lambda now: (
            chains.contents(now.curation)
            if now.curation.corpus.kind.has_chains
            else statistics.contents(now.curation.analysis)
        )
    )
    headings = statistics.contents_headings(view.corpus)
    columns = {"part": "Part"} | {name: whole(headings[name]) for name in table.shown.columns[1:]}
    with st.card("Contents", caption=caption):
        show_table(table, "contents", columns)


@hidden_on_a_scale
def show_interpretations(view: View, caption: str) -> None:
    spread = view.live(lambda now: counts.interpretations(now.analysis))
    with st.card("Interpretations", caption=caption) as card:
        chart(spread_figure(spread.shown, "Different labels given"), "Interpretations")
    with card.header_extras:
        download(spread, "interpretations")


def show_validated(view: View, caption: str) -> None:
    with st.card("Validation score", caption=caption) as card:
        lowest, highest = counts.score_thresholds(view.analysis)
        threshold = st.slider(
            "Keep a label when its score is above",
            lowest,
            highest,
            0,
            key="score",
            bind="query-params",
        )
        spread = view.live(lambda now: counts.validated(now.analysis, threshold))
        chart(spread_figure(spread.shown, "Labels kept"), "Labels kept by validation score")
        st.text(counts.spread_finding(view.corpus, spread.shown, f"a score above {threshold}"))
    with card.header_extras:
        download(spread, "validation-score")


@hidden_on_a_scale
def show_readings(view: View, caption: str) -> None:
    with st.card("Readings", caption=caption) as card:
        spread = view.live(lambda now: counts.readings(now.analysis, now.threshold))
        chart(spread_figure(spread.shown, "Readings"), "Readings")
        st.text(
            counts.spread_finding(
                view.corpus, spread.shown, f"a probability above {view.threshold:.2f}"
            )
        )
    with card.header_extras:
        download(spread, "readings")


view = enter_page()
lines = _explanations(view.corpus)
heading("Statistics", str(view.analysis.agreement.finding))
show_headlines(view)
agreement.show_coefficients(view)
agreement.show_confusion(view)
show_contents(view, lines["contents"])
show_interpretations(view, lines["interpretations"])
if view.corpus.has_validations:
    left, right = st.columns(2)
    with left:
        show_validated(view, lines["validated"])
    with right:
        show_readings(view, lines["readings"])
else:
    show_readings(view, lines["readings"])
agreement.show_documents(view, lines["documents"])
agreement.show_pairs(view)
