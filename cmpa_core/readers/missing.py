"""Marks that stand for no answer, such as R's `NA` or a `-1` that the user names."""

import shlex
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from cmpa_core.core.findings import Finding
from cmpa_core.readers.containers.cells import Cells, strings

REASON = "marked as missing"
MARKS = {"none", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "missing", "-", "--", "?", "."}
"""What people and programs write for no answer, in lower case."""
_LIKELY = MARKS - {"none"}
_CODES = ("-1", "-9", "-99", "-999", "99", "999")
_MOST_LABELS = 1000


def is_marked(cells: Cells, header: str, marks: Collection[str]) -> NDArray[np.bool_]:
    """Which cells hold one of the marks, in any case, and with or without a final `.0`."""
    values = cells.values(header)
    marked = pc.is_in(_keys(values), _keys(strings(list(marks))))
    return cells.holding(header, values.filter(marked))


def _keys(values: pa.Array) -> pa.Array:
    lower = pc.utf8_lower(pc.utf8_trim_whitespace(values))
    return pc.replace_substring_regex(lower, r"^(-?\d+)[.,]0+$", r"\1")


def is_bare_na(column: pa.Array) -> NDArray[np.bool_]:
    """Which cells hold R's mark for a missing value. See `delimited.keeping_quoted_na`."""
    return np.asarray(pc.equal(pc.utf8_trim(column, " "), "NA"))


def suggestions(labels: pd.Index, *, wide: bool) -> list[Finding]:
    """A note for each label that looks like a mark for no answer."""
    if len(labels) > _MOST_LABELS:
        return []
    keys = dict(zip(labels, _keys(strings(list(labels))).to_pylist(), strict=True))
    numbers = pd.to_numeric(pd.Series(list(keys.values()), dtype=object), errors="coerce").dropna()
    return [
        read_as_label(label)
        for label, key in keys.items()
        if key in _LIKELY or (key in _CODES and _is_off_scale(int(key), [*numbers], wide=wide))
    ]


def read_as_label(label: str) -> Finding:
    remedy = f"If it means no answer, say so on the Data page or add --missing={shlex.quote(label)}"
    return Finding("likely_missing", f"{label!r} was read as a label.", remedy=remedy)


def _is_off_scale(code: int, numbers: Sequence[float], *, wide: bool) -> bool:
    others = {number for number in numbers if number != code}
    if code != -1:
        return all(5 * abs(number) < abs(code) or number >= 0 > code for number in others)
    # -1, 0 and 1 are a usual scale; but a wide table of 0 and 1 often has -1 for an abstention.
    is_scale = others == {1} or (others == {0, 1} and not wide)
    return not is_scale and all(number >= 0 for number in others)
