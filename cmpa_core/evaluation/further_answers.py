"""Whether support predicts further answers better than the votes' shares do. No gold is needed."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from cmpa_core.analysis.result import Analysis
from cmpa_core.core.progress import Progress
from cmpa_core.evaluation.refitting import refit, steps
from cmpa_core.evaluation.thinning import comparable_judgments, keeping, lots, places
from cmpa_core.kinds.ticks.scores import support_and_share_scores

KEPT = 3
"""Answers kept of each item: as many as a project on a budget collects."""
_COLUMNS = ["model", "annotations", "brier", "brier_of_shares", "ratio"]


def further_answers(analyses: Mapping[str, Analysis], progress: Progress) -> pd.DataFrame:
    """A row for each `model`, or none if no item has more than three annotations.

    Each is refitted on three annotations of every item. `brier` scores its support on the other
    `annotations`, from 0 (the best) to 2, and `ratio` is that over `brier_of_shares`.
    """
    full = next(iter(analyses.values()))
    corpus, judgments = comparable_judgments(full)
    answers = judgments[judgments["mode"] == "annotation"].reset_index(drop=True)
    drawn = lots(corpus, answers, np.random.default_rng(full.settings.seed))
    kept = places(answers["item"].to_numpy(), drawn) < KEPT
    hidden = answers.loc[~kept & ~answers["item"].isin(corpus.controls["item"]), ["item", "label"]]
    rows = []
    for model, part in steps(list(analyses) if len(hidden) else [], progress):
        thin = refit(analyses[model], part, keeping(corpus, answers, kept), max_workload=None)
        own, plain = (support_and_share_scores if corpus.kind.by_option else _scores)(thin, hidden)
        rows.append((model, len(hidden), own, plain, own / plain if plain else np.nan))
    return pd.DataFrame(rows, columns=_COLUMNS)


def _scores(thin: Analysis, hidden: pd.DataFrame) -> tuple[float, float]:
    table = thin.candidates
    shares = table["annotations"] / table.groupby("item")["annotations"].transform("sum")
    return _brier(table, table["support"], hidden), _brier(table, shares, hidden)


def _brier(candidates: pd.DataFrame, chance: "pd.Series[float]", hidden: pd.DataFrame) -> float:
    """The mean over the hidden answers. One that is no candidate was given no chance."""
    guesses = candidates[["item", "label"]].assign(chance=chance)
    given = hidden.astype({"label": "str"}).merge(guesses, how="left")["chance"].fillna(0)
    squares = (chance**2).groupby(candidates["item"]).sum().reindex(hidden["item"])
    return float(1 - 2 * given.mean() + squares.mean())
