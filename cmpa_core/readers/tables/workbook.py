"""The visible sheets of an Excel workbook as cells. A line is a row's number in its sheet."""

import io
import warnings
from contextlib import ExitStack
from itertools import zip_longest
from typing import Any

import numpy as np

from cmpa_core.core import limits
from cmpa_core.core.errors import InputError
from cmpa_core.readers.cells import Cells, check_spelled, spell, strings
from cmpa_core.readers.sources import NotRecognised, Source, open_zip
from cmpa_core.readers.tables.grids import ROWS_ABOVE_HEADER, grid_cells, header_row, width_of
from cmpa_core.readers.tables.options import TableOptions

_MOST_ROWS = 2**20  # Excel's own limit

_Rows = dict[int, list[str]]


def read_workbook(source: Source, choices: TableOptions) -> dict[str, Cells]:
    """Each sheet that has something in it, by its title."""
    sheets = {title: rows for title, rows in _sheets(source).items() if rows}
    if not sheets:
        raise NotRecognised("It is empty.", "Check that this is the right file.", source.name)
    return {
        title: _cells(rows, f"{source.name} [{title}]" if len(sheets) > 1 else source.name, choices)
        for title, rows in sheets.items()
    }


def _sheets(source: Source) -> dict[str, _Rows]:
    from openpyxl import load_workbook

    with ExitStack() as stack:
        if "xl/workbook.xml" not in open_zip(source, stack).namelist():
            cause = "It is a zip inside a folder or zip, or a spreadsheet that is not xlsx."
            raise NotRecognised(cause, "Unpack it, or save it as xlsx or CSV.", source.name)
    content = io.BytesIO(source.read())
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions
            book = load_workbook(content, read_only=True, data_only=True, keep_links=False)
            visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            return {sheet.title: _rows(sheet, source.name) for sheet in visible}
    except InputError:
        raise
    except Exception as error:  # openpyxl lets through whatever its parsers raise
        cause = "The spreadsheet is damaged or incomplete."
        raise InputError(cause, "Save it again as xlsx or CSV.", source.name) from error


def _rows(sheet: Any, source: str) -> _Rows:
    sheet.reset_dimensions()  # the size that a file states can be wrong
    rows, widest, size = {}, 0, 0
    for line, values in enumerate(sheet.iter_rows(values_only=True), 1):
        widest = max(widest, len(values))
        if line > _MOST_ROWS:
            raise ValueError("a row beyond the last")
        limits.check_limit(line * widest, limits.MAX_CELLS, "cells", source)
        row = [spell(value) for value in values]
        if width := width_of(row):
            rows[line] = row[:width]
            size += sum(map(len, row))
            check_spelled(size, source)
    return rows


def _cells(rows: _Rows, source: str, choices: TableOptions) -> Cells:
    lines, body = list(rows), list(rows.values())
    above = 0
    if choices.layout != "mace":
        above = header_row(body[: 3 * ROWS_ABOVE_HEADER], choices.columns) + 1
    header = [name.strip() for name in body[above - 1]] if above else []
    columns = [strings(cells[1:]) for cells in zip_longest(header, *body[above:])]
    header_line = lines[above - 1] if above else 0
    return grid_cells(source, header, columns, np.array(lines[above:], np.int32), header_line)
