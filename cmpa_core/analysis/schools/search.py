"""Finding the schools: split the busiest annotators, check the split, and try each side again."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from cmpa_core.analysis.schools.answers import AnswerPoints, sample_of
from cmpa_core.analysis.schools.checking import SplitEvidence, own_slips, weigh_groups, weigh_split
from cmpa_core.analysis.schools.splitting import (
    Groups,
    pairs_of,
    place,
    propose_splits,
    resemblance,
)
from cmpa_core.model.arrays import Flags, Floats, Ints

FEWEST_MEMBERS = 3
"""Two people who share their mistakes are a look-alike pair."""
CLEARLY = 3.5
"""Standard errors of a second view, on items that the split was not found on."""
CLEARLY_AGAIN = 4.5
"""The same for parting one side again, where more splits are tried on fewer answers."""
CLOSER = 4.0
"""Roughly the standard errors by which a side must be closer to itself than to the other. A few
weak people, picked from many, may have agreed by luck on the little that they share."""
MOST_APART = 0.85
"""Members of a school differ at most this share as often as they do from the other side. In a
large sample a far smaller gap is clear, but nobody who read the answers would see it."""
BEYOND_DOUBT = 5.0
"""With fewer standard errors of a second view, a small side must not hang on any one member."""
MOST_IN_PAIRS = 0.6
"""The share of a side's comparisons that may be between two people who meet each other more than
they meet anyone else. In a school of three it is a third; copying pairs meet hardly anyone else."""
LEAST_PART = 0.25
"""Of a side that is parted again, the share of its work that each part must have. Some small
group with a quirk can be found in any real crowd, and would only break a school up."""
MOST_ALIKE = 0.77
"""Views that correlate more than this are one view. On two even classes, it is to part on one item
in nine."""
LEAST_UNEXPLAINED = 0.07
"""How much of the difference must be left when one side's classes are mapped on to the other's.
In a large sample, the slightest departure from independence is many standard errors."""
LEAST_AGREEMENT = 0.2
"""Agreement beyond chance within a school. People who mostly guess may share a shortcut, but hold
no view."""
COMMON_GROUND = 0.15
"""Schools do the same task, so their views correlate at least this much. A ring's need not."""
SOME_GROUND = 0.05
"""Enough for sides that slip alike. On two even classes, it is to part on 47% of the items. At a
half, a school's view is as unrelated to the other as a coin's."""
SLIP_ALIKE = 0.6
"""Sides slip alike if the members of each differ at least this share as often as the other's."""
RING_NOISE = 0.45
"""People slip and copies do not: a side whose members differ less than this share as often as the
other side's is a ring, if they also reach `RING_AGREEMENT`."""
RING_AGREEMENT = 0.8
"""Agreement beyond chance. Below it, a side that differs little is only careful."""
OWN_SLIPS = 3.0
"""The odds, from where its members slip, at which such a side is a careful school after all."""
AMPLE_SLIPS = 0.9
"""Below this agreement beyond chance, even odds will do for a side of twice `FEWEST_MEMBERS`. With
three answers an item, nothing shows where a side slips, and careful people come this close."""

_ORDINARY = 0.1  # how far a colleague's skill may be under the usual; five points on two classes
_STILL_SEEN = 2.0  # standard errors
_FOLDS = 5
_TRIED = 3  # of the proposed splits
_MOST_SET_ASIDE = 4  # sides that are no school, one after another; each costs a new search


class Found(NamedTuple):
    """What a search found.

    Attributes:
        schools: Each annotator's school, from 0 for the largest, and how strongly they follow it.
            There are no schools, or at least two.
        unsettled: (J,) who is in a group that may be a school or a ring.
        copies: (J,) who is in a group that both answers as one and shares nothing with the rest.
    """

    schools: Groups
    unsettled: Flags
    copies: Flags


def find_schools(answers: AnswerPoints) -> Found:
    """Find the schools of thought in a crowd.

    Args:
        answers: All the answers.

    Returns:
        The schools, and the groups that were not taken for one.
    """
    sample, people = sample_of(answers)
    groups, rings = _schools_among(sample, np.ones(len(people), bool), again=False)
    groups = _distinct(sample, groups)
    related = _related(sample, groups)
    unsettled, copies, aside = np.zeros((3, answers.n_annotators), bool)
    if len(related) < len(groups) > 1:
        group = place(sample, _groups(groups, len(people))).group
        unsettled[people] = (group >= 0) & ~np.isin(group, related)
    for ring in rings:
        aside[people[ring.side]] = True
        (unsettled if ring.on_task else copies)[people[ring.members]] = True
    found = [groups[number] for number in related]
    return Found(_placed(answers, found, people, aside | unsettled), unsettled, copies)


class _Ring(NamedTuple):
    """A side that answers as one, its clear members, and whether it has common ground."""

    side: Flags
    members: Flags
    on_task: bool


def _placed(answers: AnswerPoints, found: list[Floats], people: Ints, aside: Flags) -> Groups:
    """Everyone's place in the schools that were found among the sample's `people`."""
    nobody = _groups([], answers.n_annotators)
    if len(found) < 2:
        return nobody
    known = _groups([], answers.n_annotators)
    for everyone, panel in zip(known, _groups(found, len(people)), strict=True):
        everyone[people] = panel
    group, strength, _ = place(answers, known)
    group[aside] = -1

    # Sizes, then work, then the sample's order number the schools, so that ids play no part.
    members = group == np.arange(len(found))[:, None]
    sizes = members.sum(axis=1)
    order = np.lexsort((members[:, people].argmax(axis=1), -(members @ answers.work), -sizes))
    order = order[sizes[order] >= FEWEST_MEMBERS]
    if len(order) < 2:
        return nobody
    number = np.full(len(found) + 1, -1)
    number[order] = np.arange(len(order))
    placed = number[group] >= 0
    return Groups(number[group], strength * placed, placed.astype(float))


def _groups(schools: list[Floats], people: int) -> Groups:
    """From each school's 2 × J strengths and sureness, which are 0 outside it."""
    group = np.full(people, -1)
    for number, school in enumerate(schools):
        group[school[0] > 0] = number
    return Groups(group, *sum(schools, np.zeros((2, people))))


def _between(
    sample: AnswerPoints, groups: list[Floats]
) -> Iterator[tuple[int, int, SplitEvidence]]:
    for one, other in combinations(range(len(groups)), 2):
        pair = _groups([groups[one], groups[other]], sample.n_annotators)
        yield one, other, weigh_groups(sample, pair)


def _distinct(sample: AnswerPoints, groups: list[Floats]) -> list[Floats]:
    """Join the parts of a school that an early split cut through."""
    for one, other, evidence in _between(sample, groups):
        if evidence.likeness > MOST_ALIKE:
            rest = [each for number, each in enumerate(groups) if number not in (one, other)]
            return _distinct(sample, [groups[one] + groups[other], *rest])
    return groups


def _related(sample: AnswerPoints, groups: list[Floats]) -> list[int]:
    """The groups that have common ground with another."""
    related = set()
    for one, other, evidence in _between(sample, groups):
        alike = min(evidence.within) >= SLIP_ALIKE * max(evidence.within)
        if evidence.likeness >= (SOME_GROUND if alike else COMMON_GROUND):
            related |= {one, other}
    return sorted(related)


def _schools_among(
    sample: AnswerPoints, among: Flags, *, again: bool
) -> tuple[list[Floats], list[_Ring]]:
    """The schools, as `_groups` takes them, and the rings that were set aside."""
    among = among.copy()
    rings: list[_Ring] = []
    for _ in range(_MOST_SET_ASIDE + 1):
        if among.sum() < 2 * FEWEST_MEMBERS:
            break
        answers = sample.where(among[sample.annotator])
        sides = _checked_split(answers, again)
        if sides is None:
            break
        clear, evidence = place(answers, sides), weigh_groups(answers, sides)
        if ring := _ring(answers, sides, clear, evidence):
            rings.append(ring)
            among &= ~ring.side
            continue
        if (aside := _no_school(answers, sides, clear, evidence)).any():
            if again:
                break
            among &= ~aside
            continue
        schools = []
        for side in (sides.group == 0, sides.group == 1):
            parts, inner = _schools_among(sample, side, again=True)
            rings += inner
            left = side & ~np.any([each.side for each in inner], axis=0)
            schools += parts or [np.array([sides.strength, sides.sureness]) * left]
        return schools, rings
    return [], rings


def _checked_split(answers: AnswerPoints, again: bool) -> Groups | None:
    """A split that holds on the items that it was found on, and then on others."""
    errors = CLEARLY_AGAIN if again else CLEARLY
    folds: list[list[Groups]] = []
    for sides in propose_splits(pairs_of(answers))[:_TRIED]:
        work = np.bincount(sides.group + 1, answers.work * sides.strength, 3)[1:]
        if again and work.min() < LEAST_PART * work.sum():
            continue
        if _two_views(weigh_groups(answers, sides), errors):
            folds = folds or [
                propose_splits(pairs_of(answers.where(answers.item % _FOLDS != fold)))
                for fold in range(_FOLDS)
            ]
            if _two_views(_held_out(answers, sides, folds), errors):
                return sides
    return None


def _two_views(evidence: SplitEvidence, errors: float) -> bool:
    """Where items merely differ in difficulty, the weaker side agrees more with the stronger than
    with itself. So each side must be closer to itself than to the other."""
    return (
        evidence.second_view >= errors
        and evidence.unexplained >= LEAST_UNEXPLAINED
        and evidence.likeness <= MOST_ALIKE
        and all(
            within < evidence.across * (1 - CLOSER / np.sqrt(compared))
            for within, compared in zip(evidence.within, evidence.compared, strict=True)
        )
    )


def _held_out(answers: AnswerPoints, sides: Groups, folds: list[list[Groups]]) -> SplitEvidence:
    """The evidence when each item is judged by a split that was found without it.

    Of the few splits proposed without a fold, the one most like `sides` stands for it.
    """
    each_answer = _groups([], len(answers.item))
    for fold, splits in enumerate(folds):
        found = max(splits, key=lambda each: abs(resemblance(each, sides)))
        group = found.group if resemblance(found, sides) > 0 else np.array([1, 0, -1])[found.group]
        held = answers.item % _FOLDS == fold
        for column, values in zip(each_answer, found._replace(group=group), strict=True):
            column[held] = values[answers.annotator[held]]
    return weigh_split(answers, each_answer)


def _ring(
    answers: AnswerPoints, sides: Groups, clear: Groups, evidence: SplitEvidence
) -> _Ring | None:
    """The side that may be copying one source, if any."""
    tight = int(evidence.agreement.argmax())
    if evidence.agreement[tight] < RING_AGREEMENT or (
        evidence.within[tight] >= RING_NOISE * evidence.within[1 - tight]
    ):
        return None
    members, others = clear.group == tight, clear.group == 1 - tight
    on_task = evidence.likeness >= COMMON_GROUND
    # Copies of an ordinary colleague are as like the other side's view as its own members are.
    ordinary = evidence.likeness >= np.sqrt(max(evidence.agreement[1 - tight], 0)) - _ORDINARY
    ample = evidence.agreement[tight] < AMPLE_SLIPS and members.sum() >= 2 * FEWEST_MEMBERS
    needed = 0 if ample else np.log(OWN_SLIPS)
    if on_task and not ordinary and own_slips(answers, members, others) >= needed:
        return None
    return _Ring(sides.group == tight, members & (members.sum() >= FEWEST_MEMBERS), on_task)


def _no_school(
    answers: AnswerPoints, sides: Groups, clear: Groups, evidence: SplitEvidence
) -> Flags:
    """The side that is too small, is only pairs, or mostly guesses, if any."""
    sizes = np.bincount(clear.group + 1, minlength=3)[1:]
    if sizes.min() < FEWEST_MEMBERS:
        aside: Flags = (clear if sizes.min() else sides).group == sizes.argmin()
    elif max(in_pairs := _share_in_pairs(answers, sides)) > MOST_IN_PAIRS:
        aside = sides.group == np.argmax(in_pairs)
    # One lucky pair among hundreds can carry a small side, and is lucky in every fold too.
    elif not _two_views(weigh_groups(answers, _evenly(clear)), CLEARLY) or (
        evidence.second_view < BEYOND_DOUBT and _hangs_on_one(answers, sides, clear)
    ):
        aside = sides.group == sizes.argmin()
    elif max(evidence.within) > MOST_APART * evidence.across:
        aside = sides.group == np.argmax(evidence.within)
    else:
        agreement = evidence.agreement
        aside = (sides.group == agreement.argmin()) & (agreement.min() < LEAST_AGREEMENT)
    return aside


def _share_in_pairs(answers: AnswerPoints, sides: Groups) -> list[float]:
    """For each side, the weighted share of its members' meetings on an item that are between two
    who are each other's commonest partner."""
    shared, shares = pairs_of(answers).shared, []
    for side in (0, 1):
        weight = sides.strength * sides.sureness * (sides.group == side)
        met = shared * np.outer(weight, weight)
        partner = met.argmax(axis=1)
        mutual = partner[partner] == np.arange(len(partner))
        shares.append(float(met.max(axis=1)[mutual].sum() / met.sum()))
    return shares


def _hangs_on_one(answers: AnswerPoints, sides: Groups, clear: Groups) -> bool:
    """Whether the second view goes with one member of the smaller side, as it does where two
    accounts copy each other and a few bystanders happen to lean their way."""
    smaller = np.bincount(clear.group + 1, minlength=3)[1:].argmin()
    for member in np.flatnonzero(clear.group == smaller):
        others = np.arange(answers.n_annotators) != member
        without = sides._replace(group=np.where(others, sides.group, -1))
        if weigh_groups(answers, without).second_view < _STILL_SEEN:
            return True
    return False


def _evenly(sides: Groups) -> Groups:
    """The same members, all counting alike."""
    return sides._replace(strength=sides.sureness)
