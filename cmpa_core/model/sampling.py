"""A stratified random sample of labels, and what it says of all of them (Cochran, 1977, ch. 5).

Labels are cut into bands of confidence, and each band gives equally many to the sample. Doubtful
bands are smaller, and so are sampled more densely. The estimate weighs each band by its size: a
misleading confidence can make it less precise, but never biased.
"""

from bisect import bisect_left
from typing import NamedTuple, Self

import numpy as np
from scipy.special import betaincinv

from cmpa_core.model.arrays import Floats, Ints, group_sum

BANDS = 4
TAIL = 0.025  # on each side of a 95% interval
_LEAST_DOUBT = 0.05  # a crowd's shared errors lie among its surest labels


def stratify(confidence: Floats, random: np.random.Generator) -> tuple[Ints, Ints]:
    """Each label's band, and the order in which to draw the labels.

    The bands have equal sums of the standard deviation of being right, so that taking from them in
    turn is close to Neyman's allocation at any size of sample.
    """
    doubt = (1 - confidence).clip(_LEAST_DOUBT, 0.5)
    lots = random.permutation(len(confidence))
    rising = np.lexsort((lots, confidence))
    spread = np.sqrt(doubt * (1 - doubt))[rising]
    band = np.empty(len(confidence), np.int64)
    band[rising] = (BANDS * (spread.cumsum() - spread / 2) / spread.sum()).astype(np.int64)
    turn = np.empty(len(confidence), np.int64)
    for own in band == np.arange(BANDS)[:, None]:
        turn[own] = random.permutation(int(own.sum()))  # not by `lots`, which may have set the band
    return band, np.lexsort((lots, turn))


class Tally(NamedTuple):
    """For each band: its `size`, how many were `checked`, their `mean` credit and mean `square`."""

    size: Floats
    checked: Floats
    mean: Floats
    square: Floats

    @classmethod
    def of(cls, sizes: Ints, band: Ints, credit: Floats) -> Self:
        """From each check's band, and its credit from 0 to 1."""
        checked, total, squares = (group_sum(band, credit**power, len(sizes)) for power in range(3))
        counts = checked.clip(1)
        return cls(sizes.astype(np.float64), checked, total / counts, squares / counts)

    @property
    def share(self) -> float:
        """The mean credit of all labels in the bands that have a check."""
        return float(np.average(self.mean, weights=self.size * (self.checked > 0)))

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval of `share`. A band without a check may be all right or all wrong."""
        seen = self.checked > 0
        reached = self.size[seen].sum() / self.size.sum()
        low, high = reached * Tally(*(column[seen] for column in self))._bounds()
        return min(float(low), self.share), max(float(high + 1 - reached), self.share)

    def _bounds(self) -> Floats:
        """Clopper and Pearson's interval, at the size of a simple random sample that is as precise
        as this one (Korn and Graubard, 1998).

        For the variance, each band gets half a right and half a wrong check more. Otherwise a band
        whose few checks were all right would count as known exactly.
        """
        weight, counts = self.size / self.size.sum(), self.checked + 1
        mean, square = ((self.checked * each + 0.5) / counts for each in (self.mean, self.square))
        unseen = 1 - self.checked / self.size
        variance = weight**2 @ (unseen * (square - mean**2) / self.checked)
        if variance <= 0:
            return np.full(2, self.share)
        smoothed = weight @ mean
        effective = smoothed * (1 - smoothed) / variance
        right, wrong = effective * self.share, effective * (1 - self.share)
        low = betaincinv(right, wrong + 1, TAIL) if right > 0 else 0.0
        high = betaincinv(right + 1, wrong, 1 - TAIL) if wrong > 0 else 1.0
        return np.array([low, high])

    def checks_to_halve(self) -> int:
        """How many more checks would halve the interval, if they went as these did."""

        def width(more: int) -> float:
            checked = np.minimum(self.checked + more, self.size)
            mean = np.where(self.checked > 0, self.mean, self.share)
            square = np.where(self.checked > 0, self.square, self.share)
            low, high = Tally(self.size, checked, mean, square).interval
            return high - low

        low, high = self.interval
        steps = range(int(self.size.max()) + 1)
        each = bisect_left(steps, True, key=lambda more: width(more) <= (high - low) / 2)
        return int(np.minimum(each, self.size - self.checked).sum())
