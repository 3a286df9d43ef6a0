"""Arrays of distributions that know their own expectations and divergence."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv, betaln, digamma, gammaln

from cmpa_core.model.arrays import Floats


@dataclass(frozen=True)
class Beta:
    """Beta distributions, by their pseudo-counts of yes and no."""

    yes: Floats
    no: Floats

    @property
    def mean(self) -> Floats:
        return self.yes / (self.yes + self.no)

    @cached_property
    def mean_log(self) -> Floats:
        """E[log x]."""
        return digamma(self.yes) - digamma(self.yes + self.no)

    @cached_property
    def mean_log_rest(self) -> Floats:
        """E[log(1 - x)]."""
        return digamma(self.no) - digamma(self.yes + self.no)

    def quantile(self, level: float) -> Floats:
        return np.asarray(betaincinv(self.yes, self.no, level), np.float64)

    def divergence_from_uniform(self) -> float:
        """Summed KL divergence from Beta(1, 1), which is minus the entropy."""
        weighted = (self.yes - 1) * self.mean_log + (self.no - 1) * self.mean_log_rest
        return float(np.sum(weighted - betaln(self.yes, self.no)))


@dataclass(frozen=True)
class Dirichlet:
    """Dirichlet distributions along the last axis, by their pseudo-counts."""

    counts: Floats

    @cached_property
    def _total(self) -> Floats:
        total: Floats = self.counts.sum(axis=-1, keepdims=True)
        return total

    @cached_property
    def mean(self) -> Floats:
        return self.counts / self._total

    @property
    def variance(self) -> Floats:
        return self.mean * (1 - self.mean) / (self._total + 1)

    @cached_property
    def mean_log(self) -> Floats:
        """E[log x]."""
        return digamma(self.counts) - digamma(self._total)

    def divergence(self, prior: Floats) -> float:
        """Summed KL divergence from Dirichlet(prior)."""
        each = (self.counts - prior) * self.mean_log - gammaln(self.counts) + gammaln(prior)
        totals = gammaln(self._total) - gammaln(prior.sum(axis=-1, keepdims=True))
        return float(each.sum() + totals.sum())


class Normal(NamedTuple):
    """Normal distributions, by mean and variance."""

    mean: Floats
    variance: Floats

    @property
    def mean_square(self) -> Floats:
        return self.mean**2 + self.variance

    def divergence(self, mean: float | Floats, variance: float | Floats) -> float:
        """Summed KL divergence from Normal(mean, variance)."""
        spread = (self.variance + (self.mean - mean) ** 2) / variance
        return float(0.5 * np.sum(spread - 1 - np.log(self.variance / variance)))


@dataclass(frozen=True)
class Gamma:
    """Gamma distributions, by shape and rate. An Inverse-Gamma variance is a Gamma precision."""

    shape: Floats
    rate: Floats

    @cached_property
    def mean(self) -> Floats:
        return self.shape / self.rate

    @cached_property
    def mean_log(self) -> Floats:
        """E[log x]."""
        return digamma(self.shape) - np.log(self.rate)

    def divergence(self, shape: float, rate: float) -> float:
        """Summed KL divergence from Gamma(shape, rate)."""
        own = self.shape * np.log(self.rate) - gammaln(self.shape)
        other = shape * np.log(rate) - gammaln(shape)
        rest = (self.shape - shape) * self.mean_log - (self.rate - rate) * self.mean
        return float(np.sum(own - other + rest))
