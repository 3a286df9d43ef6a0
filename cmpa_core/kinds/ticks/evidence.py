"""The evidence on people who tick options, before any threshold of strictness is applied.

With the chance s, their skill, someone ticks as a typical careful annotator would on that item.
Otherwise they tick each option at their own usual rate, whatever the item. A spammer has s = 0, and
an honest annotator at least `rules.HONEST_SKILL`.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp

from cmpa_core.analysis.fitted import Fitted
from cmpa_core.analysis.spam import rules
from cmpa_core.analysis.spam.rules import benefit_of_doubt
from cmpa_core.core.memo import once
from cmpa_core.kinds.candidates.decline import answer_times, decline_of
from cmpa_core.kinds.candidates.leave_one_out import Checked, answers_of
from cmpa_core.kinds.ticks.checking import held_out_ticks, sum_rows
from cmpa_core.kinds.ticks.options import care_of
from cmpa_core.model.arrays import Flags, Floats, Ints, group_sum, ratio

_SKILLS = np.array([0, 0.05, 0.15, 0.3, 0.5, 0.65, 0.8, 0.95])
_NEARLY = 1e-6


@dataclass(frozen=True, eq=False)
class TickRecord:
    """Each array has a row for each annotator, or for each part of an annotator's work.

    Attributes:
        count: Their answers on items that somebody else judged too.
        rates: How often they tick each option; `truth` is how often the others make it true.
        agreement: Their ticks per answer that the others bear out.
        chance: The same if their answers were shuffled among their items; `error` is its standard
            deviation.
        room: How far above chance a flawless annotator would be.
        narrow: Whether nearly all their items have the same set, so that a habit proves nothing.
        likelihood: The log-likelihood of their answers at each of `_SKILLS`.
    """

    judgments: Checked
    count: Floats
    rates: Floats
    truth: Floats
    agreement: Floats
    chance: Floats
    error: Floats
    room: Floats
    narrow: Flags
    likelihood: Floats

    @property
    def informedness(self) -> Floats:
        """Sensitivity + specificity − 1, averaged over the options by how much they vary."""
        return np.clip(ratio(self.agreement - self.chance, self.room - _NEARLY), -1, 1)

    @property
    def telling(self) -> Flags:
        return (self.count >= rules.FEWEST_ANSWERS) & ~self.narrow

    @property
    def beats_chance(self) -> Flags:
        return np.asarray(self.agreement > self.chance + rules.BEYOND_LUCK * self.error + _NEARLY)

    @property
    def honest(self) -> Floats:
        """The log-likelihood of an honest annotator."""
        able = self.likelihood[:, _SKILLS >= rules.HONEST_SKILL]
        return np.asarray(logsumexp(able, axis=1) - np.log(able.shape[1]))

    @property
    def log_odds(self) -> Floats:
        """Of spammer against honest annotator; minus infinity for anyone who shows some skill."""
        spammer = self.likelihood[:, 0]
        shown = self.likelihood.max(axis=1) - spammer > rules.SHOWN_SKILL
        shown |= self.beats_chance & (self.informedness > rules.USEFUL / 2)
        odds = spammer - self.honest - benefit_of_doubt(self.count)
        return np.where(self.telling & ~shown, odds, -np.inf)


@once
def tick_record(fitted: Fitted) -> TickRecord:
    answers = answers_of(fitted)
    return _record(fitted, answers.annotator, answers.weight, answers.n_annotators)


def decline_log_odds(fitted: Fitted) -> Floats:
    """(J,) the log-odds of a turn from honest to spammer, at each one's steepest fall."""
    answers, time = answers_of(fitted), answer_times(fitted)
    people, dated = answers.n_annotators, ~np.isnat(time)
    if not dated.any():
        return np.full(people, -np.inf)
    weight = answers.weight * dated
    late = time >= decline_of(fitted).since[answers.annotator]
    halves = _record(fitted, answers.annotator * 2 + late, weight, 2 * people)
    whole = (
        tick_record(fitted) if dated.all() else _record(fitted, answers.annotator, weight, people)
    )
    turn = halves.honest[::2] + halves.likelihood[1::2, 0] - whole.likelihood.max(axis=1)
    odds = np.minimum(turn - np.log(np.maximum(whole.count, 1)), halves.log_odds[1::2])
    return np.where(halves.beats_chance[::2] & halves.telling[::2], odds, -np.inf)


def _record(fitted: Fitted, owner: Ints, weight: Floats, groups: int) -> TickRecord:
    _, ticked, belief = held_out_ticks(fitted)
    count = group_sum(owner, weight, groups).round()
    each = np.maximum(count, 1)
    rates, truth = (sum_rows(owner, x, weight, groups) / each[:, None] for x in (ticked, belief))
    borne_out = group_sum(owner, weight * (belief * ticked).sum(axis=1), groups)
    spread = truth * (1 - truth)
    # Options that go together make the shuffled sum vary more than this; the bar allows for it.
    variance = (rates * (1 - rates) * spread).sum(axis=1).clip(0) / each

    as_usual = np.where((truth > 0.5)[owner], belief, 1 - belief).prod(axis=1)
    rare = count - group_sum(owner, weight * as_usual, groups)
    # Their rates without the answer at hand, or a habit would seem to predict it.
    own = (rates * count[:, None] + 0.5)[owner] - ticked * weight[:, None]
    by_habit = _log_chance(ticked, own / np.maximum(count[owner] - weight + 1, 1)[:, None])
    by_reading = _typical_log_chance(fitted)
    with np.errstate(divide="ignore"):
        mixed = (np.logaddexp(np.log(s) + by_reading, np.log1p(-s) + by_habit) for s in _SKILLS)
        likelihood = np.column_stack([group_sum(owner, weight * x, groups) for x in mixed])
    return TickRecord(
        judgments=answers_of(fitted),
        count=count,
        rates=rates,
        truth=truth,
        agreement=borne_out / each,
        chance=(rates * truth).sum(axis=1),
        error=np.sqrt(variance),
        room=spread.sum(axis=1),
        narrow=(rare < rules.FEWEST_RARE) | (rare < rules.CROWD_ERROR * _varied(fitted) * count),
        likelihood=likelihood,
    )


@once
def _varied(fitted: Fitted) -> float:
    """The share of all answers whose item has another set than the usual one."""
    belief = held_out_ticks(fitted).belief
    return float(1 - np.where(belief.mean(axis=0) > 0.5, belief, 1 - belief).prod(axis=1).mean())


@once
def _typical_log_chance(fitted: Fitted) -> Floats:
    """For each answer, its log-probability from a typical careful annotator."""
    answers, (_, ticked, belief) = answers_of(fitted), held_out_ticks(fitted)
    weight = answers.weight * care_of(fitted)[answers.annotator]
    hits, true = weight @ (belief * ticked), weight @ belief
    if_true = (hits + 1) / (true + 2)
    if_false = (weight @ ticked - hits + 0.5) / (weight.sum() - true + 2)
    return _log_chance(ticked, if_false + belief * (if_true - if_false))


def _log_chance(ticked: Flags, rate: Floats) -> Floats:
    return np.asarray(np.log(np.where(ticked, rate, 1 - rate).clip(_NEARLY)).sum(axis=1))
