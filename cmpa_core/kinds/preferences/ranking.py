"""The ranking as tables: the order with its intervals, who beats whom, and two orders compared."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from cmpa_core.core.findings import Finding
from cmpa_core.kinds.preferences.model.bradley_terry import Strengths, shares
from cmpa_core.kinds.preferences.model.comparisons import Comparisons
from cmpa_core.kinds.preferences.model.intervals import reach
from cmpa_core.kinds.preferences.pairs import VERDICTS, things_in
from cmpa_core.model.arrays import Flags, Ints


def comparisons_of(
    items: pd.DataFrame, *, item: Ints, labels: pd.Index, rater: Ints, swapped: Flags
) -> tuple[Comparisons, pd.Index]:
    """Answers as integers, and the things' names. `item` is each answer's row of `items`."""
    things, names = pd.factorize(things_in(items["markable"]).to_numpy().ravel(), sort=True)
    first, second = things.reshape(-1, 2)[item].T
    data = Comparisons(
        first=first,
        second=second,
        verdict=pd.Index(VERDICTS).get_indexer(labels),
        side=np.where(swapped, -1, 1),
        rater=rater.astype(np.int64),
        item=item.astype(np.int64),
        prompt=pd.factorize(items["document"])[0][item],
        n_things=len(names),
        n_raters=int(rater.max()) + 1,
    )
    return data, pd.Index(names, dtype="str")


def ranking_table(names: pd.Index, data: Comparisons, fit: Strengths) -> pd.DataFrame:
    """A row a thing, the best first. Its `score` and `rank` hold only within its `group`."""
    score, half = fit.score.round(6) + 0.0, reach(data, fit).round(6)
    rank = pd.Series(score).groupby(data.groups).rank(method="min", ascending=False)
    table = pd.DataFrame(
        {
            "name": names,
            "score": score,
            "low": (score - half).round(6),
            "high": (score + half).round(6),
            "rank": rank.astype(np.int64),
            "group": data.groups + 1,
            "comparisons": data.by_thing().astype(np.int64),
        }
    )
    return table.sort_values(["group", "rank"], kind="stable", ignore_index=True)


def check_groups(data: Comparisons) -> Iterator[Finding]:
    """A warning if the things cannot all be put in one order."""
    if (groups := int(data.groups.max()) + 1) > 1:
        yield Finding(
            "unconnected",
            f"The things fall into {groups:,} groups that no chain of comparisons connects. Each "
            "is ranked by itself, and scores from different groups cannot be compared.",
            "warning",
            "For one ranking, have things from different groups compared.",
        )


def duels(names: pd.Index, data: Comparisons, fit: Strengths, shown: pd.Index) -> pd.DataFrame:
    """Each `name` against each `rival` among those shown, which must be of one group: the `wins`,
    `ties` and `losses` in the answers, and the model's `chance` of a win, ties aside."""
    place, size = shown.get_indexer(names), len(shown)
    own = data.where((place[data.first] >= 0) & (place[data.second] >= 0))
    counts = np.zeros((size, size, 3), np.int64)
    np.add.at(counts, (place[own.first], place[own.second], own.verdict), 1)
    wins, ties, losses = (counts + counts.transpose(1, 0, 2)[..., ::-1]).reshape(-1, 3).T
    score = fit.score[names.get_indexer(shown)]
    chance = shares(np.subtract.outer(score, score).ravel(), -np.inf)[:, 0]
    table = pd.MultiIndex.from_product([shown, shown], names=["name", "rival"]).to_frame(
        index=False
    )
    table = table.assign(wins=wins, ties=ties, losses=losses, chance=chance)
    return table[table["name"] != table["rival"]]


def rank_agreement(one: pd.DataFrame, other: pd.DataFrame) -> float:
    """Kendall's tau of two tables' `score`, within the largest `group` that they share."""
    both = one.merge(other, on="name")
    if both.empty:
        return np.nan
    both = max((rows for _, rows in both.groupby(["group_x", "group_y"])), key=len)
    scores = both[["score_x", "score_y"]].round(6)
    if len(both) < 3 or scores.nunique().min() < 2:
        return np.nan
    return float(scores["score_x"].corr(scores["score_y"], "kendall"))
