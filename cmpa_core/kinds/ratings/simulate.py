"""A crowd that rates items from 1 to some number, each rater with an offset and a noise."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from cmpa_core.corpus.raw import RawCorpus
from cmpa_core.simulation import Drawn, Simulator, Size
from cmpa_core.simulation.crowd import numbered

_POINTS = 5  # unless the user says


class _Community(NamedTuple):
    """A kind of rater: its share of the crowd, and its offset and noise as shares of the scale."""

    share: float
    offset: float
    noise: float


_COMMUNITIES = {
    "careful": _Community(0.56, 0, 0.12),
    "generous": _Community(0.12, 0.18, 0.12),
    "harsh": _Community(0.12, -0.18, 0.12),
    "noisy": _Community(0.08, 0, 0.26),
    "random": _Community(0.04, np.nan, np.nan),
    "constant": _Community(0.04, np.nan, np.nan),
    "reversed": _Community(0.04, np.nan, np.nan),
}
_OFFSET_SPREAD = 0.03  # within a kind
_START = np.datetime64("2024-01-01T09:00", "us")


class RatingSimulator(Simulator):
    """The gold is each item's true value. Raters' `offset` and `noise` are before rounding."""

    def draw(self, size: Size, rng: np.random.Generator) -> Drawn:
        return _draw(size.items, size.annotators, size.seats, size.classes or _POINTS, rng)


SIMULATE = RatingSimulator


def _draw(items: int, raters: int, per_item: int, points: int, rng: np.random.Generator) -> Drawn:
    kinds = pd.DataFrame(_COMMUNITIES.values(), list(_COMMUNITIES))
    places = (rng.permutation(raters) + 0.5) / raters
    own = kinds.iloc[np.searchsorted(kinds["share"].cumsum(), places)]
    community, noise = own.index.to_numpy(), own["noise"].to_numpy()
    offset = own["offset"].to_numpy() + rng.normal(0, _OFFSET_SPREAD, raters)

    truth = rng.uniform(0.1, 0.9, items)
    item = np.repeat(np.arange(items), per_item)
    rater = _panels(items, raters, per_item, rng).ravel()
    slip = rng.normal(0, 1, len(item))
    given = np.select(
        [(community == kind)[rater] for kind in ("random", "constant", "reversed")],
        [
            rng.integers(0, points, len(item)) / (points - 1),
            rng.uniform(0, 1, raters)[rater],
            1 - truth[item] + _COMMUNITIES["careful"].noise * slip,
        ],
        truth[item] + offset[rater] + noise[rater] * slip,
    )
    steps = points - 1
    item_ids, rater_ids = numbered("item", items), numbered("rater", raters)
    judgments = pd.DataFrame(
        {
            "markable": pd.Categorical.from_codes(item, item_ids),
            "annotator": pd.Categorical.from_codes(rater, rater_ids),
            "label": pd.Categorical.from_codes(
                np.round(given.clip(0, 1) * steps).astype(np.int32),
                pd.Index(np.arange(1, points + 1)).astype("str"),
            ),
            "time": _START + np.arange(len(item)) * np.timedelta64(1, "m"),
        }
    )
    gold = pd.DataFrame({"markable": item_ids, "label": (1 + truth * steps).round(2).astype(str)})
    planted = pd.DataFrame(
        {
            "annotator": rater_ids,
            "community": community,
            "spammer": np.isnan(noise),
            "judgments": np.bincount(rater, minlength=raters),
            "offset": offset * steps,
            "noise": noise * steps,
        }
    )
    return Drawn(RawCorpus(judgments, gold=gold), planted)


def _panels(items: int, raters: int, per_item: int, rng: np.random.Generator) -> np.ndarray:
    """items × per_item distinct raters: one from each of so many equal parts of a turning crowd."""
    edges = np.linspace(0, raters, per_item + 1).astype(np.int64)
    seats = rng.integers(edges[:-1], edges[1:], (items, per_item))
    return np.asarray((seats + rng.integers(0, raters, (items, 1))) % raters)
