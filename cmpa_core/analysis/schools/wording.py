"""The schools in words, for the dashboard, the report and the warnings."""

import numpy as np
import pandas as pd

from cmpa_core.analysis.fitted import Fitted
from cmpa_core.analysis.schools.parting import views_of
from cmpa_core.analysis.schools.tables import parting_table, school_table
from cmpa_core.analysis.wording import clipped, counted, describe_labels, markable_words, noun

SCHOOL_OR_COMMUNITY = (
    "A community is alike in how well its members work; a school, in what they answer."
)
_MOSTLY = 0.75
_LONGEST_LABEL = 60


def schools_finding(fitted: Fitted) -> str:
    """How many schools there are, and on how much they part; empty if there are none."""
    schools = school_table(fitted)
    if schools.empty:
        return ""
    *others, last = (f"{size:,}" for size in schools["members"])
    parted = int(views_of(fitted).parted.sum())
    where = f"clearly part on {counted(parted, noun(fitted.corpus))}"
    if not parted:
        where = f"differ, but no one {noun(fitted.corpus)} has enough answers to show it"
    return f"{len(schools)} schools of thought, of {', '.join(others)} and {last} people, {where}."


def whom_labels_follow(fitted: Fitted) -> str:
    """Whose answers the fit's labels are where the schools part; empty if there is no such item."""
    followed = school_table(fitted)["followed"].to_numpy()
    if np.isnan(followed).all():
        return ""
    if np.nanmax(followed) < _MOSTLY:
        return "There the labels follow now one school and now another."
    mostly = "mostly " * bool(np.nanmax(followed) < 1)
    return f"There the labels {mostly}follow school {np.nanargmax(followed) + 1}."


def accuracy_caveat(fitted: Fitted) -> str:
    """Why a school can look less accurate than it is; empty if there are no schools."""
    if school_table(fitted).empty:
        return ""
    return (
        "Accuracy is measured against the labels, so a school looks less accurate wherever they "
        f"follow another. {whom_labels_follow(fitted).replace('There', 'Where the schools part,')}"
    ).strip()


def commonest_parting(fitted: Fitted) -> str:
    """The way in which the schools most often part; empty unless it covers half of the items."""
    parting, schools = parting_table(fitted), school_table(fitted)["school"]
    ways = parting[[f"label_{school}" for school in schools]].value_counts()
    if fitted.corpus.kind.has_chains or ways.empty or ways.iloc[0] < max(len(parting) / 2, 2):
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
