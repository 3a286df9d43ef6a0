"""A machine's abilities beside those of the communities."""

from typing import Any

import pandas as pd
import plotly.graph_objects as go

from cmpa_core.analysis.machines.profiles import MEASURES
from cmpa_core.plots.base import MOST_CLASSES, PERCENT_AXIS, figure, plain, plain_all
from cmpa_core.plots.palette import ACCENT, community_colour


def abilities_figure(abilities: pd.DataFrame, legend: pd.DataFrame) -> go.Figure:
    """From `beside_communities`: a row for each class, with a mark for each of those compared."""
    classes = abilities["class"].unique()[:MOST_CLASSES]
    hues = dict(zip(legend["community"], legend["hue"], strict=True))
    traces = []
    shown = abilities[abilities["class"].isin(classes)]
    for _, rows in shown.groupby("community", dropna=False):  # the machine last, and so on top
        name, community = plain(rows["who"].iloc[0]), rows["community"].iloc[0]
        marker: dict[str, Any] = {"color": ACCENT, "symbol": "diamond", "size": 16}
        if pd.isna(community):
            name += " (machine)"
        else:
            marker = {"color": community_colour(hues[community]), "size": 12, "opacity": 0.75}
        traces += [
            go.Scatter(
                x=rows[measure],
                y=plain_all(rows["class"]),
                xaxis=axis,
                mode="markers",
                marker=marker,
                name=name,
                legendgroup=name,
                showlegend=axis == "x",
                cliponaxis=False,
                hovertemplate=f"{name}<br>{measure} for %{{y}}: %{{x:.0%}}<extra></extra>",
            )
            for measure, axis in zip(MEASURES, ("x", "x2"), strict=True)
        ]
    return figure(
        traces,
        height=110 + 38 * len(classes),
        xaxis={**PERCENT_AXIS, "title": "Sensitivity", "domain": [0, 0.47]},
        xaxis2={**PERCENT_AXIS, "title": "Specificity", "domain": [0.53, 1], "anchor": "y"},
        yaxis={"type": "category", "range": [len(classes) - 0.5, -0.5], "ticksuffix": "  "},
    )
