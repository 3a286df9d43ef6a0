"""How markables are spread over counts of labels."""

import pandas as pd
import plotly.graph_objects as go

from cmpa_core.plots.base import figure, plain
from cmpa_core.plots.palette import ACCENT, community_colour

_MOST_PARTS = 5


def spread_figure(spread: pd.DataFrame, title: str) -> go.Figure:
    """From `interpretations`, `validated` or `readings`: the whole, beside its first subsets."""
    parts = list(spread.groupby("part", sort=False))[:_MOST_PARTS]
    bars = [
        go.Bar(
            name=plain(part),
            x=rows["count"],
            y=rows["share"],
            customdata=rows["markables"],
            marker_color=community_colour(place - 1) if place else ACCENT,
            texttemplate="%{y:.1%}",
            textposition="outside",
            cliponaxis=False,
            hovertemplate="%{x}: %{customdata:,}<extra></extra>",
        )
        for place, (part, rows) in enumerate(parts)
    ]
    return figure(
        bars,
        height=220,
        showlegend=len(bars) > 1,
        xaxis={"type": "category", "title": title},
        yaxis={"visible": False, "range": [0, spread["share"].max() * 1.15]},
    )
