"""Figures on a page."""

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from cmpa_core.analysis.annotators import sample_with_spammers
from cmpa_core.widgets import links

_CONFIG = {"displayModeBar": False}
_MOST_POINTS = 500


def chart(figure: go.Figure, alt: str) -> None:
    """A figure, with a description for screen readers."""
    st.plotly_chart(figure, config=_CONFIG, alt=alt, key=f"chart {alt}")


def annotators_to_draw(annotators: pd.DataFrame) -> pd.DataFrame:
    """All of a small crowd. A large one is slow to draw, so all of it is shown only on request."""
    fewer = sample_with_spammers(annotators, _MOST_POINTS)
    if len(fewer) == len(annotators):
        return annotators
    label = f"Show all {len(annotators):,} annotators, not only a sample and the spammers"
    return annotators if st.toggle(label, key="draw all", persist_state="session") else fewer


def annotator_chart(figure: go.Figure, alt: str) -> None:
    """A figure of annotators, where a click on a point opens that annotator."""
    event = st.plotly_chart(
        figure,
        config=_CONFIG,
        alt=alt,
        key=f"chart {alt}",
        on_select="rerun",
        selection_mode="points",
    )
    for point in event["selection"]["points"]:
        links.go("annotators", annotator=str(point["customdata"][0]))
