"""Whether two sides differ in their view of the items, beyond skill, bias and difficulty.

Take the covariances between the answers of different people, within each side and across: a 2D × 2D
matrix. If everyone errs independently about one true answer, by whatever confusion matrix, its rank
is at most D. A second view of some items adds to its D smallest eigenvalues.
"""

from typing import NamedTuple

import numpy as np

from cmpa_core.analysis.schools.answers import AnswerPoints
from cmpa_core.analysis.schools.splitting import Groups
from cmpa_core.model.arrays import Flags, Floats

_FEWEST_ITEMS = 25  # with two answers from one side; a standard error needs about so many
_TINY = 1e-12


class SplitEvidence(NamedTuple):
    """What a split shows. The defaults show nothing.

    Attributes:
        second_view: The smallest eigenvalues' sum, in standard errors.
        unexplained: That sum itself: 0 for one view, and 1 for two that have nothing in common.
        likeness: The correlation between the sides' views, free of their members' noise.
        within: For each side, the mean squared distance between two members' answers.
        compared: For each side, the effective number of pairs of answers behind `within`.
        across: That distance between the sides.
        spread: For each side, that distance if its answers were shuffled among the items.
    """

    second_view: float = 0.0
    unexplained: float = 0.0
    likeness: float = np.nan
    within: tuple[float, ...] = (0.0, 0.0)
    compared: tuple[float, ...] = (1.0, 1.0)
    across: float = 0.0
    spread: tuple[float, ...] = (0.0, 0.0)

    @property
    def agreement(self) -> Floats:
        """For each side, its members' agreement beyond chance."""
        beyond: Floats = 1 - np.divide(self.within, np.maximum(self.spread, _TINY))
        return beyond


def weigh_split(answers: AnswerPoints, sides: Groups) -> SplitEvidence:
    """Measure a split on the items that both sides answered.

    Args:
        answers: The sample.
        sides: For each *answer*, where its annotator belongs: side 0, 1 or neither.

    Returns:
        The evidence for two views.
    """
    side = sides.group
    present = answers.per_item(np.array([side == 0, side == 1], float)).min(axis=0) > 0
    keep = present[answers.item] & (side >= 0)
    answers = answers.where(keep)
    side, strength, sureness = sides.take(keep)
    one, other = both = [_Side(answers, strength, sureness * (side == each)) for each in (0, 1)]
    if any(each.items < _FEWEST_ITEMS or each.shared < _TINY for each in both):
        return SplitEvidence()

    met = one.mass * other.mass
    cross = one.total @ other.total.T / met.sum() / np.sqrt(one.shared * other.shared)
    matrix = np.block([[one.view, cross], [cross.T, other.view]])
    dimensions = len(cross)
    values, vectors = np.linalg.eigh(matrix)
    first, second = np.vsplit(vectors[:, :dimensions], 2)
    mixed = np.sum((first.T @ one.total) * (second.T @ other.total), axis=0)
    influence = (
        _influence(one.products_along(first) / one.shared, one.pairs)
        + _influence(other.products_along(second) / other.shared, other.pairs)
        + _influence(2 * mixed / np.sqrt(one.shared * other.shared), met)
    )
    unexplained = float(values[:dimensions].sum())
    return SplitEvidence(
        second_view=unexplained / (float(np.linalg.norm(influence)) + 1e-9),
        unexplained=unexplained,
        likeness=float(np.trace(cross)),
        within=(one.distance_to(one), other.distance_to(other)),
        compared=(one.compared, other.compared),
        across=one.distance_to(other),
        spread=(one.spread, other.spread),
    )


def weigh_groups(answers: AnswerPoints, sides: Groups) -> SplitEvidence:
    """`weigh_split`, where each annotator is on the same side for all items."""
    return weigh_split(answers, sides.take(answers.annotator))


def _influence(above: Floats, below: Floats) -> Floats:
    """Each item's part in the error of the ratio of two sums."""
    part: Floats = (above - below * above.sum() / below.sum()) / below.sum()
    return part


class _Side:
    """One side's weighted sums for each item. Nobody is paired with themselves."""

    def __init__(self, answers: AnswerPoints, strength: Floats, sureness: Floats) -> None:
        weight = strength * sureness
        own = np.flatnonzero(weight)
        self.weighted = answers.centred[:, own] * weight[own]
        self.answers, self.weight = answers.where(own), weight[own]
        self.total = self.answers.per_item(self.weighted)
        mass = self.weight * strength[own]
        self.mass, alone = self.answers.per_item(np.array([mass, mass**2]))
        self.pairs = self.mass**2 - alone
        products = self.total @ self.total.T - self.weighted @ self.weighted.T
        self.shared = float(np.trace(products) / (self.pairs.sum() + _TINY))
        self.view = products / max(np.trace(products), _TINY)

        points = self.answers.points
        self.voice, self.squares = self.answers.per_item(
            self.weight * np.array([np.ones(len(own)), np.sum(points**2, axis=0)])
        )
        self.said = self.answers.per_item(points * self.weight)

    @property
    def items(self) -> float:
        """The effective number of items that two members answered, given their unequal weights."""
        return float(self.pairs.sum() ** 2 / (self.pairs @ self.pairs + _TINY**2))

    @property
    def compared(self) -> float:
        """The effective number of pairs of members' answers to one item."""
        second, fourth = self.answers.per_item(np.array([self.weight**2, self.weight**4]))
        pairs = self.voice @ self.voice - second.sum()
        return float(pairs**2 / (second @ second - fourth.sum() + _TINY**2) / 2)

    def products_along(self, directions: Floats) -> Floats:
        """For each item, the sum over pairs of members of their products in these directions."""
        alone = np.sum((directions.T @ self.weighted) ** 2, axis=0, keepdims=True)
        together: Floats = np.sum((directions.T @ self.total) ** 2, axis=0)
        together -= self.answers.per_item(alone)[0]
        return together

    def distance_to(self, other: "_Side") -> float:
        """The mean squared distance between the answers of two people, one from each side."""
        total = self.squares @ other.voice + self.voice @ other.squares
        total -= 2 * np.sum(self.said * other.said)
        pairs = self.voice @ other.voice - (self.weight @ self.weight if other is self else 0)
        return abs(round(float(total / (pairs + _TINY)), 9))

    @property
    def spread(self) -> float:
        """The mean squared distance between two of its answers, to any items."""
        mean = self.said.sum(axis=1) / self.voice.sum()
        return float(2 * (self.squares.sum() / self.voice.sum() - mean @ mean))


_OWN_ODDS = 5.0  # that someone's own answer is the crowd's; they are right five times in six


def own_slips(answers: AnswerPoints, side: Flags, others: Flags) -> float:
    """Weigh where the members of a side leave each other.

    A careful person slips anywhere. A copier who leaves the source answers for themselves, which
    shows mostly where the source is against the crowd. Exact copies never leave it.

    Args:
        answers: The sample.
        side: (J,) the members.
        others: (J,) the other side's.

    Returns:
        The log-odds of a careful school against a ring, and 0 if there is no slip to go by.
    """
    ours, theirs = votes = np.zeros((2, answers.n_items, len(answers.coding)))
    for table, people in zip(votes, (side, others), strict=True):
        given = answers.where(people[answers.annotator])
        np.add.at(table, (given.item, given.code), 1)
    given = answers.where(side[answers.annotator])
    rows, crowd = np.arange(len(given.item)), theirs[given.item]
    fellows = ours[given.item]
    fellows[rows, given.code] -= 1
    view = fellows.argmax(axis=1)
    lead = 2 * crowd[rows, view] - crowd.sum(axis=1)
    telling = (fellows[rows, view] == np.maximum(fellows.sum(axis=1), 2)) & (lead != 0)
    against, slipped = lead[telling] < 0, (given.code != view)[telling]
    if not slipped.any():
        return 0.0
    likelier = np.where(against, _OWN_ODDS, 1)
    return float(-np.log(likelier[slipped] / likelier.mean()).sum())
