"""The communities that have members: numbered from 1, the most informed first, and named."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cmpa_core.analysis.fitted import Badge, Fitted
from cmpa_core.analysis.wording import counted
from cmpa_core.core.memo import once
from cmpa_core.kinds.candidates.community_names import name_communities, profile_quality
from cmpa_core.model.arrays import Flags, Floats, Ints
from cmpa_core.variants import scale_variant

FIRM_MEMBERSHIP = 0.9
"""A membership is firm from this probability. A firm community's members must average it."""
FIRM_SUPPORT = 5.0
"""Removing a firm community lowers the bound by at least this many nats: a Bayes factor of 150."""


@dataclass(frozen=True)
class Membership:
    """Who belongs where. A model without communities has C = 0, and every `home` is -1.

    Attributes:
        probability: J × C.
        home: (J,) each annotator's most probable community, from 0.
        profiles: C × D.
        quality: (C,) the informedness of each profile.
        support: (C,) how far the bound falls without each; NaN where no search was made.
    """

    names: list[str]
    probability: Floats
    home: Ints
    profiles: Floats
    quality: Floats
    support: Floats

    @property
    def firm(self) -> Flags:
        """(C,) whether the fit is clearly worse without the community, and its members are unlikely
        to belong to another."""
        belongs = self.home[:, None] == np.arange(len(self.names))
        clear: Flags = np.sum(belongs * (self.probability - FIRM_MEMBERSHIP), axis=0) >= 0
        return clear & (self.support >= FIRM_SUPPORT)


@once
@scale_variant("kinds.ratings.communities")
def membership_of(fitted: Fitted) -> Membership:
    crowd_estimates = fitted.posterior.crowd_estimates
    if not len(crowd_estimates.profiles):
        nowhere = np.full(len(crowd_estimates.memberships), -1)
        none = np.empty(0)
        return Membership(
            [], crowd_estimates.memberships, nowhere, crowd_estimates.profiles, none, none
        )
    weights = class_weights(fitted)
    occupied = np.unique(crowd_estimates.memberships.argmax(axis=1))
    quality = profile_quality(crowd_estimates.profiles[occupied], weights)
    order = np.argsort(-quality, kind="stable")
    profiles = crowd_estimates.profiles[occupied[order]]
    probability = crowd_estimates.memberships[:, occupied[order]]
    decisions = probability.T @ (fitted.posterior.counts.hit + fitted.posterior.counts.miss)
    names = name_communities(profiles, list(fitted.encoding.classes), weights, decisions)
    support = np.full(len(names), np.nan)
    if crowd_estimates.support is not None:
        support = crowd_estimates.support[occupied[order]]
    home = probability.argmax(axis=1)
    return Membership(names, probability, home, profiles, quality[order], support)


def badges_of(fitted: Fitted) -> tuple[Badge, ...]:
    """Each community's name and hue: those stored in the project, or else the automatic ones."""
    own = (Badge(name, hue) for hue, name in enumerate(membership_of(fitted).names))
    return fitted.badges or tuple(own)


def class_weights(fitted: Fitted) -> Floats:
    """(K,) each class's share of the decisions on true candidates."""
    counts = fitted.posterior.counts
    true = np.hsplit(counts.hit + counts.miss, 2)[0].sum(axis=0) + 1e-12
    weights: Floats = true / true.sum()
    return weights


@once
def community_sizes(fitted: Fitted) -> pd.DataFrame:
    """One row a community: `community`, `name`, `prevalence`, `members`, `firm`, `judgments`."""
    membership, votes = membership_of(fitted), fitted.encoding.decisions.votes
    belongs = membership.home[:, None] == np.arange(len(membership.names))
    return pd.DataFrame(
        {
            "community": np.arange(len(membership.names)) + 1,
            "name": pd.array([badge.name for badge in badges_of(fitted)], dtype="str"),
            "prevalence": membership.probability.mean(axis=0),
            "members": belongs.sum(axis=0),
            "firm": membership.firm,
            "judgments": np.bincount(votes.annotator) @ belongs,
        }
    )


@once
@scale_variant("kinds.ratings.communities")
def community_table(fitted: Fitted) -> pd.DataFrame:
    """One row for each community and class, with the abilities at the community's centre."""
    classes = pd.DataFrame({"class": fitted.encoding.classes})
    sensitivity, specificity = np.hsplit(membership_of(fitted).profiles, 2)
    table = community_sizes(fitted).drop(columns="judgments").merge(classes, how="cross")
    return table.assign(sensitivity=sensitivity.ravel(), specificity=specificity.ravel())


@once
def firmness_table(fitted: Fitted) -> pd.DataFrame:
    """`community_sizes`, with its `firm_members`, and its `verdict` and `reason` in words."""
    membership, sizes = membership_of(fitted), community_sizes(fitted)
    sure = membership.probability.max(axis=1) >= FIRM_MEMBERSHIP
    reasons = np.select(
        [np.isnan(membership.support), membership.support < FIRM_SUPPORT, ~membership.firm],
        [
            "The paper's recipe makes one random start; another seed may give other communities.",
            "The model fits almost as well without this community.",
            "The model fits clearly worse without this community, but many of its members could "
            "belong to another.",
        ],
        "The model fits clearly worse without this community, and its members are unlikely to "
        "belong to another.",
    )
    return sizes.assign(
        firm_members=np.bincount(membership.home[sure], minlength=len(sizes)),
        verdict=np.where(membership.firm, "Firm", "Tentative"),
        reason=reasons,
    )


def firmness_finding(fitted: Fitted) -> str:
    table = firmness_table(fitted)
    firm, annotators = int(table["firm"].sum()), table["members"].sum()
    return (
        f"{firm} of the {len(table)} communities {'is' if firm == 1 else 'are'} firm, and the "
        f"model is {FIRM_MEMBERSHIP:.0%} sure of the community of "
        f"{table['firm_members'].sum():,} of "
        f"{counted(annotators, 'annotator')}."
    )
