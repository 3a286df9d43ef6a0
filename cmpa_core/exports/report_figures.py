"""The dashboard's figures, as data for the report."""

import json
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from cmpa_core.analysis.agreement.display import confusion_matrix
from cmpa_core.analysis.agreement.result import MOST_PAIRED
from cmpa_core.analysis.ambiguity import threshold_curve
from cmpa_core.analysis.annotators import community_legend, roster
from cmpa_core.analysis.fitted import Fitted
from cmpa_core.analysis.spam.rules import Strictness
from cmpa_core.analysis.summaries import overview
from cmpa_core.analysis.wording import clipped
from cmpa_core.kinds.candidates import statistics as counts
from cmpa_core.kinds.candidates.plots import profiles_figure
from cmpa_core.kinds.candidates.profile import profiles_of
from cmpa_core.plots.agreement import confusion_figure, pairs_figure
from cmpa_core.plots.annotators import informedness_figure, workload_figure
from cmpa_core.plots.base import MOST_CLASSES, class_colours
from cmpa_core.plots.labels import classes_figure, spread_figure, threshold_figure
from cmpa_core.review.curation import Curation
from cmpa_core.review.rulings import for_fit, with_rulings
from cmpa_core.variants import scale_variant

MOST_POINTS = 1000  # more would be drawn with WebGL, which does not print
_LONGEST_TEXT = 200
_FONT = {"family": "system-ui, sans-serif", "size": 12, "color": "#3B4358"}
_GRID = "#E8EBF2"


def report_figures(curation: Curation, threshold: float, strictness: Strictness) -> dict[str, Any]:
    """Plotly's JSON for each figure that this fit has something to show in."""
    fitted = curation.analysis
    rulings = for_fit(curation.rulings, fitted)
    busiest = with_rulings(roster(fitted, community_legend(fitted), strictness), rulings).head(
        MOST_POINTS
    )
    figures = label_figures(fitted, busiest, threshold)
    figures["workload"] = workload_figure(overview.workload_curve(fitted))
    if busiest["informedness"].notna().any():
        figures["informedness"] = informedness_figure(busiest).update_layout(height=300)
    if 1 < fitted.agreement.annotator_count <= MOST_PAIRED:
        figures["pairs"] = pairs_figure(fitted.agreement.pairs)
    if len(fitted.agreement.confused):
        figures["confusion"] = confusion_figure(confusion_matrix(fitted.agreement, MOST_CLASSES))
    return {name: _as_data(figure) for name, figure in figures.items()}


@scale_variant("exports.report_ratings")
def label_figures(fitted: Fitted, raters: pd.DataFrame, threshold: float) -> dict[str, go.Figure]:
    """The figures that depend on the kind of label. `raters` is the part of the roster to draw."""
    colours = class_colours(fitted.encoding.classes, fitted.corpus.kind.fixed_classes)
    legend = community_legend(fitted)
    figures = {
        "classes": classes_figure(overview.class_counts(fitted), colours),
        "interpretations": spread_figure(counts.interpretations(fitted), "Different labels given"),
    }
    if fitted.corpus.has_validations:
        kept = counts.validated(fitted, 0)
        figures["validated"] = spread_figure(kept, "Labels with a score above 0")
    if fitted.corpus.kind.ambiguous_by == "probability":
        figures["threshold"] = threshold_figure(threshold_curve(fitted), threshold)
        figures["readings"] = spread_figure(counts.readings(fitted, threshold), "Readings")
    if len(legend):
        figures["profiles"] = _narrowed(profiles_figure(profiles_of(fitted, legend), colours))
    return figures


def _narrowed(figure: go.Figure) -> go.Figure:
    """With each panel's title on two lines, since paper is narrower than the dashboard."""
    for title in figure.layout.annotations:
        title.update(text=title.text.replace("  ·  ", "<br>", 1), align="left", font_size=12)
    return figure


def _as_data(figure: go.Figure) -> Any:
    figure.update_layout(font=_FONT).update_yaxes(gridcolor=_GRID)
    figure.update_xaxes(showgrid=False, title_font_size=12).update_yaxes(title_font_size=12)
    return _bounded(json.loads(figure.to_json()))


def _bounded(value: Any) -> Any:
    """With long ids and labels cut. `bdata` holds an array of numbers."""
    if isinstance(value, dict):
        return value if "bdata" in value else {key: _bounded(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_bounded(each) for each in value]
    return clipped(value, _LONGEST_TEXT) if isinstance(value, str) else value
