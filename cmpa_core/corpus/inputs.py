"""The columns from which each item was made, kept so that it can be asked again."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cmpa_core.corpus.columns import text_column

DECLARED, GUESSED = "input:", "other:"
"""Before a raw column's name: the format says that it is an input, or it only seems to be."""

ITEM, DOCUMENT, JUDGMENTS, EXCLUDE = "cmpa_item", "cmpa_document", "cmpa_judgments", "cmpa_exclude"
PLAN_COLUMNS = (ITEM, DOCUMENT, JUDGMENTS, EXCLUDE)
"""What a next batch adds to the inputs. A platform hands them back with the answers."""


def item_inputs(raw: pd.DataFrame, markables: pd.DataFrame) -> pd.DataFrame:
    """The inputs by item; of several values, the last.

    A guessed column on which two files differ about an item is no input, and is dropped.
    """
    if raw.empty:
        return pd.DataFrame()
    ids = pd.DataFrame({name: text_column(raw, name) for name in ("document", "markable")})
    items = pc.index_in(_keys(ids), _keys(markables)).fill_null(-1).to_numpy()
    columns: dict[str, pd.Series[str]] = {}
    for header in raw:
        if not (name := str(header)).startswith((DECLARED, GUESSED)):
            continue
        cells = raw[name].set_axis(pd.Index(items))[items >= 0].dropna()
        if not cells.index.is_unique:
            by_item = cells.groupby(level=0)
            if name.startswith(GUESSED) and by_item.nunique().max() > 1:
                continue
            cells = by_item.last()
        own = name.partition(":")[2]
        columns[own] = cells.combine_first(columns[own]) if own in columns else cells
    return pd.DataFrame(columns).sort_index().fillna("").astype("str")


def _keys(table: pd.DataFrame) -> pa.Array:
    """Document and id as one text. Neither can hold a line break."""
    ids = (pa.array(table[name]).cast(pa.string()) for name in ("document", "markable"))
    return pc.binary_join_element_wise(*ids, "\n")
