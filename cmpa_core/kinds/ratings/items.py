"""Each item's value, how its ratings are spread, and the items that polarise the raters."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from cmpa_core.analysis.ambiguity import USUAL_THRESHOLD, Basis
from cmpa_core.analysis.fitted import Fitted, markable_keys, slot_of
from cmpa_core.analysis.labels import labels_at
from cmpa_core.analysis.wording import counted
from cmpa_core.core.memo import once
from cmpa_core.kinds.candidates.support import DEFAULT_SUPPORT, contested
from cmpa_core.kinds.ratings.fit import ratings_of
from cmpa_core.kinds.ratings.labels import scale_of
from cmpa_core.kinds.ratings.model.values import counting
from cmpa_core.kinds.ratings.scale import Scale
from cmpa_core.model.arrays import Flags, Floats, group_sum
from cmpa_core.model.support import Support

_END = 1 / 3 - 1e-9  # of the scale; an end of five points is two of them
_FEWEST_ON_A_SIDE = 2
_LUCK = 0.05
_MOST_BARS = 11


class _Sides(NamedTuple):
    """(I,) the shares of careful raters at the `low` and `high` ends, and whether each end has
    several, further apart than offsets and the usual noise explain."""

    low: Floats
    high: Floats
    apart: Flags


@once
def label_columns(fitted: Fitted) -> dict[str, Floats]:
    """What a table of labels gains, in the scale's own numbers."""
    scale, values = scale_of(fitted.corpus.kind), ratings_of(fitted).values
    places = {"value": values.value, "value_low": values.low, "value_high": values.high}
    columns = {name: scale.low + scale.span * place for name, place in places.items()}
    columns["spread"] = scale.span * values.spread
    return {name: column.round(9) + 0.0 for name, column in columns.items()}


@once
def _careful_votes(fitted: Fitted) -> Floats:
    """(N,) how many of each candidate's ratings count in the value."""
    decisions = fitted.encoding.decisions
    votes, item = decisions.votes, decisions.candidates.item
    careful = group_sum(votes.candidate, ratings_of(fitted).trusted[votes.annotator], len(item))
    return np.where(np.bincount(item, careful)[item] > 0, careful, decisions.annotations)


def support_of(fitted: Fitted) -> Support:
    """A rating's support is its share among the raters who count."""
    careful, item = _careful_votes(fitted), fitted.encoding.decisions.candidates.item
    return Support(careful / np.bincount(item, careful)[item], _sides(fitted).apart.astype(float))


@once
def _sides(fitted: Fitted) -> _Sides:
    found = ratings_of(fitted)
    sheet, values, counts = found.sheet, found.values, counting(found.sheet, found.trusted)
    low, high = (sheet.per_item(counts * (x < _END)) for x in (sheet.rating, 1 - sheet.rating))
    apart = np.minimum(low, high) >= _FEWEST_ON_A_SIDE
    # The items in question must not set the standard by which they are judged.
    calm = ~apart | (np.minimum(low, high) <= values.count / 4)
    freedom = values.count - 1
    usual = values.scatter[calm].sum() / freedom[calm].sum() if freedom[calm].any() else np.inf
    apart[apart] = chdtrc(freedom[apart], values.scatter[apart] / (usual + 1e-12)) < _LUCK
    return _Sides(low / values.count, high / values.count, apart)


def split_slots(fitted: Fitted, threshold: float) -> Flags:
    """The polarised items: over this share of careful raters is at each end of the scale."""
    sides = _sides(fitted)
    return sides.apart & (np.minimum(sides.low, sides.high) > threshold)


def ends_in_words(fitted: Fitted) -> tuple[str, str]:
    """The lowest and the highest third of the scale, such as `1 to 2` and `4 to 5`."""
    scale = scale_of(fitted.corpus.kind)
    points = np.array(scale.points)
    place = (points - scale.low) / scale.span
    ends = (points[place < _END], points[(1 - place < _END) | (points == scale.high)])
    low, high = (" to ".join(scale.labels_of(end[[0, -1]]).unique()) for end in ends)
    return low, high


def contested_table(fitted: Fitted, threshold: float) -> pd.DataFrame:
    """The polarised items, the most evenly split first. `answer` and `rival` are the two ends."""
    sides, (low, high) = _sides(fitted), ends_in_words(fitted)
    slots = np.flatnonzero(split_slots(fitted, threshold))
    slots = slots[np.argsort(-np.minimum(sides.low, sides.high)[slots], kind="stable")]
    return markable_keys(fitted, slots).assign(
        answer=low, support=sides.low[slots], rival=high, rival_support=sides.high[slots]
    )


def ambiguous(fitted: Fitted, threshold: float, by: Basis = "probability") -> pd.DataFrame:
    """The polarised items, whatever the basis: a scale has no rival readings but its two ends."""
    threshold = DEFAULT_SUPPORT if threshold is USUAL_THRESHOLD else threshold
    listed = labels_at(fitted, threshold)[contested(fitted, threshold)]
    listed = listed.sort_values("review_rank", ignore_index=True)
    return listed.assign(readings=2, labels=" | ".join(ends_in_words(fitted)))


def contested_finding(fitted: Fitted, support: float) -> str:
    count, (low, high) = int(split_slots(fitted, support).sum()), ends_in_words(fitted)
    if count:
        return (
            f"{count:,} of {counted(len(fitted.encoding.items), 'item')} "
            f"{'is' if count == 1 else 'are'} contested: over {support:.0%} of careful raters give "
            f"{low}, and over {support:.0%} give {high}."
        )
    if split_slots(fitted, 0).any():
        return f"No item has over {support:.0%} of its raters at each end. Lower the threshold."
    if np.median(ratings_of(fitted).values.count) < 2 * _FEWEST_ON_A_SIDE:
        return "No item can be called contested: most have too few ratings to tell."
    return "No item is contested: the raters never split between the two ends of the scale."


def histogram(fitted: Fitted, values: Floats, weights: Floats | None = None) -> pd.DataFrame:
    """How many `values` lie nearest to each point, or to each tenth of a finer scale: `name`,
    `count` and `share`, from low to high."""
    scale = scale_of(fitted.corpus.kind)
    points, about = np.array(scale.points), ""
    if len(points) > _MOST_BARS:
        points, about = (
            np.unique(scale.nearest(np.linspace(scale.low, scale.high, _MOST_BARS))),
            "≈",
        )
    band = np.searchsorted(points, Scale(tuple(points)).nearest(values))
    count = np.bincount(band, weights, len(points)).astype(np.int64)
    names = about + scale.labels_of(points)
    return pd.DataFrame({"name": names, "count": count, "share": count / max(count.sum(), 1)})


@once
def candidate_values(fitted: Fitted) -> Floats:
    """(N,) each candidate's number."""
    numbers = scale_of(fitted.corpus.kind).values_of(fitted.encoding.labels)
    return numbers[fitted.encoding.decisions.candidates.label]


def rating_counts(fitted: Fitted, item: int | None = None) -> pd.DataFrame:
    """The `histogram` of all ratings, or of those that count in one item's value."""
    decisions = fitted.encoding.decisions
    if item is None:
        return histogram(fitted, candidate_values(fitted), decisions.annotations)
    slot = slot_of(fitted, item)
    rows = slice(0) if slot is None else slice(*decisions.candidates.bounds[slot : slot + 2])
    return histogram(fitted, candidate_values(fitted)[rows], _careful_votes(fitted)[rows])


def value_counts(fitted: Fitted) -> pd.DataFrame:
    """The `histogram` of the items' values."""
    return histogram(fitted, label_columns(fitted)["value"])


def value_in_words(fitted: Fitted, item: int) -> str:
    """An item's value with its interval and spread, in a sentence or two."""
    scale, slot = scale_of(fitted.corpus.kind), slot_of(fitted, item)
    if slot is None:
        return "The fit has no rating of this item, and so no value."
    value, low, high, spread = (column[slot] for column in label_columns(fitted).values())
    words = f"Value {scale.written(value)}"
    if scale.in_words:
        words += f", where {scale.stated[0]} is 1 and {scale.stated[-1]} is {len(scale.stated)}"
    if high > low:
        words += f"; likely from {scale.written(low)} to {scale.written(high)} (90%)"
    count, sheet = int(ratings_of(fitted).values.count[slot]), ratings_of(fitted).sheet
    words += f". {counted(count, 'rater counts', 'raters count')}"
    words += "" if np.isnan(spread) else f", with a spread of {scale.written(spread)}"
    aside = int(np.sum(sheet.item == slot)) - count
    return words + (f"; {aside:,} more {'is' if aside == 1 else 'are'} left out." if aside else ".")
