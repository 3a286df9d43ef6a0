"""The file of `--exclude`: annotator ids, one a line or as a column of a table."""

import csv
import io
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

from cmpa_core.core.errors import InputError
from cmpa_core.exports.delimited import unguarded
from cmpa_core.readers.containers.delimited import as_utf8, find_header, read_cells
from cmpa_core.readers.headers import candidates, settle
from cmpa_core.readers.sources import list_sources

_REMEDY = "Give a text file with one id on each line, or a CSV with a column named annotator."


def read_exclusions(path: Path, columns: Mapping[str, str]) -> tuple[str, ...]:
    """The ids in the file. `columns` is the user's choice of headers for the judgments."""
    with ExitStack() as stack:
        source, *others = list_sources(path, stack)
        text, _ = as_utf8(source.read())
    if others or b"\0" in text:
        raise InputError("It is not a text file.", _REMEDY, path.name)
    if not text.strip():
        return ()
    header = find_header(text, path.name, columns)
    if found := candidates(header.names, columns).get("annotator"):
        name = settle({"annotator": found}, path.name)["annotator"]
        ids = filter(None, read_cells(text, header, path.name).text(name))
        return tuple(map(unguarded, ids))  # it may be our own block list
    return _one_a_line(text.decode(), path.name)


def _one_a_line(text: str, source: str) -> tuple[str, ...]:
    ids = []
    rows = csv.reader(io.StringIO(text, newline=""), strict=True)
    try:
        for row in rows:
            cells = [cell.strip() for cell in row if cell.strip()]
            if len(cells) > 1 or "\t" in "".join(cells):
                raise InputError("The line has several cells.", _REMEDY, source, rows.line_num)
            ids += cells
    except csv.Error as error:
        raise InputError(f"It cannot be read ({error}).", _REMEDY, source, rows.line_num) from error
    return tuple(ids)
