"""Who belongs to which community, whatever the kind of label and however they were found."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Self

import numpy as np

from cmpa_core.model.arrays import Flags, Floats, Ints

EVERYONE = "All annotators"
"""The name of the only community, where there is just one."""
FIRM_MEMBERSHIP = 0.9
"""A membership is firm from this probability. A firm community's members must average it."""
FIRM_SUPPORT = 5.0
"""Removing a firm community lowers the bound by at least this many nats: a Bayes factor of 150."""


@dataclass(frozen=True)
class Membership:
    """J annotators in C communities. Without communities C is 0, and every `home` is -1.

    Attributes:
        probability: J × C.
        home: (J,) each annotator's most probable community, from 0.
        quality: (C,) the informedness of each community.
        support: (C,) how far the bound falls without each; NaN where no search was made.
        columns: What the table of communities says of them, with an entry for each community and
            class.
    """

    names: list[str]
    probability: Floats
    home: Ints
    quality: Floats
    support: Floats
    columns: Mapping[str, Floats] = field(default_factory=dict)

    @classmethod
    def none(cls, annotators: int, *columns: str) -> Self:
        """For a model that finds no communities. Its table still has these `columns`."""
        empty, nowhere = np.empty(0), np.full(annotators, -1)
        return cls(
            [], np.empty((annotators, 0)), nowhere, empty, empty, dict.fromkeys(columns, empty)
        )

    @property
    def firm(self) -> Flags:
        """(C,) whether the fit is clearly worse without the community, and its members are unlikely
        to belong to another."""
        belongs = self.home[:, None] == np.arange(len(self.names))
        clear: Flags = np.sum(belongs * (self.probability - FIRM_MEMBERSHIP), axis=0) >= 0
        return clear & (self.support >= FIRM_SUPPORT)


def distinct(name: str, taken: Sequence[str]) -> str:
    """A community's name, numbered if it is taken."""
    numbered = (name if number == 1 else f"{name} ({number})" for number in count(1))
    return next(each for each in numbered if each not in taken)
