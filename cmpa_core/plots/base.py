"""What all figures share: their frame, their colours, and escaping users' text.

The colours suit colour-blind readers and both themes.
"""

import html
from collections.abc import Iterable
from itertools import cycle
from typing import Any

import plotly.graph_objects as go

ACCENT = "#4F63D2"
MUTED = "#8A92A6"
FLAG_COLOURS = {"spammer": "#D55E00", "watch": "#E6B000", "ok": "#3C8DC5", "too_little_data": MUTED}
MOST_CLASSES = 12
"""A chart by class shows no more than this; the table beside it has them all."""
PERCENT_AXIS = {"tickformat": ".0%", "range": [0, 1.03]}

CLASS_COLOURS = (
    "#2F86C5",
    "#E69F00",
    "#CC79A7",
    "#009E73",
    "#D55E00",
    "#56B4E9",
    "#A8A232",
    "#8C6BD0",
)
_COMMUNITIES = (
    *("#2A9D8F", "#7B6FD0", "#EE7733", "#33A7DD", "#CC4466"),
    *("#999933", "#AA4499", "#B08968", "#5B7FA6", "#D4B02A"),
)
_MOST_SVG_POINTS = 1000


def figure(traces: list[Any], *, height: int = 280, **layout: Any) -> go.Figure:
    """A figure with tight margins, its legend on top and no background of its own."""
    shared = {
        "template": "none",
        "height": height,
        "margin": {"l": 8, "r": 8, "t": 8, "b": 8},
        "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "barcornerradius": 3,
        "hovermode": "closest",
    }
    result = go.Figure(traces, shared | layout)
    result.update_xaxes(automargin=True, zeroline=False)
    result.update_yaxes(automargin=True, zeroline=False)
    return result


def plain(text: object) -> str:
    """Users' text, safe where Plotly reads tags and `%{...}` placeholders."""
    return html.escape(str(text), quote=False).replace("%{", "&#37;{")


def plain_all(texts: Iterable[object]) -> list[str]:
    return [plain(text) for text in texts]


def scatter_type(points: int) -> str:
    """WebGL for many points; SVG, which needs no graphics card, for few."""
    return "scattergl" if points > _MOST_SVG_POINTS else "scatter"


def community_colour(hue: int) -> str:
    return _COMMUNITIES[hue % len(_COMMUNITIES)]


def class_colours(classes: Iterable[str]) -> dict[str, str]:
    """A colour for each class, by its place among them."""
    return dict(zip(classes, cycle(CLASS_COLOURS)))
