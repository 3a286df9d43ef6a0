"""Rows of text, as delimited files and worksheets have them: finding the header, naming columns."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import median_low

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from cmpa_core.core.errors import InputError
from cmpa_core.core.findings import Finding
from cmpa_core.readers.containers.cells import Cells, holds_text, strings
from cmpa_core.readers.headers import count_known, role_of

ROWS_ABOVE_HEADER = 20
_ONCE = ("document", "markable", "gold")


def width_of(row: Sequence[str]) -> int:
    """The number of cells up to the last that is filled."""
    width = len(row)
    while width and not row[width - 1].strip():
        width -= 1
    return width


def usual_width(rows: Sequence[Sequence[str]]) -> int:
    """The width that most filled rows reach; 0 if none is filled."""
    return median_low([width for row in rows if (width := width_of(row))] or [0])


def header_row(rows: Sequence[Sequence[str]], columns: Mapping[str, str]) -> int:
    """Which of the first rows is the header.

    It is the one with the most known names, if that is two or more. Otherwise it is the first
    that is as wide as the rest, since a title is narrower than its table.
    """
    known = [count_known(row, columns) for row in rows[:ROWS_ABOVE_HEADER]]
    width = usual_width(rows)
    wide = next(place for place, row in enumerate(rows) if width_of(row) >= width)
    best = known.index(max(known))
    if known[best] < 2:
        return wide
    # A data cell may happen to look like a column name too, so the first full header wins.
    return next((place for place, count in enumerate(known) if count >= 3), best)


def grid_cells(
    source: str,
    header: Sequence[str],
    columns: Sequence[pa.Array],
    lines: NDArray[np.int32],
    header_line: int,
    *,
    numbering: bool = False,
) -> Cells:
    """The columns under their names, without blank rows or columns that have nothing in them.

    With `numbering`, columns may share a name, as a form's questions do.
    """
    names = [*header, *[""] * (len(columns) - len(header))]
    filled = np.zeros(len(lines), bool)
    kept = []
    for place, (name, column) in enumerate(zip(names, columns, strict=True), 1):
        if not name or not filled.all():
            has_text = holds_text(column)
            filled |= has_text
        if name or has_text.any():
            kept.append((name or unnamed(place), column))
    is_report = {"_unit_id", "_worker_id"} <= {name.casefold() for name in names}
    twice = [name for name, uses in Counter(names).items() if uses > 1]
    if is_report or (numbering and not any(role_of(name) in _ONCE for name in twice)):
        kept = _with_numbered_repeats(kept)
    for name, uses in Counter(name for name, _ in kept).items():
        if uses > 1:
            cause = f"Two columns are named {name!r}."
            raise InputError(cause, "Rename or remove one.", source, header_line)
    cells = Cells(source, dict(kept), lines, untyped=True)
    if header_line > 1:
        note = f"{source} was read from its header on line {header_line}."
        cells = cells.noting(Finding("header_line", note))
    return cells if filled.all() else cells.where(filled)


def _with_numbered_repeats(columns: list[tuple[str, pa.Array]]) -> list[tuple[str, pa.Array]]:
    """A name's second use becomes `name (2)`.

    Figure Eight writes the answers and then the inputs, and lets both have the same names.
    """
    uses: Counter[str] = Counter()
    numbered = []
    for name, column in columns:
        uses[name] += 1
        numbered.append((name if uses[name] == 1 else f"{name} ({uses[name]})", column))
    return numbered


def with_header_as_row(cells: Cells) -> Cells:
    """The cells with their header as their first row, and their columns named by number."""
    columns = {
        unnamed(place): pa.concat_arrays([strings([name * (name != unnamed(place))]), column])
        for place, (name, column) in enumerate(cells.columns.items(), 1)
    }
    return replace(cells, columns=columns, lines=np.insert(cells.lines, 0, cells.lines[:1] - 1))


def unnamed(place: int) -> str:
    """What a column without a header is called; places count from 1."""
    return f"column {place}"
