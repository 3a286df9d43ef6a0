"""The kinds of rater. Unlike communities of a classification, they are fixed beforehand."""

import numpy as np
import pandas as pd
from scipy.special import ndtr

from cmpa_core.analysis.communities import FIRM_SUPPORT, Membership, community_sizes
from cmpa_core.analysis.fitted import Fitted
from cmpa_core.core.memo import once
from cmpa_core.kinds.candidates.community_names import EVERYONE
from cmpa_core.kinds.ratings.fit import ratings_of
from cmpa_core.kinds.ratings.flags import spammer_kinds
from cmpa_core.kinds.ratings.labels import scale_of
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


@once
def membership_of(fitted: Fitted) -> Membership:
    """The kinds that have members, and each rater's chance of being of each."""
    raters = len(fitted.encoding.annotators)
    if not fitted.model.communities:
        none = np.empty(0)
        return Membership(
            [], np.empty((raters, 0)), np.full(raters, -1), np.empty((0, 2)), none, none
        )
    chances = _chances(fitted)
    occupied, home = np.unique(chances.argmax(axis=1), return_inverse=True)
    probability = chances[:, occupied] / chances[:, occupied].sum(axis=1, keepdims=True)
    correlation = pd.Series(ratings_of(fitted).screening.correlation)
    return Membership(
        names=[_NAMES[kind] for kind in occupied] if len(occupied) > 1 else [EVERYONE],
        probability=probability,
        home=home,
        profiles=np.full((len(occupied), 2), np.nan),
        quality=np.array(correlation.groupby(home).mean().fillna(0), np.float64),
        support=np.full(len(occupied), FIRM_SUPPORT),  # so that only clear members make one firm
    )


def _chances(fitted: Fitted) -> Floats:
    """J × kinds, from the uncertainty of each rater's offset and noise."""
    fit = ratings_of(fitted)
    offset, error = np.nan_to_num(fit.habits.offset), np.nan_to_num(fit.habits.offset_error) + 1e-9
    generous, harsh = (ndtr((side * offset - _MARKED_OFFSET) / error) for side in (1, -1))
    noise = pd.Series(fit.habits.noise).clip(lower=_LEAST_NOISE)
    excess = np.log((noise / (_NOISY * noise.median())).to_numpy())
    excess[fit.screening.compared < FEWEST_RATINGS] = -np.inf  # one slip would make them noisy
    noisy = np.maximum(ndtr(excess * np.sqrt(2 * fit.screening.compared + 8)), fit.screening.wild)
    steady = np.array([1 - generous - harsh, generous, harsh]) * (1 - noisy)
    spammer = fit.screening.spammer
    kinds = [spammer & (spammer_kinds(fitted) == kind) for kind in _SPAMMERS]
    return np.vstack([steady * ~spammer, noisy * ~spammer, *kinds]).T


def community_profiles(fitted: Fitted) -> pd.DataFrame:
    """`community_sizes`, with the members' mean `offset`, `noise` and `informedness`."""
    fit, span = ratings_of(fitted), scale_of(fitted.corpus.kind).span
    columns = {"offset": span * fit.habits.offset, "noise": span * fit.habits.noise}
    members = pd.DataFrame(columns | {"informedness": fit.screening.correlation})
    means = members.groupby(membership_of(fitted).home + 1).mean()
    return community_sizes(fitted).join(means, on="community")


def community_table(fitted: Fitted) -> pd.DataFrame:
    """The usual columns, without abilities, and then `offset` and `noise`."""
    table = community_profiles(fitted)
    usual = {"class": fitted.encoding.classes[0], "sensitivity": np.nan, "specificity": np.nan}
    sizes = community_sizes(fitted).drop(columns="judgments")
    return sizes.assign(**usual, offset=table["offset"], noise=table["noise"])
