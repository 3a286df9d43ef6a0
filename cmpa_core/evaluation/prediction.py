"""How well each model predicts annotations that it has not seen. No gold is needed."""

from collections.abc import Mapping
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import logit

from cmpa_core.analysis.result import Analysis
from cmpa_core.core.progress import Progress
from cmpa_core.evaluation import labels
from cmpa_core.evaluation.refitting import refit, steps
from cmpa_core.evaluation.thinning import comparable_judgments, keeping, places
from cmpa_core.kinds.ticks.scores import predict_ticks
from cmpa_core.model.arrays import Floats, Ints, expand_runs, run_softmax

_FOLDS = 10
_ENOUGH_ANSWERS = 3000
_NEARLY = 1e-12
_COLUMNS = ["model", "annotations", "predicted", "low", "high", "brier", "p_value"]


def held_out(analyses: Mapping[str, Analysis], progress: Progress) -> pd.DataFrame:
    """A row for each `model`, or none if no markable has two annotators.

    Of the hidden `annotations`, `predicted` is the share that were the model's first guess, with
    its interval from `low` to `high`. `brier` scores all its probabilities, from 0 (the best) to
    2. `p_value` is of the difference in `predicted` from majority vote.
    """
    corpus, judgments = comparable_judgments(analyses["mpa"])
    fold = deal_folds(judgments, np.random.default_rng(analyses["mpa"].settings.seed))
    # The fit is told the controls' labels, so they are never hidden.
    fold[judgments["item"].isin(corpus.controls["item"])] = -1
    annotation = (judgments["mode"] == "annotation").to_numpy()
    sizes = np.bincount(fold[annotation & (fold >= 0)], minlength=_FOLDS)
    folds = np.flatnonzero((sizes > 0) & (np.cumsum(sizes) - sizes < _ENOUGH_ANSWERS))
    if not len(folds):
        return pd.DataFrame(columns=_COLUMNS)
    guesses: dict[str, list[pd.DataFrame]] = {model: [] for model in analyses}
    for (number, model), part in steps(list(product(folds, analyses)), progress):
        seen = keeping(corpus, judgments, fold != number)
        trained = refit(analyses[model], part, seen, max_workload=None)
        guesses[model].append(predict(trained, judgments[annotation & (fold == number)]))
    scores = {model: pd.concat(parts) for model, parts in guesses.items()}
    hits = {model: rows["hit"].to_numpy() for model, rows in scores.items()}
    luck = labels.comparisons(hits).query("other == 'majority'").set_index("model")["p_value"]
    interval = labels.interval_of_mean if corpus.kind.by_option else labels.interval
    rows = [
        (model, len(hit), hit.mean(), *interval(hit), scores[model]["brier"].mean())
        for model, hit in hits.items()
    ]
    return pd.DataFrame(rows, columns=_COLUMNS[:-1]).join(luck, on="model")


def deal_folds(judgments: pd.DataFrame, rng: np.random.Generator) -> Ints:
    """Each judgment's fold, or -1 for one that is never hidden.

    One annotator's judgments on one markable share a fold, so that none reveals a hidden answer. A
    markable's annotators are spread over the folds, so that some always stay visible.
    """
    visit = judgments.groupby(["item", "annotator"], observed=True).ngroup().to_numpy()
    annotation = (judgments["mode"] == "annotation").to_numpy()
    visits, first = np.unique(visit[annotation], return_index=True)
    item = judgments["item"].to_numpy()[annotation][first]
    place = places(item, rng.random(len(item))) + rng.integers(_FOLDS, size=item.max() + 1)[item]
    fold = np.full(visit.max() + 1, -1)
    fold[visits] = np.where(np.bincount(item)[item] > 1, place % _FOLDS, -1)
    return np.asarray(fold[visit])


def predict(analysis: Analysis, hidden: pd.DataFrame) -> pd.DataFrame:
    """For each hidden annotation, whether it was the first guess (`hit`), and the `brier` score.

    First guesses that tie share the hit. An answer that is not among the markable's candidates
    was given no chance.
    """
    if analysis.corpus.kind.by_option:
        return predict_ticks(analysis, hidden)
    candidates = analysis.candidates
    starts = np.searchsorted(candidates["item"], np.arange(len(analysis.corpus.markables) + 1))
    option, bounds = expand_runs(starts, hidden["item"].to_numpy())
    owner = np.repeat(np.arange(len(hidden)), np.diff(bounds))
    options = candidates[["label", "class", "probability"]].take(option)
    options = options.assign(annotator=hidden["annotator"].astype("str").array[owner])
    chance = _answer_chances(analysis, options, bounds)
    given = np.asarray(options["label"].array == hidden["label"].astype("str").array[owner], bool)
    best = np.maximum.reduceat(chance, bounds[:-1])
    first = chance >= best[owner] - _NEARLY
    hit = np.bincount(owner, first & given) / np.bincount(owner, first)
    brier = 1 + np.add.reduceat(chance * (chance - 2 * given), bounds[:-1])
    return pd.DataFrame({"hit": hit, "brier": brier})


def _answer_chances(analysis: Analysis, options: pd.DataFrame, bounds: Ints) -> Floats:
    """The chance of each option, given one true label and one yes among the markable's options.

    An option is chosen in proportion to the odds of a yes: by the annotator's sensitivity if it is
    the true one, and otherwise by 1 - specificity. Majority vote predicts its vote shares.
    """
    probability: Floats = options["probability"].to_numpy()
    if not analysis.model.abilities:
        return probability
    abilities = analysis.abilities.set_index(["annotator", "class"])[["sensitivity", "specificity"]]
    own = options.join(abilities, on=["annotator", "class"])
    usual = options.join(abilities.groupby("class").mean(), on="class")
    sensitivity, specificity = (
        np.where(own[name].isna(), usual[name], own[name]).clip(1e-6, 1 - 1e-6)
        for name in abilities
    )
    if_true, if_false = sensitivity / (1 - sensitivity), (1 - specificity) / specificity

    def total(values: Floats) -> Floats:
        return np.repeat(np.add.reduceat(values, bounds[:-1]), np.diff(bounds))

    truth = run_softmax(logit(probability.clip(_NEARLY, 1 - _NEARLY)), bounds)
    weight = truth / (total(if_false) - if_false + if_true)
    return np.asarray(weight * if_true + (total(weight) - weight) * if_false)
