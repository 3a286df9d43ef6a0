"""Which classes are confused, and how pairs of annotators agree."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from cmpa_core.analysis.agreement.display import pair_coefficient, with_interval
from cmpa_core.analysis.wording import clipped
from cmpa_core.plots.base import FLAG_COLOURS, figure, plain, plain_all

_KAPPA_SCALE = [[0, FLAG_COLOURS["spammer"]], [0.5, "#F1F2F7"], [1, "#6F80E8"]]
_SHARE_SCALE = [[0, "#F1F2F7"], [1, "#6F80E8"]]
_LONGEST_NAME = 24


def confusion_figure(matrix: pd.DataFrame) -> go.Figure:
    """From `confusion_matrix`."""
    names = plain_all(matrix.index)
    cells = go.Heatmap(
        z=matrix.to_numpy(),
        zmin=0,
        zmax=1,
        colorscale=_SHARE_SCALE,
        showscale=False,
        xgap=2,
        ygap=2,
        texttemplate="%{z:.0%}",
        textfont={"size": 12, "color": "#1D2433"},
        hovertext=[[f"One gives {one}, another {other}" for other in names] for one in names],
        hoverinfo="text",
    )
    axis = _names(pd.Index([clipped(name, _LONGEST_NAME) for name in matrix.index]))
    return figure(
        [cells],
        height=110 + 32 * len(names),
        xaxis=axis | {"title": "The others give"},
        yaxis=axis | {"title": "One gives", "autorange": "reversed"},
    )


def pairs_figure(pairs: pd.DataFrame) -> go.Figure:
    """From `Agreement.pairs`, as a triangle. A pair without a score has a dash."""
    column, name = pair_coefficient(pairs)
    down, rows = pd.factorize(pairs["second_short"])
    across, columns = pd.factorize(pairs["first_short"])
    kappa = np.full((len(rows), len(columns)), np.nan)
    kappa[down, across] = pairs[column]
    hover = np.full(kappa.shape, "", object)
    hover[down, across] = [
        f"{plain(pair['first_short'])} and {plain(pair['second_short'])}<br>"
        f"{pair['compared']:,} in common, {name} {with_interval(pair, column)}"
        for pair in pairs.to_dict("records")
    ]
    cells = go.Heatmap(
        z=kappa,
        zmin=-1,
        zmax=1,
        colorscale=_KAPPA_SCALE,
        showscale=False,
        xgap=2,
        ygap=2,
        hoverinfo="skip",
    )
    scored = pairs[column].notna()
    numbers = go.Scatter(
        x=across,
        y=down,
        mode="text",
        text=pairs[column].map("{:z.2f}".format).where(scored, "–"),
        textfont={"size": 11, "color": np.where(scored, "#1D2433", "#8A92A6")},
        hovertext=hover[down, across],
        hoverinfo="text",
    )
    return figure(
        [cells, numbers],
        height=100 + 25 * len(rows),
        xaxis=_names(columns) | {"range": [-0.5, len(columns) - 0.5]},
        yaxis=_names(rows) | {"range": [len(rows) - 0.5, -0.5]},
    )


def _names(names: pd.Index) -> dict[str, object]:
    return {"tickvals": list(range(len(names))), "ticktext": plain_all(names), "showgrid": False}
