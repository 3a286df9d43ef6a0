"""The interface of a model of the annotators, and the estimates that it reports."""

from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np
from scipy.special import expit, ndtri

from cmpa_core.model.arrays import Floats
from cmpa_core.model.inference.distributions import Normal
from cmpa_core.model.inference.truth import Outcomes

INTERVAL = (0.05, 0.95)
"""The quantiles between which an ability's interval lies."""


@dataclass(frozen=True)
class Abilities:
    """Each annotator's sensitivities and specificities with their 90% intervals, each J × D."""

    estimate: Floats
    low: Floats
    high: Floats

    @classmethod
    def from_logits(cls, logits: Normal) -> "Abilities":
        low, high = (logits.mean + ndtri(level) * np.sqrt(logits.variance) for level in INTERVAL)
        return cls(expit(logits.mean), expit(low), expit(high))


@dataclass(frozen=True)
class CrowdEstimates:
    """A fitted crowd. A model without communities has C = 0.

    Attributes:
        abilities: J × D estimates and intervals.
        memberships: J × C probabilities.
        profiles: C × D, the abilities at the centre of each community.
        support: (C,) how far the bound falls without each community, up to `search.DECISIVE`;
            None where no search was made.
    """

    abilities: Abilities
    memberships: Floats
    profiles: Floats
    support: Floats | None = None

    @property
    def rough(self) -> Floats:
        return self.abilities.estimate

    @classmethod
    def without_communities(cls, abilities: Abilities) -> "CrowdEstimates":
        annotators, width = abilities.estimate.shape
        return cls(abilities, np.empty((annotators, 0)), np.empty((0, width)))


class FittedCrowd(Protocol):
    """`CrowdEstimates`, or an object that computes them when they are first read."""

    @property
    def rough(self) -> Floats:
        """J × D abilities that are at hand without a search for communities."""

    @property
    def abilities(self) -> Abilities: ...

    @property
    def memberships(self) -> Floats: ...

    @property
    def profiles(self) -> Floats: ...

    @property
    def support(self) -> Floats | None: ...


class AnnotatorModel(Protocol):
    """The variational factors that describe annotators."""

    @property
    def log_rates(self) -> Outcomes:
        """The expected log-probability of a hit and of a miss, or a lower bound on it."""

    def updated(self, counts: Outcomes) -> Self:
        """The factors after coordinate ascent on these expected counts."""

    def divergence(self) -> float:
        """KL divergence from the prior, constants included."""

    def crowd_estimates(self, counts: Outcomes) -> CrowdEstimates:
        """The estimates that users see."""


def crowd_bound(crowd: AnnotatorModel, counts: Outcomes) -> float:
    """The terms of the lower bound that involve annotators."""
    return counts.dot(crowd.log_rates) - crowd.divergence()
