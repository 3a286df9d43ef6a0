"""Recognising the communities of an earlier fit in a later one. The fit's numbers never change."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from cmpa_core.analysis.fitted import Fitted
from cmpa_core.analysis.membership import EVERYONE, distinct
from cmpa_core.model.arrays import Floats, ratio

# The least overlap of members for a match; having the same description adds as much.
_LEAST_LIKENESS = 0.3
_DRIFT_THAT_ENDS_A_NAME = 0.3  # a name is dropped once informedness has changed this much
_MOST_ABSENT = 10
_HUES = 10  # colours that can be told apart; the palette repeats after so many


@dataclass(frozen=True)
class Identity:
    """A community as it was last seen.

    Attributes:
        number: Never changes, and is never given to another.
        name: The description under which it is known.
        quality: Its informedness when it got that name.
        description: What the last fit by itself would have called it.
    """

    number: int
    hue: int
    name: str
    quality: float
    description: str
    members: list[str]


def recognise(fitted: Fitted, known: Sequence[Identity], numbers: Iterator[int]) -> list[Identity]:
    """The identity of each of the fit's communities, followed by those that are absent from it.

    `known` has the most recently seen first, and `numbers` supplies those of new communities.
    """
    from scipy.optimize import (
        linear_sum_assignment,  # slow to import, and `cmpa fit` never needs it
    )

    membership = fitted.estimate.membership
    likeness = _likeness(fitted, known)
    pairs = zip(*linear_sum_assignment(likeness, maximize=True), strict=True)
    partner = {int(new): known[int(old)] for new, old in pairs if likeness[new, old] > 0}
    absent = [each for each in known if each not in partner.values()][:_MOST_ABSENT]
    present = []
    for place, description in enumerate(membership.names):
        members = fitted.encoding.annotators[membership.home == place].tolist()
        quality = float(membership.quality[place])
        if (old := partner.get(place)) is None:
            old = Identity(next(numbers), -1, description, quality, description, members)
        elif not _still_fits(old, description, quality):
            old = replace(old, name=description, quality=quality)
        present.append(replace(old, description=description, members=members))
    return [*_made_distinct(present, absent), *absent]


def _likeness(fitted: Fitted, known: Sequence[Identity]) -> Floats:
    """C × known: the Dice overlap of members, or 0 where two communities differ too much to match.

    Busier annotators weigh more, since those with few judgments fall into any large community. New
    annotators are ignored, so that growth alone does not change a community's identity.
    """
    membership, annotators = fitted.estimate.membership, fitted.encoding.annotators
    now = membership.home == np.arange(len(membership.names))[:, None]
    then = np.array([annotators.isin(each.members) for each in known], bool)
    then = then.reshape(len(known), len(annotators))
    weight = np.sqrt(np.bincount(fitted.encoding.decisions.votes.annotator)) * then.any(axis=0)
    sizes = np.add.outer(now @ weight, then @ weight)
    shared = np.nan_to_num(ratio(2 * (now * weight) @ then.T, sizes))
    same = [[each.description == name for each in known] for name in membership.names]
    likeness = shared + _LEAST_LIKENESS * np.array(same, float).reshape(shared.shape)
    recency = 1 - 1e-6 * np.arange(len(known))
    return np.where(likeness >= _LEAST_LIKENESS, likeness * recency, 0)


def _still_fits(old: Identity, description: str, quality: float) -> bool:
    """Whether a community's earlier name still describes it."""
    alone_as_before = (old.name == EVERYONE) == (description == EVERYONE)
    return alone_as_before and abs(quality - old.quality) < _DRIFT_THAT_ENDS_A_NAME


def _made_distinct(present: list[Identity], absent: Sequence[Identity]) -> list[Identity]:
    """The identities with distinct hues and names.

    In a clash, the older community keeps its own.
    """
    settled: dict[int, Identity] = {}
    reserved = {each.hue for each in present}
    for each in sorted(present, key=lambda identity: identity.number):
        hue, hues = each.hue, {other.hue for other in settled.values()}
        if hue < 0 or hue in hues:
            free = [one for one in range(len(present) + _HUES) if one not in hues | reserved]
            unclaimed = [one for one in free if all(one != other.hue for other in absent)]
            hue = next((one for one in unclaimed if one < _HUES), free[0])
        names = [other.name for other in settled.values()]
        name = distinct(each.description, names) if each.name in names else each.name
        settled[each.number] = replace(each, hue=hue, name=name)
    return [settled[each.number] for each in present]
