"""What a fit of ratings says in warnings, and on the tour."""

from cmpa_core.analysis import wording
from cmpa_core.analysis.estimate import DEFAULT_SUPPORT
from cmpa_core.analysis.fitted import Fitted
from cmpa_core.analysis.summaries.tour import Stop

OFFSET = "How far above the median rater they rate the same items, in the scale's own numbers."
NOISE = "How far their ratings typically stray from the item's value plus their offset."
KINDS_OF_RATER = (
    "Generous and harsh raters are a tenth of the scale or more above or below the median rater, "
    "and noisy ones stray half as far again. They count in the values, unless they hardly follow "
    "the items at all. Constant, random and reversed raters are left out."
)


def ambiguous_stop(fitted: Fitted) -> Stop | None:
    """The most evenly polarised item."""
    for row in fitted.estimate.contested_table(DEFAULT_SUPPORT).head(1).to_dict("records"):
        (said,) = wording.markable_words(fitted.corpus, [row["item"]], 50)
        story = (
            f"“{said}”: {row['support']:.0%} of its raters give {row['answer']}, and "
            f"{row['rival_support']:.0%} give {row['rival']}."
        )
        query = {name: row[name] for name in ("document", "markable")}
        return Stop("A contested item", story, "ambiguity", query)
    return None
