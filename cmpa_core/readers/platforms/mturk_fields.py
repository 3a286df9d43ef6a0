"""The `Answer.` columns of an MTurk batch as one column of labels for each field of the form."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from cmpa_core.core.errors import InputError
from cmpa_core.readers.cells import Cells, strings
from cmpa_core.readers.platforms.export import one_label, prefixed
from cmpa_core.readers.tables.records import Record, flatten, tabulate
from cmpa_core.readers.tables.ticks import SEVERAL

Fields = dict[str, pa.Array]


def answer_fields(cells: Cells, inputs: Collection[str], *, ticks: bool = False) -> Fields:
    """The form's fields, by name. With `ticks`, boxes such as `cat.on` are one question."""
    fields: Fields = {}
    for name, header in prefixed(cells, "Answer").items():
        if name.casefold() == "taskanswers":
            fields.update(_from_json(cells, header))
        else:
            fields[name] = pc.utf8_trim_whitespace(cells.columns[header])
    labels = {}
    for name, column in _with_buttons_joined(fields, ticks).items():
        name = re.sub(r"(?i)\.(labels?|on)$", "", name)
        each_input = {} if ticks else _ticked_inputs(name, column, inputs)
        labels.update(each_input or {name: _in_one_order(column)})
    return labels


def is_used(field: pa.Array) -> bool:
    """Whether anybody filled it in."""
    return bool(pc.any(pc.not_equal(field, "")).as_py())


def _from_json(cells: Cells, header: str) -> Mapping[str, pa.Array]:
    """Crowd HTML Elements may put the whole form in one cell: an array with one object."""
    rows: list[Record] = []
    for line, cell in zip(cells.lines.tolist(), cells.columns[header].to_pylist(), strict=True):
        try:
            form = json.loads(cell.strip() or "[{}]")
        except (ValueError, RecursionError):
            form = None
        form = form[0] if isinstance(form, list) and len(form) == 1 else form
        if not isinstance(form, dict):
            cause = f"The value {cell[:60]!r} of {header!r} is not a form's answers as JSON."
            raise InputError(cause, "Download the batch again.", cells.source, line)
        rows.append({name: one_label(value) for name, value in flatten(form).items()})
    return tabulate(cells.source, cells.lines.tolist(), rows).columns


def _with_buttons_joined(fields: Fields, checkboxes: bool) -> Fields:
    """Each button has a column of true and false: `mood.glad` and `mood.sad`, or `glad.on`."""
    groups: defaultdict[tuple[str, bool], dict[str, str]] = defaultdict(dict)
    for name, column in fields.items():
        values = {*pc.unique(pc.utf8_lower(column)).to_pylist()} - {""}
        if "." not in name or not values or not values <= {"true", "false"}:
            continue
        stem, _, option = name.rpartition(".")
        if named_on := option.casefold() == "on":
            stem, option = re.sub(r"[-_.]?[^-_.]*$", "", stem), re.split(r"[-_.]", stem)[-1]
        groups[stem or "choice", named_on][option] = name
    joined = dict(fields)
    for (stem, named_on), buttons in groups.items():
        ticks = np.column_stack([_is_true(fields[name]) for name in buttons.values()])
        # Columns are certain to be one question only if they are radio buttons, of which at most
        # one is on.
        unsure = named_on and not checkboxes and ticks.sum(axis=1).max() > 1
        if len(buttons) < 2 or stem in joined or unsure:
            continue
        options = np.array(list(buttons))
        joined = {name: column for name, column in joined.items() if name not in buttons.values()}
        joined[stem] = strings([one_label(options[row].tolist()) for row in ticks])
    return joined


def _is_true(column: pa.Array) -> NDArray[np.bool_]:
    return np.asarray(pc.equal(pc.utf8_lower(column), "true"))


def _ticked_inputs(name: str, column: pa.Array, inputs: Collection[str]) -> Fields:
    """A field such as `image5|image1` lists the inputs that were ticked: a yes or no for each."""
    ticked = [set(cell.split("|")) - {""} for cell in column.to_pylist()]
    named = set().union(*ticked)
    stems = {re.sub(r"\d+$", "", each) for each in named}
    if len(stems) != 1 or not named <= {*inputs} or all(len(each) < 2 for each in ticked):
        return {}
    pattern = re.compile(rf"{re.escape(stems.pop())}(\d+)")
    return {
        f"{name}{found[1]}": strings(["yes" if each in row else "no" for row in ticked])
        for each in inputs
        if (found := pattern.fullmatch(each))
    }


def _in_one_order(column: pa.Array) -> pa.Array:
    """Ticked boxes of one name are joined by `|`."""
    if not pc.any(pc.match_substring(column, "|")).as_py():
        return column
    cells = (cell.replace(SEVERAL, "|") for cell in column.to_pylist())
    return strings([one_label(cell.split("|")) for cell in cells])
