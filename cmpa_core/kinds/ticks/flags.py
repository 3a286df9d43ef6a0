"""Flags for people who tick options, with the kind of spammer and the reason."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cmpa_core.analysis.fitted import Fitted
from cmpa_core.analysis.spam import rules
from cmpa_core.analysis.spam.colleagues import colleagues_informedness, crowd_agrees, sole_partner
from cmpa_core.analysis.spam.reasons import decline_in_words
from cmpa_core.analysis.spam.rules import Strictness, odds_needed
from cmpa_core.analysis.spam.speed import speed_of
from cmpa_core.kinds.ticks.evidence import TickRecord, decline_log_odds, tick_record
from cmpa_core.model.arrays import ratio

_LONGEST_ODDS = 1e9


def tick_flag_table(fitted: Fitted, strictness: Strictness) -> pd.DataFrame:
    """The columns of `flag_table`, by the same rules where they apply."""
    record, paired = tick_record(fitted), sole_partner(fitted) >= 0
    witnessed = ~paired & crowd_agrees(record)
    suspicions = np.array([decline_log_odds(fitted), record.log_odds])
    suspicions -= 2 * np.log(max(rules.FULL_CROWD / len(paired), 1))
    suspicions[:, ~witnessed] = -np.inf
    went_bad, ignores = suspicions > np.log(odds_needed(strictness))
    usual = colleagues_informedness(fitted, record, record.telling & (suspicions.max(axis=0) <= 0))
    bar = np.where(np.isnan(usual), rules.USEFUL, rules.BEHIND * usual)
    behind = record.informedness + ratio(record.error, record.room) / 2 < bar
    poor = ~(record.informedness >= rules.USEFUL)
    weak = record.telling & witnessed & ((poor & behind) | (suspicions[1] > 0))
    as_chance = ~(record.agreement > record.chance + rules.CLEARLY * record.error)
    unproven = ~record.telling | paired | (poor & (~witnessed | as_chance))
    habit = _habits(record)
    kind = np.select([went_bad, ignores, weak], ["went_bad", habit, "weak"], "")
    flags = ["spammer", "watch", "too_little_data"]
    reasons = [_reason(fitted, record, j, kind[j], habit[j]) for j in range(len(kind))]
    alone = "; where two people disagree, the data cannot say which is wrong"
    return pd.DataFrame(
        {
            "informedness": record.informedness,
            "flag": np.select([went_bad | ignores, weak, unproven], flags, "ok"),
            "reason": [
                reason + alone * bool(two) for reason, two in zip(reasons, paired, strict=True)
            ],
            "kind": kind,
            "odds": np.exp(np.minimum(suspicions.max(axis=0), np.log(_LONGEST_ODDS))),
            "fast": speed_of(fitted).fast,
        }
    )


def _habits(record: TickRecord) -> NDArray[np.str_]:
    """The kind of spammer that each annotator would be, if flagged."""
    rates = record.rates
    habits = {
        "contrary": record.agreement < record.chance - rules.CLEARLY * record.error - 1e-6,
        "ticks_everything": rates.mean(axis=1) > rules.HABIT,
        "same_option": rates.max(axis=1) > rules.HABIT,
        "ticks_nothing": rates.sum(axis=1) < 1 - rules.HABIT,
    }
    return np.select(list(habits.values()), list(habits), "random")


def _reason(fitted: Fitted, record: TickRecord, j: int, kind: str, habit: str) -> str:
    count, rates, truth = record.count[j], record.rates[j], record.truth[j]
    items, speed = f"{count:,.0f} items", speed_of(fitted)
    if count == 0:
        return "gave no annotation on items that someone else judged"
    if count < rules.FEWEST_ANSWERS:
        return f"gave only {count:.0f} of the {rules.FEWEST_ANSWERS} answers needed to tell"
    if record.narrow[j]:
        return (
            f"judged {items} that nearly all have the same set, so their skill cannot be measured"
        )
    if kind == "went_bad":
        reason = decline_in_words(fitted, j)
    elif kind and habit == "same_option":
        option = int(rates.argmax())
        reason = (
            f"ticked “{fitted.encoding.classes[option]}” on {rates[option]:.0%} of {items}; "
            f"by the others' answers it applies to {truth[option]:.0%} of them"
        )
    elif not rates.any() or (kind and habit in ("ticks_everything", "ticks_nothing")):
        reason = (
            f"ticked {rates.sum():.1f} of the {len(rates)} options on average, over {items}; "
            f"by the others' answers {truth.sum():.1f} apply"
        )
    else:
        borne_out, by_luck = np.array([record.agreement[j], record.chance[j]]) / rates.sum()
        reason = (
            f"had {borne_out:.0%} of their ticks on {items} confirmed by the others; "
            f"chance alone would give {by_luck:.0%}"
        )
    if kind and speed.fast[j]:
        reason += f"; took {speed.seconds[j]:.3g} s an answer, where {speed.typical:.3g} s is usual"
    return reason
