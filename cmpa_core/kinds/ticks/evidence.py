"""The evidence on people who tick options, before any threshold of strictness is applied.

With the chance s, their skill, someone ticks as a typical careful annotator would on that item.
Otherwise they tick each option at their own usual rate, whatever the item. A spammer has s = 0, and
an honest annotator at least `rules.HONEST_SKILL`.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.special import logsumexp

from cmpa_core.analysis.estimate import Estimate
from cmpa_core.analysis.spam import rules
from cmpa_core.analysis.spam.flags import Evidence, Flagged, Names, Suspicion
from cmpa_core.analysis.spam.rules import benefit_of_doubt
from cmpa_core.analysis.spam.speed import speed_of
from cmpa_core.kinds.candidates.colleagues import (
    as_chance,
    as_witnessed,
    behind,
    colleagues_informedness,
    crowd_agrees,
    sole_partner,
)
from cmpa_core.kinds.candidates.decline import Decline, answer_times
from cmpa_core.kinds.candidates.leave_one_out import Checked
from cmpa_core.kinds.ticks.checking import HeldOut, sum_rows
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


@dataclass(frozen=True, eq=False)
class Ticking:
    """The checked answers of a fit, and (J,) how far each annotator counts as careful."""

    answers: Checked
    held_out: HeldOut
    care: Floats

    @cached_property
    def record(self) -> TickRecord:
        """Each annotator's whole record."""
        return self._record(self.answers.annotator, self.answers.weight, self.answers.n_annotators)

    def decline_log_odds(self, time: NDArray[np.datetime64], decline: Decline) -> Floats:
        """(J,) the log-odds of a turn from honest to spammer, at each one's steepest fall."""
        owner, people, dated = self.answers.annotator, self.answers.n_annotators, ~np.isnat(time)
        if not dated.any():
            return np.full(people, -np.inf)
        weight = self.answers.weight * dated
        halves = self._record(owner * 2 + (time >= decline.since[owner]), weight, 2 * people)
        whole = self.record if dated.all() else self._record(owner, weight, people)
        turn = halves.honest[::2] + halves.likelihood[1::2, 0] - whole.likelihood.max(axis=1)
        odds = np.minimum(turn - np.log(np.maximum(whole.count, 1)), halves.log_odds[1::2])
        return np.where(halves.beats_chance[::2] & halves.telling[::2], odds, -np.inf)

    def _record(self, owner: Ints, weight: Floats, groups: int) -> TickRecord:
        _, ticked, belief = self.held_out
        count = group_sum(owner, weight, groups).round()
        each = np.maximum(count, 1)
        rates, truth = (
            sum_rows(owner, x, weight, groups) / each[:, None] for x in (ticked, belief)
        )
        borne_out = group_sum(owner, weight * (belief * ticked).sum(axis=1), groups)
        spread = truth * (1 - truth)
        # Options that go together make the shuffled sum vary more than this; the bar allows for it.
        variance = (rates * (1 - rates) * spread).sum(axis=1).clip(0) / each

        as_usual = np.where((truth > 0.5)[owner], belief, 1 - belief).prod(axis=1)
        rare = count - group_sum(owner, weight * as_usual, groups)
        # Their rates without the answer at hand, or a habit would seem to predict it.
        own = (rates * count[:, None] + 0.5)[owner] - ticked * weight[:, None]
        by_habit = _log_chance(ticked, own / np.maximum(count[owner] - weight + 1, 1)[:, None])
        by_reading = self._typical_log_chance
        with np.errstate(divide="ignore"):
            mixed = (np.logaddexp(np.log(s) + by_reading, np.log1p(-s) + by_habit) for s in _SKILLS)
            likelihood = np.column_stack([group_sum(owner, weight * x, groups) for x in mixed])
        return TickRecord(
            judgments=self.answers,
            count=count,
            rates=rates,
            truth=truth,
            agreement=borne_out / each,
            chance=(rates * truth).sum(axis=1),
            error=np.sqrt(variance),
            room=spread.sum(axis=1),
            narrow=(rare < rules.FEWEST_RARE) | (rare < rules.CROWD_ERROR * self._varied * count),
            likelihood=likelihood,
        )

    @cached_property
    def _varied(self) -> float:
        """The share of all answers whose item has another set than the usual one."""
        belief = self.held_out.belief
        return float(
            1 - np.where(belief.mean(axis=0) > 0.5, belief, 1 - belief).prod(axis=1).mean()
        )

    @cached_property
    def _typical_log_chance(self) -> Floats:
        """For each answer, its log-probability from a typical careful annotator."""
        answers, (_, ticked, belief) = self.answers, self.held_out
        weight = answers.weight * self.care[answers.annotator]
        hits, true = weight @ (belief * ticked), weight @ belief
        if_true = (hits + 1) / (true + 2)
        if_false = (weight @ ticked - hits + 0.5) / (weight.sum() - true + 2)
        return _log_chance(ticked, if_false + belief * (if_true - if_false))


def _log_chance(ticked: Flags, rate: Floats) -> Floats:
    return np.asarray(np.log(np.where(ticked, rate, 1 - rate).clip(_NEARLY)).sum(axis=1))


def evidence_on(estimate: Estimate, ticking: Ticking, decline: Decline) -> Evidence:
    """Weigh two suspicions: that someone went bad, and that they ignore the items."""
    record, paired = ticking.record, sole_partner(estimate) >= 0
    witnessed = ~paired & crowd_agrees(record)
    fall = ticking.decline_log_odds(answer_times(estimate, ticking.answers), decline)
    went_bad, ignores = suspicions = as_witnessed(np.array([fall, record.log_odds]), witnessed)
    unsuspected = suspicions.max(axis=0) <= 0
    usual = colleagues_informedness(estimate, record, record.telling & unsuspected)
    poor, habit = ~(record.informedness >= rules.USEFUL), _habits(record)

    def reasons(flagged: Flagged) -> list[str]:
        alone = "; where two people disagree, the data cannot say which is wrong"
        return [
            _reason(estimate, record, decline, j, kind, habit[j]) + alone * bool(paired[j])
            for j, kind in enumerate(flagged.kind)
        ]

    return Evidence(
        suspicions={
            "went_bad": Suspicion(went_bad, "went_bad"),
            "ignores": Suspicion(ignores, habit, watch=True),
        },
        informedness=record.informedness,
        telling=record.telling & ~paired & ~(poor & (~witnessed | as_chance(record))),
        weak=record.telling & witnessed & poor & behind(record, usual),
        reasons=reasons,
    )


def _habits(record: TickRecord) -> Names:
    """The kind of spammer that each annotator would be, if flagged."""
    rates = record.rates
    habits = {
        "contrary": record.agreement < record.chance - rules.CLEARLY * record.error - 1e-6,
        "ticks_everything": rates.mean(axis=1) > rules.HABIT,
        "same_option": rates.max(axis=1) > rules.HABIT,
        "ticks_nothing": rates.sum(axis=1) < 1 - rules.HABIT,
    }
    return np.select(list(habits.values()), list(habits), "random")


def _reason(
    estimate: Estimate, record: TickRecord, decline: Decline, j: int, kind: str, habit: str
) -> str:
    count, rates, truth = record.count[j], record.rates[j], record.truth[j]
    items, far = f"{count:,.0f} items", abs(rates.sum() - truth.sum()) >= rules.NOTICEABLE
    if count == 0:
        return "gave no annotation on items that someone else judged"
    if count < rules.FEWEST_ANSWERS:
        return f"gave only {count:.0f} of the {rules.FEWEST_ANSWERS} answers needed to tell"
    if record.narrow[j]:
        return (
            f"judged {items} that nearly all have the same set, so their skill cannot be measured"
        )
    if kind == "went_bad":
        reason = decline.in_words(j, "item")
    elif kind and habit == "same_option" and (rates - truth)[rates.argmax()] >= rules.NOTICEABLE:
        option = int(rates.argmax())
        reason = (
            f"ticked “{estimate.encoding.classes[option]}” on {rates[option]:.0%} of {items}; "
            f"by the others' answers it applies to {truth[option]:.0%} of them"
        )
    elif not rates.any() and truth.sum() < rules.NOTICEABLE:
        reason = f"ticked nothing on {items}, and so missed {truth.sum() * count:,.0f} ticks"
    elif not rates.any() or (kind and habit in ("ticks_everything", "ticks_nothing") and far):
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
    return reason + speed_of(estimate).remark(j) if kind else reason
