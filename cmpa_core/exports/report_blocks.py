"""Printing blocks in the report. What only a click would show is left out."""

import json
import re
from collections.abc import Sequence, Sized
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
import plotly.graph_objects as go
from markupsafe import Markup, escape

from cmpa_core.analysis.wording import clipped
from cmpa_core.plots.blocks import (
    Bar,
    Bars,
    Block,
    Card,
    Chart,
    Column,
    CrowdChart,
    Link,
    Markdown,
    Metric,
    Row,
    Table,
    Text,
)
from cmpa_core.plots.results import Results

MOST_ROWS = 20
MOST_POINTS = 1000  # more would be drawn with WebGL, which does not print
LONGEST_TEXT = 1200
_LONGEST_IN_A_FIGURE = 200
_FONT = {"family": "system-ui, sans-serif", "size": 12, "color": "#3B4358"}
_GRID = "#E8EBF2"


@dataclass(frozen=True)
class Printer:
    """Turns blocks into HTML of a bounded size.

    Attributes:
        figures: Plotly's data for the charts printed so far, which the page's script draws.
    """

    results: Results
    figures: dict[str, Any] = field(default_factory=dict)

    def __call__(self, blocks: Sequence[Block], title: str = "") -> Markup:
        """The HTML of some blocks. `title` is that of the card around them."""
        return Markup("\n").join(self._block(block, title) for block in blocks)

    def _block(self, block: Block, title: str) -> Markup:
        match block:
            case Text(text, "heading"):
                return _html("<h3>{}</h3>", text)
            case Text(text, style, lead):
                paragraph = '<p class="note">{}{}</p>' if style == "caption" else "<p>{}{}</p>"
                return _html(paragraph, lead and _html("<b>{}</b> ", lead), text)
            case Metric(name, value, help):
                small = _html("<small>{}</small>", help) if help else ""
                return _html("<div><b>{}</b>{}{}</div>", value, name, small)
            case Table():
                return self._table(block)
            case Chart(name, figure):
                self.figures[name] = _as_data(figure)
                place = '<div data-figure="{}" role="img" aria-label="{}"></div>'
                return _html(place, name, title or name)
            case CrowdChart(name, draw):
                return self([Chart(name, draw(self.results.annotators.head(MOST_POINTS)))], title)
            case Bars(bars, _, note):
                return Markup("\n").join(
                    [*map(_bar, bars), self([Text(note, "caption")] if note else [])]
                )
            case Card(name, blocks, caption):
                about = self([Text(caption, "caption")] if caption else [])
                card = "<figure>\n<figcaption><h3>{}</h3>{}</figcaption>\n{}\n</figure>"
                return _html(card, name, about, self(blocks, name))
            case Row(blocks):
                return _html('<div class="pair">\n{}\n</div>', self(blocks))
        return Markup()

    def _table(self, table: Table) -> Markup:
        whole = table.rows if isinstance(table.rows, pd.DataFrame) else table.rows(self.results)
        rows = table.describe(whole.head(MOST_ROWS)) if table.describe else whole.head(MOST_ROWS)
        columns = {key: _as_column(column) for key, column in table.columns.items()}
        head = Markup().join(_cell("th", column, column.heading) for column in columns.values())
        lines = [_html("<table>\n<thead><tr>{}</tr></thead>", head)]
        for row in rows.to_dict("records"):
            cells = (
                _cell("td", column, _written(row[key], column)) for key, column in columns.items()
            )
            lines.append(_html("<tr>{}</tr>", Markup().join(cells)))
        return Markup("\n").join([*lines, Markup("</table>"), self.rest(whole)])

    def rest(self, rows: Sized) -> Markup:
        """The note under a list of which only the first rows are printed."""
        note = Text(f"The first {MOST_ROWS} of {len(rows):,}.", "caption")
        return self([note] if len(rows) > MOST_ROWS else [])


def _html(template: str, *parts: object) -> Markup:
    """Our own HTML, with each part as text unless it is HTML or `Markdown` already."""
    return Markup(template).format(*map(_escaped, parts))


def _escaped(part: object) -> Markup:
    if isinstance(part, Markdown):
        return Markup(re.sub(r"\*\*(.+?)\*\*", r"<b>\1</b>", str(escape(part))))
    return part if isinstance(part, Markup) else escape(clipped(str(part), LONGEST_TEXT))


def _bar(bar: Bar) -> Markup:
    return _html(
        '<div class="reading{}" style="--colour:{};--share:{}">\n{}<span>{}{}</span>'
        '<span class="bar"></span><span class="n">{}</span>\n</div>',
        " above" if bar.strong else "",
        bar.colour,
        f"{bar.share:.0%}",
        _html('<span class="number">{}</span>' if bar.mark else "<span></span>", bar.mark),
        bar.name,
        bar.details and _html(" <small>{}</small>", bar.details),
        bar.figure,
    )


def _as_column(column: str | Column | Link) -> Column:
    if isinstance(column, Link):
        return Column(column.heading)
    return column if isinstance(column, Column) else Column(column)


def _cell(tag: str, column: Column, text: object) -> Markup:
    aligned = Markup(' class="n"' if column.style in ("number", "bar") else "")
    return _html("<{0}{1}>{2}</{0}>", tag, aligned, text)


def _written(value: Any, column: Column) -> object:
    if pd.isna(value):
        return "–"
    if column.style == "tick":
        return "✓" if value else ""
    if column.format is None:
        return value
    return format(value, column.format[1:].replace("f%%", "%"))


def _as_data(figure: go.Figure) -> Any:
    figure.update_layout(font=_FONT).update_yaxes(gridcolor=_GRID)
    figure.update_xaxes(showgrid=False, title_font_size=12).update_yaxes(title_font_size=12)
    return _bounded(json.loads(figure.to_json()))


def _bounded(value: Any) -> Any:
    """With long ids and labels cut. `bdata` holds an array of numbers."""
    if isinstance(value, dict):
        return value if "bdata" in value else {key: _bounded(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_bounded(each) for each in value]
    return clipped(value, _LONGEST_IN_A_FIGURE) if isinstance(value, str) else value
