"""Detecting two camps of annotators that each agree among themselves, but not with each other.

A fit follows whoever agrees most, so five accounts that copy each other can look like experts and
make fifteen honest people look like guessers. But real guessers do not agree with each other. So
where a fit discounts many people, their answers are fitted separately. If they then look skilled
and the first fit's leaders do not, there are two camps. Controls choose between the camps where
they can. Otherwise the larger camp takes over, but only from leaders who look like a ring: a crowd
of weak annotators who share a bias also agrees against its few experts.
"""

from typing import NamedTuple

import numpy as np

from cmpa_core.kinds.classes.model.answer_sheet import Sheet
from cmpa_core.kinds.classes.model.controls import better_on_controls
from cmpa_core.kinds.classes.model.labelling import (
    AGREEING,
    DISCOUNTED,
    SILENCED,
    TRIAL_SWEEPS,
    Labelling,
    find_labels,
)
from cmpa_core.kinds.classes.model.two_classes import LeadingPair

_FEWEST_ANSWERS = 10  # with fewer, someone's skill is mostly borrowed from the crowd
_CAMP = 1 / 4  # a camp needs this share of the people; a smaller one casts no doubt on the leaders
_FEWEST_IN_CAMP = 3  # two people can agree by luck
# The gain in informedness that reveals a camp; independent annotators score the same whoever else
# is in the fit.
_RISE = 0.2
# A ring ignores the items, so by its labels honest people keep under this share of their
# informedness. By the labels of experts, weak annotators keep more.
_KEPT_UNDER_A_RING = 0.15


class Camps(NamedTuple):
    """The `labelling` to follow, and what stands against it.

    Attributes:
        opposed: The other camp's share of the people in both; 0 where there is none.
        changed: Whether this is another labelling than the one first found.
        overruled: Whether known answers chose it.
    """

    labelling: Labelling
    opposed: float = 0.0
    changed: bool = False
    overruled: bool = False


def choose_camp(sheet: Sheet, first: Labelling, max_sweeps: int) -> Camps:
    """Keep the `first` labelling, or switch to that of a camp that it mistakes for guessers."""
    work = sheet.given.sum(axis=1)
    counted = work >= _FEWEST_ANSWERS
    enough = max(_FEWEST_IN_CAMP, _CAMP * counted.sum())
    if counted.sum() <= enough:
        return Camps(first)
    before, discounted = first.informedness, first.discounted(work * counted)
    leaders = counted & ~discounted
    if np.sum(counted & discounted) < enough or not leaders.any():
        return Camps(first)

    voice = np.where(discounted, 1, SILENCED)
    rival = find_labels(sheet, min(max_sweeps, TRIAL_SWEEPS), voice=voice)
    after = rival.informedness
    camp = counted & discounted & (after > np.maximum(before, 0) + _RISE)
    if rival.trust < AGREEING or camp.sum() < enough:
        return Camps(first)
    leaders_hold = np.median(after[leaders]) >= DISCOUNTED * np.median(after[camp])
    if leaders_hold or better_on_controls(sheet, first, rival):
        return Camps(first)

    share = float(camp.sum() / (camp.sum() + leaders.sum()))
    overruled = better_on_controls(sheet, rival, first)
    kept = np.median(before[camp]) / np.median(after[camp])
    # With two main classes, the side of contrary annotators was already chosen, by all the people.
    ring = (abs(kept) if LeadingPair.of(sheet, first) else kept) < _KEPT_UNDER_A_RING
    if not (overruled or (ring and share > 1 / 2)):
        return Camps(first, share)
    finished = rival if rival.converged else find_labels(sheet, max_sweeps, voice=voice)
    return Camps(finished, 1 - share, True, overruled)
