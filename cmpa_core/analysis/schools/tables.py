"""The schools, their labels and the items on which they part, as tables and in words."""

import numpy as np
import pandas as pd

from cmpa_core.analysis.estimate import markable_keys
from cmpa_core.analysis.fitted import Fitted
from cmpa_core.analysis.schools.membership import followed, school_of, views_of, whom_labels_follow
from cmpa_core.analysis.wording import clipped, describe_labels, markable_words
from cmpa_core.core.memo import once
from cmpa_core.model.arrays import ratio


def school_column(fitted: Fitted) -> "pd.Series[int]":
    """Each annotator's school, numbered from 1, and missing where there is none."""
    school = school_of(fitted.estimate)
    return pd.Series(school + 1, dtype="Int64", name="school").mask(school < 0)


@once
def school_table(fitted: Fitted) -> pd.DataFrame:
    """One row a school; `Analysis.schools` describes the columns."""
    school, views = school_of(fitted.estimate), views_of(fitted.estimate)
    count = len(views.choice)
    others = views.compared * (1 - np.eye(count))
    return pd.DataFrame(
        {
            "school": np.arange(count) + 1,
            "members": np.bincount(school[school >= 0], minlength=count),
            "annotations": views.answers.sum(axis=1).astype(np.int64),
            "agreement_within": np.diag(views.agreement),
            "agreement_across": ratio(np.nansum(views.agreement * others, 1), others.sum(axis=1)),
            "followed": followed(fitted.estimate),
        }
    )


@once
def school_label_table(fitted: Fitted) -> pd.DataFrame:
    """One row for each item and school that has an answer to it, by item."""
    views, encoding = views_of(fitted.estimate), fitted.encoding
    slot, school = np.nonzero(views.choice.T >= 0)
    candidate = views.choice[school, slot]
    return markable_keys(fitted, slot).assign(
        school=school + 1,
        label=encoding.labels.take(encoding.decisions.candidates.label[candidate]),
        votes=views.votes[school, candidate].astype(np.int64),
        annotations=views.answers[school, slot].astype(np.int64),
        parted=views.parted[slot],
    )


@once
def parting_table(fitted: Fitted) -> pd.DataFrame:
    """One row for each item on which the schools part, the surest first."""
    views, encoding = views_of(fitted.estimate), fitted.encoding
    slots = np.flatnonzero(views.parted)
    slots = slots[np.argsort(-views.parting[slots].round(9), kind="stable")]
    table = markable_keys(fitted, slots)
    table["text"] = fitted.corpus.markables["text"].take(encoding.items[slots]).array
    table["probability"] = views.parting[slots]
    for school, candidate in enumerate(views.choice[:, slots]):
        labels = pd.Series(encoding.labels.take(encoding.decisions.candidates.label[candidate]))
        votes = views.votes[school, candidate] * (candidate >= 0)
        table[f"label_{school + 1}"] = labels.mask(candidate < 0)
        table[f"votes_{school + 1}"] = votes.astype(np.int64)
        table[f"annotations_{school + 1}"] = views.answers[school, slots].astype(np.int64)
    return table


SCHOOL_OR_COMMUNITY = (
    "A community is alike in how well its members work; a school, in what they answer."
)
_LONGEST_LABEL = 60


def accuracy_caveat(fitted: Fitted) -> str:
    """Why a school can look less accurate than it is; empty if there are no schools."""
    if school_table(fitted).empty:
        return ""
    whose = whom_labels_follow(fitted.estimate).replace("There", "Where the schools part,")
    return (
        "Accuracy is measured against the labels, so a school looks less accurate wherever they "
        f"follow another. {whose}"
    ).strip()


def commonest_parting(fitted: Fitted) -> str:
    """The way in which the schools most often part; empty unless it covers half of the items."""
    parting, schools = parting_table(fitted), school_table(fitted)["school"]
    ways = parting[[f"label_{school}" for school in schools]].value_counts()
    labels = fitted.encoding.labels
    # A label that is finer than its class, such as a link, means something else on each item.
    general = (fitted.corpus.kind.classes_of(labels) == labels).all()
    if not general or ways.empty or ways.iloc[0] < max(len(parting) / 2, 2):
        return ""
    sides = [
        f"school {school} says “{clipped(str(label), _LONGEST_LABEL)}”"
        for school, label in zip(schools, ways.index[0], strict=True)
    ]
    count = "all" if ways.iloc[0] == len(parting) else f"{ways.iloc[0]:,} of the"
    return f"On {count} {len(parting):,}, {', '.join(sides[:-1])} and {sides[-1]}."


def parting_in_words(fitted: Fitted, rows: pd.DataFrame, longest: int) -> pd.DataFrame:
    """Describe some items on which the schools part.

    Args:
        fitted: A fit.
        rows: Rows of `Analysis.parting_items`.
        longest: The most characters of an item's text to keep.

    Returns:
        The rows with each item's `words`, and each school's answer as in "yes (3 of 4)" under
            `answer_1`, `answer_2` and so on; "–" where a school has none.
    """
    described = {"words": markable_words(fitted.corpus, list(rows["item"]), longest)}
    for school in school_table(fitted)["school"]:
        given = rows.dropna(subset=f"label_{school}")
        labels = describe_labels(
            fitted.corpus, list(given["document"]), list(given[f"label_{school}"])
        )
        counts = zip(labels, given[f"votes_{school}"], given[f"annotations_{school}"], strict=True)
        answers = [f"{label} ({votes:,} of {total:,})" for label, votes, total in counts]
        described[f"answer_{school}"] = list(
            pd.Series(answers, given.index, "str").reindex(rows.index, fill_value="–")
        )
    return rows.assign(**described)
