"""A first look at some input, so that the user can correct the guesses before loading it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import cast

import numpy as np
import pandas as pd

from cmpa_core.api.questions import every_kind, owner_of
from cmpa_core.core.errors import InputError
from cmpa_core.corpus.label_choice import Guess, LabelChoice
from cmpa_core.corpus.question import guess_kind
from cmpa_core.corpus.row_numbers import FILE
from cmpa_core.kinds.anaphora.formats.chains import holds_chains
from cmpa_core.readers.cells import Cells
from cmpa_core.readers.compressed import uncompressed
from cmpa_core.readers.formats import Table, answers_in, is_xml, open_tables, read_table
from cmpa_core.readers.inputs import list_jobs
from cmpa_core.readers.nested.entries import as_rows
from cmpa_core.readers.sheets import read_sheets
from cmpa_core.readers.sources import NotRecognised, Source, Upload
from cmpa_core.readers.tables.answers import Answers
from cmpa_core.readers.tables.headers import ROLES
from cmpa_core.readers.tables.kinds import NEEDED
from cmpa_core.readers.tables.options import TableOptions, WhichQuestion
from cmpa_core.readers.tables.records import Records
from cmpa_core.readers.team import Team

ROWS = 5
_MOST_COLUMNS = 60
_MOST_CHARACTERS = 200
_MOST_FILES = 20
_ROWS_TO_GUESS = 100_000
_GUESSED_FROM = ("document", "markable", "annotator", "label")


@dataclass(frozen=True, eq=False)
class Preview:
    """The first table of judgments in some input.

    Attributes:
        rows: Its first rows; of an export, one answer a row once the question is known.
        headers: The columns that can be given a role.
        roles: The header guessed or chosen for each role that can be changed; "" for none.
        missing: The roles that it cannot be read without, and that have no one column yet.
        people: Where each file or sheet is one annotator's, their names.
        questions: Those to pick from, and `question` the one read; "" until one is picked.
        guess: What its labels look like, if not plain classes.
    """

    source: str
    format: str
    rows: pd.DataFrame
    headers: Sequence[str] = ()
    roles: Mapping[str, str] = field(default_factory=dict)
    missing: Sequence[str] = ()
    questions: Sequence[str] = ()
    question: str = ""
    exported: bool = False
    guess: Guess | None = None
    people: Sequence[str] = ()


def preview(inputs: Sequence[str | Path | Upload], choices: TableOptions) -> Preview | None:
    """None where the first files hold no table of judgments, as with MAS-XML and chains.

    Raises:
        InputError: If an input cannot be opened, or a file that was named is damaged.
    """
    looked: list[Preview] = []
    with ExitStack() as stack:
        jobs = list_jobs([(each, None) for each in inputs], stack)
        team = Team(choices, len(jobs))
        for number, job in enumerate(jobs[:_MOST_FILES]):
            source = replace(cast(Source, job.item), name=job.name)
            try:
                file = uncompressed(source)
                if is_xml(file) or holds_chains(file):
                    return None
                tables = open_tables(file, choices, None)
                team.offer(number, tables, job.around, found=job.found)
                for shown in _previews(tables, source.name, choices):
                    if not shown.missing and not team.holds(number):
                        return shown
                    if not shown.missing or not source.found or len(shown.headers) > 2:
                        looked.append(shown)
            except InputError as error:
                if not source.found and not isinstance(error, NotRecognised):
                    raise
    return _of_team(team, min(looked, key=lambda shown: bool(shown.missing), default=None))


def _of_team(team: Team, alone: Preview | None) -> Preview | None:
    """The first annotator's table, if each has their own; otherwise the table `alone`."""
    try:
        tables = list(team.settle().values())
    except WhichQuestion as error:
        rows = alone.rows if alone else pd.DataFrame()
        return Preview(alone.source if alone else "", "", rows, questions=error.questions)
    except InputError:  # it is reported when the files are loaded
        return alone
    if not tables:
        return alone
    first = tables[0]
    own = {name: each for name, each in first.cells.columns.items() if not name.startswith("(")}
    # The label is no longer open to guessing, but the user may still correct it.
    fixed = first.fixed if first.exported else ("annotator", "question")
    shown = _shown(replace(first, fixed=fixed), replace(first.cells, columns=own))
    people = dict.fromkeys(each.cells.columns[FILE][0].as_py() for each in tables)
    return replace(shown, people=list(people))


def _previews(tables: Mapping[str, Table], source: str, choices: TableOptions) -> Iterator[Preview]:
    titles = _rival_sheets(tables, source, choices)
    if titles:
        picked = choices.question if choices.question in titles else ""
        shown = _preview(tables[picked or titles[0]], replace(choices, question=None))
        if shown:
            yield replace(shown, questions=titles, question=picked or "")
    yield from filter(None, (_preview(table, choices) for table in tables.values()))


def _rival_sheets(tables: Mapping[str, Table], source: str, choices: TableOptions) -> Sequence[str]:
    if len(tables) > 1:
        with suppress(InputError):  # the error is reported when the file is loaded
            try:
                read_sheets(tables, source, replace(choices, question=None), None, read_table)
            except WhichQuestion as error:
                return error.questions if error.source == source else ()
    return ()


def _preview(table: Table, choices: TableOptions) -> Preview | None:
    try:
        answers = answers_in(table, choices, None)
    except WhichQuestion as error:
        opened = table.cells if isinstance(table, Answers) else table
        return Preview(opened.source, "", _first_rows(opened), questions=error.questions)
    if answers.kind != "judgments" and len(answers.cells.columns) < 3:
        return None
    return _shown(answers, table if isinstance(table, Cells) else answers.cells)


def _shown(answers: Answers, table: Cells) -> Preview:
    found = answers.found
    roles = {role: found[role][0] if len(found.get(role, ())) == 1 else "" for role in ROLES}
    cells = answers.cells if answers.exported else table
    leading = [roles[role] for role in NEEDED["judgments"] if answers.exported and roles[role]]
    return Preview(
        table.source,
        answers.format,
        _first_rows(replace(cells, columns=dict.fromkeys(leading) | {**cells.columns})),
        list(cells.columns),
        {
            role: header if header in cells.columns else ""
            for role, header in roles.items()
            if role not in answers.fixed
        },
        [role for role in NEEDED["judgments"] if not roles[role]],
        answers.questions,
        answers.question,
        answers.exported,
        _guess(answers, roles),
    )


def _guess(answers: Answers, roles: Mapping[str, str]) -> Guess | None:
    if answers.ticks:
        return Guess(LabelChoice("multi"), "The export holds a question with checkboxes.")
    if not all(roles[role] in answers.cells.columns for role in NEEDED["judgments"]):
        return None
    cells = answers.cells.take(np.arange(min(_ROWS_TO_GUESS, len(answers.cells.lines))))
    rows = pd.DataFrame({role: cells.text(roles[role]) for role in _GUESSED_FROM if roles[role]})
    if rows.empty or owner_of(pd.Categorical(rows["label"])):
        return None
    ids = [role for role in ("document", "markable") if role in rows]
    return guess_kind(rows.assign(item=rows.groupby(ids, observed=True).ngroup()), every_kind())


def _first_rows(table: Cells | Records) -> pd.DataFrame:
    if isinstance(table, Records):
        table = as_rows(table, companion=False)
        table = replace(table, objects=table.objects[:ROWS], lines=table.lines[:ROWS]).cells()
    top = table.take(np.arange(min(ROWS, len(table.lines))))
    return pd.DataFrame(
        {
            header: [cell[:_MOST_CHARACTERS] for cell in column.to_pylist()]
            for header, column in islice(top.columns.items(), _MOST_COLUMNS)
        }
    )
