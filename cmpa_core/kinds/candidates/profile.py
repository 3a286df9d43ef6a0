"""The details on one annotator's page: communities, confusions and work over time."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from cmpa_core.analysis.communities import membership_of
from cmpa_core.analysis.fitted import Fitted, position_of
from cmpa_core.analysis.labels import winners
from cmpa_core.analysis.spam.rules import FEWEST_ANSWERS
from cmpa_core.analysis.spam.speed import answer_seconds
from cmpa_core.analysis.wording import counted
from cmpa_core.kinds.anaphora.team_chains import match_gold
from cmpa_core.kinds.candidates.decline import answer_times, decline_of
from cmpa_core.kinds.candidates.leave_one_out import answers_of, validations_of
from cmpa_core.kinds.ticks.checking import ticks_by_label
from cmpa_core.kinds.ticks.labels import tick_table
from cmpa_core.model.arrays import Ints

OTHER_LINK = "DO, another antecedent"
_MOST_STRETCHES = 30


class Credentials(NamedTuple):
    """What is known from outside the model.

    Attributes:
        rating: The platform's latest, or NaN.
        on_gold: Their annotations on markables that have a gold label.
        accuracy: The share of those that equal it, or NaN.
    """

    rating: float
    on_gold: int
    accuracy: float


def _own_answers(fitted: Fitted, annotator: str) -> Ints:
    return np.flatnonzero(answers_of(fitted).annotator == position_of(fitted, annotator))


def credentials_of(fitted: Fitted, annotator: str) -> Credentials:
    encoding = fitted.encoding
    rows = encoding.rows[encoding.decisions.votes.annotator == position_of(fitted, annotator)]
    own = fitted.corpus.judgments[["item", "mode", "label", "time", "rating"]].take(rows)
    ratings = own.sort_values("time", kind="stable", na_position="first")["rating"].dropna()
    gold = fitted.corpus.gold_labels
    both = own[own["mode"] == "annotation"].merge(gold.rename(columns={"label": "gold"}), on="item")
    right = pd.Series(match_gold(fitted.corpus, both))
    if fitted.corpus.kind.by_option:
        options = fitted.corpus.kind.options_with(pd.Index(gold["label"]))
        given, wanted = (tick_table(both[side], options) for side in ("label", "gold"))
        right = pd.Series((given == wanted).mean(axis=1))
    return Credentials(
        float(ratings.iloc[-1]) if len(ratings) else np.nan,
        len(both),
        float(right.mean()),
    )


def memberships_of(fitted: Fitted, legend: pd.DataFrame, annotator: str) -> pd.DataFrame:
    """The legend's rows with the annotator's `probability` of each, the likeliest first."""
    own = membership_of(fitted).probability[position_of(fitted, annotator)]
    table = legend.assign(probability=own[legend["community"].to_numpy() - 1])
    return table.sort_values("probability", ascending=False, kind="stable")


def confusion_of(fitted: Fitted, annotator: str) -> pd.DataFrame:
    """Their confusion matrix: a row for each class of the model's label, and a column for each
    class that they answered."""
    answers, own = answers_of(fitted), _own_answers(fitted, annotator)
    if fitted.corpus.kind.by_option:
        return ticks_by_label(fitted, own)
    classes = fitted.encoding.classes
    label = winners(fitted).candidate[answers.slot[own]]
    true, given = fitted.encoding.decisions.candidates.kind[label], answers.kind[own]
    strayed = (true == given) & (answers.candidate[own] != label)
    names = np.where(strayed, OTHER_LINK, classes.take(given))
    counts = pd.crosstab(classes.take(true).to_numpy(), names)
    columns = sorted({*counts.index, *counts.columns})
    return counts.reindex(columns=columns, fill_value=0).rename_axis(index=None, columns=None)


def matches_in_words(fitted: Fitted, annotator: str) -> str:
    """How many of their annotations equal the label, and why `accuracy` and `damage` differ."""
    answers, own = answers_of(fitted), _own_answers(fitted, annotator)
    same = (answers.candidate[own] == winners(fitted).candidate[answers.slot[own]]).sum()
    alone = (~answers.checked[own]).sum()
    words = (
        f"{same:,} of their {counted(len(own), 'annotation')} match the label, which their own "
        "answer helped to choose. The figures Accuracy and Wrong are based only on other "
        "people's judgments, and count "
        "a doubtful answer as partly wrong."
    )
    if fitted.corpus.kind.by_option:
        words += " A set counts as right by its overlap with the options that apply."
    if alone:
        words += f" Only Accuracy includes the {alone:,} that nobody else judged."
    if (validations_of(fitted).annotator == position_of(fitted, annotator)).any():
        words += " Wrong also counts validations."
    return words


def counts_in_words(fitted: Fitted, annotator: str) -> str:
    """Why the counts behind their sensitivities differ from their annotations, if they do."""
    counts, j = fitted.posterior.counts, position_of(fitted, annotator)
    true = (counts.hit[j] + counts.miss[j])[: len(fitted.encoding.classes)].sum()
    given = len(_own_answers(fitted, annotator))
    if round(true) == given or fitted.corpus.kind.by_option:
        return ""
    if fitted.posterior.exclusive:
        also = ", and include validations of a right label" if fitted.corpus.has_validations else ""
        why = f"they leave out what nobody else judged{also}"
    else:
        also = ", in validations too" if fitted.corpus.has_validations else ""
        why = (
            f"they count the true readings that were judged{also}, and this model "
            "lets one question have several or none"
        )
    return (
        f"The counts behind the sensitivities add up to {true:,.0f}, not to their "
        f"{counted(given, 'annotation')}: {why}."
    )


def timeline_of(fitted: Fitted, annotator: str) -> pd.DataFrame:
    """Their dated annotations in consecutive batches of equal size, the earliest first.

    Columns: the numbers of the `first` and `last` answer, the `start` and `end` times, their
    `agreement` with the others, the agreement of the `others` on the same markables, and the median
    `seconds`.
    """
    answers, own = answers_of(fitted), _own_answers(fitted, annotator)
    slots, slot = len(fitted.encoding.items), answers.slot[own]
    theirs = answers.annotator != position_of(fitted, annotator)
    agreed, panel = (
        np.bincount(answers.slot, values, slots)[slot]
        for values in (answers.right * theirs, theirs)
    )
    rows = pd.DataFrame(
        {
            "time": answer_times(fitted)[own],
            "agreement": np.where(answers.checked[own], answers.right[own], np.nan),
            "others": agreed / np.where(panel > 0, panel, np.nan),
            "seconds": answer_seconds(fitted)[own],
        }
    )
    rows = rows.dropna(subset="time").sort_values("time", kind="stable", ignore_index=True)
    stretches = np.clip(len(rows) // FEWEST_ANSWERS, 1, _MOST_STRETCHES)
    stretch = np.arange(len(rows)) * stretches // max(len(rows), 1)
    return (
        rows.assign(number=rows.index + 1)
        .groupby(stretch)
        .agg(
            first=("number", "min"),
            last=("number", "max"),
            start=("time", "min"),
            end=("time", "max"),
            agreement=("agreement", "mean"),
            others=("others", "mean"),
            seconds=("seconds", "median"),
        )
    )


def answers_before_fall(fitted: Fitted, annotator: str) -> int:
    """How many of their dated annotations precede the steepest fall in their agreement."""
    since = decline_of(fitted).since[position_of(fitted, annotator)]
    return int((answer_times(fitted)[_own_answers(fitted, annotator)] < since).sum())
