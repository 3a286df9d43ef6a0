"""Tables with a row for each item and a column for each annotator, turned into long form."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cmpa_core.core.errors import InputError
from cmpa_core.corpus.row_numbers import LINE, ROW
from cmpa_core.readers.cells import Cells, strings
from cmpa_core.readers.sources import NotRecognised
from cmpa_core.readers.tables import missing
from cmpa_core.readers.tables.answers import Answers
from cmpa_core.readers.tables.grids import unnamed
from cmpa_core.readers.tables.headers import ROLES, header_key, listed
from cmpa_core.readers.tables.loose_names import named_like
from cmpa_core.readers.tables.options import TableOptions
from cmpa_core.readers.tables.totals import without_totals

MACE = "MACE table"
CELL = "(cell)"
_ITEM_ROLES = ("document", "markable", "gold", "text")
NOBODY = re.compile(
    r"(?i)(comments?|remarks?|notes?|majority( vote)?|consensus|agreement|total|final)$"
)
_ABOUT_AN_ANSWER = re.compile(
    r"(?i)(^|[-_ ])(confidence|prob(ability)?|logprobs?|tokens|cost|latency|explanation|rationale)$"
)
_TELLING_CELLS = 3


def wide_answers(cells: Cells, found: Mapping[str, list[str]], choices: TableOptions) -> Answers:
    """Every column without a role is an annotator's."""
    roles = {role: headers for role, headers in found.items() if role in _ITEM_ROLES}
    taken = {header for headers in found.values() for header in headers}
    free = [header for header in cells.columns if header not in taken]
    answered = _without_marks(cells, free, choices.missing)
    guess_ids = "markable" not in choices.columns
    if "markable" not in roles and guess_ids and free and _holds_ids(answered, free[0]):
        roles["markable"] = [free.pop(0)]
    if "markable" not in roles:
        note = f"{cells.source} has no column of ids, so its items are numbered from 1."
        # A row that was left out keeps its number, so that the others keep theirs.
        every = np.concatenate([cells.lines, *(each.lines for _, each in cells.left_out)])
        numbers = pa.array(np.searchsorted(np.sort(every), cells.lines) + 1).cast(pa.string())
        cells, roles["markable"] = cells.adding({ROW: numbers}).noting(note), [ROW]
    annotators = _annotators(answered, free, choices.is_label)
    # Results beside the answers would count as people. In a file of machines, they are wanted.
    people = [header for header in annotators if not named_like([header], "no person")]
    if len(people) > 1 and not choices.first_rules and choices.is_label is None:
        annotators = people
    for role, what in (("gold", "gold"), ("text", "text"), ("text", "thing")):
        named = named_like([header for header in free if header not in annotators], what)
        if len(named) == 1 and role not in {*roles, *choices.columns} and not choices.first_rules:
            roles[role] = named
    if not annotators:
        remedy = f"Its columns are {listed(list(cells.columns))}. Give each annotator a column."
        raise NotRecognised("It has no column of an annotator's labels.", remedy, cells.source)
    cells = cells.noting(f"Columns that were read as annotators: {listed(annotators)}.")
    names = [*roles["markable"], *roles.get("text", ()), next(iter(cells.columns))]
    cells = without_totals(cells, [name for name in names if name != ROW], annotators)
    cells = _without_marks(cells, roles.get("gold", []), ())
    return _melt("wide table", cells, {name: name for name in annotators}, roles)


def _without_marks(cells: Cells, headers: Sequence[str], marks: Sequence[str]) -> Cells:
    """With an empty cell for each mark of no answer in these columns."""
    emptied = {}
    for header in headers:
        marked = missing.is_bare_na(cells.columns[header]) & cells.untyped
        if marks:
            marked |= missing.is_marked(cells, header, marks)
        if marked.any():
            emptied[header] = pc.if_else(marked, "", cells.columns[header])
    return cells.adding(emptied) if emptied else cells


def mace_answers(cells: Cells) -> Answers:
    """Items are named by their line, and annotators by their column."""
    _refuse_heading(cells)
    annotators = {header: header.split()[-1] for header in cells.columns}
    answers = _melt(MACE, _with_line_ids(cells), annotators, {"markable": [LINE]})
    return replace(answers, fixed=ROLES)


def one_a_line(text: str, source: str, header: str) -> Cells:
    """A file that goes with a MACE table: one value on the line of each item."""
    values = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    lines = np.arange(1, len(values) + 1, dtype=np.int32)
    cells = _with_line_ids(Cells(source, {header: strings(values)}, lines))
    return replace(cells, columns={"markable": cells.columns[LINE], header: strings(values)})


def _refuse_heading(cells: Cells) -> None:
    """Refuse a first line that looks like a header, since none of its cells recurs.

    It would shift the gold by one line.
    """
    if len(cells.lines) <= _TELLING_CELLS:
        return
    every = pa.concat_arrays(list(cells.columns.values()))
    first = [cell for column in cells.columns.values() if (cell := column[0].as_py()).strip()]
    uses = pc.sum(pc.is_in(every, strings(first))).as_py()
    if uses == len({*first}) and 2 * len(pc.unique(every)) < len(every):
        cause = f"The line looks like a title or a header: {listed(first)} is on no other line."
        remedy = "Remove it, or choose the layout wide, which has a header."
        raise InputError(cause, remedy, cells.source, int(cells.lines[0]))


def _with_line_ids(cells: Cells) -> Cells:
    return cells.adding({LINE: pa.array(cells.lines).cast(pa.string())})


def _holds_ids(cells: Cells, header: str) -> bool:
    """Whether the first column names the items: by its header, or because its values differ."""
    if header == unnamed(1) or header_key(header).endswith("id"):
        return True
    values = cells.text(header)
    return 2 * len(values.categories.drop("", errors="ignore")) > len(values) and _is_apart(
        cells, header, [other for other in cells.columns if other != header]
    )


def _annotators(
    cells: Cells, free: Sequence[str], is_label: Callable[[str], bool] | None
) -> list[str]:
    """The annotators' columns.

    Columns of remarks or totals are left out, going by their names or by cells that match nobody
    else's labels. In a file of machines, `is_label` lets the people's labels count as a match.
    """
    if is_label:
        free = [header for header in free if not _ABOUT_AN_ANSWER.search(header)] or free
    used = {header: _labels_in(cells, header) for header in free if not NOBODY.match(header)}
    users = Counter(label for labels in used.values() for label in labels)
    shared = {label for label, count in users.items() if count > 1 or label.startswith("do(")}

    def is_foreign(header: str) -> bool:
        labels, filled = used[header], cells.filled(header).sum()
        if is_label and 2 * sum(map(is_label, labels)) > len(labels):
            return False
        own = len(labels - shared)
        alone = not labels & shared or (own > _TELLING_CELLS and 2 * own > filled)
        return bool(shared and alone and filled >= _TELLING_CELLS)

    return [header for header in used if not is_foreign(header)]


def _labels_in(cells: Cells, header: str) -> set[str]:
    distinct = pc.utf8_lower(pc.utf8_trim_whitespace(pc.unique(cells.columns[header])))
    return set(distinct.to_pylist()) - {""}


def _is_apart(cells: Cells, header: str, others: Sequence[str]) -> bool:
    own = _labels_in(cells, header)
    labels = set().union(*(_labels_in(cells, other) for other in others))
    return bool(own - labels) or len(own) == len(cells.lines)


def _melt(
    format: str, cells: Cells, annotators: Mapping[str, str], roles: Mapping[str, list[str]]
) -> Answers:
    """One row for each filled cell, in reading order."""
    if not annotators:
        raise InputError("It holds no labels.", "Check that this is the right file.", cells.source)
    filled = [np.flatnonzero(cells.filled(header)) for header in annotators]
    rows = np.concatenate(filled)
    order = np.argsort(rows, kind="stable")
    who = np.repeat(np.arange(len(filled)), [len(each) for each in filled])
    labels = pa.concat_arrays(
        [cells.columns[header].take(each) for header, each in zip(annotators, filled, strict=True)]
    )
    others = {name: column for name, column in cells.columns.items() if name not in annotators}
    # The receipt counts a wide table's cells, so a row that was left out counts for each of them.
    left_out = tuple(
        (reason, Cells(cells.source, {}, np.repeat(lot.lines, sum(map(lot.filled, annotators)))))
        for reason, lot in cells.left_out
    )
    long = replace(cells, columns=others, left_out=left_out).take(rows[order])
    long = long.adding(
        {
            "(column)": strings(list(annotators.values())).take(who[order]),
            CELL: labels.take(order),
        }
    )
    if cells.untyped and (bare := missing.is_bare_na(long.columns[CELL])).any():
        note = 'NA was read as no answer, as R writes it. If it is a label, write "NA" in quotes.'
        long = long.leaving_out(bare, missing.REASON).noting(note)
    found = {**roles, "annotator": ["(column)"], "label": [CELL]}
    fixed = ("annotator", "label", "mode", "agree", "time", "seconds", "status", "question")
    return Answers(format, long, found, fixed=(*fixed, "start", "end"))
