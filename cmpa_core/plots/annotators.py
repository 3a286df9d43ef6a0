"""One annotator's abilities, and all annotators by how much their answers tell."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from cmpa_core.analysis.wording import FLAG_NAMES
from cmpa_core.kinds.candidates.abilities import MEASURES
from cmpa_core.plots.base import MOST_CLASSES, figure, plain_all, scatter_type
from cmpa_core.plots.palette import FLAG_COLOURS, MUTED

_FLAG_SYMBOLS = {
    "spammer": "x",
    "watch": "diamond",
    "ok": "circle",
    "too_little_data": "circle-open",
}


def abilities_figure(abilities: pd.DataFrame, colours: Mapping[str, str]) -> go.Figure:
    """From `abilities_beside_community`.

    A hollow dot is an estimate with none of the annotator's own answers behind it.
    """
    rows = abilities.nlargest(MOST_CLASSES, "sensitivity_n").sort_index()
    names = plain_all(rows["class"])
    traces: list[Any] = []
    notes = []
    for measure, axis in zip(MEASURES, ("x", "x2"), strict=True):
        traces += [
            _interval(row, name, measure, colours[row["class"]], axis)
            for name, (_, row) in zip(names, rows.iterrows(), strict=True)
        ]
        notes += [
            _borrowed(place, share, axis) for place, share in enumerate(rows[f"{measure}_borrowed"])
        ]
        if rows[f"{measure}_community"].notna().any():
            mark = {"symbol": "line-ns", "size": 18, "line": {"width": 3, "color": MUTED}}
            traces.append(
                go.Scatter(
                    x=rows[f"{measure}_community"],
                    y=names,
                    xaxis=axis,
                    mode="markers",
                    marker=mark,
                    name="Their community",
                    showlegend=axis == "x",
                    hovertemplate="Community: %{x:.0%}<extra></extra>",
                )
            )
    scale = {"tickformat": ".0%", "range": [-0.03, 1.03], "showgrid": True, "dtick": 0.25}
    return figure(
        traces,
        height=110 + 44 * len(rows),
        xaxis=scale | {"domain": [0, 0.37], "title": "Sensitivity"},
        xaxis2=scale | {"domain": [0.51, 0.88], "title": "Specificity", "anchor": "y"},
        yaxis={"type": "category", "autorange": "reversed", "showgrid": False},
        annotations=notes,
    )


def _borrowed(place: int, share: float, axis: str) -> dict[str, Any]:
    where = {"xref": f"{axis} domain", "x": 1.01, "xanchor": "left", "y": place}
    return where | {"text": f"{share:.0%} borrowed", "showarrow": False, "font": {"color": MUTED}}


def _interval(row: "pd.Series[Any]", name: str, measure: str, colour: str, axis: str) -> go.Scatter:
    value, low, high, count = (row[measure + end] for end in ("", "_low", "_high", "_n"))
    evidence = f"{count:,.0f} decisions" if count >= 0.5 else "no evidence of their own"
    return go.Scatter(
        x=[value],
        y=[name],
        xaxis=axis,
        mode="markers",
        marker={"color": colour, "size": 12, "symbol": "circle" if count >= 0.5 else "circle-open"},
        error_x={"array": [high - value], "arrayminus": [value - low], "width": 0, "color": colour},
        showlegend=False,
        hovertemplate=f"{value:.0%} ({low:.0%} to {high:.0%}), {evidence}<extra></extra>",
    )


def informedness_figure(annotators: pd.DataFrame) -> go.Figure:
    """From the roster. A point's custom data starts with the annotator's id."""
    known = annotators.dropna(subset="informedness")
    traces = [
        {
            "type": scatter_type(len(known)),
            "mode": "markers",
            "name": name,
            "x": rows["judgments"],
            "y": rows["informedness"],
            "text": plain_all(rows["short"]),
            "customdata": rows[["annotator"]].to_numpy(),
            "marker": {"color": FLAG_COLOURS[flag], "symbol": _FLAG_SYMBOLS[flag], "size": 10},
            "opacity": 0.85,
            "hovertemplate": "%{text}<br>%{x:,} judgments, informedness %{y:.2f}",
        }
        for flag, name in FLAG_NAMES.items()
        if len(rows := known[known["flag"] == flag])
    ]
    chance = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": 0, "y1": 0}
    label = {"text": "ignores the question", "textposition": "start", "font": {"color": MUTED}}
    return figure(
        traces,
        height=360,
        xaxis={"type": "log", "title": "Judgments", "dtick": "D2", "tickformat": ",d"},
        yaxis={"title": "Informedness"},
        shapes=[chance | {"line": {"color": MUTED, "dash": "dot", "width": 1}, "label": label}],
    )
