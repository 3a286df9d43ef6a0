"""Annotators as confusion matrices: the one model behind iBCC, cBCC and hcBCC.

On an item of class t, annotator j of community c gives the answer a with the chance π[j, t, a]:

    π[j, t] ~ Dirichlet(tightness × centre[c, t])        centre[c, t] ~ Dirichlet(prior[t])

hcBCC is just that, and in cBCC the tightness is infinite, so that members share one matrix (Moreno
et al. 2015). In iBCC (Kim and Ghahramani 2012) there is one centre, which is held at the prior.

π is integrated out. Its Dirichlet's weights are taken at tightness × exp E[log centre], which keeps
a lower bound, and a centre learns from the expected number of answers that were drawn from it
afresh (Teh, Kurihara and Welling 2008). Communities break a stick as CommunityMPA's do.

The last two axes of an array are the true class and the answer.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import digamma, gammaln, logsumexp

from cmpa_core.model.arrays import Floats, Ints
from cmpa_core.model.inference.distributions import Dirichlet
from cmpa_core.model.methods.community_level import Priors, Sizes

_TIGHTNESS_A_CLASS = 5  # on two classes, members then lie about 12 points around a centre of 80%


class Pooling(NamedTuple):
    """Whether annotators form `communities`, and whether each has a matrix of their `own`."""

    communities: bool
    own: bool


def confusion_prior(classes: int) -> Floats:
    """K × K imagined answers: each wrong one once, and the right one once more than them all.

    The right answer must lead, or nothing would tell a class from its opposite.
    """
    return 1 + (classes - 1) * np.eye(classes)


@dataclass(frozen=True)
class ConfusionCrowd:
    """q(centres), C × K × K; q(x) as C × J; and the communities' sizes, the largest first."""

    pooling: Pooling
    centres: Dirichlet
    memberships: Floats
    sizes: Sizes

    @classmethod
    def start(cls, pooling: Pooling, counts: Floats) -> "ConfusionCrowd":
        """One community of the annotators with these J × K × K expected `counts`."""
        prior, memberships = confusion_prior(counts.shape[1])[None], np.ones((1, len(counts)))
        centres = Dirichlet(prior + counts.sum(axis=0) * pooling.communities)
        return cls(pooling, centres, memberships, Sizes.given(memberships.sum(axis=1), 1, Priors()))

    def regrouped(self, parents: Ints, memberships: Floats) -> "ConfusionCrowd":
        """Copies of the communities numbered in `parents`, with these members."""
        order = np.argsort(-memberships.sum(axis=1), kind="stable")
        centres = Dirichlet(self.centres.counts[parents[order]])
        return replace(self, centres=centres, memberships=memberships[order])

    def offsets(self, community: int, counts: Floats) -> Floats:
        """K × J: how far each annotator's share of right answers lies from a community's."""
        centre = self.centres.mean[community].diagonal()
        met, hits = counts.sum(axis=2), counts.diagonal(axis1=1, axis2=2)
        offsets: Floats = (hits - met * centre) / (met + _TIGHTNESS_A_CLASS * len(centre))
        return offsets.T

    def improved(self, counts: Floats, floor: float) -> tuple["ConfusionCrowd", float]:
        """Update the communities and then their members. Also gives the annotators' part of the
        bound, which may lie a little under the `floor`: the step on hcBCC's centres is inexact."""
        if not self.pooling.communities:
            return self, float(self._log_evidence(counts).sum())
        centres = Dirichlet(confusion_prior(counts.shape[1]) + self._drawn_from_centres(counts))
        sizes = self.sizes.updated(self.memberships.sum(axis=1))
        moved = replace(self, centres=centres, sizes=sizes)
        scores = moved._log_evidence(counts) + sizes.log_weights(len(self.memberships))[:, None]
        totals = logsumexp(scores, axis=0)
        divergence = centres.divergence(confusion_prior(counts.shape[1])) + sizes.divergence()
        return replace(moved, memberships=np.exp(scores - totals)), float(totals.sum() - divergence)

    def log_rates(self, counts: Floats) -> Floats:
        """J × K × K, E[log π]."""
        if not self.pooling.own:
            return np.tensordot(self.memberships.T, self.centres.mean_log, 1)
        rates = np.zeros_like(counts)
        for members, weights in zip(self.memberships, self._weights, strict=True):
            rates += members[:, None, None] * digamma(weights + counts)
        rates -= digamma(self._tightness + counts.sum(axis=2, keepdims=True))
        return rates

    def moments(self, counts: Floats) -> tuple[Floats, Floats]:
        """The mean and variance of π, each J × K × K, allowing for doubt about the community."""
        met = counts.sum(axis=2, keepdims=True)
        first, second = np.zeros_like(counts), np.zeros_like(counts)
        doubts = self.centres.variance * self.pooling.communities
        for members, mean, variance in zip(
            self.memberships, self.centres.mean, doubts, strict=True
        ):
            if self.pooling.own:
                strength = self._tightness + met
                mean = (self._tightness * mean + counts) / strength
                own = mean * (1 - mean) / (strength + 1)
                variance = own + (self._tightness / strength) ** 2 * variance
            first += members[:, None, None] * mean
            second += members[:, None, None] * (variance + mean**2)
        return first, np.maximum(second - first**2, 0)

    @property
    def _tightness(self) -> float:
        """How many answers on one class an annotator's prior is worth."""
        classes = len(self.centres.counts[0])
        return _TIGHTNESS_A_CLASS * classes if self.pooling.communities else 2 * classes - 1

    @cached_property
    def _weights(self) -> Floats:
        """C × K × K, the imagined answers that a member of each community starts from."""
        if not self.pooling.communities:
            return self.centres.counts
        return self._tightness * np.exp(self.centres.mean_log)

    def _log_evidence(self, counts: Floats) -> Floats:
        """C × J, the log-probability of each annotator's answers as a member of each community."""
        if not self.pooling.own:
            return np.tensordot(self.centres.mean_log, counts, ((1, 2), (1, 2)))
        met = gammaln(self._tightness + counts.sum(axis=2)) - gammaln(self._tightness)
        given = [(gammaln(each + counts) - gammaln(each)).sum((1, 2)) for each in self._weights]
        evidence: Floats = np.array(given) - met.sum(axis=1)
        return evidence

    def _drawn_from_centres(self, counts: Floats) -> Floats:
        """C × K × K, the answers that tell of each centre and not only of one member."""
        if not self.pooling.own:
            return np.tensordot(self.memberships, counts, 1)
        return np.array(
            [
                weights * np.tensordot(members, digamma(weights + counts) - digamma(weights), 1)
                for members, weights in zip(self.memberships, self._weights, strict=True)
            ]
        )
