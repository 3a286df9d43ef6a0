"""A crowd that compares things on several prompts, each of which suits some things better."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from cmpa_core.corpus import Corpus, RawCorpus
from cmpa_core.kinds.preferences.model.bradley_terry import shares
from cmpa_core.kinds.preferences.pairs import AS_SWAPPED, SWAPPED, VERDICTS, things_in
from cmpa_core.model.arrays import Floats
from cmpa_core.simulation import Drawn, Simulator, Size
from cmpa_core.simulation.crowd import deal_communities, numbered

_THINGS = 8  # unless the user says
_PAIRS_A_THING = 1.5  # on each prompt
_SCORE_RANGE, _PROMPT_SPREAD, _TIES = 1.5, 0.8, -0.7
_START = np.datetime64("2024-01-01T09:00", "us")


class _Community(NamedTuple):
    share: float
    reliability: float
    lean: float


_COMMUNITIES = {
    "careful": _Community(0.56, 2, 0),
    "average": _Community(0.2, 1.2, 0),
    "leaning": _Community(0.08, 1.5, 2.5),
    "random": _Community(0.06, 0, 0),
    "constant": _Community(0.05, 0, 30),
    "contrary": _Community(0.05, -2, 0),
}


def planted_scores(things: int) -> Floats:
    """Evenly spaced. By name come the best, the worst, the second best and so on."""
    falling = np.linspace(_SCORE_RANGE, -_SCORE_RANGE, things)
    return np.column_stack([falling, falling[::-1]]).ravel()[:things]


class PreferenceSimulator(Simulator):
    """`classes` is the number of things. The gold is the better one on the pair's prompt."""

    def draw(self, size: Size, rng: np.random.Generator) -> Drawn:
        things, people = size.classes or _THINGS, size.annotators
        pairs = np.column_stack(np.triu_indices(things, 1))
        each = min(len(pairs), int(_PAIRS_A_THING * things))
        prompts, prompt = -(-size.items // each), np.arange(size.items) // each
        chosen = np.concatenate(
            [rng.choice(len(pairs), each, replace=False) for _ in range(prompts)]
        )
        first, second = pairs[chosen[: size.items]].T
        quality = planted_scores(things) + rng.normal(0, _PROMPT_SPREAD, (prompts, things))
        gap = quality[prompt, first] - quality[prompt, second]

        kinds = pd.DataFrame(_COMMUNITIES.values(), list(_COMMUNITIES))
        own = kinds.iloc[rng.permutation(deal_communities(people, kinds["share"].tolist()))]
        reliability, lean = own["reliability"].to_numpy(), own["lean"].to_numpy()
        item = np.repeat(np.arange(size.items), size.seats)
        rater = np.concatenate([rng.choice(people, size.seats, replace=False) for _ in gap])
        side = rng.choice([1, -1], len(item))
        chances = shares(reliability[rater] * gap[item] + lean[rater] * side, _TIES)
        verdict = (rng.random((len(item), 1)) > chances.cumsum(axis=1)[:, :2]).sum(axis=1)

        names, raters = numbered("model-", things), numbered("rater", people)
        items = pd.DataFrame(
            {
                "document": numbered("prompt", prompts)[prompt],
                "markable": names[first] + " vs " + names[second],
            }
        )
        judgments = (
            items.take(item)
            .reset_index(drop=True)
            .assign(
                annotator=raters[rater],
                label=np.char.add(np.array(VERDICTS)[verdict], np.where(side < 0, AS_SWAPPED, "")),
                time=_START + np.arange(len(item)) * np.timedelta64(1, "m"),
            )
        )
        planted = pd.DataFrame(
            {
                "annotator": raters,
                "community": own.index,
                "spammer": reliability <= 0,
                "judgments": np.bincount(rater, minlength=people),
                "reliability": reliability,
                "lean": lean,
            }
        )
        gold = items.assign(label=np.where(gap > 0, "first", "second"))
        return Drawn(RawCorpus(judgments, gold=gold), planted)

    def files(self, corpus: Corpus, layout: str) -> Iterator[tuple[str, pd.DataFrame | str]]:
        rows = corpus.judgments
        battles = _as_shown(rows, np.asarray(rows["argument"] == SWAPPED))
        yield (
            "judgments.csv",
            battles.assign(annotator=rows["annotator"], time=rows["time"].astype("M8[s]")),
        )
        yield "gold.csv", _as_shown(corpus.gold, np.zeros(len(corpus.gold), bool))


SIMULATE = PreferenceSimulator


def _as_shown(rows: pd.DataFrame, swapped: np.ndarray) -> pd.DataFrame:
    things, label = things_in(rows["markable"]), rows["label"].astype("str")
    side = np.where((label == "first") != swapped, "left", "right")
    return pd.DataFrame(
        {
            "prompt": rows["document"],
            "left": things["first"].mask(swapped, things["second"]),
            "right": things["second"].mask(swapped, things["first"]),
            "winner": np.where(label == "tie", "tie", side),
        }
    )
