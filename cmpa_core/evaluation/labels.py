"""Labels against gold labels, and against each other."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import bdtr

from cmpa_core.analysis.result import Analysis
from cmpa_core.core.memo import once
from cmpa_core.kinds.anaphora.team_chains import match_gold
from cmpa_core.kinds.ticks.scores import option_confusions, option_counts, option_credit
from cmpa_core.model.arrays import Flags, Floats

LUCK = 0.05
"""A difference is clear when luck alone gives one as large less often than this."""
_RESAMPLES = 10_000


@once
def marked(analysis: Analysis) -> pd.DataFrame:
    """The rows of `analysis.labels` that have a gold label, with `gold`, `gold_class`, `right`."""
    return _beside_gold(analysis, analysis.labels)


def _beside_gold(analysis: Analysis, labels: pd.DataFrame) -> pd.DataFrame:
    corpus = analysis.corpus
    rows = labels.merge(corpus.gold_labels.rename(columns={"label": "gold"}), on="item")
    return rows.assign(
        gold_class=corpus.kind.classes_of(pd.Index(rows["gold"], dtype="str")),
        right=match_gold(corpus, rows),
    )


@once
def _claims(analysis: Analysis) -> pd.DataFrame:
    """Like `marked`, with a `share`: labels that tie in a majority vote each get an equal part of
    their markable."""
    if analysis.model.abilities:
        return marked(analysis).assign(share=1.0)
    candidates = analysis.candidates
    most = candidates.groupby("item")["annotations"].transform("max")
    rows = _beside_gold(analysis, candidates[candidates["annotations"] == most])
    return rows.assign(share=1 / rows.groupby("item")["item"].transform("size"))


def credit(analysis: Analysis) -> Floats:
    """What each row of `marked` earns: 1 or 0, or its share of a majority vote that is tied.

    A set of ticks earns the share of options that it is right about.
    """
    if analysis.corpus.kind.by_option:
        return np.asarray(option_credit(analysis).mean(axis=1))
    rows = _claims(analysis)
    return (rows["share"] * rows["right"]).groupby(rows["item"]).sum().to_numpy(np.float64)


def marks(analysis: Analysis) -> Floats:
    """The credit for each question on which models are compared: a label, or an item's option."""
    return option_credit(analysis).ravel() if analysis.corpus.kind.by_option else credit(analysis)


def accuracy(analysis: Analysis) -> pd.DataFrame:
    """One row, or none without gold: `markables`, `right`, `accuracy`, `low` and `high`.

    `right` is the credit, rounded to whole markables; of ticks, the sets that are wholly right.
    """
    hits = credit(analysis)
    likely = interval_of_mean if analysis.corpus.kind.by_option else interval
    right = int((hits == 1).sum()) if analysis.corpus.kind.by_option else round(hits.sum())
    rows = [(len(hits), right, hits.mean(), *likely(hits))] if len(hits) else []
    return pd.DataFrame(rows, columns=["markables", "right", "accuracy", "low", "high"])


def interval(hits: Flags | Floats) -> tuple[float, float]:
    """The 95% percentile bootstrap interval of a share. A resample's count of hits is binomial.

    Resampling all hits, or all misses, would claim certainty; these get the exact interval.
    """
    count, share = len(hits), hits.mean()
    if share in (0, 1):
        bound = (LUCK / 2) ** (1 / count)
        return (bound, 1.0) if share else (0.0, 1 - bound)
    resampled = np.random.default_rng(0).binomial(count, share, _RESAMPLES) / count
    low, high = np.quantile(resampled, [LUCK / 2, 1 - LUCK / 2])
    return float(low), float(high)


def interval_of_mean(credits: Floats) -> tuple[float, float]:
    """`interval` for items that earn part of a hit, such as the share of their options."""
    values, counts = np.unique(credits, return_counts=True)
    if len(values) == 1:
        return interval(credits)
    drawn = np.random.default_rng(0).multinomial(len(credits), counts / len(credits), _RESAMPLES)
    low, high = np.quantile(drawn @ values / len(credits), [LUCK / 2, 1 - LUCK / 2])
    return float(low), float(high)


def _class_counts(analysis: Analysis) -> dict[str, pd.Series]:
    rows = _claims(analysis)
    return {
        "wanted": marked(analysis)["gold_class"].value_counts(),
        "given": rows.groupby("class")["share"].sum(),
        "hits": rows[rows["right"]].groupby("class")["share"].sum(),
    }


def class_scores(analysis: Analysis) -> pd.DataFrame:
    """`class`, `markables` (in the gold), `precision`, `recall` and `f1`.

    The whole label must match, antecedent included. A ratio of 0 / 0 is missing.
    """
    counts = (option_counts if analysis.corpus.kind.by_option else _class_counts)(analysis)
    wanted, given, hits = (each for _, each in pd.DataFrame(counts).fillna(0).sort_index().items())
    scores = {
        "markables": wanted.astype("int64"),
        "precision": hits / given,
        "recall": hits / wanted,
        "f1": 2 * hits / (wanted + given),
    }
    return pd.DataFrame(scores).rename_axis("class").reset_index()


def confusions(analysis: Analysis) -> pd.DataFrame:
    """Counts of `markables` by `gold_class`, `class` and `right`.

    A DO is wrong if its antecedent differs from the gold's.
    """
    if analysis.corpus.kind.by_option:
        return option_confusions(analysis)
    counts = marked(analysis).groupby(["gold_class", "class", "right"]).size()
    return counts.reset_index(name="markables")


def comparisons(hits: Mapping[str, Flags | Floats]) -> pd.DataFrame:
    """Each ordered pair of models on the same questions, by McNemar's exact test.

    The columns are `model`, `other`, `wins` (only the model is right), `losses` and `p_value`.
    Part of a hit wins and loses in proportion, and the totals are rounded.
    """
    rows = []
    for one, other in combinations(hits, 2):
        lead = np.subtract(hits[one], hits[other], dtype=np.float64)
        wins, losses = round(lead[lead > 0].sum()), round(-lead[lead < 0].sum())
        luck = min(1.0, 2 * float(bdtr(min(wins, losses), wins + losses, 0.5)))
        rows += [(one, other, wins, losses, luck), (other, one, losses, wins, luck)]
    return pd.DataFrame(rows, columns=["model", "other", "wins", "losses", "p_value"])


def differences(analyses: Mapping[str, Analysis]) -> pd.DataFrame:
    """The markables on which the fits differ: each one's label, and `gold` ("" for none)."""
    first = next(iter(analyses.values()))
    table = first.labels.set_index("item")[["document", "markable"]]
    for model, analysis in analyses.items():
        table[model] = analysis.labels.set_index("item")["label"]
    table["gold"] = first.corpus.gold.set_index("item")["label"].reindex(table.index, fill_value="")
    labels = table[list(analyses)]
    return table[labels.ne(labels.iloc[:, 0], axis=0).any(axis=1)].reset_index()


def inferred_labels(analysis: Analysis) -> "pd.Series[str]":
    """Each item's label, without the controls, on which any two fits agree."""
    labels = analysis.labels.set_index("item")["label"]
    return labels[~labels.index.isin(analysis.corpus.controls["item"])]


def same_labels(one: Analysis, other: Analysis) -> Flags:
    """Whether each markable of `one`, but for the controls, has the same label in `other`."""
    own, theirs = (inferred_labels(each) for each in (one, other))
    return np.asarray(own == theirs.reindex(own.index), bool)
