"""Each rater's flag, and the sentence that describes them."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cmpa_core.analysis.fitted import Fitted
from cmpa_core.analysis.spam import rules
from cmpa_core.analysis.spam.rules import Strictness, odds_needed
from cmpa_core.analysis.spam.speed import speed_of
from cmpa_core.analysis.wording import counted
from cmpa_core.core.memo import once
from cmpa_core.kinds.ratings.fit import ratings_of
from cmpa_core.kinds.ratings.labels import scale_of
from cmpa_core.kinds.ratings.model.screening import FEWEST_RATINGS, LEAST_EXPECTED

NOTICEABLE_OFFSET = 0.05
"""Of the scale. A smaller offset is described as none."""
_FEWEST_TO_CORRELATE = 5
_LONGEST_ODDS = 1e9


def flag_table(fitted: Fitted, strictness: Strictness) -> pd.DataFrame:
    """The columns of `spam.flag_table`. Informedness is the correlation with the others."""
    found = ratings_of(fitted).screening
    spammer = found.log_odds > np.log(odds_needed(strictness))
    assessed = found.expected >= LEAST_EXPECTED
    # With no third person as a witness, never varying is still worth a look.
    stuck = (_favourites(fitted)["share"].to_numpy() == 1) & (found.correlation == 0)
    stuck &= ~assessed & (found.compared >= rules.FULL_RECORD)
    watch = found.tells_nothing | found.weak | stuck
    follows = np.nan_to_num(found.correlation) > rules.CLEARLY * found.error
    kind = np.select([spammer, watch], [spammer_kinds(fitted), "weak"], "")
    unproven = (found.compared < FEWEST_RATINGS) | ~(assessed | follows)
    flag = np.select([spammer, watch, unproven], ["spammer", "watch", "too_little_data"], "ok")
    return pd.DataFrame(
        {
            "informedness": np.where(
                found.compared >= _FEWEST_TO_CORRELATE, found.correlation, np.nan
            ),
            "flag": flag,
            "reason": _reasons(fitted, flag, kind),
            "kind": kind,
            "odds": np.exp(np.minimum(found.log_odds, np.log(_LONGEST_ODDS))),
            "fast": speed_of(fitted).fast,
        }
    )


def spammer_kinds(fitted: Fitted) -> NDArray[np.str_]:
    """The kind of spammer that each rater would be, if flagged."""
    found = ratings_of(fitted).screening
    contrary = np.arctanh(found.correlation.clip(-0.999, 0.999)) < -rules.CLEARLY * found.error
    habitual = _favourites(fitted)["share"].to_numpy() > rules.HABIT
    return np.select([contrary, habitual], ["contrary", "constant"], "random")


@once
def _favourites(fitted: Fitted) -> pd.DataFrame:
    """Each rater's commonest `label`, and its `share` of their ratings."""
    decisions, labels = fitted.encoding.decisions, fitted.encoding.labels
    votes = decisions.votes
    key = (
        votes.annotator.astype(np.int64) * len(labels) + decisions.candidates.label[votes.candidate]
    )
    cells, uses = np.unique(key, return_counts=True)
    rater, label = np.divmod(cells, len(labels))
    order = np.lexsort((-uses, rater))
    first = order[np.diff(rater[order], prepend=-1) > 0]
    share = uses[first] / np.bincount(votes.annotator)
    return pd.DataFrame({"label": labels.take(label[first]), "share": share})


def _reasons(fitted: Fitted, flags: NDArray[np.str_], kinds: NDArray[np.str_]) -> list[str]:
    fit, scale, speed = ratings_of(fitted), scale_of(fitted.corpus.kind), speed_of(fitted)
    found, habits = fit.screening, fit.habits
    favourite, share = (column.tolist() for _, column in _favourites(fitted).items())

    def manner(j: int) -> str:
        offset, lean = habits.offset[j], "rates about as high as most"
        if abs(offset) >= max(NOTICEABLE_OFFSET, habits.offset_error[j]):
            side = "higher" if offset > 0 else "lower"
            lean = f"rates about {scale.written(abs(offset) * scale.span)} {side} than most"
        return f"{lean}, with a noise of {scale.written(habits.noise[j] * scale.span)}"

    def reason(j: int) -> str:
        compared = int(found.compared[j])
        items = counted(compared, "item")
        if not compared:
            return "rated no item that someone else rated"
        if compared < FEWEST_RATINGS:
            return f"gave only {compared} of the {FEWEST_RATINGS} ratings needed to tell"
        if flags[j] == "too_little_data":
            return f"{manner(j)}; there is too little agreement on their {items} to check them by"
        follows = f"correlates {found.correlation[j]:z.2f} with the others on {items}"
        if not kinds[j]:
            return f"{manner(j)}, and {follows}"
        said = f"{follows}, where {found.expected[j]:.2f} or more is to be expected"
        if kinds[j] == "contrary":
            said = f"rates high where the others rate low, and {follows}"
        elif share[j] > rules.HABIT:
            said = f"gave {favourite[j]} on {share[j]:.0%} of their ratings, and {follows}"
        elif found.wild[j]:
            said += ", and lies far from them"
        if speed.fast[j]:
            said += (
                f"; took {speed.seconds[j]:.3g} s a rating, where {speed.typical:.3g} s is usual"
            )
        return said + ("" if fit.trusted[j] else "; their ratings are left out of the values")

    return [reason(j) for j in range(len(flags))]
