"""The Ambiguity page: the queue of doubtful markables, and the controls to decide them."""

from functools import partial

import streamlit as st

from cmpa_core.analysis.ambiguity import contested_curve, threshold_curve
from cmpa_core.analysis.summaries.headlines import ambiguity_finding, progress_finding
from cmpa_core.kinds.anaphora.weak_links import weak_links
from cmpa_core.plots.blocks import Column, percent, prose, whole
from cmpa_core.plots.labels import threshold_figure
from cmpa_core.review.queue import Filters, Queue, kinds_in, review_queue
from cmpa_core.review.tally import verdict_counts, verdict_list
from cmpa_core.ui.app.shell import enter_page
from cmpa_core.ui.app.view import View
from cmpa_core.ui.review import verdict_controls
from cmpa_core.ui.review.filters import choose_filters
from cmpa_core.ui.review.learning import show_learning
from cmpa_core.ui.review.markable import place_of, show_markable
from cmpa_core.ui.review.media import show_thumbnails, split_in_words
from cmpa_core.ui.tables import show_table
from cmpa_core.widgets import links
from cmpa_core.widgets.charts import chart
from cmpa_core.widgets.text import empty_state, heading


def show_desk(view: View, queue: Queue, item: int) -> None:
    desk = verdict_controls.Desk(view, item, *queue.neighbours(item))
    kind = view.corpus.kind
    plain = "Its ratings" if kind.scale else "Its options" if kind.by_option else "Its labels"
    title = " · ".join(queue.reasons_for(item)) or plain
    card = st.card(title, caption=place_of(view, item), height="content")
    with card.header_extras:
        verdict_controls.show_steps(desk)
    with card:
        show_markable(
            view, item, view.threshold, controls=partial(verdict_controls.show_verdicts, desk)
        )
        if view.corpus.has_text:
            links.link("documents", "Read the whole document", **desk.ids)


def show_queue(view: View, queue: Queue, filters: Filters) -> None:
    with st.card("Queue", height="content"):
        st.progress(queue.progress, progress_finding(queue))
        counts = (
            f"{kinds_in(view.analysis)[kind]} **{n:,}**" for kind, n in queue.counts.items() if n
        )
        st.caption(" · ".join(counts))
        show_learning(view.opened)
        if len(queue.slots):
            columns = {"words": view.markable_link(175), "confidence": SURE}
            table = view.live(
                lambda now: review_queue(now.curation, now.threshold, filters).table(),
                queue.table(),
            )
            show_table(
                table, "queue", columns, describe=partial(view.in_words, letters=20), visible=9
            )


def show_thresholds(view: View) -> None:
    if view.corpus.kind.ambiguous_by == "probability":
        with st.card("Readings by threshold", height="content"):
            chart(threshold_figure(threshold_curve(view.analysis), view.threshold), "Readings")
    elif view.analysis.estimate.contested(0).any():
        with st.card(f"Contested {view.noun}s by threshold", height="content"):
            chart(threshold_figure(contested_curve(view.analysis), view.support), "Contested")


def show_contested(view: View) -> None:
    st.caption("Those on which careful annotators really split, the most evenly split first.")
    columns = {
        "words": view.markable_link(300),
        "answer": "One answer",
        "support": percent("Its support"),
        "rival": "The other",
        "rival_support": percent("Its support"),
    }
    table = view.live(lambda now: now.analysis.estimate.contested_table(now.support))
    show_thumbnails(view, table.shown, "contested", split_in_words)
    show_table(table, "contested", columns, describe=view.in_words)


def show_decisions(view: View) -> None:
    if view.curation.decided.empty:
        st.caption("Nothing has been decided yet.")
        return
    counts = {
        "title": "Document",
        "markables": whole("Total"),
        "disagreement_share": percent("Disagreement", "Annotators gave more than one label."),
        "reviewed": whole("Reviewed"),
        "ambiguous": whole("Genuine ambiguity"),
        "ambiguous_share": percent("of total"),
        "problem": whole("Interface or scheme"),
        "problem_share": percent("of total"),
        "other": whole("Other"),
    }
    counted = view.live(lambda now: verdict_counts(now.curation))
    show_table(counted, "decision-counts", counts, visible=5)
    columns = {"words": view.markable_link(), "verdict": "Decision", "label": "Reading"} | SIGNED
    decided = view.live(lambda now: verdict_list(now.curation.decided))
    show_table(decided, "decisions", columns, describe=view.in_words)


def show_orphans(view: View) -> None:
    orphans = view.live(lambda now: verdict_list(now.curation.orphans))
    caption = f"They are kept, and count again if a later export brings their {view.noun} back."
    with st.card(f"Decisions whose {view.noun} has gone", caption=caption):
        columns = {"document": "Document", "markable": "Id", "verdict": "Decision"}
        show_table(orphans, "orphans", columns | {"labels": "Readings"} | SIGNED)


def show_weak_links(view: View) -> None:
    weak = view.live(lambda now: weak_links(now.curation))
    if weak.shown.empty:
        st.caption("No doubtful link holds two parts of a chain together.")
        return
    columns = {
        "words": view.markable_link(),
        "label": "Link",
        "doubt": percent("Doubt"),
        "affected": whole(
            "Mentions affected",
            "How many mentions are in the smaller of the two parts that the link joins.",
        ),
        "title": "Document",
    }
    show_table(weak, "weak-links", columns, describe=view.in_words)


SURE = Column("Confidence", style="number", format="%.0f%%", width=85)
SIGNED = {"note": prose("Note", 220), "reviewer": "Reviewer", "time": "When (UTC)"}

view = enter_page(reviewing=True)
top = st.container()
left, right = st.columns([2, 1])
with right:
    filters = choose_filters(view)
with top:
    heading("Ambiguity", ambiguity_finding(view.analysis, view.threshold, view.support))
queue = review_queue(view.curation, view.threshold, filters)
item = links.linked_item(view.corpus)
if item is None and len(queue.slots):
    item = int(queue.items[0])
with left:
    if not len(queue.slots):
        empty_state("Nothing is left under these filters. Widen them, or change the threshold.")
    if item is None:
        verdict_controls.show_undo(view)
    else:
        show_desk(view, queue, item)
with right:
    show_queue(view, queue, filters)
with left:
    show_thresholds(view)
panels = {"Decisions so far": show_decisions}
if view.corpus.kind.has_chains:
    panels["Weak links"] = show_weak_links
if view.analysis.estimate.contested(view.support).any():
    listed = {"Contested": show_contested}
    panels = listed | panels if view.corpus.kind.ambiguous_by == "support" else panels | listed
tabs = st.tabs(list(panels), key="below", on_change="rerun")
for tab, show in zip(tabs, panels.values(), strict=True):
    if tab.open:
        with tab:
            show(view)
if len(view.curation.orphans):
    show_orphans(view)
