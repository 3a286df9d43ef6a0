"""Tables that may each hold one person's answers: which column has them, and whose they are."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd
import pyarrow as pa

from cmpa_core.project.migrations.old_guess.drafts import Clues, Draft, Opened
from cmpa_core.project.migrations.old_guess.gold import holds_classes
from cmpa_core.project.migrations.old_guess.loose_names import ASIDE, named_like, unused
from cmpa_core.project.migrations.old_guess.tables import draft_of, is_named_gold
from cmpa_core.readers.containers.cells import Cells
from cmpa_core.readers.containers.records import Records
from cmpa_core.readers.formats.export import header_for
from cmpa_core.readers.formats.label_studio import LABEL_STUDIO_TABLE, flat_records
from cmpa_core.readers.formats.long import PLAIN
from cmpa_core.readers.headers import header_key, matching
from cmpa_core.readers.questions import which_question
from cmpa_core.readers.recipe import Recipe
from cmpa_core.readers.sources import NotRecognised

FLAT = "Label Studio table, before its question is known"
_FLAT_ROLES = {"markable": "id", "annotator": "annotator", "time": "created_at"}
_FLAT_OWN = ("annotation_id", "lead_time", "updated_at", "agreement")
_LONGEST_LABEL = 60
_DERIVED = re.compile(
    r"(?i)((data(set)?|labels?|annotations?|results?|votes?)[\W_]*)?"
    r"(all|final|merged|combined|consensus|majority|adjudicat(ed|ion)|curated|agreed|summary"
    r"|template|predictions?)([\W_]*(data(set)?|labels?|annotations?|results?|votes?))?"
)


@dataclass(frozen=True, eq=False)
class Member:
    """One table that does not tell several annotators apart.

    Attributes:
        key: The number of its file among the inputs, and its sheet's title.
        names: What it could be called after: its sheet, its file, its folder and its zip.
        found: Whether it lay in a folder, zip or workbook, and was not named by the user.
        account: The one user id of a Label Studio export.
    """

    key: tuple[int, str]
    draft: Draft
    names: tuple[str, ...]
    found: bool
    account: str = ""

    @property
    def cells(self) -> Cells:
        return self.draft.cells

    @property
    def is_derived(self) -> bool:
        """Whether it seems to hold results, which would count as one more person who agrees."""
        scored = any("probability" in header_key(header) for header in self.cells.columns)
        return self.found and (scored or bool(_DERIVED.fullmatch(self.names[0])))


def first_reading(opened: Opened | Draft, given: Clues) -> Draft:
    """A table's answers, as far as they are clear without the other tables."""
    if isinstance(opened, Draft):
        return opened
    table, step = opened
    if isinstance(table, Records) and (flat := flat_records(table)) is not table:
        table = flat.cells()
    if isinstance(table, Cells) and LABEL_STUDIO_TABLE.recognises(table):
        roles = {role: header_for(table, name) for role, name in _FLAT_ROLES.items()}
        found = {role: [header] for role, header in roles.items() if header}
        if chosen := matching([*table.columns], given.columns.get("markable", "")):
            found["markable"] = chosen
        # All of the platform's own columns get a role, so that none is taken for an answer.
        own = [header for name in _FLAT_OWN if (header := header_for(table, name))]
        return Draft(FLAT, table, found | {"seconds": own}, step=step)
    try:
        draft = draft_of(opened, given, None)
    except NotRecognised:  # the question may be one of a plain table's columns
        draft = draft_of(opened, replace(given, question=None), None)
        if draft.format != PLAIN or "annotator" in draft.found:
            raise
    return draft.without_header() if draft.format == PLAIN and not draft.found else draft


def sole_account(draft: Draft) -> str:
    """The user id, if this is an export of Label Studio that has only one."""
    if not draft.format.startswith("Label Studio") or "annotator" not in draft.found:
        return ""
    people = draft.cells.text(draft.found["annotator"][0]).categories.drop("", errors="ignore")
    return str(people[0]) if len(people) == 1 else ""


def is_unsigned(draft: Draft) -> bool:
    """Whether it is a plain table without a column of annotators, and not named as gold."""
    plain = draft.format == PLAIN and not is_named_gold(draft.cells.source)
    return plain and "annotator" not in draft.found and len(draft.cells.lines) > 0


def names_of(members: Sequence[Member], items: Sequence[set[str]]) -> list[str]:
    """An annotator's name for each table, given the items that each has answers to.

    It is the sheet's or file's name. Where that would have someone answer an item twice, as with
    `ann/labels.csv` and `bob/labels.csv`, it is the name of the workbook, folder or zip around it.
    """
    levels = [list(level) for level in zip(*(each.names for each in members), strict=True)]
    for names in levels:
        answered: dict[str, list[set[str]]] = defaultdict(list)
        for name, own in zip(names, items, strict=True):
            answered[name].append(own)
        once = all(sum(map(len, lots)) == len(set().union(*lots)) for lots in answered.values())
        if once and all(names) and (len(answered) > 1 or len(members) == 1):
            return names
    fullest = max((names for names in levels if all(names)), key=lambda names: len({*names}))
    return fullest if len({*fullest}) > 1 else [each.cells.source for each in members]


def possible_labels(member: Member, given: Recipe) -> list[str]:
    """The columns that may hold the answers. If the user said which, that one or none."""
    cells, found = member.cells, member.draft.found
    if member.draft.exported:
        return found["label"]
    if wanted := given.columns.get("label") or "".join(given.questions):
        return matching([*cells.columns], wanted)[:1]
    if earlier := matching([*cells.columns], given.earlier_team.get("label", "")):
        return earlier[:1]
    free = unused(cells, found)
    about = [header for what in ("id", "text", "thing") for header in named_like(free, what)]
    free = [header for header in free if header not in about and not ASIDE.search(header)]
    named = [*found.get("label", ()), *named_like(free, "label")]
    short = [
        h
        for h in named
        if cells.text(h).categories.str.len().to_series().median() <= _LONGEST_LABEL
    ]
    others = [h for h in free if h not in named and holds_classes(cells, h)]
    return short + [
        h for h in others if len(cells.values(h)) < len(cells.lines) or len(cells.lines) < 3
    ]


def choose_labels(
    members: Sequence[Member], possible: Sequence[Sequence[str]], ids: Sequence[pa.Array]
) -> list[str]:
    """One of each table's `possible` columns; "" for a table that has none of the others'.

    A column that describes the item is the same in all tables, whereas the answers differ.

    Raises:
        WhichQuestion: If several columns could hold the answers.
    """
    keyed = [{header_key(header): header for header in own} for own in possible]
    keys = list(dict.fromkeys(key for own in keyed for key in own))
    shared = [key for key in keys if 2 * sum(key in own for own in keyed) > len(keyed)]
    differing = [key for key in shared if _differs(members, [own.get(key) for own in keyed], ids)]
    # As with label_ann and label_bob.
    private = [[own[key] for key in own if key not in shared] for own in keyed]
    if not differing and all(len(own) == 1 for own in private):
        return [own[0] for own in private]
    spelled = {key: header for own in reversed(keyed) for key, header in own.items()}
    headers = [spelled[key] for key in differing or shared]
    strict = [h for h in headers if any(h in m.draft.found.get("label", ()) for m in members)]
    named = strict or named_like(headers, "label")
    if len(named) == 1 and (strict or len(headers) == 1 or not differing):
        headers = named
    if len(headers) > 1:
        raise which_question(headers, None)
    key = header_key(headers[0]) if headers else ""
    return [
        own.get(key) or next(iter(named_like(rest, "label") if key else ()), "")
        for own, rest in zip(keyed, private, strict=True)
    ]


def _differs(
    members: Sequence[Member], headers: Sequence[str | None], ids: Sequence[pa.Array]
) -> bool:
    rows = pd.concat(
        pd.DataFrame({"id": own.to_pandas(), "cell": member.cells.text(header).astype("str")})
        for member, header, own in zip(members, headers, ids, strict=True)
        if header
    )
    rows = rows[(rows["id"] != "") & (rows["cell"] != "")]
    return bool(rows.drop_duplicates().duplicated("id").any())
