"""What each community is good at, and where its members lie."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from cmpa_core.analysis.communities import FIRM_MEMBERSHIP
from cmpa_core.plots.base import MOST_CLASSES, figure, plain, plain_all, scatter_type
from cmpa_core.plots.palette import MUTED, community_colour

_SYMBOLS = ("circle", "diamond", "square", "triangle-up", "cross", "x", "pentagon", "star")
_FEWEST_DECISIONS = 3  # an ability with fewer decisions behind it is not drawn
_LETTERS_ACROSS = 115  # that fit side by side under a row of panels
_SHORTEST_LINE = 6  # letters; names with less room are slanted instead of wrapped
_SLANTED_LETTERS = 12


def profiles_figure(profiles: pd.DataFrame, colours: Mapping[str, str]) -> go.Figure:
    """From `profiles_of`: a panel for each community, with both abilities for each class."""
    panels = [rows.head(MOST_CLASSES) for _, rows in profiles.groupby("community")]
    across = min(len(panels), 2 if len(panels[0]) > 5 or len(panels) == 4 else 3)
    down = -(-len(panels) // across)
    traces: list[Any] = [_key("Sensitivity", 1), _key("Specificity", 0.4)]
    layout: dict[str, Any] = {"annotations": []}
    for index, rows in enumerate(panels):
        axis = str(index + 1) if index else ""
        left, top = index % across / across, 1 - index // across / down
        bottom = top - 0.77 / down
        layout[f"xaxis{axis}"] = {
            "domain": [left, left + 0.93 / across],
            "anchor": f"y{axis}",
            "type": "category",
            **_class_names(rows["class"], _LETTERS_ACROSS // across // len(rows)),
        }
        layout[f"yaxis{axis}"] = {
            "domain": [max(bottom, 0), top - 0.12 / down],
            "anchor": f"x{axis}",
            "range": [0, 1.12],
            "visible": False,
        }
        layout["annotations"].append(_title(rows, left, top))
        traces += [
            _bars(rows, measure, colours, axis) for measure in ("sensitivity", "specificity")
        ]
    legend = {"orientation": "h", "x": 0, "y": 0, "yanchor": "top", "itemclick": False}
    return figure(traces, height=40 + 285 * down, bargap=0.25, legend=legend, **layout)


def _class_names(names: "pd.Series[str]", room: int) -> dict[str, Any]:
    """An axis whose names fit in `room` letters and three lines. Hovering shows them whole."""
    slanted = room < _SHORTEST_LINE and names.str.len().max() > room
    width, lines = (_SLANTED_LETTERS, 1) if slanted else (max(room, 2), 3)
    shown = []
    for name in names:
        parts = textwrap.wrap(name.replace("_", " ") if len(name) > width else name, width)
        cut = "…" if len(parts) > lines else ""
        shown.append("<br>".join(plain_all(parts[:lines])) + cut)
    ticks = {"tickvals": plain_all(names), "ticktext": shown}
    return {**ticks, "tickangle": 35 if slanted else None, "tickfont": {"size": 11}}


def _key(name: str, opacity: float) -> go.Scatter:
    marker = {"color": MUTED, "opacity": opacity, "symbol": "square", "size": 12}
    return go.Scatter(x=[None], y=[None], mode="markers", name=name, marker=marker)


def _title(rows: pd.DataFrame, x: float, y: float) -> dict[str, Any]:
    first = rows.iloc[0]
    dot = f"<span style='color:{community_colour(first['hue'])}'>●</span>"
    members = f"{first['members']:,} member{'' if first['members'] == 1 else 's'}"
    doubt = "" if first["firm"] else "  ·  <i>tentative</i>"
    return {
        "text": f"{dot} <b>{plain(first['name'])}</b>  ·  {members}{doubt}",
        **{"x": x, "y": y, "xref": "paper", "yref": "paper", "xanchor": "left", "yanchor": "top"},
        "showarrow": False,
        "font": {"size": 15},
    }


def _bars(rows: pd.DataFrame, measure: str, colours: Mapping[str, str], axis: str) -> go.Bar:
    known = rows[f"{measure}_n"] >= _FEWEST_DECISIONS
    return go.Bar(
        x=plain_all(rows["class"]),
        y=rows[measure].where(known, 0),
        xaxis=f"x{axis}",
        yaxis=f"y{axis}",
        offsetgroup=measure,
        marker_color=[colours[kind] for kind in rows["class"]],
        marker_opacity=1 if measure == "sensitivity" else 0.4,
        text=rows[measure].map("{:.0%}".format).where(known, "?"),
        hovertext=rows[measure].map("{:.0%}".format).where(known, "too little evidence"),
        textposition="outside",
        textfont_size=11,
        showlegend=False,
        customdata=plain_all(rows["class"]),
        hovertemplate=f"{measure.capitalize()} for %{{customdata}}: %{{hovertext}}<extra></extra>",
    )


def map_figure(placed: pd.DataFrame, directions: Sequence[str]) -> go.Figure:
    """From the roster joined with `annotator_map`. A point's custom data starts with its id."""
    sizes = 6 + 22 * np.sqrt(placed["judgments"] / placed["judgments"].max())
    traces = [
        {
            "type": scatter_type(len(placed)),
            "mode": "markers",
            "name": plain(rows["community_name"].iloc[0]),
            "x": rows["x"],
            "y": rows["y"],
            "text": plain_all(rows["short"]),
            "customdata": rows[["annotator", "judgments"]].to_numpy(),
            "marker": {
                "color": community_colour(int(hue := rows["hue"].iloc[0])),
                "symbol": _SYMBOLS[int(hue) % len(_SYMBOLS)],
                "size": sizes[rows.index],
                "opacity": np.where(rows["membership"] >= FIRM_MEMBERSHIP, 0.8, 0.3),
            },
            "hovertemplate": "%{text}<br>%{customdata[1]:,} judgments",
        }
        for _, rows in placed.groupby("community")
    ]
    across, up = (
        {"title": f"Higher {plain(name)} →", "showticklabels": False, "showgrid": False}
        for name in directions
    )
    return figure(traces, height=420, xaxis=across, yaxis=up, legend_itemsizing="constant")
