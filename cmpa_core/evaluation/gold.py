"""Labels against gold labels and against each other, and what the scores mean in words."""

from collections.abc import Callable, Mapping
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import bdtr

from cmpa_core.analysis.result import Analysis
from cmpa_core.analysis.wording import chance, counted
from cmpa_core.core.findings import Finding
from cmpa_core.core.memo import once
from cmpa_core.core.models import MODELS
from cmpa_core.model.arrays import Flags, Floats

LUCK = 0.05
"""A difference is clear when luck alone gives one as large less often than this."""
TIES = "Where majority vote is tied, each of the tied labels earns its share of the credit."
_RESAMPLES = 10_000


def rows_of(table: pd.DataFrame, model: str) -> pd.DataFrame:
    """One model's rows of a table."""
    return table[table["model"] == model]


def named(model: str) -> str:
    """A model's name inside a sentence."""
    return MODELS[model].title


def percent(share: float) -> str:
    """A percentage with one decimal, never rounded up to 100%."""
    return "over 99.9%" if 0.9995 <= share < 1 else f"{share:.1%}"


@once
def marked(analysis: Analysis) -> pd.DataFrame:
    """The rows of `analysis.labels` that have a gold label, with `gold`, `gold_class`, `right`."""
    return _beside_gold(analysis, analysis.labels)


def _beside_gold(analysis: Analysis, labels: pd.DataFrame) -> pd.DataFrame:
    corpus = analysis.corpus
    rows = labels.merge(corpus.gold_labels.rename(columns={"label": "gold"}), on="item")
    return rows.assign(
        gold_class=corpus.kind.classes_of(pd.Index(rows["gold"], dtype="str")),
        right=analysis.scoring.credit(corpus, rows) == 1,
    )


@once
def shared_ties(analysis: Analysis) -> pd.DataFrame:
    """Like `marked`, with a `share`: labels that tie in a majority vote each get an equal part of
    their item."""
    if analysis.model.abilities:
        return marked(analysis).assign(share=1.0)
    candidates = analysis.candidates
    most = candidates.groupby("item")["annotations"].transform("max")
    rows = _beside_gold(analysis, candidates[candidates["annotations"] == most])
    return rows.assign(share=1 / rows.groupby("item")["item"].transform("size"))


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
    """The items on which the fits differ: each one's label, and `gold` ("" for none)."""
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
    """Whether each item of `one`, but for the controls, has the same label in `other`."""
    own, theirs = (inferred_labels(each) for each in (one, other))
    return np.asarray(own == theirs.reindex(own.index), bool)


def comparison_finding(pairs: pd.DataFrame, model: str) -> Finding:
    """How a model stands to each other one, from the table of `comparisons`."""
    sentences: list[str] = []
    clearly = set()
    for pair in rows_of(pairs, model).to_dict("records"):
        other, wins, losses = named(pair["other"]), pair["wins"], pair["losses"]
        subject = "It" if sentences else MODELS[model].heading
        standing = "is neither clearly better nor worse than"
        if pair["p_value"] < LUCK:
            clearly.add(side := "better" if wins > losses else "worse")
            standing = f"is clearly {side} than"
        evidence = f"it corrects {counted(wins, 'mistake')} and adds {losses:,}"
        if not wins + losses:
            standing, evidence = "is level with", "both are right in the same places"
        sentences.append(f"{subject} {standing} {other}: {evidence}.")
    code = "model_worse" if "worse" in clearly else "model_better" if clearly else "models_level"
    return Finding(code, " ".join(sentences))


def weakest_class(classes: pd.DataFrame, model: str, spell: Callable[[str], str]) -> Finding:
    """The class with the lowest F1. `spell` puts a class into words."""
    classes = rows_of(classes, model).query("markables > 0")
    if classes.empty:
        return Finding("no_gold_class", "The gold has no class to score.")
    weakest = classes.sort_values("f1", kind="stable").iloc[0]
    if weakest["f1"] == 1:
        return Finding("every_class_right", f"{MODELS[model].heading} gets every class right.")
    precision = f"is right {weakest['precision']:.0%} of the times that it gives that label"
    if pd.isna(weakest["precision"]):
        precision = "never gives that label"
    return Finding(
        "weakest_class",
        f"{MODELS[model].heading} is weakest on {spell(weakest['class'])}: it finds "
        f"{round(weakest['recall'] * weakest['markables']):,} of the {weakest['markables']:,} in "
        f"the gold, and {precision}.",
    )


def commonest_mistake(
    confusions: pd.DataFrame, model: str, spell: Callable[[str, str], str]
) -> Finding:
    """The largest cell of mistakes. `spell` puts a class and the gold's class into words."""
    wrong = rows_of(confusions, model).query("not right")
    if wrong.empty:
        return Finding("no_mistake", f"{MODELS[model].heading} makes no mistake on the gold.")
    worst = wrong.sort_values("markables", kind="stable").iloc[-1]
    return Finding(
        "commonest_mistake",
        f"The commonest mistake of {named(model)} is {spell(worst['class'], worst['gold_class'])}: "
        f"{worst['markables']:,} of its {wrong['markables'].sum():,}.",
    )


def differences_finding(differing: int, total: int, noun: str) -> Finding:
    """On how many items the models differ."""
    if not differing:
        return Finding("models_agree", f"The models give the same label to every {noun}.")
    return Finding(
        "models_differ",
        f"The models give the same label to {chance(1 - differing / total)} of the "
        f"{noun}s, and differ on {differing:,}.",
    )
