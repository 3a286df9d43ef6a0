"""Tables on a page: a page of rows at a time, ids as links, and the whole as a download."""

import textwrap
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar

import pandas as pd
import streamlit as st

from cmpa_core.exports.delimited import spreadsheet_csv
from cmpa_core.plots.blocks import Column, Link
from cmpa_core.widgets import links

Made = TypeVar("Made")

PAGE_ROWS = 100
_ROW_PIXELS = 35
_LINE_PIXELS = 19
_LETTER_PIXELS = 6.5  # a little over the average of English text in a cell
_LEAST_WRAPPING_PIXELS = 61  # Streamlit wraps text only in rows higher than 4 rem
_MOST_LINES = 6  # every row is as high as the highest; a double click opens a longer cell
_MOST_TABLE_PIXELS = 500  # of high rows, so that the table fits a laptop's window
_INTERNAL = ["item", "short", "standing", "hue", "model_flag"]


@dataclass(frozen=True)
class Live(Generic[Made]):
    """A value `shown` on a page.

    Calling it computes the value again from what is stored at that time.
    """

    draw: Callable[[], Made]
    remake: Callable[[], Made]

    @cached_property
    def shown(self) -> Made:
        return self.draw()

    def __call__(self) -> Made:
        return self.remake()


def show_table(
    table: pd.DataFrame | Live[pd.DataFrame],
    name: str,
    columns: Mapping[str, Any],
    *,
    describe: Callable[[pd.DataFrame], pd.DataFrame] | None = None,
    visible: int = 10,
) -> None:
    """Show a table, and offer all its rows as `name`.csv.

    Args:
        columns: Those to show, each with a heading, a `Column` or a `Link`.
        describe: Adds columns that are too slow to make for more than one page of rows.
        visible: How many rows show without scrolling.
    """
    body = st.container()
    rows = choose_page(table, name, PAGE_ROWS)
    rows = (describe(rows) if describe else rows).reset_index(drop=True)
    config = {key: _configure(f"{name} {key}", kind) for key, kind in columns.items()}
    needed = [
        _row_pixels(rows[key], kind.width)
        for key, kind in columns.items()
        if isinstance(kind, Column) and kind.style == "prose" and kind.width
    ]
    row_pixels = max(needed, default=_ROW_PIXELS)
    visible = min(visible, _MOST_TABLE_PIXELS // row_pixels) if needed else visible
    body.dataframe(
        pd.DataFrame({key: _cells(rows[key], kind) for key, kind in columns.items()}),
        column_config=config,
        hide_index=True,
        height=_ROW_PIXELS + row_pixels * max(min(len(rows), visible), 1),
        row_height=row_pixels,
        placeholder="–",
        alt=name.replace("-", " "),
    )
    # A click names a row by its place in the last run's table, which may have changed since.
    clicked_in = st.session_state.get(f"{name} rows shown", rows)
    st.session_state[f"{name} rows shown"] = rows
    for key, kind in columns.items():
        if isinstance(kind, Link) and (click := st.session_state.get(f"{name} {key}")):
            links.go(kind.page, **kind.query(clicked_in.iloc[click["row"]]))


def choose_page(
    table: pd.DataFrame | Live[pd.DataFrame], name: str, size: int, scope: str = ""
) -> pd.DataFrame:
    """Show a page selector and a download of all rows, and return the chosen page's rows.

    The selector resets when `scope` or the number of pages changes.
    """
    with st.container(
        horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"
    ):
        download(table, name)
        table = table.shown if isinstance(table, Live) else table
        pages = -(-len(table) // size)
        key = f"{name} page of {pages}{scope}"
        page = st.pagination(pages, key=key, max_visible_pages=5) if pages > 1 else 1
    return table.iloc[(page - 1) * size : page * size]


def download(
    table: pd.DataFrame | Callable[[], pd.DataFrame], name: str, label: str = "CSV"
) -> None:
    """A button for a table, or for a function that makes it when the button is pressed."""

    def content() -> bytes:
        rows = table if isinstance(table, pd.DataFrame) else table()
        return spreadsheet_csv(rows.drop(columns=_INTERNAL, errors="ignore"))

    st.download_button(
        label,
        content,
        f"{name}.csv",
        "text/csv",
        key=f"{name} download",
        icon=":material/download:",
        type="tertiary",
        on_click="ignore",
    )


def _row_pixels(texts: "pd.Series[Any]", width: int) -> int:
    """The height at which the longest of these sentences can be read in a column so wide."""
    letters = int(width / _LETTER_PIXELS)
    wrapped = (textwrap.wrap(text, letters, max_lines=_MOST_LINES) for text in texts.dropna())
    if (lines := max(map(len, wrapped), default=0)) <= 1:
        return _ROW_PIXELS
    return max(_ROW_PIXELS + (lines - 1) * _LINE_PIXELS, _LEAST_WRAPPING_PIXELS)


def _configure(key: str, column: str | Column | Link) -> Any:
    config = st.column_config
    if isinstance(column, Link):
        return config.ButtonColumn(
            column.heading, type="tertiary", alignment="left", width=column.width, key=key
        )
    if not isinstance(column, Column):
        return column
    shared: dict[str, Any] = {"label": column.heading, "help": column.help, "width": column.width}
    match column.style:
        case "number":
            return config.NumberColumn(**shared, format=column.format)
        case "bar":
            return config.ProgressColumn(**shared, format=column.format, min_value=0, max_value=100)
        case "tick":
            return config.CheckboxColumn(**shared)
    return config.TextColumn(**shared)


def _cells(values: "pd.Series[Any]", column: str | Column | Link) -> "pd.Series[Any]":
    if isinstance(column, Link):
        # Streamlit shows the icon's name instead of the icon if the cell has a line break.
        one_line = values.astype("str").str.replace("[\r\n\u2028\u2029]+", " ", regex=True)
        return f":material/{column.icon}: " + one_line
    if isinstance(values.dtype, pd.CategoricalDtype):
        return values.astype("str")  # or every category would be sent with the page
    is_percent = isinstance(column, Column) and (column.format or "").endswith("%%")
    return values * 100 if is_percent else values
