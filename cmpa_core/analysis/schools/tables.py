"""The schools, their labels and the items on which they part, as tables."""

import numpy as np
import pandas as pd

from cmpa_core.analysis.fitted import Fitted, markable_keys
from cmpa_core.analysis.schools.membership import school_of
from cmpa_core.analysis.schools.parting import views_of
from cmpa_core.analysis.schools.standing import followed
from cmpa_core.core.memo import once
from cmpa_core.model.arrays import ratio


def school_column(fitted: Fitted) -> "pd.Series[int]":
    """Each annotator's school, numbered from 1, and missing where there is none."""
    school = school_of(fitted)
    return pd.Series(school + 1, dtype="Int64", name="school").mask(school < 0)


@once
def school_table(fitted: Fitted) -> pd.DataFrame:
    """One row a school; `Analysis.schools` describes the columns."""
    school, views = school_of(fitted), views_of(fitted)
    count = len(views.choice)
    others = views.compared * (1 - np.eye(count))
    return pd.DataFrame(
        {
            "school": np.arange(count) + 1,
            "members": np.bincount(school[school >= 0], minlength=count),
            "annotations": views.answers.sum(axis=1).astype(np.int64),
            "agreement_within": np.diag(views.agreement),
            "agreement_across": ratio(np.nansum(views.agreement * others, 1), others.sum(axis=1)),
            "followed": followed(fitted),
        }
    )


@once
def school_label_table(fitted: Fitted) -> pd.DataFrame:
    """One row for each item and school that has an answer to it, by item."""
    views, encoding = views_of(fitted), fitted.encoding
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
    views, encoding = views_of(fitted), fitted.encoding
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
