"""Krippendorff's alpha, Fleiss' and Cohen's kappa and Gwet's AC1, for any distance between labels.

Each is 1 − observed / expected, where `observed` is the mean distance between two answers to one
item, and `expected` is that distance under the coefficient's idea of chance. Standard errors are by
the delta method, with the items as the sample. Many groups of items (documents, classes, pairs of
annotators) are scored at once, from counts alone: no array is labels × labels.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from cmpa_core.corpus.distances import Distance
from cmpa_core.model.arrays import Floats, Ints, group_sum, ratio

LEVEL = 0.95
"""The confidence level of every interval."""
COEFFICIENTS = {
    "alpha": "Krippendorff’s alpha",
    "fleiss_kappa": "Fleiss’ kappa",
    "gwet_ac1": "Gwet’s AC1",
    "cohen_kappa": "Cohen’s kappa",
}
"""Each coefficient's column, and its name."""
_PARTS = ("", "_se", "_low", "_high")
_NOT_A_PAIR = "it compares exactly two annotators: see pairs"
_NO_INTERVAL = "an interval needs two items that can be compared"
_NEARLY_ZERO = 1e-12


class Tally(NamedTuple):
    """Answers counted by unit and label. A unit stands for `times` items with the same counts.

    `unit`, `label` and `answers` have an entry for each label of a unit, and `group` and `times`
    one for each unit.
    """

    unit: Ints
    label: Ints
    answers: Floats
    group: Ints
    times: Floats
    groups: int


class Crossed(NamedTuple):
    """Two annotators a group: on `times` items, the first said `one` and the second `other`."""

    one: Ints
    other: Ints
    group: Ints
    times: Floats
    groups: int


class _Mean(NamedTuple):
    """A figure for each group, and for each unit how far one of its items pulls that figure."""

    value: Floats
    pull: Floats


def tally(item: Ints, label: Ints, group_of_item: Ints, groups: int) -> Tally:
    """Count answers, given as an `item` and a `label` each. Items without any are left out."""
    width = int(label.max(initial=0)) + 1
    cells, count = np.unique(item.astype(np.int64) * width + label, return_counts=True)
    items, unit = np.unique(cells // width, return_inverse=True)
    group = group_of_item[items]
    return Tally(unit, cells % width, count.astype(np.float64), group, np.ones(len(items)), groups)


def crossed(pairs: Iterable[tuple[Ints, Ints]]) -> Crossed:
    """Count each pair's answers, given as the two annotators' labels for the same items."""
    tables = [np.empty((4, 0), np.int64)]
    for group, (one, other) in enumerate(pairs):
        width = int(other.max(initial=0)) + 1
        cells, times = np.unique(one.astype(np.int64) * width + other, return_counts=True)
        tables.append(np.array([*np.divmod(cells, width), np.full(len(cells), group), times]))
    one, other, groups, times = np.concatenate(tables, axis=1)
    return Crossed(one, other, groups, times.astype(np.float64), len(tables) - 1)


def crowd_coefficients(counts: Tally, distance: Distance) -> pd.DataFrame:
    """A row for each group: the items `compared`, raw `agreement`, and `alpha`, `fleiss_kappa` and
    `gwet_ac1`, each with its `_se`, `_low` and `_high`. What is undefined is NaN.

    Alpha weighs an item by its answers and ignores one with a single answer. The other two weigh
    items alike, and take chance from all of them, as Gwet generalises them to missing answers.
    """
    size = group_sum(counts.unit, counts.answers, len(counts.group))
    paired = (size > 1).astype(np.float64)
    within = counts.answers * distance.totals(counts.unit, counts.label, counts.answers)
    apart = np.nan_to_num(ratio(group_sum(counts.unit, within, len(size)), size * (size - 1)))
    pool = _Pool(counts, size, distance)
    compared = _total(counts, paired)
    one_answer = ratio(np.ones(counts.groups), _total(counts, size * paired))

    observed, expected = _mean(counts, apart, size * paired), pool.chance(size * paired)
    alpha = _estimate("alpha", distance, counts, observed, expected, compared, compared, one_answer)

    everyone = np.ones(len(size))
    observed, items = _mean(counts, apart, paired), _total(counts, everyone)
    by_shares = pool.chance(everyone)
    # Labels that only lone answers use would otherwise make a kappa of 1 out of a single label.
    by_shares.value[~(expected.value > _NEARLY_ZERO)] = np.nan
    return pd.DataFrame(
        {"compared": compared.astype(np.int64), "agreement": 1 - observed.value}
        | alpha
        | _estimate("fleiss_kappa", distance, counts, observed, by_shares, compared, items)
        | _estimate("gwet_ac1", distance, counts, observed, pool.gwet_chance(), compared, items)
    )


def pair_coefficients(met: Crossed, distance: Distance) -> pd.DataFrame:
    """The columns of `crowd_coefficients` and those of `cohen_kappa`, for two annotators a group.

    Cohen's chance lets each of the two keep their own shares of the labels.
    """
    one, other, group, times, groups = met
    units, labels = len(group), np.concatenate([one, other])
    counts = tally(np.tile(np.arange(units), 2), labels, group, groups)._replace(times=times)
    everyone = np.ones(units)
    items = _total(counts, everyone)
    place, *pooled = _distinct(np.tile(group, 2), labels)
    first, second, share = place[:units], place[units:], times / items[group]
    to_first, to_second = (
        distance.totals(pooled[0], pooled[1], group_sum(own, share, len(pooled[0])))
        for own in (first, second)
    )
    chance = _mean(counts, (to_second[first] + to_first[second]) / 2, everyone)
    observed = _mean(counts, distance.between(one, other), everyone)
    expected = _Mean(chance.value, 2 * chance.pull)
    kappa = _estimate("cohen_kappa", distance, counts, observed, expected, items, items)
    return crowd_coefficients(counts, distance).assign(**kappa)


def records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """A dictionary for each row. All have every coefficient, with None for what is undefined, and
    `why_undefined` with the reason for each None."""
    return [_record({str(k): v for k, v in row.items()}) for row in table.to_dict("records")]


def _record(row: dict[str, Any]) -> dict[str, Any]:
    reason = row.pop("why_undefined")
    why = {"agreement": reason} if pd.isna(row["agreement"]) else {}
    for name in COEFFICIENTS:
        cause = _NOT_A_PAIR if name not in row else reason if pd.isna(row[name]) else _NO_INTERVAL
        why |= {name + part: cause for part in _PARTS if pd.isna(row.get(name + part))}
    return row | dict.fromkeys(why) | {"why_undefined": why}


class _Pool:
    """Each group's answers thrown together, from which chance draws two."""

    def __init__(self, counts: Tally, size: Floats, distance: Distance) -> None:
        self.counts, self.distance = counts, distance
        self.share = counts.answers / size[counts.unit]
        self.place, self.group, self.label = _distinct(counts.group[counts.unit], counts.label)

    def chance(self, weight: Floats) -> _Mean:
        """The mean distance between two answers, when each item has this weight in the pool."""
        return self._mean_of(
            self.distance.totals(self.group, self.label, self._shares(weight)), weight
        )

    def gwet_chance(self) -> _Mean:
        """Gwet's: a guess is spread evenly over the labels, and guessing is as common as the
        labels' shares are even."""
        everyone, groups = np.ones(len(self.counts.group)), self.counts.groups
        spread = self._mean_of(1 - self._shares(everyone), everyone)
        labels = np.bincount(self.group, minlength=groups)
        apart = self.distance.totals(self.group, self.label, np.ones(len(self.group)))
        total = group_sum(self.group, apart, groups)
        if self.distance.declared:
            labels, total = (np.full(groups, each) for each in self.distance.declared)
        scale = ratio(labels**2 - total, labels * (labels - 1))
        return _Mean(1 - scale * spread.value, -scale[self.counts.group] * spread.pull)

    def _shares(self, weight: Floats) -> Floats:
        mass = (weight * self.counts.times)[self.counts.unit] * self.share
        totals = _total(self.counts, weight)[self.group]
        return np.nan_to_num(ratio(group_sum(self.place, mass, len(self.group)), totals))

    def _mean_of(self, by_label: Floats, weight: Floats) -> _Mean:
        by_unit = group_sum(self.counts.unit, self.share * by_label[self.place], len(weight))
        mean = _mean(self.counts, by_unit, weight)
        return _Mean(mean.value, 2 * mean.pull)  # an item supplies either of the two draws


def _distinct(group: Ints, label: Ints) -> tuple[Ints, Ints, Ints]:
    """Each row's place among the distinct pairs of group and label, and those pairs."""
    width = int(label.max(initial=0)) + 1
    place, keys = pd.factorize(group.astype(np.int64) * width + label)
    return place, keys // width, keys % width


def _total(counts: Tally, by_unit: Floats) -> Floats:
    return group_sum(counts.group, counts.times * by_unit, counts.groups)


def _mean(counts: Tally, by_unit: Floats, weight: Floats) -> _Mean:
    total = _total(counts, weight)
    mean = ratio(_total(counts, weight * by_unit), total)
    return _Mean(mean, ratio(weight * (by_unit - mean[counts.group]), total[counts.group]))


def _estimate(
    name: str,
    distance: Distance,
    counts: Tally,
    observed: _Mean,
    expected: _Mean,
    compared: Floats,
    items: Floats,
    correction: Floats | float = 0.0,
) -> dict[str, Floats]:
    """One coefficient's columns. `correction` is alpha's, for drawing without replacement."""
    chance = np.where(expected.value > _NEARLY_ZERO, expected.value, np.nan)
    missed = observed.value / chance
    pull = (observed.pull - missed[counts.group] * expected.pull) / chance[counts.group]
    error = np.sqrt(_total(counts, pull**2) * ratio(items, items - 1))
    error[compared < 2] = np.nan
    value = 1 - missed * (1 - correction)
    low, high = _interval(value, error, compared, np.minimum(chance / distance.typical, 1))
    return {name: value, f"{name}_se": error, f"{name}_low": low, f"{name}_high": high}


def _interval(value: Floats, error: Floats, items: Floats, chance: Floats) -> tuple[Floats, Floats]:
    """Student's interval, widened to Wilson's where that reaches further.

    The standard error is 0 when nobody has disagreed yet, or agreed on a rare class yet, however
    few the items. Wilson's form allows for what has not been seen. Its trials are the items on
    which chance would disagree; towards 1 they count half, as an agreement takes two answers.
    """
    t = np.asarray(stdtrit(np.maximum(items - 1, 1), (1 + LEVEL) / 2), np.float64)

    def wilson(trials: Floats, side: int) -> Floats:
        unseen = ratio(t**2, 2 * trials)
        bound: Floats = (value + unseen + side * np.hypot(t * error, unseen)) / (1 + 2 * unseen)
        return bound

    low = np.minimum(value - t * error, wilson(items * chance, -1))
    high = np.maximum(value + t * error, wilson(items * chance / 2, 1))
    return np.maximum(low, np.minimum(value, -1)), np.minimum(high, 1)
