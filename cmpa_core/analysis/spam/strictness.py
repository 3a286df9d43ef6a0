"""How much evidence a flag needs."""

from typing import Literal

import numpy as np

from cmpa_core.analysis.spam import rules
from cmpa_core.core.errors import InputError
from cmpa_core.model.arrays import Floats

Strictness = Literal["lenient", "normal", "strict"]
DEFAULT_STRICTNESS: Strictness = "normal"
ODDS_NEEDED: dict[Strictness, int] = {"lenient": 1000, "normal": 5, "strict": 1}
_PURPOSES: dict[Strictness, str] = {
    "lenient": "Flags only blatant cases, for when a flag costs someone their pay.",
    "normal": "Flags most spammers and hardly any honest annotators.",
    "strict": "Flags sooner and catches more honest annotators, for when you check every flag.",
}


def odds_needed(strictness: Strictness) -> int:
    if strictness not in ODDS_NEEDED:
        raise InputError(
            f"{strictness!r} is not a choice for strictness.",
            f"Choose one of: {', '.join(ODDS_NEEDED)}.",
        )
    return ODDS_NEEDED[strictness]


def benefit_of_doubt(count: Floats) -> Floats:
    """The log of the factor by which a short record's odds are divided.

    There are many short records, and some will look bad by luck alone. So 10 answers need 25 times
    the evidence.
    """
    doubt: Floats = 2 * np.log(rules.FULL_RECORD / np.clip(count, 1, rules.FULL_RECORD))
    return doubt


def explain_strictness(strictness: Strictness) -> str:
    odds = odds_needed(strictness)
    return (
        f"{_PURPOSES[strictness]} A flag needs an evidence score over {odds:,}. The score grows "
        "the more someone's answers look like guessing. It is lowered where there is "
        "little to go by."
    )
