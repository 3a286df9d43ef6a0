"""A crowd that chooses among labels: its task, its communities, and what it answers and when."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit, logit, ndtr, ndtri

from cmpa_core.corpus import RawCorpus
from cmpa_core.simulation.crowd import (
    MOST_VALIDATORS,
    Codes,
    Drawn,
    Size,
    deal_communities,
    numbered,
)

Floats = NDArray[np.floating]

EASY_ANSWER = 0
_LOGIT_SPREAD = 0.25
_WORKLOAD_SPREAD = 1.5
_SHUFFLES = 256
_BUSIEST_COVERAGE = 0.7
_VALIDATORS_PER_LABEL = 4
_SEES_OTHER_READING = 0.7
_OPENING = np.datetime64("2024-01-08T00:00:00", "s")
_DAY = 86_400
_DAYS_OF_RELEASES = 300
_DAYS_PER_PHASE = 28


@dataclass(frozen=True, eq=False)
class Task:
    """Answers are positions in `labels`; `EASY_ANSWER` is the one that the lazy give.

    Attributes:
        reference: The items and their gold, row for row.
        labels: Every answer that can be given.
        classes: The names of the classes.
        label_class: The class of each label.
        readings: (items, R) right answers, the gold first; unused places repeat it.
        lures: (items, L) wrong answers, the most tempting first.
    """

    reference: RawCorpus
    labels: pd.Index
    classes: pd.Index
    label_class: Codes
    readings: Codes
    lures: Codes


@dataclass(frozen=True)
class Community:
    """A planted kind of annotator.

    Attributes:
        share: Its share of the annotators.
        skill: How far its accuracy lies from chance towards 1, on the easy class and on the others.
            A negative value is that far from chance towards 0.
        habit: The chance that an error is the easy answer, before any lure is considered.
        focus: 1 where every lure is as likely; higher where the first ones tempt more.
        seconds: The median time for a judgment.
    """

    name: str
    share: float
    skill: tuple[float, float]
    habit: float
    focus: float
    seconds: float
    spammer: bool = False


COMMUNITIES = (
    Community("careful", 0.34, (0.95, 0.93), habit=0.2, focus=2.5, seconds=9),
    Community("average", 0.36, (0.62, 0.66), habit=0.1, focus=2.5, seconds=6),
    Community("biased", 0.18, (0.95, 0.48), habit=0.9, focus=2.5, seconds=4),
    Community("constant", 0.09, (0.99, -0.98), habit=0.995, focus=1, seconds=1.5, spammer=True),
    Community("random", 0.03, (0, 0), habit=0, focus=1, seconds=1.5, spammer=True),
)


@dataclass(frozen=True, eq=False)
class Crowd:
    """One entry an annotator; `accuracy` is (annotators, classes), by true class."""

    names: pd.Index
    community: Codes
    workload: Floats
    accuracy: Floats
    pace: Floats
    rating: Floats

    def trait(self, name: str) -> NDArray[Any]:
        """That attribute of each annotator's community."""
        return np.array([getattr(community, name) for community in COMMUNITIES])[self.community]


def _draw_crowd(annotators: int, task: Task, rng: np.random.Generator) -> Crowd:
    """A crowd with log-normal workloads, and every community among the busy and the idle alike."""
    rank = rng.permutation(annotators)
    community = deal_communities(annotators, [each.share for each in COMMUNITIES])[rank]
    chance = 1 / (task.lures.shape[1] + 1)
    easy = np.arange(len(task.classes)) == task.label_class[EASY_ANSWER]
    skills = np.array([member.skill for member in COMMUNITIES])[community]
    skill = np.where(easy, skills[:, :1], skills[:, 1:])
    typical = chance + skill * np.where(skill > 0, 1 - chance, chance)
    accuracy = expit(logit(typical) + rng.normal(0, _LOGIT_SPREAD, skill.shape) * (skill != 0))
    return Crowd(
        names=numbered("player-", annotators, width=3),
        community=community,
        workload=np.exp(-_WORKLOAD_SPREAD * ndtri((rank + 0.5) / annotators)),
        accuracy=accuracy,
        pace=rng.lognormal(0, 0.25, annotators),
        # A game's own rating says little about accuracy.
        rating=(68 + 18 * accuracy.mean(axis=1) + rng.normal(0, 11, annotators)).clip(50, 100),
    )


def _draw_panels(crowd: Crowd, items: int, seats: int, rng: np.random.Generator) -> Codes:
    """(items, seats): who judges each item, drawn in proportion to workload and without
    repeats in a row.

    This is systematic sampling: the annotators' chances, each at most 1, are laid end to end and
    sampled at steps of 1. Shuffling them varies who works with whom.
    """
    chances = _chances_of_a_seat(crowd.workload, seats)
    panels = np.empty((items, seats), np.int32)
    for rows in np.array_split(rng.permutation(items), min(_SHUFFLES, items)):
        order = rng.permutation(len(chances))
        hits = rng.random((len(rows), 1)) + np.arange(seats)
        panels[rows] = order[np.searchsorted(np.cumsum(chances[order])[:-1], hits, side="right")]
    return rng.permuted(panels, axis=1)


def _chances_of_a_seat(workload: Floats, seats: int) -> Floats:
    """Each annotator's chance of judging an item: proportional to workload up to a ceiling, and
    adding up to `seats`."""
    ceiling = max(_BUSIEST_COVERAGE, seats / len(workload))
    falling = np.sort(workload)[::-1]
    remaining = np.cumsum(falling[::-1])[::-1]
    scale = ((seats - ceiling * np.arange(len(falling))) / remaining).max()
    return np.asarray(np.minimum(scale * workload, ceiling))


@dataclass(frozen=True, eq=False)
class Game:
    """A simulated crowd and its task.

    `shared_difficulty` is the correlation of two annotators' luck on one item. It concentrates
    errors on hard items without changing any annotator's accuracy.
    """

    task: Task
    crowd: Crowd
    shared_difficulty: float
    rng: np.random.Generator

    def play(self, annotations: int, *, validations: bool) -> pd.DataFrame:
        """Simulate the judgments, in the form that `RawCorpus` takes.

        Nobody judges an item twice.
        """
        items = len(self.task.readings)
        spare = min(MOST_VALIDATORS, len(self.crowd.names) - annotations) if validations else 0
        panels = _draw_panels(self.crowd, items, annotations + spare, self.rng)
        difficulty = self.rng.standard_normal(items)
        item = np.repeat(np.arange(items), annotations)
        who = panels[:, :annotations].ravel()
        label, _ = self._answer(item, who, difficulty)
        disputed, seat, shown = _validation_seats(label.reshape(items, -1), spare)
        validator = panels[disputed, annotations + seat]
        agree = self._agree(disputed, validator, shown, difficulty)
        return self._table(
            item=np.concatenate([item, disputed]),
            who=np.concatenate([who, validator]),
            label=np.concatenate([label, shown]),
            validation=np.repeat([False, True], [len(item), len(disputed)]),
            agree=np.concatenate([np.ones(len(item), bool), agree]),
        )

    def _answer(
        self, item: Codes, who: Codes, difficulty: Floats
    ) -> tuple[Codes, NDArray[np.bool_]]:
        """Each annotator's answer, and whether it is one of the item's readings."""
        task, rng, count = self.task, self.rng, len(item)
        ways = 1 + (task.readings != task.readings[:, :1]).sum(axis=1)
        reading = task.readings[item, rng.integers(ways[item])]
        own = np.sqrt(1 - self.shared_difficulty) * rng.standard_normal(count)
        luck = ndtr(own + np.sqrt(self.shared_difficulty) * difficulty[item])
        right = luck < self.crowd.accuracy[who, task.label_class[reading]]
        place = task.lures.shape[1] * rng.random(count) ** self.crowd.trait("focus")[who]
        easy_is_wrong = (task.readings != EASY_ANSWER).all(axis=1)[item]
        by_habit = easy_is_wrong & (rng.random(count) < self.crowd.trait("habit")[who])
        wrong = np.where(by_habit, EASY_ANSWER, task.lures[item, place.astype(np.int32)])
        return np.where(right, reading, wrong), right

    def _agree(
        self, item: Codes, who: Codes, shown: Codes, difficulty: Floats
    ) -> NDArray[np.bool_]:
        """Validators accept their own answer, and, if it is right, mostly another reading too."""
        answer, right = self._answer(item, who, difficulty)
        is_reading = (self.task.readings[item] == shown[:, None]).any(axis=1)
        open_minded = self.rng.random(len(item)) < _SEES_OTHER_READING
        attentive = right & ~self.crowd.trait("spammer")[who]
        return np.asarray((answer == shown) | (attentive & is_reading & open_minded))

    def _table(
        self,
        item: Codes,
        who: Codes,
        label: Codes,
        validation: NDArray[np.bool_],
        agree: NDArray[np.bool_],
    ) -> pd.DataFrame:
        crowd, gold, count = self.crowd, self.task.reference.gold, len(item)
        released = _DAYS_OF_RELEASES * item / len(gold)
        day = released + _DAYS_PER_PHASE * (validation + self.rng.random(count))
        usual = (crowd.trait("seconds") * crowd.pace)[who]
        keys = gold.columns.intersection(["document", "markable"])
        return pd.DataFrame(
            {name: pd.Categorical(gold[name])[item] for name in keys}
            | {
                "annotator": pd.Categorical.from_codes(who, crowd.names),
                "label": pd.Categorical.from_codes(label, self.task.labels),
                "validation": validation,
                "agree": agree,
                "time": _OPENING + (day * _DAY).astype("timedelta64[s]"),
                "seconds": np.ceil(usual * self.rng.lognormal(0, 0.55, count)).astype(np.float32),
                "rating": crowd.rating.round().astype(np.float32)[who],
            },
            copy=False,
        )


def play(task: Task, size: Size, rng: np.random.Generator, shared_difficulty: float = 0.0) -> Drawn:
    """Draw a crowd of this size, and its judgments of the task's items.

    With no shared difficulty, annotators err independently.
    """
    crowd = _draw_crowd(size.annotators, task, rng)
    game = Game(task, crowd, shared_difficulty, rng)
    judgments = game.play(size.seats, validations=size.validations)
    planted = pd.DataFrame(
        {
            "annotator": crowd.names,
            "community": crowd.trait("name"),
            "spammer": crowd.trait("spammer"),
            "judgments": judgments["annotator"].value_counts(sort=False).to_numpy(),
        }
        | {f"accuracy_{name}": crowd.accuracy[:, k] for k, name in enumerate(task.classes)}
    )
    return Drawn(replace(task.reference, judgments=judgments), planted)


def _validation_seats(answers: Codes, seats: int) -> tuple[Codes, Codes, Codes]:
    """The item, seat (validator) and label of each validation.

    Disputed labels are spread over the seats in turn.
    """
    ordered = np.sort(answers, axis=1)
    distinct = np.diff(ordered, axis=1, prepend=-1) != 0
    proposed = distinct.sum(axis=1)
    wanted = np.where(proposed > 1, _VALIDATORS_PER_LABEL * proposed, 0)
    item, seat = np.nonzero(np.arange(seats) < wanted[:, None])
    first = np.cumsum(proposed) - proposed
    return item, seat, ordered[distinct][first[item] + seat % proposed[item]]
