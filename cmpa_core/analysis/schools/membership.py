"""The schools of a fit: its annotations as points, and who belongs where."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.linalg import helmert

from cmpa_core.analysis.fitted import Fitted
from cmpa_core.analysis.schools.answers import Answers
from cmpa_core.analysis.schools.search import Found, find_schools
from cmpa_core.analysis.schools.splitting import Groups
from cmpa_core.core.memo import once
from cmpa_core.model.arrays import Floats, Ints, group_sum

_MOST_CLASSES = 24  # told apart in the search, whose work grows with them; the rarer count as one


class Annotations(NamedTuple):
    """The `annotator` and `candidate` of each annotation; at most one for a person and item."""

    annotator: Ints
    candidate: Ints


def school_of(fitted: Fitted) -> Ints:
    """Find each annotator's school of thought.

    Args:
        fitted: A fit.

    Returns:
        (J,) in the model's order of annotators: 0 for the largest school, 1 for the next, and -1
            for none. Tables and pages number the schools from 1.
    """
    return schools_of(fitted).group


def schools_of(fitted: Fitted) -> Groups:
    """Each annotator's school, and how strongly they follow it."""
    return search_of(fitted).schools


@once
def search_of(fitted: Fitted) -> Found:
    """The schools, and the groups that were not taken for one."""
    candidates, people = fitted.encoding.decisions.candidates, len(fitted.encoding.annotators)
    if candidates.n_classes < 2 or fitted.corpus.kind.by_option:
        nobody = Groups(np.full(people, -1), np.zeros(people), np.zeros(people))
        return Found(nobody, np.zeros(people, bool), np.zeros(people, bool))
    annotator, candidate = annotations_of(fitted)
    item, kind = candidates.item.take(candidate), candidates.kind.take(candidate)
    coding = _class_coding(fitted)
    return find_schools(Answers(annotator, item, kind, coding, people, candidates.n_items))


def annotations_of(fitted: Fitted) -> Annotations:
    """Of someone's repeated answers to an item, the one that most others gave stands for all."""
    decisions = fitted.encoding.decisions
    votes = decisions.votes
    if votes.validation.any():
        votes = votes.where(~votes.validation)
    if fitted.settings.repeats != "all":
        return Annotations(votes.annotator, votes.candidate)
    order = np.lexsort((votes.candidate, -decisions.annotations[votes.candidate]))
    annotator, candidate = votes.annotator[order], votes.candidate[order]
    visit = decisions.candidates.item[candidate].astype(np.int64) * votes.n_annotators + annotator
    first = ~pd.Index(visit).duplicated()
    return Annotations(annotator[first], candidate[first])


def _class_coding(fitted: Fitted) -> Floats:
    """The classes as the corners of a regular simplex, any two at a distance of 1."""
    decisions = fitted.encoding.decisions
    classes = decisions.candidates.n_classes
    corner = np.arange(classes)
    if classes > _MOST_CLASSES:
        uses = group_sum(decisions.candidates.kind, decisions.annotations, classes)
        common = uses > np.sort(uses)[-_MOST_CLASSES]
        corner = np.cumsum(common) * common
    corners: Floats = helmert(max(corner.max() + 1, 2)).T / np.sqrt(2)
    return corners[corner]
