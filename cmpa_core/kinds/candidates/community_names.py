"""Names for communities, from their profiles."""

from collections.abc import Sequence

import numpy as np

from cmpa_core.analysis.membership import EVERYONE, distinct
from cmpa_core.model.arrays import Floats

_GUESSING = 0.15  # up to this informedness, answers are little better than guesses
_MARKED = 0.15  # a community is named after an ability that lags by this much
_NOTICEABLE = 0.05  # a lag of this much is enough to distinguish two communities with one name
_FEWEST_DECISIONS = 10  # with fewer, an ability is mostly its prior of one half


def profile_quality(profiles: Floats, class_weights: Floats) -> Floats:
    """(C,) sensitivity + specificity − 1, averaged over the classes by these weights."""
    sensitivity, specificity = np.hsplit(profiles, 2)
    quality: Floats = (sensitivity + specificity - 1) @ class_weights
    return quality


def name_communities(
    profiles: Floats, classes: Sequence[str], class_weights: Floats, decisions: Floats | None = None
) -> list[str]:
    """Distinct names for the communities, from C × D profiles sorted best first.

    An ability with few `decisions` (C × D) behind it is not counted as a weakness.
    """
    if len(profiles) == 1:
        return [EVERYONE]
    quality = profile_quality(profiles, class_weights)
    gaps = profiles[0] - profiles
    if decisions is not None:
        gaps *= np.minimum(decisions, decisions[0]) >= _FEWEST_DECISIONS
    names: list[str] = []
    for rank, (profile, score) in enumerate(zip(profiles, quality, strict=True)):
        name = (
            _extreme(profile, classes, score)
            or ("Top annotators" if rank == 0 else None)
            or _shortfall(gaps[rank], classes, class_weights)
            or _level(score, quality[0])
        )
        if name in names:
            name = _made_distinct(name, profiles[names.index(name)] - profile, classes)
        names.append(distinct(name, names))
    return names


def _extreme(profile: Floats, classes: Sequence[str], quality: float) -> str | None:
    sensitivity, specificity = np.hsplit(profile, 2)
    habit = int(np.argmin(specificity))
    if quality < -2 * _GUESSING:
        return "Contrary"
    if len(classes) > 1 and sensitivity.min() > 0.6 and specificity.max() < 0.4:
        return "Ticks everything"  # which one class an answer does not allow
    if sensitivity[habit] > 0.8 and specificity[habit] < 0.25:
        return f"Always {classes[habit]}"
    if quality >= _GUESSING:
        return None
    leaning = sensitivity[habit] > 0.6 and specificity[habit] < 0.45
    return f"Guessing, mostly {classes[habit]}" if leaning else "Guessing"


def _shortfall(gap: Floats, classes: Sequence[str], class_weights: Floats) -> str | None:
    """A name for one ability that lags behind the best community's far more than the others."""
    misses, false_alarms = np.hsplit(gap, 2)
    habit = int(np.argmax(false_alarms))
    if false_alarms[habit] > _MARKED and false_alarms[habit] > misses[habit] + _MARKED:
        return f"Biased to {classes[habit]}"
    weakness = int(np.argmax(misses))
    if misses[weakness] > misses @ class_weights + 2 * _MARKED:
        return f"Weak on {classes[weakness]}"
    return None


def _level(quality: float, best: float) -> str:
    if quality > 0.8 * best:
        return "Good annotators"
    return "Average annotators" if quality > 0.55 * best else "Weak annotators"


def _made_distinct(name: str, gap: Floats, classes: Sequence[str]) -> str:
    """A name that is taken, extended by the class in which this community is furthest below the
    better one that has it."""
    misses, _ = np.hsplit(gap, 2)
    weakness = int(np.argmax(misses))
    return f"{name}, weaker on {classes[weakness]}" if misses[weakness] > _NOTICEABLE else name
