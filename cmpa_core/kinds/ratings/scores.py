"""Scoring ratings: against gold by correlation and error, and on hidden ratings without it."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from cmpa_core.analysis.result import Analysis
from cmpa_core.analysis.wording import counted
from cmpa_core.core.progress import Progress
from cmpa_core.corpus import Corpus
from cmpa_core.evaluation.study_headlines import Question
from cmpa_core.kinds.ratings.fit import RatingEstimate
from cmpa_core.kinds.ratings.gold import beside_gold, scores
from cmpa_core.kinds.ratings.labels import scale_of
from cmpa_core.kinds.ratings.model.fit import fit_ratings
from cmpa_core.kinds.ratings.model.sheet import RatingSheet

if TYPE_CHECKING:
    from cmpa_core.evaluation.result import Evaluation

METHODS = {"majority": "Plain mean", "community": "CommunityMPA"}
"""The models that differ on a scale, where MPA gives CommunityMPA's values."""
_SCORES = ["markables", "correlation", "low", "high", "rank_correlation", "error", "rmse"]
_Z = 1.96
_DRAWS = 3
_OTHER_SCALE = 0.5  # gold that covers under this share of the values' range, or the reverse


def rating_scores(evaluation: "Evaluation") -> pd.DataFrame:
    """A row a model; `low` and `high` bound the correlation, by Fisher's z at 95%."""
    rows = []
    for model, analysis in evaluation.analyses.items():
        if len(both := beside_gold(analysis.estimate)):
            found = scores(both["value"], both["gold"])
            reach = _Z / np.sqrt(len(both) - 3) if len(both) > 3 else np.inf
            z = np.arctanh(np.clip(found["correlation"], -1 + 1e-12, 1 - 1e-12))
            bounds = {"low": np.tanh(z - reach), "high": np.tanh(z + reach)}
            rows.append({"model": model, "markables": len(both), **found, **bounds})
    return pd.DataFrame(rows, columns=["model", *_SCORES])


def held_out(analyses: Mapping[str, Analysis], progress: Progress) -> pd.DataFrame:
    """Hide one rating of each item that has several, and predict it from the rest: `model`, how
    many were `hidden`, and the `error` and `rmse`. CommunityMPA adds the rater's offset."""
    analysis = analyses["community"]
    sheet, span = (
        RatingEstimate.of(analysis.estimate).ratings.sheet,
        scale_of(analysis.corpus.kind).span,
    )
    rng, sizes = np.random.default_rng(analysis.settings.seed), np.bincount(sheet.item)
    gaps: dict[str, list[float]] = {model: [] for model in METHODS}
    for draw in range(_DRAWS):
        progress("Predicting hidden ratings", draw / _DRAWS)
        hidden = (sheet.starts + rng.integers(sizes))[sizes > 1]
        kept = np.delete(np.arange(len(sheet.item)), hidden)
        item, rater, rating = sheet.item[kept], sheet.rater[kept], sheet.rating[kept]
        fit = fit_ratings(
            RatingSheet(item, rater, rating, sheet.n_items, sheet.n_raters), plain=False
        )
        offset = np.nan_to_num(fit.habits.offset + fit.habits.median_offset)[sheet.rater[hidden]]
        guesses = {
            "majority": (np.bincount(item, rating) / np.bincount(item))[sheet.item[hidden]],
            "community": np.clip(fit.values.value[sheet.item[hidden]] + offset, 0, 1),
        }
        for model, guess in guesses.items():
            gaps[model] += (span * (guess - sheet.rating[hidden])).tolist()
    rows = [
        (model, len(gap), np.mean(np.abs(gap)), np.sqrt(np.mean(np.square(gap))))
        for model, gap in gaps.items()
        if gap
    ]
    return pd.DataFrame(rows, columns=["model", "hidden", "error", "rmse"])


def studies_for(
    corpus: Corpus,
) -> dict[str, Callable[[Mapping[str, Analysis], Progress], pd.DataFrame]]:
    """The other studies count right and wrong labels."""
    return {"held_out": held_out}


def questions(corpus: Corpus) -> dict[str, Question]:
    method = "Hides one rating of each item, and predicts it from the rest. It needs no gold."
    return {"held_out": Question("Can it predict ratings that it has not seen?", method)}


def finding(evaluation: "Evaluation", study: str, model: str) -> str:
    error, scale = evaluation.study(study)["error"], scale_of(evaluation.corpus.kind)
    if error.empty:
        return "No item has two ratings, so none can be hidden."
    return (
        f"Knowing each rater’s offset, CommunityMPA misses a hidden rating by "
        f"{scale.written(error[1])} on average. The plain mean misses by {scale.written(error[0])}."
    )


def headline(evaluation: "Evaluation", model: str) -> str:
    table, scale = evaluation.ratings.set_index("model"), scale_of(evaluation.corpus.kind)
    if table.empty:
        return "There are no gold values to measure the correlation and the error by."
    own, plain = table.to_dict("index")[model], table.to_dict("index")["majority"]
    items, error = counted(own["markables"], "item"), scale.written(own["error"])
    if np.isnan(own["correlation"]):
        return f"The values miss the gold by {error} on average, on {items}."
    words = (
        f"The values correlate {own['correlation']:z.2f} with the gold on {items} (likely from "
        f"{own['low']:z.2f} to {own['high']:z.2f}), and miss it by {error} on average."
    )
    if model != "majority":
        words += (
            f" The plain mean has {plain['correlation']:z.2f} and {scale.written(plain['error'])}."
        )
    both = beside_gold(evaluation.analyses[model].estimate)
    ranges = np.ptp(both[["value", "gold"]].to_numpy(), axis=0)
    if ranges.min() < _OTHER_SCALE * ranges.max():
        words += " If the gold is on another scale, only the correlation means something."
    return words


def in_words(table: pd.DataFrame) -> pd.DataFrame:
    """The rows of `METHODS`, under those names."""
    return table.assign(model=table["model"].map(METHODS)).dropna(subset="model")
