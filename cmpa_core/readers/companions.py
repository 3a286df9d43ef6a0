"""Tables that go with the judgments: gold, controls, texts, facts about people, and machines."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import pandas as pd

from cmpa_core.core import limits
from cmpa_core.core.errors import InputError
from cmpa_core.core.findings import Finding
from cmpa_core.corpus import RawCorpus, Receipt, SourceRead
from cmpa_core.corpus.inputs import DECLARED
from cmpa_core.corpus.machines import as_machine_rows
from cmpa_core.readers.containers.cells import Cells, joined_text
from cmpa_core.readers.headers import matching, role_of
from cmpa_core.readers.judgments import identified_rows
from cmpa_core.readers.missing import is_marked
from cmpa_core.readers.sources import NotRecognised


def read_gold(cells: Cells, roles: Mapping[str, str], marks: Sequence[str] = ()) -> RawCorpus:
    """Gold labels, from the gold column if there is one and otherwise from the label column."""
    label = roles["gold"] if "gold" in roles else roles["label"]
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
        receipt = receipt.noting(Finding("no_controls", f"{source.name} holds no controls."))
    return RawCorpus(controls=read.gold, receipt=receipt)


def read_texts(cells: Cells, roles: Mapping[str, str]) -> RawCorpus:
    """Texts, from every column but ids and labels."""
    others = {roles.get(role) for role in ("document", "markable", "gold", "label")}
    text = joined_text(cells, {header: header for header in cells.columns if header not in others})
    if text is None:
        raise InputError("It holds no text.", "Add a column named text.", cells.source)
    texts = identified_rows(cells, roles).assign(text=text.to_pandas())
    shown = [
        header for header in cells.columns if header not in others and cells.filled(header).any()
    ]
    own = {DECLARED + header: cells.columns[header].to_pandas() for header in shown}
    inputs = pd.DataFrame() if shown == ["text"] else texts.drop(columns="text").assign(**own)
    read = Receipt((SourceRead(cells.source, "text table", 0),))
    return RawCorpus(texts=texts, inputs=inputs, receipt=read)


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
    return RawCorpus(facts=facts, receipt=Receipt((read,), findings=cells.findings))


def as_machines(read: RawCorpus, source: str) -> RawCorpus:
    """A file that was read as judgments, as machines' labels instead."""
    rows = as_machine_rows(read.judgments)
    if not (rows["label"] != "").any():
        remedy = "Give a table of item and label, with a column for the machine if it has several."
        raise NotRecognised("It holds no machine's labels.", remedy, source)
    findings = of_machine(source, read.receipt.findings)
    if reasons := [f"{reason}: {count:,}" for reason, count in read.receipt.reasons.items()]:
        note = f"Rows of {source} that were left out ({'; '.join(reasons)})."
        findings.insert(0, Finding("machine_rows_left_out", note))
    named = SourceRead(source, f"{read.receipt.sources[0].format}, as machines", 0)
    return RawCorpus(machines=rows, receipt=Receipt((named,), findings=tuple(findings)))


def of_machine(source: str, findings: Iterable[Finding]) -> list[Finding]:
    """Findings on a machine's file, each with its name, lest they be taken for the people's."""
    return [replace(each, text=f"{source}: {each.text}") for each in findings]
