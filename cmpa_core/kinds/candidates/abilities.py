"""Sensitivity and specificity for each annotator and class."""

import numpy as np
import pandas as pd
from scipy.special import logit, ndtri

from cmpa_core.analysis.fitted import Fitted
from cmpa_core.core.memo import once
from cmpa_core.model.arrays import Floats
from cmpa_core.model.inference.crowd import INTERVAL, Abilities

MEASURES = ("sensitivity", "specificity")


@once
def ability_table(fitted: Fitted) -> pd.DataFrame:
    """One row for each annotator and class, with sensitivity and specificity.

    Each has its 90% interval, its count of decisions, and the share of it that comes from the
    prior.
    """
    encoding, posterior = fitted.encoding, fitted.posterior
    abilities, counts = posterior.crowd_estimates.abilities, posterior.counts
    trials = counts.hit + counts.miss
    if not fitted.model.abilities:
        trials = np.full_like(trials, np.nan)
    columns = {"": abilities.estimate, "_low": abilities.low, "_high": abilities.high, "_n": trials}
    names, classes = encoding.annotators, encoding.classes
    keys = {
        "annotator": names.repeat(len(classes)),
        "class": classes.take(np.tile(np.arange(len(classes)), len(names))),
    }
    values = {
        measure + suffix: np.hsplit(table, 2)[half].ravel()
        for half, measure in enumerate(MEASURES)
        for suffix, table in columns.items()
    }
    borrowed = zip(MEASURES, np.hsplit(_borrowed(abilities, trials), 2), strict=True)
    return pd.DataFrame(
        keys | values | {f"{measure}_borrowed": share.ravel() for measure, share in borrowed}
    )


def _borrowed(abilities: Abilities, trials: Floats) -> Floats:
    """The share of each estimate's precision that the annotator's own decisions do not supply.

    On the logit scale, n decisions at a rate p bring a precision of n·p·(1 − p). The whole is
    read from the interval, so that this holds for any model.
    """
    low, high = (logit(np.clip(end, 1e-12, 1 - 1e-12)) for end in (abilities.low, abilities.high))
    variance = ((high - low) / (ndtri(INTERVAL[1]) - ndtri(INTERVAL[0]))) ** 2
    own = trials * abilities.estimate * (1 - abilities.estimate)
    borrowed: Floats = np.clip(1 - own * variance, 0, 1)
    return borrowed
