"""The figures to quote about a set of ratings."""

from cmpa_core.analysis import Analysis
from cmpa_core.analysis.summaries.statistics_wording import Headline
from cmpa_core.kinds.ratings.agreement import ScaleAgreement


def headlines(fitted: Analysis) -> list[Headline]:
    found = fitted.agreement
    assert isinstance(found, ScaleAgreement)
    if why := found.overall["why_undefined"]:
        return [Headline("Krippendorff’s alpha", "undefined", f"{why.capitalize()}.")]
    interval, ordinal, _ = found.by_level["alpha"]
    figures = [
        ("Interval alpha", interval, "Agreement beyond chance: 1 is perfect, and 0 is guessing."),
        ("Ordinal alpha", ordinal, "The same, if only the order of the points means something."),
    ]
    for row in found.intraclass.head(1).to_dict("records"):
        figures += [
            ("Intraclass correlation", row["single"], "How reliable one rater is."),
            (
                "Of an item’s mean",
                row["mean"],
                "How well a second such crowd would repeat the means.",
            ),
        ]
    return [Headline(name, f"{value:z.2f}", meaning) for name, value, meaning in figures]
