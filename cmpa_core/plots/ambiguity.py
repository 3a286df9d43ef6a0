"""Readings against the threshold."""

import pandas as pd
import plotly.graph_objects as go

from cmpa_core.plots.base import figure
from cmpa_core.plots.palette import ACCENT, FLAG_COLOURS, MUTED


def threshold_figure(curve: pd.DataFrame, threshold: float) -> go.Figure:
    """From `threshold_curve` or `contested_curve`, with the chosen threshold marked."""
    styles = {
        "contested": (ACCENT, "solid"),
        "several readings": (ACCENT, "solid"),
        "no reading": (FLAG_COLOURS["spammer"], "dot"),
    }
    lines = [
        go.Scatter(
            x=curve["threshold"],
            y=curve[name],
            name=name.capitalize(),
            mode="lines",
            line={"color": colour, "dash": dash},
            hovertemplate="%{y:,} at %{x:.2f}",
        )
        for name, (colour, dash) in styles.items()
        if name in curve
    ]
    mark = {"type": "line", "x0": threshold, "x1": threshold, "yref": "paper", "y0": 0, "y1": 1}
    return figure(
        lines,
        height=190,
        xaxis={"title": "Threshold", "range": [0, curve["threshold"].max() + 0.05]},
        yaxis={"rangemode": "tozero"},
        shapes=[mark | {"line": {"color": MUTED, "width": 1.5}}],
    )
