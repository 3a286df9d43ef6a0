"""The desk for answers with several ticks: an item's options, and choosing its set."""

from html import escape
from typing import Any

import pandas as pd
import streamlit as st

from cmpa_core.analysis.wording import chance
from cmpa_core.corpus.lists import read_ticks, write_ticks
from cmpa_core.kinds.ticks.options import CHOSEN
from cmpa_core.ui.app.view import View
from cmpa_core.widgets.text import literal

OPTION_FIGURES = (
    "Options in bold make up the label. **Confidence** is how sure we are that an option applies. "
    "**Support** is the share of careful annotators who would tick it, if more were asked. Behind "
    "both is the model's raw **probability**, which is too sure of itself."
)
_MOST_PILLS = 24


def option_row(view: View, row: "pd.Series[Any]") -> str:
    """One option as HTML, laid out like a reading."""
    chosen = row["probability"] > CHOSEN
    small = (
        f"support {chance(row['support'])} · ticked by {row['annotations']:,} of {row['answers']:,}"
    )
    return (
        f'<div class="cmpa-reading{" above" if chosen else ""}" '
        f'style="--colour:{view.class_colours[row["class"]]};--share:{row["confidence"]:.1%}">'
        f'<span class="number">{"✓" if chosen else "–"}</span>'
        f'<span class="what">{escape(row["label"])}</span><span class="bar"></span>'
        f'<span class="share">{escape(chance(row["confidence"]))} <i>confidence</i></span>'
        f"<small>{escape(small)}</small></div>"
    )


def model_set(options: pd.DataFrame) -> str:
    """The label, from an item's options."""
    return write_ticks(options.loc[options["probability"] > CHOSEN, "label"])


def choose_set(view: View, start: str, key: str) -> None:
    """A box for each option, ticked as in the label `start`. `chosen_set` reads them."""
    ticked = read_ticks(start)
    options = sorted({*view.analysis.encoding.classes, *ticked})
    title = "The options that apply"
    if len(options) > _MOST_PILLS:
        st.multiselect(title, options, ticked, key=key, placeholder="Nothing ticked")
    else:
        st.pills(
            title, options, selection_mode="multi", default=ticked, format_func=literal, key=key
        )


def chosen_set(key: str) -> str:
    """What is ticked now, as a label."""
    return write_ticks(st.session_state[key])
