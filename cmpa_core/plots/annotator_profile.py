"""One annotator's confusions, communities and work over time."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from cmpa_core.analysis.wording import chance
from cmpa_core.plots.base import MOST_CLASSES, PERCENT_AXIS, figure, plain_all
from cmpa_core.plots.palette import ACCENT, FLAG_COLOURS, MUTED, community_colour

_SHADES = [[0, "rgba(79,99,210,0.04)"], [1, "rgba(79,99,210,0.6)"]]
_MOST_DATES = 6
_DOTTED = {"color": MUTED, "dash": "dot", "width": 1.5}


def confusion_figure(counts: pd.DataFrame) -> go.Figure:
    """From `confusion_of`. The shade is a cell's share of its row."""
    rows = counts.index.isin(counts.sum(axis=1).nlargest(MOST_CLASSES).index)
    columns = counts.columns.isin(counts[rows].sum().nlargest(MOST_CLASSES).index)
    shown, shares = (
        table.loc[rows, columns] for table in (counts, counts.div(counts.sum(axis=1), axis=0))
    )
    cells = go.Heatmap(
        x=plain_all(shown.columns),
        y=plain_all(shown.index),
        z=shares.to_numpy(),
        zmin=0,
        zmax=1,
        colorscale=_SHADES,
        showscale=False,
        xgap=3,
        ygap=3,
        customdata=shown.to_numpy(),
        hovertemplate="Label %{y}, answer %{x}: %{customdata:,} times, %{z:.0%}<extra></extra>",
    )
    # A heat map colours its own text by the scale's hue, which suits only one theme.
    numbers = [
        {"x": x, "y": y, "text": f"{count:,}", "showarrow": False}
        for (y, x), count in np.ndenumerate(shown.to_numpy())
        if count
    ]
    axis = {"type": "category", "showgrid": False}
    return figure(
        [cells],
        height=max(220, 80 + 36 * len(shown)),
        xaxis=axis | {"title": "Their answer", "side": "top"},
        yaxis=axis | {"title": "Label", "autorange": "reversed"},
        annotations=numbers,
    )


def membership_figure(memberships: pd.DataFrame) -> go.Figure:
    """From `memberships_of`."""
    bars = go.Bar(
        x=memberships["probability"],
        y=plain_all(memberships["name"]),
        orientation="h",
        marker_color=[community_colour(hue) for hue in memberships["hue"]],
        text=plain_all(map(chance, memberships["probability"])),
        textposition="outside",
        hoverinfo="skip",
        width=0.55,
    )
    return figure(
        [bars],
        height=max(172, 20 + 32 * len(memberships)),
        xaxis={"range": [0, 1.25], "visible": False},
        yaxis={"type": "category", "autorange": "reversed", "showgrid": False},
    )


def timeline_figure(timeline: pd.DataFrame, usual_seconds: float, fall: int | None) -> go.Figure:
    """From `timeline_of`, by the answers' order, since work comes in bursts.

    `fall` is the number of answers after which to mark that they went bad.
    """
    middle = (timeline["first"] + timeline["last"]) / 2
    one_day = timeline["start"].iloc[0].date() == timeline["end"].iloc[-1].date()
    dates = timeline["start"].dt.strftime("%H:%M" if one_day else "%d %b %Y")
    spans = [f"Answers {a:,} to {b:,}" for a, b in timeline[["first", "last"]].to_numpy()]

    def line(column: str, name: str, value: str, **style: Any) -> go.Scatter:
        return go.Scatter(
            x=middle,
            y=timeline[column],
            name=name,
            text=spans + (", from " + dates),
            hovertemplate=f"%{{text}}<br>{name}: {value}<extra></extra>",
            **{"mode": "lines+markers"} | style,
        )

    traces = [
        line("agreement", "Their agreement with others", "%{y:.0%}", line_color=ACCENT),
        line("others", "Others' agreement, same questions", "%{y:.0%}", line=_DOTTED, mode="lines"),
    ]
    ticks = dates.drop_duplicates()
    ticks = ticks.iloc[:: -(-len(ticks) // _MOST_DATES)]
    title = "Their annotations in order" + (f", on {timeline['start'].iloc[0]:%d %b %Y}" * one_day)
    layout: dict[str, Any] = {
        "xaxis": {"tickvals": middle[ticks.index], "ticktext": ticks, "title": title},
        "yaxis": PERCENT_AXIS | {"title": "Agreement"},
        "shapes": [],
    }
    if timed := timeline["seconds"].notna().any():
        traces.append(
            line("seconds", "Median seconds", "%{y:.3~g}", yaxis="y2", line_color="#2A9D8F")
        )
        layout["xaxis"]["anchor"], layout["yaxis"]["domain"] = "y2", [0.42, 1]
        layout["yaxis2"] = {"domain": [0, 0.32], "title": "Seconds", "rangemode": "tozero"}
        if np.isfinite(usual_seconds):
            across = {"xref": "paper", "x0": 0, "x1": 1, "y0": usual_seconds, "y1": usual_seconds}
            layout["shapes"].append(_rule("usual", MUTED) | across | {"yref": "y2"})
    if fall is not None:
        down = {"yref": "paper", "y0": 0, "y1": 1, "x0": fall + 0.5, "x1": fall + 0.5}
        layout["shapes"].append(_rule("went bad", FLAG_COLOURS["spammer"]) | down)
    return figure(traces, height=380 if timed else 280, **layout)


def _rule(text: str, colour: str) -> dict[str, Any]:
    label = {"text": text, "textposition": "end", "font": {"color": colour}}
    return {"type": "line", "line": _DOTTED | {"color": colour}, "label": label}
