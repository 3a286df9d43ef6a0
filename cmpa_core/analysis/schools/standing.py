"""What belonging to a school excuses. The fit has one label an item, and so takes every answer of
a school that it does not follow for a mistake."""

from typing import NamedTuple

import numpy as np

from cmpa_core.analysis.fitted import Fitted
from cmpa_core.analysis.labels import winners
from cmpa_core.analysis.schools.membership import school_of, schools_of
from cmpa_core.analysis.schools.parting import views_of
from cmpa_core.core.memo import once
from cmpa_core.model.arrays import Flags, Floats, Ints, ratio


class Standing(NamedTuple):
    """(J,) each annotator beside their own school; 0 for those who are in none.

    Attributes:
        following: How closely they follow their school, where its typical member has 1.
        outvoted: Whether the labels often go against their school where the schools part.
    """

    following: Floats
    outvoted: Flags


_FOLLOWED = 0.9  # of a school's answers where the schools part; above it, the labels are its own


@once
def standing_of(fitted: Fitted) -> Standing:
    """Hold each annotator against their own school."""
    school, strength, _ = schools_of(fitted)
    following = np.zeros(len(school))
    for each in range(school.max() + 1):
        members = school == each
        following[members] = strength[members] / np.median(strength[members])
    return Standing(following, np.append(~(followed(fitted) > _FOLLOWED), False)[school])


def followed(fitted: Fitted) -> Floats:
    """(S,) where the schools part, the share of each one's answers that are the fit's label."""
    views = views_of(fitted)
    choice, label = views.choice[:, views.parted], winners(fitted).candidate[views.parted]
    return ratio(np.sum(choice == label, axis=1), np.sum(choice >= 0, axis=1))


def is_school_view(fitted: Fitted, annotator: Ints, candidate: Ints) -> Flags:
    """Whether each answer is that of its annotator's school, on an item where the schools part."""
    school = school_of(fitted)
    if school.max() < 0:
        return np.zeros(len(annotator), bool)
    views, own = views_of(fitted), school[annotator]
    slot = fitted.encoding.decisions.candidates.item[candidate]
    held: Flags = (own >= 0) & views.parted[slot] & (views.choice[own, slot] == candidate)
    return held
