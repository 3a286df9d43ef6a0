"""Putting several inputs together so that nothing counts twice."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from cmpa_core.core.errors import InputError
from cmpa_core.core.findings import Finding
from cmpa_core.corpus import RawCorpus, Receipt
from cmpa_core.corpus.columns import column
from cmpa_core.corpus.sessions import with_people
from cmpa_core.readers.judgments import MARKED

_JUDGMENT = ("document", "markable", "annotator", "label", "validation", "agree", "time")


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
    return _without_answer_keys(_without_repeats(_without_copies(parts)))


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
        note = f"Answers that differ from the same annotator's in an earlier file: {changed:,}."
        remedy = "If the files use the same ids for different items or people, load them apart."
        receipt = receipt.noting(Finding("answers_differ", note, remedy=remedy))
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
            kept.append(RawCorpus(receipt=Receipt(findings=(Finding("copy_skipped", note),))))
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


def _without_answer_keys(raw: RawCorpus) -> RawCorpus:
    """Leave out anyone whose every answer is marked: they wrote the key, and were not judging.

    Anyone else's marked answer stays their vote, or they would be scored on their worst work alone.
    """
    rows = raw.judgments
    if MARKED not in rows:
        return raw
    marked = column(rows, MARKED, "bool", False)
    voters = rows["annotator"][~marked & (rows["label"] != "")].unique()
    keys = marked & ~rows["annotator"].isin(voters)
    return replace(
        raw,
        judgments=rows[~keys].drop(columns=MARKED).reset_index(drop=True),
        receipt=raw.receipt.leaving_out(rows[keys], "ground truth, used as gold"),
    )
