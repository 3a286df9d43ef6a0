"""What every simulated crowd has: a size, communities in given shares, and numbered names."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cmpa_core.core import limits
from cmpa_core.core.errors import InputError
from cmpa_core.corpus import RawCorpus

Codes = NDArray[np.integer]

MOST_VALIDATORS = 16
"""Of one item."""


@dataclass(frozen=True)
class Size:
    """How large a simulation is. One that is too small, or past a limit, is an InputError.

    Attributes:
        per_item: How many annotators should label each item.
        classes: How many classes, options or points there are; None leaves it to the kind.
        validations: Whether further annotators agree or disagree, where the kind allows it.
    """

    items: int
    annotators: int
    per_item: int
    classes: int | None = None
    validations: bool = True

    def __post_init__(self) -> None:
        require("markables", self.items, 1)
        require("annotators", self.annotators, 1)
        require("annotations per markable", self.per_item, 1)
        judges = min(self.per_item + MOST_VALIDATORS * self.validations, self.annotators)
        classes = self.classes or 0
        for amount, limit, unit in (
            (self.annotators, limits.MAX_SIMULATED_ANNOTATORS, "annotators"),
            (self.items * judges, limits.MAX_SIMULATED_JUDGMENTS, "possible judgments"),
            (classes, limits.MAX_CLASSES, "classes"),
            (self.items * classes, limits.MAX_SIMULATED_OPTIONS, "markables × classes"),
        ):
            if amount > limit:
                cause = f"A simulation cannot have {amount:,} {unit}."
                raise InputError(cause, f"The limit is {limit:,}.")
        if self.classes is not None:
            require("classes", self.classes, 2)

    @property
    def seats(self) -> int:
        """How many annotators do label each item, since nobody labels one twice."""
        return min(self.per_item, self.annotators)


class Drawn(NamedTuple):
    """A crowd's answers, and what was planted in it.

    Attributes:
        raw: The judgments, which need no `source` or `line`, with the truth as gold.
        annotators: As `Simulation.annotators`.
    """

    raw: RawCorpus
    annotators: pd.DataFrame


def deal_communities(annotators: int, shares: Sequence[float]) -> Codes:
    """A community for each annotator, so that any consecutive run has about these shares."""
    turns = (np.arange(annotators)[:, None] + 0.5) / np.array(shares)
    return np.argsort(turns, axis=None, kind="stable")[:annotators] % len(shares)


def numbered(prefix: str, count: int, width: int = 1) -> pd.Index:
    """Names from 1 to `count`, with zeros in front so that they sort, and at least `width` wide."""
    digits = max(width, len(str(count)))
    return prefix + pd.Index(np.arange(1, count + 1)).astype("str").str.zfill(digits)


def require(name: str, value: int, least: int) -> None:
    """Refuse a number that is too small."""
    if value < least:
        raise InputError(f"A simulation cannot have {name} = {value}.", f"Give {least} or more.")
