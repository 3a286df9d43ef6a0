"""The causes of disagreement beside a curator's decisions, and deciding a confusion as a whole."""

import pandas as pd

from cmpa_core.analysis.causes.sorting import CAUSES, cause_of
from cmpa_core.analysis.causes.tables import Confusion, cause_counts
from cmpa_core.analysis.estimate import Estimate
from cmpa_core.review.curation import Curation
from cmpa_core.review.verdicts import VERDICT_NAMES, Verdict


def causes_of_items(estimate: Estimate, items: "pd.Series[int]") -> "pd.Series[str]":
    """The cause of each of these items; "" for one that is not disputed, or not in the fit."""
    causes = cause_of(estimate).set_axis(estimate.encoding.items)
    return causes.reindex(items, fill_value="").set_axis(items.index)


def causes_against_verdicts(curation: Curation) -> pd.DataFrame:
    """For each cause, by `name`: its `markables`, how many were `reviewed`, and a column for each
    kind of verdict. Verdicts given to a whole confusion at once are no check of it, and are left
    out."""
    estimate, decided = curation.analysis.estimate, curation.decided
    decided = decided[~decided["note"].str.startswith(_TOGETHER)]
    causes = causes_of_items(estimate, decided["item"])
    verdicts = pd.crosstab(causes, decided["kind"])
    verdicts = verdicts.reindex(index=list(CAUSES), columns=list(VERDICT_NAMES), fill_value=0)
    verdicts = verdicts.astype("int64").assign(reviewed=verdicts.sum(axis=1))
    return cause_counts(estimate)[["cause", "name", "markables"]].join(verdicts, on="cause")


def undecided(curation: Curation, confusion: Confusion) -> pd.DataFrame:
    """The confusion's items that have neither a verdict nor a control."""
    settled = [*curation.decided["item"], *curation.corpus.controls["item"]]
    return confusion.items[~confusion.items["item"].isin(settled)]


_TOGETHER = "Decided together, as a confusion of "


def note_for(confusion: Confusion) -> str:
    """The note of the verdicts that decide a confusion together."""
    return _TOGETHER + " and ".join(confusion.classes)


def verdicts_for(
    confusion: Confusion, items: pd.DataFrame, column: str, reviewer: str
) -> list[Verdict]:
    """Give some of a confusion's `items` the label in a column: `label`, `first` or `second`."""
    return [
        Verdict(
            document=row["document"],
            markable=row["markable"],
            kind="accept" if row[column] == row["label"] else "choose",
            labels=(row[column],),
            note=note_for(confusion),
            reviewer=reviewer,
        )
        for row in items.to_dict("records")
    ]
