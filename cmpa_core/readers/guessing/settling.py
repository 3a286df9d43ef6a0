"""From a draft to a recipe that has been tried: one column for each role, or else an error."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from cmpa_core.core.errors import InputError
from cmpa_core.core.findings import Finding
from cmpa_core.readers.containers.cells import Cells
from cmpa_core.readers.guessing.drafts import Clues, Draft, Opened, Tried
from cmpa_core.readers.guessing.proposals import proposal
from cmpa_core.readers.guessing.tables import WIDE_HINT, draft_of
from cmpa_core.readers.headers import header_key, listed, matching
from cmpa_core.readers.inputs import Sources
from cmpa_core.readers.judgments import elapsed, unusable
from cmpa_core.readers.reading import NEEDED, lacking_roles, read_source
from cmpa_core.readers.recipe import Content, Recipe, SourceRecipe
from cmpa_core.readers.sources import NotRecognised

_AUTHORS_LAYOUT = {"markable": "mentionid", "annotator": "annotatorid", "label": "annotation"}
_AROUND = "(?:time|timestamp|date|datetime|at|on|utc|ts|task|annotation|work)*"
_HEADERS = {
    "start": re.compile(f"{_AROUND}(?:start|started|begin|began|accept|accepted){_AROUND}"),
    "end": re.compile(
        f"{_AROUND}(?:end|ended|stop|finish|finished|submit|submitted|completed|completion){_AROUND}"
    ),
}
_OLDEST = np.datetime64("1990-01-01")


def try_table(
    sources: Sources, opened: Opened | Draft, given: Clues, kind: Content | None
) -> Tried:
    """Settle a table's recipe, and read it. `kind` is what the user gave it as, if they said."""
    if kind == "annotators":
        chosen = {role: header for role, header in given.columns.items() if role == "annotator"}
        return try_step(sources, replace(opened.step, holds=kind, columns=chosen), given)
    if kind == "controls":
        draft = draft_of(opened, replace(given, gold_columns={}), "gold")
    else:
        draft = draft_of(opened, given, kind)
    step = replace(settled(draft, given), holds=kind or draft.holds)
    return try_step(sources, step, given, draft.findings)


def try_step(
    sources: Sources, step: SourceRecipe, given: Recipe, findings: tuple[Finding, ...] = ()
) -> Tried:
    """Read a file or sheet by this recipe."""
    return Tried((step,), (read_source(sources, step, given),), findings)


def settled(draft: Draft, given: Recipe) -> SourceRecipe:
    """The draft's recipe, if each role that it needs has its one column."""
    _refuse_gaps(draft, given)
    roles = draft.roles
    if draft.holds == "gold":
        draft = draft.without_totals([roles["markable"]], [roles.get("gold") or roles["label"]])
    blank = {role: "" for role, header in given.columns.items() if not header and role not in roles}
    step = replace(
        draft.step,
        holds=draft.holds,
        columns=roles | blank | ({"label": draft.answer_field} if draft.exported else {}),
        lists=draft.step.lists or (draft.lists and not given.label_type),
    )
    if draft.holds != "judgments":
        return step
    by_authors = all(header_key(roles[role]) == key for role, key in _AUTHORS_LAYOUT.items())
    return replace(
        step,
        question=draft.question,
        duration=_duration(draft, roles, given),
        no_gold="none" if by_authors else "",
    )


def _refuse_gaps(draft: Draft, given: Recipe) -> None:
    """Refuse a column that the user named and the table lacks, and a needed role without one."""
    cells, holds = draft.cells, draft.holds
    headers = list(cells.columns)
    seen = f"Its columns are {listed(headers)}."
    for role, header in given.columns.items() if holds == "judgments" else ():
        if header and role not in draft.fixed and not matching(headers, header):
            cause = f"It has no column {header!r} for the {role}."
            remedy = f"{seen} Choose one of them."
            if role == "gold":
                flags = Recipe(gold_columns={"label": header}).as_flags()
                remedy += f" For a file of gold, use: {flags}"
            raise NotRecognised(cause, remedy, cells.source)
    if not (lacking := lacking_roles(draft.found, holds)):
        return
    if not len(cells.lines):
        raise NotRecognised("It has no rows under its first.", seen, cells.source)
    # The kind of label is not known yet, and everyone understands "item".
    names = ", ".join(NEEDED[holds]).replace("markable", "item")
    remedy = f"{seen} Name the columns {names}, or say which is which."
    if {"annotator", "label"} <= {*lacking} and len(headers) > 2:
        remedy += WIDE_HINT
    remedy += proposal(cells, draft.found, holds)
    cause = f"It has no column for the {' or the '.join(lacking).replace('markable', 'item')}."
    raise NotRecognised(cause, remedy, cells.source)


def _duration(draft: Draft, roles: Mapping[str, str], given: Recipe) -> tuple[str, ...]:
    """The columns at which each judgment started and ended, where none has its seconds.

    Columns that were only guessed are passed over if they hold something else, such as the place
    of a span in its text or of a clip in its recording.
    """
    timed = "seconds" in roles or "seconds" in given.columns
    if timed or (draft.exported and "start" not in roles):
        return ()
    cells, chosen = draft.cells, bool(_HEADERS.keys() & roles.keys())
    start, end = (roles.get(role) or _likely_column(cells, roles, role) for role in _HEADERS)
    end = end or (roles.get("time") if chosen else None)
    if not start or not end:
        if chosen:
            remedy = "Name both, as in --column start=Began --column end=Ended."
            raise InputError("A duration needs a start and an end.", remedy, cells.source)
        return ()
    if dropped := [rows for _, rows in unusable(cells, roles, given.missing)]:
        cells = cells.where(~np.logical_or.reduce(dropped))
    try:
        seconds = elapsed(cells, start, end)
    except InputError:
        if chosen:
            raise
        return ()
    dated = (cells.times_and_order(start, "day first")[0] > _OLDEST).any()
    plausible = chosen or dated or cells.varies(start, within=[roles["markable"]])
    return (start, end) if plausible and (seconds > 0).any() else ()


def _likely_column(cells: Cells, roles: Mapping[str, str], role: str) -> str | None:
    taken = {header for each, header in roles.items() if each != "time"}
    fitting = (h for h in cells.columns if _HEADERS[role].fullmatch(header_key(h)))
    return next((header for header in fitting if header not in taken), None)
