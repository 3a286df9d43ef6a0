"""Limiting how many items a fit may give to rare classes, against the votes.

Where one class holds most of the items, some of those items are hard, and several annotators err
on them together. To a model of independent errors they look exactly like items of a rare class
that most annotators miss. The answers cannot tell the two apart. So where errors go together, the
rare classes get no more items than the votes give them. Of the items on which the model
overturns the votes, it keeps those that it is surest of. With few answers an item, errors can go
together unseen. The labels then stay, but those items lose their confidence.
"""

from typing import NamedTuple

import numpy as np

from cmpa_core.kinds.classes.model.answer_sheet import ClassOptions, Sheet
from cmpa_core.kinds.classes.model.confidence import shared_errors
from cmpa_core.kinds.classes.model.labelling import Labelling
from cmpa_core.model.arrays import Floats

# The commonest class's share of the votes' labels at which the limit begins, and is complete. With
# more even classes, a crowd that leans to one answer is the likelier cause, and the model is right.
_DOMINANT = (0.75, 0.85)
# Likewise for the correlation of errors. Independent errors measure up to about 0.01 by chance.
_CORRELATED = (0.01, 0.02)
# The informedness that earns a whole vote. It is low, so that strict annotators count as much as
# lenient ones, and only spammers count less.
_WHOLE_VOTE = 0.15
_TIE = 1e-9  # sums that differ only by their order are equal


class Limited(NamedTuple):
    """The outcome of the limit.

    Attributes:
        scores: (M,) under the limit, as far as errors go together.
        doubts: Two sets of (M,) scores, either of which may be right: the model's own, and those
            under the limit even if errors seem independent. Empty where the two agree.
        by_model, by_votes: How many items each puts outside the commonest class, if in doubt.
    """

    scores: Floats
    doubts: tuple[Floats, ...] = ()
    by_model: int = 0
    by_votes: int = 0


def limit_rare_classes(sheet: Sheet, labelling: Labelling, scores: Floats) -> Limited:
    """Raise the commonest class's (M,) `scores` until it has as many items as the votes give it."""
    options, common = sheet.options, int(labelling.shares.argmax())
    if options.sizes[common] > 1:
        return Limited(scores)
    weight = np.clip(labelling.informedness / _WHOLE_VOTE, 1e-3, 1) * labelling.voice
    vote_gap = _gap(options, sheet.chosen @ np.repeat(weight, len(options.sizes)), common)
    by_votes = np.sum(vote_gap > _TIE) + np.sum(np.abs(vote_gap) <= _TIE) / 2
    dominance = np.interp(1 - by_votes / options.n_items, _DOMINANT, [0, 1])
    if not dominance:
        return Limited(scores)
    gap = _gap(options, scores, common)
    by_model = np.sum(gap > 0)
    if by_model <= by_votes:
        return Limited(scores)

    movable = vote_gap <= _TIE  # no item moves against its own votes
    gaps = np.sort(gap[movable & (gap > 0)])

    def shifted(strength: float) -> Floats:
        if not (shift := _shift(gaps, int(strength * (by_model - by_votes)))):
            return scores
        limited = scores.copy()
        options.parts(limited)[0][movable, common] += shift
        return limited

    if (cautious := shifted(dominance)) is scores:
        return Limited(scores)
    correlated = np.interp(shared_errors(sheet, labelling)[0], _CORRELATED, [0, 1])
    return Limited(
        shifted(dominance * correlated), (scores, cautious), int(by_model), round(by_votes)
    )


def _gap(options: ClassOptions, values: Floats, group: int) -> Floats:
    """(I,) by how much each item's best other option exceeds this group, in (M,) `values`."""
    table, extras = options.parts(values)
    best = np.delete(table, group, axis=1).max(axis=1)
    np.maximum.at(best, options.extra_item, extras)
    gap: Floats = best - table[:, group]
    return gap


def _shift(gaps: Floats, most: int) -> float:
    """A number above at most so many of the ascending `gaps`, and clear of all of them.

    Items with the same answers have the same gap, and so move together or not at all.
    """
    if most >= len(gaps):
        return float(gaps[-1]) + 1 if len(gaps) else 0.0
    first_kept = gaps[most]
    moved = gaps[gaps < first_kept - _TIE]
    return float(moved[-1] + first_kept) / 2 if len(moved) else 0.0
