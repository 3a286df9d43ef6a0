"""The details on one rater, on the raters of one item, and on the kinds of rater."""

import numpy as np
import pandas as pd

from cmpa_core.analysis.communities import community_sizes
from cmpa_core.analysis.estimate import markable_keys, position_of
from cmpa_core.analysis.fitted import Fitted
from cmpa_core.core.memo import once
from cmpa_core.kinds.ratings.fit import RatingEstimate
from cmpa_core.kinds.ratings.labels import scale_of
from cmpa_core.kinds.ratings.model.screening import FEWEST_RATINGS
from cmpa_core.kinds.ratings.model.sheet import Others
from cmpa_core.kinds.ratings.scores import beside_gold, scores
from cmpa_core.review.details import voters_of


@once
def _others(fitted: Fitted) -> Others:
    fit = RatingEstimate.of(fitted.estimate).ratings
    return fit.sheet.others(fit.sheet.rating, fit.trusted[fit.sheet.rater].astype(np.float64))


def beside_the_others(fitted: Fitted, annotator: str) -> pd.DataFrame:
    """Their `rating` of each item that others rated, the mean of those `others`, and the
    `surprise`: the gap between the two, less their usual gap. The most surprising first."""
    sheet, others, scale = (
        RatingEstimate.of(fitted.estimate).ratings.sheet,
        _others(fitted),
        scale_of(fitted.corpus.kind),
    )
    own = np.flatnonzero((sheet.rater == position_of(fitted, annotator)) & (others.raters > 0))
    rating, mean = (scale.low + scale.span * each[own] for each in (sheet.rating, others.mean))
    table = markable_keys(fitted, sheet.item[own]).assign(
        rating=rating,
        others=mean,
        label=fitted.estimate.labels["label"].array.take(sheet.item[own]),
    )
    gap = table["rating"] - table["others"]
    table["surprise"] = gap - gap.mean()
    return table.sort_values("surprise", key=abs, ascending=False, kind="stable", ignore_index=True)


def correlation_with_gold(fitted: Fitted, annotator: str) -> float:
    """How their own ratings correlate with the gold; NaN on too few items to tell."""
    sheet = RatingEstimate.of(fitted.estimate).ratings.sheet
    own = sheet.rater == position_of(fitted, annotator)
    given = markable_keys(fitted, sheet.item[own]).assign(rating=sheet.rating[own])
    both = given.merge(beside_gold(fitted.estimate), on="item")
    enough = len(both) >= FEWEST_RATINGS
    return scores(both["rating"], both["gold"])["correlation"] if enough else np.nan


def raters_of(fitted: Fitted, item: int, roster: pd.DataFrame) -> pd.DataFrame:
    """Who gave an item which `label`, from low to high, with their `offset` and whether they are
    `counted`."""
    voters = voters_of(fitted, item)[["annotator", "label"]]
    order = np.argsort(scale_of(fitted.corpus.kind).values_of(voters["label"]), kind="stable")
    return voters.take(order).merge(roster[["annotator", "short", "offset", "counted"]])


def community_profiles(fitted: Fitted) -> pd.DataFrame:
    """`community_sizes`, with the members' mean `offset`, `noise` and `informedness`."""
    membership, correlation = (
        fitted.estimate.membership,
        RatingEstimate.of(fitted.estimate).ratings.screening.correlation,
    )
    informedness = pd.Series(correlation, name="informedness").groupby(membership.home + 1).mean()
    return community_sizes(fitted).assign(**membership.columns).join(informedness, on="community")
