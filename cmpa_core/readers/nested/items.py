"""Rows from entries that hold answers: picking the question, and finding the ids and texts."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from cmpa_core.corpus.lists import write_ticks
from cmpa_core.readers.cells import Cells, strings
from cmpa_core.readers.nested.entries import Entries
from cmpa_core.readers.nested.holders import KEY, Holder
from cmpa_core.readers.nested.names import (
    last_key,
    names_a_person,
    names_an_answer,
    names_an_id,
    names_answers,
    names_people,
    question_name,
)
from cmpa_core.readers.platforms.export import Asked, ask, exported, one_label
from cmpa_core.readers.sources import NotRecognised
from cmpa_core.readers.tables.answers import Answers
from cmpa_core.readers.tables.headers import header_key, listed, role_of
from cmpa_core.readers.tables.options import TableOptions, WhichQuestion
from cmpa_core.readers.tables.records import Record, tabulate

FORMAT = "nested JSON"
OUTER_KEY = "outer_key"
_POSITION = "(position)"
_STATUS = {"discarded": "skipped", "draft": "active", "pending": "active"}
_SHOWN = ("text", "fields", "data", "input", "inputs")
_WORDS_OR_FILE = re.compile(r"\S\s+\S|\.\w{3,4}$")


class WhichNestedQuestion(WhichQuestion):
    """Nested JSON has several questions. That is no matter if it only lies beside the judgments."""


def held_answers(
    entries: Entries, holders: Sequence[Holder], fields: Sequence[Record], choices: TableOptions
) -> Answers:
    """One row for each answer to the chosen question, with the fields of its entry."""
    asked, holder, label = choose_question(entries.source, holders, choices)
    about = _entry_cells(entries, fields)
    own = answer_cells(entries, holder, label)
    person = next(filter(names_a_person, own.columns), None)
    inner = detail_roles(own)
    outer: dict[str, str | None] = {}
    if _entries_are_items(about, own):
        about, item = _with_item(about, numbered=not entries.keys, choices=choices)
        inner["annotator"] = person or KEY
        outer = {"markable": item, "document": _document(about, item)}
        inputs = _inputs(about, item)
    else:  # each entry is an annotator's or a batch, and its answers name their items
        inner["markable"] = _likeliest_id(own) if person or KEY not in own.columns else KEY
        if person:
            inner["annotator"] = person
        else:
            outer["annotator"] = next(filter(names_a_person, about.columns), OUTER_KEY)
        inputs = {name: name for name in own.columns if role_of(name) in ("text", "gold")}
    # An answer may have a field of the same name as its entry, such as `id`.
    hidden = (
        {*outer.values(), *inputs.values()} & about.columns.keys() if "markable" in outer else ()
    )
    cells = about.take(np.array(holder.owners)).adding(
        {f"answer.{name}" if name in hidden else name: each for name, each in own.columns.items()}
    )
    roles = inner | outer
    if roles["annotator"] == KEY and not any(map(names_people, about.columns)):
        cells = cells.noting(
            f"In {entries.source}, the keys under {holder.prefix[:-1]!r} were taken as annotators, "
            f"such as {listed(list(own.text(KEY).categories[:2]))}."
        )
    return finished(exported(FORMAT, cells, asked, choices, roles, inputs))


def choose_question(
    source: str, holders: Sequence[Holder], choices: TableOptions
) -> tuple[Asked, Holder, str]:
    """The question, its holder, and the field of the answers that is the label.

    Fields that are named like an answer are offered; the others can be picked by name.
    """
    places: dict[str, tuple[Holder, str]] = {}
    main = []
    for holder in holders:
        for name in _possible_labels(holder, choices):
            path = holder.prefix + name
            question = question_name(path)
            question = path if question in places else question
            places[question] = holder, name
            if names_an_answer(name) or (names_answers(name) and "." not in name):
                main.append(question)
    if not places:
        remedy = "Give each answer a field named label. Spans and rankings are not read."
        raise NotRecognised("It is nested JSON, but no answer in it has a label.", remedy, source)
    try:
        asked = ask(FORMAT, source, main, choices, [name for name in places if name not in main])
    except WhichQuestion as error:
        nested = WhichNestedQuestion(error.cause, error.remedy, source)
        nested.questions = error.questions
        raise nested from error
    return asked, *places[asked.question]


def _possible_labels(holder: Holder, choices: TableOptions) -> Iterator[str]:
    taken = {header_key(header) for role, header in choices.columns.items() if role != "label"}
    structured = {
        name for answer in holder.answers for name, value in answer.items() if _has_objects(value)
    }
    for name in dict.fromkeys(name for answer in holder.answers for name in answer):
        has_role = role_of(last_key(name)) not in (None, "label") or last_key(name) == "status"
        is_id = name == KEY or names_a_person(name) or names_an_id(name)
        if not (has_role or is_id or name in structured or header_key(name) in taken):
            yield name


def _has_objects(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(each, dict) for each in value)


def answer_cells(entries: Entries, holder: Holder, label: str) -> Cells:
    """The answers' own fields, with the label as `(answer)` and any status as `(status)`."""
    lines = [entries.lines[owner] for owner in holder.owners]
    cells = tabulate(entries.source, lines, holder.answers)
    labels = strings(_labels([answer.get(label) for answer in holder.answers]))
    others = {name: column for name, column in cells.columns.items() if name != label}
    if status := next((name for name in others if last_key(name) == "status"), None):
        others["(status)"] = cells.mapped(status, lambda word: _STATUS.get(word.lower(), word))
    return replace(cells, columns={**others, "(answer)": labels})


def _labels(values: list[Any]) -> list[str]:
    """Each answer as a cell. If some are several options, all are written as lists of ticks."""
    cells = [one_label(value) for value in values]
    if any(isinstance(value, list) and len(value) > 1 for value in values):
        return [
            write_ticks(map(one_label, value))
            if isinstance(value, list)
            else cell and write_ticks([cell])
            for value, cell in zip(values, cells, strict=True)
        ]
    # `a,b` is two options if each is also given alone; but `1,5` is a number.
    distinct = {*cells}
    joined = [cell for cell in distinct if "," in cell]
    parts = {part.strip() for cell in joined for part in cell.split(",")}
    if joined and parts <= distinct and not all(part.isdecimal() for part in parts):
        return [cell and write_ticks(cell.split(",")) for cell in cells]
    return cells


def detail_roles(answers: Cells) -> dict[str, str | None]:
    """The roles that an answer's own fields play, apart from the annotator and the item."""
    roles = {role_of(name): name for name in answers.columns}
    details = {role: roles.get(role) for role in ("time", "seconds")}
    return {**details, "label": "(answer)", "status": "(status)"}


def finished(answers: Answers) -> Answers:
    """The answers, as ticks if they are lists.

    A lone question named `labels` or the like loses its name, so that it goes with any other.
    """
    labels = answers.cells.text("(answer)").categories.drop("", errors="ignore")
    is_list = labels.str.fullmatch(r'\[(".*")?\]')
    answers = replace(answers, ticks=bool(len(labels) and is_list.all()))
    if len(answers.questions) == 1 and names_an_answer(answers.question):
        return replace(answers, question="", questions=())
    return answers


def _entry_cells(entries: Entries, fields: Sequence[Record]) -> Cells:
    """A row for each entry. Of its lists, only tokens and annotators are of use."""

    def plain(path: str, value: Any) -> Any:
        if not isinstance(value, list):
            return value
        if path.endswith(("tokens", "words")) or role_of(path) == "text" or names_people(path):
            return " ".join(map(str, value))
        return one_label(value) if role_of(path) == "gold" else None

    rows = ({path: plain(path, value) for path, value in each.items()} for each in fields)
    cells = tabulate(entries.source, entries.lines, rows)
    filled = {name: column for name, column in cells.columns.items() if cells.filled(name).any()}
    keys = {OUTER_KEY: strings(entries.keys)} if entries.keys else {}
    return replace(cells, columns=keys | filled)


def _entries_are_items(about: Cells, own: Cells) -> bool:
    """Whether each entry is about one item, given its fields and its answers' own."""
    if any(map(names_a_person, own.columns)):
        named = [name for name in own.columns if role_of(name) == "markable"]
        has_id = OUTER_KEY in about.columns or any(map(names_an_id, about.columns))
        return not named or (
            has_id and not own.adding(_entry_numbers(own)).varies(named[0], within=[_POSITION])
        )
    if KEY not in own.columns:
        return False
    names = [name for name in about.columns if "." not in name]
    has_item = any(names_an_id(name) or role_of(name) == "text" for name in names)
    return has_item or not any(map(names_a_person, names))


def _entry_numbers(cells: Cells) -> dict[str, Any]:
    return {_POSITION: strings([str(line) for line in cells.lines])}


def _likeliest_id(cells: Cells) -> str | None:
    ids = sorted(filter(names_an_id, cells.columns), key=lambda name: role_of(name) != "markable")
    return next(iter(ids), None)


def _with_item(about: Cells, *, numbered: bool, choices: TableOptions) -> tuple[Cells, str]:
    """The column that names the items: the entries' keys, an id, the text or else the position."""
    if not numbered:
        return about, OUTER_KEY
    complete = [name for name in about.columns if about.filled(name).all()]
    ids = [name for name in about.columns if names_an_id(name)]
    distinct = [name for name in ids if name in complete and _is_distinct(about, name)]
    plain = [name for name in ids if header_key(name) == "id"]
    named = [name for name in ids if role_of(name) == "markable"]
    texts = [name for name in complete if role_of(name) == "text" and _fits_a_line(about, name)]
    sure = [name for name in (*named, *plain) if name in distinct]
    if found := [*sure, *plain, *distinct, *(name for name in named if name != "task"), *texts]:
        return about, found[0]
    about = about.adding(_entry_numbers(about))
    if not choices.columns.get("markable"):
        about = about.noting(
            f"The items of {about.source} have no ids, and were numbered in order."
        )
    return about, _POSITION


def _is_distinct(cells: Cells, name: str) -> bool:
    return len(cells.text(name).categories) == len(cells.lines)


def _fits_a_line(cells: Cells, name: str) -> bool:
    return not cells.text(name).categories.str.contains(r"[\r\n]").any()


def _document(about: Cells, item: str) -> str | None:
    """The entries' document; or their split, where each split numbers its items afresh."""
    if named := [name for name in about.columns if role_of(name) == "document"]:
        return named[0]
    ids = {*about.text(item).categories}
    is_counted = ids <= {str(number) for number in range(len(about.lines) + 1)}
    return "split" if is_counted or len(ids) < len(about.lines) else None


def _inputs(about: Cells, item: str) -> Mapping[str, str]:
    """The fields that annotators saw, and the gold, each by a short name."""
    golds = {last_key(name): name for name in about.columns if role_of(last_key(name)) == "gold"}
    shown = [name for name in about.columns if name.partition(".")[0].casefold() in _SHOWN]
    if shown:
        return {name.partition(".")[2] or name: name for name in shown} | golds
    prose = [name for name in about.columns if name != item and _is_prose(about, name)]
    return {name: name for name in prose} | golds


def _is_prose(about: Cells, name: str) -> bool:
    """Whether a field holds words or a file's name, and differs between entries."""
    is_other = role_of(name) not in (None, "text", "question") or names_answers(name)
    if is_other or "." in name or name.endswith("_at"):
        return False
    values = about.text(name).categories
    varies = len(values) > 1 or len(about.lines) == 1 or name.endswith("tokens")
    return varies and 2 * sum(bool(_WORDS_OR_FILE.search(value)) for value in values) > len(values)
