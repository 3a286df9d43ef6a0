"""The evidence that every kind of label gives on its annotators, and the flags that follow."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cmpa_core.analysis.spam.rules import Strictness, odds_needed
from cmpa_core.model.arrays import Flags, Floats

Names = NDArray[np.str_]

KIND_NAMES = {
    "constant": "Mostly one answer",
    "random": "Random",
    "contrary": "Contrary",
    "leans": "Leans to one side",
    "nearest": "Nearest antecedent",
    "agrees_always": "Always agrees",
    "rejects_always": "Always disagrees",
    "ticks_everything": "Ticks everything",
    "ticks_nothing": "Ticks nothing",
    "same_option": "Always the same option",
    "went_bad": "Went bad",
    "some_questions": "Clicks through some questions",
    "weak": "Weak",
    "school_or_ring": "School or ring",
}
LONGEST_ODDS = 1e9


class Suspicion(NamedTuple):
    """One way to be a spammer, such as ignoring the items. Arrays have an entry an annotator.

    Attributes:
        log_odds: Of that against honest work; minus infinity where it is ruled out.
        kind: What a spammer flagged for it is called: a key of `KIND_NAMES`.
        watch: Whether odds that are above even, but too low for a flag, are worth watching.
        inconclusive: Whose answers have an innocent explanation that the data cannot rule out.
            They are never flagged as a spammer for this.
    """

    log_odds: Floats
    kind: Names | str
    watch: bool = False
    inconclusive: Flags | bool = False


class Flagged(NamedTuple):
    """Each annotator's `flag` and its `kind`, and who was `convicted` on each suspicion."""

    flag: Names
    kind: Names
    convicted: Mapping[str, Flags]


@dataclass(frozen=True, eq=False)
class Evidence:
    """What the answers show of each annotator, before any strictness is applied.

    Attributes:
        suspicions: By name. Of several that flag someone, the first gives the kind.
        informedness: How much their answers tell, from -1 through 0 for nothing to 1.
        telling: Whether their record is enough to call them OK.
        weak: Whether their work is poor enough to watch, though it may be honest.
        reasons: Given the flags, a phrase for each annotator that can follow their name.
        weak_kind: What someone to watch is called.
    """

    suspicions: Mapping[str, Suspicion]
    informedness: Floats
    telling: Flags
    weak: Flags
    reasons: Callable[[Flagged], list[str]]
    weak_kind: Names | str = "weak"


def flag_table(evidence: Evidence, strictness: Strictness) -> pd.DataFrame:
    """One row an annotator, with their `informedness`, `flag`, `reason`, `kind` and `odds`."""
    needed, weak = np.log(odds_needed(strictness)), evidence.weak
    strongest = np.full(len(weak), -np.inf)
    convicted, kinds = {}, []
    for name, (log_odds, kind, watch, inconclusive) in evidence.suspicions.items():
        capped = np.where(inconclusive, np.minimum(log_odds, needed), log_odds)
        convicted[name] = capped > needed
        kinds.append(kind)
        weak = weak | ((capped > 0) & watch)
        strongest = np.maximum(strongest, capped)
    cases = [strongest > needed, weak, ~evidence.telling]
    flagged = Flagged(
        np.select(cases, ["spammer", "watch", "too_little_data"], "ok"),
        np.select([*convicted.values(), weak], [*kinds, evidence.weak_kind], ""),
        convicted,
    )
    return pd.DataFrame(
        {
            "informedness": evidence.informedness,
            "flag": flagged.flag,
            "reason": evidence.reasons(flagged),
            "kind": flagged.kind,
            "odds": np.exp(np.minimum(strongest, np.log(LONGEST_ODDS))),
        }
    )


def odds_in_words(odds: float) -> str:
    score = "over a million" if odds > 1e6 else f"about {float(f'{odds:.2g}'):,g}"
    return (
        f"Their answers are {score} times likelier to come from a spammer than from an honest "
        "annotator, even with the benefit of the doubt."
    )
