"""Readings of tables with one answer a row: plain ones, people's own files, and exports."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from cmpa_core.core.findings import Finding
from cmpa_core.corpus.row_numbers import FILE, ROW, TEXT_IDS
from cmpa_core.readers.formats.export import SHOWN, header_for
from cmpa_core.readers.formats.label_studio import LABEL_STUDIO_TABLE
from cmpa_core.readers.formats.nested.answers import NESTED_JSON, OUTER_KEY
from cmpa_core.readers.formats.nested.holders import KEY
from cmpa_core.readers.formats.nested.mappings import NAMELESS_JSON
from cmpa_core.readers.guessing.columns import Column, Profile, agreement, count, joint, varying
from cmpa_core.readers.guessing.names import AGAINST, EXACT, LOOSE, is_named, priors
from cmpa_core.readers.guessing.roles import Roles, Search, prior_of, rank_roles
from cmpa_core.readers.guessing.stacks import ORIGINS, SHEET, Proposal, Stack
from cmpa_core.readers.guessing.steps import FLOOR, details_of, long_steps, said_by, search_by
from cmpa_core.readers.headers import header_key, listed, matching
from cmpa_core.readers.recipe import Recipe

_DOUBT = {NESTED_JSON: 1, NAMELESS_JSON: 2}
_LABEL_STUDIOS = ("annotationid", "leadtime", "updatedat", "agreement")
_ENOUGH = 10  # answers that come again in another file, before their differing means anything


def propose_long(stack: Stack, given: Recipe) -> list[Proposal]:
    """The readings in which each row is one person's answer to one item."""
    export, cells = stack.members[0].export, stack.cells
    details = details_of(stack.profile, given, export)
    made = {level: stack.profile[level] for level in stack.origins}
    down = [h for h in cells.columns if not export and _is_given_once(stack.profile, h)]
    made |= {header: stack.profile[header].filled_down() for header in down}
    profile = Profile(cells, made)
    profile.headers = stack.profile.headers
    if (search := search_by(profile, given, details)) is None:
        return []
    search = _of_export(stack, search) if export else search
    if not export and any(matching(stack.origins.get(SHEET, ()), name) for name in given.questions):
        search = replace(search, question=SHEET)
    own_files = given.annotator_from_file or given.earlier.get("annotator") == FILE
    level = next(iter(stack.origins))
    people = dict.fromkeys(stack.origins, AGAINST)
    has_ids = any(priors(header)["markable"] > LOOSE for header in cells.columns)
    items = dict.fromkeys(stack.origins, AGAINST if has_ids or len(stack.members) < 2 else 0.5)
    if stack.members[0].step.format == LABEL_STUDIO_TABLE.name and not export:
        items[str(header_for(cells, "id"))] = EXACT
    apart = (*stack.origins, *filter(None, map(details.get, ("mode", "agree"))))
    search = replace(
        search, people=people | {**search.people}, items=items | {**search.items}, apart=apart
    )
    is_own = search.item == (ROW,) or (given.annotator_from_file and _has_one_each(stack, search))
    signed = [] if is_own else rank_roles(profile, search)
    if given.layout == "long" and signed and not own_files:
        by_file = []
    else:
        by_file = _by_file(stack, search, given) if _may_be_own(stack, search, given) else []
    if own_files and by_file and not (signed and by_file[0].repeats > signed[0].repeats + 0.25):
        signed = []
    elif by_file and signed and _is_one_account(stack):
        signed, by_file = ([], by_file) if by_file[0].overlap > 0.05 else (signed, [])
    if by_file and by_file[0].overlap:  # tables on the same items rarely each hold a whole crowd
        signed = [each._replace(score=each.score - EXACT * (each.names[1] < 1)) for each in signed]
    readings = [
        *(each for roles in signed for each in _across_files(stack, profile, roles, search)),
        *by_file,
    ]
    proposals = []
    for roles in readings:
        is_own = roles.annotator in ORIGINS
        if roles.item[0] in ORIGINS and roles.names[1] < LOOSE:  # a file an item is rare
            roles = roles._replace(score=roles.score - EXACT)

        pinned = bool(search.item and search.annotator and not _is_doubtful(stack, roles, given))
        stands = _stands(roles, given) or pinned or (is_own and own_files)
        if is_own and not own_files:
            stands = roles.overlap > 0.05 and roles.score >= FLOOR
        if _is_doubtful(stack, roles, given):
            stands = False
        if stack.members[0].either_way:
            stands = True
        filled = [h for h in down if h in (*roles.item, roles.annotator, *search.within)]
        proposals.append(
            Proposal(
                roles.score - 4 * (is_own and len(stack.origins[level]) < 2 and not own_files),
                said_by(roles, "long", given, export),
                partial(long_steps, stack, profile, roles, details, given, filled),
                stands,
                _DOUBT.get(export.format, 0) if export else int(min(roles.names) < 1),
                is_own,
                _findings(stack, profile, roles),
            )
        )
    return proposals


def _stands(roles: Roles, given: Recipe) -> bool:
    """Whether the names, the user or the data say enough for this reading, if it has no rival."""
    item, annotator = roles.names
    if min(item, annotator) >= EXACT - 0.5 and (item >= EXACT or roles.overlap):
        return roles.repeats < 0.3 or item >= EXACT
    sound = roles.repeats < 0.3 and roles.overlap > 0.05
    return sound and (roles.score >= FLOOR or min(item, annotator) >= 1.25)


def _is_doubtful(stack: Stack, roles: Roles, given: Recipe) -> bool:
    """Whether the keys of nested JSON that would be annotators look like questions."""
    is_key = roles.annotator == KEY and not given.columns.get("annotator")
    return is_key and stack.profile[KEY].holds("criterion")


def _is_given_once(profile: Profile, header: str) -> bool:
    """Whether an id stands only in the first row of its group, as under a merged cell."""
    column = profile[header]
    if not 1 < column.filled <= 2 / 3 * profile.rows or column.codes[0] < 0:
        return False
    is_id = max(priors(header)["markable"], priors(header)["annotator"]) >= 0
    gaps = np.diff(np.flatnonzero(column.codes >= 0))
    return is_id and column.distinct >= 0.9 * column.filled and bool((gaps > 1).mean() > 0.5)


def _of_export(stack: Stack, search: Search) -> Search:
    """The format has settled the label, and the item and the annotator if it could."""
    first = stack.members[0]
    found = (
        {role: headers[0] for role, headers in first.export.found.items()} if first.export else {}
    )
    search = replace(search, answers=(found["label"],), picked=(), question="")
    if first.either_way:
        keys = {level: _key_priors(stack.profile[level]) for level in (OUTER_KEY, KEY)}
        items, people = ({level: it[n] for level, it in keys.items()} for n in (0, 1))
        items, people = items | {**search.items}, people | {**search.people}
        return replace(search, free=[*keys], extends=False, items=items, people=people)
    search = replace(search, annotator=search.annotator or found.get("annotator", ""))
    if search.item or "markable" not in found:
        return search
    # The item may still need a further column, so it is the only candidate rather than settled.
    items = dict.fromkeys(search.free, AGAINST) | dict.fromkeys(ORIGINS, AGAINST)
    return replace(search, items=items | {found["markable"]: EXACT})


def _key_priors(keys: Column) -> tuple[float, float]:
    """How far the keys of nameless JSON speak for their being items, and annotators."""
    if keys.holds("person"):
        return AGAINST, EXACT
    if keys.holds("item") or keys.holds("prose"):
        return EXACT, -2.5
    return (1.0, 0.0) if keys.is_numeric else (0.0, 1.0)


def _is_one_account(stack: Stack) -> bool:
    """Whether these are Label Studio's exports of one user id, as each person's own copy has."""
    first = stack.members[0]
    if not first.step.format.startswith("label_studio") or len(stack.members) < 2:
        return False
    who, when = (
        ("completed_by", "created_at")
        if "completed_by" in stack.cells.columns
        else ("annotator", "created_at")
    )
    if not {who, when} <= stack.cells.columns.keys():
        return False
    people, times = stack.profile[who], stack.profile[when]
    # Two exports of one person's work have the same times too.
    again = count(joint(times.codes, stack.table)) - times.distinct
    is_own = 2 * again < min(count(joint(times.codes[stack.table == n])) for n in (0, 1))
    return (
        not varying(stack.table, people.codes)[0]
        and people.distinct < len(stack.members)
        and is_own
    )


def _has_one_each(stack: Stack, search: Search) -> bool:
    """Whether no column tells a table's annotators apart."""
    named = (
        [search.annotator]
        if search.annotator
        else [h for h in stack.cells.columns if priors(h)["annotator"] > LOOSE]
    )
    return not any(varying(stack.table, stack.profile[header].codes)[0] for header in named)


def _may_be_own(stack: Stack, search: Search, given: Recipe) -> bool:
    earlier = given.earlier.get("annotator")
    if given.annotator_from_file or (earlier == FILE and _has_one_each(stack, search)):
        return True
    if given.columns.get("annotator"):
        return False
    if _is_one_account(stack):
        return earlier in (None, FILE)
    named = [h for h in stack.cells.columns if priors(h)["annotator"] >= EXACT]
    return not stack.members[0].export and not any(
        all(h in own for own in stack.own) for h in named
    )


def _by_file(stack: Stack, search: Search, given: Recipe) -> list[Roles]:
    """The readings in which each table is one annotator's. Items go by id, by text or by row."""
    base, export = stack.profile, stack.members[0].export
    own = [h for h in search.free if h not in ORIGINS and priors(h)["annotator"] < EXACT]
    if stack.members[0].step.format == LABEL_STUDIO_TABLE.name and not export:
        own = [header for header in own if header_key(header) not in _LABEL_STUDIOS]
    texts = [h for h in ([SHOWN] if export else own) if h in base.headers and is_text(base, h)]
    made: dict[str, Column] = {level: base[level] for level in stack.origins}
    made |= {header: _in_turn(base[header], stack.table) for header in texts}
    items = {**search.items, **dict.fromkeys(ORIGINS, AGAINST), **dict.fromkeys(texts, 1.25)}
    unnamed = [
        h
        for h in own
        if h not in texts and priors(h)["markable"] == 0 and _tells_rows_apart(stack, h)
    ]
    items = dict.fromkeys(unnamed, 1.0) | items
    ids = [h for h in own if h not in texts and items.get(h, prior_of(base, h, "markable")) >= 1]
    if given.earlier.get("markable") == TEXT_IDS and texts:
        items |= dict.fromkeys(ids, AGAINST) | {texts[0]: EXACT}
    elif not given.earlier:
        items |= {header: AGAINST for header in ids if texts and _belies(base, texts[0], header)}
    if (
        (len({*stack.sizes}) == 1 or stack.first_line or search.item == (ROW,))
        and not ids
        and not texts
    ):
        made[ROW], items[ROW] = stack.row_numbers(), 0.0
    elif search.item == (ROW,):
        made[ROW] = stack.row_numbers()
    if ids or texts:
        items = dict.fromkeys((h for h in own if h not in (*ids, *texts)), AGAINST) | items
    people = {level: LOOSE - 0.5 * (level != FILE) for level in stack.origins}
    people = dict.fromkeys([*own, ROW], AGAINST) | people
    free = [*own, *made.keys() - {*own}]
    question = search.question
    if question is None and {FILE, SHEET} <= stack.origins.keys() and _are_questions(stack):
        question = SHEET
    if question == SHEET:
        people[SHEET] = AGAINST
    own_search = replace(
        search, free=free, items=items, people=people, annotator="", question=question, apart=()
    )
    readings = rank_roles(Profile(stack.cells, made), own_search)
    return [each for each in readings if each.annotator == readings[0].annotator]


def _tells_rows_apart(stack: Stack, header: str) -> bool:
    column = stack.profile[header]
    is_distinct = count(joint(column.codes, stack.table)) > 0.95 * len(stack.table)
    return is_distinct and column.distinct > 3 and not column.is_fractional


def _are_questions(stack: Stack) -> bool:
    """Whether each workbook has sheets with the same first column, which then are no batches."""
    first = stack.profile[next(iter(stack.cells.columns))].codes
    files = stack.profile[FILE].codes
    return 4 * (len(first) - count(joint(first, files))) > len(first)


def is_text(profile: Profile, header: str) -> bool:
    """Whether a column holds what people were shown."""
    column = profile[header]
    is_shown = (
        header == SHOWN
        or is_named(header, "text")
        or (column.holds("prose") and not column.may_be_labels)
    )
    is_shown = is_shown or (
        column.holds("prose") and priors(header)["label"] == 0 and column.filled < 12
    )
    return is_shown and 2 * column.filled > profile.rows and not is_named(header, "aside")


def _in_turn(texts: Column, table: np.ndarray) -> Column:
    """A text that comes again in one table is another item."""
    turn = pd.Series(texts.codes).groupby([table, texts.codes]).cumcount().to_numpy()
    codes = np.where(texts.codes < 0, -1, joint(texts.codes, turn))
    values = np.zeros(count(codes), int)
    values[codes[codes >= 0]] = texts.codes[codes >= 0]
    return Column(codes, texts.values.take(values))


def _belies(profile: Profile, text: str, ids: str) -> bool:
    """Whether the texts show that each table has ids of its own."""
    one, other = joint(profile[ids].codes), joint(profile[text].codes)
    (clashing, shared), (moved, _) = varying(one, other), varying(other, one)
    return moved > 0 and (clashing > 0.1 * shared or shared <= 0.1 * moved)


def _across_files(stack: Stack, profile: Profile, roles: Roles, search: Search) -> list[Roles]:
    """The reading, and its rivals where the same people answer an item otherwise in another table.

    Then the tables are questions, or number their items afresh, or one corrects the other.
    """
    level = SHEET if len({*stack.origins.get(SHEET, ())}) > 1 else FILE
    if (
        len(stack.members) < 2
        or roles.question
        or {*roles.item} & {*ORIGINS}
        or stack.members[0].export
    ):
        return [roles]
    if search.question == "" or search.item:
        return [roles]
    rows, labels = roles.rows, roles.answers[0].codes
    pairs = profile.joint(rows, (*search.within, *roles.item, roles.annotator))
    _, once = np.unique(joint(pairs, stack.table[rows]), return_index=True)
    differing, compared = varying(pairs[once], labels[once])
    if not differing or (level == FILE and (compared < _ENOUGH or 5 * differing < compared)):
        return [roles]
    items = profile.joint(rows, (*search.within, *roles.item))
    texts = [h for h in stack.cells.columns if h not in roles.item and is_text(profile, h)]
    if any(2 * varying(items, profile[h].codes[rows])[0] > count(items) for h in texts):
        return [roles._replace(item=(level, *roles.item))]
    asked = roles._replace(question=level)
    if level == SHEET or agreement(stack.table[rows], labels).alpha > 0.2:
        return [asked]
    return [
        asked._replace(score=roles.score + 0.5),
        roles._replace(item=(level, *roles.item)),
        roles,
    ]


def _findings(stack: Stack, profile: Profile, roles: Roles) -> list[Finding]:
    findings, item = [], roles.item[0]
    by_text = item in stack.cells.columns and is_text(profile, item)
    if roles.annotator not in ORIGINS:
        if len(roles.item) > 1:
            note = f"An item is one combination of {listed(roles.item)}."
            findings.append(Finding("items_by_columns", note))
        elif by_text and priors(item)["markable"] < EXACT and not stack.members[0].export:
            note = f"Items were told apart by {item!r}, as they have no ids."
            findings.append(Finding("items_by_text", note))
        return findings
    people = listed(list(dict.fromkeys(stack.origins[roles.annotator])))
    findings = [
        Finding(
            "named_after_files", f"Each annotator was named after their file or sheet: {people}."
        )
    ]
    if item == ROW:
        note = "Items were matched by their row alone, since the tables share no ids or texts."
        return [
            *findings,
            Finding("matched_by_row", note, remedy="That is wrong if anyone sorted their rows."),
        ]
    if by_text and any(prior_of(profile, h, "markable") >= LOOSE for h in stack.cells.columns):
        note = "Items were matched by their text, since the tables give them different ids."
        return [*findings, Finding("ids_differ", note)]
    if by_text:
        return [*findings, Finding("matched_by_text", "Items were matched by their text.")]
    return [*findings, Finding("matched_by_id", f"Items were matched by {item!r}.")]
