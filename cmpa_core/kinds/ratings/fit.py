"""Fitting ratings, and putting the result in the form that the desk and the exports read."""

from dataclasses import replace

import numpy as np
from scipy.special import ndtr

from cmpa_core.analysis.encoding import Encoding, encode
from cmpa_core.analysis.fitted import Fitted
from cmpa_core.core.progress import Progress
from cmpa_core.core.settings import Settings
from cmpa_core.corpus import Corpus
from cmpa_core.kinds.ratings.labels import scale_of
from cmpa_core.kinds.ratings.model.fit import RatingFit, fit_ratings, with_known
from cmpa_core.kinds.ratings.model.sheet import RatingSheet
from cmpa_core.kinds.ratings.scale import Scale
from cmpa_core.model.arrays import Floats
from cmpa_core.model.data.decisions import Candidates, Decisions
from cmpa_core.model.inference.crowd import Abilities, CrowdEstimates
from cmpa_core.model.inference.truth import Outcomes, Weights
from cmpa_core.model.procedure import Procedure
from cmpa_core.model.result import Fit


def ratings_of(fitted: Fitted) -> RatingFit:
    """The model's arrays, on a scale from 0 to 1."""
    assert fitted.posterior.ratings is not None
    return fitted.posterior.ratings


def fit_arrays(corpus: Corpus, settings: Settings, progress: Progress) -> tuple[Encoding, Fit]:
    """An item's candidates are the ratings that it was given, and the point nearest its value."""
    scale, encoding = scale_of(corpus.kind), encode(corpus, settings)
    candidates, votes = encoding.decisions.candidates, encoding.decisions.votes
    given = scale.values_of(encoding.labels)[candidates.label]
    unit = (given - scale.low) / scale.span
    progress("Comparing the raters", 1 / 3)
    sheet = RatingSheet.of(candidates.item[votes.candidate], votes.annotator, unit[votes.candidate])
    found = fit_ratings(sheet, plain=encoding.procedure is Procedure.PLAIN_MEAN)
    known = encoding.decisions.known
    found = with_known(found, candidates.item[known], unit[known])
    label = scale.nearest(scale.low + scale.span * found.values.value)
    label[candidates.item[known]] = given[known]
    encoding, points = _with_labels(encoding, scale, given, label)
    return encoding, _as_fit(found, encoding.decisions, scale, points, label)


def _with_labels(
    encoding: Encoding, scale: Scale, given: Floats, label: Floats
) -> tuple[Encoding, Floats]:
    """The encoding with each item's `label` among its candidates, which now ascend; and (N,) their
    numbers. `given` has those of the old candidates."""
    old, used = encoding.decisions, np.unique(np.append(given, label))
    item = np.append(old.candidates.item, np.arange(len(label))).astype(np.int64)
    cell = item * len(used) + np.searchsorted(used, np.append(given, label))
    cells, moved = np.unique(cell, return_inverse=True)
    item, code = np.divmod(cells, len(used))
    decisions = Decisions(
        Candidates(item, code, np.zeros(len(cells), np.int32), n_classes=1),
        replace(old.votes, candidate=moved[old.votes.candidate]),
        moved[old.known],
    )
    return replace(encoding, decisions=decisions, labels=scale.labels_of(used)), used[code]


def _as_fit(
    found: RatingFit, decisions: Decisions, scale: Scale, points: Floats, label: Floats
) -> Fit:
    """A candidate's probability is that of the true value lying nearest to it. The label's
    confidence is that of the true value lying within the scale's tolerance of the estimate."""
    item, value = decisions.candidates.item, scale.low + scale.span * found.values.value
    # Where no item has two raters, all the variation may be noise.
    error = scale.span * np.nan_to_num(found.values.error, nan=found.sheet.rating.std() + 1e-9)
    grid = np.array(scale.points)
    edges = np.concatenate([[-np.inf], (grid[1:] + grid[:-1]) / 2, [np.inf]])
    place = np.searchsorted(edges[1:], points)
    below, above = (ndtr((edges[place + side] - value[item]) / error[item]) for side in (0, 1))
    probability = decisions.with_known(above - below, 1, 0)
    sure = 2 * ndtr(scale.tolerance / error) - 1
    raters = decisions.votes.n_annotators
    unknown, nothing = np.full((raters, 2), np.nan), np.zeros((raters, 1))
    return Fit(
        probability=probability,
        score=-abs(points - label[item]) / scale.span,
        confidence=np.where(points == label[item], sure[item], probability),
        counts=Outcomes(unknown, unknown),
        weights=Weights(nothing, nothing),
        crowd_estimates=CrowdEstimates.without_communities(Abilities(unknown, unknown, unknown)),
        trace=(),
        converged=True,
        exclusive=True,
        ratings=found,
    )
