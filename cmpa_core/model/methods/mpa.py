"""MPA (Paun et al. 2018): every annotator's abilities on their own, with uniform priors."""

from dataclasses import dataclass

import numpy as np

from cmpa_core.model.inference.ascent import Ascent
from cmpa_core.model.inference.crowd import INTERVAL, Abilities, CrowdEstimates
from cmpa_core.model.inference.distributions import Beta
from cmpa_core.model.inference.truth import Outcomes, truth_from_probability
from cmpa_core.model.job import Job
from cmpa_core.model.result import Fit


@dataclass(frozen=True)
class UnpooledCrowd:
    """q(abilities): a J × D table of Betas."""

    abilities: Beta

    @classmethod
    def slightly_able(cls, annotators: int, classes: int) -> "UnpooledCrowd":
        """The authors' start: a small bias towards being right, which prevents label switching."""
        shape = (annotators, 2 * classes)
        return cls(Beta(np.full(shape, 1.1), np.ones(shape)))

    @classmethod
    def given(cls, counts: Outcomes) -> "UnpooledCrowd":
        return cls(Beta(1 + counts.hit, 1 + counts.miss))

    @property
    def log_rates(self) -> Outcomes:
        return Outcomes(self.abilities.mean_log, self.abilities.mean_log_rest)

    def updated(self, counts: Outcomes) -> "UnpooledCrowd":
        return self.given(counts)

    def divergence(self) -> float:
        return self.abilities.divergence_from_uniform()

    def crowd_estimates(self, counts: Outcomes) -> CrowdEstimates:
        low, high = (self.abilities.quantile(level) for level in INTERVAL)
        return CrowdEstimates.without_communities(Abilities(self.abilities.mean, low, high))


def fit(job: Job) -> Fit:
    """Labels and abilities."""
    ascent = ascend_as_published(job) if job.settings.published else ascend_from_votes(job)
    return job.with_confidence(ascent.finish())


def ascend_as_published(job: Job) -> Ascent[UnpooledCrowd]:
    """Sweep from the authors' start."""
    classes = job.decisions.candidates.n_classes
    start = UnpooledCrowd.slightly_able(job.decisions.votes.n_annotators, classes)
    return job.ascend(start, Beta(np.ones(classes), np.ones(classes)), "MPA", 0)


def ascend_from_votes(job: Job) -> Ascent[UnpooledCrowd]:
    """Sweep from the shares of the votes."""
    truth = truth_from_probability(job.decisions, job.decisions.shares)
    return job.ascend(UnpooledCrowd.given(truth.counts), truth.prevalence, "MPA", 0)
