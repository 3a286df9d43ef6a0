"""The Overview page: what is in the corpus, and what needs attention."""

import streamlit as st

from cmpa_core.analysis.annotators import flag_counts
from cmpa_core.analysis.summaries import overview
from cmpa_core.analysis.summaries.headlines import corpus_finding
from cmpa_core.analysis.wording import counted
from cmpa_core.plots import labels as plots
from cmpa_core.plots.annotators import workload_figure
from cmpa_core.review.queue import Filters, kinds_in, review_queue
from cmpa_core.ui.app.shell import enter_page
from cmpa_core.ui.app.tour import show_tour
from cmpa_core.ui.app.view import View
from cmpa_core.variants import scale_variant
from cmpa_core.widgets import links
from cmpa_core.widgets.charts import chart
from cmpa_core.widgets.text import heading, literal, show_fit_warnings


def show_headlines(view: View) -> None:
    kinds = review_queue(
        view.curation, view.threshold, Filters(state="all", support=view.support)
    ).counts
    tiles = [
        ("Communities", len(view.legend), "communities", "Meet them"),
        ("Likely spammers", flag_counts(view.annotators)["spammer"], "spammers", "See why"),
        *(
            (kinds_in(view.analysis)[kind], kinds[kind], "ambiguity", "Review them")
            for kind in view.analysis.estimate.headline_doubts
        ),
    ]
    for column, (label, count, page, action) in zip(
        st.columns(len(tiles), border=True), tiles, strict=True
    ):
        with column:
            st.metric(label, f"{count:,}")
            if count:
                links.link(page, action, **({"kind": label} if page == "ambiguity" else {}))


@scale_variant("ui.ratings.crowd")
def show_pictures(view: View) -> None:
    analysis, trace = view.analysis, view.analysis.estimate.ending.trace
    grid = st.grid(2, min_column_width=380)
    with grid.card("Disagreement", caption=f"How many different labels each {view.noun} was given"):
        counts = overview.interpretation_counts(analysis)
        chart(plots.interpretations_figure(counts), f"Interpretations for each {view.noun}")
    with grid.card("Labels", caption="What the model concluded, by class"):
        figure = plots.classes_figure(overview.class_counts(analysis), view.class_colours)
        chart(figure, "Labels by class")
    busiest = counted(overview.half_the_work(analysis), "annotator")
    with grid.card("Workload", caption=f"{busiest} gave half of all judgments"):
        chart(workload_figure(overview.workload_curve(analysis)), "Workload")
    if trace:
        state = "settled" if analysis.estimate.ending.converged else "had not settled"
        with grid.card(
            "Convergence", caption=f"The fit {state} after {counted(len(trace), 'sweep')}"
        ):
            chart(plots.convergence_figure(trace), "Convergence")


view = enter_page()
heading("Overview", corpus_finding(view.analysis))
show_fit_warnings(view.analysis)
if procedure := view.analysis.summary().get("procedure"):
    st.caption(f"**{literal(procedure['name'])}** · {literal(procedure['reason'])}")
show_headlines(view)
show_tour(view)
show_pictures(view)
