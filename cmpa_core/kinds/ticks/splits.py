"""Whether careful annotators really split on an option, or a few of them merely slipped.

This is `splits.py` with two rates of slipping, since people overlook a true option far more often
than they tick a false one. An item's careful ticks of one option have three accounts:

    false:  each ticks it with a small chance
    true:   each ticks it with a larger chance, which may be far from 1
    split:  they tick it with a chance from Beta(8, 8), near half

The two chances and the three shares are fitted to the option's items, by EM.
"""

import numpy as np
import pandas as pd
from scipy.special import betaln

from cmpa_core.model.arrays import Floats, Ints
from cmpa_core.model.splits import CLEAR_GAIN, EVENNESS, GRAIN, MODEST_SHARE, SECOND_VOICE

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
