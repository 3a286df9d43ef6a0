"""Answers as points in space, and the bounded sample of them on which schools are sought."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from cmpa_core.model.arrays import Flags, Floats, Ints, group_sum

FEWEST_ANSWERS = 10
"""With fewer, nobody's point of view can be told from luck."""
_PANEL = 200  # annotators; every pair of them is compared
_MOST_ANSWERS = 50_000  # in the sample; enough to measure a correlation to within 0.02


@dataclass(frozen=True, eq=False)
class AnswerPoints:
    """At most one answer for each annotator and item.

    Attributes:
        annotator: Who gave each answer, below `n_annotators`.
        item: What it is about, below `n_items`.
        code: Its row in `coding`.
        coding: V × D, a point for each possible answer. D is the number of ways in which true
            answers can vary: K - 1 for K classes, 1 for a rating, one an option for ticks.
    """

    annotator: Ints
    item: Ints
    code: Ints
    coding: Floats
    n_annotators: int
    n_items: int

    def where(self, keep: Flags | Ints) -> "AnswerPoints":
        """Some of the answers, with everyone and everything numbered as before."""
        return replace(
            self, annotator=self.annotator[keep], item=self.item[keep], code=self.code[keep]
        )

    @property
    def freedom(self) -> int:
        """In how many independent ways one answer can stray. Errors fall among a few answers, so
        more than two dimensions add little."""
        return min(self.coding.shape[1], 2)

    @cached_property
    def work(self) -> Ints:
        """(J,) how many answers each annotator gave."""
        return np.bincount(self.annotator, minlength=self.n_annotators)

    @cached_property
    def points(self) -> Floats:
        """D × answers."""
        return self.coding.T.take(self.code, axis=1)

    @cached_property
    def centred(self) -> Floats:
        """`points` less their annotator's mean, so that a bias is no point of view."""
        means = self.per_annotator(self.points) / np.maximum(self.work, 1)
        return self.points - means.take(self.annotator, axis=1)

    def per_annotator(self, rows: Floats) -> Floats:
        """Sum each row of one value an answer into one value an annotator."""
        return np.array([group_sum(self.annotator, row, self.n_annotators) for row in rows])

    def per_item(self, rows: Floats) -> Floats:
        """Sum each row of one value an answer into one value an item."""
        return np.array([group_sum(self.item, row, self.n_items) for row in rows])


def sample_of(answers: AnswerPoints) -> tuple[AnswerPoints, Ints]:
    """The busiest annotators' answers on the items where most of them meet.

    People and items are chosen and renumbered by what was answered, never by id or row, and the
    items are then shuffled with a fixed seed.

    Args:
        answers: All the answers.

    Returns:
        The sample, and the original number of each of its annotators.
    """
    work = answers.work
    busy = work >= max(FEWEST_ANSWERS, np.sort(work)[-_PANEL:][0])
    answers = answers.where(np.flatnonzero(busy.take(answers.annotator)))
    met = np.bincount(answers.item, minlength=answers.n_items)
    answers = answers.where(np.flatnonzero((met >= _fewest_met(met)).take(answers.item)))

    uses = _scramble(np.bincount(answers.code)).take(answers.code)
    item_mark = _marks(answers.item, uses + work[answers.annotator], answers.n_items)
    person_mark = _marks(answers.annotator, uses + item_mark[answers.item], len(work))
    people = np.lexsort((person_mark, -work, answers.work == 0))
    people = people[: min(_PANEL, np.count_nonzero(answers.work))]
    person = _numbering(people, len(work))[answers.annotator]

    item_mark = _marks(answers.item, uses + person_mark[answers.annotator], answers.n_items)
    met = np.bincount(answers.item[person >= 0], minlength=answers.n_items)
    items = np.flatnonzero(met > 1)
    items = np.random.default_rng(0).permutation(items[np.argsort(item_mark[items])])
    items = items[np.cumsum(met[items]) <= _MOST_ANSWERS]
    item = _numbering(items, answers.n_items)[answers.item]
    sample = AnswerPoints(person, item, answers.code, answers.coding, len(people), len(items))
    return sample.where((person >= 0) & (item >= 0)), people


def _fewest_met(met: Ints) -> int:
    """How many of the panel an item needs, if those with the most are to fill the sample."""
    items = np.bincount(met)
    answers_from = np.cumsum((items * np.arange(len(items)))[::-1])
    return max(2, int(np.sum(answers_from >= _MOST_ANSWERS)) - 1)


def _scramble(numbers: Ints) -> Ints:
    """A multiplicative hash of 31 bits, whose sums are exact in floating point."""
    mixed = numbers.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    mixed ^= mixed >> np.uint64(29)
    mixed *= np.uint64(0xBF58476D1CE4E5B9)
    return (mixed >> np.uint64(33)).view(np.int64)


def _marks(groups: Ints, numbers: Ints, size: int) -> Ints:
    """For each group, a fingerprint of its numbers that ignores their order."""
    return np.bincount(groups, _scramble(numbers), size).astype(np.int64)


def _numbering(chosen: Ints, size: int) -> Ints:
    """Each number's place in `chosen`, or -1."""
    places = np.full(size, -1)
    places[chosen] = np.arange(len(chosen))
    return places
