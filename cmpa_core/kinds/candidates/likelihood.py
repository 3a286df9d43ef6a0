"""How much likelier a run of answers is from a spammer than from an honest annotator.

An annotator knows the answer with probability `skill` and otherwise guesses, as in MACE (Hovy et
al. 2013). A guess is their favourite answer with probability `habit`, and else any other, as
often as the crowd gives it. So an answer that the others make right with probability r has

    P(answer) = skill · r + (1 − skill) · habit                 if it is the favourite,
    P(answer) = skill · r + (1 − skill) · (1 − habit) · q       if not; q is its share of the rest.

Both depend on the answer only through r / q. Answers are counted into bins of that ratio, and the
likelihood of everyone's answers on a grid of skill and habit is one matrix product.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import betainc

from cmpa_core.analysis.spam import rules
from cmpa_core.model.arrays import Flags, Floats, Ints, group_sum

_SKILLS = np.arange(20) / 20
_HABITS = np.array([0.01, *np.arange(1, 20) / 20, 0.99])
_HABIT_EDGES = np.array([0, *(_HABITS[1:] + _HABITS[:-1]) / 2, 1])
_BINS_PER_NAT, _REACH = 4, 24
_RATIOS = np.exp(np.arange(-_REACH, _REACH + 1) / _BINS_PER_NAT)
_CELLS = 2 * len(_RATIOS)
_LOG_CHANCES = np.log(
    [
        np.multiply.outer(_RATIOS, _SKILLS)[:, :, None] + np.outer(1 - _SKILLS, guess)
        for guess in (1 - _HABITS, _HABITS)
    ]
).reshape(_CELLS, -1)

_SPAMMERS_SKILL = np.where(_SKILLS <= 0.05, 0.5, 0)
_ANY_SKILL = np.full(len(_SKILLS), 1 / len(_SKILLS))
_NEXT_TO_NO_SKILL = _SKILLS <= 0.1
_ANY_HABIT = np.diff(_HABIT_EDGES)


def cells_of(right: Floats, favourite: Flags, share_of_rest: Floats | float) -> Ints:
    """The bin of each answer."""
    lift = np.where(favourite, right, right / share_of_rest).astype(np.float32)
    steps = np.log(np.clip(lift, _RATIOS[0], _RATIOS[-1], out=lift)) * _BINS_PER_NAT
    cells: Ints = (steps + (_REACH + 0.5)).astype(np.int32) + favourite * np.int32(len(_RATIOS))
    return cells


def count_cells(run: Ints, cells: Ints, weight: Floats, wanted: Flags) -> Floats:
    """Counts of answers, runs × bins.

    Only `wanted` runs are counted, since most annotators in a large crowd gave too few answers to
    test.
    """
    rows = int(wanted.sum())
    start = np.where(wanted, np.cumsum(wanted) - 1, rows) * _CELLS
    return group_sum(start[run] + cells, weight, (rows + 1) * _CELLS).reshape(-1, _CELLS)[:rows]


@dataclass(frozen=True, eq=False)
class Likelihood:
    """One row a run of answers.

    Attributes:
        counts: From `count_cells`.
        usual: The crowd's share of the run's favourite answer.
        choices: How many kinds of answer there are.
    """

    counts: Floats
    usual: Floats
    choices: int

    @cached_property
    def _surface(self) -> tuple[Floats, Floats]:
        """The likelihood on the grid (runs × skills × habits) relative to each run's maximum, and
        the log of that maximum."""
        logs = self.counts @ _LOG_CHANCES
        peak = logs.max(axis=1)
        heights = np.exp(np.maximum(logs - peak[:, None], -600))
        return heights.reshape(len(logs), len(_SKILLS), len(_HABITS)), peak

    def _marginal(self, skills: Floats, habits: Floats) -> Floats:
        heights, peak = self._surface
        marginal: Floats = np.log(((skills @ heights) * habits).sum(axis=1)) + peak
        return marginal

    @cached_property
    def _honest_habits(self) -> Floats:
        """The prior on an honest annotator's habit: their guesses resemble the crowd's answers."""
        usual, which = np.unique(self.usual, return_inverse=True)
        habits: Floats = _around(usual, 6)[which]
        return habits

    @property
    def spammer(self) -> Floats:
        """Log-likelihood with no skill: one answer always, all answers alike, or any mix."""
        even = _around(np.array([max(1 / max(self.choices, 2), 0.3)]), 30)[0]
        return self._marginal(
            _SPAMMERS_SKILL, 0.4 * (_HABITS[-1] == _HABITS) + 0.4 * even + 0.2 * _ANY_HABIT
        )

    @property
    def honest(self) -> Floats:
        """Log-likelihood for an honest annotator, who knows at least half of the answers and
        usually more."""
        skills = np.maximum(_SKILLS - rules.HONEST_SKILL + _SKILLS[1], 0)
        return self._marginal(skills / skills.sum(), self._honest_habits)

    @property
    def anyone(self) -> Floats:
        """Log-likelihood with any skill and habit, so long as they stay the same."""
        return self._marginal(_ANY_SKILL, _ANY_HABIT)

    @property
    def shown_skill(self) -> Floats:
        """How much better, in log-likelihood, the best skill fits than one of 0.1 or less."""
        shown: Floats = -np.log(self._surface[0][:, _NEXT_TO_NO_SKILL].max(axis=(1, 2)))
        return shown


def _around(means: Floats, concentration: float) -> Floats:
    """Beta distributions with these means, on the grid of habits; means × habits."""
    means = np.clip(means, 0.02, 0.98)[:, None]
    return np.diff(betainc(concentration * means, concentration * (1 - means), _HABIT_EDGES))
