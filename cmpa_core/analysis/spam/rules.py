"""Every threshold behind a flag, with its reason.

`tests/analysis/spam/test_rules.py` disables each in turn, and shows who would then be misjudged.
"""

from typing import Literal

import numpy as np

from cmpa_core.core.errors import InputError
from cmpa_core.model.arrays import Floats

# How much evidence is needed

FEWEST_ANSWERS = 10
"""Below this, a run of bad luck cannot be told from no effort."""
FULL_RECORD = 50
"""There are many short records, and some look bad by luck alone. With n answers, fewer than this,
the evidence is divided by (FULL_RECORD / n)²."""
FULL_CROWD = 20
"""In a small team the fit rests on few people, so it is surer of the labels than it should be.
With n annotators, fewer than this, the evidence is divided by (FULL_CROWD / n)²."""
FEWEST_RARE = 2
"""An annotator must have seen this many items outside their main class before always answering that
class counts against them. A single one may be the crowd's mistake."""
FEWEST_MISSED = 1
"""An annotator must have missed this many rare items before giving the rare class too often counts
as random. Someone who finds them all may only be quick to report them."""
CROWD_ERROR = 0.2
"""The largest share of a single-class batch that the crowd is assumed to mislabel. It is also
capped at twice this share of the corpus's other classes, so that spam still shows on a task with
one dominant class."""
CLEARLY = 2.5
"""Standard errors from chance for one planned comparison: whether a crowd agrees at all, whether
low informedness is any at all, whether someone is behind a weak crowd, and whether a spammer is
contrary."""
BEYOND_LUCK = 3.5
"""Standard errors that luck gives to fewer than one annotator in a thousand."""

# What makes a spammer

HONEST_SKILL = 0.5
"""An honest annotator knows at least this share of the answers. With a lower value, guessing would
look honest."""
SHOWN_SKILL = 2.0
"""An annotator is not a spammer if some skill fits their answers this much better than none (in
log-likelihood: two standard errors), however poor their work."""
LOPSIDED = 4
"""An annotator who always gives one class is not flagged if that class has this many times its
usual odds on their markables. Their batch was probably sorted, and the rest of it may be of that
class too, mislabelled by the crowd."""
WEAK_CROWD = 0.2
"""Where colleagues have less informedness than this, someone who is mostly right is a spammer only
if clearly worse than them. If nearly all items have one class, honest mistakes look like rare
items, which everyone else then seems to miss."""
LEANING = 0.1
"""Where colleagues mostly give one answer and agree little on the rest, giving it still more often
is only a leaning, unless other answers come under this share as often as from colleagues."""
NOTICEABLE = 0.05
"""Giving an answer more often than colleagues by less than this share of the items is no habit."""
GOOD_NAME = 1000
"""If someone's annotations are good, the evidence against their validations is divided by this."""
IN_STEP = 0.5
"""A member of an outvoted school of thought is judged against that school. Whoever follows it at
least this share as closely as its typical member is neither a spammer nor weak."""

# What makes someone worth watching

USEFUL = 0.4
"""Work with at least this informedness is never called weak."""
BEHIND = 0.6
"""Weak work is under this share of colleagues' informedness on the same items, by half a
standard error. Noisy colleagues lower everyone's figure alike. On two classes, 75% right beside
90% is a share of 0.62."""

# What a flag is called

HABIT = 0.75
"""An annotator's commonest answer is a habit if it makes up more than this share of their
answers."""
ALWAYS = 0.9
"""The same for validations, where even honest annotators mostly give one answer."""
FAST = 0.4
"""A flag's reason mentions speed if the annotator takes under this share of the typical time."""

# Pairs who make the same mistakes

FEWEST_ALIKE = 5
"""Fewer shared mistakes happen by chance, and are too few to read a pattern from."""
LEAST_OVERLAP = 0.7
"""The share of each one's mistakes that a pair has in common: a copier has few of their own."""
COPIED = 0.8
"""The share of answers that a copier is assumed to copy. It is under 1, so that changing a few
answers does not hide them."""
PAIR_ODDS = 100
"""The evidence of copying that is needed for each pair compared, since many pairs are."""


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
    doubt: Floats = 2 * np.log(FULL_RECORD / np.clip(count, 1, FULL_RECORD))
    return doubt


def explain_strictness(strictness: Strictness) -> str:
    odds = odds_needed(strictness)
    return (
        f"{_PURPOSES[strictness]} Someone is flagged if their answers are over {odds:,} times "
        "likelier to come from a spammer than from an honest annotator."
    )
