"""Telling a file's format from its content, and handing it to that format's reader."""

import re
from collections.abc import Mapping
from dataclasses import replace

from cmpa_core.core.errors import InputError
from cmpa_core.corpus import RawCorpus
from cmpa_core.readers.cells import Cells
from cmpa_core.readers.nested import nested_answers
from cmpa_core.readers.nested.entries import as_rows
from cmpa_core.readers.nested.tables import as_records, may_hold_answers
from cmpa_core.readers.platforms import platform_answers
from cmpa_core.readers.platforms.label_studio import flat_records
from cmpa_core.readers.sheets import read_sheets
from cmpa_core.readers.sources import NotRecognised, Source
from cmpa_core.readers.tables import delimited
from cmpa_core.readers.tables.answers import Answers
from cmpa_core.readers.tables.companions import as_controls, read_facts
from cmpa_core.readers.tables.frames import parquet_cells
from cmpa_core.readers.tables.headers import candidates, count_known
from cmpa_core.readers.tables.kinds import WIDE_HINT, read_answers, table_answers
from cmpa_core.readers.tables.missing import keeping_quoted_na
from cmpa_core.readers.tables.options import Kind, TableOptions
from cmpa_core.readers.tables.records import Records, read_records
from cmpa_core.readers.tables.repeated_headers import without_repeated_headers
from cmpa_core.readers.tables.wide import one_a_line
from cmpa_core.readers.tables.workbook import read_workbook

Table = Cells | Records | Answers

_BLANK = rb"[\s\0\xef\xbb\xbf\xfe\xff]*"  # spaces, byte-order marks and the zeros of UTF-16
_XML = _BLANK + rb"<"
_JSON = _BLANK + rb'(\{[\s\0]*["}]|\[[\s\0]*[\[{\]])'
_JSON_UNDER_A_REMARK = _BLANK + rb"(```|//)[^\n]*\n" + _JSON
_UNREAD = {
    rb"\xd0\xcf\x11\xe0": "an old Excel file, or one locked with a password",
    rb"\x1f\x8b": "compressed with gzip twice",
    rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!|(?s:.{257})ustar": "a kind of archive",
    rb"%PDF": "a PDF",
    rb"SQLite format 3": "an SQLite database",
    rb"ARROW1": "an Arrow file",
    _BLANK + rb"#\s*(begin document|newdoc|global\.|sent_id)": "a CoNLL file",
}
_PROSE = re.compile(r"(?i)(^|/)(readme|licen[cs]e)[^/]*$|\.(md|rst|py|r|sh|log|ya?ml)$")


def read_xml(source: Source, kind: Kind | None) -> RawCorpus:
    """What an XML file holds. `kind` is what the user gave it as, if they said."""
    if kind is not None:
        raise NotRecognised("It is XML.", f"Give the {kind} as a table.", source.name)
    from cmpa_core.kinds.anaphora.formats.masxml import read_masxml  # tables need no lxml

    return read_masxml(source)


def read_tables(
    tables: Mapping[str, Table], source: str, choices: TableOptions, kind: Kind | None
) -> RawCorpus:
    """What the tables of one file hold."""
    if len(tables) > 1:
        return read_sheets(tables, source, choices, kind, read_table)
    return read_table(next(iter(tables.values())), choices, kind)


def is_xml(source: Source) -> bool:
    """Whether a file starts like XML, and so is no table."""
    return bool(re.match(_XML, source.head()))


def open_tables(source: Source, choices: TableOptions, kind: Kind | None) -> dict[str, Table]:
    """A workbook's sheets by their titles, or any other file's one table."""
    head = source.head()
    for signature, name in _UNREAD.items():
        if re.match(signature, head):
            remedy = "Save a table as CSV, xlsx, Parquet or JSON lines; unpack an archive first."
            raise NotRecognised(f"It is {name}, which is not read.", remedy, source.name)
    if re.match(_JSON_UNDER_A_REMARK, head):
        cause = "It is JSON under a comment or a code fence."
        raise NotRecognised(cause, "Remove the lines that are not JSON.", source.name, 1)
    if head.startswith(b"PK\x03\x04"):
        return {**read_workbook(source, choices if kind is None else TableOptions(choices.columns))}
    if head.startswith(b"PAR1"):
        return {"": parquet_cells(source)}
    text, encoding = delimited.as_utf8(source.read())
    if re.match(_JSON, head):
        return {"": read_records(text.decode(), source.name)}
    cells = _delimited_cells(text, source, choices, kind)
    if not encoding.startswith("utf"):
        note = f"{source.name} was read as {encoding}. If letters look wrong, save it as UTF-8."
        cells = cells.noting(note)
    return {"": cells}


def _delimited_cells(
    text: bytes, source: Source, choices: TableOptions, kind: Kind | None
) -> Cells:
    header = delimited.find_header(text, source.name, choices.columns)
    known = count_known(header.names, choices.columns)
    if known < 2 and source.found and _PROSE.search(source.name):
        raise NotRecognised("It is not a table.", "Give a table of judgments.", source.name)
    if choices.layout == "mace" and kind is None:
        if known > 2:
            cause = "It has a header, which a table in MACE's layout has not."
            raise InputError(cause, "Choose the layout long or wide.", source.name, header.line)
        return delimited.read_headless(keeping_quoted_na(text, 0), source.name)
    if choices.layout == "mace" and (not known or len(header.names) == 1):
        return one_a_line(text.decode(), source.name, "text" if kind == "texts" else "gold")
    if choices.layout == "wide":
        text = keeping_quoted_na(text, header.end)
    # More rows would shift the row numbers that a project's verdicts refer to.
    has_ids = "markable" in candidates(header.names, choices.columns)
    numbered = choices.first_rules and choices.layout == "wide" and not has_ids
    try:
        return delimited.read_cells(text, header, source.name, mend_quotes=not numbered)
    except InputError as error:
        if known > 1 or choices.layout != "long":
            raise
        # Without a recognised header, the file may not be a table at all.
        remedy = error.remedy + WIDE_HINT
        raise NotRecognised(error.cause, remedy, error.source, error.line) from error


def answers_in(table: Table, choices: TableOptions, kind: Kind | None) -> Answers:
    """The table in long form, as a platform's export if it is one."""
    if isinstance(table, Answers):
        return table
    if isinstance(table, Cells) and choices.layout != "mace":
        table = without_repeated_headers(table)
    if answers := platform_answers(table, choices):
        return answers
    if isinstance(table, Records):
        if (rows := flat_records(table)) is table:
            if answers := nested_answers(table, choices, kind):
                return answers
            rows = as_rows(table, companion=kind is not None)
        return answers_in(rows.cells(), choices, kind)
    if kind is None and choices.layout == "long" and may_hold_answers(table):
        nested = nested_answers(as_records(table), choices, kind)
        return nested or table_answers(table, choices, kind)
    return table_answers(table, choices, kind)


def read_table(table: Table, choices: TableOptions, kind: Kind | None) -> RawCorpus:
    """What a table holds. An export that is given as gold or texts gives only those."""
    if kind == "annotators" and not isinstance(table, Answers):
        cells = as_rows(table, companion=True).cells() if isinstance(table, Records) else table
        return read_facts(cells, choices.columns)
    if kind == "controls":
        return as_controls(read_table(table, replace(choices, gold_columns={}), "gold"))
    answers = answers_in(table, choices, kind)
    raw = read_answers(answers, choices)
    if kind is None or not answers.exported:
        return raw
    read = replace(raw.receipt.sources[0], rows=0, format=f"{answers.format}, as {kind}")
    receipt = replace(raw.receipt, sources=(read,), omissions=())
    if kind == "texts":
        return RawCorpus(texts=raw.texts, receipt=receipt)
    return RawCorpus(gold=raw.judgments if raw.gold.empty else raw.gold, receipt=receipt)
