"""Noticing labels that are read as classes, but look like lists of ticks or points on a scale."""

import shlex
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from cmpa_core.corpus.label_choice import LabelChoice
from cmpa_core.kinds.ticks.notation import listed_ticks

_SEPARATORS = ("|", ";", ",")
_MOST_LOOKED_AT = 1000  # labels, the commonest
_ROWS_TOGETHER = 0.1  # of all rows; people do not correct themselves on the very next row so often
_CLEARLY = 3  # standard errors
_NEAR = 0.9  # of the steps between neighbours that chance would skip; a scale skips fewer
_VERY_NEAR = 0.5
_FEW_POINTS = 11  # up to a scale of 0 to 10, every step is used enough to be checked
_WORDED_SCALES = (
    "never,rarely,seldom,occasionally,sometimes,often,frequently,usually,very often,always",
    "strongly disagree,disagree,somewhat disagree,slightly disagree,neutral,"
    "neither agree nor disagree,slightly agree,somewhat agree,agree,strongly agree",
    "terrible,very bad,very poor,bad,poor,fair,average,good,very good,excellent",
    "very low,low,medium,moderate,high,very high",
)


class Guess(NamedTuple):
    """Another kind of label that the answers suggest.

    Attributes:
        evidence: Why, as a sentence.
        sure: Whether reading them as classes is probably a mistake. If not, it is only a choice.
    """

    choice: LabelChoice
    evidence: str
    sure: bool = True

    @property
    def advice(self) -> str:
        """The evidence, and the flags to use."""
        choice = self.choice
        flags = ["--label-type", str(choice.label_type)]
        flags += ["--separator", choice.separator] * bool(choice.separator)
        flags += ["--scale", ",".join(choice.scale)] * bool(choice.scale)
        ticks = choice.label_type == "multi"
        return (
            f"{self.evidence} They were read as unrelated classes. If "
            f"{'people could tick several options' if ticks else 'they are ratings'}, give "
            f"{shlex.join(flags)}, or choose that on the Data page. "
            "If not, give --label-type class."
        )


def guess_kind(rows: pd.DataFrame) -> Guess | None:
    """Look for signs that labels are not plain classes.

    Args:
        rows: Annotations in the order of their file, with an integer `item` and a categorical
            `annotator` and `label`.

    Returns:
        The kind that they look like, or None.
    """
    uses = rows["label"].value_counts().head(_MOST_LOOKED_AT)
    labels = [str(label) for label in uses.index[uses > 0] if label]
    return _worded_scale(labels) or _lists(labels) or _row_for_each_tick(rows) or _numbers(rows)


def separator_advice(labels: Iterable[str]) -> str:
    """Notice labels or options that are several options joined by a separator.

    Args:
        labels: Each distinct one.

    Returns:
        The evidence and the flag to use, or "" if they do not look joined.
    """
    guess = _lists([label for label in islice(labels, _MOST_LOOKED_AT) if label])
    if not guess or not guess.choice.separator:
        return ""
    flag = shlex.join(["--separator", guess.choice.separator])
    return (
        f"{guess.evidence} To read their parts as ticks, give {flag}, or set the separator on the "
        "Data page."
    )


def _worded_scale(labels: list[str]) -> Guess | None:
    given = {label.casefold(): label for label in labels}
    for points in (scale.split(",") for scale in _WORDED_SCALES):
        if len(given) > 2 and given.keys() <= {*points}:
            scale = tuple(given[point] for point in points if point in given)
            evidence = f"The labels look like a scale from {scale[0]!r} to {scale[-1]!r}."
            return Guess(LabelChoice("rating", scale=scale), evidence)
    return None


def _lists(labels: list[str]) -> Guess | None:
    """Lists in a known notation, or labels that are other labels joined by a separator."""
    found = [(label, "") for label in labels if len(listed_ticks(label) or ()) > 1]
    for separator in _SEPARATORS if _as_numbers(pd.Index(labels)) is None else ():
        parts = {label: [part.strip() for part in label.split(separator)] for label in labels}
        uses = pd.Series([part for each in parts.values() for part in {*each}]).value_counts()
        joined = [label for label, each in parts.items() if len(each) > 1]
        # "Paris, France" is one class, but its parts do not both turn up in other labels.
        shared = [label for label in joined if uses[parts[label]].min() > 1]
        alone = any(len(each) == 1 and uses[each[0]] > 1 for each in parts.values())
        if (alone and 2 * len(shared) >= len(joined)) or any(" | " in label for label in joined):
            found += [(label, separator) for label in shared or joined]
    for label, separator in found:
        evidence = f"Labels such as {label[:60]!r} look like lists."
        return Guess(LabelChoice("multi", separator), evidence)
    return None


def _row_for_each_tick(rows: pd.DataFrame) -> Guess | None:
    item, who, label = (np.diff(_codes(rows[name])) == 0 for name in ("item", "annotator", "label"))
    together = item & who & ~label
    # People who answer twice often repeat themselves, and ticks do not.
    if together.sum() < max(2, _ROWS_TOGETHER * len(rows), 4 * (item & who & label).sum()):
        return None
    return Guess(LabelChoice("multi"), "The labels look like a row for each tick of an answer.")


def _numbers(rows: pd.DataFrame) -> Guess | None:
    """Numbers on which two people who disagree are nearer each other than chance would put them."""
    rows = rows[rows["label"] != ""]
    labels = rows["label"].cat.remove_unused_categories()
    numbers = _as_numbers(labels.cat.categories)
    if numbers is None or not 2 < len(points := np.unique(numbers)) <= _MOST_LOOKED_AT:
        return None
    rank = np.searchsorted(points, numbers)[_codes(labels)]
    given = csr_array((np.ones(len(rank)), (rows["item"].to_numpy(), rank)))
    # Each answer is shared among the others on its item, so that it counts once.
    shared = csr_array(given / np.maximum(given.sum(axis=1) - 1, 1)[:, None])
    pairs = csr_array(given.T @ shared).tocoo()
    uses, steps = np.bincount(rank).astype(float), np.arange(1, len(points))
    # How often two answers are 1, 2, 3 … points apart: as seen, and by chance.
    met = np.bincount(abs(pairs.row - pairs.col), pairs.data, len(points))[1:]
    if not met.any():
        return None
    chance = np.correlate(uses, uses, "full")[len(points) :]
    scale = met.sum() / chance.sum()
    seen, expected = (np.average(steps, weights=table) for table in (met, chance))
    error = np.sqrt(np.average((steps - expected) ** 2, weights=chance) / met.sum())
    skipped = (seen - 1) / max(expected - 1, 1e-9)
    # Classes that are confused in pairs, such as 0 with 1 and 2 with 3, make no scale.
    neighbours = uses[:-1] * uses[1:] * scale / 2
    broken = (pairs.diagonal(1) < neighbours / 2) & (neighbours >= 10)
    # Classes are seldom many numbers with wide gaps between them, so those need less evidence.
    gapped = len(points) > _FEW_POINTS and np.ptp(points) > 2 * len(points)
    if seen > expected - _CLEARLY / (1 + gapped) * error or (skipped > _NEAR and not gapped):
        return None
    if len(points) <= _FEW_POINTS and broken.any():
        return None
    evidence = (
        f"The labels look like a scale from {points[0]:g} to {points[-1]:g}: people who disagree "
        "give numbers that are close."
    )
    # Programs number classes from 0, and some classes, such as grades of relevance, have an order.
    coded = len(points) < _FEW_POINTS - 1 and np.array_equal(points, np.arange(len(points)))
    return Guess(LabelChoice("rating"), evidence, sure=bool(skipped < _VERY_NEAR or not coded))


def _as_numbers(labels: pd.Index) -> np.ndarray | None:
    """The labels as numbers, if all are; a comma may be the decimal mark."""
    numbers = pd.to_numeric(pd.Series(labels, dtype="str").str.replace(",", "."), errors="coerce")
    values = np.asarray(numbers, np.float64)
    return values if np.isfinite(values).all() else None


def _codes(column: pd.Series) -> np.ndarray:
    coded = isinstance(column.dtype, pd.CategoricalDtype)
    return np.asarray(column.cat.codes if coded else column)
