"""How the models do with less data: few judgments for each annotator, or for each markable."""

from collections.abc import Mapping
from itertools import product

import numpy as np
import pandas as pd

from cmpa_core.analysis.result import Analysis
from cmpa_core.core.progress import Progress
from cmpa_core.evaluation.refitting import measures, refit, steps
from cmpa_core.evaluation.thinning import keeping, lots, places, used_judgments

WORKLOADS = (5, 10, 20, 40)
_SIZES = (1, 2, 3, 4, 5, 7, 10, 15, 20, 30, 50)
_ENOUGH_MARKABLES = 3000
_MOST_DRAWS = 3


def sparsity(analyses: Mapping[str, Analysis], progress: Progress) -> pd.DataFrame:
    """The model paper's section 3: every judgment stays, but busy annotators are split up.

    A row for each `model` and `max_workload`, which is missing for the fit as it is. Majority vote
    has only that row, since it ignores who said what.
    """
    plan = list(product(WORKLOADS, ("mpa", "community")))
    rows = [
        {"model": model, "max_workload": cap}
        | measures(refit(analyses[model], part, max_workload=cap), analyses[model])
        for (cap, model), part in steps(plan, progress)
    ]
    rows += [{"model": model} | measures(full, full) for model, full in analyses.items()]
    return pd.DataFrame(rows).astype({"max_workload": "Int64"})


def subsampling(analyses: Mapping[str, Analysis], progress: Progress) -> pd.DataFrame:
    """Fits to at most `max_judgments` for each markable, missing for all; `judgments` is the mean.

    Annotations are drawn before validations, as they are collected. All models get the same
    draws, and a small corpus gives the mean of several.
    """
    judgments, corpus = used_judgments(analyses["mpa"]), analyses["mpa"].corpus
    item, validation = judgments["item"].to_numpy(), (judgments["mode"] == "validation").to_numpy()
    counts = judgments["item"].value_counts()
    draws = min(_MOST_DRAWS, -(-_ENOUGH_MARKABLES // len(counts)))
    rng = np.random.default_rng(analyses["mpa"].settings.seed)
    orders = [places(item, validation + lots(corpus, judgments, rng)) for _ in range(draws)]
    sizes = [size for size in _SIZES if size < counts.quantile(0.75)]
    rows = []
    for (size, order, model), part in steps(list(product(sizes, orders, analyses)), progress):
        thin = refit(analyses[model], part, keeping(corpus, judgments, order < size))
        spent = {"model": model, "max_judgments": size, "judgments": counts.clip(upper=size).mean()}
        rows.append(spent | measures(thin, analyses[model]))
    for model, full in analyses.items():
        spent = {"model": model, "max_judgments": None, "judgments": counts.mean()}
        rows.append(spent | measures(full, full))
    table = pd.DataFrame(rows).astype({"max_judgments": "Int64"})
    means = table.groupby(["model", "max_judgments"], dropna=False, sort=False).mean()
    return means.assign(converged=means["converged"] == 1).reset_index()
