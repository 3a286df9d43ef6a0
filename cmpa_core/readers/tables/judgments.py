"""A table with one judgment a row."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import NDArray

from cmpa_core.core.cores import side_by_side
from cmpa_core.core.errors import InputError
from cmpa_core.corpus import RawCorpus, Receipt, SourceRead
from cmpa_core.corpus.receipt import DateOrder
from cmpa_core.readers.cells import Cells
from cmpa_core.readers.experts import MARKED, agreed_gold
from cmpa_core.readers.tables import missing
from cmpa_core.readers.tables.answers import Answers
from cmpa_core.readers.tables.durations import elapsed
from cmpa_core.readers.tables.headers import header_key, listed
from cmpa_core.readers.tables.inputs import input_rows
from cmpa_core.readers.tables.options import TableOptions
from cmpa_core.readers.tables.wide import CELL

_MODES = {"": 0, "annotation": 0, "a": 0, "validation": 1, "v": 1}
_NO, _YES, _UNSAID = range(3)
_AGREES = (
    dict.fromkeys(("y", "yes", "true", "1", "1.0", "agree"), _YES)
    | dict.fromkeys(("n", "no", "false", "0", "0.0", "disagree"), _NO)
    | {"": _UNSAID}
)
_UNUSABLE = ("rejected", "skipped", "expired", "active")
_AUTHORS_LAYOUT = {"markable": "mentionid", "annotator": "annotatorid", "label": "annotation"}


def read_judgments(answers: Answers, roles: Mapping[str, str], choices: TableOptions) -> RawCorpus:
    """The judgments, with the gold and texts that their rows carry."""
    cells, usual = answers.cells, "month first" if answers.month_first else choices.date_order
    count = len(cells.lines) + sum(len(dropped.lines) for _, dropped in cells.left_out)
    read = SourceRead(cells.source, answers.format, count, answers.question, {**roles})
    receipt, usable = Receipt((read,)), np.ones(len(cells.lines), bool)
    for reason, dropped in cells.left_out:
        places = pd.DataFrame({"source": cells.source, "line": dropped.lines})
        receipt = receipt.leaving_out(places, reason)
    for reason, rows in _unusable(answers, roles, choices.missing):
        places = pd.DataFrame({"source": cells.source, "line": cells.lines[rows & usable]})
        receipt, usable = receipt.leaving_out(places, reason), usable & ~rows
    cells = cells.where(usable)
    judgments = identified_rows(cells, roles, ("annotator", "label"))
    judgments["validation"], judgments["agree"] = read_modes(
        cells, roles.get("mode"), roles.get("agree")
    )
    receipt = receipt.noting(*_case_variant_notes(judgments["annotator"].cat.categories))
    labels = judgments["label"].cat.categories
    receipt = receipt.noting(*missing.suggestions(labels, wide=roles["label"] == CELL))
    if "time" in roles:
        judgments["time"], order = cells.times_and_order(roles["time"], usual)
        if not answers.month_first:
            receipt = replace(receipt, sources=(replace(read, date_order=order),))
    if "seconds" in roles:
        judgments["seconds"] = cells.numbers(roles["seconds"])
    used = list(roles.values())
    timed = "seconds" in roles or "seconds" in choices.columns
    may_be_timed = not answers.exported or "start" in roles
    if not timed and may_be_timed and len(judgments) and (found := elapsed(cells, roles)):
        judgments["seconds"], (start, end) = found
        receipt = receipt.noting(f"Durations were taken from {start!r} to {end!r}.")
        used += [start, end]
    if choices.missing and "gold" in roles:
        marked = missing.is_marked(cells, roles["gold"], choices.missing)
        cells = cells.adding({roles["gold"]: pc.if_else(marked, "", cells.columns[roles["gold"]])})
    gold = _carried(judgments, cells, roles.get("gold"), "label")
    if not gold.empty and all(header_key(roles[r]) == h for r, h in _AUTHORS_LAYOUT.items()):
        gold = gold[gold["label"] != "none"]
    if answers.experts is not None and answers.experts.any():
        judgments[MARKED] = answers.experts[usable]
        truth, notes = agreed_gold(judgments[judgments[MARKED]])
        named = truth.filter(["source", "line", "document", "markable", "label"])
        gold, receipt = pd.concat([gold, named], ignore_index=True), receipt.noting(*notes)
    unused = [header for header in cells.columns if header not in used]
    if unused and not answers.exported:
        receipt = receipt.noting(f"Columns that were not used: {listed(unused)}.")
    texts = _carried(judgments, cells, roles.get("text"), "text")
    own = (
        [] if answers.exported else [h for h in cells.columns if h in (*unused, roles.get("text"))]
    )
    inputs = input_rows(judgments, cells, answers.inputs, own)
    rejected = _rejected(answers.cells, roles, usual)
    return RawCorpus(
        judgments, gold=gold, texts=texts, receipt=receipt, rejected=rejected, inputs=inputs
    )


def _rejected(cells: Cells, roles: Mapping[str, str], usual: DateOrder) -> pd.DataFrame:
    """The rejected rows, as far as they can be read.

    They are not used as votes, so their faults raise no error.
    """
    if "status" not in roles:
        return pd.DataFrame()
    cells = cells.where(
        (pd.Series(cells.text(roles["status"])).str.lower() == "rejected").to_numpy()
    )
    rows = pd.DataFrame({"label": cells.text(roles["label"])})
    with suppress(InputError):
        for role in roles.keys() & {"document", "markable", "annotator"}:
            rows[role] = cells.ids(roles[role])
        rows["validation"], rows["agree"] = read_modes(cells, roles.get("mode"), roles.get("agree"))
        if "time" in roles:
            rows["time"] = cells.times_and_order(roles["time"], usual)[0]
    return rows


def _case_variant_notes(annotators: pd.Index) -> list[str]:
    """A note on annotator ids that differ only in case.

    That is allowed, but usually a typing mistake.
    """
    keys = annotators.str.casefold()
    if keys.is_unique:
        return []
    alike = annotators[keys == keys[keys.duplicated()][0]]
    return [
        f"Annotators whose ids differ only in case were kept apart, such as {listed([*alike])}."
    ]


def _unusable(
    answers: Answers, roles: Mapping[str, str], marks: tuple[str, ...]
) -> Iterator[tuple[str, NDArray[np.bool_]]]:
    """The rows that cannot be used as votes, by reason."""
    cells = answers.cells
    if marks:
        yield missing.REASON, missing.is_marked(cells, roles["label"], marks)
    if "status" in roles:
        status = pd.Series(cells.text(roles["status"])).str.lower()
        for word in _UNUSABLE:
            yield f"status {word}", (status == word).to_numpy()


def identified_rows(
    cells: Cells, roles: Mapping[str, str], more: tuple[str, ...] = ()
) -> pd.DataFrame:
    """Each row's source, line, document, markable and `more`: values that fit on one line."""

    def read(*wanted: str) -> dict[str, pd.Categorical]:
        return {role: _one_line(cells, role, roles[role]) for role in wanted if role in roles}

    ids, others = side_by_side(lambda: read("document", "markable"), lambda: read(*more))
    origins = {"source": cells.constant(cells.source), "line": cells.lines}
    return pd.DataFrame({**origins, **ids, **others})


def _one_line(cells: Cells, role: str, header: str) -> pd.Categorical:
    values = cells.text(header) if role == "label" else cells.ids(header)
    broken = np.asarray(values.categories.str.contains(r"[\r\n]"), bool)
    if broken.any():
        raise cells.error(
            broken[values.codes],
            f"The {role} runs over several lines.",
            f"Look for a stray quote, and check that {header!r} is the right column.",
        )
    return values


def read_modes(
    cells: Cells, mode: str | None, agree: str | None
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Which rows are validations, and which agree, from the columns with these names."""
    validation = np.zeros(len(cells.lines), bool)
    answer = np.full(len(cells.lines), _UNSAID, np.int8)
    if mode:
        validation = cells.choice(mode, _MODES, "Write annotation or validation.") == 1
    if agree:
        answer = cells.choice(agree, _AGREES, "Write yes or no.")
    if (unsaid := validation & (answer == _UNSAID)).any():
        cause = "This validation does not say whether it agrees."
        raise cells.error(unsaid, cause, "Give it yes or no under agree.")
    if (contrary := ~validation & (answer == _NO)).any():
        cause = "This row disagrees with its label, but is not a validation."
        raise cells.error(contrary, cause, "Give it the mode validation, or leave agree empty.")
    return validation, answer != _NO


def _carried(judgments: pd.DataFrame, cells: Cells, header: str | None, name: str) -> pd.DataFrame:
    """The distinct values that a column gives to each markable."""
    if header is None:
        return pd.DataFrame()
    key = [role for role in ("document", "markable") if role in judgments]
    rows = judgments[[*key, "source", "line"]].assign(**{name: cells.text(header)})
    return rows[(rows[name] != "") & (rows["markable"] != "")].drop_duplicates([*key, name])
