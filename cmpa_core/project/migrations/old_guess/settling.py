"""From a draft to a recipe that has been tried: one column for each role, or else an error."""

from dataclasses import replace

from cmpa_core.core.findings import Finding
from cmpa_core.project.migrations.old_guess.drafts import Clues, Draft, Opened, Tried
from cmpa_core.project.migrations.old_guess.tables import draft_of
from cmpa_core.readers.guessing.durations import duration_columns
from cmpa_core.readers.headers import header_key, matching
from cmpa_core.readers.inputs import Sources
from cmpa_core.readers.reading import lacking_roles, read_source
from cmpa_core.readers.recipe import Content, Recipe, SourceRecipe
from cmpa_core.readers.sources import NotRecognised

_AUTHORS_LAYOUT = {"markable": "mentionid", "annotator": "annotatorid", "label": "annotation"}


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
        duration=duration_columns(draft.cells, roles, given)
        if "start" in roles or not draft.exported
        else (),
        no_gold="none" if by_authors else "",
    )


def _refuse_gaps(draft: Draft, given: Recipe) -> None:
    """Refuse a column that the user named and the table lacks, and a needed role without one."""
    cells, holds = draft.cells, draft.holds
    for role, header in given.columns.items() if holds == "judgments" else ():
        if header and role not in draft.fixed and not matching(list(cells.columns), header):
            raise NotRecognised(f"It has no column {header!r} for the {role}.", "", cells.source)
    if lacking := lacking_roles(draft.found, holds):
        cause = f"It has no column for the {' or the '.join(lacking).replace('markable', 'item')}."
        empty = "It has no rows under its first."
        raise NotRecognised(cause if len(cells.lines) else empty, "", cells.source)
