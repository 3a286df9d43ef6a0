"""The corpus at a glance, and the fit's convergence."""

from collections.abc import Mapping, Sequence

import pandas as pd
import plotly.graph_objects as go

from cmpa_core.plots.base import MOST_CLASSES, PERCENT_AXIS, figure, plain_all
from cmpa_core.plots.palette import ACCENT


def _share_bars(
    names: Sequence[str], counts: pd.DataFrame, colours: str | list[str], title: str
) -> go.Figure:
    bars = go.Bar(
        x=plain_all(names),
        y=counts["share"],
        customdata=counts["markables"],
        marker_color=colours,
        text=[f"{share:.0%}" if not 0 < share < 0.01 else "<1%" for share in counts["share"]],
        textposition="outside",
        cliponaxis=False,
        hovertemplate="%{x}: %{customdata:,}<extra></extra>",
    )
    axis = {"visible": False, "range": [0, counts["share"].max() * 1.15]}
    return figure([bars], height=240, xaxis={"type": "category", "title": title}, yaxis=axis)


def interpretations_figure(counts: pd.DataFrame) -> go.Figure:
    """From `interpretation_counts`."""
    return _share_bars(list(counts["interpretations"]), counts, ACCENT, "Different labels given")


def classes_figure(counts: pd.DataFrame, colours: Mapping[str, str]) -> go.Figure:
    """From `class_counts`."""
    top = counts.nlargest(MOST_CLASSES, "markables")
    names = list(top["class"])
    return _share_bars(names, top, [colours[name] for name in names], "Class of the label")


def workload_figure(curve: pd.DataFrame) -> go.Figure:
    """From `workload_curve`."""
    line = go.Scatter(
        x=curve["annotators"],
        y=curve["share"],
        mode="lines",
        line_color=ACCENT,
        fill="tozeroy",
        fillcolor="rgba(79, 99, 210, 0.12)",
        hovertemplate="The busiest %{x:,} gave %{y:.0%}<extra></extra>",
    )
    yaxis = PERCENT_AXIS | {"title": "Share of judgments"}
    return figure([line], height=240, xaxis={"title": "Annotators, busiest first"}, yaxis=yaxis)


def convergence_figure(trace: Sequence[float]) -> go.Figure:
    """The lower bound after each sweep."""
    line = go.Scatter(
        x=list(range(1, len(trace) + 1)),
        y=list(trace),
        mode="lines+markers" if len(trace) < 40 else "lines",
        line_color=ACCENT,
        hovertemplate="Sweep %{x}: %{y:,.1f}<extra></extra>",
    )
    yaxis = {"title": "Fit (lower bound)", "tickformat": ",~r"}
    return figure([line], height=240, xaxis={"title": "Sweep"}, yaxis=yaxis)
