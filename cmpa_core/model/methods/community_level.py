"""The community level of CommunityMPA: centres, spreads and sizes (equations 12 to 23)."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cmpa_core.model.arrays import Floats
from cmpa_core.model.inference.distributions import Beta, Gamma, Normal

TRUNCATION = 10
"""The most communities that a fit can hold."""


@dataclass(frozen=True)
class Priors:
    """Hyperparameters; the defaults are the paper's, alike for sensitivity and specificity."""

    centre_mean: float = 0.0  # d0, t0
    centre_variance: float = 1.0  # d1, t1
    precision_shape: float = 5.0  # e0, u0
    precision_rate: float = 1.0  # e1, u1
    scale_shape: float = 1.0  # s0
    scale_rate: float = 1.0  # s1


WIDE_PRIORS = Priors(centre_variance=4.0, precision_shape=2.0)
"""The default's priors. Under the paper's, a centre at 2% or 98% is four standard deviations out,
and members stay so close to their centre that one broad group is cut into several, differently from
each start."""


class Moments(NamedTuple):
    """Sums over annotators, weighted by membership: of 1 (C,), E[α] and E[α²] (C × D)."""

    size: Floats
    first: Floats
    second: Floats


@dataclass(frozen=True)
class Sizes:
    """q(Δ) and q(b): the stick that is broken into the communities' shares.

    With fewer than `TRUNCATION` communities each has a stick, and the rest of the process stays at
    its prior. At the truncation, the last stick is fixed at 1.
    """

    sticks: Beta
    scale: Gamma
    priors: Priors

    @classmethod
    def given(cls, members: Floats, scale: float, priors: Priors) -> "Sizes":
        """One update on the (C,) expected numbers of `members`, from this mean of b."""
        sticks = update_sticks(members, scale)
        return cls(sticks, update_scale(sticks, priors), priors)

    def updated(self, members: Floats) -> "Sizes":
        return self.given(members, float(self.scale.mean), self.priors)

    def log_weights(self, count: int) -> Floats:
        """E[log Φ(Δ)] of the `count` communities, the first line of equation 11."""
        own: Floats = np.append(self.sticks.mean_log, 0)[:count]
        earlier: Floats = np.concatenate([[0], np.cumsum(self.sticks.mean_log_rest)])[:count]
        return earlier + own

    def divergence(self) -> float:
        stick_prior = self.scale.mean_log + (self.scale.mean - 1) * self.sticks.mean_log_rest
        return (
            self.sticks.divergence_from_uniform()
            - float(stick_prior.sum())
            + self.scale.divergence(self.priors.scale_shape, self.priors.scale_rate)
        )


@dataclass(frozen=True)
class Communities:
    """q(τ, ν) and q(1/σ, 1/Ω), each C × D, and the communities' sizes."""

    centres: Normal
    precisions: Gamma
    sizes: Sizes
    priors: Priors

    @classmethod
    def start(cls, moments: Moments, priors: Priors) -> "Communities":
        """One update from the priors."""
        precision = np.full_like(moments.first, priors.precision_shape / priors.precision_rate)
        sizes = Sizes.given(moments.size, priors.scale_shape / priors.scale_rate, priors)
        return _update(moments, precision, sizes, priors)

    def updated(self, moments: Moments) -> "Communities":
        return _update(moments, self.precisions.mean, self.sizes.updated(moments.size), self.priors)

    def log_weights(self) -> Floats:
        """(C,) E[log Φ(Δ)]."""
        return self.sizes.log_weights(len(self.centres.mean))

    def divergence(self) -> float:
        priors = self.priors
        return (
            self.centres.divergence(priors.centre_mean, priors.centre_variance)
            + self.precisions.divergence(priors.precision_shape, priors.precision_rate)
            + self.sizes.divergence()
        )


def _update(moments: Moments, precision: Floats, sizes: Sizes, priors: Priors) -> Communities:
    centres = update_centres(moments, precision, priors)
    return Communities(centres, update_precisions(moments, centres, priors), sizes, priors)


def update_centres(moments: Moments, precision: Floats, priors: Priors) -> Normal:
    """C × D; equations 12, 13, 16 and 17."""
    variance = 1 / (1 / priors.centre_variance + precision * moments.size[:, None])
    pull = priors.centre_mean / priors.centre_variance + precision * moments.first
    return Normal(variance * pull, variance)


def update_precisions(moments: Moments, centres: Normal, priors: Priors) -> Gamma:
    """C × D; equations 14, 15, 18 and 19."""
    size = moments.size[:, None]
    scatter = moments.second - 2 * moments.first * centres.mean + size * centres.mean_square
    shape = np.broadcast_to(priors.precision_shape + size / 2, scatter.shape)
    return Gamma(shape, priors.precision_rate + scatter / 2)


def update_sticks(size: Floats, scale: float) -> Beta:
    """Equations 20 and 21."""
    later = size.sum() - np.cumsum(size)
    return Beta(1 + size[: TRUNCATION - 1], scale + later[: TRUNCATION - 1])


def update_scale(sticks: Beta, priors: Priors) -> Gamma:
    """Equations 22 and 23."""
    shape = priors.scale_shape + len(sticks.yes)
    return Gamma(np.array(shape), np.array(priors.scale_rate - sticks.mean_log_rest.sum()))
