"""Sensitivity and specificity for each annotator and class, and for each community."""

import numpy as np
import pandas as pd
from scipy.special import logit, ndtri

from cmpa_core.analysis.estimate import Estimate
from cmpa_core.analysis.membership import Membership
from cmpa_core.kinds.candidates.community_names import name_communities, profile_quality
from cmpa_core.model.arrays import Floats
from cmpa_core.model.inference.crowd import INTERVAL, Abilities
from cmpa_core.model.result import Fit

MEASURES = ("sensitivity", "specificity")


def table_of_abilities(estimate: Estimate, posterior: Fit) -> pd.DataFrame:
    """One row for each annotator and class, with sensitivity and specificity.

    Each has its 90% interval, its count of decisions, and the share of it that comes from the
    prior.
    """
    abilities, counts = posterior.crowd_estimates.abilities, posterior.counts
    trials = counts.hit + counts.miss
    if not estimate.model.abilities:
        trials = np.full_like(trials, np.nan)
    columns = {"": abilities.estimate, "_low": abilities.low, "_high": abilities.high, "_n": trials}
    names, classes = estimate.encoding.annotators, estimate.encoding.classes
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


def membership_of(posterior: Fit, classes: list[str]) -> Membership:
    """The communities that have members, the most informed first, named after their abilities."""
    crowd, weights = posterior.crowd_estimates, class_weights(posterior)
    if not len(crowd.profiles):
        return Membership.none(len(crowd.memberships))
    occupied = np.unique(crowd.memberships.argmax(axis=1))
    quality = profile_quality(crowd.profiles[occupied], weights)
    order = np.argsort(-quality, kind="stable")
    kept = occupied[order]
    profiles, probability = crowd.profiles[kept], crowd.memberships[:, kept]
    decisions = probability.T @ (posterior.counts.hit + posterior.counts.miss)
    halves = zip(MEASURES, np.hsplit(profiles, 2), strict=True)
    return Membership(
        names=name_communities(profiles, classes, weights, decisions),
        probability=probability,
        home=probability.argmax(axis=1),
        quality=quality[order],
        support=np.full(len(kept), np.nan) if crowd.support is None else crowd.support[kept],
        columns={measure: half.ravel() for measure, half in halves},
    )


def class_weights(posterior: Fit) -> Floats:
    """(K,) each class's share of the decisions on true candidates."""
    counts = posterior.counts
    true = np.hsplit(counts.hit + counts.miss, 2)[0].sum(axis=0) + 1e-12
    weights: Floats = true / true.sum()
    return weights
