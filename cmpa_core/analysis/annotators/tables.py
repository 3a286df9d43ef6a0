"""The table of annotators."""

import numpy as np
import pandas as pd

from cmpa_core.analysis.communities.tables import membership_of
from cmpa_core.analysis.core.fitted import Fitted
from cmpa_core.analysis.core.labels import exclusive_probability
from cmpa_core.analysis.schools.tables import school_column
from cmpa_core.analysis.spam import DEFAULT_STRICTNESS, Strictness
from cmpa_core.analysis.spam.flags import flag_table
from cmpa_core.core.memo import once
from cmpa_core.kinds.candidates.leave_one_out import answers_of, validations_of
from cmpa_core.kinds.ticks.flags import tick_flag_table
from cmpa_core.model.arrays import ratio
from cmpa_core.variants import scale_variant


def annotator_table(fitted: Fitted, strictness: Strictness = DEFAULT_STRICTNESS) -> pd.DataFrame:
    """One row an annotator, by id.

    `accuracy` is the expected share of their annotations that are right, judged by everyone
    else's judgments wherever there are any. `damage` is the expected number of wrong judgments.
    """
    tables = _tables(fitted)
    if strictness not in tables:
        tables[strictness] = pd.concat(annotator_columns(fitted, strictness), axis=1)
    return tables[strictness]


@scale_variant("kinds.ratings.raters")
def annotator_columns(fitted: Fitted, strictness: Strictness) -> list[pd.DataFrame]:
    """The parts of `annotator_table`, from left to right."""
    flags = (tick_flag_table if fitted.corpus.kind.by_option else flag_table)(fitted, strictness)
    return [_work(fitted), flags, _harm(fitted), school_column(fitted).to_frame()]


@once
def _tables(fitted: Fitted) -> dict[Strictness, pd.DataFrame]:
    return {}


@once
def _harm(fitted: Fitted) -> pd.DataFrame:
    answers = answers_of(fitted)
    wrong = sum(
        judgments.per_annotator((1 - judgments.right) * judgments.weight)
        for judgments in (answers, validations_of(fitted))
    )
    swayed = answers.per_annotator(answers.decisive * answers.weight)
    return pd.DataFrame({"damage": wrong, "swayed": swayed}).round().astype(np.int64)


@once
def _work(fitted: Fitted) -> pd.DataFrame:
    votes, answers = fitted.encoding.decisions.votes, answers_of(fitted)
    membership = membership_of(fitted)
    annotations = np.bincount(answers.annotator, minlength=votes.n_annotators)
    alone = exclusive_probability(fitted)[answers.candidate]
    right = answers.per_annotator(np.where(answers.checked, answers.right, alone))
    home = pd.Series(membership.home + 1, dtype="Int64").mask(membership.home < 0)
    return pd.DataFrame(
        {
            "annotator": fitted.encoding.annotators,
            "judgments": np.bincount(votes.annotator),
            "annotations": annotations,
            "community": home,
            "membership": membership.probability.max(axis=1) if membership.names else np.nan,
            "accuracy": ratio(right, annotations),
        }
    )
