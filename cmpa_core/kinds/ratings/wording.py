"""What a fit of ratings says in warnings, and on the tour."""

import numpy as np

from cmpa_core.analysis import wording
from cmpa_core.analysis.fitted import Fitted
from cmpa_core.analysis.summaries.tour import Stop
from cmpa_core.kinds.candidates.support import DEFAULT_SUPPORT
from cmpa_core.kinds.ratings.fit import ratings_of
from cmpa_core.kinds.ratings.items import contested_table
from cmpa_core.kinds.ratings.labels import stray_ratings

OFFSET = "How far above the median rater they rate the same items, in the scale's own numbers."
NOISE = "How far their ratings typically stray from the item's value plus their offset."
KINDS_OF_RATER = (
    "Generous and harsh raters are a tenth of the scale or more above or below the median rater, "
    "and noisy ones stray half as far again. They count in the values, unless they hardly follow "
    "the items at all. Constant, random and reversed raters are left out."
)

_MOSTLY_NOISE = 0.6  # of the variance among the values
_MANY_ASIDE = 1 / 3
_FEWEST_ITEMS = 10


def fit_caveats(fitted: Fitted) -> list[str]:
    """What a user must know before trusting the values, each with what to try."""
    fit = ratings_of(fitted)
    if not fitted.encoding.decisions.overlap:
        return [
            "No item was rated by more than one person, so each value is one rating, it has no "
            "interval, and nobody is flagged. Have three people rate some of the same items."
        ]
    caveats = []
    if fit.sheet.n_raters == 2:
        caveats.append(
            "There are only two raters. Where they differ, the data cannot say who is wrong, so "
            "neither can be called a spammer. Have a third person rate the same items."
        )
    noise = np.mean(
        fit.values.scatter.sum() / max(np.sum(fit.values.count - 1), 1) / fit.values.count
    )
    if (
        fit.sheet.n_items >= _FEWEST_ITEMS
        and noise > _MOSTLY_NOISE * fit.values.value.var() + 1e-12
    ):
        advice = (
            "First remove the few ratings that lie far outside the rest, with --missing or --scale."
            if stray_ratings(*np.unique(fit.sheet.rating, return_counts=True))
            else "Check that everyone reads the scale the same way round, or collect more ratings."
        )
        caveats.append(
            "The raters agree so little that the differences between the values are mostly noise. "
            + advice
        )
    if (aside := fit.screening.spammer.mean()) > _MANY_ASIDE:
        caveats.append(
            f"{aside:.0%} of the raters are flagged for not following the rest. Agreement cannot "
            "show which side is right, so read some items before you act on a flag."
        )
    return caveats


def ambiguous_stop(fitted: Fitted) -> Stop | None:
    """The most evenly polarised item."""
    for row in contested_table(fitted, DEFAULT_SUPPORT).head(1).to_dict("records"):
        (said,) = wording.markable_words(fitted.corpus, [row["item"]], 50)
        story = (
            f"“{said}”: {row['support']:.0%} of its raters give {row['answer']}, and "
            f"{row['rival_support']:.0%} give {row['rival']}."
        )
        query = {name: row[name] for name in ("document", "markable")}
        return Stop("A contested item", story, "ambiguity", query)
    return None
