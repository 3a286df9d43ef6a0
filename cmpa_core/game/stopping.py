"""When an item has been asked enough.

A label is sure when the model's confidence is high and it leads the votes by two. Early in a
campaign the model knows little about the players, and the lead keeps one of them from settling an
item alone. The confidence is calibrated, and allows for errors of the whole crowd, so real labels
seldom reach 0.95. A split counts only once an item has had all its judgments.
"""

from collections import Counter
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cmpa_core.analysis.result import Analysis
from cmpa_core.game.campaign import FEWEST, Campaign
from cmpa_core.game.points import Vote

SURE, LEAD = 0.9, 2
VALIDATIONS = 4
"""Of each reading, by the paper's rule."""


class Standing(IntEnum):
    """What a fit says of an item. It is `AWAITED` if the item has answers that no fit has seen."""

    UNSURE = 0
    SURE = 1
    SPLIT = 2
    AWAITED = 3


class Want(NamedTuple):
    """How many more `annotations` an item needs now, and `validations` of which readings."""

    annotations: int = 0
    validations: tuple[tuple[str, int], ...] = ()

    @property
    def total(self) -> int:
        return self.annotations + sum(count for _, count in self.validations)


def standings(analysis: Analysis, most: int) -> NDArray[np.int8]:
    """The `Standing` of each item of one question's corpus."""
    estimate = analysis.estimate
    table, winner = estimate.candidate_labels, estimate.winners.candidate
    starts = estimate.encoding.decisions.candidates.bounds[:-1]
    given, agreed, disagreed = table[["annotations", "agreements", "disagreements"]].to_numpy().T
    votes = given + agreed - disagreed
    rivals = np.maximum(votes, 0)
    rivals[winner] = 0
    lead = votes[winner] - np.maximum.reduceat(rivals, starts)
    left = most - np.add.reduceat(given + agreed + disagreed, starts)
    sure = (lead >= LEAD) & (estimate.confidence[winner] >= SURE)
    found = np.zeros(len(analysis.corpus.markables), np.int8)
    found[estimate.encoding.items] = np.select(
        [estimate.contested() & (left <= 0), sure], [Standing.SPLIT, Standing.SURE]
    )
    return found


def want_of(
    campaign: Campaign, votes: Sequence[Vote], standing: Standing, *, validates: bool
) -> Want:
    """What to ask next about an item, given the votes that count."""
    given = Counter(vote.reading for vote in votes if vote.agree is None)
    checks = Counter(vote.reading for vote in votes if vote.agree is not None)
    disputed = [*given] if validates and len(given) > 1 else []
    if campaign.stop == "fixed":
        lacking = [(it, VALIDATIONS - checks[it]) for it in disputed if checks[it] < VALIDATIONS]
        return Want(max(campaign.most - given.total(), 0), tuple(lacking))
    if given.total() < FEWEST:
        return Want(FEWEST - given.total())
    room = campaign.most - len(votes)
    even = len(votes) == FEWEST == len(disputed)  # no fit is needed to tell that this is unsure
    if room <= 0 or (standing != Standing.UNSURE and not even):
        return Want()
    # A validation tells less than an annotation, so each reading gets only one.
    if unchecked := [it for it in disputed if not checks[it]][:room]:
        return Want(0, tuple((it, 1) for it in unchecked))
    return Want(1)
