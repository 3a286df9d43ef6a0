"""CommunityMPA: the order of its starts, search and sweeps."""

from dataclasses import replace

from cmpa_core.core.progress import silent
from cmpa_core.model.inference.truth import truth_from_probability
from cmpa_core.model.job import Job
from cmpa_core.model.methods import mpa
from cmpa_core.model.methods.community_level import WIDE_PRIORS
from cmpa_core.model.methods.community_search import (
    estimates_with_support,
    search_communities,
    search_from,
)
from cmpa_core.model.methods.published import PublishedCrowd
from cmpa_core.model.methods.structured import StructuredCrowd
from cmpa_core.model.result import Fit

_WARM_UP_SLACK = 10  # multiplies the tolerance of the rough fit that precedes the search


def fit(job: Job) -> Fit:
    """Labels, abilities and communities."""
    return job.with_confidence(_as_published(job) if job.settings.published else _with_search(job))


def _as_published(job: Job) -> Fit:
    unpooled = mpa.ascend_as_published(job)
    crowd = PublishedCrowd.start(unpooled.crowd.abilities.mean, job.rng)
    return job.ascend(crowd, unpooled.truth.prevalence, "CommunityMPA", 1 / 2).finish()


def _with_search(job: Job) -> Fit:
    """Fit one community, search on its counts, and fit the best communities found.

    Where judgments are few, one community can settle on poor labels. A second start, from MPA's,
    is kept if it reaches a higher bound.
    """
    warm_up = replace(job, slack=_WARM_UP_SLACK)
    truth = truth_from_probability(job.decisions, job.decisions.shares)
    pooled = StructuredCrowd.start(truth.counts, WIDE_PRIORS)
    truth = warm_up.ascend(pooled, truth.prevalence, "one community", 0).truth
    job.progress("Searching for communities", 1 / 3)
    crowd = search_communities(truth.counts, WIDE_PRIORS, job.rng)
    final = job.ascend(crowd, truth.prevalence, "CommunityMPA", 2 / 3)
    truth = mpa.ascend_from_votes(replace(warm_up, progress=silent)).truth
    crowd = search_from(crowd, truth.counts)
    other = replace(job, progress=silent).ascend(crowd, truth.prevalence, "CommunityMPA", 0)
    final = max(final, other, key=lambda ascent: ascent.trace[-1])
    return replace(
        final.finish(), crowd_estimates=estimates_with_support(final.crowd, final.truth.counts)
    )
