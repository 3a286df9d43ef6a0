"""What a fit says of each option of each item, and whether careful annotators really split on it.

The test of a split is that of `model/splits.py` with two rates of slipping, since people overlook a
true option far more often than they tick a false one. An item's careful ticks of one option have
three accounts:

    false:  each ticks it with a small chance
    true:   each ticks it with a larger chance, which may be far from 1
    split:  they tick it with a chance from Beta(8, 8), near half

The two chances and the three shares are fitted to the option's items, by EM.
"""

from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import betaln

from cmpa_core.core.models import Model
from cmpa_core.kinds.ticks.decisions import OptionDecisions
from cmpa_core.model.arrays import Flags, Floats, Ints, group_sum
from cmpa_core.model.data.votes import Candidates
from cmpa_core.model.result import Fit
from cmpa_core.model.splits import CLEAR_GAIN, EVENNESS, GRAIN, MODEST_SHARE, SECOND_VOICE
from cmpa_core.model.support import Support, carefulness, support_from_votes

CHOSEN = 0.5
"""An option is in its item's set if its probability is above this."""


class OptionFit:
    """The fit of the options, as tables of slots × options.

    Attributes:
        probability, confidence: That the option applies.
        shares: Of the item's answers that ticked it.
        chosen: Whether it is in the item's label.
    """

    def __init__(self, decisions: OptionDecisions, fit: Fit, model: Model) -> None:
        self.decisions, self.fit, self._model = decisions, fit, model
        self.probability, self.confidence, self.shares = (
            flat.reshape(decisions.candidates.n_items, -1)
            for flat in (fit.probability, fit.confidence, decisions.shares)
        )
        self.chosen: Flags = self.probability > CHOSEN

    @cached_property
    def care(self) -> Floats:
        """(J,) how far each annotator counts as careful."""
        if not self._model.abilities:
            return np.ones(self.decisions.votes.n_annotators)
        return carefulness(self.decisions, self.fit)

    @cached_property
    def support(self) -> Support:
        """The share of careful annotators who would tick each option, and the chance that they
        really split on it. Each option is taken as a task with two classes."""
        decisions, care, sure = self.decisions, self.care, self.confidence
        slots, ticks = len(sure), decisions.votes
        yes = group_sum(ticks.candidate, care[ticks.annotator], sure.size).reshape(sure.shape)
        answers, squares = (
            group_sum(decisions.item, care[decisions.annotator] ** power, slots) for power in (1, 2)
        )
        side = np.tile([0, 1], slots)
        sides = Candidates(np.arange(slots).repeat(2), side, side, 2, every_class=True)
        share, split = np.empty_like(sure), np.empty_like(sure)
        for k in range(sure.shape[1]):
            votes = np.column_stack([(answers - yes[:, k]).clip(0), yes[:, k]]).ravel()
            belief = np.column_stack([1 - sure[:, k], sure[:, k]]).ravel()
            split[:, k] = option_split_chance(votes[1::2], votes[::2])
            share[:, k] = support_from_votes(sides, votes, squares, belief, split[:, k]).share[1::2]
        return Support(share, split)

    def contested(self, threshold: float) -> Flags:
        """Where ticking and not ticking both have support above the threshold."""
        share, split, _ = self.support
        return np.asarray((np.minimum(share, 1 - share) > threshold) & (split > 0.5))


_STEPS = 60
_START = (0.05, 0.85)  # the chance of a tick on a false option, and on a true one


def option_split_chance(yes: Floats, no: Floats) -> Floats:
    """(I,) the chance of a real split on one option, from each item's careful votes."""
    tallies = np.rint(np.array([no, yes]) * GRAIN).astype(np.int64)
    shape = tallies.max(axis=1) + 1
    which, patterns = pd.factorize(np.ravel_multi_index(tuple(tallies), shape))
    votes, items = np.array(np.unravel_index(patterns, shape)) / GRAIN, np.bincount(which)
    if not (possible := votes.min(axis=0) >= SECOND_VOICE).any():
        return np.zeros(len(yes))
    split, with_splits = _fit_mixture(votes, items, most=np.inf)
    modest, without = _fit_mixture(votes, items, most=MODEST_SHARE)
    return np.where(possible, split if with_splits - without >= CLEAR_GAIN else modest, 0)[which]


def _fit_mixture(votes: Floats, items: Ints, *, most: float) -> tuple[Floats, float]:
    """The chance of a split for each pattern of noes and yeses, and the log-likelihood.

    Splits are at `most` this many times as common as the rarer of the other two accounts.
    """
    no, yes = votes
    even = betaln(yes + EVENNESS, no + EVENNESS) - betaln(EVENNESS, EVENNESS)
    rates, shares = np.array(_START)[:, None], np.array([0.6, 0.3, 0.1])
    for _ in range(_STEPS):
        shares[2] = min(shares[2], most * shares[:2].min())
        joint = np.vstack([yes * np.log(rates) + no * np.log1p(-rates), even])
        joint += np.log(shares / shares.sum())[:, None]
        total = np.logaddexp.reduce(joint)
        belief = np.exp(joint - total)
        weighted = belief * items
        rates = ((weighted[:2] @ yes + _START) / (weighted[:2] @ (yes + no) + 1))[:, None]
        shares = weighted.sum(axis=1) + 0.5
    return belief[2], float(items @ total)
