"""From a table as it is written to one answer a row, by its recipe."""

import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow as pa

from cmpa_core.core.errors import InputError
from cmpa_core.corpus.lists import read_ticks, write_ticks
from cmpa_core.corpus.row_numbers import FILE, ROW, TEXT_IDS
from cmpa_core.readers.containers.cells import Cells, joined_text, spell, strings
from cmpa_core.readers.containers.grids import with_header_as_row
from cmpa_core.readers.containers.opening import Table
from cmpa_core.readers.containers.records import Records, as_records
from cmpa_core.readers.containers.repeated_headers import without_repeated_headers
from cmpa_core.readers.formats.export import NONE_TICKED, SEVERAL, SHOWN
from cmpa_core.readers.formats.figure_eight import FIGURE_EIGHT
from cmpa_core.readers.formats.label_studio import (
    LABEL_STUDIO,
    LABEL_STUDIO_TABLE,
    flat_records,
    predictions_as_annotations,
)
from cmpa_core.readers.formats.long import LONG, Format, LongTable, check_column, found_in
from cmpa_core.readers.formats.mturk import MTURK
from cmpa_core.readers.formats.nested.answers import NESTED
from cmpa_core.readers.formats.nested.entries import as_rows
from cmpa_core.readers.formats.nested.mappings import MAPPINGS
from cmpa_core.readers.formats.prodigy import PRODIGY_TASKS
from cmpa_core.readers.formats.toloka import TOLOKA
from cmpa_core.readers.formats.wide import MACE, WIDE
from cmpa_core.readers.formats.zooniverse import ZOONIVERSE
from cmpa_core.readers.recipe import MACHINE, SourceRecipe
from cmpa_core.readers.sources import NotRecognised

FORMATS: dict[str, Format[Any]] = {
    each.name: each
    for each in (
        *(LABEL_STUDIO, PRODIGY_TASKS, MTURK, TOLOKA, LABEL_STUDIO_TABLE, FIGURE_EIGHT, ZOONIVERSE),
        *(LONG, WIDE, MACE, NESTED, MAPPINGS),
    )
}
"""Every format of tables, by the name that a recipe has for it."""

TOTALS = "a row of totals"
_LONGEST_ID = 80
_UPLOAD_PREFIX = re.compile(r"/data/upload/\d+/[0-9a-f]{8}-")  # differs in each Label Studio


def unfold(table: Table, step: SourceRecipe, separator: str) -> LongTable:
    """The table's answers, with one column for each role of the recipe."""
    if (format := FORMATS.get(step.format)) is None:
        cause = f"The recipe reads it as {step.format!r}, which is unknown here."
        raise InputError(cause, "Upgrade CommunityMPA, or check the recipe.", table.source)
    table = _prepared(table, step, format)
    if not isinstance(table, format.takes) or not format.recognises(table):
        raise InputError(
            f"It is not in the format {step.format!r}.", "Check the recipe.", table.source
        )
    long = format.unfold(table, step)
    found = found_in(step) | ({"label": long.found["label"]} if long.exported else {})
    long = replace(long, cells=signed(with_ids(long.cells, step), step), found=found)
    for role, header in (*long.roles.items(), *(("duration", each) for each in step.duration)):
        check_column(long.cells, header, role)
    if step.unwraps_labels and "label" in found:
        cells, _ = unwrapped(long.cells, step.columns["label"])
        long = replace(long, cells=cells)
    return _with_lists(long, separator) if step.lists else long


def as_cells(table: Table, *, companion: bool) -> Cells:
    """A table's cells, with a row for each object if it is JSON. See `as_rows` for `companion`."""
    if isinstance(table, Cells):
        return table
    flat = flat_records(table)
    return (as_rows(table, companion=companion) if flat is table else flat).cells()


def _prepared(table: Table, step: SourceRecipe, format: Format[Any]) -> Table:
    """The table as its format takes it, without rows that are no answers."""
    if isinstance(table, Records) and step.given_as == "machines":
        table = predictions_as_annotations(table, step.annotator)
    if format.takes is Records and not step.json_cells:
        return table
    cells = as_cells(table, companion=step.given_as != "judgments")
    if "repeated_headers" in step.repairs:
        cells = without_repeated_headers(cells)
    if step.json_cells:
        return as_records(cells)
    if step.header_is_row:
        cells = with_header_as_row(cells)
    cells = without_totals(cells, step.totals)
    for header, question in step.only_rows.items():
        check_column(cells, header, "question")
        cells = cells.leaving_out(cells.text(header) != question, "another question")
    # Ids that are made of the file's own columns count the rows that an export will drop.
    return with_ids(cells, step) if cells.columns.keys() >= {*step.id_columns} else cells


def without_totals(cells: Cells, lines: Sequence[int]) -> Cells:
    """The cells without the rows of totals on these lines."""
    return cells.leaving_out(np.isin(cells.lines, lines), TOTALS) if lines else cells


def with_ids(cells: Cells, step: SourceRecipe) -> Cells:
    """With the column of ids that the recipe makes of the items' texts or of one person's rows."""
    item = step.columns.get("markable")
    if item == TEXT_IDS and item not in cells.columns:
        for header in step.id_columns or [item]:
            check_column(cells, header, "item")
        return cells.adding({item: text_ids(cells, step.id_columns, count=step.counts_repeats)})
    if item == ROW and item not in cells.columns and step.columns.get("annotator") == FILE:
        return cells.adding({item: row_ids(cells, step.first_item_line)})
    return cells


def row_ids(cells: Cells, first_line: int) -> pa.Array:
    """Numbers from 1: for the lines from `first_line` on, or if that is 0, for the rows."""
    places = cells.lines - first_line if first_line else np.arange(len(cells.lines))
    return pa.array(places + 1).cast(pa.string())


def text_ids(cells: Cells, headers: Sequence[str], *, count: bool = False) -> pa.Array:
    """An id for each row that depends on its text alone, and so is the same in any file.

    With `count`, a text that comes again is another item, like its second coming elsewhere.
    """
    texts = zip(*(cells.columns[header].to_pylist() for header in headers), strict=True)
    codes, distinct = pd.factorize(pd.Series([" | ".join(filter(None, row)) for row in texts]))
    column = strings([_text_id(text) for text in distinct]).take(np.asarray(codes))
    if not count:
        return column
    ids = column.to_pandas()
    turn = ids.groupby(ids).cumcount() + 1
    again = (turn > 1) & (ids != "")
    return strings(ids.mask(again, ids + " (" + turn.astype("str") + ")").tolist())


def _text_id(text: str) -> str:
    text = normalize("NFC", " ".join(_UPLOAD_PREFIX.sub("", text).split()))
    if len(text) <= _LONGEST_ID:
        return text
    return f"{text[: _LONGEST_ID - 14]}… {hashlib.sha256(text.encode()).hexdigest()[:12]}"


def signed(cells: Cells, step: SourceRecipe) -> Cells:
    """With a column for the one annotator whom the recipe names, and one for any joined texts."""
    if (header := step.columns.get("annotator")) in (FILE, MACHINE):
        cells = cells.adding({header: pa.repeat(step.annotator, len(cells.lines))})
    for header in step.text_columns:
        check_column(cells, header, "text")
    joined = joined_text(cells, {header: header for header in step.text_columns})
    return cells if joined is None else cells.adding({SHOWN: joined})


def unwrapped(cells: Cells, header: str) -> tuple[Cells, bool]:
    """The cells with plain labels; or with JSON lists, and True, if any answer has several.

    doccano writes each answer as a list, or in CSV with `#` between the labels.
    """
    joins = {"id", "Comments"} <= cells.columns.keys()
    lists = {cell: _listed(cell, joins=joins) for cell in cells.text(header).categories}
    if any(isinstance(each, list | dict) for ticks in lists.values() for each in ticks or ()):
        cause = f"Its column {header!r} marks spans or regions, which are not read."
        raise NotRecognised(cause, "Give labels for whole items.", cells.source)
    several = any(len(ticks or ()) > 1 for ticks in lists.values())

    def plain(cell: str) -> str:
        ticks = lists[cell]
        if ticks is None:
            return cell
        return spell(sorted(map(spell, ticks))) if several and ticks else "".join(map(spell, ticks))

    return cells.adding({header: cells.mapped(header, plain)}), several


def _listed(cell: str, *, joins: bool) -> list[object] | None:
    if joins and cell and not cell.startswith("[") and all(cell.split("#")):
        return [*cell.split("#")]
    try:
        value = json.loads(cell) if cell.startswith("[") else None
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, list) else None


def _with_lists(table: LongTable, separator: str) -> LongTable:
    """The answers, with an export's options and those on several lines as JSON lists."""

    def listed(cell: str) -> str:
        if not table.exported:
            return write_ticks(read_ticks(cell, separator)) if "\n" in cell.strip() else cell
        if not cell.strip():
            return ""
        ticks = [] if cell == NONE_TICKED else read_ticks(cell, separator or SEVERAL)
        return write_ticks(name for each in ticks for name in each.split(SEVERAL))

    cells = table.cells
    headers = [header for role in ("label", "gold") for header in table.found.get(role, ())]
    return replace(table, cells=cells.adding({h: cells.mapped(h, listed) for h in headers}))
