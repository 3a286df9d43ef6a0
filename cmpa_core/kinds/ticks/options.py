"""What a fit says of each option of each item: its probability, its ticks and its support."""

from functools import cached_property

import numpy as np

from cmpa_core.core.models import Model
from cmpa_core.kinds.ticks.decisions import OptionDecisions
from cmpa_core.kinds.ticks.splits import option_split_chance
from cmpa_core.model.arrays import Flags, Floats, group_sum
from cmpa_core.model.data.votes import Candidates
from cmpa_core.model.result import Fit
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
