"""A fit together with its corpus. Every table of results is computed from this."""

from dataclasses import dataclass, field
from typing import NamedTuple, cast

import numpy as np
import pandas as pd

from cmpa_core.analysis.encoding import Encoding
from cmpa_core.core.models import MODELS, Model
from cmpa_core.core.settings import Settings
from cmpa_core.corpus import Corpus
from cmpa_core.model.arrays import Ints
from cmpa_core.model.result import Fit


class Badge(NamedTuple):
    """How a community is shown: its name, and its place in the palette."""

    name: str
    hue: int


@dataclass(frozen=True, eq=False)
class Fitted:
    """The inputs and arrays of a fit.

    The model numbers only the markables that were judged. Such a number is a *slot*, whereas an
    *item* is a row of `corpus.markables`. `encoding` and `posterior` are internal.
    """

    corpus: Corpus = field(repr=False)
    settings: Settings
    encoding: Encoding = field(repr=False)
    posterior: Fit = field(repr=False)
    # From a project, replacing the automatic ones.
    badges: tuple[Badge, ...] = field(default=(), repr=False)
    # Where machines have voted, the posterior of the people alone.
    before_machines: Fit | None = field(default=None, repr=False)

    @property
    def model(self) -> Model:
        """The model that was fitted, and what it estimates."""
        return MODELS[self.settings.model]


def slot_of(fitted: Fitted, item: int) -> int | None:
    """An item's slot (its position among the judged markables), or None if it was not judged."""
    items = fitted.encoding.items
    slot = int(np.searchsorted(items, item))
    return slot if slot < len(items) and items[slot] == item else None


def position_of(fitted: Fitted, annotator: str) -> int:
    """An annotator's index in the model's arrays."""
    return cast(int, fitted.encoding.annotators.get_loc(annotator))


def markable_keys(fitted: Fitted, slots: Ints) -> pd.DataFrame:
    """The `item`, `document` and `markable` of each slot."""
    items = fitted.encoding.items[slots]
    keys = fitted.corpus.markables[["document", "markable"]].take(items).reset_index(drop=True)
    keys.insert(0, "item", items)
    return keys
