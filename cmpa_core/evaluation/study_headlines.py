"""The question that each study asks, and its answer in plain text."""

from collections.abc import Callable
from typing import NamedTuple

import pandas as pd

from cmpa_core.analysis.wording import class_name, counted, noun
from cmpa_core.core.models import MODELS
from cmpa_core.corpus import Corpus
from cmpa_core.evaluation.calibration import LEAST_GOLD
from cmpa_core.evaluation.further_answers import KEPT
from cmpa_core.evaluation.headlines import named, percent, rows_of
from cmpa_core.evaluation.labels import LUCK
from cmpa_core.evaluation.result import Evaluation
from cmpa_core.evaluation.scarcity import WORKLOADS
from cmpa_core.evaluation.stability import LEAST_ANNOTATIONS, SEEDS
from cmpa_core.variants import scale_variant

_CLOSE_ACCURACY = 0.01
_CLOSE_AGREEMENT = 0.95
_FIRM, _LOOSE = 0.85, 0.6
_MEASURES = {
    "accuracy": "Accuracy",
    "conll": "CoNLL score, with singletons",
    "conll_no_singletons": "CoNLL score, without singletons",
    "agreement": "Labels unchanged",
}


class Question(NamedTuple):
    title: str
    method: str


@scale_variant("kinds.ratings.scores")
def questions(corpus: Corpus) -> dict[str, Question]:
    """By the name of the study."""
    thing = noun(corpus)
    return {
        "subsampling": Question(
            f"How many judgments does each {thing} need?",
            f"Refits on a few of each {thing}'s judgments, drawn at random.",
        ),
        "sparsity": Question(
            "What if every annotator gave only a few judgments?",
            "Keeps every judgment, but treats a busy annotator as several people with at most "
            f"{', '.join(map(str, WORKLOADS[:-1]))} or {WORKLOADS[-1]} each.",
        ),
        "held_out": Question(
            "Which model understands the annotators best?",
            "Hides a tenth of the annotations at a time, and asks each model what they were.",
        ),
        "seeds": Question(
            "Would another run give the same result?",
            f"Fits CommunityMPA from {SEEDS} different seeds.",
        ),
        "support": Question(
            "Does support tell what more annotators would say?",
            f"Keeps {KEPT} answers of each {thing}, and predicts the rest.",
        ),
    }


@scale_variant("kinds.ratings.scores")
def finding(evaluation: Evaluation, study: str, model: str) -> str:
    table = evaluation.study(study)
    unsettled = "converged" in table and not table["converged"].all()
    caveat = " Some of these fits did not converge." if unsettled else ""
    return _ANSWERS[study](evaluation, table, model) + caveat


def measure_names(evaluation: Evaluation, table: pd.DataFrame) -> dict[str, str]:
    """The scores in a study's table, the one that its finding is about first."""
    by_class = {
        column: f"F1 on {class_name(evaluation.corpus, column.removeprefix('f1_'))}"
        for column in table
        if isinstance(column, str) and column.startswith("f1_")
    }
    main = _main_measure(evaluation)
    present = {name: words for name, words in _MEASURES.items() if name in table}
    return {main: present[main]} | present | by_class


def _main_measure(evaluation: Evaluation) -> str:
    """The measure that a study's finding reports.

    With very little gold, agreement with the full fit is more reliable than accuracy.
    """
    return "accuracy" if (evaluation.accuracy["markables"] >= LEAST_GOLD).any() else "agreement"


def _subsampling(evaluation: Evaluation, table: pd.DataFrame, model: str) -> str:
    measure, thing = _main_measure(evaluation), noun(evaluation.corpus)
    own = rows_of(table, model)
    thin, full = own.iloc[:-1], own.iloc[-1]
    if thin.empty:
        return f"Most {thing}s have a single judgment, so there is nothing to take away."
    wanted = full[measure] - _CLOSE_ACCURACY if measure == "accuracy" else _CLOSE_AGREEMENT
    from_here_on = thin[measure].iloc[::-1].cummin().iloc[::-1]
    enough = thin[from_here_on >= wanted]
    row = thin.iloc[-1] if enough.empty else enough.iloc[0]
    size = counted(row["max_judgments"], "judgment")
    few = f"With at most {size} for each {thing}, {named(model)}"
    now = f"with the {full['judgments']:.1f} that you have on average"
    if measure == "accuracy":
        advice = "It is still rising, so more may help." if enough.empty else "That seems enough."
        scores = f"{percent(row[measure])} accurate, against {percent(full[measure])}"
        return f"{few} is {scores} {now}. {advice}"
    advice = (
        "The labels are still moving, so more may help."
        if enough.empty
        else "More judgments would change little, though only gold can tell whether the labels "
        "are right."
    )
    return f"{few} gives {percent(row[measure])} of the labels that it gives {now}. {advice}"


def _sparsity(evaluation: Evaluation, table: pd.DataFrame, model: str) -> str:
    measure = _main_measure(evaluation)
    community, mpa = (rows_of(table, each)[measure].tolist() for each in ("community", "mpa"))
    opening = f"If nobody had given more than {WORKLOADS[0]} judgments, CommunityMPA would"
    if measure == "agreement":
        return f"{opening} keep {percent(community[0])} of its labels, and MPA {percent(mpa[0])}."
    return (
        f"{opening} be {percent(community[0])} accurate (now {percent(community[-1])}), and "
        f"MPA, which has no communities to fall back on, {percent(mpa[0])} "
        f"(now {percent(mpa[-1])})."
    )


def _held_out(evaluation: Evaluation, table: pd.DataFrame, model: str) -> str:
    if table.empty:
        return f"No {noun(evaluation.corpus)} has two annotators, so no answer can be hidden."
    rows = table.set_index("model").to_dict("index")
    best = max(("community", "mpa"), key=lambda each: rows[each]["predicted"])
    other = "mpa" if best == "community" else "community"
    own, majority = rows[best], rows["majority"]["predicted"]
    if own["p_value"] >= LUCK:
        meaning = "The gap to majority vote could be luck."
    elif own["predicted"] > majority:
        meaning = "Modelling each annotator clearly helps here."
    else:
        meaning = "Counting votes clearly does better here, so treat the abilities with care."
    return (
        f"Of {counted(own['annotations'], 'hidden annotation')}, {MODELS[best].heading} guesses "
        f"{percent(own['predicted'])}, {named(other)} {percent(rows[other]['predicted'])} and "
        f"majority vote {percent(majority)}. {meaning}"
    )


def _seeds(evaluation: Evaluation, table: pd.DataFrame, model: str) -> str:
    labels = f"Two runs give the same label to {percent(table['label_agreement'].mean())} of the "
    labels += f"{noun(evaluation.corpus)}s."
    agreement = table["community_agreement"].mean()
    if pd.isna(agreement):
        return (
            f"{labels} Communities cannot be compared, since fewer than two annotators gave "
            f"{LEAST_ANNOTATIONS} annotations."
        )
    least, most = table["communities"].min(), table["communities"].max()
    if most == 1:
        return f"{labels} Every run puts all annotators in one community."
    how = "firm" if agreement >= _FIRM else "partly firm" if agreement >= _LOOSE else "not firm"
    return (
        f"{labels} They find {most if least == most else f'{least} to {most}'} communities, which "
        f"are {how}: the groupings agree at {agreement:.2f}, where 1 is identical and 0 is chance."
    )


def _support(evaluation: Evaluation, table: pd.DataFrame, model: str) -> str:
    if table.empty:
        return f"No {noun(evaluation.corpus)} has more than {KEPT} answers, so none can be hidden."
    own = rows_of(table, model).iloc[0]
    if not own["brier_of_shares"]:
        return "Every hidden answer was the same as those kept, so there is nothing to predict."
    change = f"{abs(1 - own['ratio']):.0%} {'smaller' if own['ratio'] <= 1 else 'larger'}"
    return (
        f"On {counted(own['annotations'], 'hidden answer')}, the error of support is {change} than "
        f"that of the votes' plain shares: a Brier score of {own['brier']:.3f} against "
        f"{own['brier_of_shares']:.3f}, where 0 is perfect."
    )


_ANSWERS: dict[str, Callable[[Evaluation, pd.DataFrame, str], str]] = {
    "subsampling": _subsampling,
    "sparsity": _sparsity,
    "held_out": _held_out,
    "seeds": _seeds,
    "support": _support,
}
