"""The kinds of rater. Unlike communities of a classification, they are fixed beforehand."""

import numpy as np
import pandas as pd
from scipy.special import ndtr

from cmpa_core.analysis.estimate import Estimate
from cmpa_core.analysis.membership import EVERYONE, FIRM_SUPPORT, Membership
from cmpa_core.kinds.ratings.evidence import spammer_kinds
from cmpa_core.kinds.ratings.labels import scale_of
from cmpa_core.kinds.ratings.model.fit import RatingFit
from cmpa_core.kinds.ratings.model.screening import FEWEST_RATINGS
from cmpa_core.model.arrays import Floats

_MARKED_OFFSET = 0.1  # of the scale: a little under half a step of five points
_NOISY = 1.5  # times the median rater's noise
_LEAST_NOISE = 0.05  # of the scale; nobody is noisy merely beside perfect colleagues
_SPAMMERS = {
    "constant": "Constant raters",
    "random": "Random raters",
    "contrary": "Reversed raters",
}
_NAMES = ("Typical raters", "Generous raters", "Harsh raters", "Noisy raters", *_SPAMMERS.values())


def membership_of(estimate: Estimate, fit: RatingFit) -> Membership:
    """The kinds that have members, and each rater's chance of being of each."""
    if not estimate.model.communities:
        return Membership.none(len(estimate.encoding.annotators), "offset", "noise")
    chances = _chances(estimate, fit)
    occupied, home = np.unique(chances.argmax(axis=1), return_inverse=True)
    probability = chances[:, occupied] / chances[:, occupied].sum(axis=1, keepdims=True)
    correlation, span = pd.Series(fit.screening.correlation), scale_of(estimate.corpus.kind).span
    habits = pd.DataFrame({"offset": span * fit.habits.offset, "noise": span * fit.habits.noise})
    means = habits.groupby(home).mean()
    return Membership(
        names=[_NAMES[kind] for kind in occupied] if len(occupied) > 1 else [EVERYONE],
        probability=probability,
        home=home,
        quality=np.array(correlation.groupby(home).mean().fillna(0), np.float64),
        support=np.full(len(occupied), FIRM_SUPPORT),  # so that only clear members make one firm
        columns={name: means[name].to_numpy() for name in habits.columns},
    )


def _chances(estimate: Estimate, fit: RatingFit) -> Floats:
    """J × kinds, from the uncertainty of each rater's offset and noise."""
    offset, error = np.nan_to_num(fit.habits.offset), np.nan_to_num(fit.habits.offset_error) + 1e-9
    generous, harsh = (ndtr((side * offset - _MARKED_OFFSET) / error) for side in (1, -1))
    noise = pd.Series(fit.habits.noise).clip(lower=_LEAST_NOISE)
    excess = np.log((noise / (_NOISY * noise.median())).to_numpy())
    excess[fit.screening.compared < FEWEST_RATINGS] = -np.inf  # one slip would make them noisy
    noisy = np.maximum(ndtr(excess * np.sqrt(2 * fit.screening.compared + 8)), fit.screening.wild)
    steady = np.array([1 - generous - harsh, generous, harsh]) * (1 - noisy)
    spammer = fit.screening.spammer
    kinds = [spammer & (spammer_kinds(estimate, fit) == kind) for kind in _SPAMMERS]
    return np.vstack([steady * ~spammer, noisy * ~spammer, *kinds]).T
