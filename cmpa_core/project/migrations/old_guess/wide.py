"""Which columns of a wide table are annotators, and which describe the item."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from cmpa_core.core.errors import InputError
from cmpa_core.corpus.row_numbers import ROW
from cmpa_core.project.migrations.old_guess.drafts import Clues, Draft, Found
from cmpa_core.project.migrations.old_guess.loose_names import named_like, unused
from cmpa_core.readers.containers.cells import Cells, strings
from cmpa_core.readers.containers.grids import unnamed
from cmpa_core.readers.formats.wide import MACE, WIDE, without_marks
from cmpa_core.readers.guessing.totals import total_lines
from cmpa_core.readers.headers import NOBODY, header_key, listed
from cmpa_core.readers.recipe import CELL, ROLES, SLOT, SourceRecipe
from cmpa_core.readers.sources import NotRecognised
from cmpa_core.readers.unfolding import without_totals

_ITEM_ROLES = ("document", "markable", "gold", "text")
_FIXED = tuple(role for role in ROLES if role not in _ITEM_ROLES)
_ABOUT_AN_ANSWER = re.compile(
    r"(?i)(^|[-_ ])(confidence|prob(ability)?|logprobs?|tokens|cost|latency|explanation|rationale)$"
)
_TELLING_CELLS = 3


def wide_draft(cells: Cells, found: Found, step: SourceRecipe, given: Clues) -> Draft:
    """Every column without a role is an annotator's."""
    if "bare_na" in given.repairs and "bare_na" not in step.repairs:
        step = replace(step, repairs=(*step.repairs, "bare_na"))
    roles = {role: headers for role, headers in found.items() if role in _ITEM_ROLES}
    free = unused(cells, found)
    answered = without_marks(cells, free, given.missing, step)
    guess_ids = "markable" not in given.columns
    if "markable" not in roles and guess_ids and free and _holds_ids(answered, free[0]):
        roles["markable"] = [free.pop(0)]
    roles.setdefault("markable", [ROW])
    annotators = _annotators(answered, free, given.is_label)
    if "results_beside_answers" in given.liberties:
        # Results would count as people. In a file of machines, they are wanted.
        people = [header for header in annotators if not named_like([header], "no person")]
        if len(people) > 1 and given.is_label is None:
            annotators = people
        for role, what in (("gold", "gold"), ("text", "text"), ("text", "thing")):
            named = named_like([header for header in free if header not in annotators], what)
            if len(named) == 1 and role not in {*roles, *given.columns}:
                roles[role] = named
    if not annotators:
        remedy = f"Its columns are {listed(list(cells.columns))}. Give each annotator a column."
        raise NotRecognised("It has no column of an annotator's labels.", remedy, cells.source)
    names = [*roles["markable"], *roles.get("text", ()), next(iter(cells.columns))]
    totals = total_lines(
        cells, [name for name in names if name != ROW], annotators, in_sentences=True
    )
    step = replace(
        step,
        format=WIDE.name,
        columns={"markable": roles["markable"][0]},
        annotator_columns=tuple(annotators),
        totals=totals,
    )
    table = WIDE.unfold(without_totals(cells, totals), step)
    found = {**roles, "annotator": [SLOT], "label": [CELL]}
    return replace(Draft.of(table, step), found=found, fixed=_FIXED)


def mace_draft(cells: Cells, step: SourceRecipe) -> Draft:
    """A table without header or ids, which leaves nothing to choose."""
    _refuse_heading(cells)
    step = replace(step, format=MACE.name)
    return replace(Draft.of(MACE.unfold(cells, step), step), fixed=ROLES)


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
