"""The tables of one file: where their headers are, and which sheets of a workbook to read."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from cmpa_core.core.errors import InputError
from cmpa_core.core.findings import Finding
from cmpa_core.project.migrations.old_guess.drafts import Clues, Draft, Opened, Tried
from cmpa_core.project.migrations.old_guess.settling import try_step, try_table
from cmpa_core.readers.containers import delimited
from cmpa_core.readers.containers.opening import container_of, open_table, text_of
from cmpa_core.readers.containers.workbook import header_lines
from cmpa_core.readers.headers import candidates, count_known, listed
from cmpa_core.readers.inputs import Sources
from cmpa_core.readers.merging import contradictions
from cmpa_core.readers.questions import which_question
from cmpa_core.readers.recipe import Content, Recipe, SourceRecipe
from cmpa_core.readers.sources import NotRecognised, Source

Sheet = TypeVar("Sheet")

_PROSE = re.compile(r"(?i)(^|/)(readme|licen[cs]e)[^/]*$|\.(md|rst|py|r|sh|log|ya?ml)$")


def open_tables(
    sources: Sources, source: Source, given: Recipe, kind: Content | None
) -> dict[str, Opened]:
    """A workbook's sheets by their titles, or any other file's one table."""
    file = source.uncompressed()
    unwanted = {"bare_na"} if given.layout == "long" else set()
    if given.layout == "mace" or source.given_as in ("annotators", "machines"):
        unwanted.add("repeated_headers")
    repairs = tuple(each for each in given.repairs if each not in unwanted)
    step = SourceRecipe(source.name, given_as=source.given_as, repairs=repairs)
    step = sources.kinds.reading(given.label_type).start(step)
    container = container_of(file)
    if container == "text":
        return {"": _open_text(file, step, given, kind)}
    steps = [step]
    if container == "workbook":
        headless = given.layout == "mace" and kind is None
        lines = header_lines(file, given.columns).items()
        steps = [
            replace(step, sheet=title, header_line=0 if headless else at) for title, at in lines
        ]
    return {each.sheet: Opened(open_table(file, each), each) for each in steps}


def _open_text(file: Source, step: SourceRecipe, given: Recipe, kind: Content | None) -> Opened:
    text, _ = text_of(file)
    header = delimited.find_header(text, file.name, given.columns)
    known = count_known(header.names, given.columns)
    if known < 2 and file.found and _PROSE.search(file.name):
        raise NotRecognised("It is not a table.", "Give a table of judgments.", file.name)
    if given.layout == "mace" and kind is None:
        if known > 2:
            cause = "It has a header, which a table in MACE's layout has not."
            raise InputError(cause, "Choose the layout long or wide.", file.name, header.line)
        step = replace(step, delimiter=delimited.find_header(text, file.name, {}).delimiter)
    elif given.layout == "mace" and (not known or len(header.names) == 1):
        step = replace(step, delimiter="\n")
    else:
        step = replace(step, delimiter=header.delimiter, header_line=header.line)
    numbered = given.layout == "wide" and "markable" not in candidates(header.names, given.columns)
    if numbered and "renumber_freed_rows" not in given.liberties:
        step = replace(step, repairs=tuple(each for each in step.repairs if each != "stray_quotes"))
    try:
        return Opened(open_table(file, step), step)
    except InputError as error:
        if known > 1 or given.layout != "long":
            raise
        # Without a recognised header, the file may not be a table at all.
        raise NotRecognised(error.cause, error.remedy, error.source, error.line) from error


def try_sheets(
    sources: Sources,
    sheets: Mapping[str, Sheet],
    source: str,
    given: Clues,
    attempt: Callable[[Sheet, Clues], Tried],
) -> Tried:
    """A file's tables. Where the same people give other answers in each, each is a question."""
    if len(sheets) == 1:
        return attempt(next(iter(sheets.values())), given)
    picked = next((title for title in given.questions if title in sheets), None)
    tried, faults = {}, []
    for title, sheet in sheets.items():
        try:
            tried[title] = attempt(sheet, replace(given, question=None) if picked else given)
        except NotRecognised as error:
            faults.append(error)
    if not tried:
        raise faults[0]
    judged = [title for title, each in tried.items() if each.judgments]
    if picked in tried:
        (step,), findings = tried[picked].steps, tried[picked].findings
        rivals = {*judged} if step.given_as in ("judgments", "machines") else {*tried}
        tried = {title: each for title, each in tried.items() if title not in rivals - {picked}}
        tried[picked] = try_step(sources, replace(step, question=picked), given, findings)
    elif contradictions([part for title in judged for part in tried[title].parts]):
        raise which_question(judged, source)
    return sum(tried.values(), Tried()) + _unread(source, [t for t in sheets if t not in tried])


def _unread(source: str, titles: Sequence[str]) -> Tried:
    """Only a note on the sheets that were not read, if there are any."""
    note = f"Sheets of {source} that were not read: {listed(titles)}."
    return Tried(findings=(Finding("sheets_skipped", note),) if titles else ())


def try_file(
    sources: Sources,
    tables: Mapping[str, Opened | Draft],
    source: str,
    given: Clues,
    kind: Content | None,
) -> Tried:
    """The tables of a file that is no machine's, each by itself."""
    return try_sheets(
        sources, tables, source, given, lambda table, asked: try_table(sources, table, asked, kind)
    )


def try_members(
    sources: Sources,
    tables: Mapping[str, Opened | Draft],
    people: Mapping[str, Draft],
    source: str,
    given: Clues,
) -> Tried:
    """A file's tables: the `people`, which are one annotator's each, and any other sheets."""
    if not people:
        return try_file(sources, tables, source, given, None)
    tried = sum((try_table(sources, each, given, None) for each in people.values()), Tried())
    skipped = []
    for title in (title for title in tables if title not in people):
        try:
            tried += try_table(sources, tables[title], replace(given, question=None), None)
        except NotRecognised:
            skipped.append(title)
    return tried + _unread(source, skipped)
