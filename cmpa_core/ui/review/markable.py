"""One markable: its text, its rival readings, and who gave them."""

from collections.abc import Callable, Sequence
from html import escape
from typing import Any

import pandas as pd
import streamlit as st

from cmpa_core.analysis import wording
from cmpa_core.analysis.text.passages import FOCUS, PLAIN, Stretch, passage
from cmpa_core.kinds.ticks.options import CHOSEN
from cmpa_core.plots.blocks import prose, share
from cmpa_core.review import details as evidence
from cmpa_core.review.verdicts import VERDICT_NAMES
from cmpa_core.ui.app.view import View
from cmpa_core.ui.review.media import CASE_PIXELS, DESK_PIXELS, item_media, media_html, play_sounds
from cmpa_core.ui.review.ticks import OPTION_FIGURES, option_row
from cmpa_core.ui.tables import show_table
from cmpa_core.variants import scale_variant
from cmpa_core.widgets.text import literal

MOST_READINGS = 9
_FIGURES = (
    "**Confidence** is how sure we are that a reading is the right one. **Support** is the "
    "share of careful annotators who would choose it, if more were asked. Behind both is "
    "the model's raw **probability**, which is too sure of itself. Support can be above 0 "
    "for a reading that nobody has chosen yet."
)


def show_passage(view: View, item: int, labels: list[str]) -> None:
    """The item in its text, with the antecedents of these labels numbered from 1."""
    st.html(_show_item(view, item, labels, CASE_PIXELS))


def _show_item(view: View, item: int, labels: list[str], pixels: int) -> str:
    """Draw the players of the item's sounds, and return the HTML of the rest of it."""
    if not (media := item_media(view, item, pixels)):
        return _passage(view, item, labels)
    play_sounds(media)
    return media_html(media)


def _passage(view: View, item: int, labels: list[str]) -> str:
    document = view.corpus.markables["document"].iloc[item]
    antecedents: dict[int, int] = {}
    for number, label in enumerate(labels, 1):
        for antecedent in wording.antecedent_items(view.corpus, document, label):
            antecedents.setdefault(antecedent, number)
    if stretches := passage(view.corpus, item, antecedents):
        return f'<p class="cmpa-passage">{"".join(map(_marked, stretches))}</p>'
    return _aside(f"There is no text for this {view.noun}. Add texts on the Data page to see it.")


def _aside(text: str) -> str:
    return f'<p class="cmpa-aside">{escape(text)}</p>'


def _marked(stretch: Stretch) -> str:
    text = escape(stretch.text)
    if stretch.role == PLAIN:
        return text
    if stretch.role == FOCUS:
        return f'<mark class="cmpa-focus">{text}</mark>'
    return f'<mark class="cmpa-antecedent">{text}<sup>{stretch.role}</sup></mark>'


def _readings(view: View, readings: pd.DataFrame, threshold: float) -> str:
    """Each reading with its confidence and support; those above the threshold stand out."""
    if readings.empty:
        return _aside(f"The fit has no annotation of this {view.noun}, and so no label.")
    if view.corpus.kind.by_option:
        return _options(view, readings)
    rows = [_reading(view, row, threshold) for _, row in readings.head(MOST_READINGS).iterrows()]
    if len(readings) > MOST_READINGS:
        rows.append(_aside(f"The {MOST_READINGS} likeliest of {len(readings):,} readings."))
    return f'<div class="cmpa-readings">{"".join(rows)}</div>'


def _options(view: View, options: pd.DataFrame) -> str:
    """The options that somebody ticked or that the label has, the likeliest first."""
    shown = options[(options["annotations"] > 0) | (options["probability"] > CHOSEN)]
    rows = [option_row(view, row) for _, row in shown.head(MOST_READINGS).iterrows()]
    if len(shown) > MOST_READINGS:
        rows.append(_aside(f"The {MOST_READINGS} likeliest of {len(shown):,} ticked options."))
    return f'<div class="cmpa-readings">{"".join(rows) or _aside("Nobody ticked anything.")}</div>'


def _reading(view: View, row: "pd.Series[Any]", threshold: float) -> str:
    small = [
        f"support {wording.chance(row['support'])}",
        wording.counted(row["annotations"], "annotation"),
    ]
    if row["agreements"] or row["disagreements"]:
        small.append(f"{row['agreements']:,} agreed, {row['disagreements']:,} disagreed")
    return (
        f'<div class="cmpa-reading{" above" if row["probability"] > threshold else ""}" '
        f'style="--colour:{view.class_colours[row["class"]]};--share:{row["confidence"]:.1%}">'
        f'<span class="number">{row["number"]}</span>'
        f'<span class="what">{escape(row["description"])}</span><span class="bar"></span>'
        f'<span class="share">{escape(wording.chance(row["confidence"]))} <i>confidence</i></span>'
        f"<small>{escape(' · '.join(small))}</small></div>"
    )


def show_details(view: View, readings: pd.DataFrame) -> None:
    """What the two figures mean, and the model's raw probabilities."""
    with st.expander("What these figures mean"):
        st.markdown(OPTION_FIGURES if view.corpus.kind.by_option else _FIGURES)
        columns = {"description": "Reading", "probability": share("Probability")}
        show_table(readings, "readings", columns, visible=MOST_READINGS)


def show_remarks(view: View, item: int) -> None:
    """What people said: the curator's verdict, the expert's label, and players' comments."""
    document = view.corpus.markables["document"].iloc[item]

    def described(labels: Sequence[str]) -> str:
        names = wording.describe_labels(view.corpus, [document] * len(labels), labels)
        return " or ".join(f"**{literal(name)}**" for name in names)

    if verdict := view.curation.verdict_on(item):
        parts = [
            VERDICT_NAMES[verdict.kind] + (verdict.reviewer and f" by {literal(verdict.reviewer)}"),
            f"Label: {described(verdict.labels)}" if verdict.labels else "",
            verdict.note and f"“{literal(verdict.note)}”",
        ]
        st.success(" · ".join(filter(None, parts)), icon=":material/gavel:")
    controls = view.corpus.controls
    if not verdict and (known := list(controls.loc[controls["item"] == item, "label"])):
        st.caption(
            f":material/push_pin: A control, which the fit takes as true: {described(known)}"
        )
    if gold := evidence.gold_readings(view.corpus, item):
        st.caption(f":material/verified: Gold, which the model never sees: {described(gold)}")
    for label, machines in evidence.machine_answers(view.corpus, item).items():
        who = f"{'Machines' if len(machines) > 1 else 'Machine'} {literal(', '.join(machines))}"
        st.caption(f":material/smart_toy: {who}: {described([label])}")
    for remark in evidence.comments_on(view.corpus, item):
        st.caption(f":material/chat_bubble: {literal(remark)}")


def show_voters(view: View, item: int, *, narrow: bool) -> None:
    people = view.annotators[["annotator", "short", "community_name", "school"]]
    voters = evidence.voters_of(view.analysis, item).merge(people, on="annotator")
    reading = prose("Reading", 160 if narrow else 250)
    columns = {"short": view.annotator_link(), "act": "Did", "description": reading}
    if len(view.analysis.schools):
        columns["school"] = "School"
    if len(view.legend) > 1 and not narrow:
        columns["community_name"] = "Community"
    show_table(voters, "voters", columns, visible=6)


@scale_variant("ui.ratings.desk")
def show_markable(
    view: View,
    item: int,
    threshold: float,
    *,
    in_text: bool = True,
    controls: Callable[[pd.DataFrame], None] | None = None,
) -> None:
    """The whole panel. `controls` is given the readings, and draws under them.

    Without `in_text`, the panel is for a narrow column beside the whole document.
    """
    readings = view.analysis.estimate.readings_of(item)
    listed = _readings(view, readings, threshold)
    if in_text:
        text = _show_item(view, item, list(readings["label"].head(MOST_READINGS)), DESK_PIXELS)
        st.html(f'<div class="cmpa-desk">{text}{listed}</div>')
    else:
        st.html(listed)
    if controls:
        controls(readings)
    show_remarks(view, item)
    if len(readings):
        show_details(view, readings)
        show_voters(view, item, narrow=not in_text)


def place_of(view: View, item: int) -> str:
    """Markdown for where an item is: its document's title and its id."""
    row = view.corpus.markables.iloc[item]
    title = wording.document_titles(view.corpus)[row["document"]]
    return literal(" · ".join(filter(None, [title, f"{view.noun} {row['markable']}"])))
