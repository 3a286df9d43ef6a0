"""A crowd that ticks options: any number of an item's options may be true, or none."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from cmpa_core.core import limits
from cmpa_core.corpus import RawCorpus
from cmpa_core.corpus.lists import write_ticks
from cmpa_core.simulation import Drawn, Simulator, Size
from cmpa_core.simulation.crowd import deal_communities, numbered

_OPTIONS = 6  # unless the user says


class _Community(NamedTuple):
    """A planted kind of annotator: its share of the crowd, and how often it ticks a true option and
    a false one."""

    name: str
    share: float
    if_true: float
    if_false: float
    seconds: float
    spammer: bool = False


_COMMUNITIES = (
    _Community("careful", 0.35, 0.92, 0.02, 12),
    _Community("average", 0.25, 0.78, 0.08, 8),
    _Community("sparing", 0.16, 0.55, 0.01, 7),
    _Community("generous", 0.12, 0.93, 0.22, 8),
    _Community("ticks everything", 0.04, 0.98, 0.98, 2, spammer=True),
    _Community("same option", 0.04, 0.01, 0.01, 2, spammer=True),
    _Community("random", 0.04, 0.3, 0.3, 2, spammer=True),
)
_PREVALENCE = (0.4, 0.1)  # of the commonest option and the rarest
_LOGIT_SPREAD = 0.25
_WORKLOAD_SPREAD = 0.7


class TickSimulator(Simulator):
    """Each annotator has a sensitivity and a specificity for each option."""

    def draw(self, size: Size, rng: np.random.Generator) -> Drawn:
        options = size.classes or _OPTIONS
        decisions = size.items * size.seats * options
        limits.check_limit(decisions, limits.MAX_TICK_DECISIONS, "answers × options", None)
        return _draw(size.items, size.annotators, size.seats, options, rng)


SIMULATE = TickSimulator


def _draw(items: int, annotators: int, seats: int, options: int, rng: np.random.Generator) -> Drawn:
    names = numbered("option-", options).to_numpy()
    truth = rng.random((items, options)) < np.geomspace(*_PREVALENCE, options)
    dealt = deal_communities(annotators, [each.share for each in _COMMUNITIES])
    crowd = pd.DataFrame(_COMMUNITIES).take(rng.permutation(dealt)).reset_index(drop=True)
    honest = ~crowd["spammer"].to_numpy()[:, None]
    if_true, if_false = (
        expit(
            logit(crowd[[side]].to_numpy())
            + honest * rng.normal(0, _LOGIT_SPREAD, (annotators, options))
        )
        for side in ("if_true", "if_false")
    )
    constant = np.flatnonzero(crowd["name"] == "same option")
    favourite = rng.integers(options, size=len(constant))
    if_true[constant, favourite] = if_false[constant, favourite] = 0.99

    item, who = np.arange(items).repeat(seats), _panels(items, annotators, seats, rng)
    ticked = rng.random((len(item), options)) < np.where(truth[item], if_true[who], if_false[who])
    ids = numbered("item-", items)
    people = numbered("player-", annotators, width=3)
    usual = crowd["seconds"].to_numpy()[who]
    judgments = pd.DataFrame(
        {
            "markable": pd.Categorical.from_codes(item, ids),
            "annotator": pd.Categorical.from_codes(who, people),
            "label": _spelled(ticked, names),
            "time": np.datetime64("2024-01-01", "s") + 30 * rng.permutation(len(item)),
            "seconds": (usual * rng.lognormal(0, 0.4, len(who))).round(1),
        }
    )
    planted = pd.DataFrame(
        {
            "annotator": people,
            "community": crowd["name"],
            "spammer": crowd["spammer"],
            "judgments": np.bincount(who, minlength=annotators),
        }
        | {f"sensitivity_{name}": if_true[:, k] for k, name in enumerate(names)}
        | {f"specificity_{name}": 1 - if_false[:, k] for k, name in enumerate(names)}
    )
    gold = pd.DataFrame({"markable": ids, "label": _spelled(truth, names)})
    return Drawn(RawCorpus(judgments, gold=gold), planted)


def _panels(items: int, annotators: int, seats: int, rng: np.random.Generator) -> np.ndarray:
    """Who answers each item, flat. Workloads are log-normal, and nobody answers an item twice."""
    workload = rng.lognormal(0, _WORKLOAD_SPREAD, annotators)
    who = rng.choice(annotators, (items, seats), p=workload / workload.sum())
    # Sorted draws with a strictly rising floor are all different.
    steps = np.arange(seats)
    rising = np.maximum.accumulate(np.sort(who, axis=1) - steps, axis=1)
    return np.asarray(rising.clip(max=annotators - seats) + steps).ravel()


def _spelled(ticked: np.ndarray, names: np.ndarray) -> "pd.Categorical[str]":
    packed = np.packbits(ticked, axis=1)
    keys = packed.view(f"V{packed.shape[1]}").ravel()
    _, first, codes = np.unique(keys, return_index=True, return_inverse=True)
    return pd.Categorical.from_codes(
        codes, pd.Index([write_ticks(names[row]) for row in ticked[first]])
    )
