"""A header that comes again, as when files are joined end to end."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cmpa_core.core import limits
from cmpa_core.core.findings import Finding
from cmpa_core.readers.containers.cells import Cells, strings
from cmpa_core.readers.containers.grids import unnamed
from cmpa_core.readers.headers import header_key, keys_of, role_of

_Names = tuple[str, ...]


def without_repeated_headers(cells: Cells) -> Cells:
    """The cells without such rows. The rows under each are read by its order and its names."""
    headers = list(cells.columns)
    if len(headers) < 2:
        return cells
    names = _Renaming(headers)
    probe = next((header for header in headers if role_of(header) == "annotator"), headers[0])
    if probe == unnamed(1):
        probe = headers[1]
    rows = np.flatnonzero(cells.holding(probe, names.spellings_in(cells.values(probe))))
    if not len(rows):
        return cells
    seen = list(zip(*(each.take(rows).to_pylist() for each in cells.columns.values()), strict=True))
    meant = {row: header for row in dict.fromkeys(seen) if (header := names.header_in(row))}
    again = np.zeros(len(cells.lines), bool)
    again[rows] = [row in meant for row in seen]
    if not again.any():
        return cells
    # Annotators may be called A, B and C, like the labels. A header has a word that no answer has.
    words = strings(list({cell for row in meant for cell in row}))
    others = cells.where(~again).columns.values()
    used = {word for each in others for word in pc.unique(each.filter(pc.is_in(each, words)))}
    answers = {word.as_py() for word in used} | {""}
    orders = {
        int(place): meant[row]
        for place, row in zip(rows, seen, strict=True)
        if row in meant and not answers.issuperset(row)
    }
    again[rows] = [place in orders for place in rows]
    return _reordered(cells, orders).leaving_out(again, "the header again")


class _Renaming:
    """Recognises a table's headers under other spellings, and under other names of their roles."""

    def __init__(self, headers: Sequence[str]) -> None:
        self._headers = headers
        self._by_key = {header_key(header): header for header in headers}
        self._by_role = {role: header for header in headers if (role := role_of(header))}

    def _meant(self, cell: str) -> str | None:
        return self._by_key.get(header_key(cell)) or self._by_role.get(role_of(cell) or "")

    def spellings_in(self, values: pa.Array) -> pa.Array:
        keys = pc.replace_substring_regex(pc.utf8_lower(values), r"[^\pL\pN]+", "")
        known = [*self._by_key, *keys_of(self._by_role)]
        exact = pc.is_in(values, strings(self._headers))
        return values.filter(pc.or_(pc.is_in(keys, strings(known)), exact))

    def header_in(self, row: Sequence[str]) -> _Names | None:
        """The columns that this row names, if it is a header."""
        cells = [cell.strip(" \ufeff") for cell in row]
        known = [self._meant(cell) if cell else None for cell in cells]
        names = tuple(
            name or cell or unnamed(place)
            for place, (name, cell) in enumerate(zip(known, cells, strict=True), 1)
        )
        count = sum(map(bool, known))
        if count < 2 or 2 * count <= sum(map(bool, cells)) or len({*names}) < len(names):
            return None
        return names if self._headers[0] in names else None


def _reordered(cells: Cells, orders: dict[int, _Names]) -> Cells:
    """`orders` has the names that hold from each of some rows on."""
    first = tuple(cells.columns)
    runs = [next(run) for _, run in groupby([(0, first), *orders.items()], lambda each: each[1])]
    if len(runs) == 1:
        return cells
    headers = dict.fromkeys(name for _, names in runs for name in names)
    limits.check_limit(len(headers), limits.MAX_COLUMNS, "columns", cells.source)
    limits.check_limit(len(headers) * len(cells.lines), limits.MAX_CELLS, "cells", cells.source)
    pieces: dict[str, list[pa.Array]] = {header: [] for header in headers}
    ends = [*(start for start, _ in runs[1:]), len(cells.lines)]
    for (start, names), end in zip(runs, ends, strict=True):
        columns = dict(zip(names, cells.columns.values(), strict=True))
        for header, parts in pieces.items():
            empty = header not in columns
            parts.append(pa.repeat("", end - start) if empty else columns[header][start:end])
    note = (
        f"{cells.source} has another header on line {cells.lines[runs[1][0]]}. "
        "The rows under it were read by that header."
    )
    joined = {header: pa.concat_arrays(parts) for header, parts in pieces.items()}
    return replace(cells, columns=joined).noting(Finding("second_header", note))
