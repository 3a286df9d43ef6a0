"""Files of machines' labels: any layout of judgments, or a bare list of one machine's labels.

They are read after the people's files, whose ids show which column or level holds the items.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath

import pandas as pd

from cmpa_core.api.questions import kind_of
from cmpa_core.core import limits
from cmpa_core.core.errors import InputError
from cmpa_core.corpus import RawCorpus, Receipt, SourceRead
from cmpa_core.corpus.columns import text_column
from cmpa_core.corpus.machines import as_machine_rows
from cmpa_core.kinds.anaphora.formats.chains import holds_chains
from cmpa_core.kinds.anaphora.formats.chains.files import holds_resolver_lines
from cmpa_core.kinds.anaphora.formats.chains.machines import machine_chains
from cmpa_core.readers.cells import Cells, strings
from cmpa_core.readers.compressed import uncompressed
from cmpa_core.readers.formats import Table, is_xml, open_tables, read_xml
from cmpa_core.readers.inputs import Job
from cmpa_core.readers.nested import nested_answers
from cmpa_core.readers.nested.entries import as_rows
from cmpa_core.readers.nested.mappings import FORMAT as NAMELESS_JSON
from cmpa_core.readers.platforms import platform_answers
from cmpa_core.readers.platforms.label_studio import flat_records, predictions_as_annotations
from cmpa_core.readers.sheets import read_sheets
from cmpa_core.readers.sources import NotRecognised, Source
from cmpa_core.readers.tables.answers import Answers
from cmpa_core.readers.tables.frames import frame_cells
from cmpa_core.readers.tables.headers import candidates, header_key, matching
from cmpa_core.readers.tables.kinds import read_answers, table_answers
from cmpa_core.readers.tables.options import TableOptions
from cmpa_core.readers.tables.records import Records

# Headers that mean a role only in a file of machines' labels, the likeliest first.
_HEADERS = {
    "annotator": "machine model modelname modelversion modelid llm system judge",
    "label": "prediction predicted predictedlabel pred output class value",
}
_MACHINE = "(machine)"
_NUMBER = re.compile(r"[-+]?\d*[.,]?\d+")


def read_machines(
    jobs: Sequence[Job],
    people: Sequence[RawCorpus],
    choices: TableOptions,
) -> list[RawCorpus]:
    """The parts that machines' files add to a corpus.

    Args:
        jobs: The files and tables, the newest last.
        people: The parts that have been read from the other inputs.
        choices: How those were read. They apply here too, where they fit.

    Returns:
        Parts with nothing but `machines` and a receipt.
    """
    ids = pd.Index(
        sorted({n for part in people for n in text_column(part.judgments, "markable").categories})
    )
    said = next((part.choice for part in people if part.choice.label_type), choices.labels)
    labels = choices.labels if choices.labels.label_type else said
    used = {
        label.strip().lower()
        for part in people
        for label in text_column(part.judgments, "label").categories
    }

    def is_label(label: str) -> bool:
        return label in used or (labels.label_type == "rating" and bool(_NUMBER.fullmatch(label)))

    choices = replace(choices, labels=labels, annotator_from_file=False, is_label=is_label)
    parts = []
    for job in jobs:
        name, file = job.name, job.item
        if isinstance(file, pd.DataFrame):
            raw = _read_table(frame_cells(file, name), choices, ids, "machine")
        elif _is_chains(source := uncompressed(replace(file, name=name))):
            raw = machine_chains(source, people, _named_after(file))
        else:
            raw = _read_file(source, choices, ids, _named_after(file))
        parts.append(_as_machines(kind_of(labels).gather(replace(raw, choice=labels)), name, ids))
        count = sum(len(part.machines) for part in parts)
        limits.check_limit(count, limits.MAX_JUDGMENTS, "machines' labels", None)
    return parts


def _is_chains(source: Source) -> bool:
    return holds_chains(source) or holds_resolver_lines(source)


def _named_after(source: Source) -> str:
    """The name of a machine whose file does not give one."""
    return PurePosixPath(source.name.removesuffix(".gz")).stem


def _read_file(source: Source, choices: TableOptions, ids: pd.Index, machine: str) -> RawCorpus:
    if is_xml(source):
        return read_xml(source, None)
    try:
        tables = open_tables(source, choices, None)
    except InputError:
        if choices.layout != "mace":
            raise
        choices = replace(choices, layout="long")
        tables = open_tables(source, choices, None)
    if len(tables) == 1:
        return _read_table(next(iter(tables.values())), choices, ids, machine)

    def read(title: str, asked: TableOptions, _: object) -> RawCorpus:
        return _read_table(tables[title], asked, ids, title)

    return read_sheets({title: title for title in tables}, source.name, choices, None, read)


def _read_table(table: Table, choices: TableOptions, ids: pd.Index, machine: str) -> RawCorpus:
    """The labels as judgments. The people's columns are tried first, and then none."""
    plain = replace(choices, columns={})
    if isinstance(table, Answers):
        return read_answers(table, plain)
    if isinstance(table, Records):
        table = predictions_as_annotations(table, machine)
        if choices.columns:
            with suppress(InputError):
                return read_answers(_answers(table, choices, ids, machine), choices)
        return read_answers(_answers(table, plain, ids, machine), plain)
    headers = list(table.columns)
    columns = {role: name for role, name in choices.columns.items() if matching(headers, name)}
    choices = replace(choices, columns=columns)
    return read_answers(_answers(table, choices, ids, machine), choices)


def _answers(table: Cells | Records, choices: TableOptions, ids: pd.Index, machine: str) -> Answers:
    if answers := platform_answers(table, choices):
        return answers
    if isinstance(table, Records):
        if answers := nested_answers(table, choices, None):
            return answers
        table = as_rows(flat_records(table), companion=True).cells()
    if choices.layout == "mace":
        return table_answers(table, choices, None)
    columns = {**choices.columns, **_own_columns(table, choices, ids)}
    found = candidates(list(table.columns), columns)
    if "label" not in found and "annotator" not in found:
        return table_answers(table, replace(choices, columns=columns, layout="wide"), None)
    if "annotator" not in found:
        table = table.adding({_MACHINE: strings([machine] * len(table.lines))})
        columns["annotator"] = _MACHINE
    return table_answers(table, replace(choices, columns=columns, layout="long"), "judgments")


def _own_columns(cells: Cells, choices: TableOptions, ids: pd.Index) -> dict[str, str]:
    """The columns for the roles that the usual headers leave unfilled."""
    found = candidates(list(cells.columns), choices.columns)
    taken = {header for headers in found.values() for header in headers}
    free = {header_key(header): header for header in cells.columns if header not in taken}
    columns = {}
    for role, keys in _HEADERS.items():
        if role not in found and (key := next((k for k in keys.split() if k in free), None)):
            columns[role] = free.pop(key)
    if "markable" not in found:
        known = {header: cells.text(header).categories.isin(ids).sum() for header in free.values()}
        # Labels such as 1 to 5 match a few ids by accident.
        if 2 * max(known.values(), default=0) > min(len(ids), len(cells.lines)):
            columns["markable"] = max(known, key=known.__getitem__)
    return columns


def _as_machines(raw: RawCorpus, name: str, ids: pd.Index) -> RawCorpus:
    rows = as_machine_rows(raw.judgments)
    if not (rows["label"] != "").any():
        remedy = "Give a table of item and label, with a column for the machine if it has several."
        raise NotRecognised("It holds no machine's labels.", remedy, name)
    format = raw.receipt.sources[0].format
    items, machines = (ids.isin(rows[level]).sum() for level in ("markable", "machine"))
    if format == NAMELESS_JSON and machines > items:
        rows = rows.rename(columns={"markable": "machine", "machine": "markable"})
    remarks = [f"{reason}: {count:,}" for reason, count in raw.receipt.reasons.items()]
    notes = [f"Rows of {name} that were left out ({'; '.join(remarks)})."] * bool(remarks)
    if format != NAMELESS_JSON:
        notes += [f"{name}: {note}" for note in raw.receipt.notes]
    read = SourceRead(name, f"{format}, as machines", 0)
    return RawCorpus(machines=rows, receipt=Receipt((read,), findings=tuple(notes)))
