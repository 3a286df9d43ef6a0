"""A first look at some input, so that the user can correct the guesses before loading it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np
import pandas as pd

from cmpa_core.core.errors import InputError
from cmpa_core.corpus.label_choice import Guess
from cmpa_core.corpus.row_numbers import FILE
from cmpa_core.readers.containers.cells import Cells
from cmpa_core.readers.containers.records import Records
from cmpa_core.readers.formats.nested.entries import as_rows
from cmpa_core.readers.guessing.drafts import Clues, Draft, Opened
from cmpa_core.readers.guessing.files import open_tables, try_file
from cmpa_core.readers.guessing.tables import draft_of
from cmpa_core.readers.guessing.team import Team
from cmpa_core.readers.inputs import Sources
from cmpa_core.readers.questions import WhichQuestion
from cmpa_core.readers.reading import NEEDED
from cmpa_core.readers.recipe import ROLES, Recipe
from cmpa_core.readers.sources import NotRecognised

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
        lists: Whether its format says that each answer is a list.
        sample: Its first answers, as `LabelKind.recognise` takes them.
        guess: What those look like, if not plain classes. The api fills it in, from the kinds.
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
    lists: bool = False
    sample: pd.DataFrame = field(default_factory=pd.DataFrame)
    guess: Guess | None = None
    people: Sequence[str] = ()


def preview_of(sources: Sources, recipe: Recipe) -> Preview | None:
    """None where the first files hold no table of judgments, as with a kind's own formats.

    Raises:
        InputError: If a file that was named is damaged.
    """
    given = Clues(**vars(recipe))
    looked: list[Preview] = []
    team = Team(given, len(sources.files))
    for number, source in enumerate(sources.files[:_MOST_FILES]):
        try:
            if sources.kinds.format_of(source.uncompressed()):
                return None
            tables = open_tables(sources, source, given, None)
            team.offer(number, tables, source)
            for shown in _previews(sources, tables, source.name, given):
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


def _previews(
    sources: Sources, tables: Mapping[str, Opened], source: str, given: Clues
) -> Iterator[Preview]:
    titles = _rival_sheets(sources, tables, source, given)
    if titles:
        picked = given.question if given.question in titles else ""
        shown = _preview(tables[picked or titles[0]], replace(given, question=None))
        if shown:
            yield replace(shown, questions=titles, question=picked or "")
    yield from filter(None, (_preview(table, given) for table in tables.values()))


def _rival_sheets(
    sources: Sources, tables: Mapping[str, Opened], source: str, given: Clues
) -> Sequence[str]:
    if len(tables) > 1:
        with suppress(InputError):  # the error is reported when the file is loaded
            try:
                try_file(sources, tables, source, replace(given, question=None), None)
            except WhichQuestion as error:
                return error.questions if error.source == source else ()
    return ()


def _preview(opened: Opened, given: Clues) -> Preview | None:
    table = opened.table
    try:
        draft = draft_of(opened, given, None)
    except WhichQuestion as error:
        return Preview(table.source, "", _first_rows(table), questions=error.questions)
    if draft.holds != "judgments" and len(draft.cells.columns) < 3:
        return None
    return _shown(draft, table if isinstance(table, Cells) else draft.cells)


def _shown(draft: Draft, table: Cells) -> Preview:
    found = draft.found
    roles = {role: found[role][0] if len(found.get(role, ())) == 1 else "" for role in ROLES}
    cells = draft.cells if draft.exported else table
    leading = [roles[role] for role in NEEDED["judgments"] if draft.exported and roles[role]]
    return Preview(
        table.source,
        draft.format,
        _first_rows(replace(cells, columns=dict.fromkeys(leading) | {**cells.columns})),
        list(cells.columns),
        {
            role: header if header in cells.columns else ""
            for role, header in roles.items()
            if role not in draft.fixed
        },
        [role for role in NEEDED["judgments"] if not roles[role]],
        draft.questions,
        draft.question,
        draft.exported,
        draft.lists,
        _sample(draft, roles),
    )


def _sample(draft: Draft, roles: Mapping[str, str]) -> pd.DataFrame:
    if not all(roles[role] in draft.cells.columns for role in NEEDED["judgments"]):
        return pd.DataFrame()
    cells = draft.cells.take(np.arange(min(_ROWS_TO_GUESS, len(draft.cells.lines))))
    rows = pd.DataFrame({role: cells.text(roles[role]) for role in _GUESSED_FROM if roles[role]})
    ids = [role for role in ("document", "markable") if role in rows]
    return rows.assign(item=rows.groupby(ids, observed=True).ngroup())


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
