"""Tables that go with the judgments: gold labels, controls, texts, and facts about annotators."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cmpa_core.core import limits
from cmpa_core.core.errors import InputError
from cmpa_core.corpus import RawCorpus, Receipt, SourceRead
from cmpa_core.readers.cells import Cells
from cmpa_core.readers.sources import NotRecognised
from cmpa_core.readers.tables.headers import matching, role_of
from cmpa_core.readers.tables.judgments import identified_rows
from cmpa_core.readers.tables.missing import is_marked
from cmpa_core.readers.tables.totals import without_totals


def read_gold(cells: Cells, roles: Mapping[str, str], marks: Sequence[str] = ()) -> RawCorpus:
    """Gold labels, from the gold column if there is one and otherwise from the label column."""
    label = roles["gold"] if "gold" in roles else roles["label"]
    cells = without_totals(cells, [roles["markable"]], [label])
    if marks:
        cells = cells.where(~is_marked(cells, label, marks))
    gold = identified_rows(cells, {**roles, "label": label}, ("label",))
    return RawCorpus(gold=gold, receipt=Receipt((SourceRead(cells.source, "gold table", 0),)))


def as_controls(read: RawCorpus) -> RawCorpus:
    """A table that was read as gold, as controls instead. The two have the same formats."""
    source = read.receipt.sources[0]
    named = source.format.replace("gold table", "control table").replace("as gold", "as controls")
    receipt = replace(read.receipt, sources=(replace(source, format=named),))
    if read.gold.empty or (read.gold["label"] == "").all():
        receipt = receipt.noting(f"{source.name} holds no controls.")
    return RawCorpus(controls=read.gold, receipt=receipt)


def read_texts(cells: Cells, roles: Mapping[str, str]) -> RawCorpus:
    """Texts, from every column but ids and labels."""
    others = {roles.get(role) for role in ("document", "markable", "gold", "label")}
    text = joined_text(cells, {header: header for header in cells.columns if header not in others})
    if text is None:
        raise InputError("It holds no text.", "Add a column named text.", cells.source)
    texts = identified_rows(cells, roles).assign(text=text.to_pandas())
    return RawCorpus(texts=texts, receipt=Receipt((SourceRead(cells.source, "text table", 0),)))


def read_facts(cells: Cells, columns: Mapping[str, str]) -> RawCorpus:
    """Every cell of a table about annotators. The corpus finds the ids, since it knows them."""
    headers = list(cells.columns)
    if len(headers) < 2 or not len(cells.lines):
        remedy = "Give a row for each annotator: their id, and columns such as team or age."
        raise NotRecognised("It holds no facts about annotators.", remedy, cells.source)
    limits.check_limit(len(headers), limits.MAX_FACTS, "columns of facts", cells.source)
    limits.check_limit(
        len(headers) * len(cells.lines), limits.MAX_FACT_CELLS, "cells of facts", cells.source
    )
    chosen = matching(headers, columns.get("annotator", ""))
    named = chosen or [header for header in headers if role_of(header) == "annotator"]
    facts = pd.concat(
        pd.DataFrame({"column": header, "value": cells.ids(header).astype("str")})
        for header in headers
    ).reset_index(names="row")
    facts = facts.assign(source=cells.source, names_people=facts["column"].isin(named))
    read = SourceRead(cells.source, "annotator table", 0)
    return RawCorpus(facts=facts, receipt=Receipt((read,), findings=cells.notes))


def joined_text(cells: Cells, headers: Mapping[str, str]) -> pa.Array | None:
    """The columns with these headers as one text. Several are joined, each after its name."""
    parts = {
        name: pc.utf8_trim_whitespace(cells.columns[header])
        for name, header in headers.items()
        if cells.filled(header).any()
    }
    if len(parts) < 2:
        return next(iter(parts.values()), None)
    named = [
        pc.if_else(pc.equal(part, ""), "", pc.binary_join_element_wise(f"{name}: ", part, "\n", ""))
        for name, part in parts.items()
    ]
    return pc.binary_join_element_wise(*named, "")
