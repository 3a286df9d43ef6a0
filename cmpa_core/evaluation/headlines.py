"""What each score against gold means, in a sentence or two of plain text."""

from typing import Any

import pandas as pd

from cmpa_core.analysis.wording import chance, class_name, counted, noun
from cmpa_core.core.models import MODELS
from cmpa_core.corpus import Corpus
from cmpa_core.evaluation.calibration import LEAST_GOLD
from cmpa_core.evaluation.labels import LUCK
from cmpa_core.evaluation.result import Evaluation
from cmpa_core.variants import scale_variant

_TELLING = 0.2  # a band is named if it accounts for this share of the calibration error
SPLIT_ANTECEDENTS = (
    "A split antecedent, such as John and Mary for “they”, counts as one more mention of the "
    "plural's chain, with part credit for a set that is partly right. It is scored only with "
    "singletons, and against a gold file in CoNLL-UA or CorefUD."
)
TIES = "Where majority vote is tied, each of the tied labels earns its share of the credit."


def rows_of(table: pd.DataFrame, model: str) -> pd.DataFrame:
    """One model's rows of a table."""
    return table[table["model"] == model]


def named(model: str) -> str:
    """A model's name inside a sentence."""
    return MODELS[model].title


def percent(share: float) -> str:
    """A percentage with one decimal, never rounded up to 100%."""
    return "over 99.9%" if 0.9995 <= share < 1 else f"{share:.1%}"


def points(share: float) -> str:
    return f"{100 * share:.1f} points"


@scale_variant("kinds.ratings.scores")
def headline(evaluation: Evaluation, model: str) -> str:
    if evaluation.accuracy.empty:
        corpus = evaluation.corpus
        used_up = corpus.gold["item"].isin(corpus.controls["item"]).any()
        besides = ", apart from controls" if used_up else ""
        return (
            f"There are no gold labels to measure accuracy by{besides}. {differences(evaluation)}"
        )
    own = _first(evaluation.accuracy, model)
    low, high = percent(own["low"]), percent(own["high"])
    likely = f"between {low} and {high}" if own["low"] < 0.9995 else low
    does = f"gives the gold label to {percent(own['accuracy'])} of"
    if evaluation.corpus.kind.by_option:
        does = f"is right about {percent(own['accuracy'])} of the options of"
    return (
        f"{MODELS[model].heading} {does} "
        f"{counted(own['markables'], noun(evaluation.corpus))}. Allowing for luck, its true "
        f"accuracy is {likely}."
    )


def comparison(evaluation: Evaluation, model: str) -> str:
    sentences: list[str] = []
    for pair in rows_of(evaluation.comparisons, model).to_dict("records"):
        other, wins, losses = named(pair["other"]), pair["wins"], pair["losses"]
        subject = "It" if sentences else MODELS[model].heading
        standing = "is neither clearly better nor worse than"
        if pair["p_value"] < LUCK:
            standing = f"is clearly {'better' if wins > losses else 'worse'} than"
        evidence = f"it corrects {counted(wins, 'mistake')} and adds {losses:,}"
        if not wins + losses:
            standing, evidence = "is level with", "both are right in the same places"
        sentences.append(f"{subject} {standing} {other}: {evidence}.")
    return " ".join(sentences)


def weakest_class(evaluation: Evaluation, model: str) -> str:
    classes = rows_of(evaluation.classes, model).query("markables > 0")
    if classes.empty:
        return "Nothing is ticked in the gold."
    weakest = classes.sort_values("f1", kind="stable").iloc[0]
    if weakest["f1"] == 1:
        return f"{MODELS[model].heading} gets every class right."
    text = (
        f"{MODELS[model].heading} is weakest on {_class(evaluation.corpus, weakest['class'])}: it "
        f"finds {round(weakest['recall'] * weakest['markables']):,} of the "
        f"{weakest['markables']:,} in the gold"
    )
    if pd.isna(weakest["precision"]):
        return f"{text}, and never gives that label."
    return f"{text}, and is right {weakest['precision']:.0%} of the times that it gives that label."


def commonest_mistake(evaluation: Evaluation, model: str) -> str:
    wrong, corpus = rows_of(evaluation.confusions, model).query("not right"), evaluation.corpus
    if wrong.empty:
        return f"{MODELS[model].heading} makes no mistake on the gold."
    worst = wrong.sort_values("markables", kind="stable").iloc[-1]
    mistake = f"{_class(corpus, worst['class'])} where the gold is "
    mistake += _class(corpus, worst["gold_class"])
    if worst["class"] == worst["gold_class"]:
        mistake = "a link to another antecedent than the gold's"
    return (
        f"The commonest mistake of {named(model)} is {mistake}: "
        f"{worst['markables']:,} of its {wrong['markables'].sum():,}."
    )


def differences(evaluation: Evaluation) -> str:
    differing, total = len(evaluation.differences), len(evaluation.analyses["majority"].labels)
    things = noun(evaluation.corpus)
    if not differing:
        return f"The three models give the same label to every {things}."
    return (
        f"The three models give the same label to {chance(1 - differing / total)} of the "
        f"{things}s, and differ on {differing:,}."
    )


def chains(evaluation: Evaluation, model: str) -> str:
    average = evaluation.chains.query("metric == 'conll'").set_index(["model", "singletons"])["f1"]
    other = "community" if model == "majority" else "majority"
    shared = rows_of(evaluation.chains, model).query("metric == 'conll_shared' and singletons")
    aside = "".join(
        f" On only the mentions that both the gold and the annotators marked, {named(model)} has "
        f"{percent(score)}."
        for score in shared["f1"]
    )
    return (
        f"The chains of {named(model)} match the gold chains with a CoNLL score of "
        f"{percent(average[model, True])}, or {percent(average[model, False])} without the "
        f"entities that are mentioned only once. {MODELS[other].heading} has "
        f"{percent(average[other, True])} and {percent(average[other, False])}.{aside}"
    )


def confidence(evaluation: Evaluation, model: str) -> str:
    own = _first(evaluation.calibration.query("kind == 'confidence'"), model)
    overall = f"The confidence of {named(model)} is off by {points(own['error'])} on average"
    if own["error"] <= own["noise"]:
        return f"{overall}, which with this much gold could be luck."
    bands = rows_of(evaluation.reliability, model).query("kind == 'confidence'")
    gaps = (bands["confidence"] - bands["accuracy"]).abs() * bands["markables"]
    if gaps.max() < _TELLING * own["error"] * bands["markables"].sum():
        return f"{overall}."
    worst = bands.iloc[int(gaps.argmax())]
    return (
        f"{overall}. It is too {'sure' if worst['confidence'] > worst['accuracy'] else 'unsure'} "
        f"of {counted(worst['markables'], 'label')}: it says {percent(worst['confidence'])}, and "
        f"{percent(worst['accuracy'])} are right."
    )


def correction(evaluation: Evaluation, model: str) -> str:
    kinds = rows_of(evaluation.calibration, model).set_index("kind")
    if "calibrated" not in kinds.index:
        return f"With {LEAST_GOLD} gold labels or more, the confidence can be calibrated on them."
    own, corrected = (kinds.to_dict("index")[kind] for kind in ("confidence", "calibrated"))
    helps = (
        own["error"] > max(own["noise"], corrected["error"]) and corrected["brier"] < own["brier"]
    )
    advice = "Prefer the calibrated figure." if helps else "That is no clear gain."
    return (
        f"Calibrated on your gold, it is off by {points(corrected['error'])}, measured on gold "
        f"that the calibration did not see. {advice}"
    )


def convergence(evaluation: Evaluation) -> str:
    ends = [
        f"{named(model)} {'settled' if converged else 'had not settled'} after "
        f"{counted(sweeps, 'sweep')}"
        for model, sweeps, converged in evaluation.convergence.to_numpy()
    ]
    if evaluation.convergence["converged"].all():
        return f"{' and '.join(ends)} over the data, so more work would not change them."
    return (
        f"{' and '.join(ends)} over the data. The figures of a fit that has not converged may "
        "still change."
    )


def _first(table: pd.DataFrame, model: str) -> dict[Any, Any]:
    return rows_of(table, model).to_dict("records")[0]


def _class(corpus: Corpus, kind: str) -> str:
    return class_name(corpus, kind) if corpus.kind.fixed_classes else f"“{kind}”"
