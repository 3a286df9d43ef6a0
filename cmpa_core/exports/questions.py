"""The files of a release with several questions, joined from those that each would have alone."""

import codecs
import io
import json
from collections.abc import Iterator, Mapping
from pathlib import PurePath

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from cmpa_core.analysis.stacked import stack
from cmpa_core.exports.delimited import write_csv
from cmpa_core.review.release import Exported

_KEY = ("document", "markable")
_RESULTS = ("label", "confidence", "source", "soft_label", "classes")


def joined_files(file: str, parts: Mapping[str, Exported]) -> Iterator[tuple[str, Exported]]:
    """One file for all questions; in a format with no place for the question, one for each."""
    join = {".csv": _csv, ".jsonl": _json_lines, ".parquet": _parquet}.get(PurePath(file).suffix)
    losses = {name: [f"{name}: {loss}" for loss in part.losses] for name, part in parts.items()}
    if join:
        content = join({name: part.content for name, part in parts.items()})
        yield file, Exported(content, [loss for own in losses.values() for loss in own])
        return
    for number, (name, part) in enumerate(parts.items(), 1):
        yield f"{number}-{file}" if len(parts) > 1 else file, Exported(part.content, losses[name])


def _csv(files: Mapping[str, bytes]) -> bytes:
    """The rows of each after its `question`. Cells stay text, so that none changes."""
    tables = {
        name: pd.read_csv(io.BytesIO(content), dtype="str", keep_default_na=False, na_values=[""])
        for name, content in files.items()
    }
    joined = io.BytesIO()
    joined.write(codecs.BOM_UTF8 * next(iter(files.values())).startswith(codecs.BOM_UTF8))
    write_csv(stack(tables), joined)
    return joined.getvalue()


def _json_lines(files: Mapping[str, bytes]) -> bytes:
    return "".join(
        f"{json.dumps({'question': name} | json.loads(line))}\n"
        for name, content in files.items()
        for line in content.splitlines()
    ).encode()


def _parquet(files: Mapping[str, bytes]) -> bytes:
    """A row an item: its own columns, then `NAME_label` and the rest for each question. They are
    null where the question has no label for the item."""
    tables = {name: pyarrow.parquet.read_table(pa.BufferReader(it)) for name, it in files.items()}
    own = [table.drop_columns(_RESULTS).to_pandas() for table in tables.values()]
    items = pd.concat(own)
    key = [name for name in _KEY if name in items]
    items = items.drop_duplicates(key)
    columns: dict[str, pa.ChunkedArray] = {}
    for (name, table), rows in zip(tables.items(), own, strict=True):
        known = pd.MultiIndex.from_frame(rows.reindex(columns=key, fill_value=""))
        places = known.get_indexer(pd.MultiIndex.from_frame(items[key].fillna("")))
        taken = table.select(_RESULTS).take(pa.array(np.maximum(places, 0), mask=places < 0))
        columns |= {f"{name}_{result}": taken[result] for result in _RESULTS}
    items = items.rename(columns={name: f"input_{name}" for name in columns})
    shared = {str(name): pa.array(cells, from_pandas=True) for name, cells in items.items()}
    joined = pa.BufferOutputStream()
    pyarrow.parquet.write_table(pa.table(shared | columns), joined)
    return bytes(joined.getvalue())
