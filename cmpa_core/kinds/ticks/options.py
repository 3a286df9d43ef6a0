"""What a fit says of each option of each item: its probability, its ticks and its support."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from cmpa_core.analysis.fitted import Fitted, markable_keys, slot_of
from cmpa_core.core.memo import once
from cmpa_core.kinds.ticks.decisions import OptionDecisions
from cmpa_core.kinds.ticks.fit import CHOSEN
from cmpa_core.kinds.ticks.labels import tick_table
from cmpa_core.kinds.ticks.splits import option_split_chance
from cmpa_core.model.arrays import Flags, Floats, group_sum
from cmpa_core.model.data.votes import Candidates
from cmpa_core.model.result import Fit
from cmpa_core.model.support import Support, carefulness, support_from_votes


class Options(NamedTuple):
    """Tables of slots × options."""

    probability: Floats
    confidence: Floats
    shares: Floats

    @property
    def chosen(self) -> Flags:
        return self.probability > CHOSEN


def option_fit(fitted: Fitted) -> Fit:
    """The fit whose candidates are the options of every item."""
    if fitted.posterior.by_option is None:
        raise ValueError("These labels have no options.")
    return fitted.posterior.by_option


@once
def option_decisions(fitted: Fitted) -> OptionDecisions:
    return OptionDecisions.of(fitted.encoding.decisions, fitted.encoding.ticked)


def options_of(fitted: Fitted) -> Options:
    fit, width = option_fit(fitted), len(fitted.encoding.classes)
    flat = fit.probability, fit.confidence, option_decisions(fitted).shares
    return Options(*(values.reshape(-1, width) for values in flat))


@once
def care_of(fitted: Fitted) -> Floats:
    """(J,) how far each annotator counts as careful."""
    if not fitted.model.abilities:
        return np.ones(len(fitted.encoding.annotators))
    return carefulness(option_decisions(fitted), option_fit(fitted))


@once
def option_support(fitted: Fitted) -> Support:
    """Tables of slots × options: the share of careful annotators who would tick the option, and the
    chance that they really split on it. Each option is taken as a task with two classes."""
    decisions, care, sure = option_decisions(fitted), care_of(fitted), options_of(fitted).confidence
    slots, ticks = len(sure), decisions.votes
    yes = group_sum(ticks.candidate, care[ticks.annotator], sure.size).reshape(sure.shape)
    answers, squares = (
        group_sum(decisions.item, care[decisions.annotator] ** power, slots) for power in (1, 2)
    )
    side = np.tile([0, 1], slots)
    sides = Candidates(np.arange(slots).repeat(2), side, side, 2, every_class=True)
    share, split = np.empty_like(sure), np.empty_like(sure)
    for k in range(sure.shape[1]):
        votes = np.column_stack([(answers - yes[:, k]).clip(0), yes[:, k]]).ravel()
        belief = np.column_stack([1 - sure[:, k], sure[:, k]]).ravel()
        split[:, k] = option_split_chance(votes[1::2], votes[::2])
        share[:, k] = support_from_votes(sides, votes, squares, belief, split[:, k]).share[1::2]
    return Support(share, split)


def contested_options(fitted: Fitted, threshold: float) -> Flags:
    """Slots × options: where ticking and not ticking both have support above the threshold."""
    support = option_support(fitted)
    smaller = np.minimum(support.share, 1 - support.share)
    return np.asarray((smaller > threshold) & (support.split > 0.5))


@once
def option_table(fitted: Fitted) -> pd.DataFrame:
    """A row for each item and option, with the columns of a table of candidates."""
    decisions = option_decisions(fitted)
    names = fitted.encoding.classes.take(decisions.candidates.kind)
    return markable_keys(fitted, decisions.candidates.item).assign(
        **{"label": names, "class": names},
        probability=option_fit(fitted).probability,
        annotations=decisions.annotations.astype(np.int64),
        agreements=0,
        disagreements=0,
        support=option_support(fitted).share.ravel(),
    )


def options_on(fitted: Fitted, item: int) -> pd.DataFrame:
    """An item's rows of `option_table`, the likeliest first, with `confidence` and `answers`."""
    slot, width = slot_of(fitted, item), len(fitted.encoding.classes)
    rows = np.arange(0) if slot is None else np.arange(width) + slot * width
    table = option_table(fitted).take(rows)
    table = table.assign(
        confidence=option_fit(fitted).confidence[rows],
        answers=option_decisions(fitted).answers[rows].astype(np.int64),
    )
    return table.sort_values("probability", ascending=False, kind="stable", ignore_index=True)


def contested_option_table(fitted: Fitted, threshold: float) -> pd.DataFrame:
    """`contested_table` for each contested item's most evenly split option."""
    share = option_support(fitted).share
    evenness = np.minimum(share, 1 - share) * contested_options(fitted, threshold)
    slots = np.flatnonzero(evenness.any(axis=1))
    option = evenness[slots].argmax(axis=1)
    names, support = fitted.encoding.classes.take(option), share[slots, option]
    table = markable_keys(fitted, slots).assign(
        answer=names, support=support, rival="not " + names, rival_support=1 - support
    )
    return table.take(np.argsort(abs(support - 0.5), kind="stable")).reset_index(drop=True)


@once
def gold_by_option(fitted: Fitted) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Two tables of items with gold × options: the gold's ticks, and the label's.

    The label's are 1 or 0, or one half where majority vote is tied. An option that only the gold
    has is never in a label.
    """
    gold, encoding = fitted.corpus.gold_labels, fitted.encoding
    gold = gold[gold["item"].isin(encoding.items)]
    names = fitted.corpus.kind.options_with(pd.Index(gold["label"])).union(encoding.classes)
    probability = options_of(fitted).probability[np.searchsorted(encoding.items, gold["item"])]
    tied = (probability == CHOSEN) & (not fitted.model.abilities)
    given = pd.DataFrame((probability > CHOSEN) + tied / 2, gold["item"], encoding.classes)
    wanted = pd.DataFrame(tick_table(gold["label"], names), gold["item"], names)
    return wanted, given.reindex(columns=names, fill_value=0.0)


def option_credit(fitted: Fitted) -> Floats:
    """Items with gold × options: 1 where the label is right about the option."""
    wanted, given = gold_by_option(fitted)
    return np.asarray(1 - abs(wanted.to_numpy(np.float64) - given.to_numpy()))
