"""The report's figures and examples for a rating scale."""

from typing import Any

import pandas as pd
import plotly.graph_objects as go

from cmpa_core.analysis.estimate import DEFAULT_SUPPORT
from cmpa_core.analysis.fitted import Fitted
from cmpa_core.analysis.result import Analysis
from cmpa_core.kinds.ratings import items
from cmpa_core.kinds.ratings.plots import histogram_figure, raters_figure
from cmpa_core.kinds.ratings.wording import KINDS_OF_RATER, NOISE, OFFSET


def label_figures(fitted: Fitted, raters: pd.DataFrame, threshold: float) -> dict[str, go.Figure]:
    figures = {"values": histogram_figure(items.value_counts(fitted), "Value")}
    if raters["offset"].notna().any():
        figures["raters"] = raters_figure(raters, height=320)
    return figures


def most_ambiguous(analysis: Analysis, most: int) -> list[int]:
    return list(analysis.estimate.contested_table(DEFAULT_SUPPORT)["item"].head(most))


def scale_section(analysis: Analysis, cases: list[int]) -> dict[str, Any] | None:
    return {
        "raters": f"Offset: {OFFSET} Noise: {NOISE} {KINDS_OF_RATER}",
        "gold": analysis.scoring.gold_summary(analysis.estimate),
        "cases": [
            {
                "value": items.value_in_words(analysis, item),
                "bars": items.rating_counts(analysis, item).query("count > 0").to_dict("records"),
            }
            for item in cases
        ],
    }
