"""How many careful annotators would give each answer, and the items on which they really split."""

import numpy as np

from cmpa_core.analysis.fitted import Fitted
from cmpa_core.analysis.schools.membership import school_of
from cmpa_core.core.errors import InputError
from cmpa_core.core.memo import once
from cmpa_core.kinds.ticks.options import contested_options, option_support
from cmpa_core.model.arrays import Flags, Floats
from cmpa_core.model.support import Support, carefulness, doubting_splits, estimate_support
from cmpa_core.variants import scale_variant

DEFAULT_SUPPORT = 0.25
"""Halfway between an answer that nobody would give and an even split."""
_WORTH_OF_SKILL = 3
"""What the fit's knowledge of who is better counts for on a split item, in votes. With fewer,
confidence is too low in simulated crowds whose errors gather on hard items."""


@once
@scale_variant("kinds.ratings.items")
def support_of(fitted: Fitted) -> Support:
    """Each candidate's support, and each slot's chance of a real split."""
    if fitted.corpus.kind.by_option:  # whole sets have no estimate of their own
        return Support(fitted.encoding.decisions.shares, option_support(fitted).split.max(axis=1))
    return estimate_support(fitted.encoding.decisions, fitted.posterior, _care(fitted))


@once
def confidence_of(fitted: Fitted) -> Floats:
    """(N,) the chance that each candidate is its item's label, with real splits allowed for."""
    confidence, decisions = fitted.posterior.confidence, fitted.encoding.decisions
    if not fitted.posterior.exclusive or (support := support_of(fitted)).votes is None:
        return confidence
    # Skill tells little between two schools, since it is measured against the one that won.
    head_start = 0 if (school_of(fitted) >= 0).any() else _WORTH_OF_SKILL
    bounds = decisions.candidates.bounds
    doubted = doubting_splits(
        confidence, bounds, support.votes, support.split, head_start=head_start
    )
    return decisions.with_known(doubted, 1, 0)


def contested(fitted: Fitted, threshold: float = DEFAULT_SUPPORT) -> Flags:
    """Which slots are more likely split than not, with two answers' support above the threshold."""
    if not 0 <= threshold <= 1:
        raise InputError(f"The threshold is {threshold}.", "Give a number from 0 to 1.")
    return split_slots(fitted, threshold)


@scale_variant("kinds.ratings.items")
def split_slots(fitted: Fitted, threshold: float) -> Flags:
    """`contested`, for a threshold that has been checked."""
    if fitted.corpus.kind.by_option:
        return np.asarray(contested_options(fitted, threshold).any(axis=1))
    support, bounds = support_of(fitted), fitted.encoding.decisions.candidates.bounds
    answers = np.add.reduceat(support.share > threshold, bounds[:-1], dtype=np.int32)
    return np.asarray((answers > 1) & (support.split > 0.5))


def _care(fitted: Fitted) -> Floats:
    if not fitted.model.abilities:
        return np.ones(len(fitted.encoding.annotators))
    care = carefulness(fitted.encoding.decisions, fitted.posterior)
    return np.where(school_of(fitted) >= 0, 1, care)  # a point of view is no lack of care
