"""Checking each answer's ticks against what everyone else's answers make of its item."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import expit

from cmpa_core.analysis.fitted import Fitted
from cmpa_core.core.memo import once
from cmpa_core.kinds.ticks.fit import CHOSEN
from cmpa_core.kinds.ticks.options import option_decisions, option_fit, options_of
from cmpa_core.model.arrays import Flags, Floats, Ints


class HeldOut(NamedTuple):
    """One row an answer, in the order of the encoding's votes.

    Attributes:
        ticked, belief: Answers × options: the ticks, and each option's probability without the say
            of that answer's annotator.
    """

    slot: Ints
    ticked: Flags
    belief: NDArray[np.float32]

    @property
    def overlap(self) -> Floats:
        """How right each answer is: the options both ticked and true, over those ticked or true.
        With nothing ticked, it is the chance that nothing is true."""
        both = (self.belief * self.ticked).sum(axis=1, dtype=np.float64)
        ticks = self.ticked.sum(axis=1)
        either = ticks + self.belief.sum(axis=1) - both
        nothing = (1 - self.belief).prod(axis=1)
        return np.asarray(np.where(ticks > 0, both / np.maximum(either, 1), nothing))


def sum_rows(group: Ints, rows: NDArray[Any], weight: Floats, groups: int) -> Floats:
    """The weighted sum of the rows in each group."""
    members = csr_array((weight, (group, np.arange(len(group)))), shape=(groups, len(group)))
    return np.asarray(members @ rows)


@once
def held_out_ticks(fitted: Fitted) -> HeldOut:
    encoding, decisions, fit = fitted.encoding, option_decisions(fitted), option_fit(fitted)
    sets, votes = encoding.decisions.candidates, encoding.decisions.votes
    slot, ticked = sets.item[votes.candidate], encoding.ticked[sets.label[votes.candidate]]
    shape = (sets.n_items, len(encoding.classes))
    own: NDArray[Any] = ticked
    times = np.ones((len(slot), 1))
    if fitted.settings.repeats == "all":
        visit, visits = pd.factorize(slot.astype(np.int64) * votes.n_annotators + votes.annotator)
        own = sum_rows(visit, ticked, times[:, 0], len(visits))[visit]
        times = np.bincount(visit)[visit, None].astype(np.float64)
    if fitted.model.abilities:
        yes, no = fit.weights
        score = fit.score.reshape(shape)[slot]
        score -= times * no[votes.annotator]
        score -= own * (yes - no)[votes.annotator]
        belief = expit(score)
    else:
        others = np.bincount(slot)[slot, None] - times
        ticks = decisions.annotations.reshape(shape)[slot] - own
        belief = np.where(others > 0, ticks / np.maximum(others, 1), ticked)
    return HeldOut(slot, ticked, belief.astype(np.float32))


def decisive_answers(fitted: Fitted) -> Flags:
    """Which answers put an option into their item's set, or kept one out, on their own."""
    slot, ticked, belief = held_out_ticks(fitted)
    chosen = options_of(fitted).chosen[slot]
    return np.asarray(((chosen == ticked) & (chosen != (belief > CHOSEN))).any(axis=1))


def ticks_by_label(fitted: Fitted, own: Ints) -> pd.DataFrame:
    """For some answers, how often each option was ticked (a column) where the label has each option
    (a row)."""
    slot, ticked, _ = held_out_ticks(fitted)
    names = [*fitted.encoding.classes, "nothing ticked"]
    true, given = (
        np.column_stack([table, ~table.any(axis=1)]).astype(np.int64)
        for table in (options_of(fitted).chosen[slot[own]], ticked[own])
    )
    counts = pd.DataFrame(true.T @ given, names, names)
    return counts.iloc[np.flatnonzero(true.any(axis=0)), np.flatnonzero((true | given).any(axis=0))]
