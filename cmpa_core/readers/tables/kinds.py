"""Telling tables of judgments, gold and texts apart, and reading each as what it is."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import PurePosixPath

from cmpa_core.corpus import RawCorpus
from cmpa_core.corpus.label_choice import LabelChoice
from cmpa_core.readers.cells import Cells
from cmpa_core.readers.sources import NotRecognised
from cmpa_core.readers.tables.answers import Answers
from cmpa_core.readers.tables.companions import read_gold, read_texts
from cmpa_core.readers.tables.headers import (
    candidates,
    column_flags,
    header_key,
    listed,
    matching,
    settle,
)
from cmpa_core.readers.tables.judgments import read_judgments
from cmpa_core.readers.tables.loose_names import with_loose_annotator, with_loose_names
from cmpa_core.readers.tables.options import Kind, TableOptions, pick_question
from cmpa_core.readers.tables.proposals import gold_roles, proposal
from cmpa_core.readers.tables.ticks import with_lists
from cmpa_core.readers.tables.totals import without_totals
from cmpa_core.readers.tables.wide import mace_answers, wide_answers

PLAIN = "judgment table"
NEEDED = {
    "judgments": ("markable", "annotator", "label"),
    "gold": ("markable", "label"),
    "texts": ("markable",),
}
_VAGUE_IDS = ("questionid", "question", "exampleid", "instanceid", "id")
WIDE_HINT = (
    " If each annotator has a column, choose the layout wide; without a header, the layout mace."
)


def table_answers(cells: Cells, choices: TableOptions, kind: Kind | None) -> Answers:
    """A table that is no platform's export, as this kind; by default, as what it looks like."""
    if choices.first_rules and choices.layout != "long":
        cells = replace(cells, untyped=False)  # NA stays a label
    if choices.layout == "mace" and kind is None:
        return mace_answers(cells)
    # A role that the user switched off for the judgments still applies to a file of gold or texts.
    columns = {role: name for role, name in choices.columns.items() if name or kind is None}
    if kind == "gold":
        columns |= choices.gold_columns
    found = candidates(list(cells.columns), columns)
    is_plain = kind is None and choices.layout == "long" and not is_named_gold(cells.source)
    if is_plain and "annotator" not in found and not choices.first_layouts:
        found = with_loose_annotator(cells, found, columns)
    if "markable" not in found and "markable" not in columns:
        found = _with_vague_id(cells, found)
    judged = "annotator" in found and "label" in found
    used = {header for headers in found.values() for header in headers}
    guess = kind or _guess_kind(found, cells.source)
    is_companion = guess == "texts" and "text" in cells.source.casefold()
    spare = len(used) < len(cells.columns) and not is_companion
    if choices.layout == "wide" and kind is None and not judged and spare:
        return wide_answers(cells, found, choices)
    if kind == "gold":
        cells, found = gold_roles(cells, found, choices.gold_columns)
    elif guess == "judgments":
        if not choices.first_layouts:
            cells, found = with_loose_names(cells, found, columns)
        if all(len(found.get(role, ())) == 1 for role in NEEDED[guess]):
            cells = without_totals(cells, found["markable"], found["label"], found["annotator"][0])
    answers = Answers(PLAIN, cells, found, guess)
    return _one_question(answers, choices) if guess != "texts" else answers


def read_answers(answers: Answers, choices: TableOptions) -> RawCorpus:
    """What the table holds, once each role that it needs has its one column."""
    said = choices.labels.label_type
    if ticks := said == "multi" or (answers.ticks and not said):
        answers = with_lists(answers, choices.labels.separator)
    cells, found, kind = answers.cells, answers.found, answers.kind
    headers = list(cells.columns)
    seen = f"Its columns are {listed(headers)}."
    for role, header in choices.columns.items() if kind == "judgments" else ():
        if header and role not in answers.fixed and not matching(headers, header):
            cause = f"It has no column {header!r} for the {role}."
            remedy = f"{seen} Choose one of them."
            if role == "gold":
                remedy += f" For a file of gold, use: {column_flags({'gold.label': header})}"
            raise NotRecognised(cause, remedy, cells.source)
    present = {*found, "label"} if kind == "gold" and "gold" in found else {*found}
    if missing := [role for role in NEEDED[kind] if role not in present]:
        if not len(cells.lines):
            raise NotRecognised("It has no rows under its first.", seen, cells.source)
        # The kind of label is not known yet, and everyone understands "item".
        names = ", ".join(NEEDED[kind]).replace("markable", "item")
        remedy = f"{seen} Name the columns {names}, or say which is which."
        if {"annotator", "label"} <= {*missing} and len(headers) > 2:
            remedy += WIDE_HINT
        remedy += proposal(cells, found, kind)
        cause = f"It has no column for the {' or the '.join(missing).replace('markable', 'item')}."
        raise NotRecognised(cause, remedy, cells.source)
    roles = settle(found, cells.source)
    if kind == "judgments":
        raw = read_judgments(answers, roles, choices)
    elif kind == "gold":
        raw = read_gold(cells, roles, choices.missing)
    else:
        raw = read_texts(cells, roles)
    choice = LabelChoice("multi") if ticks else raw.choice
    return replace(raw, receipt=raw.receipt.noting(*cells.notes), choice=choice)


def _with_vague_id(cells: Cells, found: Mapping[str, list[str]]) -> dict[str, list[str]]:
    """A column such as `id` names the items, unless it only numbers the judgments."""
    taken = {header for role, headers in found.items() if role != "question" for header in headers}
    for key in _VAGUE_IDS:
        for header in cells.columns:
            if header_key(header) != key or header in taken:
                continue
            if "annotator" not in found or len(cells.text(header).categories) < len(cells.lines):
                others = {role: each for role, each in found.items() if each != [header]}
                return others | {"markable": [header]}
    return dict(found)


def _guess_kind(found: Mapping[str, list[str]], source: str) -> Kind:
    """Guess whether a table holds judgments, gold or texts.

    Labels without annotators may be predictions, so they count as gold only if named so.
    """
    if "annotator" in found or "markable" not in found:
        return "judgments"
    name = PurePosixPath(source).name.casefold()
    if "gold" in found or ("label" in found and is_named_gold(source)):
        return "gold"
    if "label" not in found and ("text" in found or "text" in name):
        return "texts"
    return "judgments"


def is_named_gold(source: str) -> bool:
    """Whether a file's or sheet's name says that it holds the right answers."""
    return bool(re.search("gold|truth", PurePosixPath(source).name.casefold()))


def _one_question(answers: Answers, choices: TableOptions) -> Answers:
    """The rows of one question, where a column says that items were asked several."""
    cells, found = answers.cells, answers.found
    if "question" not in found or "markable" not in found:
        return answers
    roles = settle(
        {r: found[r] for r in ("document", "markable", "question") if r in found}, cells.source
    )
    asked = cells.text(roles["question"])
    questions = tuple(asked.categories.drop("", errors="ignore"))
    ids = [roles[role] for role in ("document", "markable") if role in roles]
    is_one = len(questions) == 1 and cells.filled(roles["question"]).all()
    if not questions or not (
        is_one or choices.question or cells.varies(roles["question"], within=ids)
    ):
        # Each item has its own question, as in question answering: that is part of its text.
        others = {role: headers for role, headers in found.items() if role != "question"}
        return replace(answers, found=others)
    question = pick_question(questions, choices.question, cells.source)
    cells = cells.leaving_out(asked != question, "another question")
    return replace(answers, cells=cells, question=question, questions=questions)
