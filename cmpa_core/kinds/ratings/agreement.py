"""Agreement on a rating scale, where a near miss is less of a disagreement."""

import json
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from cmpa_core.analysis.agreement.coefficients import records
from cmpa_core.analysis.agreement.result import Agreement, Figure, alpha_figure
from cmpa_core.core.findings import Finding
from cmpa_core.core.settings import Settings
from cmpa_core.corpus import Corpus
from cmpa_core.corpus.distances import NOMINAL, Nominal, ordinal
from cmpa_core.kinds.ratings.intraclass import intraclass
from cmpa_core.kinds.ratings.labels import scale_of
from cmpa_core.model.arrays import Floats

_LEVELS = {
    "interval": "Distances (interval)",
    "ordinal": "Ranks (ordinal)",
    "nominal": "Exact matches",
}
_FORMS = {
    "one_way": "The intraclass correlation, ICC(1), is",
    "agreement": "ICC(2), for absolute agreement, is",
    "consistency": "ICC(3), which forgives offsets, is",
}


class ScaleAgreement(Agreement):
    """`Agreement` on ratings. Alpha is the interval one, and the kappas have quadratic weights.

    `agreement` is still the share of exact matches. The tables about classes are empty.
    """

    def __init__(self, corpus: Corpus, settings: Settings) -> None:
        super().__init__(corpus, settings)
        self._exact = Agreement.__new__(Agreement)
        self._exact.corpus, self._exact._answers = corpus, replace(self._answers, distance=NOMINAL)

    @cached_property
    def by_level(self) -> pd.DataFrame:
        """The coefficients at each `level` of measurement: interval, ordinal and nominal."""
        answers = self._answers
        paired = answers.label[np.bincount(answers.item)[answers.item] > 1]
        by_rank = ordinal(self._values, np.bincount(paired, minlength=len(self._values)))
        exact = Nominal(len(scale_of(self.corpus.kind).stated))
        tables = [self._whole(answers.label, each) for each in (answers.distance, by_rank, exact)]
        table = pd.concat(tables, ignore_index=True).assign(agreement=tables[-1]["agreement"][0])
        table.insert(0, "level", list(_LEVELS))
        return self._with_reasons(table)

    @cached_property
    def intraclass(self) -> pd.DataFrame:
        """The intraclass correlation of a `single` rater and of an item's `mean`, with 95%
        intervals, in each `form` that the design allows: one_way, agreement and consistency."""
        answers = self._answers
        return intraclass(answers.item, answers.annotator, self._values[answers.label])

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """As for classes, with weighted coefficients."""
        return super().pairs.assign(agreement=self._exact.pairs["agreement"])

    @cached_property
    def by_document(self) -> pd.DataFrame:
        """As for classes, with weighted coefficients."""
        table, exact = super().by_document, self._exact.by_document.set_index("document")
        return table.assign(agreement=table["document"].map(exact["agreement"]))

    @cached_property
    def by_class(self) -> pd.DataFrame:
        """No rows."""
        return super().by_class.iloc[:0]

    @cached_property
    def confusion(self) -> pd.DataFrame:
        """No rows."""
        return super().confusion.iloc[:0]

    def summary(self) -> dict[str, Any]:
        """Gather the figures for JSON.

        Returns:
            Those of `Agreement.summary`, with `by_level` and `intraclass`; and for short,
                `alpha_interval`, `alpha_ordinal`, `alpha_nominal` and the one-way `icc`.
        """
        levels = records(self.by_level)
        forms = json.loads(self.intraclass.to_json(orient="records", double_precision=15))
        short = {f"alpha_{row['level']}": row["alpha"] for row in levels}
        short["icc"] = forms[0]["single"] if forms else None
        return super().summary() | short | {"by_level": levels, "intraclass": forms}

    @property
    def finding(self) -> Finding:
        overall, alphas = self.overall, self.by_level["alpha"]
        if why := overall["why_undefined"]:
            return Finding("no_agreement", f"Agreement is undefined: {why}.")
        return Finding(
            "agreement",
            f"Krippendorff’s alpha is {alphas[0]:z.2f} on the distances between ratings, and "
            f"{alphas[1]:z.2f} on their ranks. Two raters of an item give the very same rating "
            f"{overall['agreement']:.0%} of the time.",
        )

    @property
    def figures(self) -> list[Figure]:
        if self.overall["why_undefined"]:
            return [alpha_figure(self.overall, "Krippendorff’s alpha", "")]
        interval, by_rank, _ = self.by_level["alpha"]
        figures = [
            (
                "Interval alpha",
                interval,
                "Agreement beyond chance: 1 is perfect, and 0 is guessing.",
            ),
            (
                "Ordinal alpha",
                by_rank,
                "The same, if only the order of the points means something.",
            ),
        ]
        for row in self.intraclass.head(1).to_dict("records"):
            repeated = "How well a second such crowd would repeat the means."
            figures += [
                ("Intraclass correlation", row["single"], "How reliable one rater is."),
                ("Of an item’s mean", row["mean"], repeated),
            ]
        return [Figure(name, f"{value:z.2f}", meaning) for name, value, meaning in figures]

    @property
    def coefficients(self) -> pd.DataFrame:
        """A row for each level of measurement."""
        table = self.by_level.filter(regex="^(?!gwet)")
        table.insert(0, "on", table.pop("level").map(_LEVELS))
        table.insert(1, "annotations", self.annotation_count)
        return table

    def captions(self, most_classes: int) -> dict[str, str]:
        def figure(row: dict[Any, Any], of: str) -> str:
            return f"{row[of]:z.2f} ({row[of + '_low']:z.2f} to {row[of + '_high']:z.2f})"

        forms = "".join(
            f" {_FORMS[row['form']]} {figure(row, 'single')} for one rater, and "
            f"{figure(row, 'mean')} for an item’s mean."
            for row in self.intraclass.to_dict("records")
        )
        return {
            "coefficients": "With 95% intervals. On distances and ranks a near miss counts for "
            f"less, and kappa is weighted by the squared difference.{forms}",
            "confusion": "",
            "confused": "",
            "pairs": "Cohen’s kappa with quadratic weights for each pair, on the items that both "
            "rated. A pair that shares few can score high or low by luck.",
        }

    @cached_property
    def _overall(self) -> pd.DataFrame:
        return self.by_level.drop(columns="level").head(1)

    @cached_property
    def _values(self) -> Floats:
        return scale_of(self.corpus.kind).values_of(self._answers.labels)


AGREEMENT = ScaleAgreement
