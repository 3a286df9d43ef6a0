"""Rows of totals and averages, which people add to a spreadsheet under the judgments.

A word such as Total is never enough, since an item, an annotator or a class may be called so. The
row must also hold figures that are no answers.
"""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import NDArray

from cmpa_core.readers.containers.cells import Cells

_WORD = (
    r"(?i)^\s*(?:(?:\S+ ){0,2}(?:(?:sub-?)?totals?|sums?|counts?|means?|averages?|avg|median"
    r"|std|stdev|sd|min|max|percent(?:age)?|agreement|kappa|summe|gesamt|insgesamt|mittelwert"
    r"|totaa?le?|somme|moyenne|suma|promedio|итого|合计|总计|合計)(?:[ :.(].{0,30})?|n|%)\s*$"
)
_FIGURE = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+) ?%?")
_FORMULA = re.compile(r"=[A-Z]+\(.*|#[A-Z/0]+[!?]")
_SHEET_ROWS = 2**20  # a longer table was not in a spreadsheet, so only its foot is looked at
_FOOT = 20
_SCALE_POINTS = 20  # with more different numbers, one more is nothing unusual

_Flags = NDArray[np.bool_]


def total_lines(
    cells: Cells,
    names: Sequence[str],
    labels: Sequence[str],
    annotator: str | None = None,
    *,
    in_sentences: bool = False,
) -> tuple[int, ...]:
    """The lines of the rows of totals.

    Args:
        cells: A table.
        names: The columns in which a word such as Total may stand, the item's first.
        labels: The columns of labels.
        annotator: The column of annotators, if the table has a row for each judgment.
        in_sentences: Whether such a word amid others, where all other ids have a digit, is enough.
    """
    count = len(cells.lines)
    if count < 3:
        return ()
    looked = cells if count <= _SHEET_ROWS else cells.take(np.arange(count - _FOOT, count))
    columns = list(dict.fromkeys([*names, *filter(None, [annotator])]))
    if not any(_worded(looked, name).any() for name in columns) and not _may_add_up(cells, labels):
        return ()
    worded = {name: _worded(cells, name) for name in columns}
    suspect = np.logical_or.reduce([np.zeros(count, bool), *worded.values()])
    totals = np.zeros(count, bool)
    if not suspect[-1]:
        totals[-1] = _is_unnamed_total(cells, labels)
    if suspect.any() and not suspect.all():
        ordinary = _Ordinary(cells.where(~suspect & ~totals), labels)
        for name, rows in worded.items():
            places = pd.Series(np.flatnonzero(rows))
            for _, group in places.groupby(cells.text(name).codes[places]):
                at = group.to_numpy()
                totals[at] |= _are_totals(
                    cells.take(at), name, ordinary, names, annotator, in_sentences
                )
    return tuple(cells.lines[totals].tolist())


def _worded(cells: Cells, header: str) -> _Flags:
    values = cells.values(header)
    return cells.holding(header, values.filter(pc.match_substring_regex(values, _WORD)))


def _number(cell: str) -> float:
    return float(cell.rstrip(" %").replace(",", ".")) if _FIGURE.fullmatch(cell) else np.nan


def _numbers(column: pd.Categorical) -> NDArray[np.float64]:
    return np.take(np.array([_number(cell) for cell in column.categories], float), column.codes)


class _Ordinary:
    """What the rows that are not in doubt hold."""

    def __init__(self, cells: Cells, labels: Sequence[str]) -> None:
        self.cells, self.labels = cells, labels
        self._columns = {header: cells.text(header) for header in labels}
        self._used = {cell for each in self._columns.values() for cell in each.categories} - {""}
        self._numbers = {number for cell in self._used if not np.isnan(number := _number(cell))}
        self._top = max(self._numbers, default=0)
        self._values: dict[str, set[str]] = {}
        self._summaries: dict[str, list[float]] = {}
        self._numbered: dict[str, bool] = {}
        self.worded = not self._numbers

    def has(self, header: str, cell: str) -> bool:
        if header not in self._values:
            self._values[header] = {*self.cells.text(header).categories}
        return cell in self._values[header]

    def is_numbered(self, header: str) -> bool:
        if header not in self._numbered:
            ids = self.cells.text(header).categories.drop("", errors="ignore")
            self._numbered[header] = bool(ids.str.contains(r"\d").all())
        return self._numbered[header]

    def is_foreign(self, cell: str) -> bool:
        """Whether this is a figure that no annotator would have given."""
        number = _number(cell)
        if np.isnan(number) or number in self._numbers:
            return bool(_FORMULA.fullmatch(cell))
        between = not number.is_integer() and len(self._numbers) <= _SCALE_POINTS
        return between or self.is_above(cell)

    def is_above(self, cell: str) -> bool:
        """Whether this figure is well past the top of the scale."""
        return _number(cell) > self._top + 1

    def sums_up(self, header: str, cell: str) -> bool:
        """Whether the cell is its column's count, sum or mean, to the digits that it shows."""
        if header not in self._summaries:
            numbers = _numbers(self._columns[header])
            numbers = numbers[~np.isnan(numbers)]
            self._summaries[header] = [float(self.cells.filled(header).sum())]
            self._summaries[header] += [numbers.sum(), numbers.mean()] if len(numbers) else []
        decimals = len(re.split("[.,]", f"{cell}.")[1])
        slack = 0.51 * 10.0**-decimals if decimals else 1e-9
        return any(abs(_number(cell) - each) <= slack for each in self._summaries[header])


def _are_totals(
    rows: Cells,
    name: str,
    ordinary: _Ordinary,
    names: Sequence[str],
    annotator: str | None,
    in_sentences: bool,
) -> bool:
    """Whether the rows that have one word in the column `name` are totals."""
    columns = [header for header in ordinary.labels if header != name]
    given = [(header, cell) for header in columns for cell in rows.text(header) if cell]
    if not given or not all(_FIGURE.fullmatch(c) or _FORMULA.fullmatch(c) for _, c in given):
        return False
    foreign = sum(ordinary.is_foreign(cell) for _, cell in given)
    if name == annotator:  # on a scale, someone called Total may use a point that nobody else does
        strange = not any(ordinary.has(names[0], item) for item in rows.text(names[0]))
        is_name = str(rows.text(name)[0]).casefold() in ("max", "min")
        often = len(given) > 2 and not is_name
        return ordinary.worded or (2 * foreign > len(given) and (strange or often))
    bare = in_sentences or " " not in str(rows.text(name)[0]).rstrip(" :")
    numbered = bare and name in names[:1] and ordinary.is_numbered(name)
    if annotator:
        strange = not any(ordinary.has(annotator, who) for who in rows.text(annotator))
        unusual = foreign == len(given) and (strange or len(given) > 1)
        return ordinary.worded or unusual or (numbered and (strange or foreign > 0))
    if ordinary.worded or numbered or (len(given) > 1 and 2 * foreign > len(given)):
        return True
    return foreign > 0 and all(ordinary.sums_up(header, cell) for header, cell in given)


def _may_add_up(cells: Cells, labels: Sequence[str]) -> bool:
    """A quick test of the last row, which spares most tables the full one."""
    last = [(header, cells.columns[header][-1].as_py().strip()) for header in labels]
    if not all(_FIGURE.fullmatch(cell) for _, cell in last):
        return False
    header, cell = max(last, key=lambda each: _number(each[1]))
    return _number(cell) > 2 and pc.index(cells.columns[header], cell).as_py() in (
        -1,
        len(cells.lines) - 1,
    )


def _is_unnamed_total(cells: Cells, labels: Sequence[str]) -> bool:
    """Whether the last row adds up the others exactly, under whatever name, or none.

    A few ratings add up to another by chance, so it must sum up more figures than that.
    """
    above = len(cells.lines) - 1
    if above * len(labels) < _FOOT // 2 or not _may_add_up(cells, labels):
        return False
    ordinary = _Ordinary(cells.take(np.arange(above)), labels)
    last = {header: cells.columns[header][-1].as_py().strip() for header in labels}
    return all(ordinary.sums_up(header, cell) for header, cell in last.items()) and any(
        ordinary.is_above(cell) for cell in last.values()
    )
