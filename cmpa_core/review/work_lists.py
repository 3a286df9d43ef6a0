"""Where more work would help most: whom to retrain on which class, and what to ask again."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from cmpa_core.analysis.annotators import ability_table, annotator_table
from cmpa_core.analysis.fitted import Fitted
from cmpa_core.analysis.wording import counted
from cmpa_core.core.memo import once
from cmpa_core.review.curation import Curation
from cmpa_core.review.rulings import confirmed, for_fit

_FEWEST_CASES = 5
_LEAST_GAP = 0.1
_FURTHER_JUDGMENTS = 3
LEAST_DOUBT = 0.05


@once
def retraining_list(curation: Curation) -> pd.DataFrame:
    """Annotators who clearly miss a class more often than is typical, the costliest first.

    Columns: `annotator`, `class`, `sensitivity`, `typical`, the `cases` of that class which they
    met, and how many of them they `missed` beyond the typical. Spammers are not listed.
    """
    people, abilities = annotator_table(curation.analysis), ability_table(curation.analysis)
    rulings = for_fit(curation.rulings, curation.analysis)
    flagged = set(people.loc[people["flag"] == "spammer", "annotator"]) - set(rulings)
    honest = ~abilities["annotator"].isin(flagged | set(confirmed(rulings)))
    known = abilities[honest & (abilities["sensitivity_n"] >= _FEWEST_CASES)]
    typical = known.groupby("class")["sensitivity"].transform("median")
    gap = typical - known["sensitivity"]
    table = known[["annotator", "class", "sensitivity"]].assign(
        typical=typical, cases=known["sensitivity_n"], missed=gap * known["sensitivity_n"]
    )
    weak = table[(gap >= _LEAST_GAP) & (known["sensitivity_high"] < typical)]
    return weak.sort_values("missed", ascending=False, kind="stable", ignore_index=True)


def judgment_counts(fitted: Fitted) -> np.ndarray:
    """For each item of the corpus, the judgments that the fit used."""
    items = fitted.corpus.judgments["item"].to_numpy()[fitted.encoding.rows]
    return np.bincount(items, minlength=len(fitted.corpus.markables))


@once
def _worth_asking(fitted: Fitted) -> pd.DataFrame:
    markables = fitted.corpus.markables
    labels = fitted.estimate.labels.set_index("item").reindex(markables.index)
    table = markables[["document", "markable"]].assign(
        item=markables.index,
        label=labels["label"].fillna(""),
        confidence=labels["confidence"].fillna(0),
        judgments=judgment_counts(fitted),
    )
    doubt = 1 - table["confidence"]
    table["worth"] = doubt * _FURTHER_JUDGMENTS / (table["judgments"] + _FURTHER_JUDGMENTS)
    table = table[~markables["hidden"] & (doubt >= LEAST_DOUBT)]
    return table.sort_values("worth", ascending=False, kind="stable")


def ask_again(fitted: Fitted, decided: Iterable[int] = ()) -> pd.DataFrame:
    """The doubtful markables, apart from the `decided` items, in the order to ask about them.

    `worth` is the doubt times the share of all its judgments that three more would make up. So a
    markable with few judgments comes before one on which many have already disagreed.
    """
    table = _worth_asking(fitted)
    return table[~table["item"].isin(list(decided))].reset_index(drop=True)


def sureness_finding(fitted: Fitted) -> str:
    """How many labels the model is sure of. It is the model's opinion, and no measurement."""
    doubt = 1 - fitted.estimate.labels["confidence"]
    doubtful = int((doubt >= LEAST_DOUBT).sum())
    rest = f" Check the other {doubtful:,} first: Ambiguity starts with the least sure."
    return (
        f"It is over {1 - LEAST_DOUBT:.0%} sure of {len(doubt) - doubtful:,} of "
        f"{counted(len(doubt), 'label')}.{rest * bool(doubtful)} "
        "It cannot see a mistake that most annotators share."
    )
