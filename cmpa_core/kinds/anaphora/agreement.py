"""Agreement on anaphora: on whole labels, and on their classes whichever the antecedent."""

from typing import Any

import numpy as np
import pandas as pd

from cmpa_core.analysis.agreement.result import Agreement, Figure, alpha_figure
from cmpa_core.model.arrays import Flags


class LinkAgreement(Agreement):
    """`Agreement`, with the figures of `on_class` beside those of `overall`."""

    @property
    def figures(self) -> list[Figure]:
        meaning = "The same for DN, DO, NR and PR alone, whichever antecedent was chosen."
        return [*super().figures, alpha_figure(self.on_class, "Alpha on the class", meaning)]

    def captions(self, most_classes: int) -> dict[str, str]:
        lines = super().captions(most_classes)
        lines["confusion"] += " Links to different antecedents are one class."
        return lines

    def _is_local(self, labels: pd.Index) -> Flags:
        return np.asarray(labels.str.startswith("DO("))

    def _overall_rows(self) -> dict[str, "pd.Series[Any]"]:
        return super()._overall_rows() | {"The class alone": self.on_class}


AGREEMENT = LinkAgreement
