"""Which rows of a newer export are judgments that a corpus already has."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cmpa_core.corpus.columns import column, recode, text_column, time_column
from cmpa_core.corpus.tables import Corpus

_Codes = NDArray[np.int64]
_Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Overlap:
    """Rows pair off one to one, so an answer that was really given twice stays two judgments.

    Attributes:
        known: For each newer row, whether the corpus has it.
        corrected: For each row of the corpus, whether the newer export has another answer by the
            same annotator, to the same question, at the same time.
        absent: For each row of the corpus, whether the newer export has it in neither way.
        rounded: Whether the newer export has some of the corpus's times less exactly.
    """

    known: _Flags
    corrected: _Flags
    absent: _Flags
    rounded: bool


def find_overlap(corpus: Corpus, rows: pd.DataFrame) -> Overlap:
    """Find the raw `rows` that the corpus already has.

    Times are compared to the second, or as precisely as both files give them.
    """
    old = corpus.judgments
    validation = np.append(old["mode"] == "validation", column(rows, "validation", "bool", False))
    agree = np.append(old["agree"], column(rows, "agree", "bool", True)) | ~validation
    time = np.append(time_column(old), time_column(rows)).astype("datetime64[s]")
    instant, undated = pd.factorize(time.view(np.int64))[0], np.isnat(time)
    label = _codes(old["label"], spelled_like(corpus, text_column(rows, "label")))
    ids = [_codes(old[name], text_column(rows, name)) for name in ("document", "markable")]
    asked = _joined(*ids, _codes(old["annotator"], text_column(rows, "annotator")), validation)
    answer = _joined(asked, label, agree)

    older = np.arange(len(answer)) < len(old)
    same = _paired(_joined(answer, instant), older, ~older)
    rounded = False
    for unit in ("m", "D") if (older & ~same & ~undated).any() else ():
        cut = time.astype(f"datetime64[{unit}]")
        files = _codes(old["source"], text_column(rows, "source")) * 2 + older
        coarse = ~undated & ~np.isin(files, files[(cut != time) & ~undated])
        if coarse.any():
            key = _joined(answer, pd.factorize(cut.view(np.int64))[0])
            same |= _paired(key, older & coarse & ~same, ~older & ~same)
            blurred = _paired(key, ~older & coarse & ~same, older & ~same)
            same, rounded = same | blurred, rounded or bool(blurred.any())
    for side in (older, ~older):
        same |= _paired(answer, side & undated & ~same, ~side & ~same)
    left = ~same & ~undated
    corrected = np.zeros(len(same), bool)
    if (older & left).any():
        question = _joined(asked, label * validation, instant)
        corrected = _paired(question, older & left, ~older & left & (label > 0))
    return Overlap(same[~older], corrected[older], ~(same | corrected)[older], rounded)


def as_judgments(corpus: Corpus, rows: pd.DataFrame) -> pd.DataFrame:
    """The usable raw `rows` in the form of the corpus's judgments, indexed by their positions."""
    names = ("document", "markable", "annotator", "source")
    validation = column(rows, "validation", "bool", False)
    judgments = pd.DataFrame({name: text_column(rows, name) for name in names}).assign(
        label=spelled_like(corpus, text_column(rows, "label")),
        mode=pd.Categorical.from_codes(
            validation.astype(np.int8), pd.Index(["annotation", "validation"])
        ),
        agree=column(rows, "agree", "bool", True),
        time=time_column(rows),
    )
    blank = (judgments["markable"] == "") | (judgments["annotator"] == "")
    return judgments[~(blank | judgments["label"].isin(["", *corpus.kind.incomplete]))]


def find_rejected(corpus: Corpus, overlap: Overlap, rejected: pd.DataFrame) -> _Flags:
    """For each row of the corpus, whether the newer export has it only among `rejected`."""
    found = np.zeros(len(corpus.judgments), bool)
    if len(rejected) and overlap.absent.any():
        rest = find_overlap(replace(corpus, judgments=corpus.judgments[overlap.absent]), rejected)
        found[overlap.absent] = ~rest.absent & ~rest.corrected
    return found


def spelled_like(corpus: Corpus, labels: pd.Categorical) -> pd.Categorical:
    """The labels as the corpus would spell them."""
    spellings = pd.Series(labels.categories, dtype="str")
    known = corpus.judgments["label"].cat.categories
    return recode(labels.codes, corpus.kind.spell(spellings, known))


def _codes(old: "pd.Series[str]", new: pd.Categorical) -> _Codes:
    """Numbers for both columns, one after the other. Empty text is 0."""
    names = pd.Index([""], dtype="str").append(old.cat.categories).append(new.categories).unique()
    return np.append(
        names.get_indexer(old.cat.categories)[old.cat.codes],
        names.get_indexer(new.categories)[new.codes],
    )


def _joined(first: _Codes, *others: _Codes | _Flags) -> _Codes:
    """One number for each distinct combination."""
    for codes in others:
        width = int(codes.max()) + 1
        if int(first.max()) >= 2**62 // width:
            first = pd.factorize(first)[0]
        first = first * width + codes
    return first


def _paired(key: _Codes, one: _Flags, other: _Flags) -> _Flags:
    """The rows of each side that have a match on the other.

    The nth row with a key matches the other side's nth row with it.
    """
    paired = np.zeros(len(key), bool)
    if not (one.any() and other.any()):
        return paired
    rows = np.flatnonzero(one | other)
    group, groups = pd.factorize(key[rows])
    for own in (one[rows], other[rows]):
        partners = np.bincount(group[~own], minlength=len(groups))
        turn = pd.Series(group[own]).groupby(group[own], sort=False).cumcount().to_numpy()
        paired[rows[own]] = turn < partners[group[own]]
    return paired
