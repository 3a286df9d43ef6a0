"""The evidence on each rater, the sentence that describes them, and the kinds of rater."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import ndtr, softmax

from cmpa_core.analysis.estimate import Estimate
from cmpa_core.analysis.membership import EVERYONE, FIRM_SUPPORT, Membership
from cmpa_core.analysis.spam import rules
from cmpa_core.analysis.spam.flags import Evidence, Flagged, Names, Suspicion
from cmpa_core.analysis.spam.speed import speed_of
from cmpa_core.analysis.wording import counted
from cmpa_core.core.findings import Finding
from cmpa_core.kinds.preferences.model.bradley_terry import Raters
from cmpa_core.kinds.preferences.model.screening import Screening, side_excess
from cmpa_core.model.arrays import Flags, Floats

FEWEST_RATERS = 3
"""Where two differ, nothing shows which is wrong."""
_LEANING = 3.0  # standard errors, which luck gives to three raters in a thousand
_MARKED = 0.6  # of the sides chosen; a busy rater's smaller lean is real, but slight
_COMMUNITIES = {
    "": "Careful raters",
    "leans": "Leaning raters",
    "constant": "Raters who tie",
    "random": "Random raters",
    "contrary": "Contrary raters",
}


def evidence_on(estimate: Estimate, found: Screening) -> Evidence:
    """Informedness is the correlation of someone's verdicts with what the others would say."""
    count, (ignores, contrary) = found.given.sum(axis=1), _log_odds(found)
    follows = found.correlation * np.sqrt(count) > rules.CLEARLY
    enough = (count >= rules.FEWEST_ANSWERS) & (len(count) >= FEWEST_RATERS)
    kinds = _habits(found)
    return Evidence(
        suspicions={
            "contrary": Suspicion(contrary, "contrary", watch=True),
            "ignores": Suspicion(ignores, kinds, watch=True),
        },
        informedness=np.where(enough, found.correlation, np.nan),
        telling=enough & follows,
        weak=_leans(found),
        reasons=partial(_reasons, estimate, found),
        weak_kind=np.where(_leans(found) | (kinds == "leans"), "leans", "weak"),
    )


def _log_odds(found: Screening) -> tuple[Floats, Floats]:
    """Of ignoring the things and of being contrary, with the benefit of the doubt."""
    count = found.given.sum(axis=1)
    judged = (count >= rules.FEWEST_ANSWERS) & (len(count) >= FEWEST_RATERS)
    doubt = np.where(judged, rules.benefit_of_doubt(count), np.inf)
    skilled = found.correlation * np.sqrt(count) > rules.BEYOND_LUCK
    return np.where(skilled, -np.inf, found.ignores - doubt), found.contrary - doubt


def _leans(found: Screening) -> Flags:
    left, _, right = found.given.T
    marked = np.maximum(left, right) > _MARKED * (left + right)
    return np.asarray((abs(found.leaning) > _LEANING) & marked & (len(left) >= FEWEST_RATERS))


def _habits(found: Screening) -> Names:
    """What each rater would be called, if they ignored the things."""
    left, tie, right = found.given.T
    one_side = (abs(side_excess(found.given)) > rules.CLEARLY) & (
        np.maximum(left, right) > _MARKED * (left + right)
    )
    return np.select(
        [tie > rules.HABIT * (left + tie + right), one_side], ["constant", "leans"], "random"
    )


def _reasons(estimate: Estimate, found: Screening, flagged: Flagged) -> list[str]:
    speed = speed_of(estimate)

    def reason(j: int) -> str:
        left, tie, right = (int(each) for each in found.given[j])
        count, kind = left + tie + right, flagged.kind[j]
        if count < rules.FEWEST_ANSWERS and not kind:
            return f"gave only {count} of the {rules.FEWEST_ANSWERS} answers needed to tell"
        if len(found.given) < FEWEST_RATERS:
            return "has too few colleagues to be checked by"
        said = f"correlates {found.correlation[j]:z.2f} with the others on {counted(count, 'pair')}"
        if kind == "leans":
            side, chosen = ("left", left) if left > right else ("right", right)
            said = (
                f"leans to the {side}, choosing it {chosen:,} of the {left + right:,} times "
                f"that they took a side, and {said}"
            )
        elif kind == "constant":
            said = f"called {tie / count:.0%} of their pairs a tie, and {said}"
        elif kind == "contrary":
            said = f"prefers what the others reject, and {said}"
        elif kind:
            said += ", which guessing explains better than care"
        elif flagged.flag[j] == "too_little_data":
            said += ", which is too little to tell care from luck"
        return said + (speed.remark(j, "a pair") if kind else "")

    return [reason(j) for j in range(len(found.given))]


def check_raters(found: Screening) -> Iterator[Finding]:
    """A warning if the raters are too few to check each other."""
    if len(found.given) < FEWEST_RATERS:
        yield Finding(
            "few_raters",
            "With fewer than three raters, the answers cannot show who is careless, so nobody is "
            "flagged.",
            "warning",
            "Have three people compare some of the same things, and say who gave each answer.",
        )


def membership_of(found: Screening, raters: Raters, classes: int) -> Membership:
    """The kinds of rater that have members, and each rater's chance of being of each."""
    honest, ignores, contrary = softmax([np.zeros(len(found.given)), *_log_odds(found)], axis=0)
    sure = ndtr(abs(found.leaning) - _LEANING)
    leans = np.where(_leans(found), sure, np.minimum(sure, 1 - sure))
    kinds = {name: ignores * (_habits(found) == name) for name in _COMMUNITIES}
    kinds |= {
        "": honest * (1 - leans),
        "leans": kinds["leans"] + honest * leans,
        "contrary": contrary,
    }
    chances = np.column_stack([*kinds.values()])
    occupied, home = np.unique(chances.argmax(axis=1), return_inverse=True)
    terms = {"reliability": raters.reliability, "lean": raters.lean, "quality": found.correlation}
    means, names = pd.DataFrame(terms).groupby(home).mean(), [*_COMMUNITIES.values()]
    return Membership(
        names=[names[kind] for kind in occupied] if len(occupied) > 1 else [EVERYONE],
        probability=chances[:, occupied] / chances[:, occupied].sum(axis=1, keepdims=True),
        home=home,
        quality=means["quality"].to_numpy(),
        support=np.full(len(occupied), FIRM_SUPPORT),  # so that only clear members make one firm
        columns={name: means[name].to_numpy().repeat(classes) for name in ("reliability", "lean")},
    )
