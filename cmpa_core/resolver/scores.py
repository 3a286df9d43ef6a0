"""Scores of resolved documents, with the metrics of `cmpa score`."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cmpa_core.kinds.anaphora.formats.chainfiles import Document
from cmpa_core.kinds.anaphora.metrics import ABSENT, NON_REFERRING, coreference_scores


@dataclass(frozen=True)
class Epoch:
    """How the model stood after an epoch.

    Attributes:
        number: Counted from 1.
        given_mentions: CoNLL F1 from 0 to 1, with the mentions given.
        found_mentions: The same, when the resolver finds the mentions itself.
        trained_on: The number of documents that it learned from.
        kept_aside: The number of others, which the scores are of. If there are none, the scores
            are of the training documents, and say nothing of new texts.
    """

    number: int
    given_mentions: float
    found_mentions: float
    trained_on: int
    kept_aside: int


def chain_scores(
    key: Sequence[Document], response: Sequence[Document], *, singletons: bool = True
) -> pd.DataFrame:
    """`recall`, `precision` and `f1` by metric, for the same documents in the same order."""
    sides = _entities(key), _entities(response)
    mentions = list(sides[0] | sides[1])
    wanted, given = (
        np.array([side.get(mention, ABSENT) for mention in mentions], np.int64) for side in sides
    )
    return coreference_scores(wanted, given, singletons=singletons).set_index("metric")


def _entities(documents: Sequence[Document]) -> dict[object, int]:
    numbers: dict[object, int] = {}
    entities: dict[object, int] = {}
    for place, document in enumerate(documents):
        for each in document.mentions:
            number = numbers.setdefault((place, each.entity), len(numbers))
            entities.setdefault((place, each.span), number if each.refers else NON_REFERRING)
    return entities
