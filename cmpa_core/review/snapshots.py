"""What is kept of a fit so that a later one can be compared with it."""

from dataclasses import dataclass, field, replace
from typing import Self, get_args

import pandas as pd

from cmpa_core.analysis.annotators import annotator_table
from cmpa_core.analysis.fitted import Fitted
from cmpa_core.analysis.spam.rules import Strictness
from cmpa_core.core.settings import Settings
from cmpa_core.corpus import Corpus
from cmpa_core.corpus.controls import spelled_for
from cmpa_core.review.rulings import Rulings, for_fit, workloads


def recipe(settings: Settings) -> Settings:
    """The settings without the list of excluded annotators, which may change every day.

    Fits with the same recipe can be compared with each other.
    """
    return replace(settings, exclude=())


def _excused(rulings: Rulings, fitted: Fitted) -> list[str]:
    """The annotators whose flags are overridden by a ruling."""
    standing = for_fit(rulings, fitted)
    return [name for name, ruling in standing.items() if ruling.kind != "confirm"]


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A fit's conclusions in the user's own ids.

    Attributes:
        labels: document, markable, label, confidence.
        annotators: annotator, judgments (in the corpus), excused, and under each strictness's name
            the flag at it ("" for someone left out of the fit).
        time: When it was taken; ISO 8601 in UTC.
        alike: Whether it had the recipe of the fit that it is compared with.
        same: Whether it also left out the same annotators, and learned from the same verdicts.
        settings: A digest of all those.
    """

    labels: pd.DataFrame = field(repr=False)
    annotators: pd.DataFrame = field(repr=False)
    time: str = ""
    alike: bool = True
    same: bool = True
    settings: str = ""

    def labels_spelled_for(self, corpus: Corpus) -> pd.DataFrame:
        """`labels` spelled as a later corpus spells them, so that `No` becoming `no` is not a
        change."""
        return self.labels.assign(label=spelled_for(corpus, self.labels["label"]))

    @classmethod
    def empty(cls) -> Self:
        """The snapshot of a corpus with no judgments."""
        labels = dict.fromkeys(("document", "markable", "label"), "str") | {"confidence": "float64"}
        annotators = dict.fromkeys(("annotator", *get_args(Strictness)), "str")
        annotators |= {"judgments": "int64", "excused": "bool"}
        return cls(
            pd.DataFrame(columns=list(labels)).astype(labels),
            pd.DataFrame(columns=list(annotators)).astype(annotators),
        )

    @classmethod
    def of(cls, fitted: Fitted, rulings: Rulings) -> Self:
        everyone = workloads(fitted.corpus).rename("judgments").rename_axis("annotator")
        flags = {level: annotator_table(fitted, level)["flag"] for level in get_args(Strictness)}
        flagged = annotator_table(fitted)[["annotator"]].assign(**flags)
        annotators = everyone.reset_index().merge(flagged, how="outer")
        annotators = annotators.fillna({"judgments": 0} | dict.fromkeys(flags, ""))
        annotators = annotators.astype({"judgments": "int64"})
        return cls(
            fitted.estimate.labels[["document", "markable", "label", "confidence"]],
            annotators.assign(excused=annotators["annotator"].isin(_excused(rulings, fitted))),
        )
