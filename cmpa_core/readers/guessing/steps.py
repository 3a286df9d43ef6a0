"""Between what the user says, the scorer's roles, and the recipe of each table."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

import numpy as np
import pyarrow.compute as pc

from cmpa_core.core.errors import InputError
from cmpa_core.corpus.row_numbers import FILE, ROW, TEXT_IDS
from cmpa_core.readers.containers.cells import Cells
from cmpa_core.readers.formats.export import SHOWN
from cmpa_core.readers.formats.long import LongTable
from cmpa_core.readers.formats.options import OPTIONS, POSITIONS
from cmpa_core.readers.guessing.answers import UNNAMED, Answer
from cmpa_core.readers.guessing.columns import Profile, varying
from cmpa_core.readers.guessing.durations import duration_columns
from cmpa_core.readers.guessing.names import EXACT, is_named, priors
from cmpa_core.readers.guessing.roles import Roles, Search
from cmpa_core.readers.guessing.stacks import ORIGINS, Member, Stack
from cmpa_core.readers.guessing.totals import total_lines
from cmpa_core.readers.headers import candidates, header_key, matching
from cmpa_core.readers.judgments import MODES
from cmpa_core.readers.recipe import OF_FILE, ROLES, SLOT, Layout, Recipe, SourceRecipe
from cmpa_core.readers.unfolding import unwrapped

FLOOR = 4.0
"""The score that a reading needs if its names do not vouch for it."""

_MAIN = ("markable", "annotator", "label", "question")
_RARER = 10  # times, than a name like it, before a question's name is taken for a typo
_AS_BEFORE = 2 * EXACT
_AUTHORS_LAYOUT = {"markable": "mentionid", "annotator": "annotatorid", "label": "annotation"}


def details_of(profile: Profile, given: Recipe, export: LongTable | None = None) -> dict[str, str]:
    """The columns of the lesser roles: those that the user chose, and those named so that fit."""
    found = export.found if export else candidates(list(profile.cells.columns), given.columns)
    details = {role: headers[0] for role, headers in found.items() if role not in _MAIN}
    if export:
        return details
    guessed = {role: header for role, header in details.items() if role not in given.columns}
    if "mode" in guessed and not any(each in MODES for each in profile[guessed["mode"]].glance):
        del details["mode"]
    if "agree" in guessed and "mode" not in details:
        del details["agree"]
    if "time" in guessed and profile.cells.holds_durations(guessed["time"]):
        details.setdefault("seconds", details.pop("time"))
    timed = [h for h in profile.cells.columns if is_named(h, "seconds") and profile[h].is_numeric]
    if len(timed) == 1 and "seconds" not in given.columns and timed[0] not in details.values():
        details.setdefault("seconds", timed[0])
    for role in ("time", "seconds"):
        if role in details and role not in given.columns:
            top = profile.cells.where(profile.cells.filled(details[role])).top(200)
            if 2 * top.faults(details[role], role).sum() > len(top.lines):
                del details[role]
    return details


def search_by(profile: Profile, given: Recipe, details: Mapping[str, str]) -> Search | None:
    """The search that the user's choices leave; None if they name a column that is not there."""
    said: dict[str, tuple[str, ...]] = {}
    for role in _MAIN:
        if name := given.columns.get(role):
            if not (headers := columns_named(profile.headers, name)) and role != "label":
                return None
            said[role] = headers or ("",)
    before = {r: columns_named(profile.headers, given.earlier.get(r, "")) for r in _MAIN}
    if len(before["markable"]) > 1:
        said.setdefault("markable", before["markable"])
    if given.columns.get("markable") == "":
        said["markable"] = (ROW,)
    lesser = {header for role, header in details.items() if role not in ("text", "document")}
    lesser |= {
        details[role]
        for role in ("text", "document")
        if given.columns.get(role) and role in details
    }
    answers = said.get("label") or tuple(
        h for a in given.answers for h in matching(profile.headers, a)
    )
    if given.earlier_questions == ("",) and not given.questions:
        answers = answers or before["label"]
    item = said.get("markable", ())
    usual = ({h: _AS_BEFORE for h in before[role] if h not in ORIGINS} for role in _MAIN[:3])
    items, people, labels = usual
    return Search(
        [header for header in profile.headers if header not in lesser],
        items,
        people,
        labels,
        item=item,
        annotator="".join(said.get("annotator", ())),
        question=said["question"][0] if "question" in said else given.columns.get("question"),
        answers=answers,
        picked=given.questions,
        within=(details["document"],) if "document" in details else (),
    )


def columns_named(headers: Sequence[str], name: str) -> tuple[str, ...]:
    """The column that the user means, or the several that they joined by "+"; else none."""
    if found := [name] if name in headers else matching([h for h in headers if h[:1] != "("], name):
        return (found[0],) if name else ()
    parts = [FILE if part == OF_FILE else part for part in name.split("+")]
    each = [[part] if part in headers else matching(headers, part) for part in parts]
    return tuple(one[0] for one in each) if all(each) and parts != [name] else ()


def said_by(
    roles: Roles, layout: Layout, given: Recipe, export: LongTable | None = None
) -> dict[str, Any]:
    """The choices that give this reading."""
    columns = {"markable": "+".join(roles.item).replace(ROW, ""), "annotator": roles.annotator}
    columns = {role: name for role, name in columns.items() if name != SLOT}
    said: dict[str, Any] = {} if export else {"layout": layout}
    if roles.annotator in ORIGINS or roles.annotator == ROW:
        del columns["annotator"]
    if roles.annotator in ORIGINS:
        said = {"annotator_from_file": True}
    if roles.question:
        columns["question"] = roles.question
    first, *others = roles.answers
    if not export and not given.questions and not first.name.startswith("("):
        if not others and not first.options and layout == "long":
            columns["label"] = first.name
        elif roles.question:
            said["answers"] = tuple(each.name for each in roles.answers)
        else:
            said["question"] = tuple(each.name for each in roles.answers)
    return said | {"columns": {**given.columns, **columns}}


def long_steps(
    stack: Stack,
    profile: Profile,
    roles: Roles,
    details: Mapping[str, str],
    given: Recipe,
    down: Sequence[str],
) -> list[SourceRecipe]:
    """The recipe of each table and question. A table without the reading's columns has none."""
    details = (
        with_shown(profile, roles, details, given) if not stack.members[0].export else dict(details)
    )
    if details.get("document") in roles.item:
        del details["document"]
    steps = []
    for place, (member, own) in enumerate(zip(stack.members, stack.own, strict=True)):
        needed = (h for h in (*roles.item, roles.annotator) if h not in (*ORIGINS, ROW))
        if not all(header in own for header in needed):
            continue
        step = with_item(member.step, stack, place, roles, profile, given)
        columns = {**step.columns, **{r: own[h] for r, h in details.items() if h in own}}
        if roles.annotator in ORIGINS:
            name = stack.origins[roles.annotator][place]
            if member.signature and not all(each.signature for each in stack.members):
                name = member.cells.columns[member.signature][0].as_py().strip() or name
            step, columns["annotator"] = replace(step, annotator=name), FILE
        else:
            columns["annotator"] = own[roles.annotator]
        step = replace(step, columns=columns, fill_down=tuple(own[h] for h in down if h in own))
        if member.export:
            steps.append(export_step(step, member.export, given))
            continue
        for each in question_steps(
            step,
            member.cells,
            roles,
            own,
            given,
            stack.origins.get(roles.question, [""] * (place + 1))[place],
        ):
            if roles.annotator not in ORIGINS or any(
                member.cells.filled(h).any()
                for h in each.options.values() or [each.columns["label"]]
            ):
                steps.append(_finished(each, member, given))
    return steps


def with_shown(
    profile: Profile, roles: Roles, details: Mapping[str, str], given: Recipe
) -> dict[str, str]:
    """The details, with the item's text and gold under looser names."""
    item = profile.joint(roles.rows, [h for h in roles.item if h in profile.headers])
    taken = {*details.values(), roles.annotator, roles.question}
    taken |= {header for each in roles.answers for header in each.headers}
    found = dict(details)
    for role in ("text", "gold"):
        named = [h for h in profile.cells.columns if h not in taken and is_named(h, role)]
        if role == "text":
            among = profile.cells.columns if roles.annotator in ORIGINS else roles.item
            shown = [h for h in among if h in profile.cells.columns and h not in taken]
            named += [h for h in shown if profile[h].holds("prose") and not is_named(h, "aside")]
            named = [
                h
                for h in named
                if 2 * profile[h].filled > profile.rows and not profile[h].is_numeric
            ]
        else:
            labels = profile[roles.answers[0].headers[0]].values
            named = [h for h in named if pc.any(pc.is_in(profile[h].values, labels)).as_py()]
        fixed = [
            h
            for h in named
            if roles.annotator in ORIGINS or not varying(item, profile[h].codes[roles.rows])[0]
        ]
        if fixed and role not in given.columns:
            found.setdefault(role, fixed[0])
    return found


def with_item(
    step: SourceRecipe, stack: Stack, place: int, roles: Roles, profile: Profile, given: Recipe
) -> SourceRecipe:
    """The recipe with the item's column, or with how its ids are made."""
    own, by_file, first = stack.own[place], roles.annotator in ORIGINS, roles.item[0]
    origin = next((stack.origins[h][place] for h in roles.item if h in ORIGINS), "")
    headers = tuple(OF_FILE if h in ORIGINS else own.get(h, h) for h in roles.item)
    step = replace(step, item=origin, columns={"markable": "+".join(headers)})
    if len(headers) > 1:
        return replace(step, id_columns=headers)
    if first == ROW:
        return replace(step, first_item_line=stack.first_line * by_file)
    if first in (SLOT, *ORIGINS) or priors(first)["markable"] >= EXACT:
        return step
    # A text that is spaced or cut otherwise in the next file must still be the same item.
    is_text = first == SHOWN or profile[first].holds("prose") or is_named(first, "text")
    is_meant = first in (given.columns.get("markable"), given.earlier.get("markable"))
    is_kept = first != SHOWN and (
        stack.members[0].export or ((is_meant or roles.annotator == SLOT) and not by_file)
    )
    if is_text and (not is_kept or pc.any(pc.match_substring(profile[first].values, "\n")).as_py()):
        ids = {"markable": TEXT_IDS}
        return replace(step, columns=ids, id_columns=headers, counts_repeats=by_file)
    return step


def question_steps(
    step: SourceRecipe,
    cells: Cells,
    roles: Roles,
    own: Mapping[str, str],
    given: Recipe,
    origin: str,
) -> Iterator[SourceRecipe]:
    """A step for each of the table's questions. `origin` names one after its file or sheet."""
    answers = [each for each in roles.answers if any(h in own for h in each.headers)]
    asked: list[str] = [origin]
    column = own.get(roles.question, "")
    if column:
        asked = [
            name
            for name in dict.fromkeys(v.strip() for v in cells.values(column).to_pylist())
            if name
        ]
    if given.questions and (column or origin):
        asked = [name for name in asked if matching(given.questions, name)]
    if column and not given.questions:
        _refuse_misspelt(cells, column)
    for answer in answers:
        is_named = (
            len(roles.answers) > 1
            or (given.questions and not roles.question)
            or (answer.options and answer.name != UNNAMED)
        )
        beside = [
            own[h] for each in answers if each is not answer for h in each.headers if h in own
        ]
        for name in asked:
            question = " ".join(filter(None, [name, answer.name if is_named else ""]))
            each = replace(
                _with_answer(step, cells, answer, own, given.label_type),
                question=question,
                read_elsewhere=(*beside, *(other for other in asked if other != name)),
            )
            if column:
                each = replace(
                    each, only_rows={column: name}, columns={**each.columns, "question": column}
                )
            yield each


def _refuse_misspelt(cells: Cells, column: str) -> None:
    """Refuse a question that comes once or twice, under nearly the name of a usual one."""
    names = cells.text(column)
    uses = names.value_counts().drop("", errors="ignore")
    for name in uses.index[(uses <= 2) & (uses * _RARER <= uses.max())]:
        usual = {header_key(each): each for each in uses.index[uses >= _RARER * uses[name]]}
        key = header_key(name)  # names with the same key are one question anyway
        if key not in usual and (meant := get_close_matches(key, usual, 1, 0.7)):
            cause = f"The question {name!r} looks like a misspelling of {usual[meant[0]]!r}."
            remedy = "Correct it. If it is a question of its own, give it a more distinct name."
            raise cells.error(np.asarray(names == name), cause, remedy)


def _with_answer(
    step: SourceRecipe, cells: Cells, answer: Answer, own: Mapping[str, str], said: str | None
) -> SourceRecipe:
    if answer.options:
        options = {name: own[h] for name, h in answer.options.items() if h in own}
        return replace(
            step,
            columns={**step.columns, "label": OPTIONS},
            options=options,
            lists=step.lists or answer.lists,
        )
    return with_positions(
        replace(step, columns={**step.columns, "label": own[answer.name]}),
        cells,
        [own[answer.name]],
        said,
    )


def with_positions(
    step: SourceRecipe, cells: Cells, headers: Sequence[str], said: str | None
) -> SourceRecipe:
    """The recipe for answers that are lists of 0 and 1, if these columns hold such.

    They are ticks, unless the user has `said` another kind.
    """
    if not all(POSITIONS.fullmatch(v) for v in cells.values(headers[0])[:20].to_pylist() if v):
        return step
    given = {value for header in headers for value in cells.values(header).to_pylist() if value}
    if len({value.count("0") + value.count("1") - value.count(".0") for value in given}) != 1:
        return step
    return replace(step, positions=True, lists=step.lists or not said)


def export_step(step: SourceRecipe, export: LongTable, given: Recipe) -> SourceRecipe:
    """The recipe of an export's question, from one that has its other roles."""
    columns = in_order({**step.columns, "label": export.answer_field}, given)
    duration = duration_columns(export.cells, columns, given) if "start" in columns else ()
    lists = step.lists or (export.lists and not given.label_type)
    return replace(step, columns=columns, question=export.question, lists=lists, duration=duration)


def in_order(columns: Mapping[str, str], given: Recipe) -> dict[str, str]:
    """The roles as the receipt lists them, with those that the user left empty."""
    blank = {role: "" for role, header in given.columns.items() if not header}
    return {role: (blank | {**columns})[role] for role in ROLES if role in {*columns, *blank}}


def _finished(step: SourceRecipe, member: Member, given: Recipe) -> SourceRecipe:
    """With what only the table itself shows: totals, durations, and how labels are wrapped."""
    cells, roles = member.cells, step.columns
    real = {role: header for role, header in roles.items() if header in cells.columns}
    if "label" in real:
        names = [real[r] for r in ("markable", "text") if r in real][: 2 if step.annotator else 1]
        names = names or [*step.id_columns[:1]] * (step.id_columns[:1] <= (*cells.columns,))
        names = [name for name in names if name in cells.columns]
        if names and step.format == "long":
            step = replace(
                step, totals=total_lines(cells, names, [real["label"]], real.get("annotator"))
            )
        if step.annotator and step.format == "long" and not step.positions:
            try:
                lists = unwrapped(cells, real["label"])[1] and not given.label_type
            except InputError:  # reading refuses spans by name
                lists = False
            step = replace(step, unwraps_labels=True, lists=step.lists or lists)
    by_authors = all(header_key(roles[role]) == key for role, key in _AUTHORS_LAYOUT.items())
    timed = {"markable": next(iter(cells.columns)), "label": next(iter(cells.columns))} | real
    return replace(
        step,
        columns=in_order(roles, given),
        duration=duration_columns(cells, timed, given),
        no_gold="none" if by_authors else "",
    )
