"""The table of raters, and the evidence on one of them."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from cmpa_core.analysis.fitted import Fitted, markable_keys, position_of
from cmpa_core.analysis.labels import label_table
from cmpa_core.analysis.spam.rules import Strictness
from cmpa_core.core.memo import once
from cmpa_core.kinds.ratings.communities import membership_of
from cmpa_core.kinds.ratings.fit import ratings_of
from cmpa_core.kinds.ratings.flags import flag_table
from cmpa_core.kinds.ratings.gold import beside_gold, scores
from cmpa_core.kinds.ratings.labels import scale_of
from cmpa_core.kinds.ratings.model.screening import FEWEST_RATINGS
from cmpa_core.kinds.ratings.model.sheet import Others
from cmpa_core.model.inference.crowd import INTERVAL
from cmpa_core.review.details import voters_of


def annotator_columns(fitted: Fitted, strictness: Strictness) -> list[pd.DataFrame]:
    """The usual columns, empty where they count right and wrong answers; then `offset` with its 90%
    interval, `noise`, and whether their ratings are `counted` in the values."""
    fit, span, membership = (
        ratings_of(fitted),
        scale_of(fitted.corpus.kind).span,
        membership_of(fitted),
    )
    work = np.bincount(fitted.encoding.decisions.votes.annotator)
    who = {
        "annotator": fitted.encoding.annotators,
        "judgments": work,
        "annotations": work,
        "community": pd.Series(membership.home + 1, dtype="Int64").mask(membership.home < 0),
        "membership": membership.probability.max(axis=1) if membership.names else np.nan,
        "accuracy": np.nan,
    }
    empty = pd.DataFrame(np.nan, range(len(work)), ["damage", "swayed", "school"], dtype="Int64")
    offset, reach = span * fit.habits.offset, span * ndtri(INTERVAL[1]) * fit.habits.offset_error
    habits = {
        "offset": offset,
        "offset_low": offset - reach,
        "offset_high": offset + reach,
        "noise": span * fit.habits.noise,
        "counted": fit.trusted,
    }
    return [pd.DataFrame(who), flag_table(fitted, strictness), empty, pd.DataFrame(habits).round(9)]


@once
def _others(fitted: Fitted) -> Others:
    fit = ratings_of(fitted)
    return fit.sheet.others(fit.sheet.rating, fit.trusted[fit.sheet.rater].astype(np.float64))


def beside_the_others(fitted: Fitted, annotator: str) -> pd.DataFrame:
    """Their `rating` of each item that others rated, the mean of those `others`, and the
    `surprise`: the gap between the two, less their usual gap. The most surprising first."""
    sheet, others, scale = ratings_of(fitted).sheet, _others(fitted), scale_of(fitted.corpus.kind)
    own = np.flatnonzero((sheet.rater == position_of(fitted, annotator)) & (others.raters > 0))
    rating, mean = (scale.low + scale.span * each[own] for each in (sheet.rating, others.mean))
    table = markable_keys(fitted, sheet.item[own]).assign(
        rating=rating, others=mean, label=label_table(fitted)["label"].array.take(sheet.item[own])
    )
    gap = table["rating"] - table["others"]
    table["surprise"] = gap - gap.mean()
    return table.sort_values("surprise", key=abs, ascending=False, kind="stable", ignore_index=True)


def collusion_table(fitted: Fitted) -> pd.DataFrame:
    """No pairs: a scale has no wrong answers that two accounts could share."""
    counts = dict.fromkeys(("shared", "identical", "same_wrong"), "int64")
    types = {"annotator": "str", "partner": "str", **counts, "expected": "float64"}
    return pd.DataFrame(columns=list(types)).astype(types)


def correlation_with_gold(fitted: Fitted, annotator: str) -> float:
    """How their own ratings correlate with the gold; NaN on too few items to tell."""
    sheet = ratings_of(fitted).sheet
    own = sheet.rater == position_of(fitted, annotator)
    given = markable_keys(fitted, sheet.item[own]).assign(rating=sheet.rating[own])
    both = given.merge(beside_gold(fitted), on="item")
    enough = len(both) >= FEWEST_RATINGS
    return scores(both["rating"], both["gold"])["correlation"] if enough else np.nan


def raters_of(fitted: Fitted, item: int, roster: pd.DataFrame) -> pd.DataFrame:
    """Who gave an item which `label`, from low to high, with their `offset` and whether they are
    `counted`."""
    voters = voters_of(fitted, item)[["annotator", "label"]]
    order = np.argsort(scale_of(fitted.corpus.kind).values_of(voters["label"]), kind="stable")
    return voters.take(order).merge(roster[["annotator", "short", "offset", "counted"]])
