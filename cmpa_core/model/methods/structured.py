"""CommunityMPA with a tighter approximation than the paper's, used by default.

docs/explanation/derivation.md derives every update here, and maps its symbols to these names.

The paper treats an annotator's abilities α as independent of their community x and its centre τ.
As a result, annotators seldom leave the community that they start in, a centre moves very slowly
when its members gave few answers, and abilities with no data behind them lower the bound. Here
abilities are conditional on both, q(x) q(τ) q(α | x, τ). The logistic function is bounded by the
tilted bound of Saul and Jordan (1999), which stays tight for abilities near 0 and 1.

Annotators lie along the last axis in this module, because NumPy is fastest along it.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import entr, expit, logit

from cmpa_core.model.arrays import Floats, Ints
from cmpa_core.model.inference.crowd import Abilities, CrowdEstimates, crowd_bound
from cmpa_core.model.inference.distributions import Gamma, Normal
from cmpa_core.model.inference.truth import Outcomes
from cmpa_core.model.methods.community_level import Communities, Priors, Sizes

_LONGEST_STEP = 1.5  # on the logit scale; Newton's method overshoots on flat likelihoods
_STEP_LENGTHS = (1, 1 / 2, 1 / 8, 0)
_STEPS_TO_ADMIT = 4  # four steps of the longest length reach from 5% to 95%


class HitCounts(NamedTuple):
    """Each annotator's expected hits, and decisions in all; each D × J."""

    hits: Floats
    trials: Floats

    @classmethod
    def of(cls, counts: Outcomes) -> "HitCounts":
        return cls(counts.hit.T.copy(), (counts.hit + counts.miss).T.copy())


class Conditionals(NamedTuple):
    """q(α | x, τ) = Normal(mean + lean × (τ - E[τ]), variance), each array C × D × J."""

    mean: Floats
    variance: Floats
    lean: Floats

    def marginal_variance(self, centres: Normal) -> Floats:
        """Var[α | x], which includes the uncertainty about the centre."""
        return self.variance + self.lean**2 * centres.variance[..., None]

    def scatter(self, centres: Normal) -> Floats:
        """E[(α - τ)²], less `variance`."""
        scatter, loose = self.mean - centres.mean[..., None], 1 - self.lean
        scatter *= scatter
        loose *= loose
        loose *= centres.variance[..., None]
        scatter += loose
        return scatter


class Tilted(NamedTuple):
    """An upper bound on E[log(1 + exp α)], and the improved tilt for the next step, which is about
    E[expit(α)]."""

    miss_cost: Floats
    tilt: Floats

    @classmethod
    def at(cls, logits: Normal, tilt: Floats) -> "Tilted":
        """Evaluate the bound at this tilt. Any tilt from 0 to 1 gives a valid bound."""
        # In place, since a search spends most of its time here.
        rate = 0.5 - tilt
        rate *= logits.variance
        rate += logits.mean
        np.exp(rate, out=rate)
        total = rate + 1
        rate /= total
        cost = np.square(tilt)
        cost *= logits.variance
        cost /= 2
        cost += np.log(total)
        slope = np.divide(rate, total, out=total)  # rate × (1 - rate)
        slope *= logits.variance
        slope += 1
        rate -= tilt
        rate /= slope
        rate += tilt
        return cls(cost, rate)


@dataclass(frozen=True)
class StructuredCrowd:
    """q(α, β | x, τ), q(x) as C × J, and the communities, the largest first."""

    abilities: Conditionals
    tilted: Tilted
    memberships: Floats
    communities: Communities

    @classmethod
    def start(cls, counts: Outcomes, priors: Priors) -> "StructuredCrowd":
        """One community, at the typical rates of these annotators."""
        hits, trials = HitCounts.of(counts)
        weight = 1 / (trials + 10)
        pooled = ((hits * weight).sum(axis=1) + 0.05) / ((trials * weight).sum(axis=1) + 0.1)
        rate = ((hits + 10 * pooled[:, None]) * weight)[None]
        precision = np.full((1, len(hits)), priors.precision_shape / priors.precision_rate)
        variance = 1 / (precision[..., None] + trials * rate * (1 - rate))
        abilities = Conditionals(logit(rate), variance, variance * precision[..., None])
        memberships = np.ones((1, hits.shape[1]))
        centres = Normal(logit(pooled)[None], 1 / (1 + trials.sum(axis=1))[None])
        communities = _communities(centres, precision, memberships, 1, priors)
        tilted = Tilted.at(Normal(abilities.mean, abilities.marginal_variance(centres)), rate)
        return cls(abilities, tilted, memberships, communities)

    def regrouped(self, parents: Ints, memberships: Floats) -> "StructuredCrowd":
        """Copies of the communities numbered in `parents`, with these members."""
        order = np.argsort(-memberships.sum(axis=1), kind="stable")
        parents, memberships, old = parents[order], memberships[order], self.communities
        centres = Normal(old.centres.mean[parents], old.centres.variance[parents])
        precision, scale = old.precisions.mean[parents], float(old.sizes.scale.mean)
        return StructuredCrowd(
            Conditionals(*(array[parents] for array in self.abilities)),
            Tilted(*(array[parents] for array in self.tilted)),
            memberships,
            _communities(centres, precision, memberships, scale, old.priors),
        )

    def offsets(self, community: int, record: HitCounts) -> Floats:
        """D × J: how far each annotator would lie from a community's centre."""
        centre = self.communities.centres.mean[community]
        offsets: Floats = self.abilities.mean[community] - centre[:, None]
        return offsets

    def admitting(self, record: HitCounts) -> tuple["StructuredCrowd", float]:
        """Assign a new set of annotators, with this record, to these communities.

        Returns the crowd and its bound.
        """
        centres, precision = self.communities.centres, self.communities.precisions.mean
        centre, hold = centres.mean[..., None], precision[..., None]
        mean = centre + np.zeros_like(record.hits)
        for _ in range(_STEPS_TO_ADMIT):
            rate = expit(mean)
            variance = 1 / (hold + record.trials * rate * (1 - rate))
            step = variance * (record.hits - record.trials * rate - hold * (mean - centre))
            mean += step.clip(-_LONGEST_STEP, _LONGEST_STEP)
        abilities = Conditionals(mean, variance, hold * variance)
        untilted = replace(self, tilted=Tilted(np.zeros_like(mean), expit(mean)))
        return untilted._moved(record, abilities, centres, precision)

    @cached_property
    def log_rates(self) -> Outcomes:
        miss = -self._average(self.tilted.miss_cost)
        return Outcomes(self._average(self.abilities.mean) + miss, miss)

    def updated(self, counts: Outcomes) -> "StructuredCrowd":
        return self.improved(HitCounts.of(counts), crowd_bound(self, counts))[0]

    def improved(self, record: HitCounts, floor: float) -> tuple["StructuredCrowd", float]:
        """A Newton step, cut short if it would take the bound below `floor`; and the new bound."""
        old = self.communities
        precision = update_spreads(self.abilities, self.memberships, old)
        abilities, centres = self._newton_step(record, precision)
        for length in _STEP_LENGTHS:
            tried = abilities, centres, precision
            if length < 1:
                tried = (
                    Conditionals(*_between(self.abilities, abilities, length)),
                    Normal(*_between(old.centres, centres, length)),
                    old.precisions.mean + length * (precision - old.precisions.mean),
                )
            crowd, bound = self._moved(record, *tried)
            if bound >= floor:
                return crowd, bound
        return self, floor

    def divergence(self) -> float:
        own = np.vdot(self.memberships, _penalties(self.abilities, self.communities))
        return self.communities.divergence() + float(own - entr(self.memberships).sum())

    def crowd_estimates(self, counts: Outcomes) -> CrowdEstimates:
        """The estimates.

        Intervals include the uncertainty about the community and about its centre.
        """
        abilities, centres = self.abilities, self.communities.centres
        mean = self._average(abilities.mean)
        spread = abilities.marginal_variance(centres) + (abilities.mean - mean.T) ** 2
        logits = Normal(mean, self._average(spread))
        return CrowdEstimates(
            Abilities.from_logits(logits), self.memberships.T, expit(centres.mean)
        )

    def _newton_step(self, record: HitCounts, precision: Floats) -> tuple[Conditionals, Normal]:
        """The best abilities and centres jointly, with each likelihood approximated by a
        Gaussian."""
        priors, rate, old = self.communities.priors, self.tilted.tilt, self.abilities.mean
        expected = record.trials * rate
        curvature = expected * (1 - rate)
        pull = record.hits - expected + curvature * old
        variance = 1 / (precision[..., None] + curvature)
        lean = precision[..., None] * variance
        doubt = 1 / (1 / priors.centre_variance + _total(lean * curvature, self.memberships))
        prior_pull = priors.centre_mean / priors.centre_variance
        centre = doubt * (prior_pull + _total(lean * pull, self.memberships))
        step = variance * pull + lean * centre[..., None] - old
        mean = old + step.clip(-_LONGEST_STEP, _LONGEST_STEP)
        return Conditionals(mean, variance, lean), Normal(centre, doubt)

    def _moved(
        self, record: HitCounts, abilities: Conditionals, centres: Normal, precision: Floats
    ) -> tuple["StructuredCrowd", float]:
        """The crowd at these values with the memberships that suit them, and its bound."""
        scale, priors = float(self.communities.sizes.scale.mean), self.communities.priors
        communities = _communities(centres, precision, self.memberships, scale, priors)
        logits = Normal(abilities.mean, abilities.marginal_variance(centres))
        tilted = Tilted.at(logits, self.tilted.tilt)
        scores = np.einsum("dj,cdj->cj", record.hits, abilities.mean)
        scores -= np.einsum("dj,cdj->cj", record.trials, tilted.miss_cost)
        scores -= _penalties(abilities, communities)
        best = scores.max(axis=0)
        weights = np.exp(scores - best)
        total = weights.sum(axis=0)
        bound = float(np.sum(best + np.log(total))) - communities.divergence()
        return StructuredCrowd(abilities, tilted, weights / total, communities), bound

    def _average(self, values: Floats) -> Floats:
        result: Floats = np.einsum("cj,cdj->jd", self.memberships, values)
        return result


def update_spreads(abilities: Conditionals, memberships: Floats, old: Communities) -> Floats:
    """C × D mean precisions, by MacKay's form of the paper's equations 14 to 19.

    It has the same fixed point, and is not slowed by annotators with few decisions.
    """
    shown = _total(1 - abilities.lean, memberships)
    scatter = _total(abilities.scatter(old.centres), memberships)
    return (old.priors.precision_shape + shown / 2) / (old.priors.precision_rate + scatter / 2)


def _communities(
    centres: Normal, precision: Floats, memberships: Floats, scale: float, priors: Priors
) -> Communities:
    size = memberships.sum(axis=1)
    shape = np.zeros_like(precision) + (priors.precision_shape + size[:, None] / 2)
    precisions = Gamma(shape, shape / precision)
    return Communities(centres, precisions, Sizes.given(size, scale, priors), priors)


def _penalties(abilities: Conditionals, communities: Communities) -> Floats:
    """C × J: how much the bound falls for placing each annotator, with these abilities, in each
    community."""
    precisions = communities.precisions
    spread = abilities.scatter(communities.centres) + abilities.variance
    own = (precisions.mean[:, None] @ spread)[:, 0] - np.log(abilities.variance).sum(axis=1)
    shared = communities.log_weights() + (precisions.mean_log + 1).sum(axis=1) / 2
    result: Floats = own / 2 - shared[:, None]
    return result


def _total(values: Floats, memberships: Floats) -> Floats:
    """C × D sums over each community's members."""
    return (values @ memberships[..., None])[..., 0]


def _between(old: tuple[Floats, ...], new: tuple[Floats, ...], length: float) -> list[Floats]:
    return [start + length * (end - start) for start, end in zip(old, new, strict=True)]
