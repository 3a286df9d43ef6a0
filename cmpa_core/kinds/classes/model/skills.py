"""How each annotator answers: a skill, and habits that are kept apart from it.

On an item of class t, annotator j gives the answer a with a probability proportional to

    exp(habit[j, a] + skill[j, t])     if a = t
    exp(habit[j, a]) × c[a] / (1 - c[t])    otherwise

where c is the crowd's distribution of wrong answers. This is Luce's (1963) choice model, and with
two classes it is the bias and sensitivity of signal detection theory. Someone who always gives one
answer has a strong habit and no skill, whatever the labels are, so a crowd of such people cannot
pull the labels their way. A model of accuracy alone would reward them for it.

The parameters share strength, so that a light annotator or a rare class resembles the rest:

    skill[j, t] ~ Normal(level[j] + ease[t], 0.5²)       ease[t] ~ Normal(0, 0.4²)
    level[j] ~ Student(4, centre, 1)                     centre ~ Normal(1, 1)
    habit[j, a] ~ Student(3, 0, 0.7)

Student's heavy tails leave room for spammers without loosening the hold on everyone else. Each
update is one Newton step towards the most probable values, given the expected counts.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit

from cmpa_core.model.arrays import Floats, Ints

# All are on the logit scale, where a step of 1 leads from 73% right to 88%.
_CENTRE = 1.0  # before any evidence, the typical annotator is taken to be right 73% of the time
_LEVEL_SPREAD, _LEVEL_TAILS = 1.0, 4  # most people are then between 50% and 88% right
_HABIT_SPREAD, _HABIT_TAILS = 0.7, 3  # a usual habit doubles or halves the odds of an answer
_CLASS_SPREAD = 0.5  # a person differs between classes by half as much as people differ
_EASE_SPREAD = 0.4  # kept tight, or a class that seems very hard would absorb all hard items
_LONGEST_STEP = 1.0  # Newton's method overshoots on flat likelihoods


class Counts(NamedTuple):
    """For each annotator and group, J × G: the answers `given`, the expected number of items that
    they `met`, and the expected number of `hits` among those."""

    given: Floats
    met: Floats
    hits: Floats


@dataclass(frozen=True)
class Skills:
    """The parameters above, for groups of classes.

    Attributes:
        skill, habit: J × G.
        level: (J,)
        ease: (G,)
        wrong: (G,) c, for one class of each group.
        sizes: (G,) how many classes each group has.
        freedom: The effective number of levels that were fitted to the answers.
    """

    skill: Floats
    habit: Floats
    level: Floats
    ease: Floats
    centre: float
    wrong: Floats
    sizes: Ints
    freedom: float = 0

    @classmethod
    def start(cls, given: Floats, sizes: Ints) -> Self:
        """Everyone typical and without habits, for J × G answers `given`."""
        level, wrong = np.full(len(given), _CENTRE), given.sum(axis=0) / sizes + 0.5
        skill, habit = np.full_like(given, _CENTRE), np.zeros_like(given)
        ease = np.zeros(len(sizes))
        return cls(skill, habit, level, ease, _CENTRE, wrong / (wrong @ sizes), sizes)

    @cached_property
    def _appeal(self) -> Floats:
        """J × G, the weight of one class as a wrong answer."""
        return self.wrong * np.exp(self.habit)

    @cached_property
    def _rivals(self) -> Floats:
        """J × G, the weight of all other classes together."""
        return np.maximum(self._others(self._appeal * self.sizes), 1e-12)

    @cached_property
    def sensitivity(self) -> Floats:
        """J × G, the chance of the right answer."""
        odds = self.skill + self.habit - np.log(self._rivals / (1 - self.wrong))
        return expit(odds.clip(-30, 30))

    @cached_property
    def _slip(self) -> Floats:
        """J × G; multiplied by a wrong answer's `_appeal`, it gives the chance of that answer on
        this class."""
        return (1 - self.sensitivity) / self._rivals

    @property
    def weights(self) -> tuple[Floats, Floats]:
        """Two J × G tables: what an answer adds to the score of its class, and of another."""
        return np.log(self.sensitivity / self._appeal), np.log(self._slip)

    def false_alarms(self, shares: Floats) -> Floats:
        """J × G, the chance of naming a class that is wrong, where groups have (G,) `shares`."""
        return self._appeal * self._others(shares * self._slip) / (1 - shares / self.sizes)

    def informedness(self, shares: Floats) -> Floats:
        """(J,) sensitivity less false alarms, averaged over groups with these (G,) `shares`."""
        return (self.sensitivity - self.false_alarms(shares)) @ shares

    def log_chance(self, shares: Floats) -> Floats:
        """J × G, the score of an answer whose item is unknown, on the scale of `weights`."""
        share = shares / self.sizes
        rate = share * self.sensitivity + (1 - share) * self.false_alarms(shares)
        return np.log(rate / self._appeal)

    def log_offset(self, given: Floats, voice: Floats) -> float:
        """The part of the log-likelihood of J × G answers `given` that `weights` leaves out, as it
        is the same whatever the labels. Each annotator counts by their (J,) `voice`."""
        return float(np.vdot(given * voice[:, None], np.log(self._appeal)))

    def updated(self, counts: Counts) -> Self:
        """One step on the habits, one on the skills, and one on the crowd's wrong answers."""
        return self._habit_step(counts)._skill_step(counts)._wrong_step(counts)

    def _habit_step(self, counts: Counts) -> Self:
        """Move each habit until the answer is expected as often as it was given.

        Habits compete, so that all of them moving at once would overshoot by up to a factor of
        two. The curvature is doubled for that.
        """
        right, appeal = counts.met * self.sensitivity, self._appeal * self.sizes
        expected = right + appeal * self._others(counts.met * self._slip)
        squares = right * self.sensitivity + appeal**2 * self._others(counts.met * self._slip**2)
        curvature = 2 * np.maximum(expected - squares, 0)
        hold = _student_precision(self.habit, _HABIT_SPREAD, _HABIT_TAILS)
        step = (counts.given - expected - hold * self.habit) / (curvature + hold)
        return replace(self, habit=_towards(self.habit, self.habit + step))

    def _skill_step(self, counts: Counts) -> Self:
        """One Newton step on the skills: treat each likelihood as Gaussian, and solve the hierarchy
        from the top down.

        A likelihood with `curvature` H and linear term `pull` passes both up to the level above,
        each multiplied by the share of the skill that its prior determines.
        """
        expected = counts.met * self.sensitivity
        curvature = expected * (1 - self.sensitivity)
        pull = counts.hits - expected + curvature * self.skill
        borrowed = 1 / (1 + curvature * _CLASS_SPREAD**2)
        told, told_pull = curvature * borrowed, pull * borrowed

        ones = np.ones(len(self.sizes))
        own, own_pull = told @ ones, told_pull @ ones - told @ self.ease
        hold = _student_precision(self.level - self.centre, _LEVEL_SPREAD, _LEVEL_TAILS)
        shared = hold / (own + hold)
        best_centre = (own_pull @ shared + _CENTRE) / (own @ shared + 1)
        centre = self.centre + np.clip(best_centre - self.centre, -_LONGEST_STEP, _LONGEST_STEP)
        level = _towards(self.level, (own_pull + hold * centre) / (own + hold))
        ease_pull = told_pull.sum(axis=0) - level @ told
        ease = _towards(self.ease, ease_pull / (told.sum(axis=0) + 1 / _EASE_SPREAD**2))
        best = borrowed * (level[:, None] + ease + pull * _CLASS_SPREAD**2)
        drift = ease.mean()  # move the mean ease of the classes into the annotators' levels
        return replace(
            self,
            skill=_towards(self.skill, best),
            level=level + drift,
            ease=ease - drift,
            centre=float(centre + drift),
            freedom=float(np.sum(1 - shared)),
        )

    def _wrong_step(self, counts: Counts) -> Self:
        """Update the crowd's distribution of wrong answers: how often each class was given wrongly,
        over how often it could have been, with add-one smoothing."""
        if self.sizes.sum() == 2:  # there is only one wrong answer to give
            return self
        mistaken = np.maximum(counts.given - counts.hits, 0).sum(axis=0) / self.sizes
        chances = np.exp(self.habit) * self._others((counts.met - counts.hits) / self._rivals)
        usual = counts.given.sum(axis=0) / self.sizes + 0.5
        classes = self.sizes.sum()
        wrong = (mistaken + classes * usual / (usual @ self.sizes)) / (chances.sum(0) + classes)
        return replace(self, wrong=wrong / (wrong @ self.sizes))

    def _others(self, totals: Floats) -> Floats:
        """J × G; from totals by group, the total over every class but one of this group."""
        others: Floats = (totals @ np.ones(len(self.sizes)))[:, None] - totals / self.sizes
        return others


def _student_precision(offset: Floats, spread: float, tails: int) -> Floats:
    """The precision of the Gaussian whose log-density has the same slope at `offset` as Student's
    t."""
    return (tails + 1) / (tails * spread**2 + offset**2)


def _towards(old: Floats, new: Floats) -> Floats:
    moved: Floats = old + (new - old).clip(-_LONGEST_STEP, _LONGEST_STEP)
    return moved
