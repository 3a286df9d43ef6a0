"""Each school's answer to each item, and the items on which the schools part."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from cmpa_core.analysis.fitted import Fitted
from cmpa_core.analysis.schools.membership import annotations_of, school_of
from cmpa_core.core.memo import once
from cmpa_core.model.arrays import Flags, Floats, Ints, group_sum, ratio, run_softmax

PARTED = 0.75
"""The probability from which an item is listed as one on which two schools part."""
_MOST_RELIABLE = 0.95  # beyond chance; nobody's single answer settles their school's
_PARTING_SHARES = (0.02, 0.5)  # the bounds on the prior share of items on which two schools part


class Views(NamedTuple):
    """What S schools make of I items with N candidates.

    Attributes:
        votes: S × N, the members who chose each candidate.
        answers: S × I, the members who answered each item.
        choice: S × I, the candidate that the members favour, the more reliable counting for more;
            -1 where none answered, or they are evenly split.
        agreement: S × S, the share of pairs of answers to one item that are the same.
        compared: S × S, how many such pairs there are.
        parting: (I,) the probability that some two schools hold different answers.
    """

    votes: Floats
    answers: Floats
    choice: Ints
    agreement: Floats
    compared: Floats
    parting: Floats

    @property
    def parted(self) -> Flags:
        """(I,) the items on which the schools part."""
        return self.parting >= PARTED


@once
def views_of(fitted: Fitted) -> Views:
    """Tally the schools' answers. Without schools, S is 0 and nothing is parted."""
    candidates, school = fitted.encoding.decisions.candidates, school_of(fitted)
    count, starts = int(school.max()) + 1, candidates.bounds[:-1]
    votes, answers = np.zeros((count, len(candidates))), np.zeros((count, len(starts)))
    choice, beliefs = np.full(answers.shape, -1), np.zeros(votes.shape)
    classes = max(candidates.n_classes, 2)
    for each in range(count):
        annotator, candidate = annotations_of(fitted)
        own = school[annotator] == each
        annotator, candidate = annotator[own], candidate[own]
        votes[each] = np.bincount(candidate, minlength=len(candidates))
        answers[each] = np.add.reduceat(votes[each], starts)
        alike = group_sum(annotator, votes[each, candidate] - 1, len(school))
        met = group_sum(annotator, answers[each, candidates.item[candidate]] - 1, len(school))
        weight = _vote_weights(alike, met, classes)[annotator]
        score = group_sum(candidate, weight, len(candidates)).round(9)
        beliefs[each] = run_softmax(score, candidates.bounds)
        best = (score == np.maximum.reduceat(score, starts)[candidates.item]) & (votes[each] > 0)
        alone = np.flatnonzero(best & (np.add.reduceat(best, starts) == 1)[candidates.item])
        choice[each, candidates.item[alone]] = alone

    themselves = np.diag(answers.sum(axis=1))
    compared = answers @ answers.T - themselves
    agreement = ratio(votes @ votes.T - themselves, compared)
    skill = np.maximum(np.nan_to_num(_beyond_chance(agreement, classes)), 1e-6)
    parting, rivals = np.zeros(len(starts)), np.maximum(np.diff(candidates.bounds) - 1, 1)
    for one, other in combinations(range(count), 2):
        likeness = skill[one, other] / np.sqrt(skill[one, one] * skill[other, other])
        prior = np.clip((1 - likeness) * (1 - 1 / classes), *_PARTING_SHARES)
        same = np.add.reduceat(beliefs[one] * beliefs[other], starts)
        apart = prior * (1 - same) / rivals
        differ = (choice[one] != choice[other]) & (choice[[one, other]] >= 0).all(axis=0)
        parting = np.maximum(parting, differ * apart / (apart + (1 - prior) * same))
    return Views(votes, answers, choice, agreement, compared, parting)


def _beyond_chance(agreement: Floats, classes: int) -> Floats:
    return (agreement * classes - 1) / (classes - 1)


def _vote_weights(alike: Floats, met: Floats, classes: int) -> Floats:
    """The log-odds that each member's answer adds. Agreement beyond chance is the product of two
    people's reliabilities; a member who met few others is taken to be like the rest."""
    usual = (alike.sum() + 1) / (met.sum() + 2)
    own = _beyond_chance((alike + 10 * usual) / (met + 10), classes)
    typical = np.sqrt(max((usual * classes - 1) / (classes - 1), 1e-6))
    reliability = np.clip(own / typical, 0.01, _MOST_RELIABLE)
    weights: Floats = np.log1p(classes * reliability / (1 - reliability))
    return weights
