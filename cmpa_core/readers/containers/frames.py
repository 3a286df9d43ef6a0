"""DataFrames and Parquet files as text cells. A row's line is its position, counted from 1."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cmpa_core.core import limits
from cmpa_core.core.errors import InputError
from cmpa_core.readers.containers.cells import Cells, check_spelled, spell, strings
from cmpa_core.readers.sources import Source


def frame_cells(frame: pd.DataFrame, name: str) -> Cells:
    """The columns of `frame`, and any index that holds ids, as a file would spell them."""
    if frame.index.names == [None] and frame.index.dtype.kind not in "iu":
        frame = frame.rename_axis("id")
    levels = [level for level in frame.index.names if level is not None and level not in frame]
    if levels:
        frame = frame.reset_index(levels)
    columns = ((label, _as_text(values)) for label, values in frame.items())
    return _numbered(name, columns, len(frame))


def parquet_cells(source: Source) -> Cells:
    """The columns of a Parquet file."""
    import pyarrow.parquet

    content = pa.BufferReader(source.read())
    try:
        shape = pyarrow.parquet.read_metadata(content)
        size = shape.num_rows * shape.num_columns
        limits.check_limit(size, limits.MAX_CELLS, "cells", source.name)
        # As dictionaries, repeated texts stay small until their size has been checked.
        leaves = [shape.schema.column(place).path for place in range(shape.num_columns)]
        file = pyarrow.parquet.ParquetFile(content, read_dictionary=leaves)
        # Arrow cannot join the row groups of a list of dictionaries while it reads them.
        groups = [file.read_row_group(group) for group in range(shape.num_row_groups)]
        table = pa.concat_tables(groups) if groups else file.read()
        size = sum(_spelled_bytes(chunk) for column in table.columns for chunk in column.chunks)
        check_spelled(size, source.name)
        table.validate(full=True)
        columns = zip(table.column_names, map(_arrow_text, table.columns), strict=True)
        return _numbered(source.name, columns, table.num_rows)
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        cause = "The Parquet file is damaged or incomplete."
        raise InputError(cause, "Write it again.", source.name) from error


def _spelled_bytes(chunk: pa.Array) -> int:
    if pa.types.is_struct(chunk.type):
        return sum(map(_spelled_bytes, chunk.flatten()))
    if pa.types.is_nested(chunk.type) and hasattr(chunk, "values"):  # a list or a map
        return _spelled_bytes(chunk.values)
    if not pa.types.is_dictionary(chunk.type):
        return int(chunk.nbytes)
    lengths = pc.binary_length(chunk.dictionary).take(chunk.indices)
    return int(pc.sum(lengths).as_py() or 0)


def _numbered(source: str, columns: Iterable[tuple[object, pa.Array]], rows: int) -> Cells:
    named = {}
    for label, column in columns:
        header = str(label).strip()
        if header in named:
            raise InputError(f"Two columns are named {header!r}.", "Rename or drop one.", source)
        named[header] = column
    return Cells(source, named, np.arange(1, rows + 1, dtype=np.int32))


def _arrow_text(column: pa.ChunkedArray) -> pa.Array:
    kind = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
    plain = (pa.types.is_string, pa.types.is_large_string, pa.types.is_integer)
    if any(test(kind) for test in (*plain, pa.types.is_timestamp)):
        return column.cast(pa.string()).combine_chunks().fill_null("")
    if pa.types.is_nested(kind):
        return strings([spell(value) for value in column.to_pylist()])
    return _spelled(column.to_pandas())


def _as_text(values: pd.Series) -> pa.Array:
    if isinstance(values.dtype, pd.StringDtype) or values.dtype.kind in "iuM":
        return _arrow_text(pa.table({"cells": pa.array(values)})["cells"])
    return _spelled(values)


def _spelled(values: pd.Series) -> pa.Array:
    try:
        codes, distinct = pd.factorize(values)
    except TypeError:  # cells that hold lists or dictionaries
        codes, distinct = pd.factorize(values.map(spell))
    spelled = strings([*map(spell, distinct), ""])
    return spelled.take(np.where(codes < 0, len(distinct), codes))
