"""Putting several inputs together so that nothing counts twice."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from cmpa_core.core.errors import InputError
from cmpa_core.corpus import RawCorpus, Receipt
from cmpa_core.corpus.columns import column
from cmpa_core.corpus.sessions import with_people
from cmpa_core.readers.experts import without_answer_keys
from cmpa_core.readers.tables.headers import header_key
from cmpa_core.readers.tables.kinds import WIDE_HINT
from cmpa_core.readers.tables.options import TableOptions, which_question
from cmpa_core.readers.tables.wide import MACE

_JUDGMENT = ("document", "markable", "annotator", "label", "validation", "agree", "time")


def check_alike(parts: Sequence[RawCorpus], choices: TableOptions) -> None:
    """Refuse files that do not make up one set of answers to one question."""
    read = [each for part in parts for each in part.receipt.sources]
    if len(read) == 1 and read[0].format in ("gold table", "text table"):
        cause = f"It has no column for the annotator, so it was taken for a {read[0].format}."
        raise InputError(cause, f"Load it together with the judgments.{WIDE_HINT}", read[0].name)
    sources = [each for each in read if each.rows]
    questions = list(dict.fromkeys(each.question for each in sources if each.question))
    if not choices.question and len({header_key(question) for question in questions}) > 1:
        raise which_question(questions, None)
    if choices.question and sources and not questions:
        cause = f"The input has no question {choices.question!r}, nor any other to pick."
        raise InputError(cause, "Leave the question out, or name that column as the label.")
    if len(mace := [each.name for each in sources if each.format == MACE]) > 1:
        cause = f"Its items are known by their lines alone, like those of {mace[0]}."
        remedy = "Join the tables into one. Give a key as gold, and sentences as texts."
        raise InputError(cause, remedy, mace[1])


def contradictions(parts: Sequence[RawCorpus]) -> int:
    """How often an annotator's label for a markable differs between an earlier part and a later
    one."""
    if len(parts) < 2:
        return 0
    return _contradictions(RawCorpus.merge(parts).judgments, _part_of(parts))


def _contradictions(rows: pd.DataFrame, part_of: pd.Series) -> int:
    pair = [name for name in ("document", "markable", "annotator") if name in rows]
    annotated = ~column(rows, "validation", "bool", False) & (rows["label"] != "")
    rows = rows[[*pair, "label"]].assign(part=part_of)[annotated]
    answers = rows.drop_duplicates([*pair, "label"]).drop_duplicates([*pair, "part"])
    return int(answers.duplicated(pair).sum())


def _part_of(parts: Sequence[RawCorpus]) -> pd.Series:
    return pd.Series(np.repeat(np.arange(len(parts)), [len(part.judgments) for part in parts]))


def merge_parts(parts: Sequence[RawCorpus]) -> RawCorpus:
    """The parts as one. A document, or a table's row, that an earlier part has is left out."""
    return without_answer_keys(_without_repeats(_without_copies(parts)))


def _without_repeats(parts: Sequence[RawCorpus]) -> RawCorpus:
    merged = with_people(RawCorpus.merge(parts))
    judged = [part for part in parts if not part.judgments.empty]
    if len(judged) < 2 or all(not part.documents.empty for part in judged):
        return merged
    rows = merged.judgments
    part_of = _part_of(judged)
    key = [rows[name] for name in _JUDGMENT if name in rows]
    again = part_of != part_of.groupby(key, dropna=False, sort=False).transform("first")
    receipt = merged.receipt.leaving_out(rows[again], "already in an earlier file")
    if changed := _contradictions(rows, part_of):
        receipt = receipt.noting(
            f"Answers that differ from the same annotator's in an earlier file: {changed:,}. "
            "If the files use the same ids for different items or people, load them apart."
        )
    return replace(merged, judgments=rows[~again].reset_index(drop=True), receipt=receipt)


def _without_copies(parts: Sequence[RawCorpus]) -> list[RawCorpus]:
    """Copies of a document become a note, whatever their names; two versions are an error."""
    kept: list[RawCorpus] = []
    by_name: dict[str, RawCorpus] = {}
    by_text: dict[tuple[int, int], list[RawCorpus]] = {}
    for part in parts:
        if part.documents.empty:
            kept.append(part)
            continue
        document = part.documents["document"].iloc[0]
        text = hash(tuple(part.documents["tokens"].iloc[0]))
        alike = by_text.setdefault((text, len(part.judgments)), [])
        if original := next((other for other in alike if _same(part, other)), None):
            note = f"{_name(part)} was skipped: it is a copy of {_name(original)}."
            kept.append(RawCorpus(receipt=Receipt(findings=(note,))))
        elif document in by_name:
            cause = (
                f"Another version of the document {document!r} is in {_name(by_name[document])}."
            )
            remedy = "Keep only the newer one, or rename one if they are different documents."
            raise InputError(cause, remedy, _name(part))
        else:
            alike.append(part)
            by_name[document] = part
            kept.append(part)
    return kept


def _same(one: RawCorpus, other: RawCorpus) -> bool:
    if one.documents["tokens"].iloc[0] != other.documents["tokens"].iloc[0]:
        return False
    place = ["document", "source", "line"]
    return all(
        getattr(one, name)
        .drop(columns=place, errors="ignore")
        .equals(getattr(other, name).drop(columns=place, errors="ignore"))
        for name in ("judgments", "markables", "gold")
    )


def _name(part: RawCorpus) -> str:
    return part.receipt.sources[0].name
