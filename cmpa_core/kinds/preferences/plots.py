"""The ranking with its intervals, who beats whom, and raters by reliability and lean."""

import pandas as pd
import plotly.graph_objects as go

from cmpa_core.analysis.wording import clipped
from cmpa_core.plots.base import ACCENT, community_colour, figure, plain, plain_all, scatter_type

_ROW_PIXELS = 19
_LETTERS = 32


def _names_axis(names: list[str]) -> dict[str, object]:
    """Things stand at numbered places, so that names which are cut alike stay apart."""
    ticks = plain_all(clipped(name, _LETTERS) for name in names)
    return {"tickvals": list(range(len(names))), "ticktext": ticks, "showgrid": False}


def ranking_figure(rows: pd.DataFrame) -> go.Figure:
    """From rows of the ranking that are all of one group."""
    dots = go.Scatter(
        x=rows["score"],
        y=list(range(len(rows))),
        mode="markers",
        marker={"color": ACCENT, "size": 8},
        error_x={"array": rows["high"] - rows["score"], "width": 0, "color": ACCENT},
        text=plain_all(rows["name"]),
        customdata=rows[["rank", "low", "high"]].to_numpy(),
        hovertemplate="%{customdata[0]}. %{text}<br>%{x:.2f}, likely from %{customdata[1]:.2f} to "
        "%{customdata[2]:.2f}<extra></extra>",
    )
    down = _names_axis(list(rows["name"])) | {"range": [len(rows) - 0.5, -0.5]}
    return figure([dots], height=70 + _ROW_PIXELS * len(rows), xaxis={"title": "Score"}, yaxis=down)


def duels_figure(duels: pd.DataFrame, names: list[str]) -> go.Figure:
    """From `ranking.duels`, with the things in the order of their `names`."""
    hover = [
        f"{plain(row['name'])} against {plain(row['rival'])}<br>Won {row['wins']:,}, tied "
        f"{row['ties']:,}, lost {row['losses']:,}"
        for row in duels.to_dict("records")
    ]
    chance, text = (
        duels.assign(hover=hover)
        .pivot(index="name", columns="rival", values=each)
        .loc[names, names]
        for each in ("chance", "hover")
    )
    cells = go.Heatmap(
        z=chance.to_numpy(),
        text=chance.map(lambda it: "" if pd.isna(it) else f"{it:.0%}").to_numpy(),
        hovertext=text.fillna("").to_numpy(),
        hoverinfo="text",
        texttemplate="%{text}",
        textfont={"size": 11, "color": "#1D2433"},
        colorscale=[[0, "#E69F00"], [0.5, "#F3F4F7"], [1, "#56B4E9"]],
        zmin=0,
        zmax=1,
        xgap=2,
        ygap=2,
        showscale=False,
    )
    axis = _names_axis(names)
    return figure(
        [cells],
        height=140 + 24 * len(names),
        xaxis=axis | {"side": "top"},
        yaxis=axis | {"autorange": "reversed"},
    )


def raters_figure(raters: pd.DataFrame, *, height: int = 340) -> go.Figure:
    """From the roster, by community. A point's custom data starts with the annotator's id."""
    traces = [
        {
            "type": scatter_type(len(raters)),
            "mode": "markers",
            "name": plain(name) or "Raters",
            "x": -rows["lean"],
            "y": rows["reliability"],
            "text": plain_all(rows["short"]),
            "customdata": rows[["annotator"]].to_numpy(),
            "marker": {
                "color": community_colour(int(rows["hue"].iloc[0])) if name else ACCENT,
                "size": 6 + 8 * (rows["judgments"] / raters["judgments"].max()) ** 0.5,
            },
            "opacity": 0.85,
            "hovertemplate": "%{text}<br>reliability %{y:.2f}",
        }
        for name, rows in raters.groupby("community_name")
    ]
    across = {"title": "← left · Lean · right →", "showticklabels": False}
    return figure(traces, height=height, xaxis=across, yaxis={"title": "Reliability"})
